import { replay, type Settlement, settle } from '../../engine/interventions.ts';
import { changeWatch } from '../../store/monitoring/statistics.ts';
import { readVersion } from '../../store/workflows.ts';
import { MasarError } from '../../workflow/error.ts';
import { markRepeatable } from '../workflows/amend.ts';
import { requireRunnable, requireValid } from '../workflows/validity.ts';
import { requireWorkflow, versionInForce } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';
import { requireExecution } from './summary.ts';

/** With `newest`, on the published version of its workflow or, if there is none, the latest. */
export async function replayExecution(
  workplace: Workplace,
  id: string,
  { by, newest }: { by: string; newest?: boolean | undefined },
): Promise<void> {
  const { ports, queries } = workplace;
  let versionId: string | undefined;
  if (newest) {
    const { workflowId } = await requireExecution(ports, id);
    const workflow = await requireWorkflow(queries, workflowId);
    versionId = versionInForce(workflow);
    const { workflow: written } = await readVersion(queries, versionId);
    if (!workflow.publishedVersion) await requireValid(written, workplace.catalog);
    requireRunnable(written, workplace.catalog);
  }
  await replay(ports, id, { by, versionId });
}

/** With `always`, the steps that were in doubt are repeatable from now on. */
export async function settleExecution(
  workplace: Workplace,
  id: string,
  settlement: Settlement & { always?: boolean | undefined },
): Promise<void> {
  const row = settlement.always ? await workplace.ports.store.find(id) : undefined;
  if (row && (await readVersion(workplace.queries, row.versionId)).workflow.code)
    throw new MasarError('refused', 'its workflow is code, so say `repeatable: true` there', { field: 'always' });
  const settled = await settle(workplace.ports, id, settlement);
  if (!settlement.always) return;
  const { workflowId } = await requireExecution(workplace.ports, id);
  for (const step of new Set(settled.map(({ plan }) => plan.step)))
    await markRepeatable(workplace, workflowId, step, settlement.by);
}

/** Gives the time, from which the next review's interval counts. */
export async function reviewDeadLetters(
  { queries, ports }: Workplace,
  workflowId: string,
  by: string,
): Promise<number> {
  const at = ports.clock.now();
  await requireWorkflow(queries, workflowId);
  await changeWatch(queries, workflowId, { reviewed_at: at, reviewed_by: by });
  return at;
}
