import type { FileHandle, NewItem } from '../../engine/item.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { type Json, valueAt } from '../../workflow/json.ts';
import { parseWithinLimits } from '../../workflow/size.ts';
import { getField, setField } from '../field-path.ts';
import { type Content, isHeaderName, type ReplyOptions } from './options.ts';

export type ReplyHeaders = Record<string, string | string[]>;

/** An answer as the journal keeps it, so that a second delivery gets the same. Header names are in lower case. */
export type Reply = { status: number; headers: ReplyHeaders; body?: string; file?: FileHandle };

export const JSON_TYPE = 'application/json; charset=utf-8';
/** These frame the message, so only the server may set them. */
const FRAMING = new Set(['connection', 'content-length', 'keep-alive', 'trailer', 'transfer-encoding', 'upgrade']);
const NOT_LATIN_1 = /[^\t\x20-\x7e\xa0-\xff]+/g;
const NOT_IN_URL = /[^\x21-\x7e]+/g;

export function replyOf(options: ReplyOptions, content: Content | undefined, items: readonly NewItem[]): Reply {
  const { status = content === 'redirect' ? 303 : 200 } = options;
  const reply = { status, ...contentOf(options, content, items) };
  if (options.headers) Object.assign(reply.headers, headersOf(options.headers));
  const type = reply.headers['content-type'];
  if (reply.body !== undefined && typeof type === 'string' && !type.includes('charset='))
    reply.headers['content-type'] = `${type}; charset=utf-8`;
  return reply;
}

/** No name or value can end its line, so data cannot add a header of its own. */
export function headersOf(given: ReplyOptions['headers']): ReplyHeaders {
  const entries = Object.entries(given ?? {}).flatMap(([written, value]) => {
    if (!isHeaderName(written))
      throw new MasarError('bad-option', `"${written}" is not a valid name for a header`, { field: 'headers' });
    const name = written.toLowerCase();
    if (value === null || value === undefined || FRAMING.has(name)) return [];
    const clean = (each: string): string => percentEncoded(each, NOT_LATIN_1);
    return [[name, Array.isArray(value) ? value.map(clean) : clean(value)]];
  });
  return Object.fromEntries(entries);
}

/** The file that `file` names, if the item has it. */
export function fileIn(item: NewItem | undefined, file: ReplyOptions['file']): FileHandle | undefined {
  return typeof file === 'string'
    ? (valueAt(item?.files, [file]) as FileHandle | undefined)
    : Object.values(item?.files ?? {})[0];
}

type Body = Omit<Reply, 'status'>;

function contentOf(options: ReplyOptions, content: Content | undefined, items: readonly NewItem[]): Body {
  switch (content) {
    case 'json':
      return asJson(options.json);
    case 'jsonText':
      return asJson(parsed(options.jsonText, 'jsonText'));
    case 'body':
      return asTextOrJson(options.body, options);
    case 'field':
      return asTextOrJson(getField(items[0]?.json ?? {}, options.field ?? ''), options);
    case 'file':
      return asFile(items[0], options);
    case 'redirect':
      if (!options.redirect) throw new MasarError('bad-option', 'the expression gave no value', { field: 'redirect' });
      return { headers: { location: percentEncoded(options.redirect, NOT_IN_URL) } };
    default: {
      if (options.items === 'none') return asJson(undefined);
      const value = options.items === 'all' ? items.map(({ json }) => json) : (items[0]?.json ?? {});
      return asJson(options.under ? setField({}, options.under, value) : value);
    }
  }
}

function asJson(value: Json | undefined): Body {
  const headers = { 'content-type': JSON_TYPE };
  return value === undefined ? { headers } : { headers, body: JSON.stringify(value) };
}

function asTextOrJson(value: Json | undefined, { html }: ReplyOptions): Body {
  if (typeof value !== 'string') return asJson(value);
  return { headers: { 'content-type': html ? 'text/html' : 'text/plain' }, body: value };
}

export function parsed(value: Json | undefined, field: string): Json | undefined {
  if (value === '' || value === null) return undefined;
  try {
    return typeof value === 'string' ? parseWithinLimits(value) : value;
  } catch (error) {
    throw new MasarError('bad-option', `not valid JSON: ${messageOf(error)}`, { field });
  }
}

function asFile(item: NewItem | undefined, { file: wanted, download }: ReplyOptions): Body {
  const file = fileIn(item, wanted);
  if (!file) {
    const named = typeof wanted === 'string' ? ` named "${wanted}"` : '';
    throw new MasarError('no-file', `the first item has no file${named}`, { field: 'file' });
  }
  const headers: ReplyHeaders = { 'content-type': percentEncoded(file.mimeType, NOT_LATIN_1) };
  if (download) headers['content-disposition'] = attachmentOf(file);
  return { headers, file };
}

export function attachmentOf({ fileName }: Pick<FileHandle, 'fileName'>): string {
  return fileName ? `attachment; filename*=UTF-8''${percentEncoded(fileName, /[^\w.-]+/g)}` : 'attachment';
}

function percentEncoded(text: string, unfit: RegExp): string {
  return text.replace(unfit, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}
