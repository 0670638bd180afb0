import { readFile } from 'node:fs/promises';
import { type CellObject, type Range, read, SSF, utils, type WorkBook } from '@e965/xlsx';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { DAY } from '../../workflow/time.ts';
import { type Cell, type Row, requireRoom } from '../files/cells.ts';

export interface WorkbookOrder {
  path: string;
  sheet: string | undefined;
  range: string | undefined;
  storedValues: boolean;
}

const ERRORS = ['#NULL!', '#DIV/0!', '#VALUE!', '#REF!', '#NAME?', '#NUM!', '#N/A'];

export async function readWorkbook({ path, sheet, range, storedValues }: WorkbookOrder): Promise<Row[]> {
  const book = parsed(await readFile(path));
  const name = sheet ?? (storedValues ? book.SheetNames[0] : firstTableOf(book)) ?? '';
  if (!book.SheetNames.includes(name))
    throw new MasarError('no-sheet', `there is no sheet "${name}"; the sheets are ${book.SheetNames.join(', ')}`);
  const { '!data': data = [], '!ref': used = 'A1' } = book.Sheets[name] ?? {};
  const { s: first, e: last } = areaOf(range, used);
  const epoch = book.Workbook?.WBProps?.date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);

  const rows: Row[] = [];
  let cellCount = 0;
  for (let row = first.r; row <= Math.min(last.r, data.length - 1); row++) {
    const stored: (CellObject | undefined)[] = data[row]?.slice(first.c, last.c + 1) ?? [];
    const cells = Array.from(stored, (cell) => (cell ? contentOf(cell, storedValues, epoch) : null));
    cellCount += cells.length;
    while (cells.at(-1) === null) cells.pop();
    requireRoom(rows.push({ number: row + 1, cells }), cellCount);
  }
  return rows;
}

/** Passes over hidden and empty sheets. One column before a wider sheet may be only a cover. */
function firstTableOf({ SheetNames, Sheets, Workbook }: WorkBook): string | undefined {
  const shown = SheetNames.filter((_, at) => !Workbook?.Sheets?.[at]?.Hidden);
  const hasRowOf = (name: string, cells: number): boolean =>
    (Sheets[name]?.['!data'] ?? []).some((row) => row?.filter((cell) => cell?.v !== undefined).length >= cells);
  const [first, table] = [1, 2].map((cells) => shown.find((name) => hasRowOf(name, cells)));
  if (table === undefined || table === first) return first ?? shown[0];
  const doubt = `the sheet "${first}" has one column, and could be a cover for "${table}"`;
  throw new MasarError('no-sheet', `${doubt}; set \`sheet\` to one of them`);
}

function parsed(bytes: Buffer): WorkBook {
  try {
    return read(bytes, { dense: true, raw: true, cellNF: true, cellText: false, cellHTML: false, cellFormula: false });
  } catch (error) {
    throw new MasarError('bad-file', `the file cannot be read as a spreadsheet: ${messageOf(error)}`);
  }
}

function areaOf(range: string | undefined, used: string): Range {
  const whole = utils.decode_range(used);
  if (!range) return whole;
  if (/^\d+$/.test(range)) return { s: { r: Number(range), c: whole.s.c }, e: whole.e };
  if (!/^[a-z]{1,3}\d*(?::[a-z]{1,3}\d*)?$/i.test(range))
    throw new MasarError('bad-option', `"${range}" is not a range such as B2:F100`, { field: 'range' });
  const { s, e } = utils.decode_range(range.toUpperCase());
  return { s: { r: Math.max(s.r, 0), c: s.c }, e: { r: e.r < 0 ? whole.e.r : e.r, c: e.c } };
}

function contentOf({ t: type, v: value, z: format, w: shown }: CellObject, stored: boolean, epoch: number): Cell {
  if (type === 'e') return stored ? null : (shown ?? ERRORS[Math.round(Number(value) / 7)] ?? '#N/A');
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'number' || stored || typeof format !== 'string') return value ?? null;
  // A postcode or an account number, whose zeros are only in the cell's format.
  if (/^00[0\\\- ]*$/.test(format)) return SSF.format(format, value);
  if (!SSF.is_date(format)) return value;
  const letters = format.replace(/"[^"]*"|\[[^\]]{3,}\]|\\./g, '');
  if (!/[dy]|mmm/i.test(letters)) return SSF.format('[hh]:mm:ss', value);
  const date = new Date(epoch + Math.round((value * DAY) / 1000) * 1000).toJSON();
  if (!date) return value;
  return date.slice(0, Number.isInteger(value) && !/h/i.test(letters) ? 10 : 19);
}
