import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import type { MailReceipt, MailRequest } from '../../outbound/mail/message.ts';
import { CALL_IT_REPEATABLE } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration } from '../../workflow/fields.ts';
import { defineStep } from '../define.ts';
import { mailbox, mailOf, messageOptions, requireRecipient } from './message.ts';

const options = z.strictObject({
  credential: z
    .string()
    .min(1)
    .describe('A stored credential of kind `smtp`.')
    .meta({ credentialKinds: ['smtp'] }),
  from: mailbox.describe('`ops@example.com`, `Ops <ops@example.com>`, or `{ name, address }`.'),
  ...messageOptions,
  skipRefused: z
    .boolean()
    .default(false)
    .describe('Send it to the others when the server refuses some recipients. Otherwise it goes to all or to none.'),
  skipTlsVerification: z
    .boolean()
    .default(false)
    .describe('Accept any certificate, so anyone on the way can read the mail and the password.'),
  timeout: duration.prefault('30s').describe('How long to wait for the mail server.'),
});

export const mail = defineStep({
  type: 'mail',
  summary: 'Sends one mail for each item over SMTP. If the server falls silent after the end of one, that is in doubt.',
  options,
  check: ({ to, cc, bcc }) => (to || cc || bcc ? [] : [{ field: 'to', message: 'a mail needs a recipient' }]),
  effect: () => ({ safety: 'once', systems: [null], remedy: CALL_IT_REPEATABLE }),
  run: (context) =>
    context.each(async (item, values, index) => {
      const receipt = (await context.act(index, {
        channel: 'mail',
        destination: `smtp ${values.credential}`,
        safety: 'once',
        timeoutMs: values.timeout,
        request: await requestOf(values, item),
      })) as MailReceipt;
      if (receipt.rejected.length > 0)
        context.log('warn', `the mail server refused these recipients: ${receipt.rejected.join(', ')}`);
      return { json: receipt };
    }),
});

async function requestOf(values: z.output<typeof options>, item: Item): Promise<MailRequest> {
  const { mailboxesIn } = await import('./addresses.ts');
  const { credential, skipTlsVerification, skipRefused } = values;
  const [from, another] = mailboxesIn(values.from, 'from');
  if (!from || another) throw new MasarError('bad-address', 'a mail has one sender', { field: 'from' });
  const mail = await mailOf(values, item);
  requireRecipient(mail);
  return { credential, from, ...mail, skipTlsVerification, skipRefused };
}
