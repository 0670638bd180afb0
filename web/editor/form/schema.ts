// The ways in which a value can be written, worked out from its JSON Schema.
import type { Json } from '../../api/client.ts';
import { isObject } from '../../api/client.ts';

export interface Schema {
  type?: string | string[];
  enum?: Json[];
  const?: Json;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
  definitions?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema | Schema[];
  default?: Json;
  description?: string;
  pattern?: string;
  credentialKinds?: string[];
}

/** An object that one value of one field tells from its siblings. */
export interface Variant {
  field: string;
  value: Json;
  schema: Schema;
}

export type Shape =
  /** `reads` is what typed text becomes: itself, a number if it is one, or any of JSON's plain values. */
  | { kind: 'text'; reads: 'text' | 'number' | 'value'; isDuration?: boolean }
  | { kind: 'flag' | 'expression' | 'json' }
  | { kind: 'choice'; choices: Json[]; variants: Variant[] }
  | { kind: 'list' | 'map'; of: Schema }
  | { kind: 'group' | 'condition'; schema: Schema };

export const isTemplate = (value: unknown): value is string => typeof value === 'string' && /\{\{.*\}\}/s.test(value);

/** The alternatives, with references followed and unions flattened. */
function membersOf(schema: Schema, root: Schema): Schema[] {
  if (schema.$ref) return membersOf(root.definitions?.[schema.$ref.split('/').at(-1) ?? ''] ?? root, root);
  const inner = schema.anyOf ?? schema.oneOf ?? (schema.type ? undefined : schema.allOf?.slice(0, 1));
  return inner ? inner.flatMap((each) => membersOf(each, root)) : [schema];
}

function choicesOf(schema: Schema): Json[] {
  return schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
}

function variantsOf(schema: Schema): Variant[] {
  const field = schema.required?.find((name) => choicesOf(schema.properties?.[name] ?? {}).length > 0);
  return field ? choicesOf(schema.properties?.[field] ?? {}).map((value) => ({ field, value, schema })) : [];
}

const ANYTHING: Shape[] = [
  { kind: 'text', reads: 'value' },
  { kind: 'text', reads: 'text' },
  { kind: 'map', of: {} },
  { kind: 'list', of: {} },
  { kind: 'json' },
];

/** The usual one first. */
export function shapesOf(schema: Schema, root: Schema): Shape[] {
  const members = membersOf(schema, root);
  const condition = members.find(({ properties }) => properties?.all && properties.any && properties.value);
  if (condition) return [{ kind: 'condition', schema: condition }, { kind: 'expression' }, { kind: 'json' }];
  if (members.some((member) => !member.type && choicesOf(member).length === 0)) return ANYTHING;

  const free = members.filter((member) => choicesOf(member).length === 0);
  const ofType = (...types: string[]): Schema[] =>
    free.filter(({ type }) => types.some((each) => [type].flat().includes(each)));
  const groups = ofType('object').filter(({ properties }) => properties);
  const variants = groups.length > 1 ? groups.flatMap(variantsOf) : [];
  const choices = members.flatMap(choicesOf);
  const [texts, numbers] = [ofType('string'), ofType('number', 'integer')];
  // Text for which a number or a truth will do is only text to whoever types it.
  const isCount = numbers.some(({ type }) => ![type].flat().includes('boolean'));
  const isDuration = texts.some(({ pattern }) => pattern?.includes('ms|s|m'));

  const shapes: (Shape | false)[] = [
    free.some(({ type }) => type === 'boolean') && { kind: 'flag' },
    texts.length + numbers.length > 0 && { kind: 'text', reads: isCount ? 'number' : 'text', isDuration },
    ...ofType('object').map(
      ({ properties, additionalProperties: of }): Shape | false =>
        !properties && { kind: 'map', of: isObject(of) ? of : {} },
    ),
    ...groups.map(
      (group): Shape | false => !variants.some(({ schema }) => schema === group) && { kind: 'group', schema: group },
    ),
    choices.length + variants.length > 0 && { kind: 'choice', choices, variants },
    ...ofType('array').map(
      ({ items = {} }): Shape => ({
        kind: 'list',
        of: { credentialKinds: schema.credentialKinds, ...[items].flat()[0] },
      }),
    ),
    texts.length + numbers.length === 0 && { kind: 'expression' },
    ofType('object', 'array').length > 0 && { kind: 'json' },
  ];
  return shapes.filter((shape) => shape !== false);
}

export function variantOf(variants: Variant[], value: Json | undefined): Variant | undefined {
  return variants.find((variant) => isObject(value) && value[variant.field] === variant.value);
}

export function fits(shape: Shape, value: Json): boolean {
  switch (shape.kind) {
    case 'text':
      if (typeof value === 'string') return shape.reads !== 'value' || read(value, 'value') === value;
      return shape.reads === 'value' ? typeof value !== 'object' || value === null : typeof value === 'number';
    case 'expression':
      return typeof value === 'string';
    case 'flag':
      return typeof value === 'boolean';
    case 'choice':
      return shape.choices.includes(value) || variantOf(shape.variants, value) !== undefined;
    case 'list':
      return Array.isArray(value);
    case 'json':
      return true;
    default:
      return isObject(value);
  }
}

/** A choice goes before free text that happens to be one. What fits nothing can still be seen and mended as JSON. */
export function shapeFor(shapes: Shape[], value: Json): Shape {
  const fitting = shapes.filter((shape) => fits(shape, value));
  return fitting.find(({ kind }) => kind === 'choice') ?? fitting[0] ?? { kind: 'json' };
}

/** Digits that a number would change, as in 0042 or a long id, stay text. */
export function read(text: string, reads: 'text' | 'number' | 'value'): Json {
  const isNumber = /^-?(0|[1-9]\d{0,14})(\.\d{1,15})?$/.test(text);
  if (reads !== 'text' && isNumber) return Number(text);
  return reads === 'value' && /^(true|false|null)$/.test(text) ? JSON.parse(text) : text;
}

/** As much of a value as another shape can hold. */
export function recast(value: Json | undefined, shape: Shape, root: Schema): Json | undefined {
  if (value === undefined || fits(shape, value)) return value;
  if (shape.kind === 'text' && typeof value !== 'object') return read(String(value), shape.reads);
  if (shape.kind === 'list') {
    const [first, second] = Object.keys(membersOf(shape.of, root)[0]?.properties ?? {});
    const takesPairs = first && second && isObject(value) && !Object.hasOwn(value, first);
    return takesPairs ? Object.entries(value).map(([name, each]) => ({ [first]: name, [second]: each })) : [value];
  }
  if (!Array.isArray(value)) return undefined;
  if (shape.kind !== 'map') return recast(value[0], shape, root);
  return Object.fromEntries(
    value.filter(isObject).map(({ name, from, column, value, to }) => [name ?? from ?? column, value ?? to ?? '']),
  );
}
