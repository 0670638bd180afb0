import { randomInt } from 'node:crypto';
import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import { mapInTurns, sortInTurns } from '../../engine/turns.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { spelled } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField } from '../field-path.ts';
import { literalNames, requireField } from './fields.ts';
import { sandboxed } from './sandboxed.ts';

const WAYS = ['by', 'compare', 'shuffle'];

const key = z.union([
  z.string().transform((field) => ({ field, order: 'ascending' })),
  z.strictObject({ field: z.string(), order: z.enum(['ascending', 'descending']).default('ascending') }),
]);

const options = z.strictObject({
  by: z
    .union([z.array(key).min(1), key.transform((only) => [only])])
    .optional()
    .describe('Numbers come before text, text sorts as in a dictionary with 9 before 10, and what is missing is last.'),
  compare: z
    .string()
    .optional()
    .describe('Code that is given items `a` and `b`, and returns less than 0 to put `a` first.'),
  shuffle: z.literal(true).optional().describe('A random order.'),
  plainOrder: z
    .boolean()
    .default(false)
    .describe('Compare as JavaScript does, ignoring case: "10" comes before "9", and among numbers null counts as 0.'),
  literalNames,
});
type Options = z.output<typeof options>;
type Value = Json | undefined;

export const sort = defineStep({
  type: 'sort',
  summary: 'Puts the items in order. Those that compare equal keep theirs.',
  options,
  evaluates: 'first',
  literal: ['compare'],
  check: (written) =>
    WAYS.filter((way) => way in written).length === 1 ? [] : [{ message: 'expected one of by, compare and shuffle' }],
  async run(context, { expressions }) {
    const { items } = context;
    const options = context.options();
    let order: number[];
    if (options.shuffle) order = context.remember('order', () => shuffled(items.length));
    else if (options.compare === undefined) order = await orderByFields(items, options);
    else order = (await sandboxed(expressions, 'compare', sortingWith(options.compare))(context)) as number[];
    // The code could have tampered with the list of positions.
    if (!Array.isArray(order) || new Set(order.filter((index) => items[index])).size !== items.length)
      throw new MasarError('code-failed', 'it did not give an order of all the items', { field: 'compare' });
    return [order.map((index) => items[index] as Item)];
  },
});

function sortingWith(code: string): string {
  return `const items = $input.all();
    const compare = (a, b) => {\n${code}\n};
    return items.map((_, index) => index).sort((first, second) => {
      const order = compare(items[first], items[second]);
      if (order === undefined && !${/\breturn\b/.test(code)}) throw new Error('the code must return a number');
      return order;
    });`;
}

function shuffled(length: number): number[] {
  const order: number[] = [];
  for (let index = 0; index < length; index++) {
    const other = randomInt(index + 1);
    order[index] = order[other] ?? index;
    order[other] = index;
  }
  return order;
}

async function orderByFields(items: readonly Item[], { by, plainOrder, literalNames }: Options): Promise<number[]> {
  if (!by) throw new MasarError('bad-option', 'no field is named', { field: 'by' });
  let collator: Intl.Collator | undefined;
  const compareText = (a: string, b: string): number => {
    collator ??= new Intl.Collator('en', { numeric: true });
    return collator.compare(a, b);
  };
  const comparers: ((first: number, second: number) => number)[] = [];
  for (const { field, order } of by) {
    requireField(items, field, literalNames);
    const values = await mapInTurns(items, ({ json }) => comparable(getField(json, field, literalNames), plainOrder));
    const sign = order === 'ascending' ? 1 : -1;
    comparers.push((first, second) => {
      const [a, b] = [values[first], values[second]];
      if (a === b) return 0;
      if (plainOrder && (a as number) < (b as number)) return -sign;
      if (plainOrder && (a as number) > (b as number)) return sign;
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      if (typeof a !== typeof b) return typeof a < typeof b ? -sign : sign;
      return sign * (typeof a === 'string' ? compareText(a, b as string) : Number(a) - Number(b));
    });
  }
  return sortInTurns([...items.keys()], (first, second) => {
    for (const compare of comparers) {
      const order = compare(first, second);
      if (order !== 0) return order;
    }
    return 0;
  });
}

function comparable(value: Value, plainOrder: boolean): Value {
  if (typeof value === 'object' && value !== null) return spelled(value);
  return plainOrder && typeof value === 'string' ? value.toLowerCase() : value;
}
