import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from 'kysely';
import type { Queries } from '../database.ts';
import { definitionFor } from './dialect.ts';
import type { Connection, Pool } from './pool.ts';

/**
 * Typed transactions take turns across all processes, as they do on SQLite, so the code above them needs no locks of
 * its own. The journal's transactions, which are nearly all of the traffic, take no part in this.
 */
const BEGIN = 'begin; select pg_advisory_xact_lock(1, 0)';
const BEGIN_READING = 'begin isolation level repeatable read read only';

/** It takes a connection only for its first statement, so that a transaction holds none while it waits for its turn. */
class Session implements DatabaseConnection {
  endTurn: (() => void) | undefined;
  private readonly pool: Pool;
  private connection: Promise<Connection> | undefined;

  constructor(pool: Pool) {
    this.pool = pool;
  }

  async run(text: string): Promise<void> {
    await (await this.connected()).query(text);
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const defines = /^(create|alter) table\b/.test(sql);
    const { rows, rowCount } = await (await this.connected()).query(defines ? definitionFor(sql) : sql, parameters);
    return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
  }

  streamQuery(): never {
    throw new Error('read in pages');
  }

  async release(): Promise<void> {
    (await this.connection?.catch(() => undefined))?.release();
    this.endTurn?.();
  }

  private connected(): Promise<Connection> {
    this.connection ??= this.pool.connect();
    return this.connection;
  }
}

export function typedQueries(pool: Pool): Queries {
  let lastTurn = Promise.resolve();
  const driver: Driver = {
    async init() {},
    acquireConnection: async () => new Session(pool),
    async beginTransaction(session: Session, { accessMode }) {
      if (accessMode === 'read only') return session.run(BEGIN_READING);
      // Were they to wait at the lock, a burst of them would take every connection, and reads would time out.
      const before = lastTurn;
      lastTurn = new Promise((resolve) => {
        session.endTurn = resolve;
      });
      await before;
      await session.run(BEGIN);
    },
    commitTransaction: (session: Session) => session.run('commit'),
    // A connection that cannot roll back is broken, and the error that led here says more.
    rollbackTransaction: (session: Session) => session.run('rollback').catch(() => {}),
    releaseConnection: (session: Session) => session.release(),
    destroy: () => pool.close(),
  };
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (queries) => new PostgresIntrospector(queries),
    },
  });
}
