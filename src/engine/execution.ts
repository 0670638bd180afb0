import { type Failure, MasarError } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { recordEnd } from './closing.ts';
import type { Destinations } from './destinations.ts';
import { HALT_ORDER, type Halt, type Report, standingAtEnd } from './ending.ts';
import type { History } from './history.ts';
import type { Host } from './host.ts';
import { SEND_ENDED } from './interrupts.ts';
import { CANCEL_SIGNAL } from './journal.ts';
import { lingerMs } from './linger.ts';
import type { Plan } from './plan.ts';
import type { Ports } from './ports.ts';
import { type Loss, Recorder, type RecorderListener } from './recorder.ts';
import type { Outputs } from './step.ts';
import type { StepRun } from './step-run.ts';
import { launch } from './stepping.ts';
import type { Origin, PendingSignal, Standing, Write } from './store.ts';
import { Probation } from './suspects.ts';
import { abandoned, type Lanes, type Wait, Waits } from './waits.ts';
import { Walk } from './walk.ts';

/** What a step is expected to add for each item that it is given. */
const NEW_ITEM_WEIGHT = 150;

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
  /** The runs that keep it in memory. */
  readonly active = new Set<Lanes>();
  private readonly hasEventId: boolean;
  private readonly probation: Probation | undefined;
  private readonly waits: Waits;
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

  get isSending(): boolean {
    return this.sending > 0;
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
    launch(this, [...this.walk.running.values()]);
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

  /** Counts a run among those that keep the execution in memory. */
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
    return this.host.waker(this.id, this.origin.workflowId, topic);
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

  /** Every step has run. */
  complete(): void {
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
      report = recordEnd(this, standing, halting);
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
}
