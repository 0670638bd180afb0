import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import { eachInTurns, isTurnOver, mapInTurns, nextTurn } from '../../engine/turns.ts';
import { addTo } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import { codeIn } from '../../workflow/fields.ts';
import { coercible, type Json, type JsonObject, quote, spelled } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField, putKey } from '../field-path.ts';
import { allowAbsent, fieldNames, literalNames, requireField } from './fields.ts';
import { inKeyOrder, keyOf } from './value-key.ts';

const PREFIXES = {
  count: 'count',
  'count-distinct': 'unique_count',
  sum: 'sum',
  average: 'average',
  min: 'min',
  max: 'max',
  list: 'appended',
  join: 'concatenated',
};

const figure = z.strictObject({
  take: codeIn(PREFIXES).describe('What to work out.'),
  of: z.string().describe('The field.'),
  into: z.string().optional().describe('Default: a name such as `sum_amount`.'),
  separator: z.string().default(',').describe('For `join`.'),
  includeEmpty: z.boolean().default(false).describe('Count, list and join null, empty text and missing values too.'),
});

const options = z.strictObject({
  figures: z.array(figure).min(1).describe('Each becomes a field of the result.'),
  groupBy: fieldNames.default([]).describe('Give an item for each combination of the values of these fields.'),
  skipEmptyGroups: z
    .literal([true, false, 'blank-text'])
    .default(false)
    .describe('Leave out items with nothing in a `groupBy` field, or only those with empty text there.'),
  groupsAsText: z.boolean().default(false).describe('Turn the values of `groupBy` into text first.'),
  groupsLast: z.boolean().default(false).describe('Put the `groupBy` fields after the figures, the innermost first.'),
  wholeNumbersFirst: z
    .boolean()
    .default(false)
    .describe('Groups named by a whole number come first, rising. Default: in the order in which they appear.'),
  nest: z.boolean().default(false).describe('Give one item, with a key for each group.'),
  numbersOnly: z
    .boolean()
    .default(false)
    .describe('Sums and averages skip what is not a number. Default: text is read as a number, or the step fails.'),
  allowAbsent,
  literalNames,
});
type Options = z.output<typeof options>;
type Figure = z.output<typeof figure>;
type Value = Json | undefined;

export const summarize = defineStep({
  type: 'summarize',
  summary: 'Counts, adds up and lists values, over all items or for each group, as a pivot table does.',
  options,
  evaluates: 'first',
  async run(context) {
    const { items } = context;
    const options = context.options();
    if (!options.allowAbsent) for (const { of } of options.figures) requireField(items, of, options.literalNames);
    return [
      options.nest ? [{ json: await nested(items, options, 0), from: items }] : await rows(items, options, 0, {}),
    ];
  },
});

async function rows(items: readonly Item[], options: Options, level: number, groups: JsonObject): Promise<NewItem[]> {
  const field = options.groupBy[level];
  if (field === undefined) {
    const figures = await figuresOf(items, options);
    return [{ json: options.groupsLast ? { ...figures, ...groups } : { ...groups, ...figures }, from: items }];
  }
  const name = plainName(field);
  const found = [...(await grouped(items, field, options))];
  const ordered = options.wholeNumbersFirst ? inKeyOrder(found, ([value]) => String(value)) : found;
  const made: NewItem[][] = [];
  for (const [value, members] of ordered) {
    const own = value === undefined ? {} : { [name]: value };
    made.push(
      await rows(members, options, level + 1, options.groupsLast ? { ...own, ...groups } : { ...groups, ...own }),
    );
  }
  return made.flat();
}

async function nested(items: readonly Item[], options: Options, level: number): Promise<JsonObject> {
  const field = options.groupBy[level];
  if (field === undefined) return figuresOf(items, options);
  const json: JsonObject = {};
  // 1 and "1" would share a key, so they have to share a group.
  for (const [value, members] of await grouped(items, field, options, true))
    putKey(json, String(value), await nested(members, options, level + 1));
  return json;
}

async function grouped(
  items: readonly Item[],
  field: string,
  options: Options,
  text = options.groupsAsText,
): Promise<Map<Value, Item[]>> {
  const groups = new Map<Value, Item[]>();
  await eachInTurns(items, (item) => {
    const found = getField(item.json, field, options.literalNames);
    if (options.skipEmptyGroups === true ? isEmpty(found) : options.skipEmptyGroups && found === '') return;
    const value = text || (typeof found === 'object' && found !== null) ? spelled(found) : found;
    addTo(groups, value, item);
  });
  return groups;
}

async function figuresOf(items: readonly Item[], options: Options): Promise<JsonObject> {
  const figures: JsonObject = {};
  for (const figure of options.figures) {
    if (isTurnOver(items.length)) await nextTurn();
    const values = await mapInTurns(items, ({ json }) => getField(json, figure.of, options.literalNames));
    putKey(figures, figure.into ?? `${PREFIXES[figure.take]}_${plainName(figure.of)}`, work(figure, values, options));
  }
  return figures;
}

function work({ take, of, separator, includeEmpty }: Figure, all: Value[], { numbersOnly }: Options): Json {
  const present = all.filter((value) => !isEmpty(value)) as Json[];
  const counted = includeEmpty ? all : present;
  switch (take) {
    case 'count':
      return counted.length;
    case 'count-distinct':
      return new Set(counted.map(keyOf)).size;
    case 'list':
      return counted.map((value) => value ?? null);
    case 'join':
      return counted.map(spelled).join(separator);
    case 'min':
    case 'max': {
      const values = (!numbersOnly && present.every(isNumeric) ? present.map(Number) : present) as number[];
      const isLess = (a: number, b: number): boolean => coercible(a) < coercible(b);
      return values.reduce<number | null>(
        (best, value) => (best === null || (take === 'min' ? isLess(value, best) : isLess(best, value)) ? value : best),
        null,
      );
    }
    default: {
      const numbers = numbersOnly ? present.filter((value) => typeof value === 'number') : present;
      const odd = numbers.find((value) => !isNumeric(value));
      if (odd !== undefined) throw new MasarError('wrong-type', `"${of}" holds ${quote(odd)}, which is not a number`);
      const sum = numbers.reduce<number>((total, value) => total + Number(value), 0);
      if (take === 'sum') return sum;
      return numbers.length > 0 ? sum / numbers.length : null;
    }
  }
}

function isEmpty(value: Value): boolean {
  return value === undefined || value === null || value === '';
}

function isNumeric(value: Json): boolean {
  return (
    typeof value === 'number' || (typeof value === 'string' && value.trim() !== '' && Number.isFinite(Number(value)))
  );
}

/** A name that can be written after a dot. */
function plainName(field: string): string {
  return field.replace(/[[\]"]/g, '').replace(/[ .]/g, '_');
}
