import type { Queries } from '../../store/database.ts';
import { addVersion, findWorkflow, readVersion, runsAs, setLatest, setRunsAs } from '../../store/workflows.ts';
import type { Workflow } from '../../workflow/definition.ts';
import type { Workplace } from '../workplace.ts';
import { requireWorkflow, serve } from './versions.ts';

/** Makes one small change to both the published version and the draft, which stays a draft. Both keep their rights. */
export async function amendWorkflow(
  workplace: Workplace,
  transaction: Queries,
  { id, by }: { id: string; by: string },
  change: (workflow: Workflow) => Workflow,
): Promise<void> {
  const { latestVersion, publishedVersion } = await requireWorkflow(transaction, id);
  for (const versionId of new Set([publishedVersion ?? latestVersion, latestVersion])) {
    const { workflow } = await readVersion(transaction, versionId);
    const changed = change(workflow);
    if (JSON.stringify(changed) === JSON.stringify(workflow)) continue;
    const version = await addVersion(transaction, id, changed, by);
    if (version.id !== (await findWorkflow(transaction, id))?.publishedVersion)
      await setRunsAs(transaction, version.id, await runsAs(transaction, versionId));
    if (versionId === latestVersion) await setLatest(transaction, version);
    if (versionId === publishedVersion) await serve(workplace, transaction, version);
  }
}

/** Says of a step, from now on, that a second send is harmless. */
export function markRepeatable(workplace: Workplace, id: string, stepName: string, by: string): Promise<void> {
  return workplace.queries.transaction().execute((transaction) =>
    amendWorkflow(workplace, transaction, { id, by }, (workflow) => ({
      ...workflow,
      steps: workflow.steps.map((step) => (step.name === stepName ? { ...step, repeatable: true } : step)),
    })),
  );
}
