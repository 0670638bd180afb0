import type { Item, NewItem } from '../../../engine/item.ts';
import { eachInTurns, mapInTurns } from '../../../engine/turns.ts';
import { MasarError } from '../../../workflow/error.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { requireField } from '../../data/fields.ts';
import { keyOf, looseText } from '../../data/value-key.ts';
import { getField, setField } from '../../field-path.ts';
import { join, requireRoomFor } from './join.ts';
import type { MergeOptions } from './options.ts';

type Side = 'a' | 'b';
type Items = readonly Item[];

const COMPARED_AS: Record<MergeOptions['compare'], (value: Json) => Json> = {
  exact: (value) => value,
  text: (value) => (typeof value === 'object' ? value : String(value)),
  loose: (value) => (value === '' || (Array.isArray(value) && value.length === 0) ? null : looseText(value)),
};

export async function mergeByFields(itemsA: Items, itemsB: Items, options: MergeOptions): Promise<readonly NewItem[]> {
  const { keep, only, markSource, matchesFirst } = options;
  const { partners, pairedB } = await match(itemsA, itemsB, options);
  const loneA = itemsA.filter((a) => !partners.has(a));
  const loneB = itemsB.filter((b) => !pairedB.has(b));
  if (keep === 'matches' && only) return only === 'a' ? [...partners.keys()] : itemsB.filter((b) => pairedB.has(b));
  if (keep === 'non-matches' && only) return only === 'a' ? loneA : loneB;
  const bothBrought = itemsA.length > 0 && itemsB.length > 0;
  if (keep === 'non-matches')
    return markSource && bothBrought ? [...marked(loneA, 'input1'), ...marked(loneB, 'input2')] : [...loneA, ...loneB];

  requireRoomFor(
    [...partners.values()].reduce((sum, { length }) => sum + length, 0),
    itemsA,
    itemsB,
  );
  const keepsA = keep === 'all' || keep === 'all-a';
  const keepsB = keep === 'all' || keep === 'all-b';
  const alone = (a: Item | undefined, b?: Item): NewItem =>
    bothBrought || !matchesFirst ? join([a, b], options) : ((a ?? b) as Item);
  const inPlace = keepsA && !matchesFirst;
  const pairs: [a: Item | undefined, b?: Item][] = [];
  await eachInTurns(itemsA, (a) => {
    const found = partners.get(a);
    if (found) for (const b of found) pairs.push([a, b]);
    else if (inPlace) pairs.push([a]);
  });
  if (keepsA && !inPlace) for (const a of loneA) pairs.push([a]);
  if (keepsB) for (const b of loneB) pairs.push([undefined, b]);
  return mapInTurns(pairs, ([a, b]) => (a && b ? joinPair(a, b, options) : alone(a, b)));
}

/** Matching 3 with "3" does not change the type of A's key. */
function joinPair(a: Item, b: Item, options: MergeOptions): NewItem {
  const { compare, numbered, by, literalNames } = options;
  const joined = join([a, b], options);
  if (compare !== 'text' || numbered !== 'never') return joined;
  const withKeyOfA = (json: JsonObject, { a: name }: { a: string }): JsonObject =>
    setField(json, name, getField(a.json, name, literalNames) ?? null, literalNames);
  return { ...joined, json: by.reduce(withKeyOfA, joined.json) };
}

async function match(
  itemsA: Items,
  itemsB: Items,
  options: MergeOptions,
): Promise<{ partners: Map<Item, Items>; pairedB: Set<Item> }> {
  const { by, matches, allowAbsent, literalNames } = options;
  if (by.length === 0) throw new MasarError('bad-option', 'no field to match is named', { field: 'by' });
  for (const { a, b } of allowAbsent ? [] : by) {
    requireField(itemsA, a, literalNames);
    requireField(itemsB, b, literalNames);
  }
  const groups = new Map<string | undefined, Item[]>();
  await eachInTurns(itemsB, (b) => {
    const key = matchingKey(b, 'b', options);
    if (key === undefined) return;
    if (matches === 'last' || !groups.has(key)) groups.set(key, [b]);
    else if (matches === 'all') groups.get(key)?.push(b);
  });
  const partners = new Map<Item, Items>();
  const pairedB = new Set<Item>();
  await eachInTurns(itemsA, (a) => {
    const group = groups.get(matchingKey(a, 'a', options));
    if (!group) return;
    partners.set(a, group);
    if (!pairedB.has(group[0] as Item)) for (const b of group) pairedB.add(b);
  });
  return { partners, pairedB };
}

function matchingKey({ json }: Item, side: Side, options: MergeOptions): string | undefined {
  const { by, compare, matchNull, literalNames } = options;
  const values: Json[] = [];
  for (const pair of by) {
    const value = getField(json, pair[side], literalNames);
    if (value === undefined) return undefined;
    values.push(COMPARED_AS[compare](value));
  }
  return !matchNull && values.includes(null) ? undefined : keyOf(values);
}

function marked(items: Items, _source: string): NewItem[] {
  return items.map((item) => ({ json: { ...item.json, _source }, files: item.files, from: item }));
}
