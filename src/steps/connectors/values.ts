// Kinds of option that connectors share. Each takes what an expression is likely to give.
import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, listOf, text } from '../../workflow/fields.ts';
import type { Json } from '../../workflow/json.ts';
import { parseJson } from '../http/fields.ts';

/** Blank counts as not given. */
export const optionalText = text.nullish().transform((given) => given || undefined);

/** A switch that is sent only when it is set. */
export const optionalFlag = z.boolean().optional();

export const offByDefault = z.boolean().default(false);

/** No value is no number, since 0 is a place too. */
const degrees = z
  .preprocess((given) => (typeof given === 'string' && given.trim() ? Number(given) : given), z.number())
  .describe('In degrees.');
export const coordinates = { latitude: degrees, longitude: degrees };

/** One, a list, or text with commas between. */
export const textList = z.union([text, z.array(text)]).transform((given) =>
  listOf(given)
    .flatMap((each) => each.split(','))
    .map((each) => each.trim())
    .filter(Boolean),
);

/** A part of a request in the service's own format. Read it with `structureOf`. */
export const structure = jsonValue.optional();

/** The value, which may have been given as JSON text. */
export function structureOf(given: Json | undefined, field: string): Json | undefined {
  if (typeof given !== 'string') return given ?? undefined;
  return given.trim() ? parseJson(given, field) : undefined;
}

/** The item of an operation whose reply is empty. */
export const succeeded = (): { success: true } => ({ success: true });

/** For a value that is put together as the step runs, and so has escaped the check of its options. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new MasarError('bad-option', `${what}: ${error.issues[0]?.message}, but got ${JSON.stringify(value)}`);
}
