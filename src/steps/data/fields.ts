// Options and helpers that the data steps share.

import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonObject } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { limitOf, limits } from '../../workflow/limits.ts';
import { getField, putField, removeField } from '../field-path.ts';

/** A list of names, or one text with commas between them. */
export const fieldNames = z.union(
  [
    z.string().transform((names) =>
      names
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean),
    ),
    z.array(z.string()),
  ],
  'expected the name of a field, or a list of names',
);

/** The fields to compare in two inputs, A and B. */
export const pairedFields = z.union([
  z.array(z.strictObject({ a: z.string(), b: z.string() })),
  fieldNames.transform((names) => names.map((a) => ({ a, b: a }))),
]);

/** How many, also as text. */
export const count = z
  .union([z.number(), z.string().trim().min(1)], 'expected a number')
  .transform((given) => Math.floor(Number(given)))
  .pipe(z.int().min(0));

export const literalNames = z
  .boolean()
  .default(false)
  .describe('Dots and brackets are part of a name, not a path into the item.');

export function withoutFields(json: JsonObject, names: readonly string[], literal: boolean): JsonObject {
  return names.reduce((rest, name) => removeField(rest, name, literal), json);
}

/** An expression in it may give no value. */
export const namedValues = jsonObject as z.ZodType<Record<string, Json | undefined>>;

export const allowAbsent = z.boolean().default(false).describe('Go on when no item at all has one of the fields.');

export function lastPartOf(name: string, literal: boolean): string {
  return literal ? name : name.slice(name.lastIndexOf('.') + 1);
}

/** A field that no item has is most often a misspelt one. */
export function requireField(items: readonly Item[], name: string, literal: boolean): void {
  if (items.length > 0 && items.every(({ json }) => getField(json, name, literal) === undefined))
    throw new MasarError('no-such-field', `no item has a field "${name}"`);
}

export function onlyFields(json: JsonObject, names: readonly string[], literal: boolean): JsonObject {
  const part: JsonObject = {};
  for (const name of names) {
    const value = getField(json, name, literal);
    if (value !== undefined) putField(part, name, value, literal || Object.hasOwn(json, name));
  }
  return part;
}

/** Every name that one of the rows has, in the order in which they first appear. */
export function columnsOf(rows: readonly JsonObject[]): string[] {
  const names = new Set<string>();
  for (const row of rows) for (const name in row) names.add(name);
  if (names.size * rows.length <= limits.cells) return [...names];
  const size = `${rows.length} rows of ${names.size} columns`;
  throw new MasarError('too-large', `${size} are more than ${limitOf('cells', 'cells')}`);
}
