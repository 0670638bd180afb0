import type { MessagePort } from 'node:worker_threads';
import type { Failure } from '../../workflow/error.ts';
import type { Library } from '../protocol.ts';
import type { Image } from './machine.ts';

// What the server and a sandbox thread say to each other.

/**
 * A stretch of a job, which ends when the job finishes or must wait. A turn has no effect beyond its outcome, so it can
 * be abandoned and run again on another thread.
 */
export interface Turn {
  message: string;
  /** A new job starts with these libraries loaded; a waiting one goes on from its image, or where this thread stopped. */
  from: { libraries: Library[] } | { image: Image } | 'here';
  /** The thread is reserved for this job, which therefore needs no image. */
  stay: boolean;
  /** Answers to the questions that the job is expected to ask. */
  given: Map<string, string>;
}

export interface Outcome {
  /** Absent while the job waits. */
  result?: string;
  failure?: Failure;
  image?: Image;
  calls: string[];
  logs: [level: 'info' | 'warn' | 'error', message: string][];
  asked: string[];
  loaded: Library[];
  elapsedMs: number;
  /** The thread must not run another job: it is damaged, or its memory, which cannot shrink, has grown large. */
  spent: boolean;
}

export type ToThread = { number: number; turn: Turn };
export type FromThread = { number: number; question: string } | { number: number; outcome: Outcome };

export interface ThreadData {
  /** Indexed by `signal`. */
  signals: Int32Array;
  answers: MessagePort;
  /** The sets of libraries to have ready before the first turn. */
  libraries: Library[][];
}

export const signal = {
  /** The number of the last turn that the thread began, or that the server took back. */
  claimed: 0,
  /** Raised when the answer to a question is in the port. */
  answered: 1,
} as const;
