import { setTimeout } from 'node:timers/promises';
import type { Scope } from '../../engine/expressions.ts';
import { parseInTurn } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Answer, CodeJob, CodeRequest, ExpressionsJob, Library, Message, Replay } from '../protocol.ts';
import { Calls, type Sleep } from './calls.ts';
import { Pool } from './pool.ts';
import type { Thread } from './thread.ts';
import type { Outcome, Turn } from './turn.ts';

/**
 * What a template or a piece of code needed the last time it ran. The same is sent ahead the next time, so a job
 * usually crosses the boundary once, with only the data that it reads; for anything else it asks.
 */
export class Habits {
  questions: readonly string[] = [];
  libraries: Library[] = [];
}

export interface Job {
  scope: Scope;
  work: ExpressionsJob | CodeJob;
  indexes?: readonly number[] | undefined;
  habits: Habits;
  replay?: Replay | undefined;
  /** The time that the job may spend computing. Waiting does not count. */
  timeMs: number;
  /** Never throws or rejects: an error is an answer too. */
  answer(question: string): string | Promise<string>;
  /** A rejection ends the job without the code hearing of it. */
  request?(request: CodeRequest): Promise<Answer>;
}

/** A job that holds more than this keeps its thread while it waits, if one is free, instead of being copied out. */
const largeHeapBytes = 4 * 1024 * 1024;
const reservedPatienceMs = 1000;

/** Runs JavaScript in QuickJS on worker threads. No thread starts until the first job. */
export class Sandbox {
  readonly #pool = new Pool();
  readonly #closing = new AbortController();
  readonly #sleep: Sleep;
  #turns = 0;

  /** `sleep` is what the code's `setTimeout` waits with. */
  constructor(sleep?: Sleep) {
    this.#sleep = sleep ?? ((ms) => setTimeout(ms, undefined, { signal: this.#closing.signal }));
  }

  get computing(): boolean {
    return this.#turns > 0;
  }

  /** Gives the job's result, parsed. Rejects when the job passes a limit. */
  async run(job: Job): Promise<unknown> {
    const { scope, work, indexes, habits, replay } = job;
    const given = new Map<string, string>();
    for (const question of habits.questions) {
      const answer = job.answer(question);
      given.set(question, typeof answer === 'string' ? answer : await answer);
    }
    const startedAt = scope.now();
    const setting = {
      timezone: scope.workflow.timezone,
      now: replay?.now ?? startedAt,
      startedAt,
      itemCount: scope.items.length,
      indexes,
      seed: replay?.seed,
    };
    const message = JSON.stringify({ job: work, setting } satisfies Message);
    let turn: Turn = { message, from: { libraries: habits.libraries }, stay: false, given };

    const calls = new Calls(job.request, this.#sleep);
    let timeMs = job.timeMs;
    let reserved: Thread | undefined;
    try {
      for (let first = true; ; first = false) {
        const outcome = await this.#take(turn, job, timeMs, reserved);
        for (const [level, line] of outcome.logs) scope.log(level, line);
        if (outcome.failure) throw MasarError.from(outcome.failure);
        if (first) habits.questions = outcome.asked.filter((question) => !question.startsWith('["file"'));
        if (outcome.loaded.length > 0) habits.libraries = [...new Set([...habits.libraries, ...outcome.loaded])].sort();
        for (const call of outcome.calls) calls.start(JSON.parse(call));
        if (outcome.result !== undefined) {
          while (calls.waiting) await calls.next();
          return await parseInTurn(outcome.result);
        }
        timeMs -= outcome.elapsedMs;
        if (timeMs <= 0) throw overdue(job);
        const { image } = outcome;
        if (image && reserved) this.#pool.release(reserved);
        // The answer may be long in coming, or never come. Given none, a reserved thread hands the job's image over.
        const answers = await calls.next(image ? undefined : reservedPatienceMs);
        if (image) reserved = image.heap.length > largeHeapBytes ? this.#pool.reserve() : undefined;
        turn = {
          message: JSON.stringify({ answers } satisfies Message),
          from: image ? { image } : 'here',
          stay: reserved !== undefined && answers.length > 0,
          given: new Map(),
        };
      }
    } finally {
      if (reserved) this.#pool.release(reserved);
      if (calls.waiting) await calls.allEnded();
    }
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#pool.close();
  }

  #take(turn: Turn, job: Job, timeMs: number, reserved: Thread | undefined): Promise<Outcome> {
    this.#turns++;
    return new Promise<Outcome>((resolve, reject) => {
      const workflow = job.scope.workflow.id;
      const order = { turn, workflow, timeMs, overdue: () => overdue(job), answer: job.answer, resolve, reject };
      this.#pool.run(order, reserved);
    }).finally(() => this.#turns--);
  }
}

function overdue({ timeMs, work }: Job): MasarError {
  const hint = work.kind === 'code' ? '; if it is not an endless loop, give the step a longer timeLimit' : '';
  return new MasarError('time-limit', `still running after ${Math.round(timeMs) / 1000} s${hint}`);
}
