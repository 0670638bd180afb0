import { createRequire } from 'node:module';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Library } from '../protocol.ts';
import { type FromThread, type Outcome, signal, type ThreadData, type ToThread, type Turn } from './turn.ts';

/** A turn that somebody is waiting for. */
export interface Order {
  readonly turn: Turn;
  readonly workflow: string;
  /** How long the turn may run, and the error for when it has run longer. */
  readonly timeMs: number;
  overdue(): Error;
  /** Never throws or rejects: an error is an answer too. */
  answer(question: string): string | Promise<string>;
  resolve(outcome: Outcome): void;
  reject(error: Error): void;
}

export interface ThreadEvents {
  finished(thread: Thread, outcome: Outcome): void;
  crashed(thread: Thread, error: Error): void;
}

/** One worker thread, and the turns that have been sent to it. It runs them in order. */
export class Thread {
  readonly #orders = new Map<number, Order>();
  readonly #signals = new Int32Array(new SharedArrayBuffer(8));
  readonly #worker: Worker;
  #lastNumber = 0;
  #watched = { number: 0, ms: 0 };

  constructor(libraries: Library[][], events: ThreadEvents) {
    const { port1, port2 } = new MessageChannel();
    this.#worker = new Worker(createRequire(import.meta.url).resolve('#dist/expression/sandbox/worker.js'), {
      workerData: { signals: this.#signals, answers: port2, libraries } satisfies ThreadData,
      transferList: [port2],
      env: {},
      execArgv: [],
      // QuickJS must reach its own limit on recursion first, and each of its frames is far larger on this stack.
      resourceLimits: { stackSizeMb: 64, maxYoungGenerationSizeMb: 8 },
    });
    this.#worker.on('error', (error) => events.crashed(this, error));
    this.#worker.on('message', async (message: FromThread) => {
      const order = this.#orders.get(message.number);
      if (!order) return;
      if ('question' in message) {
        port1.postMessage(await order.answer(message.question));
        Atomics.store(this.#signals, signal.answered, 1);
        Atomics.notify(this.#signals, signal.answered);
        return;
      }
      this.#orders.delete(message.number);
      order.resolve(message.outcome);
      events.finished(this, message.outcome);
    });
    // The pool's watch keeps the process alive while there is work.
    this.#worker.unref();
  }

  get load(): number {
    return this.#orders.size;
  }

  get running(): Order | undefined {
    return this.#orders.get(Atomics.load(this.#signals, signal.claimed)) ?? this.#orders.get(this.#watched.number);
  }

  /** A turn of another workflow waits behind the running one. */
  get holdsUpOthers(): boolean {
    const { running } = this;
    return [...this.#orders.values()].some(({ workflow }) => workflow !== running?.workflow);
  }

  send(order: Order): void {
    const number = ++this.#lastNumber;
    this.#orders.set(number, order);
    this.#worker.postMessage({ number, turn: order.turn } satisfies ToThread);
  }

  /** Counts the time since the last tick against the turn that has run through it, and says how much that has had. */
  tick(ms: number): number {
    const number = Atomics.load(this.#signals, signal.claimed);
    if (number !== this.#watched.number && this.#orders.has(number)) this.#watched = { number, ms: 0 };
    else this.#watched.ms += ms;
    return this.#orders.has(this.#watched.number) ? this.#watched.ms : 0;
  }

  /** Takes back the turns that have not begun. */
  withdraw(): Order[] {
    const begun = Atomics.exchange(this.#signals, signal.claimed, this.#lastNumber);
    const waiting = [...this.#orders].filter(([number]) => number > begun);
    for (const [number] of waiting) this.#orders.delete(number);
    return waiting.map(([, order]) => order);
  }

  /** Ends the thread wherever it is, and gives back the turns that it had not finished. */
  stop(): { unfinished: Order[]; stopped: Promise<unknown> } {
    const unfinished = [...this.#orders.values()];
    this.#orders.clear();
    return { unfinished, stopped: this.#worker.terminate() };
  }
}
