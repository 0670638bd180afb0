import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Observer } from '../engine/ports.ts';

export interface Chore {
  /** As in "trouble pruning executions". */
  doing: string;
  everyMs: number;
  /** The most of the server's time that it may take. */
  share: number;
  /** Yields between pieces of a few milliseconds. */
  run(): AsyncIterable<unknown>;
}

/** The first round waits, so that it is no part of starting up. */
const FIRST_ROUND_MS = 2000;

/** Runs background work in pieces, resting after each so that events keep most of the time. */
export class Upkeep {
  private readonly stopping = new AbortController();
  private readonly observer: Pick<Observer, 'trouble'>;
  private readonly loops: Promise<void>[] = [];

  constructor(observer: Pick<Observer, 'trouble'>) {
    this.observer = observer;
    // Each chore listens while it rests.
    setMaxListeners(0, this.stopping.signal);
  }

  add(chore: Chore): void {
    this.loops.push(this.repeat(chore));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  private async repeat(chore: Chore): Promise<void> {
    for (let ms = Math.min(chore.everyMs, FIRST_ROUND_MS); await this.rest(ms); ms = chore.everyMs)
      await this.round(chore).catch((error: unknown) => {
        // An engine that is stopping takes nothing, and the next start does the round again.
        if (!this.stopping.signal.aborted) this.observer.trouble(chore.doing, error);
      });
  }

  private async round({ run, share }: Chore): Promise<void> {
    let [began, owedMs] = [performance.now(), 0];
    for await (const _piece of run()) {
      owedMs += (performance.now() - began) * (1 / share - 1);
      // A timer is too coarse to follow every tiny piece.
      if (owedMs >= 5) {
        if (!(await this.rest(owedMs))) return;
        owedMs = 0;
      }
      began = performance.now();
    }
  }

  /** False once the server is stopping. */
  private rest(ms: number): Promise<boolean> {
    return sleep(ms, true, { signal: this.stopping.signal }).catch(() => false);
  }
}
