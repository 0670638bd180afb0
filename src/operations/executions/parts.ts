// An execution a piece at a time, for one that is too large to be shown whole.
import type { FileHandle, FinishedRun, Item } from '../../engine/item.ts';
import type { Entry } from '../../engine/journal.ts';
import type { Status } from '../../engine/store.ts';
import { MasarError } from '../../workflow/error.ts';
import { valueAt } from '../../workflow/json.ts';
import type { OpenedExecution } from './opened.ts';
import { unfinishedRuns } from './progress.ts';

export interface StepTotals {
  step: string;
  /** How many runs have finished. */
  runs: number;
  /** A further run has begun: it is under way, or the execution stopped in it. */
  unfinished: boolean;
  /** Items put out over all runs, by output. */
  items: number[];
  ms: number;
}

/** An entry of the journal. Only `entry`, `key` and `screenshot` can hold data. */
export interface Moment {
  index: number;
  at: number;
  type: Entry['type'];
  step?: string | undefined;
  run?: number | undefined;
  item?: number | undefined;
  action?: string | undefined;
  startedAt?: number | undefined;
  outcome?: string | undefined;
  retryAt?: number | undefined;
  executionId?: string | undefined;
  status?: Status | undefined;
  by?: string | undefined;
  key?: string | undefined;
  screenshot?: string | undefined;
  entry?: Entry;
}

export interface ItemChoice {
  step: string;
  /** Default: the last that began. */
  run?: number | undefined;
  output?: number | undefined;
  /** What the step was given on this input, instead of what it put out. */
  input?: number | undefined;
}

/** In the order in which the steps were first reached. */
export function stepTotalsOf({ walk, history }: OpenedExecution): StepTotals[] {
  const totals = new Map<string, StepTotals>();
  const of = (step: string): StepTotals => {
    const total = totals.get(step) ?? { step, runs: 0, unfinished: false, items: [], ms: 0 };
    totals.set(step, total);
    return total;
  };
  for (const { step, outputs } of walk.finished) {
    const total = of(step);
    total.runs++;
    for (const { output, items } of outputs) total.items[output] = (total.items[output] ?? 0) + items.length;
  }
  for (const { step, at, startedAt } of history.steps) of(step).ms += at - startedAt;
  for (const { step } of unfinishedRuns(history, walk)) of(step).unfinished = true;
  return [...totals.values()];
}

/** Up to `count` moments from the entry `from` on, of one step if it is named. */
export function momentsOf(
  opened: OpenedExecution,
  { from, count, step, withData }: { from: number; count: number; step?: string | undefined; withData: boolean },
): Moment[] {
  const moments: Moment[] = [];
  for (let index = from; index < opened.journal.length && moments.length < count; index++) {
    const entry = opened.journal[index] as Entry;
    const plan =
      entry.type === 'action' ? entry : 'action' in entry ? opened.history.actions.get(entry.action)?.plan : undefined;
    const moment: Moment = {
      index,
      at: entry.at,
      type: entry.type,
      step: plan?.step,
      run: plan?.run,
      item: plan?.item,
      action: plan?.action,
      ...factsIn(entry),
    };
    if (step !== undefined && moment.step !== step) continue;
    const screenshot = screenshotIn(entry, opened.history)?.blob;
    moments.push(withData ? { ...moment, screenshot, ...opened.shown({ entry, key: plan?.key }) } : moment);
  }
  return moments;
}

export function itemsOf(
  { walk, history }: OpenedExecution,
  choice: ItemChoice,
): { run: number; items: readonly Item[] } {
  const { step, input, output = 0 } = choice;
  const finished = walk.runsOf(step);
  const begun = unfinishedRuns(history, walk).filter((each) => each.step === step);
  if (!finished && begun.length === 0)
    throw new MasarError('not-found', `the workflow has no step "${step}"`, { field: 'step' });
  const runs: (Pick<FinishedRun, 'run' | 'inputs'> & Partial<FinishedRun>)[] = [...(finished ?? []), ...begun];
  const { run = runs.reduce((last, each) => Math.max(last, each.run), 0) } = choice;
  const chosen = runs.find((each) => each.run === run);
  const batch = input === undefined ? chosen?.outputs?.[output] : chosen?.inputs[input];
  return { run, items: batch?.items ?? [] };
}

/** Blobs are shared by content, so one is given only through an execution that carries it. */
export function fileIn({ walk, row, journal, history }: OpenedExecution, blob: string): FileHandle {
  for (const { outputs } of walk.finished)
    for (const { items } of outputs)
      for (const { files } of items) {
        const found = files && Object.values(files).find((file) => file.blob === blob);
        if (found) return found;
      }
  for (const entry of journal) {
    const screenshot = screenshotIn(entry, history);
    if (screenshot?.blob === blob) return screenshot;
  }
  throw new MasarError('not-found', `execution ${row.id} carries no such file`);
}

/** Only the browser's own word counts: any other reply could name a file of another execution. */
function screenshotIn(entry: Entry, history: OpenedExecution['history']): FileHandle | undefined {
  if (entry.type !== 'result' || history.actions.get(entry.action)?.plan.channel !== 'browser') return undefined;
  const { reply } = entry.outcome;
  return valueAt(valueAt(reply, ['unfinished', 'evidence']) ?? reply, ['screenshot']) as FileHandle | undefined;
}

/** What an entry says that is free of data. */
function factsIn(entry: Entry): Partial<Moment> {
  switch (entry.type) {
    case 'start':
      return { step: entry.trigger };
    case 'step':
      return { step: entry.step, run: entry.run, startedAt: entry.startedAt };
    case 'begin':
      return { step: entry.step, run: entry.run };
    case 'throw':
      return { step: entry.step, run: entry.run, outcome: 'failed' };
    case 'result':
      return { outcome: entry.outcome.kind, retryAt: entry.retryAt };
    case 'verify':
      return { outcome: entry.finding };
    case 'give-up':
      return { outcome: entry.failure.inDoubt ? 'in-doubt' : 'failed' };
    case 'settle':
      return { outcome: entry.verdict, by: entry.by };
    case 'use':
      return { step: entry.step, run: entry.run, by: entry.by.step };
    case 'used':
      return { step: entry.step, outcome: 'items' in entry.result ? 'done' : 'failed' };
    case 'child':
      return { step: entry.step, run: entry.run, executionId: entry.executionId };
    case 'log':
      return { step: entry.step, outcome: entry.level };
    case 'dismiss':
    case 'replay':
      return { by: entry.by };
    case 'end':
      return { status: entry.status, by: entry.by };
    default:
      return {};
  }
}
