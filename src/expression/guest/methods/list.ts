import type { MethodsOf } from '../../method-names.ts';
import { failure } from '../host.ts';
import { compact, hasFields, mergeObjects, writesItself } from './object.ts';

function numbers(list: unknown[], method: string): number[] {
  const at = list.findIndex((each) => typeof each !== 'number');
  if (at < 0) return list as number[];
  throw failure(`${method}() needs numbers, but element ${at} is ${JSON.stringify(list[at])?.slice(0, 80)}`);
}

function sum(list: number[]): number {
  return list.reduce((total, each) => total + each, 0);
}

function arrayFor(method: string, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw failure(`${method}() takes an array`);
}

/** The same text for values that are equal in depth, whatever the order of their keys. */
function identity(value: unknown): string {
  if (!hasFields(value) || writesItself(value)) return String(JSON.stringify(value));
  if (Array.isArray(value)) return `[${value.map(identity)}]`;
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${identity(value[key])}`)}}`;
}

function unique(list: unknown[], ...fields: string[]): unknown[] {
  const seen = new Set<string>();
  return list.filter((each) => {
    const key = identity(fields.length > 0 && hasFields(each) ? fields.map((field) => each[field]) : each);
    return !seen.has(key) && seen.add(key);
  });
}

function among(list: unknown[], others: unknown[], wanted: boolean): unknown[] {
  const keys = new Set(others.map(identity));
  return unique(list).filter((each) => keys.has(identity(each)) === wanted);
}

function merge(list: unknown[], others?: unknown): unknown {
  if (others === undefined) return mergeObjects(list);
  const partners = arrayFor('merge', others);
  return mergeObjects(list.flatMap((each, at) => [each, partners[at]]));
}

function pluck(list: unknown[], ...fields: string[]): unknown[] {
  if (fields.length === 0) return list;
  return list.filter(hasFields).flatMap((each) => {
    const values = fields.filter((field) => Object.hasOwn(each, field)).map((field) => each[field]);
    return values.length > 1 ? [values] : values;
  });
}

function renameKeys(list: unknown[], ...names: string[]): unknown[] {
  if (names.length === 0 || names.length % 2) throw failure('renameKeys() takes pairs of an old name and a new one');
  return list.map((each) => {
    if (!hasFields(each)) return each;
    const fields = new Map(Object.entries(each));
    for (let at = 0; at < names.length; at += 2) {
      const [from = '', to = ''] = names.slice(at);
      const value = fields.get(from);
      if (fields.delete(from)) fields.set(to, value);
    }
    return Object.fromEntries(fields);
  });
}

export const listMethods: MethodsOf<'list', unknown[]> = {
  append: (list, ...more: unknown[]) => [...list, ...more],
  average: (list) => sum(numbers(list, 'average')) / (list.length || 1),
  chunk(list, size: number) {
    if (!Number.isInteger(size) || size < 1) throw failure('chunk() takes a length of 1 or more');
    return Array.from({ length: Math.ceil(list.length / size) }, (_, at) => list.slice(at * size, (at + 1) * size));
  },
  compact,
  difference: (list, others: unknown) => among(list, arrayFor('difference', others), false),
  first: (list) => list[0],
  intersection: (list, others: unknown) => among(list, arrayFor('intersection', others), true),
  last: (list) => list.at(-1),
  max: (list) => numbers(list, 'max').reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY),
  merge: (list, others?: unknown) => merge(Array.isArray(others) ? list.slice(0, others.length) : list, others),
  mergeIntoObject: merge,
  min: (list) => numbers(list, 'min').reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY),
  pluck,
  randomItem: (list) => list[Math.floor(Math.random() * list.length)],
  removeDuplicates: unique,
  renameKeys,
  smartJoin(list, keyField: string, valueField: string) {
    const complete = list
      .filter(hasFields)
      .filter((each) => Object.hasOwn(each, keyField) && Object.hasOwn(each, valueField));
    return Object.fromEntries(complete.map((each) => [each[keyField], each[valueField]]));
  },
  sum: (list) => sum(numbers(list, 'sum')),
  union: (list, others: unknown) => unique([...list, ...arrayFor('union', others)]),
  unique,
};
