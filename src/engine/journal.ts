// The entries of an execution's journal. They are a stored format: add to them, and never change what one means.
import type { Safety } from '../workflow/effect.ts';
import type { Failure } from '../workflow/error.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import type { Files } from './item.ts';
import type { Outcome } from './ports.ts';
import type { Queueing, Status } from './store.ts';

/** An item of the step's own input by its index, or any earlier item as [run's position, output, index]. */
export type ItemReference = number | [position: number, output: number, index: number];

/** An item that passed through unchanged is only a reference. */
export type StoredItem =
  ItemReference | { json: JsonObject; files?: Files | undefined; from?: ItemReference[] | undefined };

/** As many items as the list at this path in an earlier item has elements. */
export type StoredList = { list: string[]; count: number; from: ItemReference };

export type { Safety };

/** A run that a test takes as done. An item names those that it comes from as [step, run, output, index]. */
export interface GivenRun extends Pick<StepEntry, 'state' | 'again' | 'passedOver'> {
  outputs: { json: JsonObject; files?: Files | undefined; from?: [string, number, number, number][] }[][];
}

/** A step that a test does not run. A `pinned` one gives its one run every time. */
export interface GivenStep {
  step: string;
  runs: GivenRun[];
  pinned?: true;
}

export interface StartEntry {
  type: 'start';
  at: number;
  trigger: string;
  items: { json: JsonObject; files?: Files | undefined }[];
  /** The trigger's output that the items leave by. Default: the first. */
  output?: number | undefined;
  mode: 'production' | 'test';
  /** Set for a test that its author watches in the editor, even if no step is given. */
  given?: GivenStep[] | undefined;
  secrets?: string[] | undefined;
  /** The fields that the workflow masks, by their `fieldKey`. */
  masked?: string[] | undefined;
  /** Tells this event from any other that has no id. */
  fingerprint?: string | undefined;
  /** For a sub-workflow: how deep it is, and whether its parent waits for it. */
  depth?: number;
  awaited?: boolean;
  queueing?: Queueing | undefined;
  /** The workflows that limit their concurrency and have an execution waiting for this one. */
  within?: string[] | undefined;
}

export interface StepEntry {
  type: 'step';
  at: number;
  startedAt: number;
  step: string;
  run: number;
  /** For each input, the position and output of the run that fed it. */
  inputs: ([position: number, output: number] | null)[];
  outputs: (StoredItem | StoredList)[][];
  state?: Json | undefined;
  /** The step has more to do with the same items, in another run. */
  again?: true | undefined;
  /** The step failed, and its items went on as they came. */
  passedOver?: true | undefined;
  /** The step that stopped this run, which therefore put nothing out. */
  interruptedBy?: string | undefined;
}

/** The function of a workflow in code asked for a step. A `step` or a `throw` entry ends the run. */
export interface BeginEntry {
  type: 'begin';
  at: number;
  step: string;
  /** How often the function had used this name before. */
  run: number;
  kind: string;
  /** A digest of the options and items that the code gave it. */
  print?: string | undefined;
  inputs?: StartEntry['items'][] | undefined;
  /** The step that the function had last heard of. */
  after?: string | undefined;
}

export interface ThrowEntry {
  type: 'throw';
  at: number;
  step: string;
  run: number;
  failure: Failure;
}

/** Fixes an action's key and request. Every attempt sends exactly this. */
export interface ActionEntry {
  type: 'action';
  at: number;
  action: string;
  step: string;
  run: number;
  item: number;
  channel: string;
  destination: string;
  safety: Safety;
  timeoutMs: number;
  key: string;
  request: Json;
  /** In the journal, `request` is an `Abridged`. */
  abridged?: true | undefined;
  secrets?: string[] | undefined;
}

/** Begins a run of a step that is a tool. */
export interface UseEntry {
  type: 'use';
  at: number;
  name: string;
  step: string;
  run: number;
  /** The run that uses it, and for which of its items. */
  by: { step: string; run: number; item: number };
  arguments: JsonObject;
}

export type UseResult = { items: { json: JsonObject; files?: Files | undefined }[] } | { failure: Failure };

export type ActionEvent = {
  at: number;
  action: string;
} /** Its wait behind a declared rate limit is over. That wait is no failure, so `retry.within` counts from here. */ & (
  | { type: 'permit' }
  | { type: 'attempt' }
  | { type: 'result'; outcome: Outcome; spent?: true | undefined; retryAt?: number | undefined }
  | { type: 'verify'; finding: 'found' | 'not-yet' | 'absent' | 'error'; reply?: Json; message?: string }
  | { type: 'give-up'; failure: Failure }
  | { type: 'settle'; verdict: 'happened' | 'resend'; reply?: Json; by: string }
);

export type Entry =
  | StartEntry
  | StepEntry
  | BeginEntry
  | ThrowEntry
  | ActionEntry
  | ActionEvent
  | UseEntry
  | { type: 'used'; at: number; name: string; step: string; result: UseResult }
  /** A request identical to one in doubt is not a new action: it shares that one's fate. */
  | { type: 'twin'; at: number; action: string; of: string }
  /** A value that must be the same when its step runs again, such as the end of a wait. */
  | { type: 'note'; at: number; name: string; value: Json }
  /** Secrets that a step made, such as the links of a task. */
  | { type: 'secrets'; at: number; secrets: string[] }
  | { type: 'child'; at: number; name: string; step: string; run: number; executionId: string; awaited: boolean }
  | { type: 'signal'; at: number; name: string; payload: Json }
  | { type: 'label'; at: number; name: string; value: string }
  | { type: 'answer'; at: number; answer: Json; secrets?: string[] | undefined }
  | { type: 'log'; at: number; step: string; level: 'info' | 'warn' | 'error'; message: string }
  | { type: 'end'; at: number; status: Status; failure?: Failure | undefined; by?: string | undefined }
  | { type: 'dismiss'; at: number; by: string; reason: string }
  /** With `upgrade`, the execution goes on with another version, and only its first `keep` finished runs stand. */
  | { type: 'replay'; at: number; by: string; upgrade?: { versionId: string; keep: number } | undefined };

/** What a sub-workflow tells the execution that waits for it. */
export type ChildResult = {
  status: Status;
  /** `from` is the item of the call that this one comes from, where it comes from one alone. */
  items: { json: JsonObject; files?: Files; from?: number }[];
  changedOutside: boolean;
  message?: string;
  /** The message without its place. */
  reason?: string;
  secrets?: string[];
};

export const CANCEL_SIGNAL = 'cancel';
export const CHILD_SIGNAL = 'child/';
/** A call to a resume URL. Its caller may wait for an answer, as a trigger's may. */
export const RESUME_SIGNAL = 'resume';
/** The reply of a person on a page. Like a child's result, it may list `secrets`. */
export const VISITOR_SIGNAL = 'visitor/';
/** What a person or a program sent to a workflow in code. */
export const SENT_SIGNAL = 'sent/';
/** A message for a run that subscribed to it. */
export const MESSAGE_SIGNAL = 'message/';
/** The decision on a task. It may list `secrets` too. */
export const TASK_SIGNAL = 'task/';

/** The note by which a workflow in code says that it has compensations. */
export const COMPENSATES = 'compensates';
