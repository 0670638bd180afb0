// What expressions and code may ask of their surroundings, and Masar never gives.
import type { AnyNode } from 'acorn';
import { fullAncestor } from 'acorn-walk';

const NOT_AVAILABLE = {
  $env: '$env is not available: keep settings in $vars and secrets in a credential',
  $secrets: '$secrets is not available: keep secrets in a credential',
};

/** Why the code will fail, for each thing that it lacks. What it tries inside a `try`, it can do without. */
export function lackedBy(tree: AnyNode, other?: (node: AnyNode) => string | undefined): string[] {
  const messages = new Set<string>();
  const own = new Set<string>();
  fullAncestor(tree, (node, _state, ancestors) => {
    const name = node.type === 'Identifier' ? node.name : '';
    const parent = ancestors.at(-2);
    if (name && parent?.type === 'VariableDeclarator' && parent.id === node) own.add(name);
    const isTried = ancestors.some(
      (each, at) => each.type === 'TryStatement' && each.handler && each.block === ancestors[at + 1],
    );
    if (isTried || own.has(name)) return;
    const message = Object.hasOwn(NOT_AVAILABLE, name) ? NOT_AVAILABLE[name as '$env'] : other?.(node);
    if (message) messages.add(message);
  });
  return [...messages];
}
