// Testing one step must not repeat the actions before it, so what they gave in an earlier execution is used again.
import { isDeepStrictEqual } from 'node:util';
import { type FinishedRun, parentsOf } from '../../engine/item.ts';
import type { GivenRun, GivenStep } from '../../engine/journal.ts';
import type { Workflow } from '../../workflow/definition.ts';
import type { Edge } from '../../workflow/graph.ts';
import type { OpenedExecution } from '../executions/opened.ts';
import { reachedFrom } from './part.ts';

export interface Way {
  workflow: Workflow;
  /** Those between the steps on the way. */
  edges: Edge[];
  /** From each step to its tools. */
  uses: { from: string; to: string }[];
  /** The step that is tested. */
  until: string;
  /** The pinned items of steps, and the event of the trigger. */
  fixed: Map<string, GivenRun>;
}

/** The steps before `until` that would give the same again: they, and all that feeds them, are as they were. */
export function standingSteps(earlier: OpenedExecution, { workflow, edges, uses, until, fixed }: Way): GivenStep[] {
  const { plan, walk, row, history } = earlier;
  const names = new Set(edges.map(({ from }) => from));
  const written = (within: Workflow, name: string): object => ({
    ...within.steps.find((step) => step.name === name),
    after: undefined,
    note: undefined,
  });
  const feeding = (all: Edge[], name: string): string[] =>
    all.flatMap(({ from, output, to, input }) => (to === name && names.has(from) ? `${output} ${input} ${from}` : []));

  function stands(name: string): boolean {
    const runs = walk.runsOf(name) ?? [];
    const wanted = fixed.get(name);
    if (wanted) return isDeepStrictEqual(dataOf(wanted.outputs), dataOf(runs[0]?.outputs.map(({ items }) => items)));
    return (
      // Where the execution stopped, a step that has not run might yet have.
      (runs.length > 0 ? !walk.running.has(name) : row.status === 'succeeded') &&
      !history.start.given?.some(({ step, pinned }) => pinned && step === name) &&
      [...reachedFrom([name], uses)].every((each) =>
        isDeepStrictEqual(written(workflow, each), written(plan.version.workflow, each)),
      ) &&
      isDeepStrictEqual(feeding(edges, name).sort(), feeding(plan.edgesTo.get(name) ?? [], name).sort())
    );
  }

  const before = [...names].filter((name) => name !== until);
  const stale = reachedFrom(
    before.filter((name) => !stands(name)),
    edges.filter(({ to }) => !fixed.has(to)),
  );
  return before
    .filter((name) => !stale.has(name) && !fixed.has(name))
    .map((step) => {
      const entries = history.steps.filter((entry) => entry.step === step);
      return {
        step,
        runs: (walk.runsOf(step) ?? []).map((run) => ({ ...givenOf(run), again: entries[run.run]?.again })),
      };
    });
}

function dataOf(outputs: readonly (readonly { json: object }[])[] = []): [output: number, json: object][] {
  return outputs.flatMap((items, output) => items.map(({ json }): [number, object] => [output, json]));
}

function givenOf({ outputs, state, passedOver }: FinishedRun): GivenRun {
  return {
    state,
    passedOver,
    outputs: outputs.map(({ items }) =>
      items.map((item) => ({
        json: item.json,
        files: item.files,
        from: parentsOf(item).map(({ batch, index }) => [batch.step, batch.run, batch.output, index]),
      })),
    ),
  };
}
