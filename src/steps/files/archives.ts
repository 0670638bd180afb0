// Reads the entries of zip, gzip and tar files as streams, within the limits.

import { isUtf8 } from 'node:buffer';
import { pipeline, type Readable } from 'node:stream';
import { crc32, createGunzip } from 'node:zlib';
import type { Entry as ZipEntry, ZipFile } from 'yauzl';
import type { FileHandle } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { mostUnpacked } from '../../workflow/size.ts';
import { nameOf, startOf } from '../item-files.ts';

export interface Entry {
  path: string;
  /** To be read to its end before the next entry is asked for. */
  content: AsyncIterable<Buffer>;
}

const TAR = /^.{257}ustar/s;
/** What macOS adds to an archive of its own accord. */
const FINDER_DATA = /(?:^|\/)(?:__MACOSX\/|\._|\.DS_Store$)/;

export async function* entriesOf(blobs: Blobs, file: FileHandle): AsyncGenerator<Entry> {
  const start = await startOf(blobs, file);
  if (start.startsWith('PK')) return yield* zipEntries(blobs, file);
  if (TAR.test(start)) return yield* tarEntries(blobs.stream(file), file);
  if (!start.startsWith('\x1f\x8b')) throw new MasarError('bad-file', `${nameOf(file)} is not a zip, gzip or tar file`);
  const unpacked = (): AsyncGenerator<Buffer> =>
    bounded(
      pipeline(blobs.stream(file), createGunzip({ chunkSize: 1 << 18 }), () => {}),
      file,
    );
  const peek = unpacked();
  const { value: first = '' } = await peek.next();
  await peek.return(undefined);
  if (TAR.test(first.toString('latin1'))) yield* tarEntries(unpacked(), file);
  else yield { path: (file.fileName ?? 'file').replace(/\.gz(?:ip)?$/i, ''), content: unpacked() };
}

/** Refuses a zip file by the sizes that it declares, before anything is unpacked. */
export async function requireUnpackable(blobs: Blobs, file: FileHandle): Promise<void> {
  (await openZip(blobs, file)).zip.close();
}

export function damaged(file: FileHandle, error: unknown): MasarError {
  return error instanceof MasarError
    ? error
    : new MasarError('bad-file', `${nameOf(file)} cannot be unpacked: ${messageOf(error)}`);
}

async function openZip(blobs: Blobs, file: FileHandle): Promise<{ zip: ZipFile; entries: ZipEntry[] }> {
  const { default: yauzl } = await import('yauzl');
  let zip: ZipFile | undefined;
  try {
    zip = await blobs.withPath(file, (path) => yauzl.openPromise(path, { autoClose: false, decodeStrings: false }));
    requireCount(zip.entryCount, file);
    const entries: ZipEntry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    // The library ends an entry that outgrows its declared size.
    requireSize(
      entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0),
      file,
    );
    return { zip, entries };
  } catch (error) {
    zip?.close();
    throw damaged(file, error);
  }
}

async function* zipEntries(blobs: Blobs, file: FileHandle): AsyncGenerator<Entry> {
  const { default: yauzl } = await import('yauzl');
  const { zip, entries } = await openZip(blobs, file);
  try {
    for (const entry of entries) {
      // macOS and Linux write UTF-8 without saying so.
      const flags = entry.generalPurposeBitFlag | (isUtf8(entry.fileNameRaw) ? 0x800 : 0);
      const path = yauzl.getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false);
      if (path.endsWith('/') || FINDER_DATA.test(path)) continue;
      if (entry.isEncrypted()) throw new Error(`"${path}" is protected by a password`);
      yield { path, content: checked(await zip.openReadStreamPromise(entry), entry.crc32, path) };
    }
  } finally {
    zip.close();
  }
}

async function* tarEntries(source: AsyncIterable<Buffer>, file: FileHandle): AsyncGenerator<Entry> {
  const extraction = (await import('tar-stream')).default.extract();
  let count = 0;
  for await (const entry of pipeline(source, extraction, () => {})) {
    requireCount(++count, file);
    const { name, type } = entry.header;
    if (type === 'file' && !FINDER_DATA.test(name)) yield { path: name, content: entry as AsyncIterable<Buffer> };
    else entry.resume();
  }
}

async function* checked(content: Readable, expected: number, path: string): AsyncGenerator<Buffer> {
  let sum = 0;
  for await (const chunk of content) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== expected) throw new Error(`the checksum of "${path}" is wrong`);
}

async function* bounded(content: Readable, file: FileHandle): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of content) {
    size += chunk.length;
    requireSize(size, file);
    yield chunk;
  }
}

function requireSize(bytes: number, file: FileHandle): void {
  const most = mostUnpacked(file.size);
  if (bytes > most)
    throw new MasarError('too-large', `${nameOf(file)} unpacks to more than its limit of ${most} bytes`);
}

function requireCount(entries: number, file: FileHandle): void {
  if (entries > limits.archiveEntries)
    throw new MasarError('too-large', `${nameOf(file)} has more entries than the limit of ${limits.archiveEntries}`);
}
