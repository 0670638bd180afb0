// A workflow in code has no graph of its own, so an execution is drawn from the steps that it has asked for.
import { FUNCTION_STEP } from '../../engine/plan.ts';
import type { Catalog } from '../../workflow/declaration.ts';
import { limits } from '../../workflow/limits.ts';
import { type Outline, outlineOf } from '../../workflow/outline.ts';
import type { OpenedExecution } from './opened.ts';

export async function graphOfExecution({ plan, history, walk }: OpenedExecution, catalog: Catalog): Promise<Outline> {
  const { workflow } = plan.version;
  const { nodes, edges } = await outlineOf(workflow, catalog);
  if (!workflow.code) return { nodes, edges };

  const { trigger, output = 0 } = history.start;
  const ends = new Set([trigger]);
  const drawn = new Set([trigger]);
  const add = (name: string, type: string, sources: Iterable<string>): void => {
    const { length = 1 } = walk.runsOf(name)?.[0]?.outputs ?? {};
    const outputs = Array.from({ length }, (_, index) => (length === 1 ? 'main' : String(index)));
    nodes.push({ name, kind: 'step', type, disabled: false, inputs: 1, outputs, position: undefined });
    for (const from of [...sources]) {
      edges.push({ from, output: from === trigger ? output : 0, to: name, input: 0 });
      ends.delete(from);
    }
    ends.add(name);
    drawn.add(name);
  };
  for (const { begin } of history.named?.all.values() ?? []) {
    if (drawn.size >= limits.stepsPerWorkflow) break;
    if (!drawn.has(begin.step))
      add(begin.step, begin.kind, [begin.after && drawn.has(begin.after) ? begin.after : trigger]);
  }
  add(FUNCTION_STEP.name, FUNCTION_STEP.type, ends);
  return { nodes, edges };
}
