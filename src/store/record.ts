import { type RawBuilder, sql } from 'kysely';
import type { Cipher } from '../credentials/cipher.ts';
import { NOT_UNDONE } from '../engine/ending.ts';
import type { ExecutionRow, Status } from '../engine/store.ts';
import { BUILT_IN } from '../workflow/definition.ts';
import type { Queries } from './database.ts';
import { entriesIn } from './journal-text.ts';
import { executionRow } from './rows.ts';
import { runWithin } from './work.ts';

export interface ExecutionFilter {
  ids?: string[] | undefined;
  status?: Status | undefined;
  workflowId?: string | undefined;
  deadLetters?: boolean | undefined;
  /** The dead letters of one group. */
  cause?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
  /** Only executions older than the one with this id. */
  before?: string | undefined;
  limit?: number | undefined;
}

// SQLite uses a partial index only when the query repeats its condition.
export const NOT_SUCCEEDED = sql<boolean>`status <> 'succeeded'`;
export const OF_USERS = sql<boolean>`workflow_id not like ${sql.lit(`${BUILT_IN}%`)}`;
export const DEAD_LETTER = sql<boolean>`dead_letter = 1 and ${OF_USERS}`;
export const AWAITS_UNDO = sql<boolean>`(status = 'canceled' and failure like ${`%"${NOT_UNDONE.code}"%`})`;

/** An id begins with the time at which it was made, so a span of time is a span of ids. */
export function idPrefixAt(time: number): string {
  const digits = Math.max(time, 0).toString(16).padStart(12, '0');
  return `${digits.slice(0, 8)}-${digits.slice(8)}`;
}

/** The newest first. */
export async function listExecutions(
  queries: Queries,
  { ids, status, workflowId, deadLetters, cause, from, to, before, limit }: ExecutionFilter,
): Promise<ExecutionRow[]> {
  let query = queries.selectFrom('executions').selectAll().where(OF_USERS).orderBy('id', 'desc');
  if (status && status !== 'succeeded') query = query.where(NOT_SUCCEEDED);
  if (status) query = query.where('status', '=', status);
  if (ids) query = query.where('id', 'in', ids);
  if (deadLetters || cause) query = query.where(DEAD_LETTER);
  // Compared as it is, it makes SQLite walk all of a workflow's executions and not only its dead letters.
  if (cause) query = query.where(sql`cause || ''`, '=', cause);
  if (workflowId) query = query.where('workflow_id', '=', workflowId);
  if (from !== undefined) query = query.where('id', '>=', idPrefixAt(from));
  if (to !== undefined) query = query.where('id', '<', idPrefixAt(to));
  if (before) query = query.where('id', '<', before);
  if (limit !== undefined) query = query.limit(limit);
  return (await query.execute()).map(executionRow);
}

export async function countDeadLetters(queries: Queries): Promise<number> {
  const counted = queries.selectFrom('executions').select(({ fn }) => fn.countAll<number>().as('count'));
  return (await counted.where(DEAD_LETTER).executeTakeFirstOrThrow()).count;
}

/** The journal from a row on, a page at a time, with the share of it that has been read. */
export async function* readJournal(
  queries: Queries,
  cipher: Cipher,
  start = 0,
): AsyncGenerator<{ rows: { executionId: string; entries: string[] }[]; next: number; share: number }> {
  const end = (order: 'asc' | 'desc'): Promise<{ number: number } | undefined> =>
    queries.selectFrom('journal').select('number').orderBy('number', order).limit(1).executeTakeFirst();
  const [first, last] = [(await end('asc'))?.number ?? 0, (await end('desc'))?.number ?? 0];
  for (let from = Math.max(start, first); from <= last; ) {
    const page = await queries
      .selectFrom('journal')
      .selectAll()
      .where('number', '>=', from)
      .orderBy('number')
      .limit(100)
      .execute();
    from = (page.at(-1)?.number ?? last) + 1;
    const rows = [];
    for (const row of page)
      rows.push({ executionId: row.execution_id, entries: await runWithin(queries, entriesIn(row, cipher)) });
    yield { rows, next: from, share: Math.min(1, (from - first) / (last + 1 - first)) };
  }
}

export async function countWrites(queries: Queries, id: string): Promise<number> {
  const last = queries.selectFrom('journal').select(({ fn }) => fn.max('position').as('position'));
  return (await last.where('execution_id', '=', id).executeTakeFirstOrThrow()).position + 1;
}

/** By workflow. Both counts come from indexes that hold only what is open. */
export async function countOpenExecutions(
  queries: Queries,
): Promise<Record<'deadLetters' | 'underWay', Map<string, number>>> {
  const count = async (open: RawBuilder<boolean>): Promise<Map<string, number>> => {
    const rows = await queries
      .selectFrom('executions')
      .select(({ fn }) => ['workflow_id', fn.countAll<number>().as('count')])
      .where(open)
      .groupBy('workflow_id')
      .execute();
    return new Map(rows.map((row) => [row.workflow_id, row.count]));
  };
  return {
    deadLetters: await count(sql`dead_letter = 1`),
    underWay: await count(sql`${NOT_SUCCEEDED} and status in ('queued', 'running', 'waiting')`),
  };
}

/** The latest executions of each of these workflows, the newest first. */
export async function latestOf(
  queries: Queries,
  workflowIds: string[],
  count: number,
): Promise<Map<string, Pick<ExecutionRow, 'status' | 'startedAt'>[]>> {
  const latest = sql<string | null>`(
    select '[' || string_agg('{"status":"' || status || '","startedAt":' || started_at || '}', ',' order by id desc) || ']'
    from (select id, status, started_at from executions where workflow_id = workflows.id order by id desc limit ${count}) as latest)`;
  const found = queries
    .selectFrom('workflows')
    .select(['id', latest.as('latest')])
    .where('id', 'in', workflowIds);
  return new Map((await found.execute()).map(({ id, latest }) => [id, JSON.parse(latest ?? '[]')]));
}
