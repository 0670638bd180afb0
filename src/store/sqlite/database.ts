import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import type { Cipher } from '../../credentials/cipher.ts';
import type { ExecutionStore } from '../../engine/store.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Database, Queries } from '../database.ts';
import { migrate } from '../migrations/index.ts';
import type { Tables } from '../tables.ts';
import { givesRows, runNow, type SqlValue, type Work } from '../work.ts';
import { Connection } from './connection.ts';
import { JournalWriter } from './journal-writer.ts';

/** Free pages are cheaper to use again than to give back, so some are kept. */
const SPARE_PAGES = 250;
const PAGES_AT_ONCE = 250;

/** One SQLite connection, shared in turns between typed queries and the journal's prepared statements. */
export class SqliteDatabase implements Database, Driver, DatabaseConnection {
  readonly queries: Queries;
  private readonly sqlite: Connection;
  private lastTurn: Promise<void> = Promise.resolve();
  private endTurn: () => void = () => {};

  private constructor(path: string) {
    this.sqlite = new Connection(path);
    this.queries = new Kysely<Tables>({
      dialect: {
        createDriver: () => this,
        createAdapter: () => new SqliteAdapter(),
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (db) => new SqliteIntrospector(db),
      },
    });
  }

  static async open(path: string): Promise<SqliteDatabase> {
    const database = new SqliteDatabase(path);
    await migrate(database.queries);
    return database;
  }

  static async during<T>(path: string, work: (database: SqliteDatabase) => Promise<T>): Promise<T> {
    const database = await SqliteDatabase.open(path);
    return work(database).finally(() => database.close());
  }

  read<T>(work: Work<T>): Promise<T> {
    return this.exclusively(() => runNow(work, this.sqlite.run));
  }

  write<T>(work: () => Work<T>): Promise<T> {
    return this.exclusively(() => this.sqlite.inTransaction(() => runNow(work(), this.sqlite.run)));
  }

  committer(cipher: Cipher): ExecutionStore['commit'] {
    const writer = new JournalWriter(this.sqlite, cipher);
    return (writes) => this.exclusively(() => writer.commit(writes));
  }

  async settledRow(): Promise<number> {
    return Number.MAX_SAFE_INTEGER;
  }

  /** Runs `work` when no typed transaction is open. */
  async exclusively<T>(work: () => T): Promise<T> {
    await this.acquireConnection();
    try {
      return work();
    } finally {
      this.endTurn();
    }
  }

  /** It stays neither in the free space of the file nor in the write-ahead log. */
  async leavingNoTrace(work: () => Promise<void>): Promise<void> {
    await this.exclusively(() => this.sqlite.exec('pragma secure_delete = on'));
    await work().finally(() => this.exclusively(() => this.sqlite.exec('pragma secure_delete = off')));
    await this.exclusively(() => this.sqlite.exec('pragma wal_checkpoint(truncate)'));
  }

  giveSpaceBack(): Promise<boolean> {
    return this.exclusively(() => {
      const [{ freelist_count: free }] = this.sqlite.statement('pragma freelist_count').all() as [
        { freelist_count: number },
      ];
      if (free > SPARE_PAGES) this.sqlite.exec(`pragma incremental_vacuum(${PAGES_AT_ONCE})`);
      return free > SPARE_PAGES + PAGES_AT_ONCE;
    });
  }

  /** A consistent copy, made while other processes write. */
  async copyTo(path: string): Promise<void> {
    await this.exclusively(() => this.sqlite.statement('vacuum into ?').run(path));
  }

  async check(): Promise<void> {
    const [{ quick_check: verdict }] = (await this.exclusively(() =>
      this.sqlite.statement('pragma quick_check(1)').all(),
    )) as [{ quick_check: string }];
    if (verdict !== 'ok') throw new MasarError('damaged', `the database is damaged: ${verdict}`);
  }

  close(): Promise<void> {
    return this.exclusively(() => this.sqlite.close());
  }

  async acquireConnection(): Promise<DatabaseConnection> {
    const before = this.lastTurn;
    let end = (): void => {};
    this.lastTurn = new Promise((resolve) => {
      end = resolve;
    });
    await before;
    this.endTurn = end;
    return this;
  }

  async releaseConnection(): Promise<void> {
    this.endTurn();
  }

  async executeQuery<Row>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Row>> {
    const [statement, values] = [this.sqlite.statement(sql), parameters as SqlValue[]];
    const hasRows =
      query.kind === 'RawNode'
        ? givesRows(sql)
        : query.kind === 'SelectQueryNode' || ('returning' in query && query.returning);
    return hasRows
      ? { rows: statement.all(...values) as Row[] }
      : { rows: [], numAffectedRows: BigInt(statement.run(...values).changes) };
  }

  streamQuery(): never {
    throw new Error('a stream would hold the only connection; read in pages');
  }

  async beginTransaction(): Promise<void> {
    this.sqlite.exec('begin immediate');
  }

  async commitTransaction(): Promise<void> {
    this.sqlite.exec('commit');
  }

  async rollbackTransaction(): Promise<void> {
    this.sqlite.rollBack();
  }

  async init(): Promise<void> {}

  async destroy(): Promise<void> {}
}
