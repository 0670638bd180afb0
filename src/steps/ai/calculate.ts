import { type AnyNode, parseExpressionAt } from 'acorn';
import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { quote, valueAt } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { defineStep } from '../define.ts';

const OPERATORS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
};

export const calculate = defineStep({
  type: 'ai.calculate',
  summary: 'Works out arithmetic, with + - * / % ^, brackets, pi, e and functions such as sqrt, round and log.',
  options: z.strictObject({
    formula: text.describe("Such as `2 ^ 10 / 4`. As a tool: `{{ $fromAI('formula') }}`."),
  }),
  run: (context) => context.each((_, { formula }) => ({ json: { result: resultOf(formula) } })),
});

function resultOf(formula: string): number {
  // JavaScript refuses -2 ** 2, and takes 0 - 2 ** 2.
  const source = formula
    .trim()
    .replaceAll('^', '**')
    .replace(/(^|[(,])\s*-/g, '$10-');
  let result = Number.NaN;
  try {
    const tree =
      source.length <= limits.formulaLength &&
      parseExpressionAt(source, 0, { ecmaVersion: 2020, preserveParens: true });
    if (tree && tree.end === source.length) result = numberOf(tree);
  } catch {
    // It is refused below.
  }
  if (Number.isFinite(result)) return result;
  throw new MasarError('bad-option', `${quote(formula)} is not arithmetic that gives a number`, { field: 'formula' });
}

/** NaN for anything but arithmetic. */
function numberOf(node: AnyNode): number {
  switch (node.type) {
    case 'Literal':
      return typeof node.value === 'number' ? node.value : Number.NaN;
    case 'ParenthesizedExpression':
      return numberOf(node.expression);
    case 'UnaryExpression':
      return OPERATORS[node.operator]?.(0, numberOf(node.argument)) ?? Number.NaN;
    case 'BinaryExpression':
      return OPERATORS[node.operator]?.(numberOf(node.left), numberOf(node.right)) ?? Number.NaN;
    case 'Identifier':
      return Number(valueAt(Math, [node.name.toUpperCase()]));
    case 'CallExpression': {
      const name = node.callee.type === 'Identifier' ? node.callee.name.replace(/^ln$/, 'log') : '';
      const method = valueAt(Math, [name]);
      return typeof method === 'function' ? method(...node.arguments.map(numberOf)) : Number.NaN;
    }
    default:
      return Number.NaN;
  }
}
