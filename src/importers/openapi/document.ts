import type { Shape } from '../../steps/connectors/described/description.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { shortened } from '../../workflow/text.ts';

/** Below this, a value is any JSON, which also ends every cycle. */
const DEEPEST = 3;
const MOST_FIELDS = 500;
const LONGEST_TEXT = 200;
const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'file'] as const;

export const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** The first paragraph, on one line. */
export function brief(...texts: (Json | undefined)[]): string | undefined {
  const text = texts.find((each) => typeof each === 'string' && each.trim() !== '');
  if (typeof text !== 'string') return undefined;
  const [paragraph = ''] = text
    .trim()
    .slice(0, 2 * LONGEST_TEXT)
    .split(/\n\s*\n/);
  const line = paragraph
    .replace(/<\/?\w+>/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return shortened(line, LONGEST_TEXT);
}

/** An OpenAPI file, whose parts refer to each other. */
export class ApiDocument {
  readonly root: JsonObject;
  private readonly merged = new Map<JsonObject, JsonObject>();

  constructor(root: JsonObject) {
    this.root = root;
  }

  /** What a `$ref` points at, with whatever stands beside it. Nothing outside the file is ever fetched. */
  follow(value: Json | undefined, seen: string[] = []): JsonObject {
    const { $ref, ...beside } = objectAt(value);
    if (typeof $ref !== 'string') return objectAt(value);
    if (!$ref.startsWith('#'))
      throw new MasarError('bad-file', `${$ref} is in another file; bundle the files into one first`);
    if (seen.includes($ref)) throw new MasarError('bad-file', `${$ref} refers only to itself`);
    const keys = decodeURIComponent($ref).split('/').slice(1);
    const target = valueAt(
      this.root,
      keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')),
    );
    if (target === undefined) throw new MasarError('bad-file', `${$ref} is not in the file`);
    const found = this.follow(target as Json, [...seen, $ref]);
    return Object.keys(beside).length > 0 ? { ...found, ...beside } : found;
  }

  /** Outer fields come first, so that a wide schema loses types at its depths and not at its top. */
  shapeOf(schema: Json | undefined): Shape {
    const top: Shape = {};
    const queue: [Shape, Json | undefined, number][] = [[top, schema, 0]];
    for (const [shape, written, depth] of queue) {
      const part = this.flattened(written);
      Object.assign(shape, ownShapeOf(part));
      const below = (inner: Json | undefined): Shape => {
        const next: Shape = {};
        queue.push([next, inner, depth + 1]);
        return next;
      };
      if (depth >= DEEPEST || queue.length > MOST_FIELDS) continue;
      if (shape.type === 'array') shape.items = below(part.items);
      if (shape.type !== 'object') continue;
      const fields = Object.entries(objectAt(part.properties)).filter(([, field]) => !this.flattened(field).readOnly);
      shape.fields = fields.map(([name, field]) => [name, below(field)]);
      shape.required = listOf(part.required).filter((name) => typeof name === 'string');
    }
    return top;
  }

  /** One schema in place of `allOf`, and of a choice between one thing and null. */
  private flattened(written: Json | undefined): JsonObject {
    const key = objectAt(written);
    const known = this.merged.get(key);
    if (known) return known;
    const schema = this.follow(key);
    // A schema that is among its own parts finds itself unfinished, and goes no further.
    this.merged.set(key, schema);
    const choices = listOf(schema.oneOf ?? schema.anyOf);
    const real = choices.filter((choice) => objectAt(choice).type !== 'null');
    const parts = [...listOf(schema.allOf), ...(real.length === 1 ? real : [])].map((part) => this.flattened(part));
    const all = [...parts, schema];
    const whole: JsonObject =
      parts.length === 0
        ? schema
        : Object.assign({}, ...all, {
            properties: Object.assign({}, ...all.map(({ properties }) => objectAt(properties))),
            required: [...new Set(all.flatMap(({ required }) => listOf(required)))],
            ...(real.length < choices.length && { nullable: true }),
          });
    this.merged.set(key, whole);
    return whole;
  }
}

function ownShapeOf(schema: JsonObject): Shape {
  const named = listOf(schema.type);
  const [only, another] = named.filter((type) => type !== 'null');
  const implied = Object.keys(objectAt(schema.properties)).length > 0 ? 'object' : undefined;
  const isFile = schema.format === 'binary' || (schema.contentMediaType && !schema.contentEncoding);
  const choices = listOf(schema.enum).filter((choice) => typeof choice !== 'object');
  const type = isFile ? 'file' : TYPES.find((each) => !another && each === (only ?? implied));
  return {
    type,
    about: brief(schema.description, schema.title),
    choices: type === 'string' && choices.length > 0 ? choices : undefined,
    nullable: schema.nullable === true || schema['x-nullable'] === true || named.includes('null') || undefined,
  };
}
