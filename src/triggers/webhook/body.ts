import { parse as parseForm } from 'node:querystring';
import type { Files } from '../../engine/item.ts';
import { inOwnTurn, LONG_TEXT } from '../../engine/turns.ts';
import { keep, requireFewFields } from '../../steps/forms/sent.ts';
import { parseXml } from '../../steps/text/xml-parse.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { textOfFile } from '../../workflow/file-text.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { excessInJson } from '../../workflow/size.ts';
import { collect } from '../collect.ts';
import type { Call } from '../define.ts';
import { readMultipart } from './files.ts';
import { nested } from './nested-keys.ts';
import type { WebhookOptions } from './options.ts';

export interface Content {
  body?: Json | undefined;
  files?: Files | undefined;
  /** Stands for the body when two deliveries are compared, whatever their compression or boundary. */
  essence: Buffer | string;
}

export type BodyOptions = Pick<WebhookOptions, 'parse' | 'nestKeys' | 'keepRaw' | 'fileKey'>;
type Format = 'json' | 'form' | 'multipart' | 'xml' | 'text';

const FORMATS = new Map<string, Format>([
  ['application/json', 'json'],
  ['application/x-www-form-urlencoded', 'form'],
  ['multipart/form-data', 'multipart'],
  ['text/plain', 'text'],
]);
const DECOMPRESSORS = new Map<string, 'createUnzip' | 'createBrotliDecompress'>([
  ['gzip', 'createUnzip'],
  ['deflate', 'createUnzip'],
  ['br', 'createBrotliDecompress'],
]);
const BASIC_XML = { attributes: 'group', lowerCaseTags: true, collapseSpaces: true } as const;
const utf8 = new TextDecoder('utf-8', { fatal: true });
const lossyUtf8 = new TextDecoder();

/** Reads a call's body, and stores its files. Throws `bad-body` for one that is not what its headers say. */
export async function contentOf(call: Call, options: BodyOptions, blobs: Blobs): Promise<Content> {
  const { 'content-type': contentType = '', 'content-encoding': encoding } = call.headers;
  const bytes = encoding && call.body.length > 0 ? await decompressed(call, encoding.toLowerCase()) : call.body;
  const type = FORMATS.has(contentType) ? contentType : contentType.replace(/\s*;.*/s, '').toLowerCase();
  const format = bytes.length > 0 ? formatOf(type, options.parse) : undefined;
  const content: Content =
    format === 'multipart' ? await readMultipart(bytes, contentType, options.fileKey, blobs) : { essence: bytes };
  if (format && format !== 'multipart') {
    try {
      const isLong = bytes.length >= LONG_TEXT;
      const read = (): string => readable(textOf(bytes, contentType, format, options), format);
      const text = isLong ? await inOwnTurn(read) : read();
      if (format === 'xml') content.body = await parseXml(text, options.parse === 'basic' ? BASIC_XML : {});
      else content.body = isLong ? await inOwnTurn(() => parsed(text, format)) : parsed(text, format);
    } catch (error) {
      if (error instanceof MasarError && ['bad-body', 'too-large'].includes(error.code)) throw error;
      throw new MasarError('bad-body', `the body cannot be read as ${type}: ${messageOf(error)}`);
    }
  }
  if (options.nestKeys === 'all' && (format === 'form' || format === 'multipart'))
    content.body = nested(content.body as JsonObject);
  if ((options.keepRaw && format !== 'multipart') || (!format && bytes.length > 0)) {
    const fileName = /\bfilename="?([^";]+)/i.exec(call.headers['content-disposition'] ?? '')?.[1];
    const key = options.keepRaw ? 'data' : (options.fileKey ?? 'data');
    content.files = { [key]: await keep(bytes, { type, name: fileName }, blobs) };
  }
  return content;
}

function formatOf(type: string, parse: BodyOptions['parse']): Format | undefined {
  if (parse === 'none') return undefined;
  const format = FORMATS.get(type);
  if (format) return format;
  if (/[/+]xml$/.test(type)) return 'xml';
  if (parse === 'basic') return undefined;
  if (/[/+]json$/.test(type)) return 'json';
  return type.startsWith('text/') ? 'text' : undefined;
}

function textOf(bytes: Buffer, contentType: string, format: Format, { parse }: BodyOptions): string {
  const charset = /;\s*charset="?([^";\s]+)/i.exec(contentType)?.[1];
  if (charset && charset.toLowerCase() !== 'utf-8') return new TextDecoder(charset).decode(bytes);
  if (parse === 'basic') return lossyUtf8.decode(bytes);
  return format === 'xml' && !charset ? textOfFile(bytes, 'it') : utf8.decode(bytes);
}

function readable(text: string, format: Format): string {
  if (format === 'form') requireFewFields(text, '&');
  const excess = format === 'json' && excessInJson(text);
  if (excess) throw new MasarError('bad-body', `the body ${excess}`);
  return text;
}

function parsed(text: string, format: Format): Json {
  if (format === 'json') return JSON.parse(text);
  return format === 'form' ? ({ ...parseForm(text, '&', '=', { maxKeys: 0 }) } as Json) : text;
}

async function decompressed(call: Call, encoding: string): Promise<Buffer> {
  if (encoding === 'identity') return call.body;
  const method = DECOMPRESSORS.get(encoding);
  if (!method) {
    const known = [...DECOMPRESSORS.keys()].join(', ');
    throw new MasarError('unknown-encoding', `the Content-Encoding "${encoding}" is not one of ${known}`);
  }
  const stream = (await import('node:zlib'))[method]().end(call.body);
  try {
    return await collect(stream, call);
  } catch (error) {
    stream.destroy();
    if (!(error instanceof MasarError))
      throw new MasarError('bad-body', `the body is not valid ${encoding}: ${messageOf(error)}`);
    throw error.code === 'too-large' ? new MasarError(error.code, `decompressed, ${error.message}`) : error;
  }
}
