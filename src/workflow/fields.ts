// Kinds of field that many declarations share.
import { z } from 'zod';
import { isObject, type Json, type JsonObject } from './json.ts';
import { DAY, HOUR, MINUTE, WEEK } from './time.ts';

const UNIT_MS = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: DAY, w: WEEK };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w)$/;
const DURATION_HINT = 'expected a duration such as 500ms, 30s, 10m, 2h or 7d';

/** Written with a unit, and read as milliseconds. */
export const duration = z
  .string(DURATION_HINT)
  .regex(DURATION, DURATION_HINT)
  .transform((written) => {
    const [, amount, unit] = DURATION.exec(written) ?? [];
    return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  });

/** Text, for which a number or a boolean will do: an order id is often a number. */
export const text = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);

/** Any JSON. Files and expressions give nothing else, so it is not walked or copied. */
export const jsonValue = z.any() as z.ZodType<Json, Json>;

/** Unlike zod's record, it is not copied, and so keeps a key such as `__proto__`. */
export const jsonObject = z
  .any()
  .check(({ value, issues }) => {
    if (!isObject(value)) issues.push({ code: 'invalid_type', expected: 'object', input: value });
  })
  .meta({ type: 'object' }) as z.ZodType<JsonObject, JsonObject>;

/** Any names, each with such a value. */
export function recordOf<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z
    .preprocess(
      (given) => (isObject(given) ? new Map(Object.entries(given)) : given),
      z.map(z.string(), value, 'expected names with their values'),
    )
    .transform(Object.fromEntries)
    .nonoptional();
}

/** What a group of options gives once it is read. */
export type Values<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export function listOf<T>(value: T | T[] | undefined): T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

/** One of the keys of a table of codes. */
export function codeIn<Code extends string>(table: Record<Code, unknown>): z.ZodEnum<{ [Each in Code]: Each }> {
  return z.enum(Object.keys(table) as Code[]) as never;
}
