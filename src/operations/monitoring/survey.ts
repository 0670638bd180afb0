import { type DeadLetterGroup, listGroups } from '../../store/monitoring/dead-letters.ts';
import { changeWatch, readWatches, type Watch } from '../../store/monitoring/statistics.ts';
import { listWorkflows } from '../../store/workflows.ts';
import { groupBy } from '../../workflow/collections.ts';
import { type TriggerHealth, triggerHealth } from '../triggers.ts';
import { versionInForce } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';
import type { AlertKind, Condition } from './alert.ts';
import { type Definition, Definitions } from './definitions.ts';

/** A workflow that is published or has dead letters, with what is stored of how it is doing. */
export interface Watched extends Definition {
  published: boolean;
  watch: Watch;
  triggers: TriggerHealth[];
  groups: DeadLetterGroup[];
}

const UNWATCHED: Watch = {
  workflow_id: '',
  since: null,
  started_at: 0,
  succeeded_at: 0,
  failed_at: 0,
  dead_letters: 0,
  dealt_with: 0,
  reviewed_at: null,
  reviewed_by: null,
};

/** A few queries, however many workflows there are. */
export async function survey({ queries, ports }: Workplace): Promise<Watched[]> {
  // Read before the dead letters, so that one which comes in between is never taken for dealt with.
  const watches = await readWatches(queries);
  const groups = byWorkflow(await listGroups(queries));
  const triggers = byWorkflow(await triggerHealth(queries, ports.clock.now()));
  const rows = (await listWorkflows(queries)).filter(({ id, publishedVersion }) => {
    const watch = watches.get(id) ?? UNWATCHED;
    return publishedVersion || groups.has(id) || watch.since !== null || watch.dead_letters !== watch.dealt_with;
  });
  const definitions = Definitions.in(queries);
  await definitions.load(rows.map(versionInForce));
  const watched: Watched[] = [];
  for (const row of rows) {
    const { id } = row;
    watched.push({
      ...(await definitions.of(versionInForce(row))),
      published: row.publishedVersion !== null,
      watch: watches.get(id) ?? UNWATCHED,
      triggers: triggers.get(id) ?? [],
      groups: groups.get(id) ?? [],
    });
  }
  return watched;
}

/** Notes since when each workflow has been published, and when its list of dead letters was last seen empty. */
export async function updateWatches({ queries, ports }: Workplace, workflows: Watched[]): Promise<void> {
  const changes = workflows.flatMap((each) => {
    const { watch, published, groups } = each;
    const since = published ? (watch.since ?? ports.clock.now()) : null;
    const dealt_with = groups.length === 0 ? watch.dead_letters : watch.dealt_with;
    if (since === watch.since && dealt_with === watch.dealt_with) return [];
    each.watch = { ...watch, since, dealt_with };
    return [{ id: each.workflowId, values: { since, dealt_with } }];
  });
  if (changes.length === 0) return;
  await queries.transaction().execute(async (transaction) => {
    for (const { id, values } of changes) await changeWatch(transaction, id, values);
  });
}

/** A condition of a workflow, for its owner and then its deputy. */
export function about(
  { workflowId, workflow, alerts }: Watched,
  kind: AlertKind,
  facts: Pick<Condition, 'summary'> & Partial<Condition>,
): Condition {
  return {
    kind,
    subject: workflowId,
    workflowId,
    title: workflow.name,
    path: `/workflows/${encodeURIComponent(workflowId)}`,
    line: [workflow.owner, workflow.deputy].filter(Boolean),
    escalateAfterMs: alerts.escalateAfter,
    ...facts,
  };
}

export function byWorkflow<Row extends { workflowId: string }>(rows: Row[]): Map<string, Row[]> {
  return groupBy(rows, ({ workflowId }) => workflowId);
}
