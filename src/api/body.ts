import type { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { collect, tooLarge } from '../triggers/collect.ts';
import { MasarError } from '../workflow/error.ts';
import type { Seat } from './seat.ts';

const NO_BODY = Buffer.alloc(0);
const SMALL_BYTES = 65_536;

/** So that a route can refuse a call before it reads the body, with `readBody`. */
export function leaveBodiesUnread(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
}

export async function readBody({ raw, headers }: FastifyRequest, maxBody: number, seat?: Seat): Promise<Buffer> {
  const announced = Number(headers['content-length'] ?? 0);
  if (announced === 0 && !headers['transfer-encoding']) return NO_BODY;
  if (announced > maxBody) throw tooLarge(maxBody);
  if (announced === 0 || announced > SMALL_BYTES) readInTurns(raw);
  seat?.require(announced);
  try {
    if (!raw.destroyed) return await collect(raw, { maxBody, hold: seat?.hold });
  } catch (error) {
    if (error instanceof MasarError) throw error;
  }
  throw new MasarError('bad-body', 'the connection ended before the body did');
}

/** Node would read megabytes from each sender in one turn, while all other callers wait. A refused body is read too. */
function readInTurns(body: Readable): void {
  body.on('data', () => {
    body.pause();
    setImmediate(() => body.resume());
  });
}
