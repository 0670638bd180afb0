/** A number of places, for which the rest wait in line. */
export class Places {
  private readonly count: number;
  private readonly line = new Set<() => void>();
  private taken = 0;

  constructor(count: number) {
    this.count = count;
  }

  get areAllFree(): boolean {
    return this.taken === 0;
  }

  /** False if none came free in time. After true, call `leave`. */
  async enter(withinMs: number): Promise<boolean> {
    if (this.taken < this.count) {
      this.taken++;
      return true;
    }
    return new Promise((resolve) => {
      const answer = (admitted = true): void => {
        clearTimeout(timer);
        this.line.delete(answer);
        resolve(admitted);
      };
      const timer = setTimeout(answer, withinMs, false);
      this.line.add(answer);
    });
  }

  leave(): void {
    const [next] = this.line;
    if (next) next();
    else this.taken--;
  }
}
