import { givesRows, type Query } from '../work.ts';
import { openSqlite, type Sqlite, type Statement } from './library.ts';

const CACHED_STATEMENTS = 500;

/** A durable connection to the database file, which prepares each statement once. */
export class Connection {
  private readonly sqlite: Sqlite;
  private readonly statements = new Map<string, Statement>();

  constructor(path: string) {
    this.sqlite = openSqlite(path, 10_000);
    // `auto_vacuum` only takes effect on a new file; it lets retention give space back.
    this.sqlite.exec(`
      pragma auto_vacuum = incremental;
      pragma journal_mode = wal;
      pragma synchronous = full;
      pragma wal_autocheckpoint = 4000;
      pragma journal_size_limit = 67108864;
      pragma cache_size = -8000;
      pragma foreign_keys = on`);
  }

  readonly run = ([text, values]: Query): unknown[] => {
    if (givesRows(text)) return this.statement(text).all(...values);
    this.statement(text).run(...values);
    return [];
  };

  statement(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      if (this.statements.size >= CACHED_STATEMENTS) this.statements.clear();
      statement = this.sqlite.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }

  exec(sql: string): void {
    this.sqlite.exec(sql);
  }

  /** Takes the write lock first, so that a transaction never fails half-way for want of it. */
  inTransaction<T>(work: () => T): T {
    this.exec('begin immediate');
    try {
      const result = work();
      this.exec('commit');
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  rollBack(): void {
    try {
      this.exec('rollback');
    } catch {
      // After some errors, a full disk among them, SQLite has rolled back already.
    }
  }

  close(): void {
    this.sqlite.close();
  }
}
