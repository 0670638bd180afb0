// The part of a workflow that one test runs.

import { addTo } from '../../workflow/collections.ts';
import type { Source, Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Edge } from '../../workflow/graph.ts';
import { PLACEHOLDER } from '../../workflow/placeholder.ts';

/** The names reached from `starts`, themselves included. */
export function reachedFrom(starts: Iterable<string>, links: { from: string; to: string }[]): Set<string> {
  const next = new Map<string, string[]>();
  for (const { from, to } of links) addTo(next, from, to);
  const reached = new Set(starts);
  for (const name of reached) for (const to of next.get(name) ?? []) reached.add(to);
  return reached;
}

export function leadingTo(step: string, edges: Edge[]): Set<string> {
  return reachedFrom(
    [step],
    edges.map(({ from, to }) => ({ from: to, to: from })),
  );
}

/** What follows the trigger; with `until`, only the way there, even where a loop leads from it back to the way. */
export function namesOnWay(trigger: string, until: string | undefined, edges: Edge[]): Set<string> {
  const onward = edges.filter(({ from }) => from !== until);
  const reached = reachedFrom([trigger], onward);
  if (until === undefined) return reached;
  if (!reached.has(until))
    throw new MasarError('not-connected', `nothing leads to it from the trigger "${trigger}"`, { step: until });
  return new Set([...leadingTo(until, onward)].filter((name) => reached.has(name)));
}

/** The others keep their names, which expressions may use, and lose all else: mistakes in them stop nothing. */
export function partOf(workflow: Workflow, edges: Edge[], kept: Set<string>, given: Set<string>): Workflow {
  const feeding = (name: string): Source[] =>
    edges.flatMap(({ from, to, ...ports }) => (to === name && kept.has(from) ? { step: from, ...ports } : []));
  return {
    ...workflow,
    triggers: workflow.triggers.map((each) =>
      kept.has(each.name) ? each : { name: each.name, type: 'manual', disabled: true },
    ),
    steps: workflow.steps.map((step) => {
      const { name, type } = step;
      if (!kept.has(name)) return { name, type: 'no-op', disabled: true, after: [] };
      return { ...step, after: feeding(name), ...(type === PLACEHOLDER && given.has(name) && { disabled: true }) };
    }),
  };
}
