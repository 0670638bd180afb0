import type { Scope } from '../engine/expressions.ts';
import { ancestorsIn, type FinishedRun, type Item } from '../engine/item.ts';
import { MasarError } from '../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../workflow/json.ts';

// What `$('Step')`, `$node` and the other variables mean. Both paths ask here, so they cannot disagree.

export function runsOf(scope: Scope, step: string): readonly FinishedRun[] {
  const runs = scope.runsOf(step);
  if (!runs) throw new MasarError('unknown-step', `the workflow has no step named "${step}"`);
  return runs;
}

/** A negative `run` counts from the end. */
function finishedRun(scope: Scope, step: string, run = -1): FinishedRun {
  const runs = runsOf(scope, step);
  const found = runs.at(run);
  if (found) return found;
  const problem = runs.length > 0 ? `has no run ${run}` : `has not run; $("${step}").isExecuted tells whether it has`;
  throw new MasarError('step-not-run', `step "${step}" ${problem}`);
}

export function outputOf(scope: Scope, step: string, output?: number, run?: number): readonly Item[] {
  const { outputs } = finishedRun(scope, step, run);
  const batch = outputs[output ?? scope.outputLeadingHere(step)];
  if (!batch && output) throw new MasarError('unknown-output', `step "${step}" has no output ${output}`);
  return batch?.items ?? [];
}

/** The item of `step` that the input item at `index` descends from. */
export function linkedItem(scope: Scope, step: string, index: number): Item {
  finishedRun(scope, step);
  const item = scope.items[index];
  const found = item ? ancestorsOf(item, step) : [];
  if (found[0] && found.length === 1) return found[0];
  const problem = found[0] ? `comes from ${found.length} items` : 'does not come from an item';
  throw new MasarError('no-linked-item', `this item ${problem} of step "${step}"; use .first(), .last() or .all()`);
}

/** Further back than this, as after many rounds of a loop, what was found is kept for the next round. */
const NEAR = 32;
const searched = new WeakMap<Item, Map<string, Item[]>>();

/** Many items may descend from one that was merged from many, so each such item is searched only once. */
function ancestorsOf(start: Item, step: string): Item[] {
  let item = start;
  for (let hops = 0; hops < NEAR && item.batch.step !== step && item.from && 'json' in item.from; hops++)
    item = item.from;
  if (item.batch.step === step) return [item];
  const known = searched.get(item) ?? new Map<string, Item[]>();
  const found = known.get(step) ?? ancestorsIn(item, step, (each) => searched.get(each)?.get(step));
  searched.set(item, known.set(step, found));
  return found;
}

/** The item of `step` in the same position as the input item, which is what `$node` means. */
export function itemAtSameIndex(scope: Scope, step: string, index: number): Item {
  const items = outputOf(scope, step);
  const item = items[index];
  if (item) return item;
  throw new MasarError(
    'no-linked-item',
    `$node["${step}"] reads item ${index}, but that step put out ${items.length}; use $("${step}").item or .first()`,
  );
}

/** The variables that are plain data and the same for every item. */
export const facts = {
  $runIndex: (scope: Scope): number => scope.run,
  $vars: (scope: Scope): JsonObject => scope.variables(),
  $workflow: ({ workflow, execution }: Scope): JsonObject => ({
    active: execution.mode === 'production',
    id: workflow.id,
    name: workflow.name,
  }),
  $prevNode: ({ inputs }: Scope): JsonObject => {
    const batch = inputs.find((input) => input?.items.length);
    return batch ? { name: batch.step, outputIndex: batch.output, runIndex: batch.run } : {};
  },
};

export const executionFacts = {
  id: (scope: Scope): string => scope.execution.id,
  mode: (scope: Scope): string => scope.execution.mode,
  resumeUrl: (scope: Scope): string => scope.resumeUrl(),
};

/** `$execution.customData`, which the last run to change it left in its state. */
export function customData({ finishedRuns = [] }: Scope): Json {
  const dataOf = ({ state }: FinishedRun): Json | undefined => (isObject(state) ? state.customData : undefined);
  const last = finishedRuns.findLast(dataOf);
  return (last && dataOf(last)) ?? {};
}

export function toolArguments(scope: Scope): Json {
  return scope.toolArguments ?? null;
}
