import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import { eachInTurns, isTurnOver, mapInTurns, nextTurn } from '../../engine/turns.ts';
import { type Json, type JsonObject, spelled, valueAt } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField, putField, putKey } from '../field-path.ts';
import { requireRoomFor } from '../flow/merge/join.ts';
import {
  allowAbsent,
  fieldNames,
  literalNames,
  onlyFields,
  pairedFields,
  requireField,
  withoutFields,
} from './fields.ts';
import { keyOf, looseText } from './value-key.ts';

const options = z.strictObject({
  by: pairedFields
    .refine((pairs) => pairs.length > 0, 'no field is named')
    .describe('The fields that pair an item of A with one of B; as `{ a, b }` where their names differ.'),
  ignore: fieldNames.default([]).describe('Fields whose differences do not count.'),
  whenDifferent: z.enum(['report', 'a', 'b']).default('report').describe('Say what differs, or put out one side.'),
  fromOther: fieldNames.default([]).describe('Fields to take from the side that `whenDifferent` does not name.'),
  labels: z
    .tuple([z.string(), z.string()])
    .default(['inputA', 'inputB'])
    .describe('The names of the sides in a report.'),
  matches: z.enum(['first', 'all']).default('first').describe('Which items of B pair up, when several could.'),
  loose: z.boolean().default(false).describe('Overlook types: 3 equals "3", true equals 1, and null equals 0 and "".'),
  allowAbsent,
  literalNames,
});
type Options = z.output<typeof options>;
type Value = Json | undefined;
type Side = 'a' | 'b';

export const compare = defineStep({
  type: 'compare',
  summary: 'Pairs up the items of two inputs, A and B, and sorts them by what is the same and what differs.',
  options,
  evaluates: 'first',
  inputs: () => 2,
  outputs: () => ['only-a', 'same', 'different', 'only-b'],
  async run(context) {
    const options = context.options();
    const [itemsA, itemsB] = [
      itemsOf(context.inputs[0]?.items, 'a', options),
      itemsOf(context.inputs[1]?.items, 'b', options),
    ];
    const candidates = new Map<string | undefined, Item[]>();
    await eachInTurns(itemsB, (b) => {
      const key = pairingKey(b, 'b', options);
      if (key === undefined) return;
      if (!candidates.has(key)) candidates.set(key, [b]);
      else if (options.matches === 'all') candidates.get(key)?.push(b);
    });

    const partnersOf = await mapInTurns(itemsA, (a) => candidates.get(pairingKey(a, 'a', options)));
    requireRoomFor(partnersOf.reduce((sum, partners) => sum + (partners?.length ?? 0), 0));
    const [onlyA, same, different]: [NewItem[], NewItem[], NewItem[]] = [[], [], []];
    const paired = new Set<Item>();
    for (const [at, a] of itemsA.entries()) {
      const partners = partnersOf[at];
      if (isTurnOver()) await nextTurn();
      if (!partners) onlyA.push(a);
      for (const b of partners ?? []) {
        if (isTurnOver()) await nextTurn();
        paired.add(b);
        const [partA, partB] = [a, b].map(({ json }) => withoutFields(json, options.ignore, options.literalNames)) as [
          JsonObject,
          JsonObject,
        ];
        const names = [...new Set([...Object.keys(partA), ...Object.keys(partB)])];
        const differing = new Set(
          names.filter((name) => !equal(valueAt(partA, [name]) as Value, valueAt(partB, [name]) as Value, options)),
        );
        if (differing.size === 0) same.push(options.loose && options.whenDifferent === 'b' ? b : a);
        else if (options.whenDifferent !== 'report') different.push(preferred(a, b, options));
        else different.push({ json: report([a.json, b.json], [partA, partB], differing, options), from: [a, b] });
      }
    }
    return [onlyA, same, different, itemsB.filter((b) => !paired.has(b))];
  },
});

function itemsOf(items: readonly Item[] = [], side: Side, { by, allowAbsent, literalNames }: Options): readonly Item[] {
  // One empty item is what `alwaysOutput` gives for none.
  if (items.length === 1 && Object.keys(items[0]?.json ?? {}).length === 0) return [];
  if (!allowAbsent) for (const pair of by) requireField(items, pair[side], literalNames);
  return items;
}

function pairingKey({ json }: Item, side: Side, { by, loose, literalNames }: Options): string | undefined {
  const values = by.map((pair) => getField(json, pair[side], literalNames));
  return values.includes(undefined) ? undefined : keyOf(loose ? values.map(looseText) : values);
}

function equal(a: Value, b: Value, { loose }: Options): boolean {
  if (a === b || keyOf(a) === keyOf(b)) return true;
  if (!loose) return false;
  if (a == null || b == null) return ['', '0', '[]'].includes(spelled(a ?? b ?? ''));
  return typeof a !== typeof b && (looseText(a) === looseText(b) || spelled(a) === spelled(b));
}

function preferred(a: Item, b: Item, { whenDifferent, fromOther, literalNames }: Options): NewItem {
  const [chosen, other] = whenDifferent === 'a' ? [a, b] : [b, a];
  if (fromOther.length === 0) return chosen;
  const json = { ...chosen.json };
  for (const name of fromOther) putField(json, name, getField(other.json, name, literalNames) ?? null, literalNames);
  return { json, files: chosen.files, from: [a, b] };
}

function report(whole: JsonObject[], parts: JsonObject[], differing: Set<string>, options: Options): JsonObject {
  const { by, ignore, labels, literalNames } = options;
  const bothSides = (sides: JsonObject[], name: string, missing: Json = null): JsonObject =>
    Object.fromEntries(labels.map((label, side) => [label, (valueAt(sides[side], [name]) as Value) ?? missing]));

  const skippedParts = whole.map((json) => onlyFields(json, ignore, literalNames));
  const skipped: JsonObject = {};
  for (const name of skippedParts.flatMap(Object.keys))
    putKey(skipped, name, bothSides(skippedParts, name, ignore.includes(name) ? null : {}));

  return {
    keys: Object.fromEntries(by.map(({ a }) => [a, getField(whole[0] ?? {}, a, literalNames) ?? null])),
    same: Object.fromEntries(Object.entries(parts[0] ?? {}).filter(([name]) => !differing.has(name))),
    different: Object.fromEntries([...differing].map((name) => [name, bothSides(parts, name)])),
    ...(Object.keys(skipped).length > 0 && { skipped }),
  };
}
