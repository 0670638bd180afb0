// The one place that knows which SQLite library this Node has.
import { createRequire } from 'node:module';
import type { SqlValue } from '../work.ts';

export interface Statement {
  all(...values: SqlValue[]): unknown[];
  run(...values: SqlValue[]): { changes: number | bigint };
}

export interface Sqlite {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

const require = createRequire(import.meta.url);

export function openSqlite(path: string, busyTimeoutMs: number): Sqlite {
  const Library: new (path: string) => Sqlite =
    process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? require('better-sqlite3');
  const sqlite = new Library(path);
  sqlite.exec(`pragma busy_timeout = ${busyTimeoutMs}`);
  return sqlite;
}
