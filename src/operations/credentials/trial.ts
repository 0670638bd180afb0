import { HTTP_KINDS } from '../../credentials/kinds/index.ts';
import { cancel } from '../../engine/interventions.ts';
import { isUnderWay } from '../../engine/store.ts';
import { removeExecutions } from '../../store/removal.ts';
import type { Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import { runOnce } from '../run-once.ts';
import type { Workplace } from '../workplace.ts';

const WITHIN_MS = 30_000;

/**
 * Uses a credential once, as a workflow would: it reads the URL `target`, sends a mail from and to that address, or opens
 * a mailbox. Gives what went wrong, if anything did.
 */
export async function tryCredential(
  workplace: Workplace,
  id: string,
  { target, by }: { target: string | undefined; by: string },
): Promise<string | undefined> {
  const { kind } = await workplace.credentials.store.require(id);
  if (kind === 'imap') return openMailbox(workplace, id);
  if (kind !== 'smtp' && !HTTP_KINDS.some((each) => each === kind))
    throw new MasarError('unsupported', `a credential of the kind ${kind} cannot be tried outside a workflow`);
  if (!target) throw new MasarError('bad-input', 'a value is required', { field: 'target' });

  const address = '{{ $json.target }}';
  const action =
    kind === 'smtp'
      ? { type: 'mail', from: address, to: address, subject: '[Masar] A test', text: 'This credential can send mail.' }
      : { type: 'http', method: 'GET', url: address };
  const workflow = {
    id: 'masar-credential-trial',
    name: 'Credential trial',
    triggers: [{ name: 'Start', type: 'manual' }],
    steps: [{ name: 'Try', credential: id, retry: 'none', timeout: '15s', ...action }],
  } as Workflow;
  const following = { signal: AbortSignal.timeout(WITHIN_MS), onProgress() {} };
  const report = await runOnce(workplace, { workflow, event: { target }, by, ...following });
  const isHeld = isUnderWay(report.status);
  if (isHeld) await cancel(workplace.ports, report.id, by);
  await removeExecutions(workplace, [report.id]);
  return isHeld
    ? 'it could not be used in time: it has no access token, or is held by a rate limit'
    : report.failure?.message;
}

async function openMailbox({ credentials }: Workplace, id: string): Promise<string | undefined> {
  const { Mailbox } = await import('../../triggers/mail/mailbox.ts');
  const mailbox = new Mailbox((await credentials.get(id, ['imap'])).values);
  return mailbox
    .connect('INBOX', true, { mail() {}, close() {} })
    .then(
      () => undefined,
      (error: unknown) => mailbox.explain(error).message,
    )
    .finally(() => mailbox.close());
}
