// A job says only "advance these executions". The journal knows what is due, so jobs may be lost or doubled.
import type { Offers } from '../engine/offers.ts';
import type { Database } from '../store/database.ts';
import { MasarError } from '../workflow/error.ts';
import { type Bundle, Bundler, bundleOf, type Due, MOST_IN_BUNDLE } from './bundles.ts';
import { type OpenQueue, openQueue } from './queue.ts';

const REOPEN_AFTER_MS = 5000;

export interface JobSettings {
  /** PostgreSQL, or Redis or Valkey. */
  url: string;
  /** How many executions this process runs at once. */
  places: number;
  offers: Offers;
  trouble(error: unknown): void;
}

export class Jobs {
  private readonly settings: JobSettings;
  private readonly bundler: Bundler;
  private opened: { queue: Promise<OpenQueue>; at: number; hasFailed: boolean } | undefined;

  constructor(database: Database, settings: JobSettings) {
    if (!/^(postgres(ql)?|rediss?):\/\//.test(settings.url))
      throw new MasarError('bad-setting', 'a queue is named by a URL such as redis://host:6379');
    this.bundler = new Bundler(database);
    this.settings = settings;
  }

  open(): void {
    const { url, places } = this.settings;
    const trouble = (error: unknown): void => {
      opened.hasFailed = true;
      this.settings.trouble(error);
    };
    const concurrency = Math.ceil(places / MOST_IN_BUNDLE);
    const queue = openQueue({ url, concurrency, take: (due) => this.take(due), trouble });
    const opened = { queue, at: Date.now(), hasFailed: false };
    this.opened = opened;
    queue.catch(trouble);
  }

  /** One call at a time, so that none is adding to a queue that another has closed. */
  addDue(workflowIds: string[], now: number): Promise<void> {
    if (this.opened?.hasFailed && Date.now() - this.opened.at >= REOPEN_AFTER_MS) {
      void this.close();
      this.open();
    }
    return this.bundler.handOut(workflowIds, now, (bundles) => this.add(bundles));
  }

  /** The engine sees to the executions of the jobs in hand. */
  async close(): Promise<void> {
    const { opened } = this;
    this.opened = undefined;
    await opened?.queue.then((queue) => queue.close()).catch(() => {});
  }

  /** What finds no room goes back, as one job, for any worker. The job ends once there is room for another. */
  private async take(due: Due[]): Promise<void> {
    const { offers, trouble } = this.settings;
    const room = Math.max(offers.room, 1);
    offers.add(due.slice(0, room).map(({ id }) => id));
    if (due.length > room) await this.add([bundleOf(due.slice(room))]).catch(trouble);
    await offers.whenRoom();
  }

  private async add(bundles: Bundle[]): Promise<void> {
    const { opened } = this;
    if (!opened) return;
    try {
      await (await opened.queue).add(bundles);
    } catch (error) {
      opened.hasFailed = true;
      throw error;
    }
  }
}
