import type { z } from 'zod';
import type { Declaration } from '../workflow/declaration.ts';
import { MasarError } from '../workflow/error.ts';
import { explain, fieldOf } from '../workflow/issues.ts';
import { formatPath, isObject, type Json, type JsonObject, type Path, stringsIn, valueAt } from '../workflow/json.ts';
import { USUAL_LANGUAGES } from '../workflow/languages/index.ts';
import type { Language } from '../workflow/languages/language.ts';
import { isTemplate } from '../workflow/template.ts';
import type { Expressions, Filled, Scope, Template } from './expressions.ts';

export type Values = Record<string, unknown>;

interface Layout {
  fields: [name: string, schema: z.ZodType, isRequired: boolean][];
  defaults: Values;
  deferred: [field: string, path: string[]][];
}

/** Worked out once for each type, since a workflow in code makes options for every step of every execution. */
const layouts = new WeakMap<z.ZodObject, Layout>();

function layoutOf({ options, deferred = [] }: Declaration): Layout {
  let layout = layouts.get(options);
  if (!layout) {
    const empty = Object.entries<z.ZodType>(options.shape).map(
      ([name, schema]) => [name, schema, schema.safeParse(undefined)] as const,
    );
    layout = {
      fields: empty.map(([name, schema, { success }]) => [name, schema, !success]),
      defaults: Object.fromEntries(empty.map(([name, , { data }]) => [name, data])),
      deferred: deferred.map((field) => [field, field.split('.')]),
    };
    layouts.set(options, layout);
  }
  return layout;
}

const EMPTY_FILTER =
  'the expression gave no value, so the filter would let everything through; if that is meant, set `settings.optionalFilters`';

function isNothing(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value === undefined || (typeof value === 'object' && Object.values(value ?? {}).every(isNothing));
}

/** The options of one step or trigger. What holds no expression is validated once; the rest for each item. */
export class Options {
  readonly written: JsonObject;
  /** The options that hold no expression, with their defaults. */
  readonly fixed: Values;
  private readonly changing: [name: string, schema: z.ZodType, neverEmpty: boolean][] = [];
  /** The places of the expressions in filters. */
  private readonly filters: Path[] = [];
  private readonly template: Template | undefined;
  private readonly deferred = new Map<string, Template>();

  constructor(
    written: JsonObject,
    declaration: Declaration,
    expressions: Expressions,
    { verbatimValues = false, checksSpelling = false, optionalFilters = false } = {},
  ) {
    this.written = written;
    const languageOf = (field: string): Language | undefined =>
      verbatimValues ? undefined : (declaration.languageOf?.(field, written) ?? USUAL_LANGUAGES.get(field));
    const { fields, defaults, deferred } = layoutOf(declaration);
    let upFront = written;
    for (const [field, path] of deferred) {
      if (valueAt(upFront, path) === undefined) continue;
      if (upFront === written) upFront = structuredClone(written);
      const [holder, key] = [valueAt(upFront, path.slice(0, -1)), String(path.at(-1))];
      if (!isObject(holder) || holder[key] === undefined) continue;
      this.deferred.set(field, expressions.compile({ [field]: holder[key] }, { languageOf }));
      delete holder[key];
    }
    const tree: JsonObject = {};
    this.fixed = { ...defaults };
    for (const [name, schema, isRequired] of fields) {
      const value = upFront[name];
      if (value === undefined && !isRequired) continue;
      if (
        value !== undefined &&
        !declaration.literal?.includes(name) &&
        [...stringsIn(value)].some(([text]) => isTemplate(text))
      ) {
        tree[name] = value;
        this.changing.push([name, schema, declaration.neverEmpty?.includes(name) ?? false]);
        if (!optionalFilters && declaration.narrowedBy?.includes(name))
          for (const [text, path] of stringsIn({ [name]: value })) if (isTemplate(text)) this.filters.push(path);
      } else {
        this.fixed[name] = schema.parse(value);
      }
    }
    const rules = { languageOf, checksSpelling };
    this.template = this.changing.length > 0 ? expressions.compile(tree, rules) : undefined;
  }

  /** Evaluates the expressions for the first `count` items, crossing to the sandbox at most once. */
  fill(scope: Scope, count: number, extra?: JsonObject): Filled[] | Promise<Filled[]> {
    if (!this.template) return [];
    const indexes: number[] = [];
    for (let index = 0; index < count; index++) indexes.push(index);
    return this.template.fill(scope, indexes, extra);
  }

  /** The validated options for one item, from what `fill` gave for it. */
  valuesFrom(filled: Filled | undefined, item: number): Values {
    if (!this.template) return this.fixed;
    if (filled instanceof MasarError) throw filled;
    for (const path of this.filters)
      if (isNothing(valueAt(filled, path)))
        throw new MasarError('empty-option', EMPTY_FILTER, { field: formatPath(path), item });
    const values = { ...this.fixed };
    for (const [name, schema, neverEmpty] of this.changing) {
      const value = filled?.[name];
      if (neverEmpty && (value ?? '') === '')
        throw new MasarError('empty-option', 'the expression gave no value', { field: name, item });
      const parsed = schema.safeParse(value);
      if (!parsed.success) {
        const [issue = { path: [name], message: 'not valid' }] = explain(parsed.error.issues, filled, undefined, [
          name,
        ]);
        throw new MasarError('bad-option', issue.message, { field: fieldOf(issue), item });
      }
      values[name] = parsed.data;
    }
    return values;
  }

  /** Evaluates a deferred field; undefined when the workflow does not set it. */
  async evaluate(field: string, scope: Scope, item: number, extra?: JsonObject): Promise<Json | undefined> {
    const [filled] = (await this.deferred.get(field)?.fill(scope, [item], extra)) ?? [];
    if (filled instanceof MasarError) throw filled;
    return filled?.[field];
  }
}
