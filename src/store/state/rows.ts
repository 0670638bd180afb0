// The rows of one data table. Each method checks all that it is given before it changes anything.
import { type Kysely, type RawBuilder, sql } from 'kysely';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import type { Queries } from '../database.ts';
import { type Cell, type Column, fromCell, OWN_COLUMNS, toCell } from './columns.ts';
import { type DataTable, indexColumn } from './data-tables.ts';

export const TESTS = ['=', '!=', '<', '<=', '>', '>=', 'empty', 'not-empty', 'like', 'like-any-case'] as const;

/** One with no value matches nothing, so that an expression that gave none cannot select the rows that hold null. */
export type Condition = { column: string; is: (typeof TESTS)[number]; value?: Json };
export type Search = {
  where: Condition[];
  match: 'all' | 'any';
  limit?: number;
  orderBy?: string;
  descending?: boolean;
};
export type Row = Record<string, Cell>;

const IDS_PER_STATEMENT = 500;

export class Rows {
  readonly table: DataTable;
  private readonly queries: Queries;
  private readonly untyped: Kysely<Record<string, Row>>;
  private readonly zone: string;
  private readonly columns: Map<string, Column>;

  constructor(queries: Queries, table: DataTable, zone: string) {
    this.queries = queries;
    this.untyped = queries as unknown as Kysely<Record<string, Row>>;
    this.table = table;
    this.zone = zone;
    this.columns = new Map([...table.columns, ...OWN_COLUMNS].map((column) => [column.name, column]));
  }

  toJson(row: Row): JsonObject {
    return Object.fromEntries(
      Array.from(this.columns, ([name, column]) => [name, fromCell(row[column.storage], column)]),
    );
  }

  /** Values for the table's own columns are passed over, so that a row that was read can be written back. */
  cellsOf(values: JsonObject): Row {
    const cells: Row = {};
    for (const [name, value] of Object.entries(values)) {
      const column = this.column(name);
      if (column.storage in cells)
        throw new MasarError('bad-field', `two fields would share the column "${column.name}"`);
      if (!OWN_COLUMNS.includes(column)) cells[column.storage] = toCell(value, column, this.zone);
    }
    return cells;
  }

  async find({ where, match, limit, orderBy = 'id', descending }: Search): Promise<Row[]> {
    const patterns = where.filter(({ is }) => is.startsWith('like')).map((condition) => this.patternTest(condition));
    const tests: RawBuilder<boolean>[] = [];
    for (const condition of where) if (!condition.is.startsWith('like')) tests.push(await this.test(condition));
    const all = match === 'all' || where.length === 0;
    const fits = sql<boolean>`(${tests.length > 0 ? sql.join(tests, all ? sql` and ` : sql` or `) : all ? sql`1 = 1` : sql`1 = 0`})`;

    const order = this.column(orderBy).storage;
    let query = this.untyped
      .selectFrom(this.table.storage)
      .selectAll()
      .orderBy(order, (by) => (descending ? by.desc().nullsLast() : by.asc().nullsFirst()));
    if (order !== 'id') query = query.orderBy('id');
    if (patterns.length === 0) return (limit === undefined ? query : query.limit(limit)).where(fits).execute();

    // Databases disagree on letter case in LIKE, so patterns are matched here.
    const rows: Row[] = await (all ? query.where(fits) : query.select(fits.as('fits'))).execute();
    return rows
      .filter((row) => (all ? patterns.every((test) => test(row)) : row.fits || patterns.some((test) => test(row))))
      .slice(0, limit);
  }

  async insert(row: Row): Promise<void> {
    await this.untyped.insertInto(this.table.storage).values(row).execute();
  }

  async update(rows: Row[], cells: Row): Promise<void> {
    for (const ids of idsOf(rows))
      await this.untyped.updateTable(this.table.storage).set(cells).where('id', 'in', ids).execute();
  }

  async delete(rows: Row[]): Promise<void> {
    for (const ids of idsOf(rows)) await this.untyped.deleteFrom(this.table.storage).where('id', 'in', ids).execute();
  }

  async clear(): Promise<number> {
    return Number((await this.untyped.deleteFrom(this.table.storage).executeTakeFirstOrThrow()).numDeletedRows);
  }

  private column(name: string): Column {
    const column = this.columns.get(name);
    if (column) return column;
    // Not the table's own: a value for one is passed over, and a file's `ID` must not vanish so.
    const [alike, another] = this.table.columns.filter((each) => each.name.toLowerCase() === name.toLowerCase());
    if (alike && !another) return alike;
    const known = [...this.columns.keys()].join(', ');
    throw new MasarError('no-such-column', `the table "${this.table.name}" has no column "${name}"; it has ${known}`);
  }

  private async test({ column: name, is, value }: Condition): Promise<RawBuilder<boolean>> {
    const column = this.column(name);
    const cell = sql.ref(column.storage);
    if (is === 'empty' || is === 'not-empty') {
      const empty = column.type === 'string' ? sql`(${cell} is null or ${cell} = '')` : sql`(${cell} is null)`;
      return is === 'empty' ? sql`${empty}` : sql`not ${empty}`;
    }
    if (value === undefined) return sql`1 = 0`;
    const given = toCell(value, column, this.zone);
    if (is === '!=') return given === null ? sql`${cell} is not null` : sql`(${cell} is null or ${cell} <> ${given})`;
    await indexColumn(this.queries, this.table, column);
    if (is === '=' && value === null) return sql`${cell} is null`;
    return sql`${cell} ${{ '=': sql`=`, '<': sql`<`, '<=': sql`<=`, '>': sql`>`, '>=': sql`>=` }[is as '=']} ${given}`;
  }

  /** `%` stands for any text. A pattern without one may be anywhere in the cell. */
  private patternTest({ column: name, is, value }: Condition): (row: Row) => boolean {
    const { storage } = this.column(name);
    if (value === undefined || value === null) return () => false;
    const fold = (text: unknown): string => (is === 'like' ? String(text) : String(text).toLowerCase());
    const pattern = fold(value);
    const [start = '', ...middle] = (pattern.includes('%') ? pattern : `%${pattern}%`).split('%');
    const end = middle.pop() ?? '';
    return (row) => {
      const text = fold(row[storage]);
      if (row[storage] === null || !text.startsWith(start) || !text.endsWith(end)) return false;
      let at = start.length;
      for (const part of middle) {
        const found = text.indexOf(part, at);
        if (found < 0) return false;
        at = found + part.length;
      }
      return at <= text.length - end.length;
    };
  }
}

function* idsOf(rows: Row[]): Generator<Cell[]> {
  for (let start = 0; start < rows.length; start += IDS_PER_STATEMENT)
    yield rows.slice(start, start + IDS_PER_STATEMENT).map(({ id }) => id ?? null);
}
