import { z } from 'zod';
import { checkReply, contentsIn, replyOptions } from '../../steps/respond/options.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { jsonValue, listOf } from '../../workflow/fields.ts';
import { formatPath, isObject, type JsonObject, stringsIn, valueAt } from '../../workflow/json.ts';
import { isTemplate } from '../../workflow/template.ts';
import { gateFields } from '../gate/options.ts';
import { senderOf } from '../gate/senders.ts';

export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

const method = z.preprocess((value) => (typeof value === 'string' ? value.toUpperCase() : value), z.enum(METHODS));
const origin = z
  .string()
  .regex(/^(\*|null|[\w+.-]+:\/\/[!-.0-~]+)$/, 'expected * or an origin such as https://example.com');

export const webhookOptions = z.strictObject({
  path: z
    .string()
    .regex(/^\/*[^/?#][^?#]*$/, 'expected a path such as orders or orders/:id')
    .describe('Served under /webhook/. A segment such as `:id` takes any value, and gives it in `params`.'),
  method: z
    .union([method, z.array(method).min(1)])
    .default('POST')
    .describe('With a list, the item also has `method`.'),
  outputPerMethod: z.boolean().default(false).describe('Tell the methods apart by an output for each instead.'),
  ...gateFields,
  events: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("Which of a known sender's events start it, such as `invoice.*`. The others get 200. Default: all."),
  allowOrigins: z.array(origin).optional().describe('The sites whose pages may call it (CORS). Default: none.'),
  onlyIf: jsonValue.optional().describe('An expression. A call for which it is false gets 200 and starts nothing.'),
  eventId: z.string().optional().describe('An expression that is the same for every delivery of one event.'),
  items: z
    .string()
    .optional()
    .describe(
      'An expression that turns the call into the item, or the list of items, to start with; none starts nothing.',
    ),
  parse: z
    .enum(['auto', 'basic', 'none'])
    .default('auto')
    .describe(
      'Which bodies are read into `body`; any other becomes a file. `auto`: JSON, forms, XML and text. ' +
        '`basic`: the same, but of JSON only application/json and of text only text/plain, bytes that are not UTF-8 are replaced instead of refused, ' +
        'and XML has its tags in lower case and its attributes under `$`.',
    ),
  nestKeys: z
    .enum(['all', 'query', 'none'])
    .default('all')
    .describe('Where keys such as `a[b]` and `c[]` are read as objects and lists: in the query and in forms, or less.'),
  keepRaw: z.boolean().default(false).describe('Also keep a body that is not multipart as the file `data`.'),
  fileKey: z
    .string()
    .min(1)
    .optional()
    .describe('What files are called, uploads with a number after it. Default: `data`, or the field of an upload.'),
  omitEmptyBody: z.boolean().default(false).describe('Leave `body` out when there is none, instead of giving `{}`.'),
  respond: z
    .enum(['immediately', 'result', 'step'])
    .optional()
    .describe(
      'Answer once the event is stored, with the result of the last step, or by a respond step. ' +
        'Default: `step` if one follows, else `immediately`.',
    ),
  response: replyOptions
    .extend({
      firstOutputOnly: z
        .boolean()
        .default(false)
        .describe('The result is the first output of the last step, instead of the first that has items.'),
      requireItem: z
        .boolean()
        .default(false)
        .describe('A result with no item is answered like a failure, instead of with `{}`.'),
    })
    .prefault({})
    .describe('The answer, without expressions. `immediately` gives the id of the execution by default.'),
});

export type WebhookOptions = z.output<typeof webhookOptions>;

export function methodsIn({ method = 'POST' }: { method?: unknown }): string[] {
  return [...new Set(listOf(method).map((each) => String(each).toUpperCase()))];
}

/** Meta confirms an address by a GET, which the gate answers. */
export function routedMethods(options: { method?: unknown; auth?: unknown }): string[] {
  return [...new Set([...methodsIn(options), ...(valueAt(options.auth, ['verifyToken']) ? ['GET'] : [])])];
}

export function checkWebhook({ path, response, respond, auth, events }: JsonObject): Problem[] {
  const problems: Problem[] = [...stringsIn({ path, response, auth, events })]
    .filter(([text]) => isTemplate(text))
    .map(([, at]) => ({
      field: formatPath(at),
      message: `an expression cannot be used here${at[0] === 'response' ? '; answer with a respond step' : ''}`,
    }));
  if (events && !senderOf(auth))
    problems.push({ field: 'events', message: 'this needs a known sender in `auth`; otherwise use `onlyIf`' });
  if (!isObject(response)) return problems;
  const [content] = contentsIn(response);
  const needsResult = content === 'field' || content === 'file' || (content === 'items' && response.items !== 'none');
  if (needsResult && respond !== 'result')
    problems.push({ field: `response.${content}`, message: 'this needs `respond: result`' });
  return [...problems, ...checkReply(response, 'response.')];
}
