import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import { TESTS } from '../../store/state/rows.ts';
import type { RowOperation } from '../../store/state/table-session.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { count, namedValues } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { refuseOpenPatterns } from '../patterns.ts';
import { operateOnEach, storeEffect } from './operate.ts';

const CHANGES_ROWS = ['update', 'upsert', 'delete'];
const WRITES = ['insert', ...CHANGES_ROWS];

const condition = z.strictObject({
  column: z.string(),
  is: z.enum(TESTS).default('=').describe('In `like`, % stands for any text; a pattern without it may be anywhere.'),
  value: jsonValue.optional().describe('A condition whose expression gives no value matches no row.'),
});

const options = z.strictObject({
  table: text.describe('Its name or id.'),
  operation: z
    .enum(['get', 'insert', 'update', 'upsert', 'delete', 'if-exists', 'if-missing'])
    .describe('The last two pass on the items that have a matching row, or none. The others give the rows.'),
  where: z
    .union([
      z.array(condition),
      namedValues.transform((values) =>
        Object.entries(values).map(([column, value]) => ({ column, is: '=' as const, value })),
      ),
    ])
    .default([])
    .describe('Columns with the values that they must equal, or a list of conditions.'),
  match: z.enum(['all', 'any']).default('all').describe('How many of the conditions must hold.'),
  values: namedValues.optional().describe('What to write, by column. Default: the fields of the item.'),
  limit: count.optional().describe('The most rows to get, change or delete for an item. Default: all.'),
  orderBy: z.string().optional().describe('The column to sort by. Default: the order in which the rows were added.'),
  descending: z.boolean().default(false).describe('Turn the order round.'),
  dryRun: z.boolean().default(false).describe('Change nothing, and give each row as it is and as it would be.'),
  countOnly: z.boolean().default(false).describe('For `insert`: give one item with the number of rows.'),
});
type Options = z.output<typeof options>;

export const table = defineStep({
  type: 'table',
  summary: 'Reads and writes the rows of a built-in data table, for each item.',
  options,
  literal: ['operation', 'countOnly'],
  neverEmpty: ['values'],
  check: ({ operation, where }) =>
    CHANGES_ROWS.includes(String(operation)) && !where
      ? [{ field: 'where', message: `${operation} needs a condition` }]
      : [],
  effect: ({ operation, table }) => storeEffect(WRITES.includes(String(operation)), table),
  async run(context) {
    const { operation, countOnly } = context.written;
    const writes = WRITES.includes(String(operation));
    const inserted: Item[] = [];
    const outputs = await operateOnEach(
      context,
      writes ? 'write' : 'read',
      (item, options) => operationFor(item, options, context.workflow.timezone),
      (item, reply) => {
        const rows = reply as JsonObject[];
        if (operation === 'if-exists' || operation === 'if-missing')
          return rows.length > 0 === (operation === 'if-exists') ? item : undefined;
        if (operation !== 'insert' || !countOnly) return rows.map((json) => ({ json }));
        inserted.push(item);
        return undefined;
      },
    );
    if (inserted.length === 0) return outputs;
    return outputs.with(0, [
      { json: { success: true, insertedRows: inserted.length }, from: inserted },
      ...(outputs[0] ?? []),
    ]);
  },
});

function operationFor(item: Item, options: Options, zone: string): RowOperation {
  const { table, operation, where, match, limit, orderBy, descending, dryRun } = options;
  if (CHANGES_ROWS.includes(operation) && where.length === 0)
    throw new MasarError('bad-option', `${operation} needs a condition`, { field: 'where' });
  if (CHANGES_ROWS.includes(operation)) refuseOpenPatterns(where, /^%*$/);
  const asks = operation === 'if-exists' || operation === 'if-missing';
  const range = asks ? { limit: 1 } : { limit, orderBy, descending };
  const sets = operation === 'insert' || operation === 'update' || operation === 'upsert';
  const values = Object.entries(sets ? (options.values ?? item.json) : {}).map(([name, value]) => [
    name,
    value ?? null,
  ]);
  return {
    on: 'rows',
    do: asks ? 'get' : operation,
    table,
    zone,
    search: { where, match, ...range } as RowOperation['search'],
    values: Object.fromEntries(values),
    dryRun,
  };
}
