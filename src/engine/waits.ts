import type { Clock } from './ports.ts';
import type { WaitReason } from './store.ts';

export interface Wait {
  reason: WaitReason;
  until?: number | undefined;
  /** Waking this topic ends the wait early. */
  topic?: string | undefined;
}

/** One run of a step, which may work on several items at once. It is idle when every lane waits. */
export interface Lanes {
  lanes: number;
  waiting: number;
  /** Another step has stopped it, so it starts nothing more. */
  readonly interrupted?: boolean;
}

interface Sleeper extends Wait {
  lanes: Lanes;
  resume(): void;
  cancelTimer: (() => void) | undefined;
}

/** Never settles. What awaits it is left to the garbage collector, and runs again from the journal if it is still wanted. */
export function abandoned(): Promise<never> {
  return new Promise(() => {});
}

/** The waits of one execution while it is in memory. */
export class Waits {
  private readonly clock: Clock;
  private readonly sleepers = new Set<Sleeper>();

  constructor(clock: Clock) {
    this.clock = clock;
  }

  add(lanes: Lanes, wait: Wait): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        sleeper.cancelTimer?.();
        this.sleepers.delete(sleeper);
        lanes.waiting--;
        resolve();
      };
      const cancelTimer =
        wait.until === undefined ? undefined : this.clock.after(wait.until - this.clock.now(), resume);
      const sleeper: Sleeper = { ...wait, lanes, resume, cancelTimer };
      this.sleepers.add(sleeper);
      lanes.waiting++;
    });
  }

  wake(topic: string): void {
    for (const sleeper of this.sleepers) if (sleeper.topic === topic) sleeper.resume();
  }

  /** When the first wait will end, unless something can wake one sooner. */
  knownEnd(): number | undefined {
    let soonest: number | undefined;
    for (const { topic, until } of this.sleepers) {
      if (topic !== undefined || until === undefined) return undefined;
      soonest = Math.min(soonest ?? until, until);
    }
    return soonest;
  }

  /** The one due time that covers every wait. A place in a line is held in memory only, so that reason comes first. */
  summary(): { dueAt: number | undefined; reason: WaitReason | undefined } {
    const soonest = [...this.sleepers].sort((a, b) => (a.until ?? Number.MAX_VALUE) - (b.until ?? Number.MAX_VALUE));
    return {
      dueAt: soonest[0]?.until,
      reason: (soonest.find((each) => each.reason === 'destination') ?? soonest[0])?.reason,
    };
  }

  /** Those of one run, or else all. They never end. */
  drop(lanes?: Lanes): void {
    for (const sleeper of this.sleepers) {
      if (lanes && sleeper.lanes !== lanes) continue;
      sleeper.cancelTimer?.();
      this.sleepers.delete(sleeper);
    }
  }
}
