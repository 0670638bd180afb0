// The authorization-code flow. Its state is in the database, so a command can begin it and a server finish it.
import { randomBytes } from 'node:crypto';
import { failureOf, MasarError } from '../../workflow/error.ts';
import type { Consent } from '../credential.ts';
import type { Credentials } from '../credentials.ts';
import type { TokenService } from './grants.ts';

const ANSWER_WITHIN_MS = 600_000;

/** Gives the page at which a person grants access. */
export async function beginConsent(
  credentials: Credentials,
  reference: string,
  redirectUrl: string,
): Promise<{ id: string; state: string; url: URL }> {
  const { id, name, values } = await credentials.get(reference, ['oauth2']);
  if (values.grant === 'client-credentials')
    throw new MasarError('bad-credential', `credential "${name}" gets its tokens by itself, and needs no connecting`);
  if (!values.authorizationUrl) throw new MasarError('bad-credential', `credential "${name}" has no authorizationUrl`);
  const state = `${Buffer.from(id).toString('base64url')}.${randomBytes(32).toString('base64url')}`;
  const { askConsent } = await import('./grants.ts');
  const { url, verifier } = await askConsent(values, { state, redirectUrl });
  const until = Date.now() + ANSWER_WITHIN_MS;
  await credentials.store.setConsent(id, { state, verifier, redirectUrl, until, stage: 'asked' });
  return { id, state, url };
}

/** Takes the query that the service sent the person back with, and gives what to tell them. */
export async function finishConsent(
  credentials: Credentials,
  service: TokenService,
  answer: URLSearchParams,
): Promise<{ status: number; message: string }> {
  const { store } = credentials;
  const state = answer.get('state') ?? '';
  const id = Buffer.from(state.split('.')[0] ?? '', 'base64url').toString();
  const consent = await store.takeConsent(id, state);
  if (!consent) return { status: 400, message: 'This link is unknown, used or too old. Connect the credential again.' };
  let stage: Consent['stage'] = 'connected';
  try {
    const code = answer.get('code');
    if (!code) throw new MasarError('token-refused', `the service answered ${answer.get('error') ?? 'with no code'}`);
    const { redeemCode } = await import('./grants.ts');
    const tokens = await redeemCode(service, (await credentials.get(id, ['oauth2'])).values, consent, code);
    await store.amend(id, (current) => ({ ...current, tokens, trouble: undefined }));
    credentials.forget();
  } catch (error) {
    stage = { failed: failureOf(error).message };
  }
  await store.setConsent(id, { ...consent, stage });
  return stage === 'connected'
    ? { status: 200, message: 'The credential is connected. You can close this page.' }
    : { status: 400, message: `The credential is not connected: ${stage.failed}` };
}
