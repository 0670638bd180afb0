// What changed between two versions, in the terms of a workflow and not of its text.
import { isDeepStrictEqual } from 'node:util';
import { addTo } from './collections.ts';
import type { Catalog } from './declaration.ts';
import type { Workflow } from './definition.ts';
import { formatPath, isObject, type Json, type JsonObject, type Path, valueAt } from './json.ts';
import { outlineOf } from './outline.ts';

/** `before` or `after` is absent where the field was not set. */
export interface FieldChange {
  field: string;
  before?: Json | undefined;
  after?: Json | undefined;
}

export interface Difference {
  /** Of the workflow itself. Where steps stand on the canvas is no change. */
  fields: FieldChange[];
  steps: { step: string; type: string; change: 'added' | 'removed' | 'changed'; fields: FieldChange[] }[];
}

export async function differenceOf(before: Workflow, after: Workflow, catalog: Catalog): Promise<Difference> {
  const [old, now] = [await nodesOf(before, catalog), await nodesOf(after, catalog)];
  const steps = [...new Set([...now.keys(), ...old.keys()])].flatMap((step): Difference['steps'] => {
    const [was, is] = [old.get(step), now.get(step)];
    const fields = [...changesIn(was ?? { type: is?.type }, is ?? { type: was?.type })];
    if (was && is && fields.length === 0) return [];
    return [{ step, type: String((is ?? was)?.type), change: was ? (is ? 'changed' : 'removed') : 'added', fields }];
  });
  const [ownBefore, ownAfter] = [before, after].map(({ triggers: _triggers, steps: _steps, canvas, ...own }) => ({
    ...own,
    notes: canvas?.notes?.map(({ text }) => text),
  }));
  const fields = [...changesIn(ownBefore, ownAfter)];
  // The order of the file decides which of two branches runs first, or gives the result.
  const [first, second] = [old, now].map((nodes) => [...nodes.keys()].filter((name) => old.has(name) && now.has(name)));
  return {
    fields: [
      ...fields,
      ...(isDeepStrictEqual(first, second) ? [] : [{ field: 'steps', before: first, after: second }]),
    ],
    steps,
  };
}

/** With `after` spelled out, so that two ways of writing one connection are the same. */
async function nodesOf(workflow: Workflow, catalog: Catalog): Promise<Map<string, JsonObject>> {
  const { nodes, edges } = await outlineOf(workflow, catalog);
  const outputs = new Map(nodes.map(({ name, outputs }) => [name, outputs]));
  const sources = new Map<string, string[]>();
  for (const { from, output, to, input } of edges) {
    const names = outputs.get(from) ?? [];
    const source = `${from}${names.length > 1 && names[output] !== 'main' ? ` (${names[output]})` : ''}${input > 0 ? ` → ${input}` : ''}`;
    addTo(sources, to, source);
  }
  return new Map(
    [...workflow.triggers, ...workflow.steps].map(({ name, ...node }) => [
      name,
      { ...node, after: sources.get(name)?.sort().join(', ') } as JsonObject,
    ]),
  );
}

function* changesIn(before: unknown, after: unknown, path: Path = []): Generator<FieldChange> {
  if (isDeepStrictEqual(before, after)) return;
  if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(after), ...Object.keys(before)]))
      yield* changesIn(valueAt(before, [key]), valueAt(after, [key]), [...path, key]);
  } else if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    for (const [index, each] of after.entries()) yield* changesIn(before[index], each, [...path, index]);
  } else yield { field: formatPath(path), before: before as Json | undefined, after: after as Json | undefined };
}
