import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import { eachInTurns, mapInTurns } from '../../engine/turns.ts';
import { addNew } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField } from '../field-path.ts';
import { fieldNames, literalNames, onlyFields, requireField, withoutFields } from './fields.ts';
import { keyOf } from './value-key.ts';

const options = z.strictObject({
  by: fieldNames.optional().describe('The fields to compare. Default: all.'),
  ignore: fieldNames.default([]).describe('Fields that do not count.'),
  keepOtherFields: z.boolean().default(true).describe('Keep the fields that were not compared.'),
  uniform: z
    .enum(['no', 'yes', 'or-null'])
    .default('no')
    .describe('Fail unless every item has every compared field, with one type in all of them (or null).'),
  literalNames,
});
type Options = z.output<typeof options>;

export const removeDuplicates = defineStep({
  type: 'remove-duplicates',
  summary: 'Keeps the first of each set of equal items. To compare with earlier executions, use `only-new`.',
  options,
  evaluates: 'first',
  async run(context) {
    const { items } = context;
    const options = context.options();
    if (options.by?.length === 0) throw new MasarError('bad-option', 'no field is named', { field: 'by' });
    for (const name of options.by ?? []) requireField(items, name, options.literalNames);
    const compared = await mapInTurns(items, ({ json }) => comparedPart(json, options));
    if (options.uniform !== 'no') await requireUniform(items, compared, options);

    const seen = new Set<string>();
    const kept: NewItem[] = [];
    await eachInTurns(compared, (json, index) => {
      const item = items[index] as Item;
      if (addNew(seen, keyOf(json)))
        kept.push(options.keepOtherFields ? item : { json, files: item.files, from: item });
    });
    return [kept];
  },
});

function comparedPart(json: JsonObject, { by, ignore, literalNames }: Options): JsonObject {
  return withoutFields(by ? onlyFields(json, by, literalNames) : json, ignore, literalNames);
}

async function requireUniform(
  items: readonly Item[],
  compared: JsonObject[],
  { by, uniform, literalNames }: Options,
): Promise<void> {
  const fields = new Map<string, { count: number; type?: string }>();
  const note = (name: string, value: Json | undefined, item: number): void => {
    if (value === undefined) return;
    const field = fields.get(name) ?? { count: 0 };
    fields.set(name, field);
    field.count++;
    if (value === null && uniform === 'or-null') return;
    field.type ??= typeof value;
    if (field.type !== typeof value)
      throw new MasarError('wrong-type', `"${name}" is not of the same type in every item`, { item });
  };
  const noteLeaves = (prefix: string, holder: object, item: number): void => {
    for (const [name, value] of Object.entries(holder)) {
      if (typeof value === 'object' && value !== null && !literalNames) noteLeaves(`${prefix}${name}.`, value, item);
      else note(prefix + name, value, item);
    }
  };
  await eachInTurns(items, ({ json, index }) => {
    if (by) for (const name of new Set(by)) note(name, getField(json, name, literalNames), index);
    else noteLeaves('', compared[index] ?? {}, index);
  });
  for (const [name, { count }] of fields)
    if (count < items.length) throw new MasarError('no-such-field', `some items lack the field "${name}"`);
}
