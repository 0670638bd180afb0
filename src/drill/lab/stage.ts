import { setTimeout as sleep } from 'node:timers/promises';
import type { ExecutionSummary } from '../../operations/executions/summary.ts';
import type { FakeApi } from './api.ts';
import { count, type Figures, isUnfinished } from './figures.ts';
import type { ScratchServer } from './scratch.ts';
import { runScript, type ScriptOptions } from './script.ts';
import { type Order, post } from './sender.ts';

const PATIENCE_MS = 90_000;

/** Where a scenario is played: one fake API, and whatever takes the orders. */
export interface Stage {
  readonly api: FakeApi;
  send(order: Order, headers?: Record<string, string>): Promise<void>;
  /** Waits for the work that was started, then counts. */
  finish(): Promise<Figures>;
}

export class ScriptStage implements Stage {
  readonly #taken = new Set<string>();
  readonly #runs: Promise<unknown>[] = [];

  constructor(
    readonly api: FakeApi,
    private readonly options: ScriptOptions & { acknowledgeFirst?: boolean },
  ) {}

  async send(order: Order): Promise<void> {
    this.#taken.add(order.order_id);
    const run = runScript(this.api.url, order, this.options);
    this.#runs.push(run);
    if (!this.options.acknowledgeFirst) await run;
  }

  async finish(): Promise<Figures> {
    await Promise.all(this.#runs);
    return count(this.api.billing, this.#taken);
  }
}

export class MasarStage implements Stage {
  readonly #taken = new Set<string>();
  #kills = 0;

  constructor(
    readonly api: FakeApi,
    private readonly server: ScratchServer,
    private readonly workflowId: string,
  ) {}

  async send(order: Order, headers?: Record<string, string>): Promise<void> {
    const { status } = await post(`${this.server.url}/webhook/${this.workflowId}`, order, headers);
    if (status !== undefined) this.#taken.add(order.order_id);
  }

  async replayFailures(): Promise<void> {
    await this.server.run('executions', 'replay', '--status', 'failed', '--workflow', this.workflowId);
  }

  async killAndRestart(): Promise<void> {
    await this.server.kill();
    this.#kills++;
    await this.server.start();
  }

  async finish(): Promise<Figures> {
    const executions = await this.#finishedExecutions();
    const anyHeld = executions.some(({ status }) => status === 'in-doubt');
    const held = anyHeld ? await this.server.inDoubt(this.workflowId) : [];
    return count(this.api.billing, this.#taken, { executions, held, kills: this.#kills });
  }

  // Asking the server takes a process, so it is asked when the API has heard everything, and otherwise ever less often.
  async #finishedExecutions(): Promise<ExecutionSummary[]> {
    const deadline = performance.now() + PATIENCE_MS;
    for (let gap = 1000; ; gap = Math.min(gap * 2, 8000)) {
      const askAt = performance.now() + gap;
      do await sleep(250);
      while (performance.now() < askAt && this.api.billing.notifications.length < this.#taken.size);
      const executions = await this.server.executions(this.workflowId);
      if (!executions.some(isUnfinished) || performance.now() > deadline) return executions;
    }
  }
}
