import type { AnyNode } from 'acorn';
import type { Scope } from '../../engine/expressions.ts';
import type { Item } from '../../engine/item.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { isVariable, propertyNamedBy, stepNamedBy } from '../../workflow/template.ts';
import { executionFacts, facts, itemAtSameIndex, linkedItem, outputOf, runsOf } from '../references.ts';
import { handOver } from './values.ts';

/** What holds for all the items of one evaluation. */
export interface Given {
  /** The variables that the step adds. */
  extra: JsonObject | undefined;
  now: number;
}

/** Evaluates an expression for the input item at `index`. */
export type Closure<Value = unknown> = (scope: Scope, index: number, given: Given) => Value;

const currentItem: Closure<Item> = (scope, index) => scope.items[index] ?? handOver();

const variables = new Map<string, Closure>([
  ['undefined', () => undefined],
  ['NaN', () => Number.NaN],
  ['Infinity', () => Number.POSITIVE_INFINITY],
  ['$json', (scope, index, given) => currentItem(scope, index, given).json],
  ['$itemIndex', (_, index) => index],
  ...Object.entries(facts),
]);

const givenByStep = new Set(['$response', '$request', '$pageCount']);

/**
 * The closure for a node that reads plain data out of a variable, such as `$json` or `$('Step').first().json`.
 * What lies between, such as `$('Step')`, is only ever syntax here: no closure holds it as a value.
 */
export function compileVariable(node: AnyNode): Closure | undefined {
  if (node.type === 'Identifier') {
    const { name } = node;
    if (!givenByStep.has(name)) return variables.get(name);
    return (_scope, _index, { extra }) => (extra && Object.hasOwn(extra, name) ? extra[name] : handOver());
  }
  if (node.type !== 'MemberExpression') return undefined;
  const property = propertyNamedBy(node);
  if (isVariable(node.object, '$execution'))
    return Object.entries(executionFacts).find(([key]) => key === property)?.[1];

  const step = stepCalled(node.object);
  if (step !== undefined && property === 'isExecuted') return (scope) => runsOf(scope, step).length > 0;

  const item = property === 'json' ? compileItem(node.object) : undefined;
  return item && ((scope, index, given) => item(scope, index, given).json);
}

function compileItem(node: AnyNode): Closure<Item> | undefined {
  if (node.type === 'MemberExpression') {
    const legacy = stepNamedBy(node);
    if (legacy !== undefined) return (scope, index) => itemAtSameIndex(scope, legacy, index);
    if (propertyNamedBy(node) !== 'item') return undefined;
    if (isVariable(node.object, '$input')) return currentItem;
    const step = stepCalled(node.object);
    return step === undefined ? undefined : (scope, index) => linkedItem(scope, step, index);
  }
  if (node.type !== 'CallExpression' || node.arguments.length > 0 || node.callee.type !== 'MemberExpression')
    return undefined;
  const method = propertyNamedBy(node.callee);
  if (method !== 'first' && method !== 'last') return undefined;
  const position = method === 'first' ? 0 : -1;
  if (isVariable(node.callee.object, '$input')) return (scope) => scope.items.at(position) ?? handOver();
  const step = stepCalled(node.callee.object);
  return step === undefined ? undefined : (scope) => outputOf(scope, step).at(position) ?? handOver();
}

/** The X of `$('X')`. */
function stepCalled(node: AnyNode): string | undefined {
  const isCall = node.type === 'CallExpression' && isVariable(node.callee, '$') && node.arguments.length === 1;
  return isCall ? stepNamedBy(node) : undefined;
}
