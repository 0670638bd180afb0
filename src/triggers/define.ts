import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { z } from 'zod';
import type { Engine } from '../engine/engine.ts';
import type { submit, TriggerEvent } from '../engine/intake.ts';
import type { Options } from '../engine/options.ts';
import type { Plan } from '../engine/plan.ts';
import type { Services } from '../steps/define.ts';
import type { TriggerStore } from '../store/triggers/store.ts';
import type { TriggerDeclaration } from '../workflow/declaration.ts';
import { optionsOf, type TriggerDefinition, triggerFields } from '../workflow/definition.ts';
import type { JsonObject } from '../workflow/json.ts';
import type { Timetable } from './schedule/timetable.ts';

export interface Call {
  method: string;
  /** The path and query as they came. */
  url: string;
  headers: IncomingHttpHeaders;
  params: Record<string, string>;
  query: JsonObject;
  /** The bytes as they came, still compressed. */
  body: Buffer;
  /** The limit on them, which also holds once they are decompressed. */
  maxBody: number;
  /** Counts more memory against the call, and throws `unavailable` if there is none. */
  hold?: ((bytes: number) => void) | undefined;
  /** Where the connection comes from. */
  address(): string;
  /** Where the server is reached from outside, with no slash at the end. */
  baseUrl: string;
}

export interface Answer {
  status: number;
  /** Names are in lower case. */
  headers?: Record<string, string | string[]>;
  body?: string | Readable;
}

export interface Route {
  method: string;
  /** From the root, with `:name` for a parameter. */
  path: string;
  /** The sites whose pages may call it; `*` is any. */
  origins?: string[] | undefined;
  /** Set when its trigger is activated. */
  of?: { workflow: string; trigger: string };
  handle(call: Call): Promise<Answer>;
}

/** A trigger of a published workflow. */
export interface ActiveTrigger<Values> {
  name: string;
  plan: Plan;
  /** The options that hold no expression. */
  options: Values;
  /** Evaluates the deferred options for an event. */
  expressions: Options;
  engine: Engine;
  store: TriggerStore;
  /** Set while someone listens for a test event: it takes the event as a test. */
  submitTest?: typeof submit;
}

export interface Activation {
  routes?: Route[];
  /** It is in the middle of a turn. */
  readonly busy?: boolean;
  stop?(): void | Promise<void>;
}

export interface Trigger<Schema extends z.ZodObject = z.ZodObject> extends TriggerDeclaration<Schema> {
  /** Starts listening when the workflow is published, or the server starts. */
  activate?(trigger: ActiveTrigger<z.output<Schema>>, services: Services): Activation;
  /** The item that `masar run --event` starts from. Default: the event itself. */
  itemFor?(event: JsonObject, written: JsonObject, context: { zone: string; now: number }): JsonObject;
  /** For a trigger that looks at a source: a recent entry to test with. It leaves no mark, here or there. */
  sample?(trigger: ActiveTrigger<z.output<Schema>>, services: Services): Promise<TriggerEvent['items']>;
  /** For one that keeps time: when it is expected to fire, or to look at its source. */
  timetable?(written: JsonObject, zone: string): Timetable;
}

/** Gives `activate` the types of the declared options. Expressions are evaluated in deferred options only. */
export function defineTrigger<Schema extends z.ZodObject>(trigger: Trigger<Schema>): Trigger {
  const deferredIn = (name: string): boolean =>
    trigger.deferred?.some((field) => field.split('.')[0] === name) ?? false;
  return { literal: Object.keys(trigger.options.shape).filter((name) => !deferredIn(name)), ...trigger } as Trigger;
}

export function timetableOfTrigger(
  trigger: TriggerDefinition,
  types: ReadonlyMap<string, Trigger>,
  zone: string,
): Timetable | undefined {
  return types.get(trigger.type)?.timetable?.(optionsOf(trigger, triggerFields), zone);
}

export function jsonAnswer(status: number, body: unknown, headers?: Answer['headers']): Answer {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: JSON.stringify(body),
  };
}
