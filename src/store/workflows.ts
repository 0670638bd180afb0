import { setImmediate as nextTurn } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { Version } from '../engine/plan.ts';
import { inBatches } from '../workflow/collections.ts';
import type { Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import type { Queries } from './database.ts';
import { announceChange } from './settings.ts';

export interface WorkflowRow {
  id: string;
  name: string;
  latestVersion: string;
  publishedVersion: string | null;
  updatedAt: number;
}

export interface TriggerClaim {
  claim: string;
  trigger: string;
}

export interface VersionRow {
  id: string;
  number: number;
  createdAt: number;
  createdBy: string;
  publishedAt: number | undefined;
  runsAs: string;
}

const VERSIONS_AT_ONCE = 250;
const RUNS_AS = sql<string>`coalesce(runs_as, created_by)`.as('runsAs');

const COLUMNS = [
  'id',
  'name',
  'latest_version as latestVersion',
  'published_version as publishedVersion',
  'updated_at as updatedAt',
] as const;

export function listWorkflows(queries: Queries): Promise<WorkflowRow[]> {
  return queries.selectFrom('workflows').select(COLUMNS).orderBy('name').execute();
}

export function findWorkflow(queries: Queries, id: string): Promise<WorkflowRow | undefined> {
  return queries.selectFrom('workflows').select(COLUMNS).where('id', '=', id).executeTakeFirst();
}

export async function readVersion(queries: Queries, id: string): Promise<Version> {
  const [version] = await versionsWhere(queries, sql`id = ${id}`);
  if (!version) throw new MasarError('not-found', `there is no version ${id}`);
  return version;
}

/** Those of them that exist, a few hundred at a time. */
export async function* readVersions(queries: Queries, ids: string[]): AsyncGenerator<Version> {
  for (const batch of inBatches(ids, VERSIONS_AT_ONCE)) {
    // SQLite answers without leaving the thread, so events get their turn here.
    if (batch[0] !== ids[0]) await nextTurn();
    yield* await versionsWhere(queries, sql`id in (${sql.join(batch)})`);
  }
}

/** The published versions whose definition holds this text, which spares reading all the others. */
export function publishedMentioning(queries: Queries, text: string): Promise<Version[]> {
  return versionsWhere(
    queries,
    sql`id in (select published_version from workflows) and definition like ${`%${text}%`}`,
  );
}

async function versionsWhere(queries: Queries, condition: RawBuilder<boolean>): Promise<Version[]> {
  const found = queries.selectFrom('versions').select(['id', 'workflow_id', 'definition']).where(condition);
  return (await found.orderBy('id').execute()).map(({ id, workflow_id, definition }) => ({
    id,
    workflowId: workflow_id,
    workflow: JSON.parse(definition),
  }));
}

export async function firstSavedAt(queries: Queries, workflowId: string): Promise<number> {
  const first = queries
    .selectFrom('versions')
    .select('created_at')
    .where('workflow_id', '=', workflowId)
    .orderBy('number');
  return (await first.limit(1).executeTakeFirstOrThrow()).created_at;
}

export function numberOf(versionId: string): number {
  return Number(versionId.split('@').at(-1));
}

/** Whose rights to credentials a version has: whoever last published it, or else its author. */
export async function runsAs(queries: Queries, id: string): Promise<string> {
  return (await queries.selectFrom('versions').select(RUNS_AS).where('id', '=', id).executeTakeFirstOrThrow()).runsAs;
}

export async function setRunsAs(transaction: Queries, id: string, name: string): Promise<void> {
  await transaction.updateTable('versions').set({ runs_as: name }).where('id', '=', id).execute();
}

/** The newest first, without those that were only tried out. */
export async function listVersions(
  queries: Queries,
  workflowId: string,
  { published, before, limit }: { published?: boolean | undefined; before?: number | undefined; limit: number },
): Promise<VersionRow[]> {
  let query = queries
    .selectFrom('versions')
    .select(['id', 'number', 'created_at as createdAt', 'created_by as createdBy', 'published_at', RUNS_AS])
    .where('workflow_id', '=', workflowId)
    .where((version) => version.or([version('saved_at', 'is not', null), version('published_at', 'is not', null)]));
  if (published !== undefined) query = query.where('published_at', published ? 'is not' : 'is', null);
  if (before !== undefined) query = query.where('number', '<', before);
  const rows = await query.orderBy('number', 'desc').limit(limit).execute();
  return rows.map(({ published_at, ...row }) => ({ ...row, publishedAt: published_at ?? undefined }));
}

/**
 * Versions never change. Their ids read `WORKFLOW@NUMBER`; storing what the newest already holds gives that one, unless
 * it is to be run at once and has someone else's rights.
 */
export async function addVersion(
  transaction: Queries,
  workflowId: string,
  workflow: Workflow,
  by: string,
  { toRun = false } = {},
): Promise<Version> {
  const definition = JSON.stringify(workflow);
  const newest = await transaction
    .selectFrom('versions')
    .select(['id', 'number', 'definition', RUNS_AS])
    .where('workflow_id', '=', workflowId)
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (newest?.definition === definition && (!toRun || newest.runsAs === by))
    return { id: newest.id, workflowId, workflow };
  const number = (newest?.number ?? 0) + 1;
  const id = `${workflowId}@${number}`;
  await transaction
    .insertInto('versions')
    .values({ id, workflow_id: workflowId, number, definition, created_at: Date.now(), created_by: by })
    .execute();
  return { id, workflowId, workflow };
}

export async function setLatest(transaction: Queries, { id, workflowId, workflow }: Version): Promise<void> {
  const values = { name: workflow.name, latest_version: id, updated_at: Date.now() };
  await transaction
    .insertInto('workflows')
    .values({ id: workflowId, ...values })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(values))
    .execute();
  await transaction.updateTable('versions').set({ saved_at: Date.now() }).where('id', '=', id).execute();
}

/** `versionId` null unpublishes. Throws if another workflow holds one of the claims. */
export async function setPublished(
  transaction: Queries,
  workflowId: string,
  versionId: string | null,
  claims: TriggerClaim[],
): Promise<void> {
  await transaction.deleteFrom('trigger_claims').where('workflow_id', '=', workflowId).execute();
  for (const { claim, trigger } of claims) {
    const holder = await transaction
      .selectFrom('trigger_claims')
      .select('workflow_id')
      .where('claim', '=', claim)
      .executeTakeFirst();
    if (holder)
      throw new MasarError('path-taken', `${claim} is already served by workflow ${holder.workflow_id}`, {
        step: trigger,
        field: 'path',
      });
    await transaction.insertInto('trigger_claims').values({ claim, workflow_id: workflowId }).execute();
  }
  await transaction
    .updateTable('workflows')
    .set({ published_version: versionId })
    .where('id', '=', workflowId)
    .execute();
  if (versionId)
    await transaction.updateTable('versions').set({ published_at: Date.now() }).where('id', '=', versionId).execute();
  await announceChange(transaction);
}
