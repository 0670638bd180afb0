/**
 * Shares places, for running executions or for calls, among workflows. One may start another while it has fewer running
 * than there are free places. Alone it gets half of them, two get a third each, and a newcomer always finds room.
 */
export class Shares {
  private readonly running = new Map<string, number>();
  private free: number;

  constructor(places: number) {
    this.free = places;
  }

  hasRoom(workflowId: string, places = 1): boolean {
    return this.runningOf(workflowId) + places <= this.free;
  }

  take(workflowId: string, places = 1): void {
    this.running.set(workflowId, this.runningOf(workflowId) + places);
    this.free -= places;
  }

  /** For what cannot be refused. It may fill the workflow's share, but takes none of the others'. Gives what it took. */
  takeUpTo(workflowId: string, places: number): number {
    const taken = Math.max(0, Math.min(places, Math.ceil((this.free - this.runningOf(workflowId)) / 2)));
    this.take(workflowId, taken);
    return taken;
  }

  giveBack(workflowId: string, places = 1): void {
    this.take(workflowId, -places);
  }

  /** How many each of these workflows may start now, about `most` in all. The least busy are served first. */
  quotas(workflowIds: readonly string[], most: number): Map<string, number> {
    const each = Math.ceil(most / workflowIds.length);
    const quotas = new Map<string, number>();
    let { free } = this;
    for (const id of workflowIds.toSorted((a, b) => this.runningOf(a) - this.runningOf(b))) {
      const quota = Math.min(each, Math.ceil((free - this.runningOf(id)) / 2));
      if (quota <= 0) break;
      quotas.set(id, quota);
      free -= quota;
    }
    return quotas;
  }

  private runningOf(workflowId: string): number {
    return this.running.get(workflowId) ?? 0;
  }
}
