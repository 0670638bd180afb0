import { limits } from '../workflow/limits.ts';

/** So that a few of even the largest executions run at once. */
const MOST_EXTRA_PLACES = 128;

/** The places that an execution takes beside its own, for a journal of this size. */
export function extraPlacesFor(bytes: number): number {
  return Math.min(Math.floor(bytes / limits.runningExecutionBytes), MOST_EXTRA_PLACES);
}

/**
 * Shares the room for running executions, or calls, among workflows. One may start another while it has fewer running than there
 * are free places. Alone it gets half of them, two get a third each, and a newcomer always finds room.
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

  /** Says of one execution after another whether its data fits as well. Nothing is taken. */
  fitting(): (workflowId: string, bytes: number) => boolean {
    const promised = new Map<string, number>();
    return (workflowId, bytes) => {
      const [extra, before] = [extraPlacesFor(bytes), promised.get(workflowId) ?? 0];
      promised.set(workflowId, before + extra);
      return extra === 0 || this.hasRoom(workflowId, 1 + 2 * before);
    };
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
