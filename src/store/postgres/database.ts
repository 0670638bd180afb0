import { setTimeout as sleep } from 'node:timers/promises';
import type { Cipher } from '../../credentials/cipher.ts';
import type { ExecutionStore } from '../../engine/store.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Database, Queries } from '../database.ts';
import { migrate } from '../migrations/index.ts';
import { rows, runInTurn, type Work } from '../work.ts';
import { statementFor } from './dialect.ts';
import { writeAll } from './journal-writer.ts';
import { withOfferedTls } from './offered-tls.ts';
import { type Connection, Pool } from './pool.ts';
import { typedQueries } from './typed-queries.ts';

/** The engine's statements are prepared while the tables are empty, and must still use their indexes when they are not. */
const BY_INDEX = {
  enable_seqscan: 'off',
  enable_bitmapscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',
  plan_cache_mode: 'force_generic_plan',
};
const DEADLOCK = '40P01';
const SETTLE = { tries: 100, everyMs: 5 };

export class PostgresDatabase implements Database {
  readonly queries: Queries;
  readonly url: string;
  private readonly pool: Pool;
  private readonly statements = new Map<string, { text: string; name: string }>();
  private settled = 0;

  private constructor(url: string) {
    this.url = url;
    this.pool = new Pool(url, { size: 5, settings: BY_INDEX });
    this.queries = typedQueries(new Pool(url, { size: 5 }));
  }

  static async open(url: string): Promise<PostgresDatabase> {
    if (!/^postgres(ql)?:\/\//.test(url))
      throw new MasarError('bad-setting', 'a database is named by a URL such as postgres://user:password@host/masar');
    const database = new PostgresDatabase(await withOfferedTls(url));
    try {
      await database.requireDurable();
      await migrate(database.queries);
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  async read<T>(work: Work<T>): Promise<T> {
    const connection = await this.pool.connect();
    return this.run(connection, work).finally(connection.release);
  }

  async write<T>(work: () => Work<T>): Promise<T> {
    const connection = await this.pool.connect();
    try {
      await connection.query('begin');
      const result = await this.run(connection, work());
      await connection.query('commit');
      return result;
    } catch (error) {
      await connection.query('rollback').catch(() => {});
      if ((error as { code?: string }).code !== DEADLOCK) throw error;
    } finally {
      connection.release();
    }
    return this.write(work);
  }

  committer(cipher: Cipher): ExecutionStore['commit'] {
    return (writes) => this.write(() => writeAll(writes, cipher));
  }

  /** Rows take their numbers before they commit, so the highest counts only once the transactions of its time are over. */
  async settledRow(): Promise<number> {
    const look =
      'select coalesce(max(number), 0) as number, pg_snapshot_xmax(pg_current_snapshot())::text as after from journal';
    const [seen] = await this.read(rows<{ number: number; after: string }>(look));
    const over = 'select pg_snapshot_xmin(pg_current_snapshot()) >= ?::xid8 as over';
    for (let tries = 0; seen && seen.number > this.settled && tries < SETTLE.tries; tries++) {
      if ((await this.read(rows<{ over: boolean }>(over, seen.after)))[0]?.over) this.settled = seen.number;
      else await sleep(SETTLE.everyMs);
    }
    return this.settled;
  }

  /** Old rows go when the server next vacuums, and its write-ahead log and archives are the operator's. */
  leavingNoTrace(work: () => Promise<void>): Promise<void> {
    return work();
  }

  async giveSpaceBack(): Promise<boolean> {
    return false;
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.close(), this.queries.destroy()]);
  }

  private async requireDurable(): Promise<void> {
    const text =
      "select current_setting('synchronous_commit') as commits, current_setting('server_encoding') as encoding";
    const [server] = await this.read(rows<{ commits: string; encoding: string }>(text));
    if (server?.commits === 'off')
      throw new MasarError(
        'bad-setting',
        'the database has synchronous_commit off, so a crash could lose accepted events; turn it on',
      );
    if (server?.encoding !== 'UTF8')
      throw new MasarError(
        'bad-setting',
        `the database is encoded as ${server?.encoding}; create it with encoding UTF8`,
      );
  }

  private run<T>(connection: Connection, work: Work<T>): Promise<T> {
    return runInTurn(work, async ([written, values]) => {
      const statement = this.statements.get(written) ?? {
        text: statementFor(written),
        name: `s${this.statements.size}`,
      };
      this.statements.set(written, statement);
      return (await connection.query(statement.text, values, statement.name)).rows;
    });
  }
}
