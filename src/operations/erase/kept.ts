// Erases a person from what workflows keep apart from their executions.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type RawBuilder, sql } from 'kysely';
import type { Queries } from '../../store/database.ts';
import { listTables } from '../../store/state/data-tables.ts';
import { MEMORY } from '../../store/state/values.ts';
import { isObject, type Json } from '../../workflow/json.ts';
import type { Workplace } from '../workplace.ts';
import { type Matcher, matcherFor } from './matcher.ts';

type Row = Record<string, string>;

interface Shelf {
  table: string;
  key: string[];
  /** What is searched. */
  texts(row: Row): string[];
  placeOf(row: Row): string;
  /** The `value` that stays. Default: the whole row goes. */
  rest?(row: Row): Json | undefined;
}

const ROWS_AT_ONCE = 200;

/** Gives each place that holds the value, with how many of its entries do. */
export async function eraseKept(
  workplace: Workplace,
  value: string,
  dryRun: boolean,
): Promise<{ place: string; count: number }[]> {
  const { queries, database } = workplace;
  const holds = matcherFor(value);
  const counts = new Map<string, number>();
  const sweep = async (): Promise<void> => {
    for (const shelf of await shelvesOf(workplace, holds))
      for await (const row of rowsOf(queries, shelf)) {
        if (!shelf.texts(row).some(holds)) continue;
        counts.set(shelf.placeOf(row), (counts.get(shelf.placeOf(row)) ?? 0) + 1);
        if (!dryRun) await eraseFrom(queries, shelf, row);
      }
  };
  await (dryRun ? sweep() : database.leavingNoTrace(sweep));
  return [...counts].map(([place, count]) => ({ place, count }));
}

async function shelvesOf({ queries, cipher }: Workplace, holds: Matcher): Promise<Shelf[]> {
  const cells = (row: Row, columns: string[]): string[] => columns.map((column) => String(row[column] ?? ''));
  return [
    {
      table: 'state',
      key: ['workflow_id', 'scope', 'name'],
      texts: (row) => (row.scope?.startsWith('seen-') ? [] : cells(row, ['name', 'value'])),
      placeOf: (row) => `the ${row.scope === MEMORY ? 'chat memory' : 'state'} of workflow ${row.workflow_id}`,
      rest: ({ scope, name = '', value = '' }) =>
        scope === MEMORY || holds(name) ? undefined : without(JSON.parse(value), holds),
    },
    {
      table: 'vectors',
      key: ['store', 'id'],
      texts: (row) => cells(row, ['content', 'metadata']),
      placeOf: ({ store }) => `the passages of "${store}"`,
    },
    {
      table: 'messages',
      key: ['name', 'id'],
      texts: ({ payload }) => (payload ? [cipher.open(payload)] : []),
      placeOf: ({ name }) => `the waiting messages "${name}"`,
    },
    {
      table: 'deliveries',
      key: ['workflow_id', 'trigger_name', 'event_id'],
      texts: (row) => cells(row, ['event_id']),
      placeOf: (row) => `the event ids of workflow ${row.workflow_id}`,
    },
    ...(await listTables(queries)).map(({ name, storage, columns }) => ({
      table: storage,
      key: ['id'],
      texts: (row: Row) =>
        cells(
          row,
          columns.map((column) => column.storage),
        ),
      placeOf: () => `the table "${name}"`,
    })),
  ];
}

/** One value often holds many people. An object that has the person in a field of its own is taken for their record. */
function without(json: Json, holds: Matcher): Json | undefined {
  if (Array.isArray(json)) return json.map((each) => without(each, holds)).filter((each) => each !== undefined);
  if (!isObject(json)) return holds(JSON.stringify(json)) ? undefined : json;
  const others = Object.entries(json).filter(([name]) => !holds(name));
  if (others.some(([, value]) => typeof value !== 'object' && holds(JSON.stringify(value)))) return undefined;
  const rest = others.map(([name, value]) => [name, without(value, holds)]);
  return Object.fromEntries(rest.filter(([, value]) => value !== undefined));
}

/** It takes the row afresh, so that what a workflow has written meanwhile is not lost. */
function eraseFrom(queries: Queries, shelf: Shelf, found: Row): Promise<void> {
  const table = sql.table(shelf.table);
  return queries.transaction().execute(async (transaction) => {
    const isFound = sql`${keyOf(shelf)} = ${keyOf(shelf, found)}`;
    const first = sql.ref(shelf.key[0] ?? '');
    const locking = sql<Row>`update ${table} set ${first} = ${first} where ${isFound} returning *`;
    const [row] = (await locking.execute(transaction)).rows;
    const rest = row && shelf.rest?.(row);
    const change =
      rest === undefined ? sql`delete from ${table}` : sql`update ${table} set value = ${JSON.stringify(rest)}`;
    await sql`${change} where ${isFound}`.execute(transaction);
  });
}

async function* rowsOf(queries: Queries, shelf: Shelf): AsyncGenerator<Row> {
  const order = sql.join(shelf.key.map((column) => sql.ref(column)));
  for (let after = sql``; ; await nextTurn()) {
    const page = sql<Row>`select * from ${sql.table(shelf.table)} ${after} order by ${order} limit ${ROWS_AT_ONCE}`;
    const { rows } = await page.execute(queries);
    yield* rows;
    if (rows.length < ROWS_AT_ONCE) return;
    after = sql`where ${keyOf(shelf)} > ${keyOf(shelf, rows.at(-1))}`;
  }
}

/** The columns of the key, or a row's values of them. */
function keyOf({ key }: Shelf, row?: Row): RawBuilder<unknown> {
  return sql`(${sql.join(key.map((column) => (row ? row[column] : sql.ref(column))))})`;
}
