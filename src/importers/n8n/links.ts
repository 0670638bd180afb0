import { groupBy } from '../../workflow/collections.ts';
import type { Source } from '../../workflow/definition.ts';
import { listOf } from '../../workflow/fields.ts';
import { coercible, isObject, type Json } from '../../workflow/json.ts';
import type { N8nNode } from './file.ts';
import type { Report } from './report.ts';

/** Items flow along these. Other kinds attach a model, a tool or a memory to a node. */
export const MAIN = 'main';

export type Link = { kind: string; from: string; output: number; to: string; input: number };

export function readLinks(connections: Json | undefined, nodes: N8nNode[], report: Report): Link[] {
  const names = new Set(nodes.map(({ name }) => name));
  const links: Link[] = [];
  if (!isObject(connections) && listOf(connections ?? []).length > 0)
    report.warn('bad-edge', 'they are not listed by the name of a node, and were left out', undefined, 'connections');
  for (const [from, byKind] of Object.entries(isObject(connections) ? connections : {})) {
    for (const [kind, outputs] of Object.entries(isObject(byKind) ? byKind : { [MAIN]: byKind })) {
      for (const [output, target] of targetsIn(outputs, from, report)) {
        const { node: to, index = 0 } = isObject(target) ? target : { node: target };
        const input = Number(coercible(index));
        const absent = [from, to].find((name) => typeof name === 'string' && !names.has(name));
        if (typeof to !== 'string' || !Number.isInteger(input) || input < 0)
          report.warn('bad-edge', 'a connection does not say where it leads; it was left out', from, 'connections');
        else if (absent === undefined) links.push({ kind, from, output, to, input });
        else {
          const message = `a connection names "${absent}", but there is no such node; it was left out`;
          report.warn('dangling-edge', message, from, 'connections');
        }
      }
    }
  }
  return links;
}

/** Each output should be a list of targets. A target that stands in the place of that list is its only one. */
function targetsIn(outputs: Json, from: string, report: Report): [output: number, target: Json][] {
  const list = listOf(outputs ?? []);
  if (list.length > 1 && list.some(isObject)) {
    const message = 'its connections are not grouped by output; each was taken for an output of its own, in order';
    report.warn('ungrouped-edges', message, from, 'connections');
  }
  return list.flatMap((targets, output) =>
    listOf(targets).flatMap((target): [number, Json][] => (target === null ? [] : [[output, target]])),
  );
}

export function sourcesOf(links: Link[]): Source | Source[] {
  const sources = links.map(
    ({ from, output, input }): Source =>
      output || input ? { step: from, output: output || undefined, input: input || undefined } : from,
  );
  return sources.length === 1 ? (sources[0] as Source) : sources;
}

/** The links by the node at one of their ends. */
export function linksBy(end: 'from' | 'to', links: Link[]): (name: string) => Link[] {
  const byName = groupBy(links, (link) => link[end]);
  return (name) => byName.get(name) ?? [];
}
