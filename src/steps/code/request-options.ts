// The options of `helpers.httpRequest`, as those of the HTTP step.
import { z } from 'zod';
import type { Files } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonObject, jsonValue, text } from '../../workflow/fields.ts';
import { firstIssue } from '../../workflow/issues.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { requestOptions } from '../http/options.ts';
import { UNKNOWN_TYPE } from '../item-files.ts';

export type Description = z.input<typeof requestOptions>;

const DEFAULT_TIMEOUT_MS = 300_000;
const FORM = 'application/x-www-form-urlencoded';

const login = z.object({
  username: text.optional(),
  user: text.optional(),
  password: text.optional(),
  pass: text.optional(),
});
const proxy = z.object({ protocol: z.string().default('http'), host: z.string(), port: text, auth: login.optional() });
const part = z.object({
  name: z.string(),
  value: jsonValue.optional(),
  base64: z.string().optional(),
  fileName: text.optional(),
  contentType: z.string().optional(),
});

const helperOptions = z.object({
  url: z.string(),
  baseURL: z.string().optional(),
  method: z.string().default('GET'),
  headers: jsonObject.nullish(),
  qs: jsonObject.nullish(),
  arrayFormat: z.enum(['indices', 'brackets', 'repeat', 'comma']).default('indices'),
  auth: login.optional(),
  withCredential: z.boolean().optional(),
  body: jsonValue.optional(),
  bodyBase64: z.string().optional(),
  form: jsonValue.optional(),
  multipart: z.array(part).optional(),
  json: jsonValue.optional(),
  encoding: z.string().nullish(),
  timeout: z.coerce.number().optional(),
  proxy: z.union([z.string(), z.literal(false), proxy]).optional(),
  disableFollowRedirect: z.boolean().optional(),
  maxRedirects: z.int().optional(),
  skipSslCertificateValidation: z.boolean().optional(),
  ignoreHttpStatusErrors: z.boolean().optional(),
  ...requestOptions.pick({ idempotencyKey: true, idempotencyHeader: true }).shape,
});

type HelperOptions = z.output<typeof helperOptions>;

export function unknownOptionsIn(given: JsonObject): string[] {
  return Object.keys(given).filter((name) => !Object.hasOwn(helperOptions.shape, name));
}

/** Bytes in the body are stored first, and given as the `files` that the description names. */
export async function describe(
  given: JsonObject,
  blobs: Blobs,
  credential: string | undefined,
): Promise<{ description: Description; files: Files }> {
  const { data: options, error } = helperOptions.safeParse(given);
  if (error) {
    const { message, field } = firstIssue(error, given);
    throw new MasarError('bad-option', `the request's ${field}: ${message}`);
  }
  if (options.withCredential && !credential)
    throw new MasarError('bad-option', 'a request with authentication needs a `credential` on the step');
  const files: Files = {};
  const store = async (base64: string): Promise<string> => {
    const file = await blobs.put(Buffer.from(base64, 'base64'), { mimeType: UNKNOWN_TYPE });
    files[file.blob] = file;
    return file.blob;
  };
  const headers = headersOf(options);
  const { url, baseURL, arrayFormat } = options;
  const description: Description = {
    method: options.method,
    url: baseURL && !URL.canParse(url) ? `${baseURL.replace(/\/+$/, '')}/${url.replace(/^\/+/, '')}` : url,
    credential: options.withCredential ? credential : undefined,
    query: options.qs ?? undefined,
    queryArrays: arrayFormat,
    formArrays: options.form ? arrayFormat : 'brackets',
    headers,
    ...(await bodyOf(options, String(headers['content-type'] ?? ''), store)),
    idempotencyKey: options.idempotencyKey,
    idempotencyHeader: options.idempotencyHeader,
    timeout: `${options.timeout || DEFAULT_TIMEOUT_MS}ms`,
    redirects: options.disableFollowRedirect ? 0 : options.maxRedirects,
    proxy: proxyOf(options),
    skipTlsVerification: options.skipSslCertificateValidation,
    acceptAnyStatus: options.ignoreHttpStatusErrors,
    reply: { format: options.encoding === 'arraybuffer' ? 'file' : 'text' },
  };
  return { description, files };
}

function headersOf({ headers, auth, json }: HelperOptions): JsonObject {
  const all: JsonObject = json ? { accept: 'application/json' } : {};
  for (const [name, value] of Object.entries(headers ?? {})) all[name.toLowerCase()] = value;
  if (auth) all.authorization = `Basic ${Buffer.from(partsOf(auth).join(':')).toString('base64')}`;
  return all;
}

function partsOf({ username, user, password, pass }: z.output<typeof login>): string[] {
  return [username ?? user ?? '', password ?? pass ?? ''];
}

function proxyOf({ proxy }: HelperOptions): string | undefined {
  if (typeof proxy !== 'object') return proxy || undefined;
  const login = proxy.auth ? `${partsOf(proxy.auth).map(encodeURIComponent).join(':')}@` : '';
  return `${proxy.protocol.replace(':', '')}://${login}${proxy.host}:${proxy.port}`;
}

async function bodyOf(
  { body, bodyBase64, form, multipart }: HelperOptions,
  contentType: string,
  store: (base64: string) => Promise<string>,
): Promise<Partial<Description>> {
  if (bodyBase64 !== undefined) return { file: await store(bodyBase64) };
  if (form) return { form };
  if (multipart) {
    const parts = multipart.map(async ({ base64, ...rest }) =>
      base64 === undefined ? rest : { ...rest, file: await store(base64) },
    );
    return { multipart: await Promise.all(parts) };
  }
  if (isEmpty(body)) return {};
  if (typeof body === 'string') return { body, contentType: contentType || FORM };
  return contentType.includes(FORM) ? { form: body } : { json: body };
}

function isEmpty(body: Json | undefined): boolean {
  return (body ?? '') === '' || (isObject(body) && Object.keys(body).length === 0);
}
