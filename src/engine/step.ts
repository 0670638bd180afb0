// What a type of step is, and what the engine offers it.
//
// A step that has not finished runs again from its top after a wait or a crash. Whatever it does through the context
// is remembered, so it must ask for the same things in the same order, and do nothing to the world by other means.
import type { z } from 'zod';
import type { StepDeclaration } from '../workflow/declaration.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import type { Scope } from './expressions.ts';
import type { FinishedRun, Item, NewItem } from './item.ts';
import type { ChildResult, Safety } from './journal.ts';
import type { PlannedStep } from './plan.ts';
import type { Outcome, Work } from './ports.ts';
import type { Use } from './tools.ts';

/** The items for each output. */
export type Outputs = (readonly NewItem[])[];

/** An item for the first output, or for the one that `to` numbers. */
export type Emitted = NewItem | { to: number; item: NewItem };
export type Emission = Emitted | Emitted[] | undefined;

export interface Action {
  /** Tells it from the item's other actions, in ASCII, where their order may differ on a replay. Default: its place. */
  name?: string;
  /** With a name: it moves none of the item's other actions from its place. */
  aside?: boolean;
  channel: string;
  /** What shares a breaker and a rate limit: an origin and its credential. */
  destination: string;
  safety: Safety;
  timeoutMs: number;
  request: Json;
  /** Secrets inside the request. */
  secrets?: string[] | undefined;
  /** The step takes a refusal as an answer, so it handles errors itself even under `onError: fail`. */
  acceptsAnyReply?: boolean | undefined;
  verify?: LookUp | undefined;
  /** What a stand-in answers unless a test says otherwise, where the step could do nothing with `{}`. */
  sample?: (() => Json) | undefined;
  work?: Work | undefined;
  /**
   * A read that is paid for, such as a turn of a model. The disk has what led to it before it is sent, and its reply
   * is committed at once. What it shares with the item's last costly action is journaled only once.
   */
  costly?: boolean | undefined;
}

/** A read, on the action's own channel, that shows whether the action was applied. */
export interface LookUp {
  request: Json;
  /** Gives the body to go on with if it was applied, and undefined if not. Throws when the outcome proves nothing. */
  judge(outcome: Outcome, key: string): Promise<{ body: Json } | undefined>;
  /** It is a connector's and not the workflow's own, so a drill has nothing to find out about it, and may vouch. */
  builtIn?: true;
}

export interface StepContext<Options = Record<string, unknown>> extends Scope {
  /** The options as they are written. */
  readonly written: JsonObject;
  /** This step's earlier runs in this execution. */
  readonly earlierRuns: readonly FinishedRun[];
  /** The step has `onError: continue` or `branch`. */
  readonly handlesErrors: boolean;
  /** Set it to leave a small value for the next run, as that finds it in `earlierRuns`. */
  state: Json | undefined;
  /**
   * The last run asked for this one with `runAgain`. It has the same items, and evaluates no options. For a loop, what
   * came back from the round follows in `inputs`.
   */
  readonly continues: boolean;
  /** Lets the step put items out before it is done: it runs again after this run, ahead of any new items. */
  runAgain(): void;
  /** Whether a step that follows a loop's output leads back to the loop. */
  hasWayBack(): boolean;
  /** Whether any step follows this output. */
  isFollowed(output: number): boolean;
  /** The options for an item, the first by default. Throws if one of its expressions failed. */
  options(item?: number): Options;
  /** Evaluates one of the declaration's `deferred` fields. */
  evaluate(field: string, item: number, extra?: JsonObject): Promise<Json | undefined>;
  /** Works through the items in order, sets each result's `from`, and applies `onError` item by item. */
  each(
    work: (item: Item, options: Options, index: number) => Emission | Promise<Emission>,
    concurrency?: number,
  ): Promise<Outputs>;
  /** The one way to affect the outside world. Gives the reply, or throws with any last reply in `failure.details`. */
  act(item: number, action: Action): Promise<Json>;
  /** Makes a value once and gives the same one when the step runs again. */
  remember<T extends Json>(name: string, make: () => T): T;
  /** What `remember` has made under this name, if anything. */
  recall(name: string): Json | undefined;
  /** Waits at no cost. Work out `time` inside `remember`. */
  sleepUntil(time: number): Promise<void>;
  /** Waits for a signal of this name, past the first `skip` of them; undefined if `until` comes first. */
  signal(name: string, until?: number, skip?: number): Promise<{ payload: Json } | undefined>;
  /** From now on the journal is encrypted, and these are masked wherever the execution is shown. */
  conceal(secrets: readonly string[]): void;
  /** Starts a published workflow once for each `name`. With `wait`, gives its result, or throws if it fails. */
  call(request: {
    name: string;
    workflowId: string;
    items: readonly NewItem[];
    wait: boolean;
  }): Promise<ChildResult | undefined>;
  /** Runs a step that is a tool, once for each `name`. Gives its items, or throws its failure. */
  use(item: number, use: Use): Promise<NewItem[]>;
  toolNamed(step: string): PlannedStep;
  /** The workflow's owner and deputy. */
  owners(): string[];
  /** Lets a search find the execution by this value. */
  label(name: string, value: string): void;
  /** Answers the waiting caller, if nothing has yet. */
  answer(answer: Json, secrets?: string[]): Promise<void>;
}

export interface StepType<Schema extends z.ZodObject = z.ZodObject> extends StepDeclaration<Schema> {
  /** `first` evaluates the options for the first item only. Default: for each item. */
  evaluates?: 'each' | 'first';
  /** It reads the files of its items into memory, so room is kept for them before it begins. */
  readsFiles?: true;
  /** The inputs without which the step does not run. Default: any one will do. */
  requiredInputs?(written: JsonObject): number[];
  /** For a step that a resume URL ends the wait of: what follows that URL, which may be nothing. */
  resumeSuffix?(written: JsonObject): string | undefined;
  /** Makes it a loop: `runAgain` waits until the steps that follow this output have run. */
  loopOutput?: number;
  /**
   * Makes it a join of branches. With `all` it lacks an input only when nothing else in the execution can run. With
   * `taken` it waits for as long as items are on a way that leads to an empty input and to no filled one.
   */
  awaits?(written: JsonObject): 'all' | 'taken';
  run(context: StepContext<z.output<Schema>>): Outputs | Promise<Outputs>;
}
