import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { Backlog } from './backlog.ts';
import { Callers } from './callers.ts';
import type { Cluster } from './cluster.ts';
import { Destinations } from './destinations.ts';
import type { Report } from './ending.ts';
import { type Claimed, Execution, type Host } from './execution.ts';
import { Floor } from './floor.ts';
import { GroupCommit } from './group-commit.ts';
import { History } from './history.ts';
import { unreadable } from './interventions.ts';
import { Leases } from './leases.ts';
import { Offers } from './offers.ts';
import type { Ports } from './ports.ts';
import type { Loss } from './recorder.ts';
import { Registry } from './registry.ts';
import { Shares } from './shares.ts';
import type { Standing, StoredExecution, Write } from './store.ts';

export interface EngineOptions {
  /** Names this process in claims. Only one living process may have a name. */
  worker: string;
  /** How soon it notices what other processes have stored. */
  pollMs?: number;
  /** How long its claims outlive it. */
  leaseMs?: number;
  mostRunning?: number;
  /** Work only on this execution and its sub-workflows. */
  family?: string;
  cluster?: Cluster | undefined;
}

const CLAIMS_PER_POLL = 250;
const COUNT_EVERY_MS = 2000;
/** A workflow whose work has been due for longer than this has a backlog, which new events join. */
const PATIENCE_WITH_JOBS_MS = 1000;

/** Holds the executions that are running in this process, and claims those that fall due. */
export class Engine implements Host {
  readonly ports: Ports;
  readonly commits: GroupCommit;
  readonly destinations: Destinations;
  readonly callers: Callers;
  readonly floor: Floor;
  readonly leases: Leases;
  readonly offers = new Offers(this);
  readonly cluster: Cluster | undefined;
  readonly worker: string;
  readonly leaseMs: number;
  readonly backlog = new Backlog();
  stopping = false;
  private readonly options: EngineOptions;
  private readonly live = new Registry<Execution>();
  private readonly shares: Shares;
  private readonly woken = new Set<string>();
  private readonly accepting = new Registry<(loss: Loss | undefined) => void>();
  private nextPoll: { at: number; cancel(): void } | undefined;
  private polling: Promise<void> | undefined;
  private pollAgainAt = Number.POSITIVE_INFINITY;
  private lastCountAt = 0;
  /** The workflows with due executions that found no room. */
  private behind: ReadonlySet<string> = new Set();
  private onEmpty: (() => void) | undefined;

  constructor(ports: Ports, options: EngineOptions) {
    this.ports = ports;
    this.options = options;
    this.worker = options.worker;
    this.leaseMs = options.leaseMs ?? 20_000;
    this.commits = new GroupCommit(ports);
    this.floor = new Floor(ports.clock);
    this.callers = new Callers(ports.clock);
    this.cluster = options.cluster;
    this.leases = new Leases(ports, this.live, this);
    this.destinations = new Destinations(ports, options.cluster);
    this.shares = new Shares(options.mostRunning ?? limits.runningExecutions);
  }

  /** Whether anything would still happen if time stood still. */
  get computing(): boolean {
    return this.polling !== undefined || this.live.keys().some((id) => this.live.get(id)?.computing);
  }

  get running(): number {
    return this.live.size;
  }

  /** A new event runs at once unless its workflow has its share of memory, or due work of its own would be overtaken. */
  hasRoom(workflowId: string): boolean {
    return this.freePlaces > 0 && !this.behind.has(workflowId) && this.shares.hasRoom(workflowId);
  }

  get freePlaces(): number {
    return this.cluster ? this.cluster.places - this.live.size : Number.POSITIVE_INFINITY;
  }

  holds(id: string): boolean {
    return this.live.has(id);
  }

  runs(id: string): boolean {
    return this.live.get(id)?.closed === false;
  }

  async start(): Promise<void> {
    await this.ports.store.recover(this.worker);
    this.pollAt(0);
  }

  /** Starts nothing more, and waits up to `graceMs` for the sends in flight. Gives how many executions were left. */
  async stop(graceMs: number): Promise<number> {
    this.stopping = true;
    this.nextPoll?.cancel();
    await this.polling;
    for (const id of this.live.keys()) this.live.get(id)?.halt({ reason: 'shutdown' });
    if (this.live.size > 0) {
      await new Promise<void>((resolve) => {
        const cancel = this.ports.clock.after(graceMs, resolve);
        this.onEmpty = (): void => {
          cancel();
          resolve();
        };
      });
    }
    await this.leases.stop();
    this.offers.wake();
    this.callers.dismissAll();
    return this.live.size;
  }

  /** Takes in a new execution. The promise says how its first write went. */
  adopt(claimed: Claimed): [Execution, Promise<Loss | undefined>] {
    const execution = new Execution(this, claimed);
    this.hold(execution);
    return [execution, new Promise((resolve) => this.accepting.set(claimed.id, resolve))];
  }

  /** Looks at the store at this time, or sooner. */
  pollAt(time: number): void {
    if (this.stopping) return;
    if (this.polling) {
      this.pollAgainAt = Math.min(this.pollAgainAt, time);
      return;
    }
    if (this.nextPoll && this.nextPoll.at <= time) return;
    this.nextPoll?.cancel();
    const { clock } = this.ports;
    const begin = (): void => {
      if (this.nextPoll === planned && !this.stopping) this.beginPoll();
    };
    const delay = time - clock.now();
    const planned = { at: time, cancel: delay > 0 ? clock.after(delay, begin) : (): void => {} };
    if (delay <= 0) clock.soon(begin);
    this.nextPoll = planned;
  }

  waker(id: string, topic: string): () => void {
    return () => {
      const execution = this.live.get(id);
      if (execution && !execution.closed) return execution.wake(topic);
      this.woken.add(id);
      this.pollAt(0);
    };
  }

  /** In a cluster, the caller may be waiting at another process. */
  hasCaller({ id, origin }: Execution): boolean {
    return this.callers.has(id) || (!!this.cluster && this.ports.clock.now() < origin.startedAt + limits.callerWaitMs);
  }

  reserve({ origin, bulk }: Execution): boolean {
    return this.shares.reserve(origin.workflowId, bulk);
  }

  stored(execution: Execution, write: Write): void {
    this.weigh(execution);
    if (write.create) this.settleAcceptance(execution.id, undefined);
    if (write.children || write.signals?.length) this.pollAt(0);
  }

  answered(report: Report): void {
    this.callers.tell(report);
  }

  released(execution: Execution, how: Standing | Loss): void {
    const { id } = execution;
    const hasEnded = typeof how !== 'string' && how.endedAt !== undefined;
    this.shares.release(
      execution.origin.workflowId,
      execution.bulk,
      hasEnded ? execution.recorder.history.weight : undefined,
    );
    if (this.live.get(id) === execution) {
      this.live.take(id);
      this.shares.giveBack(execution.origin.workflowId);
      this.offers.taken.delete(id);
      this.offers.wake();
    }
    if (typeof how === 'string' || how.status !== 'waiting') this.destinations.forfeit(id);
    if (typeof how === 'string') this.settleAcceptance(id, how);
    else if (how.endedAt !== undefined)
      this.ports.observer.ended(
        id,
        execution.plan,
        how,
        Math.max(0, how.endedAt - execution.recorder.history.goingSince),
      );
    else if (how.dueAt !== undefined) this.pollAt(how.dueAt);
    if (this.behind.size + this.offers.ids.size > 0 || this.woken.has(id) || execution.recorder.history.start.queueing)
      this.pollAt(0);
    if (this.live.size === 0) this.onEmpty?.();
  }

  private hold(execution: Execution): void {
    // One whose lease ran out may be claimed again while its old self is still here.
    if (!this.live.has(execution.id)) this.shares.take(execution.origin.workflowId);
    this.live.set(execution.id, execution);
    this.leases.start();
  }

  private weigh({ origin, bulk, closed, recorder }: Execution): void {
    if (!closed) this.shares.growTo(origin.workflowId, bulk, recorder.history.weight);
  }

  private settleAcceptance(id: string, loss: Loss | undefined): void {
    this.accepting.take(id)?.(loss);
  }

  private beginPoll(): void {
    const { clock, observer } = this.ports;
    this.nextPoll = undefined;
    this.pollAgainAt = clock.now() + (this.options.pollMs ?? 250);
    this.polling = this.poll()
      .catch((error: unknown) => observer.trouble('claiming due executions', error))
      .then(() => {
        this.polling = undefined;
        this.pollAt(this.pollAgainAt);
      });
  }

  private async poll(): Promise<void> {
    const { store, clock } = this.ports;
    const now = clock.now();
    if (now - this.lastCountAt >= COUNT_EVERY_MS) {
      this.backlog.counted(await store.countQueued());
      this.lastCountAt = now;
    }

    const { due, signals } = await store.outlook(this.worker);
    for (const signal of signals) this.live.get(signal.executionId)?.receive(signal);
    for (const { dueAt } of due) if (dueAt > now) this.pollAgainAt = Math.min(this.pollAgainAt, dueAt);
    const dueNow = due.filter(({ dueAt }) => dueAt <= now).map(({ workflowId }) => workflowId);

    if (this.cluster) {
      await this.claim(now, new Map());
      const late = due.filter(({ dueAt }) => dueAt < now - PATIENCE_WITH_JOBS_MS);
      // With no job in hand, the queue may be down, and events had better run here than join it.
      this.behind = new Set(this.offers.taken.size > 0 ? late.map(({ workflowId }) => workflowId) : []);
      if (dueNow.length > 0) this.cluster.handOut(dueNow, now);
      return;
    }
    const quotas = this.shares.quotas(dueNow, CLAIMS_PER_POLL);
    const claimed = await this.claim(now, quotas);
    for (const { row } of claimed) quotas.set(row.workflowId, (quotas.get(row.workflowId) ?? 0) - 1);
    if (this.options.family === undefined) this.behind = new Set(dueNow.filter((id) => (quotas.get(id) ?? 0) <= 0));
    if (claimed.length > 0) this.pollAgainAt = now;
  }

  private async claim(now: number, quotas: ReadonlyMap<string, number>): Promise<StoredExecution[]> {
    const {
      worker,
      leaseMs,
      options: { family },
    } = this;
    // One that is still on its way out of memory is claimed once it has left.
    const woken = [...this.woken].filter((id) => !this.live.has(id));
    const offered = [...this.offers.ids].filter((id) => !this.live.has(id)).slice(0, Math.max(0, this.freePlaces));
    if (quotas.size + woken.length + offered.length === 0) return [];
    const claimed = await this.ports.store.claim({
      worker,
      now,
      leaseUntil: now + leaseMs,
      quotas,
      offered,
      woken,
      family,
      fits: this.shares.fitting(),
    });
    for (const { row } of claimed) this.backlog.change(row.workflowId, -1);

    const claimedIds = new Set(claimed.map(({ row }) => row.id));
    for (const id of woken) {
      this.woken.delete(id);
      if (!claimedIds.has(id)) this.destinations.forfeit(id);
    }
    for (const stored of claimed) await this.resume(stored);
    for (const id of offered) {
      this.offers.ids.delete(id);
      if (this.live.has(id)) this.offers.taken.add(id);
    }
    this.offers.wake();
    return claimed;
  }

  private async resume(stored: StoredExecution): Promise<void> {
    const { row, entries, position, signals } = stored;
    const { id, claim } = row;
    let execution: Execution;
    try {
      const plan = await this.ports.library.version(row.versionId);
      execution = new Execution(this, { id, claim, position, origin: row, plan, history: History.read(entries) });
    } catch (error) {
      this.ports.observer.trouble(`resuming execution ${id}`, error);
      // A database that is away says nothing about the execution, which is due again when its lease runs out.
      if (error instanceof MasarError && error.code === 'unavailable') return;
      await this.ports.store.commit([unreadable(stored, error, this.ports.clock.now())]);
      return;
    }
    this.hold(execution);
    this.weigh(execution);
    for (const signal of signals) execution.receive(signal);
    execution.start();
  }
}
