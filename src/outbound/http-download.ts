// The body of a reply that is a file, is compressed, or is not in UTF-8.

import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip, type Zlib, type ZlibOptions } from 'node:zlib';
import type { Scrubber } from '../credentials/scrub.ts';
import type { Sending } from '../engine/ports.ts';
import type { Blobs } from '../store/blobs.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { mostUnpacked } from '../workflow/size.ts';
import { aboutFile, isFile, isText, textOf } from './http-content.ts';
import type { HttpReply, HttpRequest } from './http-message.ts';

const DECOMPRESSORS = new Map<string, (options: ZlibOptions) => Transform & Zlib>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const UNREAD_COMPRESSIONS = new Set(['zstd', 'compress']);

export interface Download {
  url: URL;
  keep: HttpRequest['keep'];
  blobs: Blobs;
  scrubber: Scrubber | undefined;
}

/** Gives the reply with its body. Throws `bad-reply` when the body arrived and cannot be kept. */
export async function download(
  source: Readable,
  reply: HttpReply,
  { url, keep, blobs, scrubber }: Download,
  turnToRead?: Sending['turnToRead'],
): Promise<HttpReply> {
  const { 'content-encoding': encoding = '', ...headers } = reply.headers;
  const content = decompressed(source, String(encoding).toLowerCase());
  if (isFile(reply, keep)) {
    // To change bytes inside an archive or an image would ruin it.
    const kept = scrubber && (isText(reply) || reply.status >= 300) ? scrubber.scrubBytes(content) : content;
    return { ...reply, headers, file: await blobs.put(upTo('downloadBytes', kept), aboutFile(reply, url)) };
  }
  const chunks: Buffer[] = [];
  for await (const chunk of upTo('replyBytes', content)) chunks.push(chunk);
  await turnToRead?.(chunks.reduce((sum, { length }) => sum + length, 0));
  return { ...reply, headers, body: textOf(Buffer.concat(chunks), reply) };
}

async function* decompressed(source: Readable, encoding: string): AsyncGenerator<Buffer> {
  if (UNREAD_COMPRESSIONS.has(encoding) || encoding.includes(','))
    throw new MasarError('bad-reply', `the reply is compressed as ${encoding}; ask for gzip or br in Accept-Encoding`);
  const decompressor = DECOMPRESSORS.get(encoding)?.({ chunkSize: 1 << 18 });
  if (!decompressor) return yield* source;
  let size = 0;
  try {
    for await (const chunk of pipeline(source, decompressor, () => {})) {
      size += chunk.length;
      const most = mostUnpacked(decompressor.bytesWritten);
      if (size > most) throw new MasarError('bad-reply', `the reply unpacks to more than its limit of ${most} bytes`);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof MasarError) throw error;
    throw new MasarError(
      'bad-reply',
      `the reply claims to be compressed as ${encoding} but is not: ${messageOf(error)}`,
    );
  }
}

export async function* upTo<Chunk extends Uint8Array>(
  limit: 'downloadBytes' | 'replyBytes' | 'tokenReplyBytes',
  chunks: AsyncIterable<Chunk>,
): AsyncGenerator<Chunk> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limits[limit]) throw new MasarError('bad-reply', `the reply is over ${limitOf(limit, 'bytes')}`);
    yield chunk;
  }
}
