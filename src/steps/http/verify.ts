import type { Outcome } from '../../engine/ports.ts';
import type { LookUp, StepContext } from '../../engine/step.ts';
import type { HttpReply } from '../../outbound/http-message.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, valueAt } from '../../workflow/json.ts';
import type { HttpOptions } from './options.ts';
import { bodyOf, responseOf } from './reply.ts';
import { prepare } from './request.ts';

export function lookUpFor(
  context: Pick<StepContext, 'evaluate' | 'written'>,
  item: number,
  options: HttpOptions,
): LookUp | undefined {
  if (!options.verify) return undefined;
  const { method, url, query, headers, json } = options.verify;
  const sameOrigin = URL.parse(url)?.origin === URL.parse(options.url)?.origin;
  const credential = options.verify.credential ?? (sameOrigin ? options.credential : undefined);
  // The look-up takes the same way to the service as the action did.
  const { proxy, skipTlsVerification, queryArrays } = options;
  return {
    request: prepare({ method, url, credential, query, headers, json, proxy, skipTlsVerification, queryArrays })
      .request,
    async judge(outcome) {
      const reply = shownBy(outcome);
      if (!reply) return undefined;
      const body = bodyOf(reply);
      const variables = { $response: responseOf(reply, body) };
      const judged = valueAt(context.written, ['verify', 'found']) !== undefined;
      const found = judged ? await context.evaluate('verify.found', item, variables) : body;
      if (!judged && found && !Array.isArray(found) && !isRecord(found as Json))
        throw new MasarError(
          'look-up-failed',
          'its reply may mean "none"; say in `verify.found` what shows the action',
        );
      if (!found || (Array.isArray(found) && found.length === 0)) return undefined;
      return {
        body:
          (await context.evaluate('verify.reply', item, variables)) ?? (Array.isArray(body) ? (body[0] ?? {}) : body),
      };
    },
  };
}

/** Fields that speak of the reply itself, as in `{ "status": "not_found" }`. */
const ENVELOPE = /^(ok|success|status|code|message|msg|detail)$/i;

/** A search that finds nothing also answers 200, with such as `{ "invoices": [] }`, `{ "total": 0 }` or a page of text. */
function isRecord(body: Json): boolean {
  if (!isObject(body) || body.error || listOf(body.errors ?? []).length > 0) return false;
  if (Object.keys(body).every((name) => ENVELOPE.test(name))) return false;
  if (body.id) return true;
  const values = leavesOf(body);
  const lists = values.filter((value) => Array.isArray(value));
  return lists.length > 0 ? lists.every((list) => list.length > 0) : values.every(Boolean);
}

function leavesOf(json: Json): Json[] {
  if (!isObject(json)) return [json];
  return Object.keys(json).length > 0 ? Object.values(json).flatMap(leavesOf) : [null];
}

/** The reply to a look-up, or undefined for a 404. Any other failure proves nothing, and throws. */
export function shownBy(outcome: Outcome): HttpReply | undefined {
  const reply = outcome.reply as HttpReply | undefined;
  if (outcome.kind === 'done') return reply;
  if (outcome.kind === 'permanent' && reply?.status === 404) return undefined;
  throw new MasarError('look-up-failed', outcome.message);
}
