import type { Clock } from './ports.ts';

/** How long the steps of all executions together may keep the thread from its callers. */
const STEPS_MS = 25;
/** How long one execution may keep it from the others. */
const HOLD_MS = 10;
const MOST_LET_ON = 256;
/** An execution's first step joins a line only when it is shorter than this, so that few hold half-made data. */
const SHORT_LINE = 16;

interface Waiting {
  line: (() => void)[];
  unbegun: (() => void)[];
}

/** Says when steps may begin or go on. Once a turn has been long they wait for a later one, and workflows then take turns. */
export class Floor {
  private readonly clock: Clock;
  private readonly isSaturated: (workflowId: string) => boolean;
  private readonly lines = new Map<string, Waiting>();
  private waiting = 0;
  /** When the first step of this turn began. */
  private since: number | undefined;
  /** The execution that asked last, and since when no other has. */
  private holder: string | undefined;
  private heldSince = 0;

  /** `isSaturated`: the workflow has enough half done that waits for the thread elsewhere. */
  constructor(clock: Clock, isSaturated: (workflowId: string) => boolean) {
    this.isSaturated = isSaturated;
    this.clock = clock;
  }

  mayBegin(id: string, workflowId: string, hasBegun: boolean): boolean {
    return this.waiting === 0 && this.mayGoOn(id) && (hasBegun || !this.isSaturated(workflowId));
  }

  mayGoOn(id: string): boolean {
    const now = this.clock.now();
    if (id !== this.holder) {
      this.holder = id;
      this.heldSince = now;
    }
    return this.hasTime(now) && now - this.heldSince <= HOLD_MS;
  }

  /** For one that was told no. */
  wait(workflowId: string, hasBegun: boolean): Promise<void> {
    const own = this.lines.get(workflowId) ?? { line: [], unbegun: [] };
    this.lines.set(workflowId, own);
    this.waiting++;
    return new Promise((resolve) => (hasBegun ? own.line : own.unbegun).push(resolve));
  }

  private hasTime(now: number): boolean {
    if (this.since === undefined) {
      this.since = now;
      this.clock.soon(() => this.turnEnded());
    }
    return now - this.since <= STEPS_MS;
  }

  private turnEnded(): void {
    this.since = undefined;
    this.holder = undefined;
    // One callback for each, so that a step has done its work before the clock is read for the next.
    for (let count = Math.min(this.waiting, MOST_LET_ON); count > 0; count--) this.clock.soon(() => this.letOneOn());
  }

  private letOneOn(): void {
    const [first] = this.lines;
    if (!first || !this.hasTime(this.clock.now())) return;
    const [workflowId, own] = first;
    const { line, unbegun } = own;
    if (line.length < SHORT_LINE && !this.isSaturated(workflowId)) line.push(...unbegun.splice(0, 1));
    this.lines.delete(workflowId);
    if (line.length > 0) this.waiting--;
    line.shift()?.();
    if (line.length + unbegun.length > 0) this.lines.set(workflowId, own);
  }
}
