import type { Socket } from 'node:net';
import type { Outcome, Sending } from '../../engine/ports.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { type Json, valueAt } from '../../workflow/json.ts';
import { limitOf, limits } from '../../workflow/limits.ts';
import { measureJson } from '../../workflow/size.ts';
import { requireClaim } from '../unsent.ts';
import type { Connection } from './pool.ts';
import type { DatabaseRequest } from './request.ts';
import type { Driver, Tally } from './session.ts';

const WEIGH_EVERY_MS = 20;

/** Ends a connection that stays silent or says too much. Drivers do not always tell of one that has closed. */
export class Watch implements Tally {
  private readonly socket: Socket;
  private readonly readBefore: number;
  private readonly timers: NodeJS.Timeout[];
  private failure: Error | undefined;
  private interrupt: ((error: Error) => void) | undefined;
  private rows = 0;
  private cells = 0;
  private values = 0;

  constructor(socket: Socket, withinMs: number) {
    this.socket = socket.once('close', this.closed);
    this.readBefore = socket.bytesRead;
    this.timers = [
      setTimeout(() => this.cut(new Error(`no answer came within ${withinMs} ms`)), withinMs),
      setInterval(this.weigh, WEIGH_EVERY_MS),
    ];
  }

  over<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.interrupt = reject;
      if (this.failure) reject(this.failure);
      work.finally(this.weigh).then(resolve, reject);
    });
  }

  row(cells: number): void {
    this.cells += cells;
    if (++this.rows > limits.rowsRead) this.tooLarge(limitOf('rowsRead', 'rows'));
    else if (this.cells > limits.cells) this.tooLarge(limitOf('cells', 'cells'));
  }

  admits(text: string): boolean {
    const { depth, values } = measureJson(text);
    this.values += values;
    if (this.values > limits.values) this.tooLarge(limitOf('values', 'values'));
    else if (depth > limits.nesting) this.tooLarge(limitOf('nesting', 'levels of nesting'));
    return !this.failure;
  }

  end(): void {
    this.socket.off('close', this.closed);
    for (const timer of this.timers) clearTimeout(timer);
  }

  // The driver's own error says more, so it may come first.
  private readonly closed = (): void => void setImmediate(() => this.cut(new Error('the connection was closed')));

  private readonly weigh = (): void => {
    if (this.socket.bytesRead - this.readBefore > limits.replyBytes) this.tooLarge(limitOf('replyBytes', 'bytes'));
  };

  private tooLarge(limit: string): void {
    this.cut(new MasarError('too-large', `the result is over ${limit}; ask for less at a time`));
  }

  private cut(error: Error): void {
    this.failure ??= error;
    this.interrupt?.(this.failure);
    this.socket.destroy();
  }
}

/**
 * The commit is sent only once every statement has been answered. A server undoes what a lost connection leaves open, so
 * only the commit's own reply can be in doubt.
 */
export async function transact(
  driver: Driver,
  { socket, session }: Connection,
  { statements, mode, taints, lastColumnCounts }: DatabaseRequest,
  sending: Sending,
): Promise<Outcome> {
  const watch = new Watch(socket, sending.replyWithinMs);
  const direct = mode === 'direct';
  let results: Json[] = [];
  /** What has been sent may take effect, whatever becomes of the connection. */
  let exposed = false;

  /** False when it must begin again. */
  async function runAll(): Promise<boolean> {
    results = [];
    const held = !direct && (await watch.over(session.begin(mode === 'read', sending.replyWithinMs)));
    requireClaim(sending);
    exposed = !held;
    for (const statement of statements) {
      try {
        const result = await watch.over(session.run(statement, watch));
        if (statement.ifNoRow && valueAt(result, ['affectedRows']) === 0)
          throw new MasarError('no-such-row', statement.ifNoRow);
        results.push(result);
        const ambiguous = !lastColumnCounts && valueAt(result, ['ambiguous']);
        if (ambiguous)
          throw new MasarError(
            'ambiguous-column',
            `several columns are named "${ambiguous}", and their values differ; give each its own name with AS`,
          );
      } catch (error) {
        if ((direct && results.length > 0) || !session.learns?.(error, statement)) throw error;
        await watch.over(session.rollback());
        return false;
      }
    }
    return true;
  }

  try {
    while (!(await runAll()));
    if (!direct) {
      requireClaim(sending);
      exposed = mode !== 'read';
      results = (await watch.over(session.commit())) ?? results;
    }
    if (taints || direct) socket.destroy();
    return { kind: 'done', reply: { results } };
  } catch (error) {
    const cause = messageOf(error);
    const refusal = error instanceof MasarError ? 'permanent' : driver.refusal(error);
    // Waiting for the rollback also frees the locks before the next attempt asks for them.
    const undone = refusal && !socket.destroyed && (await watch.over(session.rollback()).catch(() => false));
    if (!undone || taints || direct) socket.destroy();
    if (exposed && !(undone && (!direct || results.length === 0)))
      return { kind: 'unknown', message: `the database may have applied it, or a part of it: ${cause}` };
    if (!refusal) return { kind: 'temporary', message: `nothing was committed: ${cause}` };
    const code = valueAt(error, ['code']);
    return { kind: refusal, message: cause, ...(typeof code === 'string' && { reply: { code } }) };
  } finally {
    watch.end();
  }
}
