import { createRequire } from 'node:module';
import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { coercible, isObject, type Json, spelled, stringOf } from '../../workflow/json.ts';
import { parseWithinLimits } from '../../workflow/size.ts';

// The lenient readers load only when some text is not strict JSON.
const require = createRequire(import.meta.url);

export const valueType = z
  .enum(['string', 'number', 'number-if-it-is', 'boolean', 'truthy', 'array', 'object'])
  .describe(
    '`boolean` takes true, false, 1 and 0, also as text; `truthy` takes anything, as JavaScript does; `number-if-it-is` converts text that is a number and leaves all else.',
  );
export type ValueType = z.output<typeof valueType>;

/** The value as that type; undefined if it is none. */
export function convert(value: Json, type: ValueType): Json | undefined {
  if (type === 'string') return spelled(value);
  if (type === 'number') return [Number(coercible(value))].find(Number.isFinite);
  if (type === 'number-if-it-is') return typeof value === 'object' ? value : (convert(value, 'number') ?? value);
  if (type === 'boolean') return toBoolean(value);
  if (type === 'truthy') return Boolean(value);
  const read = typeof value === 'string' ? parse(value, (text) => JSON.stringify(require('json5').parse(text))) : value;
  return (type === 'array' ? Array.isArray(read) : isObject(read)) ? read : undefined;
}

/** Reads JSON that may have bare line breaks or quotes inside its strings; undefined if it is beyond repair. */
export function parseDamaged(text: string): Json | undefined {
  return parse(text, (damaged) => require('jsonrepair').jsonrepair(damaged));
}

function toBoolean(value: Json): boolean | undefined {
  const word = stringOf(value).trim().toLowerCase();
  if (word === 'true' || word === 'false') return word === 'true';
  const number = word === '' ? undefined : Number(word);
  return number === 0 || number === 1 ? number === 1 : undefined;
}

function parse(text: string, tidy: (text: string) => string): Json | undefined {
  try {
    return parseWithinLimits(text);
  } catch (error) {
    if (error instanceof MasarError) throw error;
    try {
      return JSON.parse(tidy(text));
    } catch {
      return undefined;
    }
  }
}
