// Brings the two sides of a comparison to the type that it names.

import { type DateHabits, timeOf } from '../../workflow/dates.ts';
import { MasarError } from '../../workflow/error.ts';
import { coercible, isObject, type Json, readJson, spelled, stringOf } from '../../workflow/json.ts';

export const KINDS = ['text', 'number', 'boolean', 'date', 'list', 'object'] as const;
export type Kind = (typeof KINDS)[number];
export type Conversion = 'never' | 'safely' | 'always';
export type Operand = Json | undefined;

const isKind: Record<Kind, (value: Json) => boolean> = {
  text: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number',
  boolean: (value) => typeof value === 'boolean',
  // JSON has no dates, so they are always read from something else.
  date: () => false,
  list: Array.isArray,
  object: isObject,
};

/** Each gives undefined for a value that has no such reading. */
const readAs: Record<Kind, (value: Json, dates: DateHabits) => Operand> = {
  text: spelled,
  number: (value) => (Number.isNaN(Number(coercible(value))) ? undefined : Number(value)),
  boolean: (value) => Boolean(value) && Number(coercible(value)) !== 0 && stringOf(value).toLowerCase() !== 'false',
  date: timeOf,
  list: (value) => parsed(value, Array.isArray),
  object: (value) => parsed(value, isObject),
};

/** A missing value stays missing, whatever the kind. A date becomes milliseconds. */
export function operand(value: Operand, kind: Kind | undefined, convert: Conversion, dates: DateHabits): Operand {
  if (value === undefined || value === null || kind === undefined || isKind[kind](value)) return value;
  if (kind === 'boolean' && convert === 'always') return Boolean(value);
  const habits = convert === 'always' ? { ...dates, monthFirst: true } : dates;
  const read = convert !== 'never' || kind === 'date' ? readAs[kind](value, habits) : undefined;
  if (read === undefined && convert !== 'always') throw mismatch(value, kind);
  return read;
}

export function mismatch(value: Operand, expected: string): MasarError {
  const shown = JSON.stringify(value) ?? 'nothing';
  return new MasarError('wrong-type', `expected ${expected}, but got ${shown.slice(0, 80)}`);
}

function parsed(value: Json, fits: (value: unknown) => boolean): Operand {
  const read = typeof value === 'string' ? readJson(value) : undefined;
  return fits(read) ? read : undefined;
}
