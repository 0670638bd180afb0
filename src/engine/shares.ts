import { limits } from '../workflow/limits.ts';

/** So that a few of even the largest executions run at once. */
const MOST_EXTRA_PLACES = 128;

/** The places that an execution takes beside its own, for data of this size. */
function extraPlacesFor(bytes: number): number {
  return Math.min(Math.floor(bytes / limits.runningExecutionBytes), MOST_EXTRA_PLACES);
}

/** The extra places that an execution needs for its data, and how many of those it got. */
export interface Bulk {
  needed: number;
  taken: number;
}

/**
 * Shares the room for running executions, or calls, among workflows. One may start another while it has fewer running
 * than there are free places. Alone it gets half of them, two get a third each, and a newcomer always finds room.
 */
export class Shares {
  private readonly running = new Map<string, number>();
  private readonly expected = new Map<string, number>();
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

  growTo(workflowId: string, bulk: Bulk, bytes: number): void {
    const needed = extraPlacesFor(bytes);
    if (needed > (this.expected.get(workflowId) ?? 0)) this.expected.set(workflowId, needed);
    this.need(workflowId, bulk, needed);
  }

  /** For one that is about to begin: keeps it the room that the last of its workflow came to need, unless others have filled that. */
  reserve(workflowId: string, bulk: Bulk): boolean {
    if (bulk.needed === 0 && this.runningOf(workflowId) > this.free + 1) return false;
    this.need(workflowId, bulk, this.expected.get(workflowId) ?? 0);
    return true;
  }

  /** `finalBytes` is given if it has ended. */
  release(workflowId: string, bulk: Bulk, finalBytes?: number): void {
    if (bulk.needed === 0) return;
    if (finalBytes !== undefined) this.expected.set(workflowId, extraPlacesFor(finalBytes));
    this.running.set(workflowId, this.runningOf(workflowId) - bulk.needed);
    this.free += bulk.taken;
    Object.assign(bulk, { needed: 0, taken: 0 });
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

  /** Places that are not to be had count against the workflow all the same, so that it starts nothing more. */
  private need(workflowId: string, bulk: Bulk, places: number): void {
    const more = places - bulk.needed;
    if (more <= 0) return;
    const taken = this.takeUpTo(workflowId, more);
    this.running.set(workflowId, this.runningOf(workflowId) + more - taken);
    bulk.needed += more;
    bulk.taken += taken;
  }

  private runningOf(workflowId: string): number {
    return this.running.get(workflowId) ?? 0;
  }
}
