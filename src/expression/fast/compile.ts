import type { AnyNode, CallExpression, LogicalExpression, MemberExpression, ObjectExpression } from 'acorn';
import { valueAt } from '../../workflow/json.ts';
import { isVariable, propertyNamedBy } from '../../workflow/template.ts';
import { fieldMeantBy } from '../misspelling.ts';
import { isPassedOn } from '../passed-on.ts';
import { functions, methods } from './calls.ts';
import { compileDate, compileDateEnding } from './dates.ts';
import { binaryOperators, unaryOperators } from './operators.ts';
import { bounded, handedOver, handOver, primitive, readProperty } from './values.ts';
import { type Closure, compileVariable } from './variables.ts';

/** Passes along the rest of an optional chain once a `?.` has met nothing. */
const skipped = Symbol('skipped');

/** The closure for a plain data expression; undefined when the expression needs the sandbox. */
export function compileFast(tree: AnyNode): Closure | undefined {
  try {
    const date = compileDate(tree, compileList);
    // A date leaves an expression as this text, alone or among other text.
    return date ? (scope, index, given) => date(scope, index, given).toISO() : compile(tree);
  } catch (error) {
    if (error === handedOver) return undefined;
    throw error;
  }
}

function compile(node: AnyNode): Closure {
  const variable = compileVariable(node);
  if (variable) return variable;
  switch (node.type) {
    case 'ParenthesizedExpression':
      return compile(node.expression);
    case 'Literal': {
      const { value } = node;
      return node.regex || node.bigint ? handOver() : () => value;
    }
    case 'TemplateLiteral': {
      const [head = '', ...tails] = node.quasis.map((quasi) => quasi.value.cooked ?? '');
      const values = compileList(node.expressions);
      return (scope, index, given) =>
        values(scope, index, given).reduce<string>(
          (text, value, at) => bounded(`${text}${primitive(value)}${tails[at]}`),
          head,
        );
    }
    case 'ArrayExpression':
      return compileList(node.elements);
    case 'ObjectExpression':
      return compileObject(node);
    case 'ChainExpression': {
      const chain = compile(node.expression);
      return (scope, index, given) => {
        const value = chain(scope, index, given);
        return value === skipped ? undefined : value;
      };
    }
    case 'MemberExpression':
      return compileMember(node);
    case 'CallExpression':
      return compileDateEnding(node, compileList) ?? compileCall(node);
    case 'UnaryExpression': {
      const operate = unaryOperators[node.operator] ?? handOver();
      const operand = compile(node.argument);
      return (scope, index, given) => operate(operand(scope, index, given));
    }
    case 'BinaryExpression': {
      const operate = binaryOperators[node.operator] ?? handOver();
      const left = compile(node.left);
      const right = compile(node.right);
      return (scope, index, given) => operate(left(scope, index, given), right(scope, index, given));
    }
    case 'LogicalExpression':
      return compileLogical(node);
    case 'ConditionalExpression':
      return compileChoice([node.test, node.consequent, node.alternate]);
    default:
      return handOver();
  }
}

function compileList(nodes: readonly (AnyNode | null)[]): Closure<unknown[]> {
  const closures = nodes.map((node) => compile(node ?? handOver()));
  return (scope, index, given) => closures.map((closure) => closure(scope, index, given));
}

function compileObject(node: ObjectExpression): Closure {
  const fields = node.properties.map((property) => {
    if (property.type !== 'Property' || property.computed) return handOver();
    const { key } = property;
    const name = key.type === 'Identifier' ? key.name : key.type === 'Literal' ? String(key.value) : handOver();
    return name === '__proto__' ? handOver() : { name, value: compile(property.value) };
  });
  return (scope, index, given) => {
    const object: Record<string, unknown> = {};
    for (const { name, value } of fields) object[name] = value(scope, index, given);
    return object;
  };
}

/** One link of a chain: `follow` gets the value before the dot, unless a `?.` has cut the chain short. */
function compileLink(
  { object, optional }: MemberExpression,
  follow: (target: unknown, ...place: Parameters<Closure>) => unknown,
): Closure {
  const before = compile(object);
  return (scope, index, given) => {
    const target = before(scope, index, given);
    if (target === skipped || (optional && (target === undefined || target === null))) return skipped;
    return follow(target, scope, index, given);
  };
}

function compileMember(node: MemberExpression): Closure {
  const name = propertyNamedBy(node);
  if (name !== undefined)
    return compileLink(node, (target) => {
      const value = readProperty(target, name);
      // The sandbox words the error.
      return value === undefined && isPassedOn(node) && fieldMeantBy(name, target) ? handOver() : value;
    });
  const key = compile(node.property);
  return compileLink(node, (target, scope, index, given) =>
    readProperty(target ?? handOver(), String(primitive(key(scope, index, given)))),
  );
}

function compileCall({ callee, optional, arguments: nodes }: CallExpression): Closure {
  if (optional) return handOver();
  if (isVariable(callee, '$if')) return compileChoice(nodes);
  const args = compileList(nodes);
  if (isVariable(callee, '$fromAI'))
    return (scope, index, given) => {
      const [name, , , fallback] = args(scope, index, given);
      const { toolArguments = handOver() } = scope;
      return typeof name === 'string' ? (valueAt(toolArguments, [name]) ?? fallback) : handOver();
    };
  const call = functions.get(globalName(callee) ?? '');
  if (call) return (scope, index, given) => call(args(scope, index, given));

  if (callee.type !== 'MemberExpression' || callee.computed) return handOver();
  const name = propertyNamedBy(callee) ?? handOver();
  const method = methods.get(name) ?? handOver();
  return compileLink(callee, (target, scope, index, given) => {
    // Reading a method of nothing throws, and data may have a field of the same name.
    if (target === undefined || target === null || Object.hasOwn(target, name)) return handOver();
    return method(target, args(scope, index, given));
  });
}

/** `Number` or `Math.round`. The fast path declares no variables, so nothing can shadow these. */
function globalName(node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'MemberExpression' || node.object.type !== 'Identifier') return undefined;
  return `${node.object.name}.${propertyNamedBy(node)}`;
}

function compileLogical(node: LogicalExpression): Closure {
  const left = compile(node.left);
  const right = compile(node.right);
  if (node.operator === '&&') return (scope, index, given) => left(scope, index, given) && right(scope, index, given);
  if (node.operator === '||') return (scope, index, given) => left(scope, index, given) || right(scope, index, given);
  return (scope, index, given) => left(scope, index, given) ?? right(scope, index, given);
}

function compileChoice(nodes: readonly AnyNode[]): Closure {
  const [test, yes, no, surplus] = nodes.map(compile);
  if (!test || !yes || !no || surplus) return handOver();
  return (scope, index, given) => (test(scope, index, given) ? yes : no)(scope, index, given);
}
