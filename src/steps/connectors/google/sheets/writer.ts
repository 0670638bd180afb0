// Puts records into the columns that a header names.

import { z } from 'zod';
import { MasarError } from '../../../../workflow/error.ts';
import type { Values } from '../../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../../workflow/json.ts';
import { namedValues } from '../../../data/fields.ts';
import type { Call } from '../../operation.ts';
import { path, type Request } from '../../service.ts';
import { type Cell, letterOf, type Sheet, sheetOptions } from './sheet.ts';
import { headerOptions, ROW_NUMBER, type Table } from './table.ts';

export const writeOptions = {
  ...sheetOptions,
  values: namedValues
    .optional()
    .describe("By the names of the columns. Null empties a cell. Default: the item's fields."),
  newColumns: z
    .enum(['add', 'ignore', 'fail'])
    .default('add')
    .describe('What becomes of a value that has no column. An empty tab always gets a header.'),
  parse: z.boolean().default(false).describe('Text that looks like a number or a date becomes one, as when typed.'),
  formulas: z
    .union([z.boolean(), z.array(z.string())])
    .default(false)
    .describe('The columns in which text is taken as typed, formulas included, or `true` for all.'),
  headerRow: headerOptions.headerRow,
};

export type WriteOptions = Values<typeof writeOptions>;

const STARTS_FORMULA = /^\s*(?:[=+@]|-(?![\d.,]+$))/;

export class Writer {
  private readonly call: Call;
  private readonly sheet: Sheet;
  private readonly table: Table;
  private readonly options: WriteOptions;
  private readonly columns = new Map<string, number>();

  constructor(call: Call, sheet: Sheet, table: Table, options: WriteOptions) {
    this.call = call;
    this.sheet = sheet;
    this.table = table;
    this.options = options;
  }

  addsColumns(records: JsonObject[]): boolean {
    return this.policy === 'add' && this.place(records).length > 0;
  }

  /** Finds or makes the column of each field. Call it before writing the records. */
  async layOut(records: JsonObject[]): Promise<void> {
    const unplaced = this.place(records);
    if (unplaced.length === 0) return;
    const { policy, table } = this;
    const message = `row ${table.headerRow} of the tab has no column for ${unplaced.join(', ')}`;
    if (policy === 'fail') throw new MasarError('no-such-column', message);
    if (policy === 'ignore') this.call.context.log('warn', message);
    else await this.addColumns(unplaced);
  }

  async update(changes: Map<number, JsonObject>): Promise<void> {
    if (changes.size === 0) return;
    const tab = await this.sheet.range();
    const data = [...changes].map(([row, record]) => ({ range: `${tab}!A${row}`, values: [this.cellsOf(record)] }));
    await this.put(data, this.inputOption);
  }

  async append(records: JsonObject[], verify?: Request['verify']): Promise<void> {
    if (records.length === 0 || this.columns.size === 0) return;
    // Google appends from the first column of the table that it finds in the range, so the range is that column alone.
    const left = Math.max(0, this.table.header.findIndex(Boolean));
    const start = Math.min(left, ...this.columns.values());
    const range = await this.sheet.range(`${letterOf(start)}${this.table.headerRow}:${letterOf(start)}`);
    await this.call.api.send({
      method: 'POST',
      path: this.sheet.path + path`/values/${range}:append`,
      query: { valueInputOption: this.inputOption, insertDataOption: 'INSERT_ROWS' },
      json: { values: records.map((record) => this.cellsOf(record).slice(start)) },
      safety: 'once',
      verify,
    });
  }

  /** Notes the column of each field, and gives the fields that have none. */
  private place(records: JsonObject[]): string[] {
    const { table, columns } = this;
    const names = new Set(records.flatMap((record) => Object.keys(record)));
    names.delete(ROW_NUMBER);
    const taken = new Set([...names].map((name) => table.header.lastIndexOf(name)));
    return [...names].filter((name) => {
      const column = table.columnNamed(name);
      const fits = column >= 0 && (table.header[column] === name || !taken.has(column));
      if (fits) taken.add(column);
      return !(fits && columns.set(name, column));
    });
  }

  private get policy(): WriteOptions['newColumns'] {
    return this.table.header.length === 0 ? 'add' : this.options.newColumns;
  }

  private get inputOption(): string {
    return this.options.parse || this.options.formulas ? 'USER_ENTERED' : 'RAW';
  }

  private async addColumns(names: string[]): Promise<void> {
    const { sheet, table } = this;
    const start = table.rows.reduce((most, { cells }) => Math.max(most, cells.length), table.header.length);
    const { columnCount = 0 } = (await sheet.properties()).gridProperties ?? {};
    const length = start + names.length - columnCount;
    // A second send would only add empty columns.
    if (length > 0)
      await sheet.change((sheetId) => ({ appendDimension: { sheetId, dimension: 'COLUMNS', length } }), 'repeatable');
    await this.put([{ range: await sheet.range(`${letterOf(start)}${table.headerRow}`), values: [names] }], 'RAW');
    for (const [index, name] of names.entries()) this.columns.set(name, start + index);
  }

  private async put(data: Json[], valueInputOption: string): Promise<void> {
    const json = { valueInputOption, data };
    await this.call.api.send({
      method: 'POST',
      path: `${this.sheet.path}/values:batchUpdate`,
      json,
      safety: 'repeatable',
    });
  }

  /** Null leaves a cell as it is. */
  private cellsOf(record: JsonObject): (Cell | null)[] {
    const cells: Cell[] = [];
    for (const [name, column] of this.columns)
      if (Object.hasOwn(record, name)) cells[column] = this.cellOf(name, record[name] ?? '');
    return Array.from(cells, (cell) => cell ?? null);
  }

  private cellOf(name: string, value: NonNullable<Json>): Cell {
    const { parse, formulas } = this.options;
    const cell = typeof value === 'object' ? JSON.stringify(value) : value;
    if (typeof cell !== 'string' || !cell || this.inputOption === 'RAW') return cell;
    if (formulas === true || (formulas || []).includes(name)) return cell;
    // A leading apostrophe keeps typed text as text, and is not stored.
    return parse && !STARTS_FORMULA.test(cell) ? cell : `'${cell}`;
  }
}
