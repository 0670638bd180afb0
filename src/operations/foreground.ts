import { randomUUID } from 'node:crypto';
import { Engine, type EngineOptions } from '../engine/engine.ts';
import type { Ports } from '../engine/ports.ts';
import { type ExecutionRow, isUnderWay } from '../engine/store.ts';
import { type Progress, readProgress } from './executions/progress.ts';

const LOOK_EVERY_MS = 500;
const GRACE_MS = 30_000;

export interface Following {
  /** Stops following the execution, which a server then takes up. */
  signal: AbortSignal;
  onProgress(row: ExecutionRow, progress: Progress[]): void;
}

/** An engine for a command. It works on the execution that the command follows, and leaves all others to servers. */
export class Foreground {
  readonly engine: Engine;
  private readonly options: EngineOptions = { worker: randomUUID(), family: '' };

  constructor(ports: Ports) {
    this.engine = new Engine(ports, this.options);
  }

  /** Resolves when the execution is no longer under way, or on the signal. */
  async follow(id: string, { signal, onProgress }: Following): Promise<void> {
    const { engine } = this;
    const { ports } = engine;
    this.options.family = id;
    engine.pollAt(0);
    let nextReportAt = 0;
    while (!signal.aborted) {
      const told = engine.callers.wait(id, LOOK_EVERY_MS);
      // The store is asked, not the engine: a server on the same folder may take the execution over after a wait.
      const row = await ports.store.find(id);
      if (!row || !isUnderWay(row.status)) return engine.callers.dismiss(id);
      if ((await told) || ports.clock.now() < nextReportAt) continue;
      const readAt = ports.clock.now();
      onProgress(row, await readProgress(ports, id));
      // A long journal takes long to read, and reading it must not slow the execution.
      nextReportAt = readAt + Math.max(1000, 20 * (ports.clock.now() - readAt));
    }
  }

  async stop(): Promise<void> {
    await this.engine.stop(GRACE_MS);
  }
}
