import { limits } from '../workflow/limits.ts';
import type { ExecutionStore } from './store.ts';

const COUNT_EVERY_MS = 2000;

/** How many executions wait on disk for room or for a destination, as last counted and changed since. */
export class Backlog {
  private byWorkflow = new Map<string, number>();
  private total = 0;
  private countedAt = 0;

  /** A full queue refuses the workflows that filled it, and no others. `share` is how much of it the asker may use. */
  hasRoom(workflowId: string, share = 1): boolean {
    return (
      this.total < limits.queuedExecutions * share ||
      (this.byWorkflow.get(workflowId) ?? 0) < limits.queuedWhenFull * share
    );
  }

  async recount(store: ExecutionStore, now: number): Promise<void> {
    if (now - this.countedAt < COUNT_EVERY_MS) return;
    const counts = await store.countQueued();
    for (const [id, count] of await store.countHeldUp()) counts.set(id, (counts.get(id) ?? 0) + count);
    this.counted(counts);
    this.countedAt = now;
  }

  counted(byWorkflow: Map<string, number>): void {
    this.byWorkflow = byWorkflow;
    this.total = [...byWorkflow.values()].reduce((sum, count) => sum + count, 0);
  }

  change(workflowId: string, by: 1 | -1): void {
    const count = (this.byWorkflow.get(workflowId) ?? 0) + by;
    if (count < 0) return;
    this.byWorkflow.set(workflowId, count);
    this.total += by;
  }
}
