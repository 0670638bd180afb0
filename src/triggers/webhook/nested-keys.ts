import { createRequire } from 'node:module';
import type qs from 'qs';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';

const require = createRequire(import.meta.url);

/** Reads keys such as `order[lines][0]` as the objects and lists that they spell. */
export function nested(flat: JsonObject): JsonObject {
  const keys = Object.keys(flat);
  if (!keys.some((key) => key.includes('['))) return flat;
  if (keys.length > limits.nestedKeys)
    throw new MasarError('too-large', `there are more keys than the limit of ${limits.nestedKeys} for nested ones`);
  const { parse }: typeof qs = require('qs');
  // The library drops a key named `__proto__`, so each passes through it under a name that it keeps.
  const marked = Object.fromEntries(keys.map((key) => [key.replace(/__proto__/g, '$&~'), flat[key]]));
  const read = parse(marked as Record<string, string>, { allowPrototypes: true, depth: 32, arrayLimit: 1000 });
  return (keys.some((key) => key.includes('__proto__')) ? unmarked(read as Json) : read) as JsonObject;
}

function unmarked(value: Json): Json {
  if (Array.isArray(value)) return value.map(unmarked);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key.replaceAll('__proto__~', '__proto__'), unmarked(each)]),
  );
}
