// The cells of a tab as rows under a header.
import { z } from 'zod';
import { groupBy } from '../../../../workflow/collections.ts';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { count } from '../../operation.ts';
import type { Cell } from './sheet.ts';

export const ROW_NUMBER = 'row_number';

export const headerOptions = {
  headerRow: count
    .min(1)
    .optional()
    .describe('The row that names the columns. Default: the first that is neither empty nor a title.'),
  firstRow: count.min(1).optional().describe('The first row of data. Default: the one after the header.'),
};

export const tableOptions = {
  ...headerOptions,
  range: text.optional().describe('Only these cells, such as `B3:F` or `A:D`. The header is among them.'),
  skipTitles: z.boolean().default(true).describe('A lone cell above a row as wide as the table is no header.'),
  stopAtEmpty: z.boolean().default(false).describe('The first empty row ends the table. Otherwise it is passed over.'),
};

type Layout = Partial<Values<typeof tableOptions>>;

export interface Row {
  /** As the sheet shows it. */
  number: number;
  cells: Cell[];
}

const isFilled = (cell: Cell | undefined): boolean => cell !== undefined && cell !== '';
const widthOf = ({ cells }: Row): number => cells.filter(isFilled).length;
const loosely = (name: string): string => name.trim().toLowerCase();

export class Table {
  readonly headerRow: number;
  /** The header as it is written; a column with no name has ''. */
  readonly header: string[];
  readonly rows: Row[];
  /** The field that each column becomes, unless it is empty from top to bottom. */
  private readonly fields: [name: string, column: number][];
  private readonly indexes = new Map<string, Map<string, Row[]>>();

  /** `named` are columns that the step names, which a title would not. */
  constructor(grid: Cell[][], layout: Layout, named: string[] = []) {
    const top = Number(/^\$?[a-z]*\$?(\d+)/i.exec(layout.range ?? '')?.[1] ?? 1);
    const all = grid.map((cells, index) => ({ number: top + index, cells }));
    const filled = all.filter(widthOf);
    this.headerRow = layout.headerRow ?? headerAmong(filled, layout.skipTitles ?? true, named)?.number ?? top;
    this.header = all[this.headerRow - top]?.cells.map(String) ?? [];
    const first = layout.firstRow ?? this.headerRow + 1;
    const end = layout.stopAtEmpty && all.find((row) => row.number >= first && !widthOf(row))?.number;
    this.rows = filled.filter(({ number }) => number >= first && (!end || number < end));
    const width = this.rows.reduce((most, { cells }) => Math.max(most, cells.length), this.header.length);
    this.fields = Array.from({ length: width }, (_, column): [string, number] => {
      const name = this.header[column];
      return [name && this.header.lastIndexOf(name) === column ? name : `col_${column + 1}`, column];
    }).filter(([, column]) => this.header[column] || this.rows.some(({ cells }) => isFilled(cells[column])));
  }

  /** By its exact name, or else whatever the capitals and the spaces around it; -1 when there is none. */
  columnNamed(name: string): number {
    const exact = this.header.lastIndexOf(name);
    if (name && exact >= 0) return exact;
    const loose = this.header.findIndex((each) => each && loosely(each) === loosely(name));
    return loose >= 0 ? loose : (this.fields.find(([field]) => field === name)?.[1] ?? -1);
  }

  /** The rows whose cells read as all of these values. */
  rowsMeeting(conditions: { column: string; is?: unknown }[]): Row[] {
    if (conditions.length === 0 || this.header.length + this.rows.length === 0) return this.rows;
    const columns = conditions.map(({ column }) => (column === ROW_NUMBER ? -1 : this.requireColumn(column)));
    const keyOf = (values: unknown[]): string => JSON.stringify(values.map((value) => String(value ?? '')));
    let index = this.indexes.get(`${columns}`);
    if (!index) {
      index = groupBy(this.rows, (row) =>
        keyOf(columns.map((column) => (column < 0 ? row.number : row.cells[column]))),
      );
      this.indexes.set(`${columns}`, index);
    }
    return index.get(keyOf(conditions.map(({ is }) => is))) ?? [];
  }

  requireColumn(name: string): number {
    const column = this.columnNamed(name);
    if (column >= 0) return column;
    const known = this.header.filter(Boolean).join(', ') || 'none';
    throw new MasarError('no-such-column', `there is no column "${name}"; row ${this.headerRow} names ${known}`);
  }

  jsonOf({ cells }: Row): JsonObject {
    return Object.fromEntries(this.fields.map(([name, column]) => [name, cells[column] ?? '']));
  }
}

function headerAmong(rows: Row[], skipTitles: boolean, named: string[]): Row | undefined {
  const [first] = rows;
  if (!skipTitles) return first;
  const wanted = new Set(named.map(loosely));
  const widest = rows.reduce((most, row) => Math.max(most, widthOf(row)), 0);
  const namesColumn = ({ cells }: Row): boolean => cells.some((cell) => wanted.has(loosely(String(cell))));
  const candidate = rows.find((row) => widthOf(row) > 1 || namesColumn(row));
  if (!candidate) return first;
  const isHeader = widthOf(candidate) === widest && candidate.cells.every((cell) => typeof cell === 'string');
  return isHeader || namesColumn(candidate) ? candidate : first;
}
