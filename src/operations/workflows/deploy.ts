// Makes what is published follow a source that the operator keeps: a folder, or the list that a program gives.
import { hash } from 'node:crypto';
import { writeAudit } from '../../access/audit.ts';
import { localCaller } from '../../access/caller.ts';
import type { FileReadings } from '../../importers/code.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import { findWorkflow, numberOf } from '../../store/workflows.ts';
import { idOf, type Workflow } from '../../workflow/definition.ts';
import { describeFailure, failureOf, isUnavailable } from '../../workflow/error.ts';
import { credentialProblems } from '../credentials/use.ts';
import type { Workplace } from '../workplace.ts';
import { saveWorkflow, unpublishWorkflow } from './versions.ts';

export interface Deployment {
  /** Names the source. */
  source: string;
  files: FileReadings[];
  by: string;
  /** Unpublish what came from this source and is in it no more. */
  prune: boolean;
}

export interface Remark {
  level: 'info' | 'warn' | 'error';
  message: string;
}

/** By id, what came from the source last: a digest of it, and the version that it became. */
type Deployed = Map<string, { digest: string; version: string }>;

/** A file with a mistake is named and changes nothing, and the others still go in. */
export async function deploy(workplace: Workplace, deployment: Deployment): Promise<Remark[]> {
  const { queries } = workplace;
  const setting = `deployed from ${deployment.source}`;
  const deployed: Deployed = new Map(JSON.parse((await readSetting(queries, setting)) ?? '[]'));
  const remarks: Remark[] = [];
  const wanted = takeIn(workplace, deployment.files, remarks);

  // A file that cannot be read may be the one that holds what seems to be gone.
  const prunes = deployment.prune && !remarks.some(({ level }) => level === 'error');
  for (const id of prunes ? [...deployed.keys()].filter((id) => !wanted.has(id)) : []) {
    deployed.delete(id);
    if (!(await findWorkflow(queries, id))?.publishedVersion) continue;
    await unpublishWorkflow(workplace, id);
    await writeAudit(queries, localCaller(deployment.by), 'workflow.unpublish', [{ subject: id }], 'done');
    remarks.push({ level: 'warn', message: `Unpublished ${id}, which is no longer in ${deployment.source}` });
  }

  // One may want a path that another gives up, so those that were refused get a second turn.
  const waiting = [...wanted.values()];
  for (const entry of waiting) {
    try {
      remarks.push(...(await publish(workplace, entry.workflow, deployed, deployment.by)));
      const id = idOf(entry.workflow);
      const code = workplace.codebase.get(id);
      if (code) code.published = numberOf(deployed.get(id)?.version ?? '');
    } catch (error) {
      if (isUnavailable(error)) throw error;
      if (waiting.indexOf(entry, wanted.size) < 0) waiting.push(entry);
      else remarks.push({ level: 'error', message: `${entry.file}: ${describeFailure(failureOf(error))}` });
    }
  }
  await writeSetting(queries, setting, JSON.stringify([...deployed]));
  return remarks;
}

/** Loads the code, and gives the workflows by id. */
export function takeIn(
  { codebase }: Pick<Workplace, 'codebase'>,
  files: FileReadings[],
  remarks: Remark[],
): Map<string, { file: string; workflow: Workflow }> {
  const wanted = new Map<string, { file: string; workflow: Workflow }>();
  for (const { file, readings } of files)
    for (const { workflow, code, findings } of readings) {
      for (const { level, ...finding } of findings)
        if (level === 'error' || level === 'warning')
          remarks.push({ level: level === 'error' ? level : 'warn', message: `${file}: ${describeFailure(finding)}` });
      if (!workflow) continue;
      const id = idOf(workflow);
      const twin = wanted.get(id);
      if (twin) {
        remarks.push({ level: 'error', message: `${file}: ${twin.file} has the same id, "${id}"; give each its own` });
        continue;
      }
      wanted.set(id, { file, workflow });
      if (code) codebase.set(id, code);
    }
  return wanted;
}

async function publish(workplace: Workplace, workflow: Workflow, deployed: Deployed, by: string): Promise<Remark[]> {
  const { queries, credentials } = workplace;
  const id = idOf(workflow);
  const digest = hash('sha256', JSON.stringify(workflow), 'base64url');
  const [last, row] = [deployed.get(id), await findWorkflow(queries, id)];
  // Someone may have stopped it in an emergency, which a restart must not undo.
  if (last?.digest === digest && row?.publishedVersion === null)
    return [{ level: 'warn', message: `${id} stays unpublished until its file changes, or \`masar publish ${id}\`` }];
  if (last?.digest === digest && row?.publishedVersion === last.version) return [];

  const version = await saveWorkflow(workplace, workflow, { by, publish: true });
  deployed.set(id, { digest, version: version.id });
  const about = { subject: id, details: { version: version.id } };
  await writeAudit(queries, localCaller(by), 'workflow.publish', [about], 'done');
  const problems = await credentialProblems(credentials.store, version.workflow);
  return [
    { level: 'info', message: `Published "${workflow.name}" as ${version.id}` },
    ...problems.map((problem): Remark => ({ level: 'warn', message: `${id}: ${problem.message}` })),
  ];
}
