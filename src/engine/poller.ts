import type { Clock } from './ports.ts';

/** Runs one look at a time: when asked to, and otherwise every so often. */
export class Poller {
  private readonly clock: Clock;
  private readonly everyMs: number;
  private readonly look: () => Promise<void>;
  private next: { at: number; cancel(): void } | undefined;
  private looking: Promise<void> | undefined;
  private againAt = Number.POSITIVE_INFINITY;
  private stopped = false;

  /** `look` must not fail. */
  constructor(clock: Clock, everyMs: number, look: () => Promise<void>) {
    this.clock = clock;
    this.everyMs = everyMs;
    this.look = look;
  }

  get isBusy(): boolean {
    return this.looking !== undefined;
  }

  /** Looks at this time, or sooner. */
  at(time: number): void {
    if (this.stopped) return;
    if (this.looking) {
      this.againAt = Math.min(this.againAt, time);
      return;
    }
    if (this.next && this.next.at <= time) return;
    this.next?.cancel();
    const { clock } = this;
    const begin = (): void => {
      if (this.next === planned && !this.stopped) this.begin();
    };
    const delay = time - clock.now();
    const planned = { at: time, cancel: delay > 0 ? clock.after(delay, begin) : (): void => {} };
    if (delay <= 0) clock.soon(begin);
    this.next = planned;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.next?.cancel();
    await this.looking;
  }

  private begin(): void {
    this.next = undefined;
    this.againAt = this.clock.now() + this.everyMs;
    this.looking = this.look().then(() => {
      this.looking = undefined;
      this.at(this.againAt);
    });
  }
}
