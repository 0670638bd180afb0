import { type Failure, failureOf, MasarError } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { Performance } from './action.ts';
import { resultForParent } from './children.ts';
import type { Cluster } from './cluster.ts';
import type { Destinations } from './destinations.ts';
import { HALT_ORDER, type Halt, type Report, reportOf, signalsAtEnd, standingAtEnd, tallyOf } from './ending.ts';
import type { Floor } from './floor.ts';
import type { GroupCommit } from './group-commit.ts';
import type { History } from './history.ts';
import { isSendingFor, recordInterruption, SEND_ENDED, stoppedBy, wasCalledOff } from './interrupts.ts';
import { CANCEL_SIGNAL, type StepEntry } from './journal.ts';
import type { Leases } from './leases.ts';
import { lingerMs } from './linger.ts';
import { runId } from './named-runs.ts';
import { FUNCTION_STEP, type Plan, type PlannedStep } from './plan.ts';
import type { Ports } from './ports.ts';
import { type Loss, Recorder, type RecorderListener } from './recorder.ts';
import { storeOutputs } from './runs.ts';
import type { Outputs } from './step.ts';
import { StepRun } from './step-run.ts';
import type { Origin, PendingSignal, Standing, Write } from './store.ts';
import { Probation } from './suspects.ts';
import { jsonInTurns, SHORT_LIST } from './turns.ts';
import { abandoned, type Lanes, type Wait, Waits } from './waits.ts';
import { sourcesOf, type Task, Walk } from './walk.ts';

/** What a step is expected to add for each item that it is given. */
const NEW_ITEM_WEIGHT = 150;

/** The engine, as an execution sees it. */
export interface Host {
  readonly ports: Ports;
  readonly commits: GroupCommit;
  readonly destinations: Destinations;
  readonly floor: Floor;
  readonly leases: Leases;
  readonly cluster: Cluster | undefined;
  waker(id: string, topic: string): () => void;
  hasCaller(execution: Execution): boolean;
  /** Weighs it, and says whether it may go on growing in memory. */
  mayGrow(execution: Execution): boolean;
  /** It has got on since the last death that it saw. */
  cleared(execution: Execution): void;
  stored(execution: Execution, write: Write): void;
  answered(report: Report): void;
  /** The execution has left memory: parked or ended with this standing, or lost. */
  released(execution: Execution, how: Standing | Loss): void;
}

export interface Claimed {
  id: string;
  claim: number;
  position: number;
  origin: Origin;
  plan: Plan;
  history: History;
  /** Its event has an id, which the first write may show to be taken. */
  hasEventId?: boolean;
  deaths?: number;
}

/** An execution while it is in memory. It runs steps until it ends or has only waiting left to do. */
export class Execution implements RecorderListener {
  readonly id: string;
  readonly origin: Origin;
  readonly plan: Plan;
  readonly ports: Ports;
  readonly destinations: Destinations;
  readonly host: Host;
  readonly recorder: Recorder;
  readonly walk: Walk;
  /** Its last write is on its way, or it can make none. */
  closed = false;
  private readonly hasEventId: boolean;
  private readonly probation: Probation | undefined;
  private readonly waits: Waits;
  private readonly active = new Set<Lanes>();
  private takenSignals: Set<number> | undefined;
  private halting: Halt | undefined;
  private sending = 0;
  private cancelLinger: (() => void) | undefined;

  constructor(host: Host, { id, claim, position, origin, plan, history, hasEventId = false, deaths }: Claimed) {
    this.host = host;
    this.id = id;
    this.origin = origin;
    this.plan = plan;
    this.ports = host.ports;
    this.destinations = host.destinations;
    this.hasEventId = hasEventId;
    this.recorder = new Recorder({ id, claim, position }, history, host.commits, this);
    this.walk = Walk.resume(plan, history);
    this.waits = new Waits(host.ports.clock);
    this.probation = deaths ? new Probation(this, deaths) : undefined;
  }

  get halted(): boolean {
    return this.closed || this.halting !== undefined;
  }

  /** It may yet turn out to be a second delivery, which must start nothing, not even a read. */
  get mayBeRepeat(): boolean {
    return this.hasEventId && !this.recorder.accepted;
  }

  /** It has had the thread for long enough, and should `giveWay`. */
  get isTurnOver(): boolean {
    return !this.host.floor.mayGoOn(this.id);
  }

  /** Some step neither waits nor sends: it computes, or reads a file. */
  get computing(): boolean {
    let awake = 0;
    for (const { lanes, waiting } of this.active) awake += Math.max(0, lanes - waiting);
    return !this.halted && awake > this.sending;
  }

  start(): void {
    this.launch([...this.walk.running.values()]);
  }

  /** Stops new steps and sends. The execution leaves memory once the sends in flight have their results. */
  halt(halt: Halt): void {
    if (!this.halting || HALT_ORDER.indexOf(halt.reason) > HALT_ORDER.indexOf(this.halting.reason)) this.halting = halt;
    if (this.sending === 0) this.close();
  }

  /** Stops it as a dead letter, with no failure for its code or its parent to handle. */
  hold(failure: Failure): void {
    this.halt({ reason: 'failure', failure: { ...failure, held: true } });
  }

  /** Counts a run that the walk does not know of among those that keep the execution in memory. */
  enlist(lanes: Lanes): void {
    this.active.add(lanes);
  }

  dismiss(lanes: Lanes): void {
    this.active.delete(lanes);
    if (lanes.waiting > 0) this.waits.drop(lanes);
  }

  /** Asked before more is begun. If there is no room for it to grow, it goes back to the queue. */
  staysInMemory(): boolean {
    if (this.halted) return false;
    this.probation?.beforeMore();
    if (!this.host.mayGrow(this)) this.halt({ reason: 'requeue' });
    return !this.halted;
  }

  /** Asked before more is begun, since the result of what has been sent must always be recorded. */
  requireRoom(items = 0): void {
    if (this.recorder.history.weight + items * NEW_ITEM_WEIGHT <= limits.executionBytes) return;
    throw new MasarError(
      'too-large',
      `the data of this execution is over ${limitOf('executionBytes', 'bytes')}; end its loop or its paging sooner, or pass large data as files`,
    );
  }

  requireRoomForRun(items = 0): void {
    this.requireRoom(items);
    if (this.walk.finished.length <= limits.runsPerExecution) return;
    throw new MasarError(
      'too-many-runs',
      `steps ran ${limits.runsPerExecution} times, which is the limit; does a loop lack an exit?`,
    );
  }

  receive({ id, name, payload }: PendingSignal): void {
    this.takenSignals ??= new Set();
    if (this.closed || this.takenSignals.has(id)) return;
    this.takenSignals.add(id);
    this.recorder.record({ type: 'signal', at: this.ports.clock.now(), name, payload });
    this.recorder.alongside.consumed = [...(this.recorder.alongside.consumed ?? []), id];
    if (name === CANCEL_SIGNAL) this.halt({ reason: 'cancel', by: String(payload) });
    else this.wake(name);
  }

  wake(topic: string): void {
    this.waits.wake(topic);
  }

  /** A function that wakes the topic whether or not the execution is still in memory, and does not keep it there. */
  waker(topic: string): () => void {
    return this.host.waker(this.id, topic);
  }

  wait(lanes: Lanes, wait: Wait): Promise<void> {
    if (this.halted || lanes.interrupted) return abandoned();
    const over = this.waits.add(lanes, wait);
    this.probation?.waits();
    this.parkIfIdle();
    return over;
  }

  /** Runs a tool while one lane of its user waits. */
  async inPlaceOf(user: Lanes, tool: StepRun): Promise<Outputs> {
    user.waiting++;
    this.active.add(tool);
    try {
      return await tool.execute();
    } finally {
      this.active.delete(tool);
      user.waiting--;
    }
  }

  /** Lets other executions have a turn. */
  async giveWay(hasBegun = true): Promise<void> {
    await this.host.floor.wait(this.origin.workflowId, hasBegun);
    if (this.halted) await abandoned();
  }

  sendStarted(isInProcess: boolean): void {
    this.sending++;
    this.probation?.sendStarted(isInProcess);
  }

  /** After a death, the result goes to disk before anything is done with it, so the next life starts at what killed. */
  sendEnded(): Promise<void> | undefined {
    const cleared = this.closed ? undefined : this.probation?.clear();
    this.sending--;
    if (this.halting) this.halt(this.halting);
    else if (this.active.size > 1) {
      this.wake(SEND_ENDED);
      this.parkIfIdle();
    }
    return cleared;
  }

  async answer(answer: Json, secrets?: string[]): Promise<void> {
    const { history } = this.recorder;
    if (this.halted) return abandoned();
    if (!history.owesAnswer) return;
    this.recorder.record({ type: 'answer', at: this.ports.clock.now(), answer, secrets });
    await this.recorder.flush();
    this.host.answered({ id: this.id, status: 'running', answer });
  }

  /** Leaves memory if only waiting is left. It lingers first. */
  parkIfIdle(): void {
    this.cancelLinger?.();
    if (!this.isIdle()) return;
    const { clock } = this.ports;
    const endsAt = this.waits.knownEnd();
    const endsInMs = endsAt === undefined ? undefined : endsAt - clock.now();
    this.cancelLinger = clock.after(lingerMs(this.recorder.history, this.walk.finished.length, endsInMs), () => {
      if (this.isIdle()) this.close();
    });
  }

  stored(write: Write): void {
    this.host.stored(this, write);
  }

  lost(reason: Loss): void {
    this.shut();
    this.host.released(this, reason);
  }

  private isIdle(): boolean {
    if (this.sending > 0 || this.halted) return false;
    for (const { lanes, waiting } of this.active) if (waiting < lanes) return false;
    return this.active.size > 0;
  }

  private launch(tasks: Task[]): void {
    if (this.halted) return;
    // All are counted as active before any runs, or the first to wait would find the execution idle.
    const runs = tasks.map((task) => new StepRun(this, task));
    for (const run of runs) this.active.add(run);
    for (const [index, run] of runs.entries()) void this.perform(run, tasks[index] as Task);
    if (this.walk.running.size === 0) void this.finish();
    else if (tasks.length === 0) this.parkIfIdle();
  }

  private async perform(run: StepRun, task: Task): Promise<void> {
    const { clock } = this.ports;
    const startedAt = clock.now();
    let entry: StepEntry;
    let losers: Task[] | undefined;
    try {
      if (!this.host.floor.mayBegin(this.id) && this.staysInMemory()) await this.giveWay(this.walk.finished.length > 1);
      if (!this.staysInMemory()) return;
      this.requireRoomForRun(run.items.length);
      const stored = storeOutputs(await run.execute(), task.inputs);
      const outputs = stored instanceof Promise ? await stored : stored;
      const isStopped = task.step.interrupts && stoppedBy(task.step, { outputs, again: run.again });
      // What has been sent cannot be called back, so its reply is recorded first.
      while (isStopped && this.sending > 0 && isSendingFor(this, isStopped))
        await this.wait(run, { reason: 'signal', topic: SEND_ENDED });
      entry = {
        type: 'step',
        at: clock.now(),
        startedAt,
        step: run.step,
        run: run.run,
        inputs: sourcesOf(task),
        outputs,
        state: run.state,
        again: run.again,
        passedOver: run.passedOver,
      };
      const isLong = run.items.length > SHORT_LIST || outputs.some(({ length }) => length > SHORT_LIST);
      const text = isLong && !isStopped ? await jsonInTurns(entry) : undefined;
      if (this.closed || run.stopped) return;
      if (isStopped)
        losers = [...this.walk.running.values()].filter((each) => each !== task && isStopped(each.step.name));
      this.recorder.record(entry, text);
    } catch (error) {
      if (!run.stopped) this.halt({ reason: 'failure', failure: { ...failureOf(error), step: run.step } });
      return;
    }
    this.active.delete(run);
    const next = this.walk.finish(entry);
    if (losers) for (const loser of losers) next.push(...this.interrupt(loser, run.step));
    this.launch(next);
  }

  /** Ends a run with no items, in the same commit as the run that stops it. Gives the runs that start because of that. */
  private interrupt(task: Task, by: string): Task[] {
    for (const run of this.active) if (run instanceof StepRun && run.step === task.step.name) run.stopped = true;
    for (const run of this.active) if (run.interrupted) this.dismiss(run);
    return this.walk.finish(
      recordInterruption(this, { step: task.step.name, run: task.run, inputs: sourcesOf(task) }, by),
    );
  }

  /** Every step has run. What is left is any doubt that was handed on, and that a person has said to send again. */
  private async finish(): Promise<void> {
    const { actions, named } = this.recorder.history;
    for (const action of actions.values()) {
      if (action.result || action.failure) continue;
      if (wasCalledOff(this.recorder.history, action)) continue;
      // What changed code no longer asks for is not sent.
      if (named && !named.all.get(runId(action.plan))?.ending) continue;
      const planned = this.plan.steps.get(named ? FUNCTION_STEP.name : action.plan.step) as PlannedStep;
      const actor = { live: this, planned, run: action.plan.run, handlesErrors: false, lanes: 1, waiting: 0 };
      this.active.add(actor);
      try {
        await new Performance(actor, action, false).perform();
      } catch (error) {
        this.halt({ reason: 'failure', failure: failureOf(error) });
      }
      this.active.delete(actor);
    }
    if (this.sending === 0) this.close(true);
  }

  private shut(): void {
    this.closed = true;
    this.cancelLinger?.();
    this.waits.drop();
  }

  private close(complete = false): void {
    if (this.closed) return;
    const { recorder, halting } = this;
    const now = this.ports.clock.now();
    let standing: Standing;
    let report: Report | undefined;
    if (halting?.reason === 'requeue') {
      // It keeps its place, ahead of those that came after it.
      standing = { status: 'queued', dueAt: Math.min(now, this.origin.startedAt) };
    } else if (halting || complete) {
      standing = standingAtEnd(recorder.history, halting, now);
      report = this.end(standing);
    } else {
      const { dueAt, reason } = this.waits.summary();
      standing = { status: 'waiting', dueAt, waitingFor: reason };
    }
    if (standing.status !== 'queued') void this.probation?.clear();
    this.shut();
    recorder.alongside.standing = standing;
    void recorder.flush().then(() => {
      if (report) this.host.answered(report);
      this.host.released(this, standing);
    });
  }

  private end(standing: Standing): Report {
    const { recorder, halting, id } = this;
    const { history, alongside } = recorder;
    const { status, failure, endedAt = 0 } = standing;
    recorder.record({
      type: 'end',
      at: endedAt,
      status,
      failure,
      by: halting?.reason === 'cancel' ? halting.by : undefined,
    });
    const report = reportOf(id, standing, history, halting ? undefined : this.walk.last);
    if (this.origin.parentId || status === 'canceled')
      alongside.signals = [
        ...(alongside.signals ?? []),
        ...signalsAtEnd(report, this.origin.parentId, history, halting ? [] : resultForParent(this)),
      ];
    alongside.tally = tallyOf(this.origin.workflowId, history.start, history.goingSince);
    if (status === 'succeeded') alongside.supersedes = history.start.fingerprint;
    if (report.failedCleanly && history.answer === undefined && this.host.hasCaller(this))
      standing.fingerprint = history.start.fingerprint;
    return report;
  }
}
