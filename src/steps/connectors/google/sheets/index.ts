import { z } from 'zod';
import { MasarError } from '../../../../workflow/error.ts';
import { text } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { defineConnector } from '../../define.ts';
import { count, operation, WithFiles } from '../../operation.ts';
import { path } from '../../service.ts';
import { succeeded } from '../../values.ts';
import { deletion } from '../drive/files.ts';
import { SHEETS } from '../service.ts';
import { read } from './read.ts';
import { alone, checkSheet, columnOf, letterOf, Sheet, sheetOptions, spreadsheet } from './sheet.ts';
import { rowTrigger } from './trigger.ts';
import { append, update, upsert } from './write.ts';

const span = {
  row: count.min(1).optional().describe('The first row, by its number.'),
  column: z
    .string()
    .regex(/^[a-z]{1,3}$/i, 'expected a column such as C')
    .optional()
    .describe('Instead, the first column, by its letter.'),
  count: count.min(1).default(1).describe('How many rows or columns.'),
};

const hidden = z.boolean().optional().describe('Whether the tab is hidden.');

export const family = defineConnector({
  ...SHEETS,
  triggers: [rowTrigger],
  operations: {
    read,
    append,
    update,
    upsert,

    clear: operation({
      summary: 'Empties a tab, or some of its cells, and passes the item on. Formats stay.',
      safety: 'repeatable',
      options: {
        ...sheetOptions,
        range: text.optional().describe('The cells, such as `A2:F`.'),
        ...span,
        keepHeader: z.boolean().default(false).describe('With no cells named, the first row stays.'),
      },
      check: checkSheet,
      together: (options) => options,
      most: Number.POSITIVE_INFINITY,
      async runBatch(entries, { api, context }) {
        const [{ options }] = entries;
        const { row, column, count } = options;
        if ([options.range, row, column].filter(Boolean).length > 1)
          throw new MasarError(
            'bad-option',
            'give only one of `range`, `row` and `column`; one cell is a range, such as C5',
          );
        const sheet = new Sheet(api, options);
        let cells = options.range;
        if (row) cells = `${row}:${row + count - 1}`;
        if (column) cells = `${column}:${letterOf(columnOf(column) + count - 1)}`;
        if (!cells && ['range', 'row', 'column'].some((name) => name in context.written))
          throw new MasarError('empty-option', 'the cells to clear were not given, so none were cleared');
        if (!cells && options.keepHeader) {
          const range = (sheetId: number): JsonObject => ({ sheetId, startRowIndex: 1 });
          if ((await sheet.properties()).gridProperties?.rowCount !== 1)
            await sheet.change((id) => ({ updateCells: { range: range(id), fields: 'userEnteredValue' } }));
        } else
          await api.send({
            method: 'POST',
            path: sheet.path + path`/values/${await sheet.range(cells)}:clear`,
            json: {},
          });
        return entries.map(({ item }) => new WithFiles(item.json, item.files));
      },
    }),

    delete: operation({
      summary: 'Deletes rows or columns, for all items in one request.',
      safety: 'once',
      options: {
        ...sheetOptions,
        ...span,
        inTurn: z
          .boolean()
          .default(false)
          .describe(
            'Each item counts in what the one before it has left. Otherwise all count as the tab stood before the step.',
          ),
      },
      check: checkSheet,
      together({ spreadsheet, sheet, sheetId, row, column }) {
        if (!row === !column) throw new MasarError('bad-option', 'give either `row` or `column`', { field: 'row' });
        return [spreadsheet, sheet, sheetId, !row];
      },
      most: Number.POSITIVE_INFINITY,
      async runBatch(entries, call) {
        const [{ options }] = entries;
        const dimension = options.row ? 'ROWS' : 'COLUMNS';
        const spans = entries.map(({ options: { row = 1, column, count } }): Span => {
          const start = column ? columnOf(column) : row - 1;
          return { startIndex: start, endIndex: start + count };
        });
        await alone(call, options, () =>
          new Sheet(call.api, options).change((sheetId) =>
            (options.inTurn ? spans : lastFirst(spans)).map((each) => ({
              deleteDimension: { range: { sheetId, dimension, ...each } },
            })),
          ),
        );
        return entries.map(succeeded);
      },
    }),

    'add-sheet': operation({
      summary: 'Adds a tab. If there is one of that title, the item gives nothing.',
      safety: 'once',
      looksUp: true,
      options: {
        spreadsheet,
        title: text.describe('The name of the tab.'),
        index: count.min(0).optional().describe('Its place among the tabs, from 0.'),
        hidden,
        rightToLeft: z.boolean().optional().describe('Whether its columns run from the right.'),
      },
      async run({ spreadsheet, title, index, hidden, rightToLeft }, { api }) {
        const where = path`/v4/spreadsheets/${spreadsheet}`;
        const tabs = { path: where, query: { fields: 'sheets.properties' } };
        const named = ({ sheets }: { sheets: { properties: JsonObject }[] }): { properties: JsonObject } | undefined =>
          sheets.find(({ properties }) => String(properties.title).toLowerCase() === title.toLowerCase());
        if (named(await api.send(tabs))) return undefined;
        const { replies } = await api.send<{ replies: { addSheet: { properties: JsonObject } }[] }>({
          method: 'POST',
          path: `${where}:batchUpdate`,
          json: { requests: [{ addSheet: { properties: { title, index, hidden, rightToLeft } } }] },
          verify: { ...tabs, found: (now) => named(now) && { replies: [{ addSheet: named(now) }] } },
        });
        return { spreadsheetId: spreadsheet, ...replies[0]?.addSheet.properties };
      },
    }),

    'delete-sheet': operation({
      summary: 'Deletes a tab.',
      safety: 'once',
      options: sheetOptions,
      check: checkSheet,
      together: (options) => options,
      most: Number.POSITIVE_INFINITY,
      async runBatch(entries, { api }) {
        await new Sheet(api, entries[0].options).change((sheetId) => ({ deleteSheet: { sheetId } }));
        return entries.map(({ options }) => ({ spreadsheetId: options.spreadsheet }));
      },
    }),

    create: operation({
      summary: 'Makes a spreadsheet.',
      safety: 'once',
      options: {
        title: text.describe('Its name.'),
        sheets: z
          .array(z.strictObject({ title: text.describe('Its name.'), hidden }))
          .optional()
          .describe('Its tabs. Default: one.'),
        locale: z.string().optional().describe('Such as `ar_SA`.'),
        autoRecalc: z
          .enum(['ON_CHANGE', 'MINUTE', 'HOUR'])
          .optional()
          .describe('When functions such as NOW are worked out.'),
      },
      request: ({ title, sheets, locale, autoRecalc }) => ({
        method: 'POST',
        path: '/v4/spreadsheets',
        json: { properties: { title, locale, autoRecalc }, sheets: sheets?.map((properties) => ({ properties })) },
      }),
    }),

    'delete-spreadsheet': operation({
      summary: 'Deletes a spreadsheet for good.',
      safety: 'repeatable',
      options: { spreadsheet },
      request: ({ spreadsheet }) => deletion(spreadsheet),
      output: succeeded,
    }),
  },
});

type Span = { startIndex: number; endIndex: number };

/** Joined where they touch, and from the end, so that no deletion moves another. */
function lastFirst(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a.startIndex - b.startIndex)) {
    const last = joined.at(-1);
    if (last && span.startIndex <= last.endIndex) last.endIndex = Math.max(last.endIndex, span.endIndex);
    else joined.push(span);
  }
  return joined.reverse();
}
