import type { Outcome } from '../engine/ports.ts';
import { isRefusal, messageOf } from '../workflow/error.ts';
import { secretsIn } from '../workflow/secrets.ts';
import { type Dialect, verdictOn } from './http-dialect.ts';
import type { HttpReply } from './http-message.ts';

/** 529 is what some services answer for "overloaded". */
const TEMPORARY = new Set([408, 425, 429, 503, 529]);
const NOT_IMPLEMENTED = new Set([501, 505]);
/** How a form says that it has taken a write. */
const SEE_RESULT = new Set([302, 303]);
const UNTRUSTED_CERTIFICATE = /CERT|UNABLE_TO_VERIFY/;
/** undici's codes for a request that it will never send. */
const UNSENDABLE = new Set(['UND_ERR_INVALID_ARG', 'UND_ERR_NOT_SUPPORTED']);
const QUOTED_BODY = 200;
const QUOTED_MESSAGE = 1000;

/** What a reply says about whether the request was applied. `keyed`: a 409 can mean that the key is still in use. */
export function outcomeOf(reply: HttpReply, keyed: boolean, now: number, writes = false, dialect?: Dialect): Outcome {
  const { status, headers } = reply;
  const secrets = secretsIn(headers);
  const verdict = dialect && verdictOn(reply, dialect, now);
  const kind = verdict?.rule?.means ?? kindOf(status, keyed, writes);
  if (kind === 'done') return { kind, reply, secrets };
  const message = describeReply(reply, verdict?.message);
  if (kind !== 'temporary') return { kind, message, reply, secrets };
  return { kind, message, reply, secrets, retryAfterMs: retryAfterMs(headers['retry-after'], now) ?? verdict?.pauseMs };
}

function kindOf(status: number, keyed: boolean, writes: boolean): Outcome['kind'] {
  if (status < 300 || (writes && SEE_RESULT.has(status))) return 'done';
  if (TEMPORARY.has(status) || (status === 409 && keyed)) return 'temporary';
  return status < 500 || NOT_IMPLEMENTED.has(status) ? 'permanent' : 'unknown';
}

/** `said` is the service's own message, where it is known which part of the body that is. */
export function describeReply({ status, statusText, body }: HttpReply, said?: string): string {
  const quoted = (said?.slice(0, QUOTED_MESSAGE) || body.slice(0, QUOTED_BODY)).replace(/\s+/g, ' ').trim();
  return `the server answered ${status} ${statusText}`.trim() + (quoted && `: ${quoted}`);
}

export function outcomeOfError({ error, sent }: { error: Error; sent: boolean }, url: URL): Outcome {
  const cause = messageOf(error);
  if (sent) return { kind: 'unknown', message: `${url.host} did not answer: ${cause}` };
  const code = String((error as NodeJS.ErrnoException).code);
  if (UNTRUSTED_CERTIFICATE.test(code))
    return { kind: 'permanent', message: `the certificate of ${url.host} is not trusted: ${cause}` };
  return isRefusal(error) || UNSENDABLE.has(code)
    ? { kind: 'permanent', message: cause }
    : { kind: 'temporary', message: `could not reach ${url.host}: ${cause}` };
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(header: string | string[] | undefined, now: number): number | undefined {
  if (typeof header !== 'string') return undefined;
  // `Date.parse` would take a bare "-5" for a year.
  const ms = /^[a-z]/i.test(header) ? Date.parse(header) - now : Number(header || Number.NaN) * 1000;
  return Number.isFinite(ms) ? Math.max(0, Math.ceil(ms)) : undefined;
}
