// What a person can do to an execution. Each is one fenced write, so it works from any process, with or without a server.

import { type Failure, MasarError, messageOf } from '../workflow/error.ts';
import { listOf } from '../workflow/fields.ts';
import type { Json } from '../workflow/json.ts';
import type { ActionState } from './action-state.ts';
import { NOT_UNDONE, ROLLED_BACK, reportOf, signalsAtEnd, standingAtEnd, tallyOf } from './ending.ts';
import { History } from './history.ts';
import { CANCEL_SIGNAL, type Entry } from './journal.ts';
import type { Ports } from './ports.ts';
import type { Extras } from './recorder.ts';
import type { StoredExecution, Write } from './store.ts';
import { runsThatStand } from './upgrade.ts';

type Reach = Pick<Ports, 'store' | 'library' | 'clock' | 'channels'>;

interface Opened extends StoredExecution {
  history: History;
}

export interface Settlement {
  verdict: 'happened' | 'resend';
  /** The body of the reply that was lost, for the steps that follow. */
  reply?: Json | undefined;
  /** Which action, or `all`. Needed when several are in doubt. */
  action?: string | undefined;
  by: string;
}

/** Lets a dead letter go on from where it stopped, on its own version of the workflow or on `versionId`. */
export async function replay(
  reach: Reach,
  id: string,
  { by, versionId }: { by: string; versionId?: string | undefined },
): Promise<void> {
  const opened = await open(reach, id);
  const { status, deadLetter } = opened.row;
  const undoes = status === 'canceled' && deadLetter && opened.history.canUndo;
  if (status !== 'failed' && status !== 'in-doubt' && !undoes)
    throw refusal(id, `is ${status}; only a failed or in-doubt execution can be replayed`);
  if (opened.history.start.awaited && !deadLetter)
    throw refusal(id, `is a sub-workflow; replay its parent, ${opened.row.parentId}`);
  if (!deadLetter)
    throw refusal(id, 'has been dealt with: the same event came again and succeeded, or someone dismissed it');
  if (opened.row.failure?.code === ROLLED_BACK)
    throw refusal(id, 'has undone its steps, so it cannot go on; to try again, send a new event');
  await write(reach, await replayWrites(reach, opened, by, versionId));
}

async function replayWrites(reach: Reach, opened: Opened, by: string, versionId?: string): Promise<Write[]> {
  const { row, history, signals } = opened;
  const at = reach.clock.now();
  const upgrade =
    versionId && versionId !== row.versionId
      ? {
          versionId,
          keep: runsThatStand(
            history,
            await reach.library.version(row.versionId),
            await reach.library.version(versionId),
          ),
        }
      : undefined;
  const consumed = signals.filter(({ name }) => name === CANCEL_SIGNAL).map((signal) => signal.id);
  const own = amendment(opened, [{ type: 'replay', at, by, upgrade }], {
    standing: { status: 'queued', dueAt: at },
    versionId: upgrade?.versionId,
    consumed,
  });
  // The sub-workflows that it failed on go on too, so that what they have done is not done again.
  const writes = [own];
  for (const { executionId } of history.openChildren()) {
    const child = await open(reach, executionId);
    if (history.isUndoing && child.row.status === 'canceled') continue;
    if (child.row.status === 'canceled')
      throw refusal(row.id, `waits for sub-workflow ${executionId}, which was canceled`);
    const newest = versionId && (await reach.library.published(child.row.workflowId))?.version.id;
    if (child.row.status === 'failed') writes.push(...(await replayWrites(reach, child, by, newest)));
  }
  return writes;
}

/** Gives the actions that were settled. */
export async function settle(
  reach: Reach,
  id: string,
  { verdict, reply = {}, action, by }: Settlement,
): Promise<ActionState[]> {
  const opened = await open(reach, id);
  const { row, history } = opened;
  const canceled = row.status === 'canceled' && row.deadLetter;
  if (row.status !== 'in-doubt' && !canceled) throw refusal(id, `is ${row.status}, so there is nothing to settle`);
  if (canceled && verdict === 'resend') throw refusal(id, 'was canceled, so it sends nothing more');
  const doubts = history.doubts();
  const chosen = doubts.filter(({ plan }) => action === undefined || action === 'all' || plan.action === action);
  if (chosen.length === 0 || (chosen.length > 1 && action === undefined)) {
    const list = doubts.map(({ plan }) => `${plan.action} ("${plan.step}", item ${plan.item})`).join(', ');
    throw refusal(id, `has these actions in doubt: ${list}; name one, or all`);
  }

  const at = reach.clock.now();
  const entries = chosen.map(({ plan }): Entry => {
    const known = verdict === 'happened' ? reach.channels.get(plan.channel)?.replyFrom(reply) : undefined;
    return { type: 'settle', at, action: plan.action, verdict, reply: known, by };
  });
  const left = chosen.length < doubts.length;
  const rest = !left && history.canUndo ? { deadLetter: true, failure: NOT_UNDONE } : { deadLetter: left };
  const standing = canceled || left ? { ...row, ...rest } : { status: 'queued' as const, dueAt: at };
  await write(reach, [amendment(opened, entries, { standing })]);
  return chosen;
}

/** An execution that is running is asked to stop, and does so once its sends in flight have their results. */
export async function cancel(reach: Reach, id: string, by: string): Promise<'canceled' | 'requested'> {
  const opened = await open(reach, id);
  const { row } = opened;
  if (row.status === 'succeeded' || row.status === 'failed' || row.status === 'canceled')
    throw refusal(id, `has already ended: it is ${row.status}`);
  if (row.status !== 'running') {
    const ending = cancellation(opened, by, reach.clock.now());
    if ((await reach.store.commit([ending]))[0] === 'ok') return 'canceled';
  }
  await reach.store.signal({ executionId: id, name: CANCEL_SIGNAL, payload: by });
  return 'requested';
}

function cancellation(opened: Opened, by: string, at: number, dismissal?: Entry): Write {
  const { row, history } = opened;
  const standing = standingAtEnd(history, { reason: 'cancel', by }, at);
  // Whoever cancels an execution that is held in doubt has seen the doubt, and so has dealt with it.
  if (row.status === 'in-doubt') {
    standing.deadLetter = history.canUndo && !dismissal;
    if (standing.deadLetter) standing.failure = NOT_UNDONE;
  }
  const tally = row.status === 'in-doubt' ? undefined : tallyOf(row.workflowId, history.start);
  const signals = signalsAtEnd(reportOf(row.id, standing, history, undefined), row.parentId, history);
  return amendment(opened, [...listOf(dismissal), { type: 'end', at, status: 'canceled', by }], {
    standing,
    signals,
    tally,
  });
}

/** Takes a dead letter off the list for good. One that is in doubt is canceled, so that nothing goes on waiting for it. */
export async function dismiss(reach: Reach, id: string, { by, reason }: { by: string; reason: string }): Promise<void> {
  const opened = await open(reach, id);
  const { row } = opened;
  if (!row.deadLetter) throw refusal(id, `is ${row.status}, and not a dead letter`);
  const entry: Entry = { type: 'dismiss', at: reach.clock.now(), by, reason };
  // Retention counts from the end, so the reason is kept for as long as any other record.
  const standing = { status: row.status, failure: row.failure, endedAt: entry.at };
  await write(reach, [
    row.status === 'in-doubt' ? cancellation(opened, by, entry.at, entry) : amendment(opened, [entry], { standing }),
  ]);
}

export function unreadable(error: unknown): Failure {
  return { code: 'unreadable', message: `the execution could not be resumed: ${messageOf(error)}` };
}

/** Turns a claimed execution that cannot be run into a dead letter, so that it is not stranded in silence. */
export function setAside({ row, position }: StoredExecution, failure: Failure, now: number): Write {
  return {
    id: row.id,
    claim: row.claim,
    position,
    entries: [],
    sealed: false,
    queueing: {},
    tally: tallyOf(row.workflowId, { mode: 'production', at: now }),
    standing: { status: 'failed', endedAt: now, deadLetter: true, failure },
  };
}

async function open({ store }: Reach, id: string): Promise<Opened> {
  const stored = await store.load(id);
  if (!stored) throw new MasarError('not-found', `there is no execution ${id}`);
  return { ...stored, history: History.read(stored.entries) };
}

function amendment({ row, position, history }: Opened, entries: Entry[], extras: Extras): Write {
  for (const entry of entries) history.apply(entry);
  return {
    id: row.id,
    claim: row.claim,
    position,
    entries: entries.map((entry) => JSON.stringify(entry)),
    sealed: history.isSealed,
    queueing: history.start.queueing,
    weight: history.weight,
    ...extras,
  };
}

async function write({ store }: Reach, writes: Write[]): Promise<void> {
  const [result] = await store.commit(writes);
  if (result !== 'ok') throw refusal(writes[0]?.id ?? '', 'changed meanwhile; look at it again');
}

function refusal(id: string, why: string): MasarError {
  return new MasarError('refused', `execution ${id} ${why}`);
}
