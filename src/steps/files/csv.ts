import { stringify } from 'csv-stringify/sync';
import { isTurnOver, nextTurn } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { type Cell, type Row, requireRoom, SAMPLE_ROWS } from './cells.ts';
import { recordsIn } from './csv-records.ts';
import type { RowOptions } from './rows.ts';

const DELIMITERS = [',', ';', '\t', '|', '؛'];
const SAMPLE_LENGTH = 65_536;
/** Whichever the delimiter is. */
const QUOTED_CELL = new RegExp(
  `(?<=^|[\r\n${DELIMITERS.join('')}] ?)"[^"]*(?:""[^"]*)*(?:"(?=[ \r\n${DELIMITERS.join('')}])|"?$)`,
  'g',
);
/** Language models put these around what they write. */
const CODE_FENCE = /^```\w*$/;
const ROWS_PER_PIECE = 2000;
const STARTS_FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠].)/s;
const PLAIN_NUMBER = /^[+-]\d+(?:[.,]\d+)*%?$/;
/** Where a program that expects another delimiter would start a cell with a formula. */
const FORMULA_INSIDE = /[,;\t]\s*[=+\-@]/;

export async function readCsv(text: string, options: RowOptions & { delimiter?: string | undefined }): Promise<Row[]> {
  const { startRow = 0, maxRows = Number.POSITIVE_INFINITY, badRows, trimNames } = options;
  const enough = badRows === 'fail' ? startRow + maxRows + SAMPLE_ROWS : Number.POSITIVE_INFINITY;
  const start = text.slice(0, SAMPLE_LENGTH);
  if (start.includes('\0'))
    throw new MasarError('bad-file', 'the file holds a zero byte, so it is not text, or its `encoding` is utf-16');
  const delimiter = options.delimiter || delimiterOf(start);
  const rows: Row[] = [];
  let [cellCount, filled] = [0, 0];
  for (const record of recordsIn(text, delimiter, trimNames && isSpacedOut(start, delimiter))) {
    const number = rows.length + 1;
    cellCount += record.length;
    requireRoom(number, cellCount);
    rows.push({
      number,
      cells: record.length === 1 && CODE_FENCE.test(record[0] ?? '') ? [] : record.map((cell) => cell || null),
    });
    if (record.some(Boolean) && ++filled >= enough) break;
    if (isTurnOver(record.length)) await nextTurn();
  }
  return rows;
}

/** The one that cuts the most rows into the same number of cells, and of those the one that gives the most cells. */
function delimiterOf(start: string): string {
  const declared = /^"?sep=(.)"?[\r\n]/i.exec(start)?.[1];
  if (declared) return declared;
  const lines =
    start
      .replace(QUOTED_CELL, '_')
      .match(/[^\r\n]+/g)
      ?.slice(0, SAMPLE_ROWS) ?? [];
  const trials = DELIMITERS.map((delimiter) => {
    const lengths = lines.map((line) => line.split(delimiter).length);
    const rowsOf = (cells: number): number => lengths.filter((length) => length === cells).length;
    const [cells = 1] = lengths.filter((length) => length > 1).sort((a, b) => rowsOf(b) - rowsOf(a) || b - a);
    return { delimiter, cells, rows: cells > 1 ? rowsOf(cells) : 0, fitsHeader: lengths[0] === cells };
  });
  const [best] = trials.sort((a, b) => b.rows - a.rows || b.cells - a.cells);
  // A stray one in a file of a single column is no delimiter.
  return best && best.rows > (best.fitsHeader ? 0 : 1) ? best.delimiter : ',';
}

/** A file that is typed as `a, b, c` does not mean the spaces. */
function isSpacedOut(start: string, delimiter: string): boolean {
  const [, ...later] = (/\S.*/.exec(start)?.[0] ?? '').split(delimiter);
  return later.length > 0 && later.every((name) => name.startsWith(' '));
}

export interface CsvStyle {
  delimiter: string;
  byteOrderMark: boolean;
  finalLineBreak: boolean;
}

export async function* writeCsv(
  rows: Cell[][],
  { delimiter, byteOrderMark, finalLineBreak }: CsvStyle,
): AsyncGenerator<Buffer> {
  if (byteOrderMark) yield Buffer.from('\ufeff');
  for (let at = 0; at < rows.length; at += ROWS_PER_PIECE) {
    const piece = stringify(rows.slice(at, at + ROWS_PER_PIECE), {
      delimiter,
      eof: finalLineBreak || at + ROWS_PER_PIECE < rows.length,
      // Nothing in a file of one column tells its reader which is the delimiter.
      quoted_match: [/\r/, FORMULA_INSIDE, ...(rows[0]?.length === 1 ? DELIMITERS : [])],
      cast: { boolean: (value) => (value ? 'TRUE' : 'FALSE'), string: inert },
    });
    yield Buffer.from(piece);
    if (isTurnOver(ROWS_PER_PIECE)) await nextTurn();
  }
}

/** The library's own `escape_formulas` would also spoil every negative amount and phone number. */
function inert(text: string): string {
  return STARTS_FORMULA.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}
