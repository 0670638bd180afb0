import { z } from 'zod';
import { mapInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { columnsOf, fieldNames } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { getField, putKey } from '../field-path.ts';
import { intoFile, typeOfName } from '../item-files.ts';
import type { Cell } from './cells.ts';

export const toSpreadsheet = defineStep({
  type: 'to-spreadsheet',
  summary: 'Makes one file with a row for each item. No text in it becomes a formula.',
  options: z.strictObject({
    format: z.enum(['csv', 'xlsx', 'xls', 'ods', 'html', 'rtf']).describe('The kind of file.'),
    columns: fieldNames
      .optional()
      .describe('The fields to write, in order; a nested one as `customer.name`. Default: all.'),
    header: z.boolean().default(true).describe('Start with a row of names.'),
    sheet: text.default('Sheet').describe('The name of the sheet.'),
    delimiter: z.string().min(1).default(',').describe('What stands between the cells of a CSV file.'),
    byteOrderMark: z.boolean().default(true).describe('Without it, Excel does not read a CSV file as UTF-8.'),
    finalLineBreak: z.boolean().default(true).describe('End the last row of a CSV file like the others.'),
    fileName: text.optional().describe('Default: `file`, with the ending of the format.'),
    into: intoFile,
  }),
  evaluates: 'first',
  async run(context, { blobs, converter }) {
    const options = context.options();
    const { format, sheet } = options;
    const records = await mapInTurns(context.items, ({ json }) => flattened(json));
    const columns = options.columns ?? columnsOf(records);
    const rows = await mapInTurns(records, (record, index) =>
      columns.map((name) => {
        const cell = valueAt(record, [name]) as Cell | undefined;
        if (cell !== undefined || !options.columns) return cell ?? null;
        // A list or an object that is named as one column was flattened into others.
        const whole = getField(context.items[index]?.json ?? {}, name) ?? null;
        return whole && typeof whole === 'object' ? JSON.stringify(whole) : whole;
      }),
    );
    if (options.header) rows.unshift(columns);
    const content =
      format === 'csv'
        ? (await import('./csv.ts')).writeCsv(rows, options)
        : await converter.run('writeWorkbook', { rows, format, sheet });
    const about = { fileName: options.fileName || `file.${format}`, mimeType: await typeOfName(format) };
    return [[{ json: {}, files: { [options.into]: await blobs.put(content, about) }, from: context.items }]];
  },
});

function flattened(json: JsonObject | Json[], prefix = '', flat: JsonObject = {}): JsonObject {
  for (const [key, value] of Object.entries(json)) {
    const name = prefix + key;
    if (typeof value === 'object' && value !== null) flattened(value, `${name}.`, flat);
    else if (Object.hasOwn(flat, name))
      throw new MasarError('bad-field', `two fields would share the column "${name}"`);
    else putKey(flat, name, value);
  }
  return flat;
}
