// What the engine needs from the world. The simulation supplies all of it from one seed.

import type { Json } from '../workflow/json.ts';
import type { RateLimit } from '../workflow/rate-limit.ts';
import type { ActionEntry } from './journal.ts';
import type { Plan, Version } from './plan.ts';
import type { Ticket } from './resume.ts';
import type { LookUp } from './step.ts';
import type { ExecutionStore, Standing } from './store.ts';

export interface Clock {
  now(): number;
  /** Returns the function that cancels the timer. */
  after(ms: number, callback: () => void): () => void;
  /** Calls back once the I/O that is ready now has been handled. */
  soon(callback: () => void): void;
}

export interface Randomness {
  /** Unguessable, and ordered by the time at which it was made. */
  id(): string;
  /** From 0 up to 1. */
  fraction(): number;
}

/** What came of one send. `temporary` and `permanent` both mean that it was definitely not applied. */
export type Outcome = {
  secrets?: string[] | undefined;
} & ( // `vouched`: a stand-in answers a built-in look-up with the reply that the action itself had.
  | { kind: 'done'; reply: Json; vouched?: true }
  | { kind: 'temporary'; message: string; reply?: Json; retryAfterMs?: number | undefined }
  | { kind: 'permanent'; message: string; reply?: Json }
  | { kind: 'unknown'; message: string; reply?: Json; interrupted?: true }
);

export interface Sending {
  key: string;
  /** An earlier send under this key may have been applied. */
  mayBeRepeat: boolean;
  /** Asked just before the first byte leaves. False: the claim may have gone to another process, so nothing is sent. */
  mayLeave?(): boolean;
  /** Awaited before a reply of this size is read into the heap. */
  turnToRead?(bytes: number): Promise<void> | undefined;
  /** How long to try to reach the other side. */
  connectWithinMs: number;
  /** How long to wait for the reply. */
  replyWithinMs: number;
  plan: Plan;
  work?: Work | undefined;
  /** What a stand-in tells sends apart by: the action, with `lookUp` when this only asks after it, or else the trigger. */
  action?: ActionEntry;
  lookUp?: LookUp;
  trigger?: string;
  sample?: (() => Json) | undefined;
}

/** For an action that is a function in this process: what its channel calls. */
export type Work = (request: Json, call: { key: string; signal: AbortSignal }) => Promise<Outcome>;

/** A way to reach the outside: HTTP, SQL, mail. It sends once and says what happened; it never retries. */
export interface Channel {
  send(request: Json, sending: Sending): Promise<Outcome>;
  /** The reply to go on with when a person or a look-up says that the action happened. */
  replyFrom(body: Json): Json;
}

export interface Library {
  /** For one that has been read already, along with others. */
  prepare(version: Version): Promise<Plan>;
  version(versionId: string): Promise<Plan>;
  published(workflowId: string): Promise<Plan | undefined>;
}

export interface RefusedCall {
  workflow: string;
  trigger: string;
  reason: string;
}

/** Hears of what must not pass in silence. */
export interface Observer {
  /** `ms` is how long it took, if it ran. */
  ended(id: string, plan: Plan, standing: Standing, ms?: number): void;
  breaker(destination: string, open: boolean): void;
  /** Work of this workflow waits for a credential, for the reason given; with no reason, it works again. */
  credential(about: { id: string; name: string; owner: string }, plan: Plan, reason: string | undefined): void;
  trouble(doing: string, error: unknown): void;
  /** A call was turned away before it became an event. */
  refused?(call: RefusedCall, cause: string): void;
}

/** What is set for the whole installation. */
export interface Instance {
  variables(): Readonly<Record<string, string>>;
  /** In one order for all destinations, so that two actions never each hold a permit that the other waits for. */
  rateLimitsOn(destination: string): readonly RateLimit[];
  resumeUrl(executionId: string, ticket: Ticket): string;
}

export interface Ports {
  store: ExecutionStore;
  library: Library;
  channels: ReadonlyMap<string, Channel>;
  clock: Clock;
  random: Randomness;
  observer: Observer;
  instance: Instance;
}
