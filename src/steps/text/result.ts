// Where a step that works out one value puts it.
import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Values } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { literalNames } from '../data/fields.ts';
import { getField, setField } from '../field-path.ts';

export const keepOptions = {
  keep: z.boolean().default(true).describe("Keep the item's other fields."),
  keepFiles: z.boolean().default(true).describe("Keep the item's files."),
};

export const resultOptions = {
  into: z.string().default('data').describe('The field that gets the result.'),
  literalNames,
  ...keepOptions,
};

export type KeepOptions = Values<typeof keepOptions>;
type ResultOptions = KeepOptions & { into: string; literalNames?: boolean };

export function withResult(item: NewItem, options: ResultOptions, value: Json): NewItem {
  const json = setField(options.keep ? item.json : {}, options.into, value, options.literalNames);
  return { json, files: options.keepFiles ? item.files : undefined };
}

export function withFields(item: NewItem, options: KeepOptions, fields: JsonObject): NewItem {
  return {
    json: options.keep ? { ...item.json, ...fields } : fields,
    files: options.keepFiles ? item.files : undefined,
  };
}

export function requiredField(item: Item, name: string): Json {
  const value = getField(item.json, name);
  if (value === undefined) throw new MasarError('no-field', `the item has no field "${name}"`);
  return value;
}
