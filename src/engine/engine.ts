import { limits } from '../workflow/limits.ts';
import { Backlog } from './backlog.ts';
import { Callers } from './callers.ts';
import { Claims } from './claims.ts';
import type { Cluster } from './cluster.ts';
import { Destinations } from './destinations.ts';
import type { Report } from './ending.ts';
import { type Claimed, Execution } from './execution.ts';
import { Floor } from './floor.ts';
import { GroupCommit } from './group-commit.ts';
import type { Host } from './host.ts';
import { Leases } from './leases.ts';
import { Offers } from './offers.ts';
import { Poller } from './poller.ts';
import type { Ports } from './ports.ts';
import type { Loss } from './recorder.ts';
import { Registry } from './registry.ts';
import { Replies } from './replies.ts';
import { type Capacity, Residents } from './residents.ts';
import { isHeldUp, type Standing, type Write } from './store.ts';
import { isLineLong } from './turns.ts';

export interface EngineOptions extends Capacity {
  /** Names this process in claims. Only one living process may have a name. */
  worker: string;
  /** How soon it notices what other processes have stored. */
  pollMs?: number;
  /** How long its claims outlive it. */
  leaseMs?: number;
  /** Work only on this execution and its sub-workflows. */
  family?: string;
  cluster?: Cluster | undefined;
}

/** Runs executions in this process: it holds what they share, and hears what becomes of each. */
export class Engine implements Host {
  readonly ports: Ports;
  readonly commits: GroupCommit;
  readonly destinations: Destinations;
  readonly callers: Callers;
  readonly floor: Floor;
  readonly replies = new Replies(() => this.residents.areManyLeaving);
  readonly leases: Leases;
  readonly offers = new Offers(this);
  readonly cluster: Cluster | undefined;
  readonly worker: string;
  readonly leaseMs: number;
  readonly backlog = new Backlog();
  readonly residents: Residents;
  stopping = false;
  private readonly live: Registry<Execution>;
  private readonly claims: Claims;
  private readonly poller: Poller;
  private readonly accepting = new Registry<(loss: Loss | undefined) => void>();
  private onEmpty: (() => void) | undefined;

  constructor(ports: Ports, options: EngineOptions) {
    this.ports = ports;
    this.residents = new Residents(options);
    this.live = this.residents.live;
    this.worker = options.worker;
    this.leaseMs = options.leaseMs ?? 20_000;
    this.commits = new GroupCommit(ports);
    this.floor = new Floor(ports.clock, (workflowId) => isLineLong() && this.residents.room.isUsedBy(workflowId));
    this.callers = new Callers(ports.clock);
    this.cluster = options.cluster;
    this.leases = new Leases(ports, this.live, this);
    this.destinations = new Destinations(ports, options.cluster);
    this.claims = new Claims(this, options);
    this.poller = new Poller(ports.clock, options.pollMs ?? 250, () =>
      this.claims.poll().catch((error: unknown) => ports.observer.trouble('claiming due executions', error)),
    );
  }

  /** Whether anything would still happen if time stood still. */
  get computing(): boolean {
    return this.poller.isBusy || this.live.keys().some((id) => this.live.get(id)?.computing);
  }

  get running(): number {
    return this.live.size;
  }

  /** A new event runs at once unless its workflow has its share of memory, or due work of its own would be overtaken. */
  hasRoom(workflowId: string): boolean {
    return this.freePlaces > 0 && !this.claims.behind.has(workflowId) && this.residents.hasRoom(workflowId);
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
    for (const id of this.live.keys()) this.live.get(id)?.halt({ reason: 'requeue' });
    await this.poller.stop();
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

  hold(execution: Execution): void {
    this.residents.add(execution);
    this.leases.start();
    // A claim was under way when the engine began to stop.
    if (this.stopping) execution.halt({ reason: 'requeue' });
  }

  /** Looks at the store at this time, or sooner. */
  pollAt(time: number): void {
    this.poller.at(time);
  }

  waker(id: string, workflowId: string, topic: string): () => void {
    return () => {
      const execution = this.live.get(id);
      if (execution && !execution.closed) return execution.wake(topic);
      this.claims.wake(id, workflowId);
      this.pollAt(0);
    };
  }

  /** In a cluster, the caller may be waiting at another process. */
  hasCaller({ id, origin }: Execution): boolean {
    return this.callers.has(id) || (!!this.cluster && this.ports.clock.now() < origin.startedAt + limits.callerWaitMs);
  }

  mayGrow(execution: Execution): boolean {
    return this.residents.mayGrow(execution);
  }

  cleared({ id }: Execution): void {
    if (this.residents.suspects.release(id)) this.pollAt(0);
  }

  stored(execution: Execution, write: Write): void {
    if (!execution.closed) this.residents.weigh(execution);
    if (write.create) this.settleAcceptance(execution.id, undefined);
    if (write.children || write.signals?.length) this.pollAt(0);
  }

  answered(report: Report): void {
    this.callers.tell(report);
  }

  released(execution: Execution, how: Standing | Loss): void {
    const { id, origin } = execution;
    const { claims, offers } = this;
    if (this.residents.remove(execution)) offers.left(id);
    if (typeof how !== 'string' && (how.status === 'queued' || isHeldUp(how)))
      this.backlog.change(origin.workflowId, 1);
    if (typeof how === 'string' || how.status !== 'waiting') this.destinations.forfeit(id);
    // A ticket from before a replay may have come up, for a key that no action has any more.
    else this.destinations.forfeit(id, (key) => execution.recorder.history.hasKey(key));
    if (typeof how === 'string') this.settleAcceptance(id, how);
    else if (how.endedAt !== undefined)
      this.ports.observer.ended(
        id,
        execution.plan,
        how,
        Math.max(0, how.endedAt - execution.recorder.history.goingSince),
      );
    else if (how.dueAt !== undefined) this.pollAt(how.dueAt);
    if (claims.behind.size + offers.ids.size > 0 || claims.hasWoken || execution.recorder.history.start.queueing)
      this.pollAt(0);
    if (this.live.size === 0) this.onEmpty?.();
  }

  private settleAcceptance(id: string, loss: Loss | undefined): void {
    this.accepting.take(id)?.(loss);
  }
}
