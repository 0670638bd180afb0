import { type Failure, failureOf, isUnavailable, MasarError } from '../workflow/error.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { requireRoomForItems } from '../workflow/size.ts';
import { type Actor, act } from './action.ts';
import { callWorkflow } from './children.ts';
import { outputsAfterError, routeItemError, withErrorsApart, withoutWork } from './error-routing.ts';
import type { Execution } from './execution.ts';
import type { Filled, Scope } from './expressions.ts';
import { givenOutputs } from './given.ts';
import type { Batch, FinishedRun, Item, NewItem } from './item.ts';
import type { ChildResult } from './journal.ts';
import type { Values } from './options.ts';
import { waitOutOutage } from './outage.ts';
import type { PlannedStep } from './plan.ts';
import { weightOfFiles } from './room.ts';
import { mainInput } from './runs.ts';
import type { Action, Emission, Emitted, Outputs, StepContext } from './step.ts';
import { type Use, useTool } from './tools.ts';
import { abandoned } from './waits.ts';
import type { Task } from './walk.ts';

type Work = (item: Item, options: Values, index: number) => Emission | Promise<Emission>;

/** One run of one step: the context that its type works with. */
export class StepRun implements StepContext, Actor {
  readonly live: Execution;
  readonly planned: PlannedStep;
  readonly step: string;
  readonly run: number;
  readonly inputs: readonly (Batch | undefined)[];
  readonly items: readonly Item[];
  readonly handlesErrors: boolean;
  readonly continues: boolean;
  state: Json | undefined;
  again: true | undefined;
  passedOver: true | undefined;
  lanes = 1;
  waiting = 0;
  toolArguments: JsonObject | undefined;
  stopped = false;
  /** For a run of a tool: the run that uses it. */
  private user: StepRun | undefined;
  private filled: Filled[] = [];
  /** How many actions each item has asked for. */
  private readonly calls: number[] = [];

  constructor(live: Execution, { step, run, inputs, continues = false }: Task) {
    this.live = live;
    this.planned = step;
    this.step = step.name;
    this.run = run;
    this.continues = continues;
    this.inputs =
      step.once && !step.disabled
        ? inputs.map((batch, at) =>
            batch && at < step.inputCount ? { ...batch, items: batch.items.slice(0, 1) } : batch,
          )
        : inputs;
    this.items = mainInput(this.inputs)?.items ?? [];
    this.handlesErrors = step.onError !== 'fail' && step.failedItems?.itemByItem !== false;
  }

  async execute(): Promise<Outputs> {
    const { kind, options, disabled, alwaysOutput, onError } = this.planned;
    const given = this.live.recorder.history.start.given?.find(({ step }) => step === this.step);
    if (given) return givenOutputs(this, given);
    if (disabled) return withoutWork(this);
    const { recorder } = this.live;
    const toCome = kind.readsFiles ? weightOfFiles(this.items) : 0;
    recorder.weightToCome += toCome;
    if (toCome > 0 && !this.live.staysInMemory()) return abandoned();
    let outputs: Outputs;
    try {
      const filled = this.continues ? [] : options.fill(this, kind.evaluates === 'first' ? 1 : this.items.length);
      this.filled = filled instanceof Promise ? await filled : filled;
      outputs = await kind.run(this);
    } catch (error) {
      const outage = isUnavailable(error) ? await waitOutOutage(this, failureOf(error)) : undefined;
      if (onError === 'fail') throw outage ? MasarError.from(outage) : error;
      this.again = undefined;
      outputs = outputsAfterError(this, outage ?? failureOf(error));
    } finally {
      recorder.weightToCome -= toCome;
    }
    if (onError === 'branch') outputs = withErrorsApart(this, outputs);
    if (this.again || this.continues) return outputs;
    if (alwaysOutput && !outputs[0]?.length) return [[{ json: {}, from: this.items }], ...outputs.slice(1)];
    return outputs;
  }

  get interrupted(): boolean {
    return this.stopped || this.user?.interrupted === true;
  }

  get workflow(): Scope['workflow'] {
    return this.live.plan.facts;
  }

  get execution(): Scope['execution'] {
    return { id: this.live.id, mode: this.live.recorder.history.start.mode };
  }

  get written(): JsonObject {
    return this.planned.options.written;
  }

  get earlierRuns(): readonly FinishedRun[] {
    return this.runsOf(this.step) ?? [];
  }

  runsOf(step: string): readonly FinishedRun[] | undefined {
    return this.live.walk.runsOf(step);
  }

  get finishedRuns(): readonly FinishedRun[] {
    return this.live.walk.finished;
  }

  outputLeadingHere(step: string): number {
    const { plan } = this.live;
    // Most steps use one output, which spares each step of a long workflow a search of all before it.
    if (!plan.edgesFrom.get(step)?.some(({ output }) => output > 0)) return 0;
    return this.user?.outputLeadingHere(step) ?? plan.upstreamOf(this.step).get(step) ?? 0;
  }

  variables(): Readonly<Record<string, string>> {
    return this.live.ports.instance.variables();
  }

  resumeUrl(): string {
    const { ports, id, walk } = this.live;
    return ports.instance.resumeUrl(id, { maker: this.planned.tag, mark: walk.finished.length });
  }

  now(): number {
    return this.live.ports.clock.now();
  }

  log(level: 'info' | 'warn' | 'error', text: string): void {
    const room = limits.logLinesPerExecution - this.live.recorder.history.logLines;
    if (room < 0 || this.live.halted) return;
    const message =
      room > 0 ? text.slice(0, limits.logLineLength) : `the log stops here, at ${limits.logLinesPerExecution} lines`;
    this.live.recorder.record({ type: 'log', at: this.now(), step: this.step, level, message });
  }

  runAgain(): void {
    this.again = true;
  }

  isFollowed(output: number): boolean {
    return this.live.plan.edgesFrom.get(this.step)?.some((edge) => edge.output === output) ?? false;
  }

  hasWayBack(): boolean {
    const { plan } = this.live;
    return plan.edgesTo.get(this.step)?.some(({ from }) => plan.bodyOf(this.planned).has(from)) ?? false;
  }

  options(item = 0): Values {
    return this.planned.options.valuesFrom(this.filled[this.planned.kind.evaluates === 'first' ? 0 : item], item);
  }

  evaluate(field: string, item: number, extra?: JsonObject): Promise<Json | undefined> {
    return this.planned.options.evaluate(field, this, item, extra);
  }

  async each(work: Work, concurrency = 1): Promise<Outputs> {
    const { items } = this;
    const emissions: Emission[] = new Array(items.length);
    let next = 0;
    let made = 0;
    const lane = async (): Promise<void> => {
      for (let index = next++; index < items.length; index = next++) {
        const item = items[index] as Item;
        try {
          const emission = work(item, this.options(index), index);
          emissions[index] = emission instanceof Promise ? await emission : emission;
        } catch (error) {
          let failure: Failure = { ...failureOf(error), item: index };
          if (isUnavailable(error)) failure = await waitOutOutage(this, failure);
          if (!this.handlesErrors) {
            next = items.length;
            throw MasarError.from(failure);
          }
          emissions[index] = routeItemError(this, item, failure);
        }
        const emitted = emissions[index];
        if (Array.isArray(emitted)) {
          made += emitted.length;
          requireRoomForItems(made);
        }
        if (next < items.length && this.live.isTurnOver) await this.live.giveWay();
      }
    };
    if (concurrency > 1 && items.length > 1) await this.inLanes(Math.min(concurrency, items.length), lane);
    else await lane();
    return this.collect(emissions);
  }

  act(item: number, action: Action): Promise<Json> {
    const call = this.calls[item] ?? 0;
    if (!action.aside) this.calls[item] = call + 1;
    return act(this, item, call, action);
  }

  remember<T extends Json>(name: string, make: () => T): T {
    const { recorder } = this.live;
    const fullName = this.nameOf(name);
    if (recorder.history.notes.has(fullName)) return recorder.history.notes.get(fullName) as T;
    const value = make();
    if (!this.live.halted) recorder.record({ type: 'note', at: this.now(), name: fullName, value });
    return value;
  }

  recall(name: string): Json | undefined {
    return this.live.recorder.history.notes.get(this.nameOf(name));
  }

  async sleepUntil(until: number): Promise<void> {
    while (this.now() < until) await this.live.wait(this, { reason: 'timer', until });
  }

  async signal(name: string, until?: number, skip = 0): Promise<{ payload: Json } | undefined> {
    const { signals, notes } = this.live.recorder.history;
    // A signal that comes after the time is up must not change what the step saw.
    const timedOut = `timed-out/${name}/${skip}/${until}`;
    while (!notes.has(this.nameOf(timedOut))) {
      const payload = signals.get(name)?.[skip];
      if (payload !== undefined) return { payload };
      if (until !== undefined && this.now() >= until) break;
      await this.live.wait(this, { reason: 'signal', topic: name, until });
    }
    this.remember(timedOut, () => true);
    return undefined;
  }

  conceal(secrets: readonly string[]): void {
    const { recorder } = this.live;
    const fresh = secrets.filter((secret) => !recorder.history.secrets.has(secret));
    if (fresh.length > 0 && !this.live.closed) recorder.record({ type: 'secrets', at: this.now(), secrets: fresh });
  }

  call(request: Parameters<StepContext['call']>[0]): Promise<ChildResult | undefined> {
    return callWorkflow(this, { ...request, name: this.nameOf(request.name) });
  }

  use(item: number, use: Use): Promise<NewItem[]> {
    return useTool(this, item, use);
  }

  toolNamed(step: string): PlannedStep {
    const planned = this.live.plan.steps.get(step);
    if (planned?.tool) return planned;
    throw new MasarError('no-matching-step', `the workflow has no tool named "${step}"`);
  }

  nested(task: Task, toolArguments: JsonObject): StepRun {
    return Object.assign(new StepRun(this.live, task), { user: this, toolArguments });
  }

  owners(): string[] {
    const { owner, deputy } = this.live.plan.version.workflow;
    return [owner, deputy].filter((person) => person !== undefined);
  }

  label(name: string, value: string): void {
    const { recorder, halted } = this.live;
    if (value.length > limits.searchableValueLength)
      throw new MasarError(
        'too-large',
        `the label "${name}" is over the limit of ${limits.searchableValueLength} characters`,
      );
    if (!halted && !recorder.history.labels.get(name)?.has(value))
      recorder.record({ type: 'label', at: this.now(), name, value });
  }

  answer(answer: Json, secrets?: string[]): Promise<void> {
    return this.interrupted ? abandoned() : this.live.answer(answer, secrets);
  }

  private nameOf(name: string): string {
    return `${this.step}/${this.run}/${name}`;
  }

  private async inLanes(count: number, lane: () => Promise<void>): Promise<void> {
    this.lanes = count;
    const leave = (): void => {
      this.lanes = Math.max(1, this.lanes - 1);
      this.live.parkIfIdle();
    };
    await Promise.all(Array.from({ length: count }, () => lane().then(leave)));
  }

  private collect(emissions: Emission[]): Outputs {
    const outputs: NewItem[][] = [[]];
    while (outputs.length < this.planned.outputCount) outputs.push([]);
    const add = (emitted: Emitted, from: Item | undefined): void => {
      const routed = 'to' in emitted;
      const item = routed ? emitted.item : emitted;
      const output = outputs[routed ? emitted.to : 0];
      if (!output)
        throw new MasarError('no-such-output', `there is no output ${routed && emitted.to}`, { item: from?.index });
      output.push('batch' in item || item.from ? item : { json: item.json, files: item.files, from });
    };
    for (let index = 0; index < emissions.length; index++) {
      const emission = emissions[index];
      if (Array.isArray(emission)) for (const emitted of emission) add(emitted, this.items[index]);
      else if (emission) add(emission, this.items[index]);
    }
    return outputs;
  }
}
