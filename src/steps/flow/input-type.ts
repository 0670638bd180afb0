// The types of the inputs of a sub-workflow, which its trigger or its caller may declare.
import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { type Json, quote } from '../../workflow/json.ts';
import { convert } from '../data/convert.ts';

export const inputType = z.enum(['any', 'string', 'number', 'boolean', 'array', 'object']);
export type InputType = z.output<typeof inputType>;

export function typeOf(value: Json): InputType {
  if (value === null) return 'any';
  return Array.isArray(value) ? 'array' : (typeof value as InputType);
}

/** Null fits every type. Throws for a value that does not fit. */
export function asInput(
  name: string,
  value: Json,
  type: InputType = 'any',
  how: { convert?: boolean; item: number },
): Json {
  if (value === null || type === 'any' || type === typeOf(value)) return value;
  const converted = how.convert ? convert(value, type) : undefined;
  if (converted !== undefined) return converted;
  throw new MasarError('wrong-type', `the input "${name}" must be of type ${type}, and ${quote(value)} is not`, {
    item: how.item,
  });
}
