import { addNew } from '../../workflow/collections.ts';
import type { N8nNode } from './file.ts';
import { type Link, linksBy } from './links.ts';

/**
 * Masar takes branches in the order of the file. n8n takes them from the top of the canvas down or, in its older order,
 * as their connections are listed.
 */
export function inRunningOrder(nodes: N8nNode[], links: Link[], asListed: boolean): N8nNode[] {
  const downwards = nodes.toSorted((a, b) => a.position[1] - b.position[1] || a.position[0] - b.position[0]);
  if (!asListed) return downwards;
  const named = new Map(nodes.map((node) => [node.name, node]));
  const [arriving, leaving] = [linksBy('to', links), linksBy('from', links)];
  const [seen, ordered] = [new Set<string>(), [] as N8nNode[]];
  const place = (name: string): void => {
    if (!addNew(seen, name)) return;
    for (const link of arriving(name)) {
      const siblings = leaving(link.from);
      const before = siblings[siblings.findIndex(({ to }) => to === name) - 1];
      if (before) place(before.to);
    }
    ordered.push(named.get(name) as N8nNode);
  };
  for (const { name } of downwards) place(name);
  return ordered;
}
