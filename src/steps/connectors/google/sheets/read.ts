import { z } from 'zod';
import { jsonValue, text } from '../../../../workflow/fields.ts';
import { unitsAndTotalsOptions, withoutUnitsAndTotals } from '../../../files/units-and-totals.ts';
import { operation } from '../../operation.ts';
import { checkSheet, renderOptions, Sheet, sheetOptions } from './sheet.ts';
import { ROW_NUMBER, Table, tableOptions } from './table.ts';

const condition = z.strictObject({
  column: text.describe('Its name in the header.'),
  is: jsonValue.optional().describe('Compared as text. Default: the cell is empty.'),
});

export const read = operation({
  summary: 'Gives the rows of a tab, each with its `row_number`. Items that read the same tab share one request.',
  safety: 'read',
  options: {
    ...sheetOptions,
    where: z.array(condition).default([]).describe('Only the rows that meet these.'),
    match: z.enum(['all', 'any']).default('all').describe('How many of `where` a row must meet.'),
    first: z.boolean().default(false).describe('Only the first that meets `where`; with `any`, the first for each.'),
    ...tableOptions,
    ...unitsAndTotalsOptions,
    ...renderOptions,
    bare: z.boolean().default(false).describe('Leave `row_number` out.'),
  },
  check: checkSheet,
  together: ({ where, match, first, ...source }) => source,
  most: Number.POSITIVE_INFINITY,
  async runBatch(entries, { api, context }) {
    const [{ options }] = entries;
    const named = options.where.map(({ column }) => column);
    const table = new Table(await new Sheet(api, options).read(options.range, options), options, named);
    return entries.map(({ options: { where, match, first, bare } }) => {
      const warn = (message: string): void => context.log('warn', message);
      const groups = match === 'any' && where.length > 0 ? where.map((each) => [each]) : [where];
      const found = groups.flatMap((group) =>
        (group.length > 0 ? table.rowsMeeting(group) : withoutUnitsAndTotals(table.rows, options, warn)).slice(
          0,
          first ? 1 : undefined,
        ),
      );
      const rows = [...new Set(found)].sort((a, b) => a.number - b.number);
      return rows.map((row) => ({ ...(!bare && { [ROW_NUMBER]: row.number }), ...table.jsonOf(row) }));
    });
  },
});
