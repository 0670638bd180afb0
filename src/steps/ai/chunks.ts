// Cuts a long text into parts for a model.
import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import type { Values } from '../../workflow/fields.ts';
import { limits } from '../../workflow/limits.ts';
import { count } from '../data/fields.ts';

export const chunkOptions = (size: number) => ({
  chunkSize: count.pipe(z.int().min(1)).prefault(size).describe('The most characters in one part.'),
  chunkOverlap: count.prefault(0).describe('How many of them may repeat the end of the part before.'),
  separators: z
    .array(z.string())
    .default(['\n\n', '\n', ' ', ''])
    .describe('Where to cut, the best first. Without an empty one, a part may be longer than `chunkSize`.'),
});

export type Chunking = Values<ReturnType<typeof chunkOptions>>;

export function chunksOf(text: string, chunking: Chunking): string[] {
  if (chunking.chunkOverlap >= chunking.chunkSize)
    throw new MasarError('bad-option', 'it must be less than `chunkSize`', { field: 'chunkOverlap' });
  const chunks: string[] = [];
  for (const chunk of cut(text, chunking, 0)) {
    if (chunk.trim() && chunks.push(chunk.trim()) > limits.textChunks)
      throw new MasarError('too-large', `the text has more than the limit of ${limits.textChunks} parts`, {
        field: 'chunkSize',
      });
  }
  return chunks;
}

function* cut(text: string, chunking: Chunking, level: number): Generator<string> {
  const { chunkSize, chunkOverlap, separators } = chunking;
  const separator = separators[level];
  if (separator === undefined || text.length <= chunkSize) return yield text;
  let held: string[] = [];
  let length = 0;
  for (const piece of piecesOf(text, separator)) {
    if (length + piece.length > chunkSize) {
      yield held.join('');
      let dropped = 0;
      while (length > 0 && (length > chunkOverlap || length + piece.length > chunkSize))
        length -= held[dropped++]?.length ?? 0;
      held = held.slice(dropped);
    }
    if (piece.length > chunkSize) yield* cut(piece, chunking, level + 1);
    else {
      held.push(piece);
      length += piece.length;
    }
  }
  yield held.join('');
}

/** Each piece but the first begins with the separator, so that nothing is lost. */
function piecesOf(text: string, separator: string): Iterable<string> {
  return separator ? text.split(separator).map((piece, place) => (place > 0 ? separator + piece : piece)) : text;
}
