// How an execution ends, and what it then tells its caller and its relatives.
import { isBuiltIn } from '../workflow/definition.ts';
import { describeFailure, type Failure } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { failureOfAction } from './action.ts';
import type { History } from './history.ts';
import type { FinishedRun, Item } from './item.ts';
import type { StartEntry } from './journal.ts';
import { CANCEL_SIGNAL, CHILD_SIGNAL, type ChildResult } from './journal.ts';
import { maskerOf } from './masking.ts';
import type { Signal, Standing, Status, Write } from './store.ts';

/** Why an execution starts nothing more. The later in this list, the stronger. */
export const HALT_ORDER = ['requeue', 'doubt', 'failure', 'cancel'] as const;
export type Halt =
  | { reason: 'requeue' | 'doubt' }
  | { reason: 'failure'; failure: Failure }
  | { reason: 'cancel'; by: string; undone?: true };

/** The code of a failure after which compensations have undone the steps before it. */
export const ROLLED_BACK = 'rolled-back';

/** A cancel sends nothing, not even a compensation, so a person says whether those are to run. */
export const NOT_UNDONE: Failure = {
  code: 'not-undone',
  message: 'it was canceled after it had changed something; replay it to run its compensations, or dismiss it',
};

/** What a caller learns of an execution. */
export interface Report {
  id: string;
  status: Status;
  /** What a step answered. */
  answer?: Json | undefined;
  /** The run that gives the result, once every step has run. */
  last?: FinishedRun | undefined;
  /** It failed and changed nothing outside, so the sender may safely try again. */
  failedCleanly?: boolean;
  changedOutside?: boolean;
  failure?: Failure | undefined;
  /** For a second delivery: the version that took the first. */
  versionId?: string | undefined;
}

export function resultOf(last: FinishedRun | undefined): readonly Item[] {
  return last?.outputs.find((batch) => batch.items.length > 0)?.items ?? [];
}

/** `halt` is absent when every step has run. */
export function standingAtEnd(history: History, halt: Halt | undefined, now: number): Standing {
  const [doubt] = history.doubts();
  const failed = halt?.reason === 'failure' ? halt.failure : undefined;
  const found = doubt ? (doubt.failure ?? failureOfAction(doubt)) : failed;
  // The reply stays in the journal, which can be encrypted.
  const failure = found && maskerOf(history)({ ...found, details: undefined });
  if (halt?.reason === 'cancel') {
    const left = failure ?? (history.canUndo && !halt.undone ? NOT_UNDONE : undefined);
    return { status: 'canceled', endedAt: now, deadLetter: left !== undefined, failure: left };
  }
  if (doubt) return { status: 'in-doubt', endedAt: now, deadLetter: true, failure };
  if (!failed) return { status: 'succeeded', endedAt: now };
  // The parent of a failed sub-workflow either handles the failure or becomes the dead letter. A test has its author.
  const { awaited, given } = history.start;
  return { status: 'failed', endedAt: now, deadLetter: failed.held || (!awaited && !given), failure };
}

/** Tests, and Masar's own work, are in no statistics and raise no alert. */
export function tallyOf(workflowId: string, { mode, at }: Pick<StartEntry, 'mode' | 'at'>, since = at): Write['tally'] {
  return mode === 'production' && !isBuiltIn(workflowId) ? { workflowId, since } : undefined;
}

export function reportOf(
  id: string,
  { status, failure }: Standing,
  history: History,
  last: FinishedRun | undefined,
): Report {
  const changedOutside = history.runsWithEffects().length > 0;
  const failedCleanly = status === 'failed' && !changedOutside && !failure?.held;
  return { id, status, answer: history.answer, last, failedCleanly, changedOutside, failure };
}

/** A parent goes on waiting for a child that is held or in doubt, since a person has yet to say how that ends. */
export function signalsAtEnd(
  { id, status, failure }: Report,
  parentId: string | undefined,
  history: History,
  items: ChildResult['items'] = [],
): Signal[] {
  const signals: Signal[] = [];
  // Its relatives heard when it was canceled.
  if (history.isUndoing) return signals;
  if (parentId && history.start.awaited && status !== 'in-doubt' && !failure?.held) {
    const payload: ChildResult = {
      status,
      items,
      changedOutside: history.runsWithEffects().length > 0,
      ...(failure && { message: describeFailure(failure), reason: failure.message }),
      ...(history.secrets.size > 0 && { secrets: [...history.secrets] }),
    };
    signals.push({ executionId: parentId, name: CHILD_SIGNAL + id, payload });
  }
  if (status === 'canceled') {
    for (const child of history.openChildren()) {
      if (!history.resultOf(child))
        signals.push({ executionId: child.executionId, name: CANCEL_SIGNAL, payload: `execution ${id}` });
    }
  }
  return signals;
}
