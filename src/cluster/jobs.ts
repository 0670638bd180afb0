// A job says only "advance these executions". The journal knows what is due, so jobs may be lost or doubled.
import { createPostgresBackend, type Job, Queue, Worker } from 'bullmq';
import type { Offers } from '../engine/offers.ts';
import type { Database } from '../store/database.ts';
import { MasarError } from '../workflow/error.ts';
import { type Bundle, Bundler, bundleOf, type Due, MOST_IN_BUNDLE } from './bundles.ts';

const NAME = 'masar';
const REOPEN_AFTER_MS = 5000;
/** On PostgreSQL, adding in bulk makes two temporary tables, which costs about as much as adding so many singly. */
const BULK_FROM = 12;

// A job that a dead worker held is back within 15 s. Its id would otherwise keep a new one from being added.
const STALLING = { lockDuration: 10_000, stalledInterval: 5000, maxStalledCount: 1_000_000 };

export interface JobSettings {
  /** PostgreSQL, or Redis or Valkey. */
  url: string;
  /** How many executions this process runs at once. */
  places: number;
  offers: Offers;
  trouble(error: unknown): void;
}

interface Opened {
  queue: {
    add(name: string, data: Due[], opts: Bundle['opts']): Promise<unknown>;
    addBulk(jobs: Bundle[]): Promise<unknown>;
    close(): Promise<void>;
  };
  worker: { close(force: boolean): Promise<void> } | undefined;
  at: number;
}

export class Jobs {
  private readonly settings: JobSettings;
  private readonly bundler: Bundler;
  private opened: Opened | undefined;

  constructor(database: Database, settings: JobSettings) {
    if (!/^(postgres(ql)?|rediss?):\/\//.test(settings.url))
      throw new MasarError('bad-setting', 'a queue is named by a URL such as redis://host:6379');
    this.bundler = new Bundler(database);
    this.settings = settings;
  }

  open(): void {
    const { url, places, trouble } = this.settings;
    const onRedis = url.startsWith('redis');
    const backend = (onRedis ? undefined : createPostgresBackend) as never;
    // A lost job is added again, so the queue need not wait for the disk.
    const connection = onRedis
      ? { url }
      : { connectionString: url, migrate: true, max: 4, options: '-c synchronous_commit=off' };
    const queue = new Queue(NAME, { connection, streams: { events: { maxLen: 100 } } }, backend).on('error', trouble);
    const concurrency = Math.ceil(places / MOST_IN_BUNDLE);
    const worker =
      places > 0
        ? new Worker(NAME, (job) => this.take(job), { connection, concurrency, ...STALLING }, backend).on(
            'error',
            trouble,
          )
        : undefined;
    this.opened = { queue, worker, at: Date.now() };
  }

  addDue(workflowIds: string[], now: number): Promise<void> {
    return this.bundler.handOut(workflowIds, now, (bundles) => this.add(bundles));
  }

  /** Jobs in hand are let go of; the engine sees to their executions. */
  async close(): Promise<void> {
    const { queue, worker } = this.opened ?? {};
    this.opened = undefined;
    await Promise.allSettled([queue?.close(), worker?.close(true)]);
  }

  /** What finds no room goes back, as one job, for any worker. The job ends once there is room for another. */
  private async take({ data: due }: Job<Due[]>): Promise<void> {
    const { offers, trouble } = this.settings;
    const room = Math.max(offers.room, 1);
    offers.add(due.slice(0, room).map(({ id }) => id));
    if (due.length > room) await this.add([bundleOf(due.slice(room))]).catch(trouble);
    await offers.whenRoom();
  }

  private async add(bundles: Bundle[]): Promise<void> {
    const queue = this.opened?.queue;
    const added =
      bundles.length >= BULK_FROM
        ? queue?.addBulk(bundles)
        : Promise.all(bundles.map(({ name, data, opts }) => queue?.add(name, data, opts)));
    await added?.catch((error: unknown) => {
      this.reopen();
      throw error;
    });
  }

  /** Opening makes the queue's tables again, should they be gone. */
  private reopen(): void {
    if (!this.opened || Date.now() - this.opened.at < REOPEN_AFTER_MS) return;
    void this.close();
    this.open();
  }
}
