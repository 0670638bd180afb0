import type { Item } from '../../../../engine/item.ts';
import { MasarError } from '../../../../workflow/error.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { fieldNames } from '../../../data/fields.ts';
import { type Call, type Entries, operation, WithFiles } from '../../operation.ts';
import { offByDefault } from '../../values.ts';
import { alone, type Cell, checkSheet, Sheet } from './sheet.ts';
import { headerOptions, ROW_NUMBER, Table } from './table.ts';
import { type WriteOptions, Writer, writeOptions } from './writer.ts';

const ROWS_PER_REQUEST = 5000;
/** A header is looked for this far down. */
const TOP_ROWS = 20;

const matchOptions = {
  ...writeOptions,
  match: fieldNames.describe('The columns whose values find the row, or `row_number`. The first row that fits counts.'),
  firstRow: headerOptions.firstRow,
};

type MatchOptions = WriteOptions & { match: string[]; firstRow?: number | undefined; skipMissing?: boolean };

export const append = operation({
  summary: 'Adds a row for each item, many in one request, and puts out what was written.',
  safety: 'once',
  options: writeOptions,
  check: checkSheet,
  together: ({ values, ...target }) => target,
  most: ROWS_PER_REQUEST,
  async runBatch(entries, call) {
    const [{ options }] = entries;
    const records = entries.map(({ options, item }) => recordOf(options, item));
    const sheet = new Sheet(call.api, options);
    const opened = async (): Promise<Writer> => {
      const top = await sheet.read(`1:${options.headerRow ?? TOP_ROWS}`);
      return new Writer(call, sheet, new Table(top, options, Object.keys(records[0] ?? {})), options);
    };
    let writer = await opened();
    if (!writer.addsColumns(records)) await writer.layOut(records);
    else
      await alone(call, options, async () => {
        // Another execution may have put a column of its own there since.
        writer = await opened();
        await writer.layOut(records);
      });
    await writer.append(records);
    return entries.map(({ item }, index) => new WithFiles(records[index], item.files));
  },
});

export const update = operation({
  summary: 'Changes the row that each item matches, and puts out what was written.',
  safety: 'repeatable',
  options: {
    ...matchOptions,
    skipMissing: offByDefault.describe('Leave out an item that matches no row, instead of failing.'),
  },
  check: checkSheet,
  together: (options, item) => targetOf(options, item, false),
  most: ROWS_PER_REQUEST,
  runBatch: (entries, call) => alone(call, entries[0].options, () => merge(entries, call, false)),
});

export const upsert = operation({
  summary: 'Changes the row that each item matches, or else adds one, and puts out what was written.',
  safety: 'once',
  looksUp: true,
  options: matchOptions,
  check: checkSheet,
  together: (options, item) => targetOf(options, item, true),
  most: ROWS_PER_REQUEST,
  runBatch: (entries, call) => alone(call, entries[0].options, () => merge(entries, call, true)),
});

function recordOf({ values }: WriteOptions, item: Item): JsonObject {
  if (!values) return item.json;
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as JsonObject;
}

function lacksKey(record: JsonObject, match: string[]): string | undefined {
  return match.find((name) => (record[name] ?? '') === '');
}

function targetOf(options: MatchOptions, item: Item, adds: boolean): Omit<MatchOptions, 'values'> {
  const { values, ...target } = options;
  if (options.match.length === 0) throw new MasarError('bad-option', 'no column is named', { field: 'match' });
  const blank = !adds && lacksKey(recordOf(options, item), options.match);
  if (blank)
    throw new MasarError('bad-option', `there is no value for "${blank}", so no row can be found`, { field: 'match' });
  return target;
}

/** Unless the step goes on after an item that fails, nothing is written, so that a replay reads the tab afresh. */
function missing(message: string, { skipMissing }: MatchOptions, { context }: Call): MasarError | undefined {
  if (skipMissing) return context.log('warn', message) as undefined;
  const error = new MasarError('no-such-row', message);
  if (context.handlesErrors) return error;
  throw error;
}

async function merge(
  entries: Entries<MatchOptions>,
  call: Call,
  adds: boolean,
): Promise<(WithFiles | MasarError | undefined)[]> {
  const [{ options }] = entries;
  const { match } = options;
  const sheet = new Sheet(call.api, options);
  const tableOf = (grid: Cell[][] = []): Table => new Table(grid, options, match);
  const rowOf = (table: Table, record: JsonObject): number | undefined =>
    lacksKey(record, match)
      ? undefined
      : table.rowsMeeting(match.map((column) => ({ column, is: record[column] })))[0]?.number;
  const table = tableOf(await sheet.read());

  const changes = new Map<number, JsonObject>();
  const added = new Map<string | number, JsonObject>();
  const results = entries.map(({ options, item }, index) => {
    const record = recordOf(options, item);
    const row = rowOf(table, record);
    // The cells that found the row stay as they are, since they may be formulas.
    const changed = Object.fromEntries(Object.entries(record).filter(([name]) => !match.includes(name)));
    const key = lacksKey(record, match) ? index : JSON.stringify(match.map((name) => `${record[name]}`));
    if (row) changes.set(row, { ...changes.get(row), ...changed });
    else if (adds) added.set(key, { ...added.get(key), ...record });
    else return missing(`no row has ${key} in ${match.join(', ')}`, options, call);
    return new WithFiles(record, item.files);
  });

  const writer = new Writer(call, sheet, table, options);
  const records = [...added.values()];
  await writer.layOut([...changes.values(), ...records]);
  await writer.update(changes);
  const keyed = match.includes(ROW_NUMBER) ? [] : records.filter((record) => !lacksKey(record, match));
  await writer.append(records, {
    ...(await sheet.reading()),
    found({ values }: { values?: Cell[][] }) {
      const now = tableOf(values);
      return keyed.length > 0 && keyed.every((record) => rowOf(now, record)) ? {} : undefined;
    },
    // Google may have stored a typed key as something else, such as 007 as 7.
    provesPresenceOnly: keyed.length === 0 || options.parse || options.formulas !== false,
  });
  return results;
}
