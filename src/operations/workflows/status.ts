// How each workflow is doing, at a cost that does not grow with the record.
import type { Status } from '../../engine/store.ts';
import type { Queries } from '../../store/database.ts';
import { countOpenExecutions, latestOf } from '../../store/record.ts';
import type { WorkflowRow } from '../../store/workflows.ts';
import { Recipients } from '../channels/recipients.ts';
import { Definitions } from '../monitoring/definitions.ts';
import { byWorkflow } from '../monitoring/survey.ts';
import { TRIGGER_STATUSES, type TriggerHealth, triggerHealth } from '../triggers.ts';
import type { Workplace } from '../workplace.ts';
import { versionInForce } from './versions.ts';

const RECENT = 20;

export interface WorkflowStatus extends WorkflowRow {
  /** Those that are published, the worst first. */
  triggers: TriggerHealth[];
  description: string | undefined;
  owner: string | undefined;
  deputy: string | undefined;
  monitored: boolean;
  deadLetters: number;
  underWay: number;
  lastStartedAt: number | undefined;
  /** Of its latest executions, the newest first. */
  recent: Status[];
}

const rank = ({ status }: TriggerHealth): number => TRIGGER_STATUSES.indexOf(status);

/** Those that have the text, which is in lower case, in their name or their owner. */
export async function matching(queries: Queries, rows: WorkflowRow[], text: string): Promise<WorkflowRow[]> {
  const definitions = Definitions.in(queries);
  await definitions.load(rows.map(versionInForce));
  const found: WorkflowRow[] = [];
  for (const row of rows) {
    const { owner = '' } = (await definitions.of(versionInForce(row))).workflow;
    if (`${row.name}\n${owner}`.toLowerCase().includes(text)) found.push(row);
  }
  return found;
}

export async function withStatus(workplace: Workplace, rows: WorkflowRow[]): Promise<WorkflowStatus[]> {
  if (rows.length === 0) return [];
  const { queries } = workplace;
  const ids = rows.map(({ id }) => id);
  const recipients = await Recipients.load(workplace);
  const { deadLetters, underWay } = await countOpenExecutions(queries);
  const triggers = byWorkflow((await triggerHealth(queries, Date.now(), ids)).sort((a, b) => rank(a) - rank(b)));
  const latest = await latestOf(queries, ids, RECENT);
  const definitions = Definitions.in(queries);
  await definitions.load(rows.map(versionInForce));
  const statuses: WorkflowStatus[] = [];
  for (const row of rows) {
    const { description, owner, deputy } = (await definitions.of(versionInForce(row))).workflow;
    const recent = latest.get(row.id) ?? [];
    statuses.push({
      ...row,
      triggers: triggers.get(row.id) ?? [],
      description,
      owner,
      deputy,
      monitored: recipients.isMonitored({ owner, deputy }),
      deadLetters: deadLetters.get(row.id) ?? 0,
      underWay: underWay.get(row.id) ?? 0,
      lastStartedAt: recent[0]?.startedAt,
      recent: recent.map(({ status }) => status),
    });
  }
  return statuses;
}
