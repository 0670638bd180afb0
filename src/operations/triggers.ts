import type { Queries } from '../store/database.ts';
import {
  listPublishedTriggers,
  setTriggersPaused,
  skipBacklog,
  type TriggerRow,
  triggersArePaused,
} from '../store/triggers/rows.ts';
import { listWorkflows } from '../store/workflows.ts';
import { MasarError } from '../workflow/error.ts';
import { requireWorkflow } from './workflows/versions.ts';
import type { Workplace } from './workplace.ts';

/** Long enough for a restart, or for a slow source to answer. */
const OVERDUE_AFTER_MS = 300_000;

/** The worst first. `overdue`: its time has passed and nothing came of it, as when no server is running. */
export const TRIGGER_STATUSES = ['unhealthy', 'overdue', 'paused', 'healthy'] as const;

export interface TriggerHealth extends TriggerRow {
  status: (typeof TRIGGER_STATUSES)[number];
}

/** How the triggers of these published workflows, or of all, are doing, by what is stored: any process can ask. */
export async function triggerHealth(queries: Queries, now: number, workflowIds?: string[]): Promise<TriggerHealth[]> {
  const paused = await triggersArePaused(queries);
  return (await listPublishedTriggers(queries, workflowIds)).map((row) => {
    const overdue = row.dueAt !== null && row.dueAt < now - OVERDUE_AFTER_MS;
    return { ...row, status: paused ? 'paused' : row.trouble ? 'unhealthy' : overdue ? 'overdue' : 'healthy' };
  });
}

/** No trigger starts anything, on any server, until they are resumed. Executions under way go on. */
export function pauseTriggers(queries: Queries): Promise<void> {
  return queries.transaction().execute((transaction) => setTriggersPaused(transaction, true));
}

/** The triggers catch up, except those of the workflows in `fromNow`, which pass over what came before. */
export function resumeTriggers({ queries, ports }: Workplace, fromNow: string[] | 'all' = []): Promise<void> {
  return queries.transaction().execute(async (transaction) => {
    if (fromNow.length > 0 && !(await triggersArePaused(transaction)))
      throw new MasarError('not-paused', 'triggers are not paused, so there is nothing to pass over');
    for (const id of fromNow === 'all' ? (await listWorkflows(transaction)).map((row) => row.id) : fromNow) {
      await requireWorkflow(transaction, id);
      await skipBacklog(transaction, id, ports.clock.now());
    }
    await setTriggersPaused(transaction, false);
  });
}
