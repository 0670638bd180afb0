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
    // It would read 010 as octal.
    .replace(/(?<![\w.])0+(?=\d)/g, '')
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
      const given = node.arguments.map(numberOf);
      if (name === 'round' && given.length === 2) return rounded(...(given as [number, number]));
      // JavaScript passes over an argument too many, such as the base in log(100, 10).
      const fits = typeof method === 'function' && (given.length === method.length || /^(min|max|hypot)$/.test(name));
      return fits ? method(...given) : Number.NaN;
    }
    default:
      return Number.NaN;
  }
}

/** To 15 digits first, since 1.005 * 100 is just under 100.5. */
function rounded(value: number, places: number): number {
  return Number(`${Math.round(Number((value * 10 ** places).toPrecision(15)))}e${-places}`);
}
