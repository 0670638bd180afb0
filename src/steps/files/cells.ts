import { MasarError } from '../../workflow/error.ts';
import { limitOf, limits } from '../../workflow/limits.ts';

export type Cell = string | number | boolean | null;
/** `number` counts from 1, as a spreadsheet program shows it. */
export type Row = { number: number; cells: Cell[] };

/** How many rows are looked at to tell the delimiter and the header. */
export const SAMPLE_ROWS = 30;

export function requireRoom(rows: number, cells: number): void {
  if (rows > limits.rowsRead) throw new MasarError('too-large', `there are more than ${limitOf('rowsRead', 'rows')}`);
  if (cells > limits.cells) throw new MasarError('too-large', `there are more than ${limitOf('cells', 'cells')}`);
}

/** How many columns it takes to hold the row's last value. */
export function reachOf({ cells }: Pick<Row, 'cells'>): number {
  return cells.findLastIndex(isFilled) + 1;
}

export function isFilled(cell: Cell): boolean {
  return cell !== null && (typeof cell !== 'string' || cell.trim() !== '');
}
