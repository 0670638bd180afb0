// The fields whose spelling is checked. An expression that expects one to be missing says so, with `?.`, a fallback or a test.
import type { AnyNode } from 'acorn';
import { calleeOf, propertyNamedBy } from '../workflow/template.ts';

const ARITHMETIC = ['+', '-', '*', '/', '%', '**'];
/** Functions and methods that are there to deal with what may be missing. */
const TESTS = new Set(
  `$ifEmpty Boolean isEmpty isNotEmpty isArray isNaN isFinite isInteger hasField hasOwn includes test
  filter find findIndex findLast some every compact assign`.split(/\s+/),
);

const passedOn = new WeakSet<AnyNode>();

export const isPassedOn = (node: AnyNode): boolean => passedOn.has(node);

/** Marks each read of a named field whose value goes into the result untested. */
export function markPassedOn(node: AnyNode): void {
  if (node.type === 'MemberExpression' && propertyNamedBy(node) !== undefined) passedOn.add(node);
  for (const source of sourcesOf(node)) if (source) markPassedOn(source);
}

function sourcesOf(node: AnyNode): readonly (AnyNode | null)[] {
  switch (node.type) {
    case 'ParenthesizedExpression':
      return [node.expression];
    case 'MemberExpression':
      return [node.object];
    case 'TemplateLiteral':
      return node.expressions;
    case 'ArrayExpression':
      return node.elements;
    case 'ObjectExpression':
      return node.properties;
    case 'Property':
      return [node.value];
    case 'ArrowFunctionExpression':
      return [node.body];
    case 'UnaryExpression':
      return ARITHMETIC.includes(node.operator) ? [node.argument] : [];
    case 'BinaryExpression':
      return ARITHMETIC.includes(node.operator) ? [node.left, node.right] : [];
    case 'LogicalExpression':
      return node.operator === '&&' ? [] : [node.right];
    case 'ConditionalExpression':
      return [node.consequent, node.alternate];
    case 'NewExpression':
      return node.arguments;
    case 'CallExpression':
      if (TESTS.has(calleeOf(node))) return [];
      if (calleeOf(node) === '$if') return node.arguments.slice(1);
      return [node.callee.type === 'MemberExpression' ? node.callee.object : null, ...node.arguments];
    default:
      return [];
  }
}
