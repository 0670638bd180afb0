import type { z } from 'zod';
import type { FileHandle } from '../../engine/item.ts';
import type { Action, LookUp, StepContext } from '../../engine/step.ts';
import type { HttpReply, HttpRequest } from '../../outbound/http-message.ts';
import { describeReply } from '../../outbound/http-outcome.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { readAs } from '../../workflow/issues.ts';
import type { Json } from '../../workflow/json.ts';
import { secretsIn } from '../../workflow/secrets.ts';
import { type RequestOptions, requestOptions } from './options.ts';
import { bodyOf, headersOf, type Received } from './reply.ts';
import { type Prepared, prepare } from './request.ts';

export type Sender = Pick<StepContext, 'act' | 'items'>;

export interface ParsedReply {
  status: number;
  statusText: string;
  headers: HttpReply['headers'];
  /** JSON or text, as `reply.format` says; `{}` when there is none, or when it was kept as `file`. */
  body: Json;
  file: FileHandle | undefined;
  /** With `acceptAnyStatus`: the request may or may not have been applied. */
  inDoubt: boolean;
}

/**
 * Sends one request as an action of `item`. It is described by the options of the HTTP step, which are checked here.
 * A refusal throws, with the reply in `failure.details`, unless the description says `acceptAnyStatus`.
 */
export async function sendRequest(
  context: Sender,
  item: number,
  description: z.input<typeof requestOptions>,
): Promise<ParsedReply> {
  const options = readAs(requestOptions, description, 'bad-option');
  const reply = await perform(context, item, options);
  const { status, statusText, file, inDoubt = false } = reply;
  return { status, statusText, headers: headersOf(reply), body: bodyOf(reply, options.reply), file, inDoubt };
}

/** Gives a reply that the step accepts, or throws. */
export function perform(context: Sender, item: number, options: RequestOptions, verify?: LookUp): Promise<Received> {
  const action = actionFor(prepare(options, context.items[item]?.files), options.timeout);
  action.acceptsAnyReply = options.acceptAnyStatus;
  action.verify = verify;
  const sent = context.act(item, action) as Promise<HttpReply>;
  if (options.acceptAnyStatus) return sent.catch(replyInFailure);
  return options.redirects > 0 ? sent : sent.then(unlessRedirect);
}

export function actionFor({ request, origin, safety }: Prepared, timeoutMs: number): Action {
  const destination = request.credential ? `${origin} ${listOf(request.credential)[0]}` : origin;
  return { channel: 'http', destination, safety, timeoutMs, request, secrets: secretsOf(request) };
}

function secretsOf({ headers, proxy }: HttpRequest): string[] | undefined {
  const password = proxy && new URL(proxy).password;
  return password ? [password, ...(secretsIn(headers) ?? [])] : secretsIn(headers);
}

function replyInFailure(error: unknown): Received {
  const { details, inDoubt } = failureOf(error);
  if (!details) throw error;
  return { ...(details as HttpReply), inDoubt };
}

/** A write that is answered with a redirect counts as applied, but the reply is not the result. */
function unlessRedirect(reply: HttpReply): HttpReply {
  if (reply.status < 300) return reply;
  throw new MasarError('action-failed', describeReply(reply), { details: reply });
}
