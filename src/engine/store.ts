// The contract between the engine and a database. Each method is one atomic action.
import type { Failure } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';

export const STATUSES = ['queued', 'running', 'waiting', 'succeeded', 'failed', 'in-doubt', 'canceled'] as const;
export type Status = (typeof STATUSES)[number];

export const isUnderWay = (status: Status): boolean =>
  status === 'queued' || status === 'running' || status === 'waiting';

export type WaitReason = 'timer' | 'retry' | 'destination' | 'verify' | 'signal' | 'sub-workflow' | 'release' | 'code';

/** Where an execution stands. */
export interface Standing {
  status: Status;
  /** When it is next claimed: the end of a wait, or of the lease while it runs. */
  dueAt?: number | undefined;
  waitingFor?: WaitReason | undefined;
  endedAt?: number | undefined;
  deadLetter?: boolean | undefined;
  failure?: Failure | undefined;
  /** Set when the caller was answered 500, so that its next try, once it succeeds, can close this dead letter. */
  fingerprint?: string | undefined;
}

/** It waits because a destination does not take its action. */
export const isHeldUp = ({ waitingFor }: Standing): boolean => waitingFor === 'destination' || waitingFor === 'retry';

export interface Origin {
  workflowId: string;
  versionId: string;
  trigger: string;
  startedAt: number;
  parentId?: string | undefined;
  /** The execution at the top of a chain of sub-workflows. */
  rootId?: string | undefined;
}

export interface ExecutionRow extends Origin, Standing {
  id: string;
  /** Rises whenever the execution is claimed or given up; a write with an older number is refused. */
  claim: number;
  /** How often its process has died while running it, since it last got on. */
  deaths: number;
}

export interface Delivery {
  eventId: string;
  /** Present when the same id must always come with the same body. */
  bodyHash?: string | undefined;
}

/** What an execution queues for when its workflow limits its concurrency. It holds the place until it ends. */
export interface Queueing {
  /** How many executions of the workflow may be under way. */
  atOnce?: number | undefined;
  /** Executions with one key go one at a time, in the order in which they came. */
  key?: string | undefined;
}

export interface Signal {
  executionId: string;
  name: string;
  payload: Json;
}

export interface PendingSignal extends Signal {
  id: number;
}

export interface Write {
  id: string;
  claim: number;
  /** Numbers the execution's writes from 0. */
  position: number;
  /** Journal entries, each as JSON text. */
  entries: string[];
  /** The execution carries secrets, so its entries are stored encrypted. */
  sealed: boolean;
  /** On the first write only. */
  create?: (Origin & { worker?: string; delivery?: Delivery | undefined }) | undefined;
  /** Required on the first write. Any status but `running` gives up the claim. */
  standing?: Standing | undefined;
  /** With a standing: one that queues is due only once it has its place, and one that ends gives the place up. */
  queueing?: Queueing | undefined;
  /** What it has come to weigh in memory, so that a claim knows before it reads the journal. */
  weight?: number | undefined;
  deaths?: number | undefined;
  /** Moves the execution to another version of its workflow. */
  versionId?: string | undefined;
  /** Pending signals that these entries take in. */
  consumed?: number[] | undefined;
  signals?: Signal[] | undefined;
  /** Steps that were stopped. Their open tasks and subscriptions end with this write. */
  interrupted?: string[] | undefined;
  /** The first writes of sub-workflows that these entries start. */
  children?: Write[] | undefined;
  /** On the first write and on one that ends the execution, unless it is a test: what the statistics need. */
  tally?: { workflowId: string; since: number } | undefined;
  /** Closes the dead letters with this fingerprint. */
  supersedes?: string | undefined;
}

const LONG_WRITE = 2_000_000;

/** It takes the store a while, so it is committed apart from the others. */
export function isLong(write: Write): boolean {
  return lengthOf(write) > LONG_WRITE;
}

function lengthOf({ entries, children }: Write): number {
  let length = 0;
  for (const entry of entries) length += entry.length;
  if (children) for (const child of children) length += lengthOf(child);
  return length;
}

/** `fenced`: the claim is lost. `repeat`: the event id is taken. In both cases nothing of the write was stored. */
export type WriteResult = 'ok' | 'fenced' | 'repeat';

export interface StoredExecution {
  row: ExecutionRow;
  entries: string[];
  /** The position of its next write. */
  position: number;
  signals: PendingSignal[];
}

export interface Candidate {
  id: string;
  workflowId: string;
  weight: number;
  deaths: number;
}

export interface ClaimRequest {
  worker: string;
  now: number;
  leaseUntil: number;
  /** How many to take of each workflow, at most. */
  quotas: ReadonlyMap<string, number>;
  /** Executions to claim if they are due. */
  offered?: string[];
  /** Waiting executions to claim now, due or not, beside the quotas. */
  woken: string[];
  /** Claim only this execution and its sub-workflows. */
  family?: string | undefined;
  /** Is asked of each, in the order of claiming. One that does not fit stays as it is. */
  fits?(candidate: Candidate): boolean;
}

export interface Outlook {
  /** The earliest due time of each workflow that has one. */
  due: { workflowId: string; dueAt: number }[];
  /** Pending for the executions that the worker is running. */
  signals: PendingSignal[];
}

export interface ExecutionStore {
  /** One durable transaction. An execution that parks with a signal pending becomes due at once. */
  commit(writes: Write[]): Promise<WriteResult[]>;
  /**
   * Takes due executions, the longest due first. One whose lease has run out is due like any other, with one more death.
   * One with too many deaths comes without its entries, since reading them may be what kills.
   */
  claim(request: ClaimRequest): Promise<StoredExecution[]>;
  /** Gives the ids of those that the worker still holds. */
  renew(ids: string[], worker: string, leaseUntil: number): Promise<string[]>;
  /** For a worker that has just started: what its last life was running, or had in line, is due first. The former has one more death. */
  recover(worker: string): Promise<void>;
  outlook(worker: string): Promise<Outlook>;
  /** By workflow. */
  countQueued(): Promise<Map<string, number>>;
  /** Those that wait for a destination or to try again, by workflow. */
  countHeldUp(): Promise<Map<string, number>>;
  find(id: string): Promise<ExecutionRow | undefined>;
  load(id: string): Promise<StoredExecution | undefined>;
  /** Those of them that exist. */
  loadAll(ids: string[]): Promise<StoredExecution[]>;
  findDelivery(
    workflowId: string,
    trigger: string,
    eventId: string,
  ): Promise<(Delivery & { executionId: string }) | undefined>;
  /** Stores the signal, and makes its execution due if it is waiting. */
  signal(signal: Signal): Promise<void>;
}
