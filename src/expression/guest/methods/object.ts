import { stringOf } from '../../../workflow/json.ts';
import type { MethodsOf } from '../../method-names.ts';
import { bridge, failure } from '../host.ts';

export type Fields = Record<string, unknown>;

export function hasFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/** Such as a date. A field of data that is named `toJSON` holds no function. */
export function writesItself(value: Fields): boolean {
  return typeof value.toJSON === 'function';
}

export function isBlank(value: unknown): boolean {
  if (hasFields(value) && !writesItself(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === '' || value === 'nil';
}

/** Drops blank values at every depth. */
export function compact(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((each) => !isBlank(each)).map(compact);
  if (!hasFields(value) || writesItself(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (isBlank(each) ? [] : [[key, compact(each)]])),
  );
}

/** Where objects share a field, the earlier one keeps it. */
export function mergeObjects(objects: unknown[]): Fields {
  const merged = new Map<string, unknown>();
  for (const [key, value] of objects.filter(hasFields).flatMap(Object.entries))
    if (!merged.has(key)) merged.set(key, value);
  return Object.fromEntries(merged);
}

function fieldsContaining(object: Fields, text: unknown, wanted: boolean): Fields {
  if (typeof text !== 'string' || text === '') throw failure('give the text to look for in the fields');
  return Object.fromEntries(
    Object.entries(object).filter(([, value]) => (typeof value === 'string' && value.includes(text)) === wanted),
  );
}

export const objectMethods: MethodsOf<'object', Fields> = {
  compact,
  hasField: (object, name: string) => Object.hasOwn(object, name),
  keepFieldsContaining: (object, text: unknown) => fieldsContaining(object, text, true),
  keys: Object.keys,
  merge: (object, other: unknown) => mergeObjects([object, other]),
  removeField: (object, name: string) =>
    Object.fromEntries(Object.entries(object).filter(([key]) => key !== String(name))),
  removeFieldsContaining: (object, text: unknown) => fieldsContaining(object, text, false),
  urlEncode: (object) =>
    bridge(
      'formatQuery',
      Object.entries(object).map(([key, value]) => [key, stringOf(value)]),
    ),
  values: Object.values,
};
