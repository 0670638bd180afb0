// What one action does to data tables.
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { limitOf, limits } from '../../workflow/limits.ts';
import type { Queries } from '../database.ts';
import type { NewColumn } from './columns.ts';
import {
  createTable,
  describeTable,
  dropTable,
  findTable,
  listTables,
  renameTable,
  requireTable,
} from './data-tables.ts';
import { type Row, Rows, type Search } from './rows.ts';

export type RowOperation = {
  on: 'rows';
  do: 'get' | 'insert' | 'update' | 'upsert' | 'delete';
  table: string;
  zone: string;
  search: Search;
  values: JsonObject;
  /** Change nothing, and give each row as it is and as it would be. */
  dryRun: boolean;
};

export type TableOperation = { on: 'table' } & (
  | { do: 'list' }
  | { do: 'create'; table: string; columns: NewColumn[]; mayExist: boolean }
  | { do: 'rename'; table: string; to: string }
  | { do: 'clear' | 'drop'; table: string }
);

export class TableSession {
  private readonly transaction: Queries;
  private readonly writes: boolean;
  private readonly now: number;
  /** By the name or id that the operations use, and by id. */
  private readonly opened = new Map<string, Rows>();
  private rowsRead = 0;

  constructor(transaction: Queries, writes: boolean, now: number) {
    this.transaction = transaction;
    this.writes = writes;
    this.now = now;
  }

  /** Gives the rows that were read, written or deleted. */
  async onRows(operation: RowOperation): Promise<JsonObject[]> {
    const rows = await this.open(operation.table, operation.zone);
    const time = new Date(this.now).toISOString();
    const cells = { ...rows.cellsOf(operation.values), updated_at: time };
    const found = operation.do === 'insert' ? [] : await rows.find(operation.search);
    this.rowsRead += found.length;
    if (this.rowsRead > limits.tableRowsRead)
      throw new MasarError(
        'too-large',
        `a step may read up to ${limitOf('tableRowsRead', 'rows')} at once; narrow the search`,
      );
    if (operation.do === 'get') return found.map((row) => rows.toJson(row));

    const inserts = operation.do === 'insert' || (operation.do === 'upsert' && found.length === 0);
    const changes: [before: Row, after: Row][] = inserts
      ? [
          [
            {},
            {
              ...rows.cellsOf(keysOf(operation)),
              ...cells,
              id: operation.dryRun ? 0 : ++rows.table.last_row,
              created_at: time,
            },
          ],
        ]
      : found.map((row) => [row, operation.do === 'delete' ? {} : { ...row, ...cells }]);
    if (operation.dryRun)
      return changes.flatMap(([before, after]) => [
        { ...rows.toJson(before), dryRunState: 'before' },
        { ...rows.toJson(after), dryRunState: 'after' },
      ]);

    if (inserts) for (const [, row] of changes) await rows.insert(row);
    else if (operation.do === 'delete') await rows.delete(found);
    else await rows.update(found, cells);
    return changes.map(([before, after]) => rows.toJson(operation.do === 'delete' ? before : after));
  }

  async onTable(operation: TableOperation): Promise<JsonObject[]> {
    const { transaction } = this;
    if (operation.do === 'list') return (await listTables(transaction)).map(describeTable);
    if (operation.do === 'create') {
      const { table: name, columns, mayExist } = operation;
      const existing = mayExist ? await findTable(transaction, name) : undefined;
      return [describeTable(existing ?? (await createTable(transaction, { name, columns }, this.now)))];
    }
    const table = await requireTable(transaction, operation.table);
    if (operation.do === 'rename') {
      await renameTable(transaction, table, operation.to);
      return [{ success: true, name: operation.to }];
    }
    if (operation.do === 'clear') {
      const rows = await this.open(table.id, 'UTC');
      rows.table.last_row = 0;
      return [{ success: true, deletedCount: await rows.clear() }];
    }
    await dropTable(transaction, table);
    return [{ success: true, deletedTableId: operation.table }];
  }

  /** Stores the numbers that new rows have used up. */
  async finish(): Promise<void> {
    if (!this.writes) return;
    for (const { table } of new Set(this.opened.values()))
      await this.transaction
        .updateTable('data_tables')
        .set({ last_row: table.last_row })
        .where('id', '=', table.id)
        .execute();
  }

  private async open(nameOrId: string, zone: string): Promise<Rows> {
    const known = this.opened.get(nameOrId);
    if (known) return known;
    // Touching the table's entry first makes other writers wait, so that an upsert cannot race.
    if (this.writes)
      await this.transaction
        .updateTable('data_tables')
        .set({ updated_at: this.now })
        .where((table) => table.or({ name: nameOrId, id: nameOrId }))
        .execute();
    const table = await requireTable(this.transaction, nameOrId);
    const rows = this.opened.get(table.id) ?? new Rows(this.transaction, table, zone);
    this.opened.set(nameOrId, rows).set(table.id, rows);
    return rows;
  }
}

/** What a row that an upsert adds must hold, or the next upsert would not find it and add another. */
function keysOf({ do: verb, search: { where, match } }: RowOperation): JsonObject {
  if (verb !== 'upsert' || (match === 'any' && where.length > 1)) return {};
  return Object.fromEntries(where.flatMap(({ column, is, value = null }) => (is === '=' ? [[column, value]] : [])));
}
