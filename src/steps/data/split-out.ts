import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import { mapInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, quote } from '../../workflow/json.ts';
import { requireRoomForItems } from '../../workflow/size.ts';
import { defineStep } from '../define.ts';
import { getField, putKey } from '../field-path.ts';
import { fieldNames, literalNames, withoutFields } from './fields.ts';

/** In place of a field, it names the files of the item. */
const FILES = '$binary';

const options = z.strictObject({
  field: fieldNames.describe(
    'The list to split. Several are split side by side; `$binary` gives an item for each file.',
  ),
  into: fieldNames
    .default([])
    .describe('The name that each element gets. Default: an object becomes the item, unless other fields are kept.'),
  keep: z.union([z.boolean(), fieldNames]).default(false).describe('Copy the other fields, or these, to each item.'),
  keepFiles: z.boolean().default(false).describe('Copy the files of the item to each new one.'),
  anyValue: z
    .boolean()
    .default(false)
    .describe('Split what is not a list too: an object into its values, one value into one item.'),
  skipMissing: z.boolean().default(false).describe('An item that lacks the field gives nothing, instead of failing.'),
  literalNames,
});
type Options = z.output<typeof options>;

export const splitOut = defineStep({
  type: 'split-out',
  summary: 'Makes an item of each element of a list.',
  options,
  run: (context) => context.each(split),
});

function split(item: Item, options: Options): NewItem[] | Promise<NewItem[]> {
  const { into, keep } = options;
  const fields = options.field.map((name) => name.replace(/^\$json\./, ''));
  if (fields.length === 0) throw new MasarError('bad-option', 'no field is named', { field: 'field' });
  if (into.length > 0 && into.length !== fields.length)
    throw new MasarError('bad-option', `expected ${fields.length} names, one for each field`, { field: 'into' });
  const files = fields.includes(FILES) ? Object.entries(item.files ?? {}) : [];
  const lists = fields.map((name) => (name === FILES ? [] : elementsOf(item.json, name, options)));
  const others = otherFields(item.json, fields, options);
  const becomesItem = keep === false && into.length === 0 && fields.length === 1;

  const jsonAt = (index: number): JsonObject => {
    const first = lists[0]?.[index];
    if (becomesItem && typeof first === 'object' && first !== null)
      return isObject(first) ? first : Object.fromEntries(first.entries());
    const json = keep === true ? { ...others } : {};
    for (const [column, list] of lists.entries())
      if (index < list.length) putKey(json, into[column] ?? (fields[column] as string), list[index] ?? null);
    return Array.isArray(keep) ? { ...json, ...others, ...json } : json;
  };
  const keptFiles = options.keepFiles ? item.files : undefined;
  const longest = lists.reduce<unknown[]>((best, list) => (list.length > best.length ? list : best), files);
  requireRoomForItems(longest.length, Object.keys(others).length);
  return mapInTurns(longest, (_, index) => {
    const file = files[index];
    return { json: jsonAt(index), files: file ? Object.fromEntries([file]) : keptFiles, from: item };
  });
}

function elementsOf(json: JsonObject, name: string, { anyValue, skipMissing, literalNames }: Options): Json[] {
  const value = getField(json, name, literalNames);
  if (Array.isArray(value)) return value;
  if (value === undefined && skipMissing) return [];
  if (!anyValue || value === undefined)
    throw new MasarError('not-a-list', `"${name}" is not a list: it holds ${quote(value)}`, { field: 'field' });
  return isObject(value) ? Object.values(value) : [value];
}

function otherFields(json: JsonObject, split: string[], { keep, literalNames }: Options): JsonObject {
  if (keep === true) return withoutFields(json, split, literalNames);
  const kept: JsonObject = {};
  for (const name of keep || []) {
    const value = getField(json, name, literalNames);
    if (value !== undefined) putKey(kept, name, value);
  }
  return kept;
}
