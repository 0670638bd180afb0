import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../engine/cluster.ts';
import type { Health } from '../engine/destination.ts';
import { Engine } from '../engine/engine.ts';
import type { Ports } from '../engine/ports.ts';
import type { Database } from '../store/database.ts';
import type { RateLimit } from '../workflow/rate-limit.ts';
import { passAnswersOn } from './answers.ts';
import { Jobs } from './jobs.ts';
import { News } from './news.ts';
import { Permits } from './permits.ts';
import { stayPresent } from './presence.ts';

export interface NodeSettings {
  queue: string;
  places: number;
  leaseMs?: number | undefined;
}

const EVERY_MS = { answers: 10, news: 100 };
/** While the database or the queue is away, each kind of trouble is logged this often. */
const COMPLAIN_EVERY_MS = 10_000;

/** One process among several on one PostgreSQL database. */
export class ClusterNode implements Cluster {
  readonly engine: Engine;
  readonly places: number;
  private readonly database: Database;
  private readonly jobs: Jobs;
  private readonly permits: Permits;
  private readonly news: News;
  private readonly stopping = new AbortController();
  private readonly complainedAt = new Map<string, number>();
  private loops: Promise<void>[] = [];
  private due: { workflowIds: string[]; now: number } | undefined;
  private handingOut = false;

  constructor(ports: Ports, database: Database, { queue, places, leaseMs }: NodeSettings) {
    const worker = `${hostname()}-${randomBytes(4).toString('hex')}`;
    this.database = database;
    this.places = places;
    this.engine = new Engine(ports, { worker, leaseMs, cluster: this });
    this.permits = new Permits(database, worker);
    this.news = new News(database, worker);
    this.jobs = new Jobs(database, {
      url: queue,
      places,
      offers: this.engine.offers,
      trouble: (error) => this.complain('with the queue', error),
    });
  }

  start(): void {
    const { database, engine } = this;
    const hear = (name: string, health: Health): void => engine.destinations.get(name).hear(health, Date.now());
    this.jobs.open();
    engine.pollAt(0);
    this.loops = [
      this.repeat('passing answers on', EVERY_MS.answers, () => passAnswersOn(database, engine)),
      this.repeat('sharing breakers', EVERY_MS.news, () => this.news.exchange(hear)),
      this.repeat('renewing the lease', engine.leaseMs / 10, () =>
        database.write(() => stayPresent(engine.worker, engine.leaseMs)),
      ),
    ];
  }

  /** Takes no more jobs, and waits up to `graceMs` for the sends in flight. Gives how many executions were left. */
  async stop(graceMs: number): Promise<number> {
    // With its server away, the queue may never finish closing.
    const closed = Promise.race([this.jobs.close(), sleep(1000)]);
    const left = await this.engine.stop(graceMs);
    this.stopping.abort();
    await Promise.all([closed, ...this.loops]);
    await this.database
      .write(() => stayPresent(this.engine.worker, 0))
      .catch((error: unknown) => this.complain('leaving', error));
    return left;
  }

  /** It does not wait for the queue, which may be away. */
  handOut(workflowIds: string[], now: number): void {
    this.due = { workflowIds, now };
    if (!this.handingOut) void this.addJobs();
  }

  permit(limits: RateLimit[], abandoned: () => boolean): Promise<(() => void) | undefined> {
    return this.permits.take(limits, abandoned);
  }

  tell(destination: string, health: Health): void {
    this.news.tell(destination, health);
  }

  private async addJobs(): Promise<void> {
    this.handingOut = true;
    for (let { due } = this; due; { due } = this) {
      this.due = undefined;
      await this.jobs.addDue(due.workflowIds, due.now).catch((error: unknown) => this.complain('adding jobs', error));
    }
    this.handingOut = false;
  }

  private async repeat(doing: string, everyMs: number, work: () => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await work().catch((error: unknown) => this.complain(doing, error));
      await sleep(everyMs, undefined, { signal }).catch(() => {});
    }
  }

  private complain(doing: string, error: unknown): void {
    if (Date.now() - (this.complainedAt.get(doing) ?? 0) < COMPLAIN_EVERY_MS) return;
    this.complainedAt.set(doing, Date.now());
    this.engine.ports.observer.trouble(doing, error);
  }
}
