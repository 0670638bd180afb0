import type { Readable } from 'node:stream';
import { MasarError } from '../workflow/error.ts';
import type { Call } from './define.ts';

/** A body may come a byte at a time, and each piece is an object. */
const PIECE_BYTES = 256;

/** Reads a body whole. If it is refused part-way, the stream is left open, so that its sender can still be answered. */
export function collect(stream: Readable, { maxBody, hold }: Pick<Call, 'maxBody' | 'hold'>): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    const stop = (): Buffer[] => {
      stream.off('data', add).off('end', end);
      return pieces.splice(0);
    };
    const end = (): void => resolve(Buffer.concat(stop(), size));
    const add = (piece: Buffer): void => {
      try {
        size += piece.length;
        if (size > maxBody) throw tooLarge(maxBody);
        hold?.(piece.length + PIECE_BYTES);
        pieces.push(piece);
      } catch (error) {
        stop();
        reject(error);
      }
    };
    stream.on('data', add).on('end', end).on('error', reject).resume();
  });
}

export function tooLarge(maxBody: number): MasarError {
  return new MasarError('too-large', `the body is over the limit of ${maxBody} bytes`);
}
