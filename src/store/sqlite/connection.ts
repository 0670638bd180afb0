import { givesRows, type Query, type SqlValue } from '../work.ts';
import { openSqlite, type Sqlite, type Statement } from './library.ts';

const CACHED_STATEMENTS = 500;
/**
 * The length of the log, in pages, at which a commit copies it into the database. Small writes change the same pages
 * over and over, so a long log saves copying. Long texts do not, and copying 16 MB of them stops the thread for 50 ms.
 */
const CHECKPOINT_AT = { usually: 4000, afterLongText: 1000 };
const LONG_TEXT = 100_000;

/** A durable connection to the database file, which prepares each statement once. */
export class Connection {
  private readonly sqlite: Sqlite;
  private readonly statements = new Map<string, Statement>();
  private hasLongText = false;

  constructor(path: string) {
    this.sqlite = openSqlite(path, 10_000);
    // `auto_vacuum` only takes effect on a new file; it lets retention give space back.
    this.sqlite.exec(`
      pragma auto_vacuum = incremental;
      pragma journal_mode = wal;
      pragma synchronous = full;
      pragma wal_autocheckpoint = ${CHECKPOINT_AT.usually};
      pragma journal_size_limit = 67108864;
      pragma cache_size = -8000;
      pragma foreign_keys = on`);
  }

  readonly run = ([text, values]: Query): unknown[] => {
    if (givesRows(text)) return this.statement(text).all(...values);
    for (const value of values) this.noteWritten(value);
    this.statement(text).run(...values);
    return [];
  };

  noteWritten(value: SqlValue): void {
    this.hasLongText ||= typeof value === 'string' && value.length > LONG_TEXT;
  }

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
      this.commit();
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

  private commit(): void {
    const { hasLongText } = this;
    this.hasLongText = false;
    if (hasLongText) this.exec(`pragma wal_autocheckpoint = ${CHECKPOINT_AT.afterLongText}`);
    this.exec('commit');
    if (hasLongText) this.exec(`pragma wal_autocheckpoint = ${CHECKPOINT_AT.usually}`);
  }
}
