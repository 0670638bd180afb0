import { fieldMeantBy } from '../misspelling.ts';
import type { ExpressionsJob, SandboxedExpression } from '../protocol.ts';
import { render } from '../render.ts';
import { changing, undoChanges } from './changes.ts';
import { expressionFunctions } from './functions.ts';
import { ask, describeThrown, failure, tell } from './host.ts';
import { job } from './job.ts';
import { isDateTime } from './methods/date.ts';
import { methodOf } from './methods/index.ts';
import { remembered } from './properties.ts';

const { stringify } = JSON;

function field(data: Record<string, unknown> | null | undefined, name: string): unknown {
  if (data === undefined || data === null) throw new TypeError(`cannot read property '${name}' of ${data}`);
  const value = data[name];
  const meant = value === undefined && fieldMeantBy(name, data);
  if (!meant) return value;
  throw failure(`there is no field "${name}"; did you mean "${meant}"? (write ?. before one that may be missing)`);
}

/** This `Function` is QuickJS's own, inside the sandbox. */
function compile({ source, inText }: SandboxedExpression): () => unknown {
  const evaluate = new Function('__method', '__changing', '__field', source);
  return inText ? () => render(evaluate(methodOf, changing, field)) : () => evaluate(methodOf, changing, field);
}

const templates = new Map<string, (() => unknown)[]>();

export function $evaluateExpression(text: string, index = job.index): unknown {
  const parts = remembered(templates, text, () =>
    ask('template', String(text).replace(/^=/, '')).map((part) =>
      typeof part === 'string' ? () => part : compile(part),
    ),
  );
  const current = job.index;
  job.index = index;
  try {
    const values = parts.map((evaluate) => evaluate());
    return values.length === 1 ? values[0] : values.join('');
  } finally {
    job.index = current;
  }
}

/** Gives the JSON of an `Evaluated` for each task. */
export function evaluateAll({ expressions, tasks, extra, lenient }: ExpressionsJob): string {
  Object.assign(globalThis, expressionFunctions, extra);
  const compiled: (() => unknown)[] = [];
  const results: string[] = [];
  for (let at = 0; at < tasks.length; at += 2) {
    const slot = tasks[at] as number;
    job.index = tasks[at + 1] as number;
    try {
      compiled[slot] ??= compile(expressions[slot] as SandboxedExpression);
      results.push(encode(lenient ? leniently(compiled[slot]) : compiled[slot]()));
    } catch (error) {
      results.push(stringify(describeThrown(error)));
    }
    undoChanges();
  }
  return `[${results.join()}]`;
}

function leniently(evaluate: () => unknown): unknown {
  try {
    return evaluate();
  } catch (error) {
    const name = error instanceof ReferenceError ? undefinedNameIn(error.message) : undefined;
    if (name === undefined || name in globalThis) throw error;
    tell('warn', `item ${job.index}: ${name} is not defined; it was read as undefined`);
    Reflect.set(globalThis, name, undefined);
    undoChanges();
    return leniently(evaluate);
  }
}

function undefinedNameIn(message: string): string | undefined {
  return /^'(.+)' is not defined$/.exec(message)?.[1];
}

function encode(value: unknown): string {
  if (value instanceof Promise) throw failure('the result is a promise; only a Code step can wait');
  if (typeof value === 'function') throw failure('the result is a function; add () to call it');
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  // A date that could not be read says so, where JSON would give null.
  return `[${stringify(isDateTime(value) && !value.isValid ? String(value) : value) ?? ''}]`;
}
