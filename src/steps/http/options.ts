import { z } from 'zod';
import { duration, jsonValue, text } from '../../workflow/fields.ts';
import { limits } from '../../workflow/limits.ts';

const method = z.preprocess(
  (value) => (typeof value === 'string' ? value.toUpperCase() : value),
  z.enum(['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE']),
);

const namedValues = z.array(z.strictObject({ name: text, value: jsonValue.optional() }));

/** A map is not parsed by zod, which would drop a name such as `__proto__`. */
const fields = jsonValue
  .refine(
    (value) => (Array.isArray(value) ? namedValues.safeParse(value).success : /object|string/.test(typeof value)),
    'expected a map of names to values, or a list of { name, value }',
  )
  .optional();

const part = z.strictObject({
  name: text,
  value: jsonValue.optional(),
  file: z.string().optional().describe("The name of one of the item's files, in place of `value`."),
  fileName: text.optional(),
  contentType: z.string().optional(),
});

const arrays = z
  .enum(['repeat', 'brackets', 'indices', 'comma'])
  .default('repeat')
  .describe('How a list is written: `a=1&a=2`, `a[]=1&a[]=2`, `a[0]=1&a[1]=2` or `a=1,2`.');

const target = {
  url: z.string().describe("One that starts with `/` is added to the credential's `baseUrl`."),
  credential: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .optional()
    .describe('The stored credential that joins the request as it is sent, or several.'),
  query: fields.describe('Added to the URL, encoded: a map, a list of `{ name, value }`, or either as JSON text.'),
  headers: fields.describe('Written like `query`. A header with no value is left out.'),
  json: jsonValue.optional().describe('A body, sent as JSON.'),
};

const format = z
  .enum(['auto', 'json', 'text', 'file'])
  .default('auto')
  .describe('`auto` goes by the content type, and keeps whatever is not text as a file.');

/** One request. */
export const requestOptions = z.strictObject({
  method: method.default('GET'),
  ...target,
  queryArrays: arrays,
  jsonText: jsonValue
    .optional()
    .describe('A JSON body that is already text. Prefer `json`, where no value can break out of its quotes.'),
  jsonFields: namedValues
    .optional()
    .describe('A JSON body whose names are computed. Each is a path, such as `a.b[0]`.'),
  literalNames: z.boolean().optional().describe('A name in `jsonFields` is one key, dots and all.'),
  form: fields.describe('A body, sent URL-encoded. Written like `query`.'),
  formArrays: arrays,
  multipart: z.array(part).optional().describe('A body of parts, sent as multipart/form-data.'),
  body: jsonValue.optional().describe('A body, sent as it is.'),
  file: z.string().optional().describe("A body that is one of the item's files, by name."),
  contentType: z.string().optional().describe('The type of the body, in place of the usual one or that in `headers`.'),
  idempotencyKey: z
    .union([z.literal(false), text])
    .optional()
    .describe('A key that the service honours, which makes the action repeatable for 24 hours; `false` sends none.'),
  idempotencyHeader: z.string().default('Idempotency-Key'),
  timeout: duration
    .pipe(z.number().max(limits.requestTimeoutMs, 'the longest timeout is 24h'))
    .prefault('30s')
    .describe('How long to wait for the other side. A transfer that keeps moving may take any time.'),
  redirects: z.int().min(0).max(limits.redirects).default(limits.redirects).describe('How many to follow.'),
  proxy: z.string().optional().describe('The URL of an HTTP proxy.'),
  skipTlsVerification: z
    .boolean()
    .default(false)
    .describe('Accept any certificate, so anyone on the way can read and change the exchange.'),
  acceptAnyStatus: z.boolean().default(false).describe('Treat an error status as a reply like any other.'),
  reply: z
    .strictObject({
      format,
      field: z.string().default('data').describe('The name for a file, for text, and for JSON that is not an object.'),
      full: z.boolean().default(false).describe('Give `statusCode`, `statusMessage` and `headers` beside the body.'),
      split: z.boolean().default(true).describe('Make an item of each element of a list.'),
      bare: z
        .boolean()
        .default(false)
        .describe('JSON that is not an object is the item itself, and a string is read as JSON once more.'),
      parseText: z.boolean().default(false).describe('Text that holds JSON is parsed.'),
      plainJsonOnly: z.boolean().default(false).describe('`auto` reads types such as application/ld+json as text.'),
    })
    .prefault({})
    .describe('How the reply becomes items.'),
});

const pages = z.strictObject({
  url: jsonValue.optional().describe('The URL of the next page. Paging ends when there is none.'),
  query: fields.describe('Query parameters to set for the next page.'),
  headers: fields.describe('Headers to set for the next page.'),
  body: fields.describe('Fields of the JSON or form body to set for the next page.'),
  until: jsonValue.optional().describe('Whether `$response` is the last page. Default: it is empty.'),
  untilStatus: z
    .union([z.array(z.int()), text.transform((list) => list.split(',').map(Number))])
    .optional()
    .describe('Statuses that mean there are no more pages.'),
  max: z
    .number()
    .min(1)
    .optional()
    .describe(`Stop after this many pages. Without it, the step fails past ${limits.pages}.`),
  pause: duration.optional().describe('The wait between pages.'),
  fromFirst: z.boolean().default(false).describe('Change the first request too, with an empty `$response`.'),
  keepEnd: z.boolean().default(false).describe('Also put out the empty page or the status that ends the paging.'),
});

export const httpOptions = requestOptions.extend({
  concurrency: z.int().min(1).max(limits.requestsAtOnce).default(1).describe('How many items are sent at once.'),
  batch: z
    .strictObject({ size: z.int().min(1), pause: duration })
    .optional()
    .describe('Pause after every so many items. The pause outlasts a restart.'),
  pages: pages
    .optional()
    .describe(
      'Fetch page after page, each an action of its own. Expressions see `$response`, `$request` and `$pageCount`.',
    ),
  verify: z
    .strictObject({
      method: z.enum(['GET', 'HEAD', 'POST']).default('GET'),
      ...target,
      credential: target.credential.describe("Default: the step's own, at the same origin."),
      found: jsonValue
        .optional()
        .describe('Whether `$response` shows the action. Default: it is a record, or lists one. A 404 is always "no".'),
      reply: jsonValue
        .optional()
        .describe('What the steps after it get. Default: the body, or the first element of a list.'),
    })
    .optional()
    .describe('A look-up that shows whether the action was applied, for when its reply is lost.'),
});

export type RequestOptions = z.output<typeof requestOptions>;
export type ReplyOptions = RequestOptions['reply'];
export type HttpOptions = z.output<typeof httpOptions>;
export type Described = Pick<RequestOptions, 'method' | 'url'> & Partial<RequestOptions>;
