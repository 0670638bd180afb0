import { z } from 'zod';
import { type FileHandle, type Item, parentsOf } from '../../engine/item.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject, quote, spelled, valueAt } from '../../workflow/json.ts';
import { jsonLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { namedValuesIn } from '../../workflow/named-values.ts';
import { formulaOf } from '../../workflow/template.ts';
import { defineStep } from '../define.ts';
import { getField, putField, removeField } from '../field-path.ts';
import { convert, parseDamaged, type ValueType, valueType } from './convert.ts';
import { fieldNames, lastPartOf, literalNames, namedValues, withoutFields } from './fields.ts';

const pieces = z
  .array(jsonValue.optional())
  .optional()
  .describe('JSON text in pieces, to be joined: text goes in as it is, and any other value as JSON.');

const field = z.strictObject({
  name: text,
  value: jsonValue.optional(),
  pieces,
  type: z
    .union([valueType, z.literal('file')])
    .optional()
    .describe(
      '`file` sets a file of the item, from the name of one that it has or from one of an item that it came from.',
    ),
  ifMissing: z
    .enum(['fail', 'spell'])
    .optional()
    .describe('For null or no value: fail, or write "null" or "undefined". Default: null if it has a `type`.'),
});

const options = z.strictObject({
  fields: z
    .union([z.array(field), namedValues])
    .optional()
    .describe('Names with their values. As a list, each may have a `type` to convert to, and a computed name.'),
  json: jsonValue.optional().describe('An object, or its JSON text, whose fields are all set.'),
  jsonPieces: pieces,
  repairJson: z.boolean().default(false).describe('Mend JSON text with stray quotes, line breaks or commas.'),
  keep: z
    .union([z.boolean(), fieldNames])
    .default(true)
    .describe('Whether the other fields stay, or which of them. A nested one is kept under the last part of its name.'),
  remove: fieldNames.default([]).describe('Fields to take away.'),
  keepFiles: z.boolean().default(true).describe('Whether the files of the item stay.'),
  keepUnconverted: z.boolean().default(false).describe('A value that does not fit its `type` is set as it is.'),
  literalNames,
});
const fileDetails = z.object({ mimeType: z.string(), fileName: z.string().exactOptional() });

type Options = z.output<typeof options>;

export const set = defineStep({
  type: 'set',
  languageOf: optionIn('json', jsonLanguage),
  summary: 'Adds, changes and removes fields of each item. A field whose expression gives no value is left out.',
  options,
  formulaFor({ fields, json }, field) {
    const setting = [...namedValuesIn([json, fields])].findLast(({ name }) => name === field);
    return setting && formulaOf(setting.value);
  },
  run(context) {
    const hasJson = 'json' in context.written || 'jsonPieces' in context.written;
    return context.each((item, options) => {
      let json = keptFields(item.json, options);
      let files = options.keepFiles ? item.files : undefined;
      const put = (name: string, value: Json | undefined): void => {
        if (value === undefined) json = removeField(json, name, options.literalNames);
        else putField(json, name, value, options.literalNames);
      };
      for (const fields of [hasJson ? objectIn(options) : undefined, options.fields]) {
        if (!Array.isArray(fields)) for (const name in fields) put(name, fields[name]);
        else
          for (const field of fields) {
            if (field.type === 'file') files = { ...files, [field.name]: fileFor(item, field.value) };
            else put(field.name, valueFor(field, field.type, options));
          }
      }
      return { json, files, from: item };
    });
  },
});

function keptFields(json: JsonObject, { keep, remove, literalNames }: Options): JsonObject {
  if (keep === true) return { ...withoutFields(json, remove, literalNames) };
  const kept: JsonObject = {};
  for (const name of keep || []) {
    const value = getField(json, name, literalNames);
    if (value !== undefined) putField(kept, lastPartOf(name, literalNames), value, literalNames);
  }
  return withoutFields(kept, remove, literalNames);
}

function objectIn({ json, jsonPieces, repairJson }: Options): JsonObject {
  const given = jsonPieces?.map(spelled).join('') ?? json;
  const object = repairJson && typeof given === 'string' ? parseDamaged(given) : convert(given ?? null, 'object');
  if (!isObject(object)) throw new MasarError('bad-option', `${quote(given)} is not a JSON object`, { field: 'json' });
  return object;
}

/** Data can name a file, but only one that this item or those before it carried. */
function fileFor(item: Item, value: Json | undefined): FileHandle {
  const own = typeof value === 'string' && valueAt(item.files, [value]);
  if (own) return own as FileHandle;
  const reached = new Set(isObject(value) ? [item] : []);
  for (const each of reached) {
    const file = Object.values(each.files ?? {}).find(({ blob }) => blob === valueAt(value, ['id']));
    if (file) return { ...file, ...fileDetails.safeParse(value).data };
    for (const parent of parentsOf(each)) reached.add(parent);
  }
  throw new MasarError('no-file', `${quote(value)} is no file of this item or of one that it came from`, {
    field: 'fields',
  });
}

function valueFor(
  given: z.output<typeof field>,
  type: ValueType | undefined,
  { keepUnconverted }: Options,
): Json | undefined {
  const { name, ifMissing } = given;
  const value = given.pieces?.map(spelled).join('') ?? given.value;
  if (value === undefined || value === null) {
    if (ifMissing === 'fail') throw new MasarError('no-value', `"${name}" has no value`, { field: 'fields' });
    if (ifMissing === 'spell') return String(value);
    if (type === 'truthy') return false;
    return type && type !== 'number-if-it-is' ? null : value;
  }
  const result = type ? convert(value, type) : value;
  if (result !== undefined || keepUnconverted) return result ?? value;
  throw new MasarError('wrong-type', `"${name}" must be of type ${type}, and ${quote(value)} is not`, {
    field: 'fields',
  });
}
