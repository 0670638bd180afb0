import { parseWithinLimits } from './size.ts';
import { shortened } from './text.ts';
export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Where a value sits inside a document, from the outside in. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value, fit for `String`, `Number` and `<`, which throw on an object that has a field named `toString`. */
export function coercible<Value>(value: Value): Value | string {
  if (Array.isArray(value)) return value.map(coercible).join();
  return isObject(value) && typeof value.toString !== 'function' ? '[object Object]' : value;
}

export function stringOf(value: unknown): string {
  return String(coercible(value));
}

export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

export function* stringsIn(value: unknown, path: Path = []): Generator<[text: string, path: Path]> {
  if (typeof value === 'string') yield [value, path];
  else if (Array.isArray(value)) for (const [index, each] of value.entries()) yield* stringsIn(each, [...path, index]);
  else if (isObject(value)) for (const [key, each] of Object.entries(value)) yield* stringsIn(each, [...path, key]);
}

/** Whether arrays and objects nest deeper than `limit`, which would overflow the stack of anything that walks them. */
export function nestsDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    limit === 0 ||
    (Array.isArray(value) ? value : Object.values(value)).some((each) => nestsDeeperThan(each, limit - 1))
  );
}

/** Text as it is, and any other value as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Like `asText`, but what an expression can give and JSON cannot say keeps its name: `NaN`, `undefined`. */
export function spelled(value: Json | undefined): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** A value as messages show it. */
export function quote(value: Json | undefined): string {
  return shortened(JSON.stringify(value) ?? 'nothing', 80);
}

/** Undefined for text that is not JSON, or is past the limits on it. */
export function readJson(text: string): Json | undefined {
  try {
    return parseWithinLimits(text);
  } catch {
    return undefined;
  }
}

/** The value of text that is JSON, and any other text as it is. */
export function jsonOrText(text: string): Json {
  const value = readJson(text);
  return value === undefined ? text : value;
}

/** A copy as the journal would give it back: with no field that is undefined, and with dates as text. */
export function plainJson<Plain = JsonObject>(value: unknown): Plain {
  return JSON.parse(JSON.stringify(value));
}
