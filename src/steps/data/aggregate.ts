import { z } from 'zod';
import type { Files, Item } from '../../engine/item.ts';
import { mapInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField, putField } from '../field-path.ts';
import { allowAbsent, fieldNames, lastPartOf, literalNames, requireField } from './fields.ts';

const options = z.strictObject({
  fields: z
    .array(
      z.union([
        z.string().transform((field) => ({ field, into: '' })),
        z.strictObject({ field: z.string(), into: z.string().default('') }),
      ]),
    )
    .optional()
    .describe('Make a list of the values of each, named `into` or after the field. Default: one list of whole items.'),
  into: z.string().default('data').describe('The name of the list of whole items.'),
  keep: fieldNames.default([]).describe('Only these top-level fields of whole items. One left with none is dropped.'),
  remove: fieldNames.default([]).describe('Not these top-level fields of whole items. One left with none is dropped.'),
  keepMissing: z.boolean().default(false).describe('Keep nulls, and put null for an item that lacks the field.'),
  mergeLists: z.boolean().default(false).describe('Join values that are lists, instead of making a list of lists.'),
  files: z.enum(['none', 'all', 'distinct']).default('none').describe('Which files of the items the result carries.'),
  allowAbsent,
  literalNames,
});
type Options = z.output<typeof options>;

export const aggregate = defineStep({
  type: 'aggregate',
  summary: 'Gathers all items, or some of their fields, into lists in one item.',
  options,
  evaluates: 'first',
  async run(context) {
    const { items } = context;
    const options = context.options();
    const json = options.fields
      ? await listsOfFields(items, options)
      : { [options.into]: await wholeItems(items, options) };
    return [[{ json, files: options.files === 'none' ? undefined : filesOf(items, options), from: items }]];
  },
});

async function listsOfFields(items: readonly Item[], options: Options): Promise<JsonObject> {
  const { fields = [], keepMissing, mergeLists, literalNames } = options;
  const lists: JsonObject = {};
  const taken = new Set<string>();
  for (const { field, into } of fields) {
    if (!field) continue;
    const name = into || lastPartOf(field, literalNames);
    if (taken.has(name)) throw new MasarError('bad-option', `two lists would be named "${name}"`, { field: 'fields' });
    taken.add(name);
    if (!options.allowAbsent) requireField(items, field, literalNames);
    const parts = await mapInTurns(items, ({ json }): Json[] => {
      const value = getField(json, field, literalNames) ?? null;
      if (!Array.isArray(value)) return value !== null || keepMissing ? [value] : [];
      const elements = keepMissing ? value : value.filter((element) => element !== null);
      return mergeLists ? elements : [elements];
    });
    putField(lists, name, parts.flat(), literalNames);
  }
  return lists;
}

async function wholeItems(items: readonly Item[], { keep, remove }: Options): Promise<JsonObject[]> {
  if (keep.length + remove.length === 0) return items.map(({ json }) => json);
  const wanted = ([name]: [string, Json]): boolean =>
    (keep.length === 0 || keep.includes(name)) && !remove.includes(name);
  const parts = await mapInTurns(items, ({ json }) => {
    const entries = Object.entries(json).filter(wanted);
    return entries.length > 0 ? [Object.fromEntries(entries)] : [];
  });
  return parts.flat();
}

/** Files that share a name are numbered: data, data_1, data_2. */
function filesOf(items: readonly Item[], { files }: Options): Files {
  const gathered = new Map<string, Files[string]>();
  const lastNumbers = new Map<string, number>();
  const blobs = new Set<string>();
  for (const [name, file] of items.flatMap((item) => Object.entries(item.files ?? {}))) {
    if (files === 'distinct' && blobs.has(file.blob)) continue;
    blobs.add(file.blob);
    let [free, number] = [name, lastNumbers.get(name) ?? 0];
    while (gathered.has(free)) free = `${name}_${++number}`;
    lastNumbers.set(name, number);
    gathered.set(free, file);
  }
  return Object.fromEntries(gathered);
}
