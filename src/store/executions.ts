import type { Cipher } from '../credentials/cipher.ts';
import {
  type Candidate,
  type ClaimRequest,
  type Delivery,
  type ExecutionRow,
  type ExecutionStore,
  isLong,
  type Outlook,
  type PendingSignal,
  type Signal,
  type StoredExecution,
  type Write,
  type WriteResult,
} from '../engine/store.ts';
import { DEATHS } from '../engine/suspects.ts';
import { storeSignal } from './consequences.ts';
import type { Database } from './database.ts';
import { dropPieces, entriesIn, storePiecesAhead } from './journal-text.ts';
import { executionRow } from './rows.ts';
import type { ExecutionsTable, Tables } from './tables.ts';
import { AMONG, onPostgres, rows, type Work } from './work.ts';

type SignalRow = Omit<Tables['signals'], 'id'> & { id: number };
type Id = { id: string };
type Count = { count: number };

/** SQLite uses a partial index only when the query repeats its condition. */
const UNDER_WAY = "status <> 'succeeded' and status";
/** A row that another process is writing is left to a later look. */
const IF_FREE = onPostgres('for no key update skip locked');

/** Hops through the index from one workflow to the next, so that it costs the same however many executions wait. */
const EARLIEST_DUE = `with recursive busy (id) as (
    select min(workflow_id) from executions where due_at is not null
    union all
    select (select min(workflow_id) from executions where due_at is not null and workflow_id > busy.id)
    from busy where busy.id is not null)
  select id as "workflowId", (select min(due_at) from executions where due_at is not null and workflow_id = busy.id) as "dueAt"
  from busy where id is not null`;
/** One that is due while it runs has outlived its lease. */
const DEATHS_SO_FAR = "deaths + case when status = 'running' then 1 else 0 end";
const CANDIDATES = `select id, workflow_id as "workflowId", weight, ${DEATHS_SO_FAR} as deaths from executions`;
const LONGEST_DUE = `${CANDIDATES}
  where workflow_id = ? and due_at <= ? and coalesce(?, id) in (id, root_id) order by due_at limit ? ${IF_FREE}`;
const OFFERED = `${CANDIDATES} where id ${AMONG} and due_at <= ? order by due_at ${IF_FREE}`;
const WOKEN = `${CANDIDATES} where id ${AMONG} and status = 'waiting' ${onPostgres('for no key update')}`;
const TAKE = `update executions set status = 'running', claim = claim + 1, worker = ?, due_at = ?, waiting_for = null,
  deaths = ${DEATHS_SO_FAR} where id ${AMONG} returning *`;
const SIGNALS_FOR_WORKER = `select * from signals
  where (select worker from executions where id = execution_id) = ? order by id`;
export const WAKE_THOSE_IN_LINE = `update executions set due_at = 1 where ${UNDER_WAY} = 'waiting' and waiting_for = 'destination'`;

/** The engine's store, on either database. */
export class SqlExecutions implements ExecutionStore {
  private readonly transact: ExecutionStore['commit'];
  private readonly database: Database;
  private readonly cipher: Cipher;

  constructor(database: Database, cipher: Cipher) {
    this.database = database;
    this.cipher = cipher;
    this.transact = database.committer(cipher);
  }

  async commit(writes: Write[]): Promise<WriteResult[]> {
    const long = writes.filter(isLong);
    for (const write of long) await storePiecesAhead(this.database, write, this.cipher);
    const results = await this.transact(writes);
    for (const write of long)
      if (results[writes.indexOf(write)] === 'repeat') await this.database.write(() => dropPieces(write));
    return results;
  }

  claim(request: ClaimRequest): Promise<StoredExecution[]> {
    return this.database.write(() => this.take(request));
  }

  async renew(ids: string[], worker: string, leaseUntil: number): Promise<string[]> {
    const text = `update executions set due_at = ? where id ${AMONG} and worker = ? returning id`;
    return (await this.database.write(() => rows<Id>(text, leaseUntil, JSON.stringify(ids), worker))).map(
      ({ id }) => id,
    );
  }

  recover(worker: string): Promise<void> {
    return this.database.write(function* () {
      const requeue = `update executions set status = 'queued', due_at = 0, claim = claim + 1, worker = null, deaths = deaths + 1
        where ${UNDER_WAY} = 'running' and worker = ?`;
      yield [requeue, [worker]];
      yield [WAKE_THOSE_IN_LINE, []];
    });
  }

  outlook(worker: string): Promise<Outlook> {
    return this.database.read(this.look(worker));
  }

  countQueued(): Promise<Map<string, number>> {
    return this.countWhere("status = 'queued'");
  }

  countHeldUp(): Promise<Map<string, number>> {
    return this.countWhere("waiting_for in ('destination', 'retry')");
  }

  async find(id: string): Promise<ExecutionRow | undefined> {
    return (await this.database.read(rows<ExecutionsTable>('select * from executions where id = ?', id))).map(
      executionRow,
    )[0];
  }

  async load(id: string): Promise<StoredExecution | undefined> {
    return (await this.loadAll([id]))[0];
  }

  loadAll(ids: string[]): Promise<StoredExecution[]> {
    return this.database.read(this.whole(ids));
  }

  async findDelivery(
    workflowId: string,
    trigger: string,
    eventId: string,
  ): Promise<(Delivery & { executionId: string }) | undefined> {
    const text = 'select * from deliveries where workflow_id = ? and trigger_name = ? and event_id = ?';
    const [row] = await this.database.read(rows<Tables['deliveries']>(text, workflowId, trigger, eventId));
    return row && { eventId, bodyHash: row.body_hash ?? undefined, executionId: row.execution_id };
  }

  signal(signal: Signal): Promise<void> {
    return this.database.write(() => storeSignal(signal, this.cipher));
  }

  private async countWhere(condition: string): Promise<Map<string, number>> {
    const text = `select workflow_id as id, count(*) as count from executions where ${condition} group by 1`;
    return new Map((await this.database.read(rows<Id & Count>(text))).map(({ id, count }) => [id, count]));
  }

  private *take({
    worker,
    now,
    leaseUntil,
    quotas,
    offered = [],
    woken,
    family,
    fits = () => true,
  }: ClaimRequest): Work<StoredExecution[]> {
    const found: Candidate[] = [];
    if (woken.length > 0) found.push(...(yield* rows<Candidate>(WOKEN, JSON.stringify(woken))));
    if (offered.length > 0) found.push(...(yield* rows<Candidate>(OFFERED, JSON.stringify(offered), now)));
    for (const [workflowId, quota] of quotas)
      found.push(...(yield* rows<Candidate>(LONGEST_DUE, workflowId, now, family ?? null, quota)));
    const ids = [...new Set(found.filter(fits).map(({ id }) => id))];
    if (ids.length === 0) return [];
    const taken = yield* rows<ExecutionsTable>(TAKE, worker, leaseUntil, JSON.stringify(ids));
    const byId = new Map(taken.map((row) => [row.id, row]));
    const inOrder = ids.flatMap((id) => byId.get(id) ?? []);
    const claimed = yield* this.withJournals(inOrder.filter(({ deaths }) => deaths < DEATHS.deadLetter));
    for (const row of inOrder.filter(({ deaths }) => deaths >= DEATHS.deadLetter)) {
      const [writes] = yield* rows<Count>('select count(*) as count from journal where execution_id = ?', row.id);
      claimed.unshift({ row: executionRow(row), entries: [], position: writes?.count ?? 0, signals: [] });
    }
    return claimed;
  }

  private *look(worker: string): Work<Outlook> {
    const due = yield* rows<Outlook['due'][number]>(EARLIEST_DUE);
    return { due, signals: (yield* rows<SignalRow>(SIGNALS_FOR_WORKER, worker)).map((row) => this.pending(row)) };
  }

  /** The row is read first: should another process write meanwhile, its claim is stale and a write based on it is fenced. */
  private *whole(ids: string[]): Work<StoredExecution[]> {
    const text = `select * from executions where id ${AMONG}`;
    return yield* this.withJournals(yield* rows<ExecutionsTable>(text, JSON.stringify(ids)));
  }

  private *withJournals(executions: ExecutionsTable[]): Work<StoredExecution[]> {
    const stored = new Map<string, StoredExecution>(
      executions.map((row) => [row.id, { row: executionRow(row), entries: [], position: 0, signals: [] }]),
    );
    const ids = JSON.stringify([...stored.keys()]);
    const journals = `select execution_id, entries from journal where execution_id ${AMONG} order by execution_id, position`;
    for (const row of yield* rows<Tables['journal']>(journals, ids)) {
      const execution = stored.get(row.execution_id) as StoredExecution;
      for (const entry of yield* entriesIn(row, this.cipher)) execution.entries.push(entry);
      execution.position++;
    }
    for (const row of yield* rows<SignalRow>(`select * from signals where execution_id ${AMONG} order by id`, ids))
      stored.get(row.execution_id)?.signals.push(this.pending(row));
    return [...stored.values()];
  }

  private pending({ id, execution_id, name, payload }: SignalRow): PendingSignal {
    return { id, executionId: execution_id, name, payload: JSON.parse(this.cipher.open(payload)) };
  }
}
