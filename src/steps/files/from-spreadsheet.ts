import { z } from 'zod';
import type { FileHandle } from '../../engine/item.ts';
import { eachInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { defineStep, type Services } from '../define.ts';
import { encoding, fileKey, nameOf, parseable, readText, requiredFile, startOf } from '../item-files.ts';
import { requireUnpackable } from './archives.ts';
import type { Cell } from './cells.ts';
import { type Grid, recordsOf, rowOptions } from './rows.ts';

// By their first bytes, since systems export CSV and HTML under the name .xls.
const ZIPPED = 'PK\x03\x04';
const OLD_EXCEL = '\xd0\xcf\x11\xe0';
const MARKUP = /^(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!doctype|!--|html|head|meta|style|body|div|table)|\{\\rtf)/i;
const OTHER_FORMATS: [RegExp, string][] = [
  [/^%PDF/, 'a PDF'],
  [/^(?:\xef\xbb\xbf)?[\s[]*\{\s*"/, 'JSON'],
];
/** No leading zero, and few enough digits that none is lost. */
const EXACT_NUMBER = /^(?=.{1,15}$)-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

const options = z.strictObject({
  file: fileKey,
  ...rowOptions.shape,
  delimiter: z.string().optional().describe('Of a CSV file. Default: the comma, semicolon, tab or bar that it uses.'),
  encoding,
  numbers: z
    .boolean()
    .default(false)
    .describe('In CSV and HTML, read numbers, TRUE and FALSE as such. `007` stays text.'),
  sheet: text.optional().describe('The name of the sheet. Default: the first that holds anything.'),
  range: text
    .optional()
    .describe('The cells of the sheet to read, such as `B2:F100`, or a number of rows to pass over.'),
  storedValues: z
    .boolean()
    .default(false)
    .describe('Read a sheet without its formats: a date is a count of days, and an error such as #N/A is empty.'),
});
type Options = z.output<typeof options>;

export const fromSpreadsheet = defineStep({
  type: 'from-spreadsheet',
  summary: 'Gives an item for each row of a CSV, XLSX, XLS or ODS file, or of a table in HTML or RTF.',
  options,
  readsFiles: true,
  run: (context, services) =>
    context.each(async (item, options) => {
      const file = parseable(requiredFile(item, options.file));
      const warn = (message: string): void => context.log('warn', `${nameOf(file)}: ${message}`);
      return (await recordsOf(await gridOf(file, options, services), options, warn)).map((json) => ({ json }));
    }),
});

async function gridOf(file: FileHandle, options: Options, { blobs, converter }: Services): Promise<Grid> {
  const start = await startOf(blobs, file);
  const other = OTHER_FORMATS.find(([signature]) => signature.test(start))?.[1];
  if (other) throw new MasarError('bad-file', `${nameOf(file)} is ${other}, not a spreadsheet`);
  if (start.startsWith(ZIPPED)) await requireUnpackable(blobs, file);
  const hasTypes = start.startsWith(ZIPPED) || start.startsWith(OLD_EXCEL);
  const delimited = !hasTypes && !MARKUP.test(start);
  const { sheet, range, storedValues } = options;
  const rows = delimited
    ? await (await import('./csv.ts')).readCsv(await readText(blobs, file, options.encoding), options)
    : await blobs.withPath(file, (path) =>
        converter.run('readWorkbook', { path, sheet: sheet || undefined, range, storedValues }),
      );
  if (options.numbers && !hasTypes)
    await eachInTurns(rows, (row) => Object.assign(row, { cells: row.cells.map(typed) }));
  return { rows, delimited };
}

function typed(cell: Cell): Cell {
  if (cell === 'TRUE' || cell === 'FALSE') return cell === 'TRUE';
  return typeof cell === 'string' && EXACT_NUMBER.test(cell) ? Number(cell) : cell;
}
