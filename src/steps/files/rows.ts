// From the cells of a CSV file or a sheet to items: which row is the header, and what each column is called.

import { z } from 'zod';
import { mapInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { count } from '../data/fields.ts';
import { putKey } from '../field-path.ts';
import { type Cell, type Row, reachOf, requireRoom } from './cells.ts';
import { findHeader } from './header.ts';
import { unitsAndTotalsOptions, withoutUnitsAndTotals } from './units-and-totals.ts';

export const rowOptions = z.object({
  header: z
    .enum(['find', 'first', 'none'])
    .default('find')
    .describe('`find` passes over a title and empty rows. With `none`, each item holds its cells in `row`.'),
  startRow: count.optional().describe('Start at this row, counted from 1. It is the header, if there is one.'),
  maxRows: count.optional().describe('Stop after this many items.'),
  ...unitsAndTotalsOptions,
  keepEmptyCells: z.boolean().default(true).describe('An empty cell gives empty text. Off, it gives no field.'),
  keepEmptyRows: z.boolean().default(false).describe('An empty row gives an item too.'),
  trimNames: z.boolean().default(true).describe("Remove the spaces around a column's name."),
  unnamed: z
    .string()
    .default('column')
    .describe('The name of a column that has none. A name that repeats gets _1, _2.'),
  rowAs: z.enum(['list', 'object']).default('list').describe('How `row` holds the cells when there is no header.'),
  badRows: z
    .union([z.enum(['fail', 'skip']), count])
    .default('fail')
    .describe(
      'For a CSV row with more cells than the header. `skip` leaves out longer and shorter ones; a number, that many.',
    ),
});
export type RowOptions = z.output<typeof rowOptions>;

export interface Grid {
  rows: Row[];
  /** In a CSV file, a row that is too long has a stray delimiter, so its cells are not in their columns. */
  delimited: boolean;
}

export async function recordsOf(
  grid: Grid,
  options: RowOptions,
  warn: (message: string) => void,
): Promise<JsonObject[]> {
  const { header, startRow = 0, keepEmptyRows, maxRows } = options;
  const rows = grid.rows.filter(({ number }) => number >= startRow);
  const at = header === 'none' ? -1 : header === 'find' && !startRow ? findHeader(rows, warn) : 0;
  const head = rows[at];
  let body = rows.slice(at + 1).filter((row) => keepEmptyRows || reachOf(row) > 0);
  if (head) body = withoutUnitsAndTotals(body, options, warn);
  // What lies past `maxRows` cannot fail the step, and a row that is left out does not count.
  if (options.badRows === 'fail') body = body.slice(0, maxRows);
  if (head && grid.delimited) body = withoutBadRows(body, head, options, warn);
  body = body.slice(0, maxRows);

  const width = body.reduce(
    (widest, row) => Math.max(widest, head ? reachOf(row) : row.cells.length),
    head ? reachOf(head) : 0,
  );
  if (options.keepEmptyCells) requireRoom(body.length, width * body.length);
  const names = head ? namesOf(head, width, options) : Array.from({ length: width }, (_, column) => String(column));
  return mapInTurns(body, ({ cells }) =>
    head
      ? recordOf(cells, names, options)
      : { row: (options.rowAs === 'object' ? recordOf : listFrom)(cells, names, options) },
  );
}

function withoutBadRows(rows: Row[], head: Row, { badRows }: RowOptions, warn: (message: string) => void): Row[] {
  const columns = head.cells.length;
  const fits = (row: Row): boolean => reachOf(row) <= columns && (badRows === 'fail' || row.cells.length >= columns);
  const bad = rows.filter((row) => !fits(row));
  const [first] = bad;
  const short = badRows === 'fail' && rows.find(({ cells }) => cells.length < reachOf(head));
  if (short) warn(`row ${short.number} is the first that has fewer cells than the header`);
  if (!first) return rows;
  const cause = `row ${first.number} has ${first.cells.length} cells, and the header in row ${head.number} has ${columns}`;
  if (badRows === 'fail')
    throw new MasarError(
      'bad-file',
      `${cause}; put quotes around a value that holds the delimiter, or set \`delimiter\` or \`startRow\``,
    );
  if (badRows !== 'skip' && bad.length > badRows)
    throw new MasarError('bad-file', `${bad.length} rows do not fit, and ${badRows} may be left out: ${cause}`);
  warn(`${bad.length} of the rows were left out: ${cause}`);
  return rows.filter(fits);
}

function namesOf({ cells }: Row, width: number, { trimNames, unnamed }: RowOptions): string[] {
  const uses = new Map<string, number>();
  return Array.from({ length: width }, (_, column) => {
    const written = String(cells[column] ?? '');
    const base = (trimNames ? written.trim() : written) || unnamed;
    let name = base;
    for (let repeat = uses.get(base) ?? 0; uses.has(name); uses.set(base, ++repeat)) name = `${base}_${repeat}`;
    uses.set(name, 1);
    return name;
  });
}

function recordOf(cells: Cell[], names: string[], { keepEmptyCells }: RowOptions): JsonObject {
  const record: JsonObject = {};
  const width = keepEmptyCells ? names.length : Math.min(names.length, cells.length);
  for (let column = 0; column < width; column++) {
    const cell = cells[column] ?? null;
    if (cell !== null || keepEmptyCells) putKey(record, names[column] as string, cell ?? '');
  }
  return record;
}

function listFrom(cells: Cell[], names: string[], { keepEmptyCells }: RowOptions): Cell[] {
  return keepEmptyCells ? names.map((_, column) => cells[column] ?? '') : cells;
}
