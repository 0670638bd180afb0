import { isDeepStrictEqual } from 'node:util';
import { refusedCredentials } from '../../access/credential-rights.ts';
import { findPerson } from '../../access/people.ts';
import type { Version } from '../../engine/plan.ts';
import type { Queries } from '../../store/database.ts';
import { countOpenExecutions } from '../../store/record.ts';
import { renameTrigger } from '../../store/triggers/rename.ts';
import { publishTriggers } from '../../store/triggers/rows.ts';
import {
  addVersion,
  findWorkflow,
  listVersions,
  listWorkflows,
  numberOf,
  readVersion,
  setLatest,
  setPublished,
  setRunsAs,
  type TriggerClaim,
  type WorkflowRow,
} from '../../store/workflows.ts';
import { timetableOfTrigger } from '../../triggers/define.ts';
import { type Catalog, typesIn } from '../../workflow/declaration.ts';
import { idOf, optionsOf, settingsSchema, triggerFields, type Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import { didYouMean } from '../../workflow/spelling.ts';
import { changeCredentials } from '../credentials/credentials.ts';
import { bindCredentialsOf } from '../credentials/use.ts';
import type { Workplace } from '../workplace.ts';
import { moveInlineKeys } from './inline-keys.ts';
import { requireRunnable, requireValid } from './validity.ts';

export interface Saving {
  by: string;
  publish: boolean;
  /** The other workflows of the same import. */
  alongside?: Workflow[];
  /** Must still be its newest version; null is none. */
  basedOn?: string | null;
}

/** Stores a checked workflow as its newest version, and publishes it if asked: all of that, or none of it. */
export async function saveWorkflow(workplace: Workplace, written: Workflow, saving: Saving): Promise<Version> {
  const [version] = await saveWorkflows(workplace, [[written, saving]]);
  return version as Version;
}

/** The same for several, which wait for the disk once and fail together. */
export function saveWorkflows(workplace: Workplace, list: [Workflow, Saving][]): Promise<Version[]> {
  return changeCredentials(workplace, async (store, transaction) => {
    const versions: Version[] = [];
    for (const [written, { by, publish, alongside, basedOn }] of list) {
      const id = idOf(written);
      if (basedOn !== undefined) await requireNewest(transaction, id, basedOn);
      const workflow = await moveInlineKeys(store, written, by);
      const known = await findWorkflow(transaction, id);
      const owner =
        workflow.owner ?? (known && (await readVersion(transaction, known.latestVersion)).workflow.owner) ?? by;
      const version = await addVersion(transaction, id, { ...{ id, name: workflow.name, owner }, ...workflow }, by);
      await setLatest(transaction, version);
      if (publish) await publishVersion(workplace, transaction, version, by, alongside);
      versions.push(version);
    }
    return versions;
  });
}

/** Publishes the newest version, or the one named. Executions under way stay on theirs. */
export function publishWorkflow(
  workplace: Workplace,
  id: string,
  { version: name = 'latest', by }: { version?: string | undefined; by: string },
): Promise<Version> {
  return changeCredentials(workplace, async (_store, transaction) => {
    const version = await requireVersion(transaction, id, name);
    await requireValid(version.workflow, workplace.catalog);
    const { code } = version.workflow;
    if (code && code.digest !== (await requireVersion(transaction, id, 'latest')).workflow.code?.digest)
      throw new MasarError('refused', `the code of ${version.id} is not stored; put its file back instead`);
    await publishVersion(workplace, transaction, version, by);
    return version;
  });
}

/** Publishes the newest version that is older than the published one and was once published itself. */
export async function rollBackWorkflow(workplace: Workplace, id: string, by: string): Promise<Version> {
  const current = await requireVersion(workplace.queries, id, 'published');
  const before = numberOf(current.id);
  const [earlier] = await listVersions(workplace.queries, id, { published: true, before, limit: 1 });
  if (!earlier) throw new MasarError('refused', `no version older than ${current.id} was ever published`);
  return publishWorkflow(workplace, id, { version: earlier.id, by });
}

export function unpublishWorkflow({ queries }: Workplace, id: string): Promise<void> {
  return queries.transaction().execute(async (transaction) => {
    await requireWorkflow(transaction, id);
    await setPublished(transaction, id, null, []);
    await publishTriggers(transaction, id, null, [], Date.now());
  });
}

/** Its versions, state and record stay, so importing it again brings all of it back. */
export function deleteWorkflow({ queries }: Workplace, id: string): Promise<void> {
  return queries.transaction().execute(async (transaction) => {
    if ((await requireWorkflow(transaction, id)).publishedVersion)
      throw new MasarError('refused', `workflow ${id} is published; unpublish it first`);
    const { deadLetters, underWay } = await countOpenExecutions(transaction);
    if (deadLetters.has(id) || underWay.has(id))
      throw new MasarError(
        'refused',
        `workflow ${id} has ${underWay.get(id) ?? 0} execution(s) under way and ${deadLetters.get(id) ?? 0} dead letter(s); deal with them first`,
      );
    await transaction.deleteFrom('pins').where('workflow_id', '=', id).execute();
    await transaction.deleteFrom('workflows').where('id', '=', id).execute();
  });
}

/** `name` is a version's id, `latest` or `published`. */
export async function requireVersion(queries: Queries, id: string, name: string): Promise<Version> {
  const { latestVersion, publishedVersion } = await requireWorkflow(queries, id);
  const versionId = name === 'latest' ? latestVersion : name === 'published' ? publishedVersion : name;
  if (versionId === null) throw new MasarError('not-found', `workflow ${id} is not published`);
  const version = await readVersion(queries, versionId);
  if (version.workflowId !== id) throw new MasarError('not-found', `${name} is not a version of workflow ${id}`);
  return version;
}

export async function requireWorkflow(queries: Queries, id: string): Promise<WorkflowRow> {
  const row = await findWorkflow(queries, id);
  if (row) return row;
  const stored = await listWorkflows(queries);
  const ids = stored.map((each) => each.id);
  const named = stored.find(({ name }) => name === id);
  const hint = named ? `; the one with that name is ${named.id}` : didYouMean(id, ids);
  throw new MasarError('not-found', `there is no workflow with the id "${id}"${hint}`);
}

/** The published version or, if there is none, the newest. */
export function versionInForce({ publishedVersion, latestVersion }: WorkflowRow): string {
  return publishedVersion ?? latestVersion;
}

export function claimsOf({ triggers }: Workflow, catalog: Catalog): TriggerClaim[] {
  return triggers
    .filter(({ disabled }) => !disabled)
    .flatMap((trigger) =>
      (catalog.triggers.get(trigger.type)?.claims?.(optionsOf(trigger, triggerFields)) ?? []).map((claim) => ({
        claim,
        trigger: trigger.name,
      })),
    );
}

async function requireNewest(transaction: Queries, id: string, basedOn: string | null): Promise<void> {
  if (basedOn === null) {
    if (await findWorkflow(transaction, id))
      throw new MasarError('id-taken', `there is a workflow with the id "${id}" already`, { field: 'id' });
    return;
  }
  const { latestVersion } = await requireWorkflow(transaction, id);
  if (latestVersion === basedOn) return;
  const [newest] = await listVersions(transaction, id, { before: numberOf(latestVersion) + 1, limit: 1 });
  throw new MasarError(
    'conflict',
    `${newest?.createdBy} has saved ${latestVersion} since ${basedOn}, so nothing was saved`,
    {
      details: { latestVersion, savedBy: newest?.createdBy ?? null },
    },
  );
}

async function publishVersion(
  workplace: Workplace,
  transaction: Queries,
  version: Version,
  by: string,
  alongside: Workflow[] = [],
): Promise<void> {
  const { workflow } = version;
  const store = workplace.credentials.store.within(transaction);
  await workplace.catalog.load(typesIn(workflow));
  requireRunnable(workflow, workplace.catalog);
  if (!workflow.owner) throw new MasarError('refused', 'publishing needs an owner; name one', { field: 'owner' });
  if ((await findPerson(transaction, workflow.owner))?.status === 'disabled')
    throw new MasarError('refused', `its owner, ${workflow.owner}, is disabled; name another`, { field: 'owner' });
  const [refusal] = await refusedCredentials(store, transaction, workflow, by);
  if (refusal) throw MasarError.from(refusal);
  await bindCredentialsOf(store, transaction, workflow, alongside);
  await setRunsAs(transaction, version.id, by);
  await serve(workplace, transaction, version);
}

/** Makes it the published version, with no check of rights. */
export async function serve(
  { catalog }: Workplace,
  transaction: Queries,
  { id, workflowId, workflow }: Version,
): Promise<void> {
  await catalog.load(typesIn(workflow));
  const before = (await findWorkflow(transaction, workflowId))?.publishedVersion;
  if (before)
    for (const [name, to] of renamedTriggers((await readVersion(transaction, before)).workflow, workflow))
      await renameTrigger(transaction, { workflowId, name }, to);
  await setPublished(transaction, workflowId, id, claimsOf(workflow, catalog));
  const { timezone } = settingsSchema.parse(workflow.settings ?? {});
  const triggers = workflow.triggers
    .filter(({ type, disabled }) => !disabled && catalog.triggers.get(type)?.activate)
    .map((trigger) => ({
      name: trigger.name,
      type: trigger.type,
      timetable: timetableOfTrigger(trigger, catalog.triggers, timezone),
    }));
  await publishTriggers(transaction, workflowId, id, triggers, Date.now());
}

/** A name that has gone and one that has come are one trigger if nothing else differs, or no other of its type could be meant. */
function renamedTriggers(before: Workflow, after: Workflow): [from: string, to: string][] {
  const onlyIn = (one: Workflow, other: Workflow): Workflow['triggers'] =>
    one.triggers.filter(({ name }) => !other.triggers.some((each) => each.name === name));
  const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
  return gone.flatMap((old): [string, string][] => {
    const alike = come.filter(({ type }) => type === old.type);
    const isAlone = alike.length === 1 && gone.every((each) => each === old || each.type !== old.type);
    const heir = isAlone ? alike[0] : alike.find((each) => isDeepStrictEqual({ ...each, name: old.name }, old));
    return heir ? [[old.name, heir.name]] : [];
  });
}
