import type { FileHandle, Item, NewItem } from '../../engine/item.ts';
import { aboutFile, contentTypeOf } from '../../outbound/http-content.ts';
import type { HttpReply } from '../../outbound/http-message.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { excessInJson } from '../../workflow/size.ts';
import type { ReplyOptions, RequestOptions } from './options.ts';

export type Received = HttpReply & { inDoubt?: boolean | undefined };

type Reading = Partial<ReplyOptions>;

function isJson(reply: HttpReply, { format = 'auto', plainJsonOnly }: Reading): boolean {
  if (format !== 'auto') return format === 'json';
  return (plainJsonOnly ? /application\/json/i : /[/+]json\s*(?:;|$)/i).test(contentTypeOf(reply));
}

/** The body as JSON or as text. One that is empty, or was kept as a file, is `{}`. */
export function bodyOf(reply: HttpReply, reading: Reading = {}): Json {
  const { body, unreadable } = reply;
  if (unreadable) throw new MasarError('bad-reply', unreadable);
  if (body === '') return {};
  if (!isJson(reply, reading)) return reading.parseText ? parsedIfJson(body) : body;
  // The page of a gateway that refuses a request is seldom what the service promised.
  return reply.status < 300 ? parsed(body) : parsedIfJson(body);
}

/** A header that came twice is one text, but cookies are always a list. */
export function headersOf({ headers }: HttpReply): HttpReply['headers'] {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      name === 'set-cookie' ? listOf(value) : listOf(value).join(', '),
    ]),
  );
}

/** What expressions see as `$response`. */
export function responseOf(reply: HttpReply, body: Json): JsonObject {
  return { body, headers: headersOf(reply), statusCode: reply.status };
}

export function itemsOf(
  reply: Received,
  item: Item,
  { url, reply: reading }: RequestOptions,
  blobs: Blobs,
): NewItem[] | Promise<NewItem[]> {
  const withFile = (file: FileHandle): NewItem[] => [
    {
      json: marked(reading.full ? statusOf(reply) : item.json, reply),
      files: { ...item.files, [reading.field]: file },
    },
  ];
  if (reply.file) return withFile(reply.file);
  const body = bodyOf(reply, reading);
  if (reading.format === 'file')
    return blobs.put(Buffer.from(reply.body), aboutFile(reply, new URL(url))).then(withFile);
  return valuesOf(reply, body, reading).map((json) => ({ json: marked(json, reply) }));
}

function valuesOf(reply: HttpReply, body: Json, reading: ReplyOptions): JsonObject[] {
  const { field, full, split, bare } = reading;
  if (!isJson(reply, reading)) return [{ ...(reply.body !== '' && { [field]: body }), ...(full && statusOf(reply)) }];
  if (full) return [{ body, ...statusOf(reply) }];
  if (isObject(body)) return [body];
  const value = bare && typeof body === 'string' && reply.status < 300 ? parsed(body) : body;
  return (split && Array.isArray(value) ? value : [value]).map((each) => {
    if (bare) return ((typeof each === 'string' ? parsedIfJson(each) : each) ?? {}) as JsonObject;
    return isObject(each) ? each : { [field]: each };
  });
}

function statusOf(reply: HttpReply): JsonObject {
  return { headers: headersOf(reply), statusCode: reply.status, statusMessage: reply.statusText };
}

function marked(json: JsonObject, { inDoubt }: Received): JsonObject {
  return inDoubt ? { ...json, inDoubt } : json;
}

function parsed(text: string): Json {
  const excess = excessInJson(text);
  if (excess) throw new MasarError('bad-reply', `the reply ${excess}`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new MasarError('bad-reply', `the reply should be JSON but is not: ${messageOf(error)}`);
  }
}

export function parsedIfJson(text: string): Json {
  try {
    return parsed(text);
  } catch {
    return text;
  }
}
