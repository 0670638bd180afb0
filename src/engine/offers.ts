interface Taker {
  readonly freePlaces: number;
  readonly stopping: boolean;
  /** Whether the execution is running here, and not on its way out of memory. */
  runs(id: string): boolean;
  holds(id: string): boolean;
  pollAt(time: number): void;
}

/** The executions that jobs have named to this process. Each has a place kept until the engine has tried to claim it. */
export class Offers {
  readonly ids = new Set<string>();
  /** Those that it did claim, until they leave memory. */
  readonly taken = new Set<string>();
  /** Those that did not fit. They keep no place, and are tried again for as long as they are due. */
  private readonly putOff = new Set<string>();
  private readonly taker: Taker;
  private readonly waiting: (() => void)[] = [];

  constructor(taker: Taker) {
    this.taker = taker;
  }

  get room(): number {
    return this.taker.freePlaces - this.ids.size;
  }

  add(ids: string[]): void {
    for (const id of ids) if (!this.taker.runs(id)) this.ids.add(id);
    this.taker.pollAt(0);
  }

  all(): string[] {
    return [...new Set([...this.ids, ...this.putOff])];
  }

  tried(ids: string[], refused: ReadonlySet<string>): void {
    for (const id of ids) {
      this.ids.delete(id);
      if (refused.has(id)) this.putOff.add(id);
      else this.putOff.delete(id);
      if (this.taker.holds(id)) this.taken.add(id);
    }
    this.wake();
  }

  left(id: string): void {
    this.taken.delete(id);
    this.wake();
  }

  whenRoom(): Promise<void> {
    return new Promise((resolve) => {
      this.waiting.push(resolve);
      this.wake();
    });
  }

  /** Call it when there may be more room. */
  wake(): void {
    if (this.waiting.length > 0 && (this.room > 0 || this.taker.stopping))
      for (const resolve of this.waiting.splice(0)) resolve();
  }
}
