// The files that an item carries, as steps find, read and add them.

import { z } from 'zod';
import type { FileHandle, Files, NewItem } from '../engine/item.ts';
import type { StepContext } from '../engine/step.ts';
import type { Blobs } from '../store/blobs.ts';
import { MasarError } from '../workflow/error.ts';
import { text } from '../workflow/fields.ts';
import { valueAt } from '../workflow/json.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { shortened } from '../workflow/text.ts';
import type { KeepOptions } from './text/result.ts';

export const fileKey = text.optional().describe("Which of the item's files. Default: its only one, or `data`.");

export const UNKNOWN_TYPE = 'application/octet-stream';

export const intoFile = z.string().default('data').describe('The key of the new file on the item.');

export const encoding = z
  .string()
  .default('utf-8')
  .describe('How the text is stored, such as `utf-16`, `windows-1256` or `latin1`.');

export function keyOfFile({ files = {} }: NewItem, key: string | undefined): string {
  const [first = 'data', second] = Object.keys(files);
  return key ?? (second === undefined ? first : 'data');
}

export function findFile(item: NewItem, key: string | undefined): FileHandle | undefined {
  return valueAt(item.files, [keyOfFile(item, key)]) as FileHandle | undefined;
}

export function requiredFile(item: NewItem, key: string | undefined): FileHandle {
  const file = findFile(item, key);
  if (file) return file;
  const keys = Object.keys(item.files ?? {});
  const others = keys.length > 0 ? `; it has ${keys.map((each) => `"${each}"`).join(', ')}` : '';
  throw new MasarError('no-file', `the item has no file "${keyOfFile(item, key)}"${others}`);
}

export function withoutFile(item: NewItem, key: string | undefined): Files | undefined {
  const { [keyOfFile(item, key)]: _removed, ...others } = item.files ?? {};
  return Object.keys(others).length > 0 ? others : undefined;
}

export function nameOf({ fileName }: FileHandle): string {
  return fileName ? `"${fileName}"` : 'the file';
}

/** For a file whose content becomes fields, and so is held in memory. */
export function parseable(file: FileHandle): FileHandle {
  if (file.size <= limits.parsedFileBytes) return file;
  const size = `${file.size} bytes, and is read only up to ${limitOf('parsedFileBytes', 'bytes')}`;
  throw new MasarError('too-large', `${nameOf(file)} has ${size}`);
}

/** The text in pieces, without its byte-order mark. UTF-8 is strict, so another encoding is never read as nonsense. */
async function* textChunks(blobs: Blobs, file: FileHandle, encoding: string): AsyncGenerator<string> {
  const decoder = /^utf-?8$/i.test(encoding) ? strictUtf8(file) : (await codecFor(encoding)).getDecoder(encoding);
  for await (const chunk of blobs.stream(parseable(file))) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

export async function readText(blobs: Blobs, file: FileHandle, encoding: string): Promise<string> {
  let whole = '';
  for await (const chunk of textChunks(blobs, file, encoding)) whole += chunk;
  return whole;
}

export async function codecFor(encoding: string): Promise<typeof import('iconv-lite').default> {
  const { default: iconv } = await import('iconv-lite');
  if (iconv.encodingExists(encoding)) return iconv;
  throw new MasarError('bad-option', `there is no encoding named "${encoding}"`, { field: 'encoding' });
}

function strictUtf8(file: FileHandle): { write(bytes: Buffer): string; end(): string } {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const advice = 'save it as UTF-8, or set `encoding`, for example to utf-16, windows-1256 or windows-1252';
      throw new MasarError('bad-encoding', `${nameOf(file)} is not UTF-8 text; ${advice}`);
    }
  };
  return { write: decode, end: decode };
}

/** The first bytes, one character each, which tell the format. */
export async function startOf(blobs: Blobs, file: FileHandle): Promise<string> {
  for await (const chunk of blobs.stream(file)) return chunk.toString('latin1', 0, 512);
  return '';
}

/** The media type for a name, or for a bare ending. */
export async function typeOfName(name = '', otherwise = UNKNOWN_TYPE): Promise<string> {
  return (await import('mime-types')).lookup(name) || otherwise;
}

export function withFiles(item: NewItem, { keep, keepFiles }: KeepOptions, added: Files): NewItem {
  return { json: keep ? item.json : {}, files: keepFiles ? { ...item.files, ...added } : added };
}

/** A scan is pictures of text, so its pages come out empty. */
export function requireText(
  pages: string[],
  file: FileHandle,
  allowEmpty: boolean | undefined,
  context: Pick<StepContext, 'log'>,
): void {
  const empty = pages.flatMap((page, at) => (page.trim() === '' ? at + 1 : []));
  const where = empty.length < pages.length ? ` on page ${shortened(empty.join(', '), 200)}` : '';
  const message = `${nameOf(file)} holds no text${where}; it may be a scan`;
  if (!where && !allowEmpty) throw new MasarError('no-text', message);
  if (empty.length > 0) context.log('warn', message);
}
