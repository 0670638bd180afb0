// Runs the steps of a workflow in code, as the walk does those of a graph.
//
// The function runs again from its top after each wait or crash. It hears how its steps ended one at a time, in the
// order of the journal, and gets to do all that follows from one before it hears of the next. So parallel branches and
// races come out the same each time. No step starts until it has heard all that there is, and has been checked against it.
import { type Failure, failureOf, MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { CodeCheck } from './code-check.ts';
import type { Execution } from './execution.ts';
import type { BeginEntry } from './journal.ts';
import { type Ending, type NamedRun, type NamedRuns, runId } from './named-runs.ts';
import type { PlannedStep } from './plan.ts';
import { givenInputs } from './runs.ts';
import { StepRun } from './step-run.ts';
import { abandoned, type Lanes } from './waits.ts';

export interface Request extends Pick<BeginEntry, 'step' | 'kind' | 'print' | 'inputs'> {
  /** It is given up when the function ends, like the loser of a race. Any other step is waited for. */
  onlyWaits?: boolean | undefined;
  prepare(): PlannedStep | Promise<PlannedStep>;
}

export type Settled<T> = { value: T } | { error: unknown };

interface Asked {
  request: Request;
  run: number;
  after: string | undefined;
  hear(ending: Ending): void;
  lanes: Lanes;
}

const NOW = Promise.resolve();

export class Conductor {
  /** How many steps the function has asked for. */
  count = 0;
  private readonly root: StepRun;
  private readonly live: Execution;
  private readonly runs: NamedRuns;
  private readonly uses = new Map<string, number>();
  private readonly check: CodeCheck;
  /** Ended, and not yet heard of, by their `order`. */
  private readonly ended = new Map<number, Asked>();
  private cursor = 0;
  private due: Asked[] = [];
  private readonly running = new Set<Asked>();
  private lastHeard: string | undefined;
  private settled: Settled<unknown> | undefined;
  private report: ((settled: Settled<unknown>) => void) | undefined;
  /** The function is reacting to what it last heard. */
  private reacting = false;
  private planned = false;
  /** While it retraces, the runs that may go on. Any other is passed over. */
  private only: ReadonlySet<string> | undefined;
  private passedOver = false;
  private cancelStall: (() => void) | undefined;

  /** `digest` names the code that runs now. */
  constructor(root: StepRun, digest: string) {
    this.root = root;
    this.live = root.live;
    this.runs = this.live.recorder.history.namedRuns();
    this.check = new CodeCheck(this.live, digest);
  }

  /** The function has yet to reach the place where it last stopped. */
  get isCatchingUp(): boolean {
    return this.check.isBehind;
  }

  /** Resolves once `part` has settled and the steps that it left running have ended. */
  conduct<T>(part: () => T | Promise<T>): Promise<Settled<T>> {
    this.settled = undefined;
    this.react();
    const settle = (settled: Settled<T>): void => {
      this.settled = settled;
      this.planTurn();
    };
    NOW.then(part).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ error }),
    );
    return new Promise((resolve) => {
      this.report = resolve as typeof this.report;
    });
  }

  /** Like `conduct`, up to where a cancel stopped it. A step that had changed something ends, so that it can be undone. */
  async retrace(part: () => unknown): Promise<void> {
    const { history } = this.live.recorder;
    const calledOff = new Set(history.openChildren().map(runId));
    this.only = new Set(
      history
        .runsWithEffects()
        .map(runId)
        .filter((id) => !calledOff.has(id)),
    );
    await this.conduct(part);
    this.only = undefined;
  }

  /** `hear` is never called if the execution stops first. */
  ask(request: Request, hear: Asked['hear']): void {
    const { step } = request;
    // A branch that outlives a failure starts nothing more.
    if (this.live.halted || (this.settled && 'error' in this.settled)) return;
    if (!this.reacting && this.ended.size + this.due.length + this.running.size > 0) {
      const message = 'it was asked for inside another step, or after an await of something that is not a step';
      this.live.hold({ code: 'out-of-turn', message, step });
      throw new MasarError('out-of-turn', `step "${step}": ${message}`);
    }
    const run = this.uses.get(step) ?? 0;
    this.uses.set(step, run + 1);
    this.count++;
    const asked = { request, run, after: this.lastHeard, hear, lanes: { lanes: 1, waiting: 0 } };
    const known = this.runOf(asked);
    if (known) this.check.compare(known, request);
    if (known?.ending) this.queue(asked, known);
    else if (this.only && (request.onlyWaits || !this.only.has(runId({ step, run })))) this.passedOver = true;
    else this.due.push(asked);
    this.react();
  }

  /** Call it last. Never resolves if the function has left out a step that acted. */
  conclude(failure: Failure | undefined): Promise<never> | undefined {
    this.check.requireCaughtUp(failure);
    return this.live.halted ? abandoned() : undefined;
  }

  private runOf({ request: { step }, run }: Asked): NamedRun | undefined {
    return this.runs.all.get(runId({ step, run }));
  }

  private queue(asked: Asked, { order }: NamedRun): void {
    this.ended.set(order, asked);
    this.cursor = Math.min(this.cursor, order);
  }

  private react(): void {
    this.reacting = true;
    this.planTurn();
  }

  /** A tick that a promise asks for comes after every promise that is ready, and long before the next I/O. */
  private planTurn(): void {
    this.root.waiting = 0;
    if (this.planned) return;
    this.planned = true;
    this.cancelStall?.();
    void NOW.then(() => process.nextTick(this.turn));
  }

  private readonly turn = (): void => {
    const { live } = this;
    this.reacting = false;
    if (live.halted) return;
    this.planned = live.isTurnOver;
    if (this.planned) void live.giveWay().then(() => process.nextTick(this.turn));
    else if (this.ended.size > 0) this.tellNext();
    else this.startDue();
  };

  private startDue(): void {
    const { live } = this;
    if (this.settled) this.giveUpRest(this.settled);
    if (this.due.length > 0) this.check.requireCaughtUp();
    for (const asked of this.due.splice(0)) if (!live.halted) void this.perform(asked);
    if (this.planned) return;
    if (this.running.size > 0) {
      this.root.waiting = 1;
      live.parkIfIdle();
    } else if (this.settled) this.report?.(this.settled);
    else if (this.only && this.passedOver) this.report?.({ value: undefined });
    else if (!live.halted) this.watchForStall();
  }

  private tellNext(): void {
    while (!this.ended.has(this.cursor)) this.cursor++;
    const asked = this.ended.get(this.cursor) as Asked;
    this.ended.delete(this.cursor);
    this.react();
    if (this.settled && asked.request.onlyWaits) return;
    this.lastHeard = asked.request.step;
    asked.hear(this.runOf(asked)?.ending as Ending);
  }

  private giveUpRest(settled: Settled<unknown>): void {
    this.due = this.due.filter((asked) => !asked.request.onlyWaits && ('value' in settled || this.runOf(asked)));
    for (const asked of this.running) {
      if (!asked.request.onlyWaits || asked.lanes.waiting === 0) continue;
      this.running.delete(asked);
      this.live.dismiss(asked.lanes);
    }
  }

  private watchForStall(): void {
    this.cancelStall = this.live.ports.clock.after(limits.outsideStepMs, () => {
      const message = `its code has awaited something that is not a step for ${limits.outsideStepMs / 1000} s`;
      this.live.hold({ code: 'stalled', message });
    });
  }

  private async perform(asked: Asked): Promise<void> {
    const { live } = this;
    const { request, run, after } = asked;
    const { step, kind, print, inputs } = request;
    const startedAt = live.ports.clock.now();
    if (!live.staysInMemory()) return;
    this.running.add(asked);
    live.enlist(asked.lanes);
    try {
      const known = this.runOf(asked);
      if (!known || this.check.beginsAnew(known, request))
        live.recorder.record({ type: 'begin', at: startedAt, step, run, kind, print, inputs, after });
      live.requireRoomForRun();
      const prepared = request.prepare();
      const planned = prepared instanceof Promise ? await prepared : prepared;
      const { begin } = this.runOf(asked) as NamedRun;
      const context = new StepRun(live, { step: planned, run, inputs: givenInputs(begin) });
      live.dismiss(asked.lanes);
      live.enlist(context);
      asked.lanes = context;
      const outputs = (await context.execute()).map((items) => items.map(({ json, files }) => ({ json, files })));
      if (context.again) throw new MasarError('unsupported', `a ${kind} step runs only in a drawn workflow`);
      if (live.closed) return;
      const at = live.ports.clock.now();
      const entry = { type: 'step' as const, at, startedAt, step, run, inputs: [], outputs, state: context.state };
      live.recorder.record(entry);
      live.walk.takeIn(entry, context.inputs);
    } catch (error) {
      const failure = { ...failureOf(error), step };
      if (live.closed) return;
      // Only a person can say how it ended, so the function must neither go on nor undo anything.
      if (failure.inDoubt) return live.halt({ reason: 'doubt' });
      if (!this.runOf(asked)) return live.hold(failure);
      live.recorder.record({ type: 'throw', at: live.ports.clock.now(), step, run, failure });
    }
    this.running.delete(asked);
    live.dismiss(asked.lanes);
    this.queue(asked, this.runOf(asked) as NamedRun);
    this.planTurn();
  }
}
