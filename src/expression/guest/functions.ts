import { valueAt } from '../../workflow/json.ts';
import { shortened } from '../../workflow/text.ts';
import { ask, failure, library } from './host.ts';
import { inputItem } from './items.ts';
import { job } from './job.ts';
import { listMethods } from './methods/list.ts';

/** Dates and durations come out as ISO 8601 text. */
function $feel(expression: unknown, variables: unknown = {}): unknown {
  return JSON.parse(JSON.stringify(library('feel').evaluate(String(expression), { ...Object(variables) }) ?? null));
}

function $field(data: unknown, name: string): unknown {
  const value = Object(data)[name];
  if (value !== undefined) return value;
  const names = typeof data === 'object' && !Array.isArray(data) ? Object.keys(data ?? {}) : [];
  const known = names.length > 0 ? `, only ${shortened(names.join(', '), 200)}` : '';
  throw failure(`there is no field "${name}"${known} (write ?. before one that may be missing)`);
}

function $jmespath(data: unknown, path: unknown): unknown {
  if (typeof data !== 'object' || typeof path !== 'string') throw failure('$jmespath() takes an object and a path');
  return library('jmespath').search(data, path);
}

function $ifEmpty(value: unknown, otherwise: unknown): unknown {
  const isPlain = typeof value === 'object' && value !== null && !(value instanceof Date);
  return (value ?? '') === '' || (isPlain && Object.keys(value).length === 0) ? otherwise : value;
}

function numberList(first: number, last: number): number[] {
  return Array.from({ length: Math.abs(last - first) + 1 }, (_, step) => first + (last < first ? -step : step));
}

function zip(keys: string[], values: unknown[]): object {
  if (keys.length !== values.length) throw failure('zip() takes as many keys as values');
  return Object.fromEntries(keys.map((key, at) => [key, values[at]]));
}

/** What a model gave for an argument of a tool, and with no name, all of them. Outside a tool, the item stands in. */
function $fromAI(name?: string, _description?: string, _type?: string, fallback?: unknown): unknown {
  const given = ask('fact', 'toolArguments') ?? inputItem(job.index)?.json;
  return name === undefined ? given : (valueAt(given, [name]) ?? fallback);
}

/** For the merge step. */
function __select(query: string, values: unknown[], inputs: { json: object }[][]): unknown {
  return library('sql').select(query, values, inputs);
}

const arithmetic = {
  min: Math.min,
  max: Math.max,
  average: (...numbers: number[]): unknown => listMethods.average(numbers),
  not: (value: unknown): boolean => !value,
};

/** The functions that both expressions and code have. */
export const sharedFunctions = {
  $feel,
  $field,
  $jmespath,
  $jmesPath: $jmespath,
  $ifEmpty,
  $fromAI,
  $fromAi: $fromAI,
  $fromai: $fromAI,
  $if: (test: unknown, yes: unknown, no: unknown = false): unknown => (test ? yes : no),
  ...Object.fromEntries(Object.entries(arithmetic).map(([name, compute]) => [`$${name}`, compute])),
};

/** Code does not get these, whose names it may well use for its own variables. */
export const expressionFunctions = { ...arithmetic, numberList, zip, __select };
