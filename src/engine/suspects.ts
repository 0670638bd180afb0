// An execution that ends its process, by running it out of memory, would do so at every start and on every worker. The
// store counts the deaths that each has been in memory for since it last got on, and the more they are, the fewer it runs
// beside. Bystanders get on at some point, which clears them.
import type { Failure } from '../workflow/error.ts';
import type { Execution } from './execution.ts';

/** A kill from outside looks the same as a death for lack of memory, so it takes three in a row, alone, to be sure. */
export const DEATHS = { amongFew: 2, onlySuspect: 3, alone: 4, deadLetter: 7 } as const;
const FEW = 32;

export const CRASH_LOOP: Failure = {
  code: 'crash-loop',
  message:
    'the server died each time it ran the next step of this execution, also with nothing else running, most likely for lack of memory; ' +
    'give the server more (--max-old-space-size) or mend the workflow, and replay it',
  held: true,
};

/** The suspects in memory that have not been cleared. */
export class Suspects {
  private readonly deaths = new Map<string, number>();
  private most = 0;

  /** Nothing may run beside the one that is in memory. */
  get isOneAlone(): boolean {
    return this.most >= DEATHS.alone;
  }

  admits(deaths: number): boolean {
    if (deaths < DEATHS.amongFew) return !this.isOneAlone;
    return this.deaths.size < (Math.max(deaths, this.most) >= DEATHS.onlySuspect ? 1 : FEW);
  }

  add(id: string, deaths: number): void {
    if (deaths < DEATHS.amongFew) return;
    this.deaths.set(id, deaths);
    this.most = Math.max(this.most, deaths);
  }

  release(id: string): boolean {
    if (this.deaths.size === 1 && this.deaths.has(id)) this.most = 0;
    return this.deaths.delete(id);
  }
}

/** Watches one execution that has been through a death, until it gets on. */
export class Probation {
  private readonly live: Execution;
  private readonly deaths: number;
  private readonly runsAtFirst: number;
  private hasSentInProcess = false;
  private isOver = false;

  constructor(live: Execution, deaths: number) {
    this.live = live;
    this.deaths = deaths;
    this.runsAtFirst = live.walk.finished.length;
  }

  beforeMore(): void {
    if (this.live.walk.finished.length > this.runsAtFirst) void this.clear();
  }

  sendStarted(isInProcess: boolean): void {
    this.hasSentInProcess ||= isInProcess;
    this.waits();
  }

  /** One that only waits, for a time or for another system, kills nothing. A death meanwhile brings it no nearer to a dead letter. */
  waits(): void {
    const { live } = this;
    if (this.isOver || this.deaths <= DEATHS.amongFew) return;
    live.ports.clock.soon(() => {
      if (!this.isOver && !this.hasSentInProcess && !live.halted && !live.computing) void this.store(DEATHS.amongFew);
    });
  }

  /** It is a suspect until this is on disk, or the next death would count against it. */
  async clear(): Promise<void> {
    if (this.isOver) return;
    this.isOver = true;
    await this.store(0);
    this.live.host.cleared(this.live);
  }

  private store(deaths: number): Promise<void> {
    const { recorder } = this.live;
    recorder.alongside.deaths = deaths;
    return recorder.flush();
  }
}
