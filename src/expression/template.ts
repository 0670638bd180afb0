import type { Filled, Scope, Template, TemplateRules } from '../engine/expressions.ts';
import { mapInTurns } from '../engine/turns.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { formatPath, isObject, type Json, type JsonObject, type Path } from '../workflow/json.ts';
import type { Write } from '../workflow/languages/language.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { roomAfter } from '../workflow/size.ts';
import { insideRaw, isTemplate, quoteExpression, splitTemplate } from '../workflow/template.ts';
import { handedOver } from './fast/values.ts';
import { markPassedOn } from './passed-on.ts';
import { createSlot, type Slot } from './slot.ts';
import { writersFor } from './writers.ts';

/** One expression to evaluate for one item. */
export type Task = [slot: number, index: number];

/** Evaluates tasks in the sandbox, giving a value or an error for each. */
export type Evaluate = (scope: Scope, tasks: Task[], extra: JsonObject | undefined) => Promise<unknown[]>;

/** Puts the values of an item's slots into a copy of the tree. */
type Build = (values: unknown[]) => unknown;

export function compileTemplate(
  tree: JsonObject,
  inSandbox: (slots: Slot[]) => Evaluate,
  rules: TemplateRules = {},
): Template {
  const slots: Slot[] = [];
  let build: Build;
  try {
    build = compileTree(tree, [], (text, field) => compileText(text, field, slots, rules)) ?? (() => tree);
  } catch (error) {
    if (!(error instanceof MasarError)) throw error;
    return { fill: (_, indexes) => indexes.map((item) => MasarError.from({ ...error.failure, item })) };
  }
  const evaluate = inSandbox(slots);

  function finish(scope: Scope, index: number, values: unknown[]): Filled {
    for (let at = 0; at < values.length; at++) {
      const { field, source, inText, write } = slots[at] as Slot;
      if (write && typeof values[at] === 'string') values[at] = attempt(write, values[at] as string);
      const error = values[at];
      if (!(error instanceof Error)) continue;
      const message = `${messageOf(error)} in ${quoteExpression(source)}`;
      // A reference that cannot be resolved, or a limit, fails the step even where other errors are swallowed.
      if (error instanceof MasarError) return new MasarError(error.code, message, { field, item: index });
      if (!scope.workflow.swallowExpressionErrors)
        return new MasarError('expression-failed', message, { field, item: index });
      scope.log('warn', `field ${field}, item ${index}: ${message}; it was left empty`);
      values[at] = inText ? '' : undefined;
    }
    return build(values) as JsonObject;
  }

  return {
    fill(scope, indexes, extra) {
      const tasks: Task[] = [];
      const given = { extra, now: scope.now() };
      let room: number = limits.executionBytes;
      const evaluated = mapInTurns(indexes, (index) =>
        slots.map(({ fast, copies, write }, at) => {
          if (room < 0) return undefined;
          try {
            const value = fast ? fast(scope, index, given) : handedOver;
            if (copies || write) room = roomAfter(value, room);
            if (value !== handedOver) return value;
          } catch (error) {
            if (error !== handedOver) return error;
          }
          tasks.push([at, index]);
          return handedOver;
        }),
      );
      const finishAll = (rows: unknown[][]): Filled[] | Promise<Filled[]> =>
        mapInTurns(rows, (values, row) => finish(scope, indexes[row] as number, values));
      const complete = (rows: unknown[][]): Filled[] | Promise<Filled[]> => {
        if (room < 0) return new Array(indexes.length).fill(tooMuch());
        return tasks.length === 0
          ? finishAll(rows)
          : evaluate(scope, tasks, extra).then((results) => {
              let next = 0;
              for (const values of rows)
                for (let at = 0; at < values.length; at++) if (values[at] === handedOver) values[at] = results[next++];
              return finishAll(rows);
            });
      };
      return evaluated instanceof Promise ? evaluated.then(complete) : complete(evaluated);
    },
  };
}

/** Undefined for a part of the tree that holds no expression, which every copy then shares. */
function compileTree(node: Json, path: Path, compile: (text: string, field: string) => Build): Build | undefined {
  if (typeof node === 'string') return isTemplate(node) ? compile(node, formatPath(path)) : undefined;
  if (typeof node !== 'object' || node === null) return undefined;
  const changing = Object.entries(node).flatMap(([key, child]) => {
    const build = compileTree(child, [...path, isObject(node) ? key : Number(key)], compile);
    return build ? [{ key, build }] : [];
  });
  if (changing.length === 0) return undefined;
  return (values) => {
    // The copy already owns each key, so even `__proto__` is assigned as plain data.
    const copy = (Array.isArray(node) ? [...node] : { ...node }) as Record<string, unknown>;
    for (const { key, build } of changing) copy[key] = build(values);
    return copy;
  };
}

function compileText(text: string, field: string, slots: Slot[], rules: TemplateRules): Build {
  const language = rules.languageOf?.(field);
  const parts = splitTemplate(text);
  const writers = language ? writersFor(parts, language) : [];
  const pieces = parts.map((part) => {
    if (part.kind === 'broken') throw new MasarError('expression-syntax', part.syntaxError, { field });
    if (part.kind === 'literal') return part.text;
    const expression = insideRaw(part) ?? part;
    if (rules.checksSpelling) markPassedOn(expression.tree);
    return slots.push({ ...createSlot(expression, field, parts.length > 1), write: writers.shift() }) - 1;
  });
  const [only] = pieces;
  if (pieces.length === 1 && typeof only === 'number') return (values) => values[only];
  return (values) => {
    let filled = '';
    for (const piece of pieces) filled += typeof piece === 'number' ? values[piece] : piece;
    return filled;
  };
}

function tooMuch(): MasarError {
  return new MasarError(
    'too-large',
    `for all the items together, its expressions give more than ${limitOf('executionBytes', 'bytes')}`,
  );
}

function attempt(write: Write, text: string): unknown {
  try {
    return write(text);
  } catch (error) {
    return error;
  }
}
