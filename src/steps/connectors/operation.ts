import { z } from 'zod';
import type { FileHandle, Files, Item } from '../../engine/item.ts';
import type { Safety } from '../../engine/journal.ts';
import type { StepContext } from '../../engine/step.ts';
import type { StepDeclaration } from '../../workflow/declaration.ts';
import type { MasarError } from '../../workflow/error.ts';
import type { Values } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import type { Services } from '../define.ts';
import type { Client } from './client.ts';
import type { Listing } from './paging.ts';
import type { Request, Sparse } from './service.ts';

/** An item with files, among the results of an operation. */
export class WithFiles {
  readonly json: Sparse;
  readonly files: Files | undefined;

  constructor(json: Sparse, files: Files | undefined) {
    this.json = json;
    this.files = files;
  }
}

/** An item for one of the operation's `outputs`, by number. */
export class Routed extends WithFiles {
  readonly output: number;

  constructor(output: number, json: Sparse, files?: Files) {
    super(json, files);
    this.output = output;
  }
}

/** The JSON of one item, or of several. Undefined puts out none. */
export type Result = Sparse | WithFiles | readonly (Sparse | WithFiles)[];

/** What an operation works with for one item. */
export interface Call {
  api: Client;
  item: Item;
  index: number;
  context: StepContext;
  services: Services;
  /** One of the item's files; with no name, its only one, or `data`. Throws if there is none. */
  file(name?: string): FileHandle;
}

interface Common<Shape extends z.ZodRawShape>
  extends Pick<
    StepDeclaration,
    'summary' | 'literal' | 'neverEmpty' | 'narrowedBy' | 'languageOf' | 'check' | 'outputs' | 'heededOutputs'
  > {
  /**
   * What a second send of its requests would do. `read`: it changes nothing. `repeatable`: no more than the first did.
   * `keyed`: nothing, since the service honours the action's key. `once`: it would happen twice.
   */
  safety: Safety;
  /** Its writes have a `verify`. The review and the editor cannot see that in a request, which is made at run time. */
  looksUp?: boolean | ((written: JsonObject) => boolean);
  /** Beside `credential` and `timeout`, which every operation has. */
  options: Shape;
  /** How many items it works on at once. Default: one. */
  atOnce?: number;
}

/** One request for each item. */
interface Single<Options> {
  request(options: Options, call: Call): Request;
  /** The reply is a page of a list, each entry becomes an item, and the step gains the option `limit`. */
  list?: Omit<Listing, 'limit'>;
  /** Reshapes the reply, or each entry of the list. */
  output?(body: never, options: Options): Result;
}

/** Any number of requests for each item. After a crash it runs again, and must ask for the same in the same order. */
interface Scripted<Options> {
  run(options: Options, call: Call): Promise<Result>;
}

type Entry<Options> = { options: Options; item: Item };
export type Entries<Options> = [Entry<Options>, ...Entry<Options>[]];

/** Items that the service takes together. They succeed or fail together. */
interface Batched<Options> {
  /** Items go together when this and their credential are equal. To throw fails the one item, before anything is sent. */
  together(options: Options, item: Item): Sparse;
  /** The most in one batch. */
  most: number;
  /** Gives a result for each entry, or its own error. `call` is that of the first. */
  runBatch(entries: Entries<Options>, call: Call): Promise<(Result | MasarError)[]>;
}

export type Operation<Shape extends z.ZodRawShape = z.ZodRawShape> = Common<Shape> &
  (Single<Values<Shape>> | Scripted<Values<Shape>> | Batched<Values<Shape>>);

/** Gives an operation's functions the types of its options. */
export function operation<Shape extends z.ZodRawShape>(declared: Operation<Shape>): Operation {
  return declared as Operation;
}

// An expression often gives a number as text.
export const count = z.coerce.number<number>('expected a whole number').int();
export const limit = count.min(1).optional().describe('The most to fetch. Default: all.');
