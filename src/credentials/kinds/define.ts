import { z } from 'zod';
import type { Hop } from '../../outbound/http-message.ts';
import { jsonOrText } from '../../workflow/json.ts';

/** What joins an HTTP request as it is sent. */
export interface Attachment {
  headers?: Record<string, string>;
  /** Not secret, and sent only where the request has none of the name. */
  defaultHeaders?: Record<string, string>;
  query?: Record<string, string>;
  /** Takes the place of `PATH_SECRET` in the URL. */
  path?: string;
  /** For a scheme that signs the request itself: gives all its headers. */
  derive?(hop: Hop): Record<string, string>;
}

/** One kind of credential. Validation, the commands and the masking of secrets are all made from it. */
export interface Kind<Name extends string = string, Schema extends z.ZodObject = z.ZodObject> {
  kind: Name;
  summary: string;
  fields: Schema;
  /** The fields that may be shown. Every other one is a secret. */
  shown: readonly string[];
  /** For the HTTP kinds that need no token service. */
  attach?(values: z.output<Schema>): Attachment | Promise<Attachment>;
}

export function defineKind<const Name extends string, Schema extends z.ZodObject>(
  kind: Kind<Name, Schema>,
): Kind<Name, Schema> {
  return kind;
}

// A value that comes from a command line, a variable or a file is text, whatever it stands for.
export const filled = z.string().min(1, 'it is empty');
export const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
export const port = z.coerce.number('expected a port number').int().min(1).max(65_535);
export const webAddress = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with https:// or http://' });
export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected the name of a header');
export const headerValue = filled.regex(
  /^[\t -~\x80-\xff]*$/,
  'a header cannot hold a line break or text outside Latin-1',
);
export const headerMap = jsonText(z.record(headerName, headerValue, 'expected a JSON object of headers'));

const SERVICE = {
  baseUrl: webAddress
    .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'a base URL has no login and no query')
    .optional()
    .describe('Where the service is. A URL that starts with `/` is added to it.'),
  defaultHeaders: headerMap.optional().describe('Headers that are no secret, sent unless the step sets them.'),
};

type HttpFields<Shape extends z.ZodRawShape> = z.ZodObject<Shape & typeof SERVICE, z.core.$strict>;

/** A kind that joins HTTP requests. Each can also say where its service is. */
export function defineHttpKind<const Name extends string, Shape extends z.ZodRawShape>({
  fields,
  shown,
  check = () => undefined,
  ...rest
}: Omit<Kind<Name, HttpFields<Shape>>, 'fields'> & {
  fields: Shape;
  /** Says what is wrong with the fields together. */
  check?(values: z.output<HttpFields<Shape>>): string | undefined;
}): Kind<Name, HttpFields<Shape>> {
  const schema = z.strictObject({ ...fields, ...SERVICE }).superRefine((values, context) => {
    const message = check(values);
    if (message) context.addIssue(message);
  });
  return { ...rest, fields: schema, shown: [...shown, ...Object.keys(SERVICE)] };
}

export function jsonText<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  // The parser's own message would quote the secret; the schema's does not.
  return z.preprocess((value) => (typeof value === 'string' ? jsonOrText(value) : value), schema);
}
