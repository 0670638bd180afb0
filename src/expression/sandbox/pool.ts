import { availableParallelism } from 'node:os';
import { MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import type { Library } from '../protocol.ts';
import { type Order, Thread } from './thread.ts';
import type { Outcome } from './turn.ts';

const tickMs = 10;
/** A pause of the server itself counts against a turn for no more than this. */
const longestTickMs = 50;
/** A turn that has run this long stops holding up those of other workflows, if there is a thread for it. */
const slowTurnMs = 10;
/** And then stops holding up any, even if it must start again later. */
const longTurnMs = 250;
const surplusKeptMs = 30_000;
/** Another shared thread starts only when each has this many turns waiting. */
const busyLoad = 16;
const mostShared = Math.min(4, Math.max(1, availableParallelism() - 1));

/**
 * Short turns queue on a few shared threads. A turn that proves long keeps its thread to itself and the queue moves to
 * another; if too many are long already, it is abandoned and starts again when one of them ends. A thread takes
 * longer to start than a short turn should wait, so once two workflows use the sandbox, a spare is kept ready.
 */
export class Pool {
  readonly #shared = new Set<Thread>();
  readonly #long = new Set<Thread>();
  /** The long threads that one job keeps between its turns. */
  readonly #reserved = new Set<Thread>();
  readonly #spares = new Set<Thread>();
  /** The sets of libraries that turns have asked for, which a spare loads ahead. */
  readonly #libraries = new Map<string, Library[]>();
  readonly #postponed: Order[] = [];
  #watch: NodeJS.Timeout | undefined;
  #trim: NodeJS.Timeout | undefined;
  #firstWorkflow: string | undefined;
  #servesSeveral = false;
  #tickedAt = 0;
  #closed = false;

  run(order: Order, reserved?: Thread): void {
    if (this.#closed || (reserved && !this.#reserved.has(reserved))) {
      order.reject(closedError());
      return;
    }
    (reserved ?? this.#leastBusy()).send(order);
    this.#watch ??= setInterval(() => this.#tick(), tickMs);
    this.#prepareFor(order);
  }

  /** A thread for one job alone, unless that would leave none for long turns. */
  reserve(): Thread | undefined {
    if (this.#closed || this.#long.size >= limits.sandboxLongThreads - 1) return undefined;
    const thread = this.#newThread();
    this.#long.add(thread);
    this.#reserved.add(thread);
    return thread;
  }

  release(thread: Thread): void {
    if (this.#reserved.has(thread)) this.#retire(thread);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#watch);
    clearTimeout(this.#trim);
    const ended = [...this.#shared, ...this.#long, ...this.#spares].map((thread) => thread.stop());
    for (const threads of [this.#shared, this.#long, this.#reserved, this.#spares]) threads.clear();
    for (const order of [...this.#postponed.splice(0), ...ended.flatMap(({ unfinished }) => unfinished)])
      order.reject(closedError());
    await Promise.all(ended.map(({ stopped }) => stopped));
  }

  #prepareFor({ workflow, turn: { from } }: Order): void {
    if (from !== 'here' && 'libraries' in from) this.#libraries.set(from.libraries.join(), from.libraries);
    this.#firstWorkflow ??= workflow;
    this.#servesSeveral ||= workflow !== this.#firstWorkflow;
    if (this.#servesSeveral && this.#spares.size === 0)
      this.#spares.add(this.#newThread([...this.#libraries.values()]));
  }

  #keepAsSpare(thread: Thread): void {
    this.#spares.add(thread);
    clearTimeout(this.#trim);
    this.#trim = setTimeout(() => {
      for (const surplus of [...this.#spares].slice(1)) this.#retire(surplus);
    }, surplusKeptMs).unref();
  }

  #takeThread(): Thread {
    const [spare] = this.#spares;
    return spare && this.#spares.delete(spare) ? spare : this.#newThread();
  }

  #newThread(libraries: Library[][] = []): Thread {
    return new Thread(libraries, {
      finished: (thread, outcome) => this.#finished(thread, outcome),
      crashed: (thread, { message }) => {
        const error = new MasarError('sandbox-failed', `the sandbox stopped: ${message}`);
        const { running } = thread;
        // A thread that fails with no turn to blame cannot start, and neither could the next.
        for (const order of running ? [running] : thread.withdraw()) order.reject(error);
        this.#retire(thread, running);
      },
    });
  }

  #leastBusy(): Thread {
    let best: Thread | undefined;
    for (const thread of this.#shared) if (!best || thread.load < best.load) best = thread;
    if (best && (best.load < busyLoad || this.#shared.size >= mostShared)) return best;
    const thread = this.#takeThread();
    this.#shared.add(thread);
    return thread;
  }

  #finished(thread: Thread, { spent }: Outcome): void {
    if (this.#reserved.has(thread)) return;
    if (spent) this.#retire(thread);
    else if (this.#long.delete(thread)) {
      this.#keepAsSpare(thread);
      this.#resumePostponed();
    }
  }

  /** Stops a thread and sends its turns elsewhere, but for one that has been dealt with. */
  #retire(thread: Thread, except?: Order): void {
    for (const threads of [this.#shared, this.#long, this.#reserved, this.#spares]) threads.delete(thread);
    for (const order of thread.stop().unfinished) if (order !== except) this.run(order);
    this.#resumePostponed();
  }

  /** A workflow with no long turn running goes first, so that one workflow's endless loops do not starve the rest. */
  #resumePostponed(): void {
    if (this.#postponed.length === 0 || this.#long.size >= limits.sandboxLongThreads) return;
    const running = new Set([...this.#long].map((thread) => thread.running?.workflow));
    const next = this.#postponed.findIndex(({ workflow }) => !running.has(workflow));
    const thread = this.#takeThread();
    this.#long.add(thread);
    for (const order of this.#postponed.splice(Math.max(next, 0), 1)) thread.send(order);
  }

  #tick(): void {
    const now = performance.now();
    const ms = Math.min(now - this.#tickedAt, longestTickMs);
    this.#tickedAt = now;
    for (const thread of [...this.#shared, ...this.#long]) this.#check(thread, ms);
    if ([...this.#shared, ...this.#long].some(({ load }) => load > 0) || this.#postponed.length > 0) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
  }

  #check(thread: Thread, ms: number): void {
    const ranMs = thread.tick(ms);
    const order = thread.running;
    if (!order || ranMs <= 0) return;
    if (ranMs >= order.timeMs) {
      order.reject(order.overdue());
      this.#retire(thread, order);
    } else if (this.#shared.has(thread)) {
      const makesWay = ranMs >= slowTurnMs && this.#long.size < limits.sandboxLongThreads && thread.holdsUpOthers;
      if (makesWay || ranMs >= longTurnMs) this.#setApart(thread, order);
    }
  }

  #setApart(thread: Thread, order: Order): void {
    if (this.#long.size >= limits.sandboxLongThreads) {
      this.#postponed.push(order);
      this.#retire(thread, order);
      return;
    }
    this.#shared.delete(thread);
    this.#long.add(thread);
    for (const waiting of thread.withdraw()) this.run(waiting);
  }
}

function closedError(): MasarError {
  return new MasarError('sandbox-closed', 'the sandbox has been closed');
}
