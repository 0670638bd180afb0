// Holding what a model wrote to a JSON Schema.
import { type Context, createContext, runInContext } from 'node:vm';
import { z } from 'zod';
import { MasarError, messageOf } from '../../workflow/error.ts';
import {
  formatPath,
  isObject,
  type Json,
  type JsonObject,
  nestsDeeperThan,
  readJson,
  valueAt,
} from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';

const validators = new WeakMap<JsonObject, z.ZodType>();
const MOST_PROBLEMS = 10;
const SHORT_SCHEMA = 2000;

/** Throws for a schema that it cannot check against. */
export function validatorOf(schema: JsonObject, field: string): z.ZodType {
  try {
    const validator =
      validators.get(schema) ?? z.fromJSONSchema(schema, schema.definitions ? { defaultTarget: 'draft-7' } : {});
    validators.set(schema, validator);
    return validator;
  } catch (error) {
    throw new MasarError('bad-option', `the JSON Schema cannot be used: ${messageOf(error)}`, { field });
  }
}

/** The value without the fields that the schema does not name, or what is wrong with it. */
export function conform(value: Json, schema: JsonObject, field: string): { value: Json } | { problem: string } {
  if (nestsDeeperThan(value, limits.nesting)) return { problem: `it nests deeper than the limit of ${limits.nesting}` };
  const validator = validatorOf(schema, field);
  const check = (): z.ZodSafeParseResult<unknown> => validator.safeParse(pruned(value, schema));
  const { data, error } = isQuick(schema) ? check() : inTime(check, field);
  if (!error) return { value: data as Json };
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${formatPath(path)}: ${message}` : message,
  );
  return { problem: problems.slice(0, MOST_PROBLEMS).join('; ') };
}

function pruned(value: Json, schema: unknown): Json {
  if (!isObject(schema)) return value;
  const { items, properties, required, additionalProperties, patternProperties } = schema;
  if (Array.isArray(value)) return value.map((each) => pruned(each, items));
  if (!isObject(value) || !isObject(properties)) return value;
  const isOpen = Boolean(patternProperties ?? additionalProperties ?? Object.keys(properties).length === 0);
  const kept = Object.entries(value).flatMap(([name, each]) => {
    const part = valueAt(properties, [name]);
    if (![required].flat().includes(name)) {
      // Models write null for an optional field that they have nothing for.
      const refusesNull = isObject(part) && typeof part.type === 'string' && part.type !== 'null' && !part.nullable;
      if (part === undefined ? !isOpen : each === null && refusesNull) return [];
    }
    return [[name, pruned(each, part)]];
  });
  return Object.fromEntries(kept);
}

/** The JSON in an answer, which models put in a code fence, after their thoughts, or between polite words. */
export function jsonIn(answer: string): Json | undefined {
  const text = answer.replace(/^\s*<think>.*?<\/think>/s, '');
  const start = text.search(/[[{]/);
  const bracketed = text.slice(start, text.lastIndexOf(text[start] === '[' ? ']' : '}') + 1);
  const fenced = text.includes('```') ? text.slice(text.indexOf('```') + 3, text.lastIndexOf('```')) : '';
  return [text, fenced.replace(/^json/i, ''), bracketed].map(readJson).find((value) => value !== undefined);
}

export function objectSchema(fields: { name: string; schema: JsonObject; required: boolean }[]): JsonObject {
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

/** The plainest value that fits, for a stand-in to say. */
export function plainest(schema: unknown): Json {
  if (!isObject(schema)) return 'OK';
  const { type, enum: choices, anyOf, items, properties, minimum = 1 } = schema;
  if (Array.isArray(choices)) return choices[0] ?? null;
  if (Array.isArray(anyOf)) return plainest(anyOf[0]);
  const [kind] = [type].flat();
  if (kind === 'array') return [plainest(items)];
  if (kind === 'object')
    return Object.fromEntries(
      Object.entries(isObject(properties) ? properties : {}).map(([name, part]) => [name, plainest(part)]),
    );
  if (kind === 'number' || kind === 'integer') return minimum;
  return kind === 'boolean' ? true : 'OK';
}

/** A short schema without these takes time in step with the value, and far less than a watch on it does. */
function isQuick(schema: JsonObject): boolean {
  const text = JSON.stringify(schema);
  return text.length < SHORT_SCHEMA && !/"(pattern\w*|format|\$ref|uniqueItems)"/.test(text);
}

/** Made once, since that takes far longer than a check. */
let timed: Context | undefined;

/** Nothing else can interrupt a regular expression. No code of the user's runs here. */
function inTime<Result>(check: () => Result, field: string): Result {
  timed ??= createContext();
  timed.check = check;
  try {
    return runInContext('check()', timed, { timeout: limits.schemaCheckMs });
  } catch (error) {
    if (valueAt(error, ['code']) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const message = `checking the answer took longer than the limit of ${limits.schemaCheckMs} ms; does a pattern backtrack?`;
    throw new MasarError('too-large', message, { field });
  }
}
