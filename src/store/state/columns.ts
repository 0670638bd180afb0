// The columns of a data table, and how their values are checked, stored and read back.

import { timeOf } from '../../workflow/dates.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { readNumber } from '../../workflow/typed.ts';

export const COLUMN_TYPES = ['string', 'number', 'boolean', 'date'] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];
export type NewColumn = { name: string; type: ColumnType };
/** `storage` is its name in the database, so that no name from a user is ever part of a statement. */
export type Column = NewColumn & { storage: string; indexed?: boolean };
export type Cell = string | number | null;

/** Every table has these, and fills them in itself. */
export const OWN_COLUMNS: readonly Column[] = [
  { name: 'id', type: 'number', storage: 'id' },
  { name: 'createdAt', type: 'date', storage: 'created_at' },
  { name: 'updatedAt', type: 'date', storage: 'updated_at' },
];

export const SQL_TYPES = { string: 'text', number: 'double precision', boolean: 'integer', date: 'text' } as const;

const FLAGS = new Map([
  ['true', 1],
  ['1', 1],
  ['false', 0],
  ['0', 0],
]);

/** A date with no offset is in `zone`. It is stored in UTC, where the order of the text is that of time. */
export function toCell(value: Json, { name, type }: Column, zone: string): Cell {
  if (value === null || (value === '' && type !== 'string')) return null;
  const cell = typeof value === 'object' ? undefined : read(String(value), type, zone);
  if (cell !== undefined) return cell;
  throw new MasarError('wrong-type', `the column "${name}" takes a ${type}, not ${JSON.stringify(value).slice(0, 80)}`);
}

export function fromCell(cell: Cell | undefined, { type }: Column): Json {
  if (cell === null || cell === undefined) return null;
  return type === 'boolean' ? cell === 1 : cell;
}

function read(text: string, type: ColumnType, zone: string): Cell | undefined {
  if (type === 'string') return text;
  const word = text.trim();
  if (type === 'number') return [word && Number(word), readNumber(word)].find(Number.isFinite);
  if (type === 'boolean') return FLAGS.get(word.toLowerCase());
  const time = timeOf(word, { timezone: zone });
  return time === undefined ? undefined : new Date(time).toISOString();
}
