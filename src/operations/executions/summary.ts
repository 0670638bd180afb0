// The record, as people are shown it.

import type { NewItem } from '../../engine/item.ts';
import type { Entry } from '../../engine/journal.ts';
import type { Ports } from '../../engine/ports.ts';
import type { ExecutionRow, Status, WaitReason } from '../../engine/store.ts';
import type { Failure } from '../../workflow/error.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import type { Workplace } from '../workplace.ts';
import { type OpenedExecution, openExecution } from './opened.ts';
import { type Progress, progressOf } from './progress.ts';

export interface ExecutionSummary {
  id: string;
  workflowId: string;
  version: string;
  trigger: string;
  status: Status;
  deadLetter: boolean;
  startedAt: string;
  endedAt: string | undefined;
  waitingFor: WaitReason | undefined;
  dueAt: string | undefined;
  parentId: string | undefined;
  error: Failure | undefined;
}

export interface ExecutionDetail extends ExecutionSummary {
  /** The trigger, then each finished run of a step. */
  steps: { step: string; run: number; from: (string | undefined)[]; outputs: Pick<NewItem, 'json' | 'files'>[][] }[];
  /** The writes that may or may not have been applied: exactly what was sent, and when. */
  doubts: { action: string; step: string; item: number; key: string; sentAt: string | undefined; request: Json }[];
  progress: Progress[];
  /** Every attempt, wait and decision, in order. */
  journal: Entry[];
}

const iso = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : new Date(time).toISOString();

export async function requireExecution({ store }: Pick<Ports, 'store'>, id: string): Promise<ExecutionRow> {
  const row = await store.find(id);
  if (!row) throw new MasarError('not-found', `there is no execution ${id}`);
  return row;
}

export function summarize(row: ExecutionRow): ExecutionSummary {
  const { id, workflowId, versionId: version, trigger, status, waitingFor, parentId, failure: error } = row;
  const times = {
    startedAt: new Date(row.startedAt).toISOString(),
    endedAt: iso(row.endedAt),
    dueAt: status === 'waiting' ? iso(row.dueAt) : undefined,
  };
  return {
    id,
    workflowId,
    version,
    trigger,
    status,
    deadLetter: row.deadLetter === true,
    ...times,
    waitingFor,
    parentId,
    error,
  };
}

/** For those who may see status only. A message can quote an item or a reply, so just the code and the place stay. */
export function withoutData(summary: ExecutionSummary): ExecutionSummary {
  if (!summary.error) return summary;
  const { code, step, item, inDoubt } = summary.error;
  return { ...summary, error: { code, step, item, inDoubt, message: code } };
}

/** Everything about one execution, with its secrets masked. */
export async function describeExecution(workplace: Workplace, id: string): Promise<ExecutionDetail> {
  const opened = await openExecution(workplace, id);
  const { history, walk } = opened;
  const detail: ExecutionDetail = {
    ...summarize(opened.row),
    steps: walk.finished.map(({ step, run, inputs, outputs }) => ({
      step,
      run,
      from: inputs.map((batch) => batch?.step),
      outputs: outputs.map(({ items }) => items.map(({ json, files }) => ({ json, files }))),
    })),
    doubts: doubtsOf(opened),
    progress: progressOf(history, walk),
    journal: opened.journal,
  };
  return opened.shown(detail);
}

/** Not yet masked. */
export function doubtsOf({ history }: OpenedExecution): ExecutionDetail['doubts'] {
  return history.doubts().map(({ plan: { action, step, item, key, request }, lastSentAt }) => ({
    action,
    step,
    item,
    key,
    sentAt: iso(lastSentAt),
    request,
  }));
}
