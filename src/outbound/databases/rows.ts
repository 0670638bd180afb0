import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../workflow/json.ts';
import type { StatementResult } from './request.ts';

/** Adds the cells of a row under the names of their columns, which a join may repeat. */
export function addRow(result: StatementResult, columns: readonly { name: string }[], cells: unknown[]): void {
  const row = Object.fromEntries(columns.map(({ name }, at) => [name, cells[at]]));
  const lost = columns.find(({ name }, at) => row[name] !== cells[at] && !isDeepStrictEqual(row[name], cells[at]));
  if (lost) result.ambiguous ??= lost.name;
  result.rows?.push(row as JsonObject);
}
