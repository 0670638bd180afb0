// Gives disk space back while the server runs. Each job yields after every small piece, so that it can be paced.
import { sql } from 'kysely';
import type { Queries } from '../../store/database.ts';
import { removeExecutions } from '../../store/removal.ts';
import { MEMORY } from '../../store/state/values.ts';
import { findWorkflow } from '../../store/workflows.ts';
import { settingsSchema } from '../../workflow/definition.ts';
import { limits } from '../../workflow/limits.ts';
import { Definitions } from '../monitoring/definitions.ts';
import { versionInForce } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';

const EXECUTIONS_AT_ONCE = 200;
const EVENT_IDS_AT_ONCE = 1000;
/** The index of a stretch of the journal is made again when this much of the stretch has gone. */
const WORN_SHARE = 0.8;

/** Removes the executions that ended longer ago than their workflow keeps them. Dead letters stay. */
export async function* pruneExecutions(workplace: Workplace, now: number): AsyncGenerator<void> {
  const { queries, search, database } = workplace;
  for (const [workflowId, retention] of await retentions(workplace, now)) {
    for (let after = '', more = true; more; yield) {
      const oldest = await oldestOf(queries, workflowId, after);
      const begunBefore = oldest.filter(({ started_at }) => started_at < now - retention);
      const expired = begunBefore.filter(({ ended_at, needed }) => (ended_at ?? now) < now - retention && !needed);
      if (expired.length > 0) {
        await removeExecutions(
          workplace,
          expired.map(({ id }) => id),
        );
        await search.compact(WORN_SHARE);
        await database.giveSpaceBack();
      }
      more = begunBefore.length === EXECUTIONS_AT_ONCE;
      after = begunBefore.at(-1)?.id ?? after;
    }
  }
  while (await search.compact(WORN_SHARE)) yield;
  while (await database.giveSpaceBack()) yield;
}

/** Of the workflows whose oldest execution is old enough. The published version has the say, or else the newest. */
async function retentions({ queries }: Workplace, now: number): Promise<[workflowId: string, ms: number][]> {
  const oldest = sql<
    number | null
  >`(select started_at from executions where workflow_id = versions.workflow_id order by id limit 1)`;
  const workflows = await queries
    .selectFrom('versions')
    .leftJoin('workflows', 'workflows.id', 'versions.workflow_id')
    .select(({ fn }) => [
      'workflow_id',
      'published_version',
      fn.max<number>('number').as('newest'),
      oldest.as('oldest'),
    ])
    .groupBy(['workflow_id', 'published_version'])
    .execute();
  const found: [string, number][] = [];
  for (const { workflow_id: id, published_version: published, newest, oldest } of workflows) {
    if (oldest === null) continue;
    const { retention } = (await Definitions.in(queries).of(published ?? `${id}@${newest}`)).settings;
    if (oldest < now - retention) found.push([id, retention]);
  }
  return found;
}

/** Pinned data stays. A sub-workflow is `needed` for as long as the execution at its top may yet go on. */
function oldestOf(
  queries: Queries,
  workflowId: string,
  after: string,
): Promise<{ id: string; started_at: number; ended_at: number | null; needed: boolean }[]> {
  const needed = sql<boolean>`dead_letter = 1 or exists (select 1 from pins where execution_id = executions.id) or exists (
    select 1 from executions as top where top.id = executions.root_id and (top.ended_at is null or top.dead_letter = 1))`;
  return queries
    .selectFrom('executions')
    .select(['id', 'started_at', 'ended_at', needed.as('needed')])
    .where('workflow_id', '=', workflowId)
    .where('id', '>', after)
    .orderBy('id')
    .limit(EXECUTIONS_AT_ONCE)
    .execute();
}

/** Walks the event ids in the order of their key, which spares every delivery an index by time. */
export async function* pruneEventIds({ queries }: Workplace, now: number): AsyncGenerator<void> {
  const key = sql`(workflow_id, trigger_name, event_id)`;
  for (let after = sql`('', '', '')`; ; yield) {
    const { rows } = await sql<Record<string, string>>`select workflow_id, trigger_name, event_id from deliveries
      where ${key} > ${after} order by 1, 2, 3 limit 1 offset ${EVENT_IDS_AT_ONCE}`.execute(queries);
    const last = rows[0] && sql`(${sql.join(Object.values(rows[0]))})`;
    await sql`delete from deliveries where ${key} > ${after} ${last ? sql`and ${key} <= ${last}` : sql``}
      and received_at < ${now - limits.eventIdMs}
      and not exists (select 1 from executions where id = execution_id and (ended_at is null or dead_letter = 1))`.execute(
      queries,
    );
    if (!last) return;
    after = last;
  }
}

/** Removes the sessions of chat memory that have expired. One that has no time to expire gets its workflow's retention. */
export async function* pruneMemory(workplace: Workplace, now: number): AsyncGenerator<void> {
  const { queries } = workplace;
  // SQLite uses a partial index only when the query repeats its condition.
  const isSession = sql<boolean>`scope = ${sql.lit(MEMORY)}`;
  const sessions = queries.selectFrom('state').where(isSession);
  for (const { workflow_id: id } of await sessions
    .select('workflow_id')
    .distinct()
    .where('expires_at', 'is', null)
    .execute()) {
    const workflow = await findWorkflow(queries, id);
    const { settings } = workflow
      ? await Definitions.in(queries).of(versionInForce(workflow))
      : { settings: settingsSchema.parse({}) };
    const undated = queries
      .updateTable('state')
      .where(isSession)
      .where('expires_at', 'is', null)
      .where('workflow_id', '=', id);
    await undated.set({ expires_at: now + settings.retention }).execute();
    yield;
  }
  const expired = sessions
    .select(['workflow_id', 'scope', 'name'])
    .where('expires_at', '<=', now)
    .limit(EXECUTIONS_AT_ONCE);
  const removal = sql`delete from state where (workflow_id, scope, name) in ${expired} and expires_at <= ${now}`;
  while ((await removal.execute(queries)).numAffectedRows) yield;
}
