// A transaction and its results as the journal keeps them.

import type { Json, JsonObject } from '../../workflow/json.ts';

export type Dialect = 'postgres' | 'mysql';

export type Statement = {
  /** The text before, between and after the values. For Redis, the command alone. */
  parts: string[];
  values: Json[];
  /** Unless it finds a row, nothing is committed, and this is the reason given. */
  ifNoRow?: string;
};

export type DatabaseRequest = {
  kind: Dialect | 'redis';
  credential: string;
  statements: Statement[];
  /** `direct` is for statements that no transaction can hold: each takes effect as it runs. */
  mode: 'read' | 'transaction' | 'direct';
  /** It may change its connection's settings, which the next user must not find. */
  taints?: boolean;
  /** Of several columns with one name, the last counts. Otherwise nothing is committed if they differ. */
  lastColumnCounts?: boolean;
};

export type ColumnKind = 'date' | 'time' | 'exact';

export type StatementResult = {
  /** Absent for a statement that is no query. */
  rows?: JsonObject[];
  /** The columns that come as text, since JSON has no type that would hold them unchanged. */
  kinds?: Record<string, ColumnKind>;
  /** A name that several columns have, with different values. */
  ambiguous?: string;
  affectedRows?: number;
  insertId?: Json;
};
