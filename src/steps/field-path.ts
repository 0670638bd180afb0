// Fields named by a path such as `customer.phones[0]` or `a["b.c"]`. A key that an item has exactly as written wins over
// the path. With `literal`, a name is one key whatever it holds. Only own properties are read or written.
import { MasarError } from '../workflow/error.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';

const PATH_SYNTAX = /[.[]/;
const SEGMENT = /\[(["'])(.*?)\1\]|\[([^[\]]*)\]|[^.[\]]+|(?<=^|\.)(?=\.|$)/g;
const INDEX = /^(?:0|[1-9]\d*)$/;
const CACHED_PATHS = 1000;
const parsed = new Map<string, readonly string[]>();

function keysOf(path: string, literal = false): readonly string[] {
  if (literal || !PATH_SYNTAX.test(path)) return [path];
  let keys = parsed.get(path);
  if (!keys) {
    keys = Array.from(path.matchAll(SEGMENT), ([whole, , quoted, bracketed]) => quoted ?? bracketed ?? whole);
    if (keys.length > limits.nesting)
      throw new MasarError('bad-field', `a field name nests deeper than ${limits.nesting} levels`);
    if (keys.length === 0) keys = [path];
    if (parsed.size >= CACHED_PATHS) parsed.clear();
    parsed.set(path, keys);
  }
  return keys;
}

export function getField(json: JsonObject, path: string, literal = false): Json | undefined {
  if (Object.hasOwn(json, path)) return json[path];
  return valueAt(json, keysOf(path, literal)) as Json | undefined;
}

/** A copy with the field set. What is not on the path is shared with the original. */
export function setField(json: JsonObject, path: string, value: Json, literal = false): JsonObject {
  const copy = { ...json };
  putField(copy, path, value, literal);
  return copy;
}

/** Sets a field of an object that the caller has just made. Whatever that object holds is copied, never changed. */
export function putField(fresh: JsonObject, path: string, value: Json, literal = false): void {
  if (literal || !PATH_SYNTAX.test(path) || Object.hasOwn(fresh, path)) {
    putKey(fresh, path, value);
    return;
  }
  const [key = path, ...rest] = keysOf(path);
  putKey(fresh, key, withValue(valueAt(fresh, [key]), rest, value));
}

/** Plain assignment would take `__proto__` for the prototype. */
export function putKey(fresh: JsonObject, key: string, value: Json): void {
  if (key === '__proto__')
    Object.defineProperty(fresh, key, { value, enumerable: true, writable: true, configurable: true });
  else fresh[key] = value;
}

/** A copy without the field, or the original if it has none. In a list, null takes its place. */
export function removeField(json: JsonObject, path: string, literal = false): JsonObject {
  if (getField(json, path, literal) === undefined) return json;
  return without(json, keysOf(path, literal || Object.hasOwn(json, path))) as JsonObject;
}

function withValue(holder: unknown, [key, ...rest]: readonly string[], value: Json): Json {
  if (key === undefined) return value;
  const inner = withValue(valueAt(holder, [key]), rest, value);
  if (isObject(holder)) return { ...holder, [key]: inner };
  if (!INDEX.test(key)) return { [key]: inner };
  const list: Json[] = Array.isArray(holder) ? [...holder] : [];
  const index = Number(key);
  if (index - list.length > limits.listGap)
    throw new MasarError('bad-field', `position ${key} is more than ${limits.listGap} past the end of its list`);
  while (list.length < index) list.push(null);
  list[index] = inner;
  return list;
}

function without(holder: Json, [key = '', ...rest]: readonly string[]): Json {
  const inner = rest.length > 0 ? without(valueAt(holder, [key]) as Json, rest) : null;
  if (Array.isArray(holder)) return INDEX.test(key) ? holder.with(Number(key), inner) : holder;
  const { [key]: _removed, ...others } = holder as JsonObject;
  return rest.length > 0 ? { ...(holder as JsonObject), [key]: inner } : others;
}
