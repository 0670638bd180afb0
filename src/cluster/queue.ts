// BullMQ, on PostgreSQL or on Redis.
import { createPostgresBackend, DEFAULT_SCHEMA, Queue, runMigrations, Worker } from 'bullmq';
import type { Pool } from 'pg';
import { openPool } from '../store/postgres/pool.ts';
import type { Bundle, Due } from './bundles.ts';

const NAME = 'masar';
/** On PostgreSQL, adding in bulk makes two temporary tables, which costs about as much as adding so many singly. */
const BULK_FROM = 12;
const CONNECTIONS = { adding: 4, working: 5 };

// A job that a dead worker held is back within 15 s. Its id would otherwise keep a new one from being added.
const STALLING = { lockDuration: 10_000, stalledInterval: 5000, maxStalledCount: 1_000_000 };

export interface QueueSettings {
  url: string;
  /** How many jobs this process has in hand at once. */
  concurrency: number;
  take(due: Due[]): Promise<void>;
  trouble(error: unknown): void;
}

export interface OpenQueue {
  /** On PostgreSQL it never settles if the queue is closed meanwhile. */
  add(bundles: Bundle[]): Promise<unknown>;
  /** Jobs in hand are let go of. */
  close(): Promise<void>;
}

/** On PostgreSQL it makes the queue's tables, should they be gone. */
export async function openQueue({ url, concurrency, take, trouble }: QueueSettings): Promise<OpenQueue> {
  const pool = url.startsWith('redis') ? undefined : await migratedPool(url, concurrency > 0);
  const backend = (pool && createPostgresBackend) as never;
  const connection = (pool ?? { url }) as { url: string };
  const queue = new Queue(NAME, { connection, streams: { events: { maxLen: 100 } } }, backend).on('error', trouble);
  const worker =
    concurrency > 0
      ? new Worker(NAME, ({ data }) => take(data), { connection, concurrency, ...STALLING }, backend)
      : undefined;
  worker?.on('error', trouble);
  return {
    add: (bundles) =>
      bundles.length >= BULK_FROM
        ? queue.addBulk(bundles)
        : Promise.all(bundles.map(({ name, data, opts }) => queue.add(name, data, opts))),
    async close() {
      await Promise.allSettled([queue.close(), worker?.close(true)]);
      await pool?.end();
    },
  };
}

/** In a pool of BullMQ's own making, a connection that breaks while the queue opens or closes ends the process. */
async function migratedPool(url: string, works: boolean): Promise<Pool> {
  // A lost job is added again, so the queue need not wait for the disk.
  const settings = { search_path: DEFAULT_SCHEMA, synchronous_commit: 'off' };
  const pool = openPool(url, { size: CONNECTIONS.adding + (works ? CONNECTIONS.working : 0), settings });
  try {
    const client = await pool.connect();
    await runMigrations(client).finally(() => client.release());
    return pool;
  } catch (error) {
    await pool.end();
    throw error;
  }
}
