import type { MasarError } from '../workflow/error.ts';
import type { JsonObject } from '../workflow/json.ts';
import type { Language } from '../workflow/languages/language.ts';
import type { Batch, FinishedRun, Item } from './item.ts';

/** What the expressions and code of one run of a step can see. */
export interface Scope {
  readonly workflow: {
    readonly id: string;
    readonly name: string;
    readonly timezone: string;
    /** How long its executions are kept. */
    readonly retention?: number;
    readonly monthFirst?: boolean;
    /** Most errors in expressions give an empty value and a line in the log, instead of failing the step. */
    readonly swallowExpressionErrors: boolean;
  };
  readonly execution: { readonly id: string; readonly mode: 'production' | 'test' };
  readonly step: string;
  readonly run: number;
  readonly inputs: readonly (Batch | undefined)[];
  /** The items that the step works on: those of its first input that received any. */
  readonly items: readonly Item[];
  /** The finished runs of a step or trigger, oldest first; undefined when the workflow has none of that name. */
  runsOf(step: string): readonly FinishedRun[] | undefined;
  /** Every finished run of the execution, oldest first. */
  readonly finishedRuns?: readonly FinishedRun[];
  /** The output of `step` through which the running step is reached; 0 when it is not reached from there. */
  outputLeadingHere(step: string): number;
  /** For a run of a tool: what the model passed. */
  readonly toolArguments?: JsonObject | undefined;
  /** Instance variables. */
  variables(): Readonly<Record<string, string>>;
  /** The address that resumes this execution when it waits for a call. */
  resumeUrl(): string;
  now(): number;
  /** Adds a line to the execution's log. */
  log(level: 'info' | 'warn' | 'error', message: string): void;
}

/** The filled-in copy of a template for one item, or why there is none; the error names the field and the item. */
export type Filled = JsonObject | MasarError;

/** A tree of options whose strings may hold `{{ }}`. */
export interface Template {
  /**
   * Fills the tree in once for each index into `scope.items`. A string that is one whole expression keeps the value's
   * type. Results are plain JSON, except that an expression may leave `undefined`; they may share parts with the items.
   * `extra` adds variables, such as `$response`. Answers without a promise when no expression needs the sandbox.
   */
  fill(scope: Scope, indexes: readonly number[], extra?: JsonObject): Filled[] | Promise<Filled[]>;
}

export interface Expressions {
  compile(tree: JsonObject, rules?: TemplateRules): Template;
}

export interface TemplateRules {
  /** Values among the text of a field that has a language are written so that they stay text. */
  languageOf?: (field: string) => Language | undefined;
  /** To pass on a field whose name is a slip for another's is an error. */
  checksSpelling?: boolean | undefined;
}
