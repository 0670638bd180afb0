import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { DateHabits } from '../../workflow/dates.ts';
import { jsonValue, type Values } from '../../workflow/fields.ts';
import { coercible, stringOf } from '../../workflow/json.ts';
import { KINDS, type Kind, mismatch, type Operand, operand } from './operand.ts';

const other = jsonValue.optional();

const operators = {
  is: z.enum(['present', 'empty']).optional().describe('`empty` is missing, null, "", [] or {}.'),
  equals: other,
  greaterThan: other,
  lessThan: other,
  atLeast: other,
  atMost: other,
  contains: other.describe('A part of a text, or an element of a list.'),
  startsWith: other,
  endsWith: other,
  matches: other.describe('A regular expression, bare or as /pattern/flags.'),
};

export type Operator = keyof typeof operators;
export const OPERATORS = Object.keys(operators) as Operator[];

export const comparisonFields = {
  value: other.describe('What is tested, by one of the operators.'),
  ...operators,
  as: z
    .enum([...KINDS, 'length'])
    .optional()
    .describe('The type that both sides must have; `length` counts a list. A missing value is of any type.'),
  convert: z
    .enum(['never', 'safely', 'always'])
    .optional()
    .describe(
      'A value of another type fails the step under `never`, the default. `safely` converts it, such as "5" to 5, and fails if it cannot. `always` never fails: it follows JavaScript.',
    ),
  ignoreCase: z.boolean().optional(),
  emptyIsZero: z
    .boolean()
    .optional()
    .describe('Among numbers, null is ordered as 0, and blank text converts to 0. Otherwise both are missing.'),
};

export type Comparison = Values<typeof comparisonFields>;

export interface Surroundings {
  dates: DateHabits;
  matches(pattern: string, text: string, ignoreCase: boolean): boolean;
}

const orderings = {
  greaterThan: (left: number, right: number): boolean => left > right,
  lessThan: (left: number, right: number): boolean => left < right,
  atLeast: (left: number, right: number): boolean => left >= right,
  atMost: (left: number, right: number): boolean => left <= right,
};

export function compare(comparison: Comparison, operator: Operator, { dates, matches }: Surroundings): boolean {
  const { as, convert = 'never', ignoreCase = false } = comparison;
  const blankIsMissing = as === 'number' && convert === 'safely' && !comparison.emptyIsZero;
  const side = (value: Operand, kind: Kind | undefined): Operand =>
    blankIsMissing && typeof value === 'string' && !value.trim() ? null : operand(value, kind, convert, dates);
  let left = side(comparison.value, as === 'length' ? 'list' : as);
  if (as === 'length') left = (left as unknown[] | undefined)?.length ?? 0;
  if (operator === 'is') return comparison.is === 'present' ? isPresent(left) : isEmpty(left);

  const right = side(comparison[operator], as === 'length' ? 'number' : as === 'list' ? undefined : as);
  const fold = <Value>(value: Value): Value | string =>
    ignoreCase && typeof value === 'string' ? value.toLowerCase() : value;
  const text = (value: Operand): string => {
    if (convert === 'always') return stringOf(value || '');
    return (operand(value, 'text', convert, dates) ?? '') as string;
  };
  switch (operator) {
    case 'equals':
      if (as === 'text') return fold(text(left)) === fold(text(right));
      return same(fold(left), fold(right));
    case 'contains':
      if (as === 'list' || (Array.isArray(left) && convert !== 'always'))
        return ((left ?? []) as Operand[]).some((each) => same(fold(each), fold(right)));
      return fold(text(left)).includes(fold(text(right)));
    case 'startsWith':
      return fold(text(left)).startsWith(fold(text(right)));
    case 'endsWith':
      return fold(text(left)).endsWith(fold(text(right)));
    case 'matches':
      return matches(text(right), text(left), ignoreCase);
    default:
      return inOrder(comparison, orderings[operator], fold(left), fold(right));
  }
}

function inOrder(
  { as, convert, emptyIsZero }: Comparison,
  holds: (left: number, right: number) => boolean,
  left: Operand,
  right: Operand,
): boolean {
  if (as === undefined && convert === 'always')
    return holds(coercible(left || 0) as number, coercible(right || 0) as number);
  // What is missing has no place in the order.
  if (!(as === 'number' && emptyIsZero) && (!isPresent(left) || !isPresent(right))) return false;
  if (as === undefined && (typeof left !== typeof right || typeof left === 'object'))
    throw mismatch(left, `a value that can be compared with ${JSON.stringify(right)}`);
  return holds(left as number, right as number);
}

function same(left: Operand, right: Operand): boolean {
  return left === right || (typeof left === 'object' && isDeepStrictEqual(left, right));
}

function isPresent(value: Operand): boolean {
  return value !== undefined && value !== null && !Number.isNaN(value);
}

function isEmpty(value: Operand): boolean {
  return !isPresent(value) || value === '' || (typeof value === 'object' && Object.keys(value as object).length === 0);
}
