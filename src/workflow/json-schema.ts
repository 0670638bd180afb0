import { z } from 'zod';
import type { Catalog, Declaration } from './declaration.ts';
import { stepFields, triggerFields, workflowSchema } from './definition.ts';
import { isObject, type Json, type JsonObject } from './json.ts';

export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodMap)
        Object.assign(jsonSchema, {
          type: 'object',
          additionalProperties: jsonSchemaOf(zodSchema.valueType as z.ZodType),
        });
      // zod leaves out the default of whatever it transforms, even where that default could be written as it is.
      if (!(zodSchema instanceof z.ZodDefault)) return;
      const { defaultValue } = zodSchema.def;
      if (zodSchema.safeParse(defaultValue).success) jsonSchema.default = defaultValue;
    },
  });
  return rest as JsonObject;
}

/** The JSON Schema of a workflow file, for editors and for checks in other tools. */
export function workflowJsonSchema(catalog: Catalog): JsonObject {
  const outer = jsonSchemaOf(workflowSchema);
  const definitions: JsonObject = {
    expression: { type: 'string', pattern: '\\{\\{[\\s\\S]*\\}\\}' },
    trigger: jsonSchemaOf(triggerFields),
    step: jsonSchemaOf(stepFields),
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Masar workflow',
    ...outer,
    properties: {
      ...(outer.properties as JsonObject),
      triggers: listSchema(catalog.triggers, triggerFields, 'trigger', definitions),
      steps: listSchema(catalog.steps, stepFields, 'step', definitions),
    },
    definitions,
  };
}

/** Adds to `shared` the parts that refer to themselves, such as a condition, under names of their type's own. */
function listSchema(
  types: ReadonlyMap<string, Declaration>,
  common: z.ZodObject,
  kind: string,
  shared: JsonObject,
): JsonObject {
  const byType = [...types.values()].map(({ type, summary, options, literal }): JsonObject => {
    const prefix = `${kind}.${type}.`;
    const text = JSON.stringify(jsonSchemaOf(options)).replaceAll('"#/definitions/', `$&${prefix}`);
    const { definitions, ...schema }: JsonObject = JSON.parse(text);
    for (const [name, part] of Object.entries(definitions ?? {})) shared[prefix + name] = orExpression(part);
    const own = Object.entries(schema.properties ?? {}).map(([key, field]) => [
      key,
      literal?.includes(key) ? field : orExpression(field),
    ]);
    const properties = Object.fromEntries([...Object.keys(common.shape).map((key) => [key, true]), ...own]);
    return {
      if: { properties: { type: { const: type } } },
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema names this keyword
      then: { ...schema, description: summary, properties },
    };
  });
  const known = { type: 'object', properties: { type: { enum: [...types.keys()] } } };
  return { type: 'array', items: { allOf: [{ $ref: `#/definitions/${kind}` }, known, ...byType] } };
}

/** Lets an expression stand for the value and for each of its parts. */
function orExpression(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const { description, ...rest } = schema;
  const { properties, items, additionalProperties, anyOf, oneOf } = rest;
  if (isObject(properties))
    rest.properties = Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, orExpression(field)]));
  if (items) rest.items = Array.isArray(items) ? items.map(orExpression) : orExpression(items);
  if (additionalProperties) rest.additionalProperties = orExpression(additionalProperties);
  const forms = anyOf ?? oneOf;
  if (Array.isArray(forms)) {
    delete rest.oneOf;
    rest.anyOf = forms.map(orExpression);
  }
  const takesAnyText =
    Object.keys(rest).length === 0 ||
    Array.isArray(forms) ||
    (Array.isArray(rest.type) && rest.type.includes('string')) ||
    (rest.type === 'string' && !rest.enum && !rest.pattern && !rest.const);
  const widened = takesAnyText ? rest : { anyOf: [rest, { $ref: '#/definitions/expression' }] };
  return description === undefined ? widened : { description, ...widened };
}
