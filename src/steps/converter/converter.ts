// Parsers of pages, PDFs and spreadsheets cannot be interrupted, and a small file can make them run for hours or fill
// the memory. So they run in processes of their own, which are ended at a limit while the server keeps answering.

import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { getHeapStatistics } from 'node:v8';
import { type Failure, MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { type InputOf, type JobName, jobs, type ResultOf } from './jobs.ts';

export type Order = { job: JobName; input: unknown };
export type Answer = { results: unknown[] } | { failure: Failure };
type Limits = Record<'conversionMs' | 'conversionMemoryBytes' | 'conversionsAtOnce', number>;

const IDLE_MS = 60_000;

export class Converter {
  readonly #limits: Limits;
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(within: Limits = limits) {
    this.#limits = within;
  }

  async run<Name extends JobName>(job: Name, input: InputOf<Name>): Promise<ResultOf<Name>> {
    const [result] = await this.runTogether([{ job, input }]);
    return result as ResultOf<Name>;
  }

  /** They share one trip and one set of limits, and fail together. */
  async runTogether(orders: Order[]): Promise<unknown[]> {
    if (this.#running < this.#limits.conversionsAtOnce) this.#running++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const child = this.#take();
      const answer = await this.#ask(child, orders);
      this.#idle.set(child, setTimeout(() => this.#retire(child), IDLE_MS).unref());
      if ('failure' in answer) throw MasarError.from(answer.failure);
      return answer.results;
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#running--;
    }
  }

  close(): void {
    for (const child of this.#idle.keys()) this.#retire(child);
  }

  /** The one that worked last, so that those of a burst grow idle and leave. */
  #take(): ChildProcess {
    const child = [...this.#idle.keys()].at(-1);
    if (!child) return this.#start();
    this.#forget(child);
    return child;
  }

  #start(): ChildProcess {
    const program = createRequire(import.meta.url).resolve('#dist/steps/converter/worker.js');
    const child = fork(program, [this.#limits.conversionMemoryBytes, getHeapStatistics().heap_size_limit].map(String), {
      env: { TZ: 'UTC' },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.on('exit', () => this.#forget(child)).on('error', () => this.#retire(child));
    // The timer of a conversion keeps the program alive; an idle process must not.
    child.unref();
    child.channel?.unref();
    return child;
  }

  #ask(child: ChildProcess, orders: Order[]): Promise<Answer> {
    const { conversionMs, conversionMemoryBytes } = this.#limits;
    return new Promise((resolve, reject) => {
      const finish = (outcome: Answer | Error): void => {
        clearTimeout(timer);
        child.off('message', finish).off('error', finish).off('exit', ended);
        if (outcome instanceof Error) {
          this.#retire(child);
          reject(outcome);
        } else resolve(outcome);
      };
      const overLimit = (what: string): void => finish(new MasarError('too-large', `the conversion ${what}`));
      const ended = (code: number | null): void =>
        code === null
          ? overLimit(`was stopped; its limit is ${conversionMemoryBytes} bytes of memory`)
          : finish(new MasarError('conversion-failed', `the process for conversions ended with status ${code}`));
      const timer = setTimeout(overLimit, conversionMs, `took longer than the limit of ${conversionMs} ms`);
      child.on('message', finish).on('error', finish).on('exit', ended).send(orders);
    });
  }

  #retire(child: ChildProcess): void {
    this.#forget(child);
    child.kill('SIGKILL');
  }

  #forget(child: ChildProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
  }
}

export const converter = new Converter();

/** For a parser whose time and memory grow in step with its text: only a long text is worth another process. */
export async function convertByLength<Name extends JobName>(
  job: Name,
  input: InputOf<Name>,
  length: number,
): Promise<ResultOf<Name>> {
  if (length > limits.inlineLength) return converter.run(job, input);
  return (await (
    await jobs[job]()
  )(input as never)) as ResultOf<Name>;
}
