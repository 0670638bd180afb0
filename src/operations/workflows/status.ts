// How each workflow is doing, at a cost that does not grow with the record.
import type { Status } from '../../engine/store.ts';
import { countOpenExecutions, listExecutions } from '../../store/record.ts';
import { readVersion, type WorkflowRow } from '../../store/workflows.ts';
import { Recipients } from '../channels/recipients.ts';
import type { TriggerHealth } from '../triggers.ts';
import type { Workplace } from '../workplace.ts';
import { versionInForce } from './versions.ts';

const RECENT = 20;

type Listed = WorkflowRow & { triggers: TriggerHealth[] };

export interface WorkflowStatus extends Listed {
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

export async function withStatus(workplace: Workplace, rows: Listed[]): Promise<WorkflowStatus[]> {
  const { queries } = workplace;
  const recipients = await Recipients.load(workplace);
  const { deadLetters, underWay } = await countOpenExecutions(queries);
  const statuses: WorkflowStatus[] = [];
  for (const row of rows) {
    const { description, owner, deputy } = (await readVersion(queries, versionInForce(row))).workflow;
    const recent = await listExecutions(queries, { workflowId: row.id, limit: RECENT });
    statuses.push({
      ...row,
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
