// Brings the two sides of a comparison to the type that it names.
import { DateTime } from 'luxon';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, readJson, spelled } from '../../workflow/json.ts';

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
const readAs: Record<Kind, (value: Json, zone: string) => Operand> = {
  text: spelled,
  number: (value) => (isObject(value) || Number.isNaN(Number(value)) ? undefined : Number(value)),
  boolean: (value) => Boolean(value) && Number(value) !== 0 && String(value).toLowerCase() !== 'false',
  date: timeOf,
  list: (value) => parsed(value, Array.isArray),
  object: (value) => parsed(value, isObject),
};

/** A missing value stays missing, whatever the kind. A date becomes milliseconds. */
export function operand(value: Operand, kind: Kind | undefined, convert: Conversion, zone: string): Operand {
  if (value === undefined || value === null || kind === undefined || isKind[kind](value)) return value;
  if (kind === 'boolean' && convert === 'always') return Boolean(value);
  const read = convert !== 'never' || kind === 'date' ? readAs[kind](value, zone) : undefined;
  if (read === undefined && convert !== 'always') throw mismatch(value, kind);
  return read;
}

/** Milliseconds since 1970. A time that names no offset is in `zone`. */
export function timeOf(value: Json, zone: string): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return undefined;
  const text = value.trim();
  for (const read of [DateTime.fromISO, DateTime.fromHTTP, DateTime.fromRFC2822, DateTime.fromSQL]) {
    const time = read(text, { zone });
    if (time.isValid) return time.toMillis();
  }
  const time = DateTime.fromMillis(Date.parse(text) || Number.NaN);
  if (!time.isValid) return undefined;
  return time.setZone(zone, { keepLocalTime: !/(?:GMT|UTC|Z|:\d\d ?[+-]\d\d:?\d\d)\b/.test(text) }).toMillis();
}

export function mismatch(value: Operand, expected: string): MasarError {
  const shown = JSON.stringify(value) ?? 'nothing';
  return new MasarError('wrong-type', `expected ${expected}, but got ${shown.slice(0, 80)}`);
}

function parsed(value: Json, fits: (value: unknown) => boolean): Operand {
  const read = typeof value === 'string' ? readJson(value) : undefined;
  return fits(read) ? read : undefined;
}
