// Rows of a person's table that are not data. One is passed over only when it cannot be a record; in doubt the step fails.

import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { plainly } from '../../workflow/typed.ts';
import { type Cell, isFilled, type Row, reachOf, SAMPLE_ROWS } from './cells.ts';

const rowChoice = z.enum(['find', 'keep', 'skip']).default('find');

export const unitsAndTotalsOptions = {
  unitsRow: rowChoice.describe('The row under the header. `find` passes over it if it holds units, such as kg or EUR.'),
  totalsRow: rowChoice.describe('The last row. `find` passes over it if it adds up the rows above it.'),
};

type Choice = z.output<typeof rowChoice>;
type Verdict = 'data' | 'doubtful' | 'not-data';

const UNITS = new Set(
  `mg g kg t lb lbs oz mm cm m km in ft mi ml l gal ms s sec min h hr hrs hours days months years pc pcs qty ea each unit
  units count % °c °f k v a w kw kwh hz pa bar ppm kb mb gb usd eur gbp chf jpy cny inr cad aud sar aed egp kwd qar
  كجم كغ غرام جرام طن سم متر كم لتر ساعة يوم قطعة عدد ريال درهم دينار جنيه دولار ٪`.split(/\s+/),
);
/** What stands beside the units: a word for them, or the form of a date. */
const UNITS_LABEL = /^[[(]?(?:units?|uom|einheit|(?:ال)?وحدة|text|-|[dmy]{2,4}[-./][dmy./-]+)[\]):]?$/i;
const TOTAL = 'totals?|totale|totaal|sum|summe|gesamt(?:summe)?|(?:ال)?(?:مجموع|[إا]جمالي)(?: الكلي| العام)?';
const SAYS_TOTAL = new RegExp(`^(?:grand |sub-?)?(?:${TOTAL})(?![\\p{L}\\p{N}])[\\s:]*(.*)`, 'isu');
/** With a sign, a currency or a unit around it. */
const AMOUNT = /^(?:[A-Z]{3} )?[-−(\s\p{Sc}]*\d[\d.,٫٬'\s]*[)%\p{Sc}]?(?: [A-Z]{3})?$/u;
const NO_VALUE = /^(?:[-–—?]+|n\/?a|null|none)$/i;
/** Lines such as "Printed on…" that may follow the totals. */
const MOST_NOTES = 3;

export function withoutUnitsAndTotals<Each extends Row>(
  body: Each[],
  { unitsRow, totalsRow, maxRows = body.length }: { unitsRow: Choice; totalsRow: Choice; maxRows?: number | undefined },
  warn: (message: string) => void,
): Each[] {
  if (unitsRow === 'keep' && totalsRow === 'keep') return body;
  function isLeftOut(row: Row | undefined, what: string, choice: Choice, judge: (row: Row) => Verdict): boolean {
    if (!row || choice === 'keep') return false;
    const verdict = choice === 'skip' ? 'not-data' : judge(row);
    const doubt = `row ${row.number} could be data or belong to the ${what}; set \`${what}Row\` to keep or skip`;
    if (verdict === 'doubtful') throw new MasarError('bad-file', doubt);
    if (verdict === 'not-data') warn(`row ${row.number} was left out, as part of the ${what}`);
    return verdict === 'not-data';
  }

  const rows = body.filter(reachOf);
  const leftOut = isLeftOut(rows[0], 'units', unitsRow, (row) => asUnits(row, rows.slice(1, SAMPLE_ROWS)))
    ? rows.splice(0, 1)
    : [];
  const last = lastRowOf(rows);
  const [totals, ...notes] = last < maxRows ? rows.slice(last) : [];
  if (isLeftOut(totals, 'totals', totalsRow, (row) => asTotals(row, rows.slice(0, last)))) {
    for (const note of notes) isLeftOut(note, 'totals', totalsRow, () => 'doubtful');
    leftOut.push(...rows.slice(last));
  }
  return leftOut.length > 0 ? body.filter((row) => !leftOut.includes(row)) : body;
}

/** The index of the last row, or of one that says "Total" and has only lone cells after it. */
function lastRowOf(rows: Row[]): number {
  const tail = rows.slice(-1 - MOST_NOTES);
  const at = tail.findLastIndex(({ cells }) => cells.filter(isFilled).length > 1);
  return tail[at]?.cells.some((cell) => SAYS_TOTAL.test(textOf(cell)))
    ? rows.length - tail.length + at
    : rows.length - 1;
}

/** Units are words above columns that otherwise hold numbers. */
function asUnits({ cells }: Row, below: Row[]): Verdict {
  const filled = cells.flatMap((cell, column) => (hasValue(cell) ? { text: textOf(cell), column } : []));
  if (filled.some(({ text }) => isAmount(text))) return 'data';
  const overAmounts = filled.filter(({ column }) => holdsAmounts(below, column));
  const others = filled.filter((each) => !overAmounts.includes(each));
  if (overAmounts.length === 0) return 'data';
  if (overAmounts.every(({ text }) => isUnit(text)))
    return others.every(({ text }) => UNITS_LABEL.test(text)) ? 'not-data' : 'doubtful';
  return others.length === 0 && !hasValue(cells[0] ?? null) ? 'doubtful' : 'data';
}

function isUnit(text: string): boolean {
  const [, inBrackets] = /^[[(]([^\d].*)[\])]$/.exec(text) ?? [];
  const parts = text.toLowerCase().replace(/^in /, '').split('/');
  return (
    inBrackets !== undefined || parts.every((part) => UNITS.has(part.replace(/[23²³.]$/, '')) || /^\p{Sc}$/u.test(part))
  );
}

function asTotals({ cells }: Row, above: Row[]): Verdict {
  const sample = above.slice(-SAMPLE_ROWS);
  const width = Math.max(0, ...sample.map(reachOf));
  if (width < 2) return 'data';
  const columns = Array.from({ length: width }, (_, column) => column);
  const texts = columns.map((column) => (hasValue(cells[column] ?? null) ? textOf(cells[column]) : ''));
  const words = texts.filter((text) => text && !isAmount(text) && !isUnit(text));
  const label = words.length === 1 ? SAYS_TOTAL.exec(words[0] ?? '') : null;
  // A record would have a value wherever all the others do.
  const hasGaps = columns.some(
    (column) => !texts[column] && sample.every((row) => hasValue(row.cells[column] ?? null)),
  );
  if (!label && (words.length > 0 || !hasGaps)) return 'data';

  const amounts = columns.filter((column) => isAmount(texts[column] ?? ''));
  const sums = amounts.filter((column) => addsUp(above, column, cells[column] ?? null));
  const allAddUp = sums.length > 0 && sums.length === amounts.length;
  if (!label) return allAddUp && above.length > 1 ? 'doubtful' : 'data';
  // More words may make it a name, such as Total Energies.
  if (label[1]) return sums.length === 0 ? 'data' : allAddUp && hasGaps && above.length > 1 ? 'not-data' : 'doubtful';
  return (allAddUp && above.length > 1) || (sums.length > 0 && hasGaps) ? 'not-data' : 'doubtful';
}

/** Whichever mark the file has before decimals, and allowing for amounts that are shown rounded. */
function addsUp(rows: Row[], column: number, total: Cell): boolean {
  return ['.', ','].some((mark) => {
    const sum = rows.reduce((sum, { cells }) => sum + amountOf(cells[column] ?? null, mark), 0);
    return Math.abs(sum - amountOf(total, mark)) <= 0.005 * Math.sqrt(rows.length) + 1e-9 * Math.abs(sum);
  });
}

function amountOf(cell: Cell, decimalMark: string): number {
  if (typeof cell === 'number') return cell;
  const text = textOf(cell).replace('٫', decimalMark);
  if (!AMOUNT.test(text)) return 0;
  const digits = text.replace(decimalMark === '.' ? /[^\d.]/g : /[^\d,]/g, '').replace(',', '.');
  return Number(digits) * (/[-−(]/.test(text) ? -1 : 1);
}

function holdsAmounts(rows: Row[], column: number): boolean {
  const values = rows.map(({ cells }) => cells[column] ?? null).filter(hasValue);
  return values.length > 0 && values.every((cell) => isAmount(textOf(cell)));
}

const isAmount = (text: string): boolean => AMOUNT.test(text);
const hasValue = (cell: Cell): boolean => isFilled(cell) && !NO_VALUE.test(textOf(cell));
const textOf = (cell: Cell | undefined): string => plainly(String(cell ?? ''));
