// Bulk replay. The chosen dead letters are stored as a list, which any server works through at a gentle pace.
import { type Selectable, sql } from 'kysely';
import { type ExecutionRow, isUnderWay, type Status } from '../../engine/store.ts';
import type { Queries } from '../../store/database.ts';
import { AWAITS_UNDO, DEAD_LETTER, listExecutions } from '../../store/record.ts';
import type { Tables } from '../../store/tables.ts';
import { isRefusal, MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { DAY } from '../../workflow/time.ts';
import { requireWorkflow } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';
import { replayExecution } from './dead-letters.ts';

export type Replay = Selectable<Tables['replays']>;
type Item = Tables['replay_items'];
type Result = 'succeeded' | 'failed' | 'waiting' | 'skipped';

export interface ReplayRequest {
  workflowId?: string | undefined;
  cause?: string | undefined;
  ids?: string[] | undefined;
  status: Status;
  /** Only the oldest so many. */
  most?: number | undefined;
  newest?: boolean | undefined;
  /** Executions a second. */
  rate?: number | undefined;
  by: string;
}

/** Executions a second at first, what each success adds to that, and where it ends. */
const PACE = { first: 5, growth: 0.25, top: 50 };
/** When so many have failed again and none has got through, the cause has not been mended. */
const HOPELESS = 20;
const KEPT_MS = 30 * DAY;

export async function startReplay({ queries, ports }: Workplace, request: ReplayRequest): Promise<Replay> {
  const { workflowId, cause, ids, status, most, newest, rate = null, by } = request;
  const [id, now] = [ports.random.id(), ports.clock.now()];
  if (workflowId) await requireWorkflow(queries, workflowId);
  let chosen = queries
    .selectFrom('executions')
    .select([sql.val(id).as('replay_id'), sql.lit(0).as('begun'), 'ended_at', 'id', 'claim'])
    .where(DEAD_LETTER)
    // Compensations run in bulk only for someone who has chosen that very group.
    .where((row) => (cause ? row('status', '=', status).or(AWAITS_UNDO) : row('status', '=', status)))
    .orderBy('ended_at')
    .limit(Math.min(most ?? limits.replayedAtOnce, limits.replayedAtOnce));
  if (workflowId) chosen = chosen.where('workflow_id', '=', workflowId);
  if (cause) chosen = chosen.where('cause', '=', cause);
  if (ids) chosen = chosen.where('id', 'in', ids);
  return queries.transaction().execute(async (transaction) => {
    const items = transaction
      .insertInto('replay_items')
      .columns(['replay_id', 'begun', 'ended_at', 'execution_id', 'claim']);
    const total = Number((await items.expression(chosen).executeTakeFirstOrThrow()).numInsertedOrUpdatedRows);
    if (total === 0) throw new MasarError('not-found', `no such dead letter is ${status}`);
    await transaction
      .deleteFrom('replays')
      .where('ended_at', '<', now - KEPT_MS)
      .execute();
    return transaction
      .insertInto('replays')
      .values({
        id,
        workflow_id: workflowId,
        started_by: by,
        newest: Number(newest ?? false),
        rate,
        total,
        status: 'running',
        started_at: now,
        due_at: now,
      })
      .returningAll()
      .executeTakeFirstOrThrow();
  });
}

/** The newest first. */
export function listReplays(
  queries: Queries,
  { running, before, limit }: { running?: boolean | undefined; before?: string | undefined; limit: number },
): Promise<Replay[]> {
  let query = queries.selectFrom('replays').selectAll().orderBy('id', 'desc').limit(limit);
  if (running) query = query.where('status', '=', 'running');
  if (before) query = query.where('id', '<', before);
  return query.execute();
}

export async function requireReplay(queries: Queries, id: string): Promise<Replay> {
  const replay = await queries.selectFrom('replays').selectAll().where('id', '=', id).executeTakeFirst();
  if (!replay) throw new MasarError('not-found', `there is no replay ${id}`);
  return replay;
}

/** Those that have not been begun stay dead letters. */
export async function stopReplay({ queries, ports }: Workplace, id: string, note: string): Promise<Replay> {
  await queries.transaction().execute(async (transaction) => {
    const running = transaction.updateTable('replays').where((row) => row.and({ id, status: 'running' }));
    await running.set({ status: 'stopped', note, ended_at: ports.clock.now() }).execute();
    await transaction.deleteFrom('replay_items').where('replay_id', '=', id).execute();
  });
  return requireReplay(queries, id);
}

/** Of the replays of one workflow only the oldest goes on, so that starting several does not multiply the pace. */
export async function* advanceReplays(workplace: Workplace): AsyncGenerator<void> {
  const { queries, ports } = workplace;
  const running = queries.selectFrom('replays').selectAll().where('status', '=', 'running').orderBy('id');
  const busyWith = new Set<string | null>();
  for (const found of await running.execute()) {
    if (busyWith.has(found.workflow_id)) continue;
    busyWith.add(found.workflow_id);
    const underWay = await takeStock(queries, found.id);
    const replay = await requireReplay(queries, found.id);
    const { id, succeeded, failed, waiting, skipped, total } = replay;
    const now = ports.clock.now();
    if (succeeded + failed + waiting + skipped === total)
      await queries.updateTable('replays').set({ status: 'done', ended_at: now }).where('id', '=', id).execute();
    else if (failed >= HOPELESS && succeeded + waiting === 0)
      await stopReplay(workplace, id, `the first ${failed} all failed again, so the cause seems not to be mended`);
    else for (const item of await takeTurn(queries, replay, underWay, now)) yield await begin(workplace, replay, item);
  }
}

/** Counts the executions that have come to rest. Gives how many have not. */
async function takeStock(queries: Queries, id: string): Promise<number> {
  const items = await itemsOf(queries, id, 1).execute();
  const rows =
    items.length > 0 ? await listExecutions(queries, { ids: items.map(({ execution_id }) => execution_id) }) : [];
  const results = items.flatMap((item): [Item, Result][] => {
    const result = resultOf(rows.find((row) => row.id === item.execution_id));
    return result ? [[item, result]] : [];
  });
  if (results.length > 0) await finish(queries, results);
  return items.length - results.length;
}

/** One that retention has removed had ended well. */
function resultOf(row: ExecutionRow | undefined): Result | undefined {
  if (!row || row.status === 'succeeded') return 'succeeded';
  if (!isUnderWay(row.status)) return row.deadLetter ? 'failed' : 'skipped';
  // It may wait for a person or a date for weeks. One that waits to retry holds the rest back, as it should.
  return row.waitingFor === 'timer' || row.waitingFor === 'signal' || row.waitingFor === 'sub-workflow'
    ? 'waiting'
    : undefined;
}

/** Gives what this process may begin now. Of several that ask, one gets the turn. */
async function takeTurn(queries: Queries, replay: Replay, underWay: number, now: number): Promise<Item[]> {
  const { id, succeeded, waiting, due_at: dueAt } = replay;
  const rate = replay.rate ?? Math.min(PACE.first + PACE.growth * (succeeded + waiting), PACE.top);
  const from = Math.max(dueAt, now - 500);
  const count = Math.min(1 + Math.floor(((now - from) * rate) / 1000), Math.ceil(2 * rate) - underWay);
  if (now < dueAt || count <= 0) return [];
  const items = await itemsOf(queries, id, 0).limit(count).execute();
  if (items.length === 0) return [];
  const turn = queries.updateTable('replays').where((row) => row.and({ id, due_at: dueAt, status: 'running' }));
  const won = await turn
    .set({ due_at: Math.ceil(from + (count * 1000) / rate) })
    .returning('id')
    .executeTakeFirst();
  return won ? items : [];
}

async function begin(workplace: Workplace, { id, started_by: by, newest }: Replay, item: Item): Promise<void> {
  const { queries, ports } = workplace;
  const row = await ports.store.find(item.execution_id);
  if (!row) return finish(queries, [[item, 'skipped']]);
  try {
    // With another claim it has been touched since it was chosen, perhaps by this very replay just before a crash.
    if (row.claim === item.claim) await replayExecution(workplace, row.id, { by, newest: newest === 1 });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await queries.updateTable('replays').set({ note: error.message }).where('id', '=', id).execute();
    return finish(queries, [[item, 'skipped']]);
  }
  await queries
    .updateTable('replay_items')
    .set({ begun: 1 })
    .where((each) => each.and(item))
    .execute();
}

function finish(queries: Queries, results: [Item, Result][]): Promise<void> {
  return queries.transaction().execute(async (transaction) => {
    for (const [item, result] of results) {
      const mine = transaction.deleteFrom('replay_items').where((each) => each.and(item));
      if (!(await mine.returning('claim').executeTakeFirst())) continue;
      await transaction
        .updateTable('replays')
        .set(result, (row) => row(result, '+', 1))
        .where('id', '=', item.replay_id)
        .execute();
    }
  });
}

const itemsOf = (queries: Queries, replay_id: string, begun: number) =>
  queries
    .selectFrom('replay_items')
    .selectAll()
    .where((item) => item.and({ replay_id, begun }))
    .orderBy('ended_at')
    .orderBy('execution_id');
