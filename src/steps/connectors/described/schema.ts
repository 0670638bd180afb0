import { z } from 'zod';
import { jsonValue, text } from '../../../workflow/fields.ts';
import type { Shape } from './description.ts';

/** Data often has a number or a switch as text. It is read only where nothing is lost by that. */
const fromText = (schema: z.ZodType): z.ZodType =>
  z.preprocess((value) => {
    if (value === 'true' || value === 'false') return value === 'true';
    return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) && value.replace(/\D/g, '').length <= 15
      ? Number(value)
      : value;
  }, schema);

export function schemaOf(shape: Shape, required: boolean): z.ZodType {
  let schema = valueSchema(shape);
  if (shape.nullable) schema = schema.nullable();
  if (!required) schema = schema.optional();
  return shape.about ? schema.describe(shape.about) : schema;
}

function valueSchema({ type, choices, items = {}, fields = [], required = [] }: Shape): z.ZodType {
  if (type === 'string' && choices) return text.pipe(z.enum(choices.map(String))).meta({ enum: choices });
  if (type === 'string') return text;
  if (type === 'file') return z.string();
  if (type === 'integer') return fromText(z.int());
  if (type === 'number') return fromText(z.number());
  if (type === 'boolean') return fromText(z.boolean());
  if (type === 'array') return z.array(schemaOf(items, true));
  if (type !== 'object') return jsonValue;
  // To zod, every object has a field such as `constructor`, so that one passes unchecked.
  const checked = fields.filter(([name]) => !(name in Object.prototype));
  // Services often take more than their files say.
  return z.looseObject(
    Object.fromEntries(checked.map(([name, field]) => [name, schemaOf(field, required.includes(name))])),
  );
}
