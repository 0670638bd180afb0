// How far the actions of an execution have come, step by step and item by item.
import type { ActionState } from '../../engine/action-state.ts';
import { History } from '../../engine/history.ts';
import type { FinishedRun } from '../../engine/item.ts';
import type { Ports } from '../../engine/ports.ts';
import { givenInputs } from '../../engine/runs.ts';
import { Walk } from '../../engine/walk.ts';

export type ActionStanding = 'done' | 'sending' | 'waiting' | 'failed' | 'in-doubt';

/** Items by their index, as runs of neighbours with both ends included. */
export type ItemRanges = [first: number, last: number][];

export interface Progress {
  step: string;
  run: number;
  /** How many items the run was given. */
  items: number;
  /** An item stands where its last action does. One with no action yet is in none of these. */
  standings: Partial<Record<ActionStanding, ItemRanges>>;
}

export function progressOf(history: History, walk: Walk): Progress[] {
  const byRun = new Map<string, Map<number, ActionStanding>>();
  for (const action of history.actions.values()) {
    const { step, run, item } = action.plan;
    const standings = byRun.get(`${run}/${step}`) ?? new Map<number, ActionStanding>();
    byRun.set(`${run}/${step}`, standings.set(item, standingOf(action)));
  }

  return [...walk.finished, ...unfinishedRuns(history, walk)].flatMap(({ step, run, inputs }) => {
    const standings = byRun.get(`${run}/${step}`);
    const items = inputs.find((batch) => batch?.items.length)?.items.length ?? 0;
    return standings ? [{ step, run, items, standings: rangesOf(standings) }] : [];
  });
}

/** The runs that have begun and put nothing out: under way, stopped, or, in code, failed. */
export function unfinishedRuns({ named }: History, walk: Walk): Pick<FinishedRun, 'step' | 'run' | 'inputs'>[] {
  const inCode = [...(named?.all.values() ?? [])].filter(({ ending }) => ending?.type !== 'step');
  return [
    ...inCode.map(({ begin }) => ({ step: begin.step, run: begin.run, inputs: givenInputs(begin) })),
    ...[...walk.running.values()].map(({ step, run, inputs }) => ({ step: step.name, run, inputs })),
  ];
}

export async function readProgress({ store, library }: Ports, id: string): Promise<Progress[]> {
  const stored = await store.load(id);
  if (!stored) return [];
  const history = History.read(stored.entries);
  return progressOf(history, Walk.resume(await library.version(stored.row.versionId), history));
}

function standingOf({ result, failure, unanswered }: ActionState): ActionStanding {
  if (result) return 'done';
  if (failure) return failure.inDoubt ? 'in-doubt' : 'failed';
  return unanswered ? 'sending' : 'waiting';
}

function rangesOf(standings: Map<number, ActionStanding>): Progress['standings'] {
  const ranges: Progress['standings'] = {};
  for (const [item, standing] of [...standings].sort(([a], [b]) => a - b)) {
    ranges[standing] ??= [];
    const latest = ranges[standing].at(-1);
    if (latest?.[1] === item - 1) latest[1] = item;
    else ranges[standing].push([item, item]);
  }
  return ranges;
}
