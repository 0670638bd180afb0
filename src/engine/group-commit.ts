import type { Clock, Observer } from './ports.ts';
import { type ExecutionStore, isLong, type Write, type WriteResult } from './store.ts';

/** How long entries that nobody waits for may stay off the disk. */
const RIDE_ALONG_MS = 20;
const GATHERING_MS = 10;
const PAUSE_AFTER_ERROR_MS = 1000;

export interface Writer {
  /** Hands over all that is unwritten, if anything is. */
  take(): Write | undefined;
  written(write: Write, result: WriteResult): void;
  /** The write was not stored. The writer joins a later commit if it still wants it to be. */
  refused(write: Write, error: unknown): void;
}

/** Puts what all executions have to write into one transaction, so that they share one fsync. */
export class GroupCommit {
  private readonly store: ExecutionStore;
  private readonly clock: Clock;
  private readonly observer: Observer;
  private writers = new Set<Writer>();
  /** Those whose long write is with the store. Each joins again when it hears how that went. */
  private readonly apart = new Set<Writer>();
  private phase: 'idle' | 'due' | 'writing' = 'idle';
  private urgent = false;
  private timerSet = false;
  /** The last commit was not stored. */
  failing = false;

  constructor(ports: { store: ExecutionStore; clock: Clock; observer: Observer }) {
    this.store = ports.store;
    this.clock = ports.clock;
    this.observer = ports.observer;
  }

  join(writer: Writer, urgent: boolean): void {
    this.writers.add(writer);
    this.urgent ||= urgent;
    this.schedule();
  }

  private schedule(): void {
    if (this.phase !== 'idle' || this.writers.size === 0) return;
    if (this.urgent) {
      this.phase = 'due';
      this.gather(this.clock.now() + GATHERING_MS);
    } else if (!this.timerSet) {
      this.timerSet = true;
      this.clock.after(this.failing ? PAUSE_AFTER_ERROR_MS : RIDE_ALONG_MS, () => {
        this.timerSet = false;
        this.urgent ||= this.writers.size > 0;
        this.schedule();
      });
    }
  }

  /** An fsync costs as much as many writes do, so it is put off while each turn brings more writers. */
  private gather(until: number): void {
    const before = this.writers.size;
    this.clock.soon(() => {
      if (this.writers.size > before && this.clock.now() < until) this.gather(until);
      else void this.commit();
    });
  }

  private async commit(): Promise<void> {
    const [writers, writes]: [Writer[], Write[]] = [[], []];
    for (const writer of this.writers) {
      const write = this.apart.has(writer) ? undefined : writer.take();
      if (!write) continue;
      if (isLong(write)) {
        this.apart.add(writer);
        void this.write([writer], [write], () => this.apart.delete(writer));
      } else {
        writers.push(writer);
        writes.push(write);
      }
    }
    this.writers = new Set();
    this.urgent = false;
    this.phase = 'writing';
    if (writes.length > 0) await this.write(writers, writes);
    this.phase = 'idle';
    this.schedule();
  }

  private async write(writers: Writer[], writes: Write[], onceOver?: () => void): Promise<void> {
    try {
      const results = await this.store.commit(writes).finally(onceOver);
      this.failing = false;
      for (const [index, writer] of writers.entries())
        writer.written(writes[index] as Write, results[index] as WriteResult);
    } catch (error) {
      if (!this.failing) this.observer.trouble('writing the journal', error);
      this.failing = true;
      for (const [index, writer] of writers.entries()) writer.refused(writes[index] as Write, error);
    }
  }
}
