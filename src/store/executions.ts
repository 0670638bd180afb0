import type { Cipher } from '../credentials/cipher.ts';
import type {
  ClaimRequest,
  Delivery,
  ExecutionRow,
  ExecutionStore,
  Outlook,
  PendingSignal,
  Signal,
  StoredExecution,
  Write,
  WriteResult,
} from '../engine/store.ts';
import { storeSignal } from './consequences.ts';
import type { Database } from './database.ts';
import { entriesOf, executionRow } from './rows.ts';
import type { ExecutionsTable, Tables } from './tables.ts';
import { AMONG, onPostgres, rows, type Work } from './work.ts';

type SignalRow = Omit<Tables['signals'], 'id'> & { id: number };
type Id = { id: string };
type Sized = Id & { workflow_id: string; bytes: number };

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
const SIZED = `select id, workflow_id,
  (select sum(octet_length(entries)) from journal where execution_id = executions.id) as bytes from executions`;
const LONGEST_DUE = `${SIZED}
  where workflow_id = ? and due_at <= ? and coalesce(?, id) in (id, root_id) order by due_at limit ? ${IF_FREE}`;
const TAKE = `update executions set status = 'running', claim = claim + 1, worker = ?, due_at = ?, waiting_for = null
  where id ${AMONG} returning *`;
const SIGNALS_FOR_WORKER = `select * from signals
  where (select worker from executions where id = execution_id) = ? order by id`;
export const WAKE_THOSE_IN_LINE = `update executions set due_at = 1 where ${UNDER_WAY} = 'waiting' and waiting_for = 'destination'`;

/** The engine's store, on either database. */
export class SqlExecutions implements ExecutionStore {
  readonly commit: (writes: Write[]) => Promise<WriteResult[]>;
  private readonly database: Database;
  private readonly cipher: Cipher;

  constructor(database: Database, cipher: Cipher) {
    this.database = database;
    this.cipher = cipher;
    this.commit = database.committer(cipher);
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
      const requeue = `update executions set status = 'queued', due_at = 0, claim = claim + 1, worker = null
        where ${UNDER_WAY} = 'running' and worker = ?`;
      yield [requeue, [worker]];
      yield [WAKE_THOSE_IN_LINE, []];
    });
  }

  outlook(worker: string): Promise<Outlook> {
    return this.database.read(this.look(worker));
  }

  async countQueued(): Promise<Map<string, number>> {
    const text = "select workflow_id as id, count(*) as count from executions where status = 'queued' group by 1";
    return new Map((await this.database.read(rows<Id & { count: number }>(text))).map(({ id, count }) => [id, count]));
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
    const due: Sized[] = [];
    for (const [workflowId, quota] of quotas)
      due.push(...(yield* rows<Sized>(LONGEST_DUE, workflowId, now, family ?? null, quota)));
    if (offered.length > 0)
      due.push(
        ...(yield* rows<Sized>(`${SIZED} where id ${AMONG} and due_at <= ? ${IF_FREE}`, JSON.stringify(offered), now)),
      );
    const found: Id[] = due.filter((row) => fits(row.workflow_id, row.bytes));
    if (woken.length > 0) {
      const text = `select id from executions where id ${AMONG} and status = 'waiting' ${onPostgres('for no key update')}`;
      found.push(...(yield* rows<Id>(text, JSON.stringify(woken))));
    }
    const ids = [...new Set(found.map(({ id }) => id))];
    if (ids.length === 0) return [];
    const taken = yield* rows<ExecutionsTable>(TAKE, worker, leaseUntil, JSON.stringify(ids));
    const byId = new Map(taken.map((row) => [row.id, row]));
    return yield* this.withJournals(ids.flatMap((id) => byId.get(id) ?? []));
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
    for (const { execution_id: id, entries } of yield* rows<Tables['journal']>(journals, ids)) {
      const execution = stored.get(id) as StoredExecution;
      for (const entry of entriesOf(entries, this.cipher)) execution.entries.push(entry);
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
