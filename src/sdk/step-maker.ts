// `step`: turns each call of the function into a request to the conductor, and each ending back into a value.

import { crc32 } from 'node:zlib';
import type { Conductor, Request } from '../engine/conductor.ts';
import { COMPENSATES, type StepEntry } from '../engine/journal.ts';
import type { Outputs, StepContext } from '../engine/step.ts';
import type { StepRun } from '../engine/step-run.ts';
import { signedUrl } from '../steps/signed-url.ts';
import type { Watch } from '../steps/tasks/ask.ts';
import { idOf, type Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { actionFor, type FunctionAction } from './action.ts';
import type { Planner } from './built-in.ts';
import { customOf } from './custom.ts';
import type { StepSettings } from './declared.ts';
import { StepError } from './errors.ts';
import { Pending } from './pending.ts';
import { BARE, planStep } from './planning.ts';
import type { StepType } from './step-type.ts';
import type { AskOptions, Decision, Moment, Notice, RunOptions, StepResult } from './steps.ts';
import { asItem, type Item, stored } from './values.ts';
import { awaitSignal, followTask, sleep } from './waits.ts';
import type { CodedWorkflow } from './workflow.ts';

type Ended = { outputs: Item[][]; state?: Json | undefined };
type Target = CodedWorkflow | string;

const WHOLE = { split: false };

/** Users see it as `Steps`, which has the exact types. */
export class StepMaker {
  readonly compensations: (() => unknown)[] = [];
  private readonly root: StepRun;
  private readonly conductor: Conductor;
  private readonly planner: Planner;
  private readonly failures: [Pending<unknown>, StepError][] = [];
  /** How many signals of each name are used up, and how often each name has been remembered. */
  private readonly signals = new Map<string, number>();
  private readonly memories = new Map<string, number>();

  constructor(root: StepRun, conductor: Conductor, planner: Planner) {
    this.root = root;
    this.conductor = conductor;
    this.planner = planner;
  }

  /** Gives, once, the failure of a step that the function never awaited. */
  takeUnheeded(): StepError | undefined {
    return this.failures.splice(0).find(([{ heeded }]) => !heeded)?.[1];
  }

  run(name: string, ...rest: [RunOptions<unknown, unknown>, FunctionAction['run']] | [FunctionAction['run']]) {
    const [options, run] = rest.length === 1 ? [{}, rest[0]] : rest;
    if (typeof run !== 'function') throw new TypeError(`step "${name}": write step.run(name, options, function)`);
    const { credential, destination = `${this.root.workflow.id} ${name}`, retry, settleWithin } = options;
    const given = JSON.stringify(options.input) ?? 'null';
    const work = async (context: StepRun): Promise<Outputs> => {
      const request = { step: name, run: context.run, input: JSON.parse(given), credential };
      const reply = await context.act(0, actionFor({ ...options, request, destination, run }, this.planner.services));
      if (!isObject(reply)) context.state = 'data';
      return [[{ json: asItem(reply) }]];
    };
    const request = { ...own(name, 'function', work, { retry, settleWithin }), print: printOf(given) };
    return this.request(request, (ended) => (ended.state ? (firstOf(ended)?.data ?? null) : firstOf(ended)));
  }

  http(name: string, options: JsonObject): Promise<unknown> {
    if (options.pages) throw new MasarError('bad-option', "fetch pages with step.use(name, 'http', …)", { step: name });
    // Each element of a list in the reply is an item, unless it is asked for whole.
    const reply = isObject(options.reply) ? { ...options.reply, split: false } : (options.reply ?? WHOLE);
    return this.request(this.typed(name, 'http', { ...options, reply }, []), firstOf);
  }

  use(name: string, type: string | StepType, options: JsonObject = {}, ...inputs: Item[][]): Promise<unknown> {
    if (!inputs.every((items) => Array.isArray(items) && items.every((item) => isObject(item?.json))))
      throw new MasarError('bad-option', 'each input is a list of items, such as [{ json: { id: 1 } }]', {
        step: name,
      });
    const written = stored(options) as JsonObject;
    return this.request(this.typed(name, type, written, inputs), ({ outputs }): StepResult<JsonObject> => {
      const step = typeof type === 'string' ? this.planner.catalog.steps.get(type) : undefined;
      const names = (!customOf(step) && step?.outputs?.(written)) || ['main'];
      const taken = outputs.findIndex((items) => items.length > 0);
      const items = outputs[taken] ?? [];
      const byName = Object.fromEntries(names.map((each, index) => [each, outputs[index] ?? []]));
      return { json: items[0]?.json, items, output: names[taken], outputs: byName };
    });
  }

  sleep(name: string, until: Moment): Promise<void> {
    return this.request({ ...own(name, 'sleep', (context) => sleep(context, until)), onlyWaits: true }, () => {});
  }

  signal(name: string, options: Parameters<typeof awaitSignal>[2] = {}): Promise<unknown> {
    const used = this.signals.get(name) ?? 0;
    const request = { ...own(name, 'signal', (context) => awaitSignal(context, used, options)), onlyWaits: true };
    return this.request(request, (ended) => {
      this.signals.set(name, Math.max(Number(ended.state), this.signals.get(name) ?? 0));
      return firstOf(ended)?.payload;
    });
  }

  signalUrl(name: string): string {
    const url = signedUrl(this.planner.services, 'signal', [
      this.root.live.id,
      Buffer.from(name).toString('base64url'),
    ]);
    // Whoever may read the record must not thereby be able to send the signal.
    this.root.conceal([url.slice(url.lastIndexOf('.') + 1)]);
    return url;
  }

  ask(name: string, { notify, ...request }: AskOptions): Promise<Decision | undefined> {
    const follow = async (next: Parameters<typeof followTask>[2]): Promise<Decision | undefined> => {
      const round = own(name, 'task', (context) => followTask(context, this.planner.services, next));
      const { outputs, state } = await this.request({ ...round, onlyWaits: true }, (ended) => ended);
      const [items = []] = outputs;
      if (!state)
        return items[0]?.json.timedOut ? undefined : ({ ...items[0]?.json, files: items[0]?.files } as Decision);
      for (const { json } of items) await notify?.(json as unknown as Notice);
      return follow({ watch: state as Watch });
    };
    return this.watch(follow({ request: stored(request) as JsonObject }));
  }

  call(name: string, target: Target, input: object = {}): Promise<unknown> {
    const read = (ended: Ended): unknown =>
      typeof target === 'string' ? ended.outputs[0]?.map(({ json }) => json) : firstOf(ended);
    return this.request(calling(name, target, input, true), read);
  }

  start(name: string, target: Target, input: object = {}): Promise<void> {
    return this.request(calling(name, target, input, false), () => {});
  }

  compensate(undo: () => unknown): void {
    if (typeof undo !== 'function') throw new TypeError('write step.compensate(() => step.run(…))');
    this.compensations.push(undo);
    this.noteCompensations();
  }

  /** Whoever cancels the execution has only its journal to go by. */
  noteCompensations(): void {
    const { recorder, halted } = this.root.live;
    if (!halted && !recorder.history.notes.has(COMPENSATES))
      recorder.record({ type: 'note', at: this.root.now(), name: COMPENSATES, value: true });
  }

  remember(name: string, make: () => unknown): Json {
    const count = this.memories.get(name) ?? 0;
    this.memories.set(name, count + 1);
    return this.root.remember(`value/${name}/${count}`, () => {
      const value = make();
      if (value instanceof Promise) throw new TypeError(`"${name}" cannot be remembered, since it waits; use step.run`);
      return stored(value);
    });
  }

  since(change: string): boolean {
    return this.root.remember(`since/${change}`, () => !this.conductor.isCatchingUp);
  }

  log(message: string): void {
    if (!this.conductor.isCatchingUp) this.root.log('info', String(message));
  }

  private typed(step: string, type: string | StepType, options: JsonObject, inputs: Item[][]): Request {
    const { retry, repeatable, settleWithin, ...meant } = options;
    const text = JSON.stringify([meant, inputs]);
    const [written, items] = JSON.parse(text) as [JsonObject, Item[][]];
    const settings = { retry, repeatable, settleWithin } as StepSettings;
    return {
      step,
      kind: typeof type === 'string' ? type : type.type,
      print: printOf(text),
      inputs: items.length > 0 ? items : undefined,
      prepare: () => this.planner.plan(step, type, { written, settings }),
    };
  }

  private request<T>(request: Request, read: (ended: Ended) => T): Promise<T> {
    const { step } = request;
    if (typeof step !== 'string' || step === '' || step.length > limits.nameLength)
      throw new TypeError(`a step's first argument is its name, of up to ${limits.nameLength} characters`);
    if (this.root.live.plan.edgesFrom.has(step))
      throw new MasarError('bad-option', 'a trigger, or the function itself, has this name', { step });
    const ended = new Promise<T>((resolve, reject) =>
      this.conductor.ask(request, (ending) =>
        ending.type === 'throw' ? reject(new StepError(ending.failure)) : resolve(read(ending as StepEntry & Ended)),
      ),
    );
    return this.watch(ended);
  }

  private watch<T>(promise: Promise<T>): Promise<T> {
    return new Pending(promise, (pending, error) => this.failures.push([pending, error]));
  }
}

/** A step that is none of the catalog's. */
function own(step: string, kind: string, work: (run: StepRun) => Promise<Outputs>, settings?: StepSettings): Request {
  const run = work as (context: StepContext) => Promise<Outputs>;
  return { step, kind, prepare: () => planStep(step, { ...BARE, type: kind, run }, settings) };
}

function calling(name: string, target: Target, input: object, wait: boolean): Request {
  const workflowId = typeof target === 'string' ? target : idOf(target.options as unknown as Workflow);
  const items = [{ json: asItem(stored(input)) }];
  const work = async (context: StepRun): Promise<Outputs> => {
    const result = await context.call({ name: 'all', workflowId, items: context.items, wait });
    return [result?.items.map(({ json, files }) => ({ json, files })) ?? []];
  };
  return {
    ...own(name, 'sub-workflow', work),
    inputs: [items],
    print: printOf(JSON.stringify([workflowId, items, wait])),
  };
}

function firstOf({ outputs }: Ended): JsonObject | undefined {
  return outputs[0]?.[0]?.json;
}

/** It has only to show an honest change, so a checksum will do. */
function printOf(text: string): string {
  return crc32(text).toString(36);
}
