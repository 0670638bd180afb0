import type { z } from 'zod';
import type { Effect } from './effect.ts';
import { type JsonObject, stringsIn } from './json.ts';
import type { LanguageOf } from './languages/language.ts';
import type { Formula } from './template.ts';

/** Something that keeps a workflow from being stored or published. */
export interface Problem {
  message: string;
  /** Which one, in a file that holds several. */
  workflow?: string;
  step?: string;
  field?: string;
}

/** One type of step or trigger. Validation, the JSON Schema and the reference pages are all made from it. */
export interface Declaration<Schema extends z.ZodObject = z.ZodObject> {
  type: string;
  summary: string;
  options: Schema;
  /** Options in which `{{ }}` is plain text, such as source code. */
  literal?: readonly string[];
  /** Dotted paths of optional fields that the step evaluates itself, once it has the variables that they need. */
  deferred?: readonly string[];
  /** Optional options whose expression must give a value, since without one the step would do something else. */
  neverEmpty?: readonly string[];
  /** The filters of a read. Each expression in them must give a value, since without one it would find more. */
  narrowedBy?: readonly string[];
  /** For options that are markup or a query. `url`, `html` and `jsonText` are known without it. */
  languageOf?: LanguageOf | undefined;
  /** Rules that span several options. It sees them as written: no defaults, and expressions not evaluated. */
  check?(written: JsonObject, whole: Readonly<Record<string, unknown>>): Problem[];
  /** Mistakes in source code among the options. They weigh as much as mistakes in expressions. */
  checkCode?(written: JsonObject, hasStep: (name: string) => boolean): Problem[];
  /** What that source code needs and Masar does not have. */
  lacks?(written: JsonObject): Problem[];
}

export interface StepDeclaration<Schema extends z.ZodObject = z.ZodObject> extends Declaration<Schema> {
  /** The type of trigger without which nobody would see what the step shows. */
  needsTrigger?: string;
  /** Default: one. */
  inputs?(written: JsonObject): number;
  /** The names of the outputs. Default: one, named `main`. */
  outputs?(written: JsonObject): string[];
  /** Outputs that some step must follow, since what leaves by them must not end in silence. */
  heededOutputs?(written: JsonObject): string[];
  /** For a loop that lists the steps of its rounds, instead of taking all that follow it. */
  body?(written: JsonObject): string[];
  /** The names of the steps that it may use as tools. */
  tools?(written: JsonObject): string[];
  /**
   * It is many tools. Used with no arguments it gives an item for each: `name`, `description`, `inputSchema` and
   * `readOnly`. Used with `name` and `arguments` it runs one.
   */
  toolbox?: boolean;
  /** For a step that acts. The register, the review and the editor's "if its reply is lost" are made from it. */
  effect?(written: JsonObject): Effect | undefined;
  /** What it makes a field of its items from, if it sets that field. The review follows idempotency keys by it. */
  formulaFor?(written: JsonObject, field: string): Formula | undefined;
}

export interface TriggerDeclaration<Schema extends z.ZodObject = z.ZodObject> extends Declaration<Schema> {
  /** What the trigger needs to itself among all published workflows, such as `POST /webhook/orders`. */
  claims?(written: JsonObject): string[];
  /** What a sub-workflow starts from, given what its caller sends. Throws for items that it does not take. */
  admit?(written: JsonObject, items: JsonObject[]): JsonObject[];
  /** What a person must do at another service before events can come. */
  setup?(written: JsonObject, baseUrl: string): string | undefined;
  outputs?(written: JsonObject): string[];
}

export interface Catalog<Step extends StepDeclaration = StepDeclaration> {
  steps: ReadonlyMap<string, Step>;
  triggers: ReadonlyMap<string, TriggerDeclaration>;
  /** By name, the families of types, such as connectors. Their types are in the maps only after `load`. */
  families: ReadonlyMap<string, unknown>;
  /** It checks a part of a workflow, which may end anywhere. */
  looseEnds?: boolean;
  /** Loads the families of these types. Default: every family. */
  load(types?: Iterable<string>): Promise<void>;
}

export function familyOf(type: string): string {
  return type.replace(/\..*/, '');
}

/** The types that a document names, however deep, so that those of an agent's tools count too. It may be unchecked. */
export function typesIn(document: unknown): string[] {
  return [...new Set([...stringsIn(document)].flatMap(([text, path]) => (path.at(-1) === 'type' ? text : [])))];
}
