import { type JsonObject, jsonOrText, valueAt } from '../../workflow/json.ts';
import { languageOfType } from '../../workflow/languages/index.ts';
import { isTemplate } from '../../workflow/template.ts';
import { defineStep } from '../define.ts';
import { contentTypeIn } from '../http/languages.ts';
import { checkReply, contentsIn, respondOptions } from './options.ts';
import { headersOf, JSON_TYPE, type Reply, type ReplyHeaders, replyOf } from './reply.ts';
import { signedToken } from './token.ts';

export const RESPOND = 'respond';

export const respond = defineStep({
  type: RESPOND,
  summary: 'Answers the caller of the webhook and passes its items on. Only the first answer of an execution is sent.',
  options: respondOptions,
  literal: ['outputReply'],
  neverEmpty: ['file'],
  evaluates: 'first',
  languageOf: (field, { html, headers }) =>
    field === 'body' ? languageOfType(contentTypeIn(headers) ?? (html && 'text/html')) : undefined,
  check: (written) =>
    // Data must not choose the key.
    typeof written.jwt === 'string' || isTemplate(String(valueAt(written.jwt, ['credential'])))
      ? [{ field: 'jwt.credential', message: 'an expression cannot be used here' }]
      : checkReply(written),
  outputs: ({ outputReply }) => (outputReply ? ['main', 'reply'] : ['main']),
  async run(context, { credentials }) {
    const { items, written } = context;
    const options = context.options();
    const token = options.jwt && (await signedToken(options.jwt, credentials, context.now()));
    const reply = token
      ? replyOf({ ...options, json: { token } }, 'json', items)
      : replyOf(options, contentsIn(written)[0], items);
    await context.answer(reply, token ? [token] : undefined);
    if (!options.outputReply) return [items];
    return [items, [{ json: { response: described(reply, headersOf(options.headers)) }, from: items[0] }]];
  },
});

function described({ status, body, headers: sent }: Reply, headers: ReplyHeaders): JsonObject {
  const isJson = sent['content-type'] === JSON_TYPE;
  return { ...(body !== undefined && { body: isJson ? jsonOrText(body) : body }), headers, statusCode: status };
}
