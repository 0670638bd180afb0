import { hash } from 'node:crypto';
import { z } from 'zod';
import type { StepContext } from '../../engine/step.ts';
import { mapInTurns, nextTurn } from '../../engine/turns.ts';
import { type DateHabits, timeOf } from '../../workflow/dates.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue } from '../../workflow/fields.ts';
import { coercible, type Json, quote } from '../../workflow/json.ts';
import { inKeyOrder, keyOf } from '../data/value-key.ts';
import { defineStep } from '../define.ts';
import { operate, prepareEach, storeEffect, valueIn } from './operate.ts';
import { stepScope } from './static-data.ts';

const history = z.string().min(1);

const options = z.strictObject({
  key: jsonValue.describe('What tells one item from another, such as its id.'),
  newWhen: z
    .enum(['unseen', 'higher', 'later'])
    .default('unseen')
    .describe('`higher` and `later` remember only the highest number or the latest date so far.'),
  history: history.optional().describe('Steps of a workflow that name the same history share it. Default: its own.'),
  remember: z.int().min(1).optional().describe('How many keys to keep; the oldest go first. Default: all.'),
  repeatsInBatch: z
    .enum(['drop', 'group'])
    .default('drop')
    .describe(
      '`group` passes every item with a new key, those of one key together and whole-number keys first, rising.',
    ),
  allowEmptyKey: z.boolean().default(false).describe('Take an empty key as a key like any other, instead of failing.'),
});
type Options = z.output<typeof options>;
type Key = string | number;

/** 128 bits, in base64. */
const DIGEST_LENGTH = 22;
/** Nothing else runs during an action. */
const KEYS_PER_ACTION = 2000;

export const onlyNew = defineStep({
  type: 'only-new',
  summary: 'Passes on the items that no earlier execution has passed on. Of two that race, exactly one gets an item.',
  options,
  literal: ['newWhen', 'history', 'repeatsInBatch'],
  outputs: () => ['new', 'seen'],
  effect: () => storeEffect(true),
  async run(context) {
    const { prepared, indexes, results } = await prepareEach(context, (_item, options) =>
      keyFor(options, context.workflow),
    );
    const [first] = indexes;
    if (first === undefined) return context.each((_item, _options, index) => void valueIn(results[index]));
    const settings = context.options(first);
    const isNew = await admit(context, prepared, settings);
    const passed = new Set<Key>();
    const keys = new Map<unknown, Key>();
    for (const [position, key] of prepared.entries()) {
      const index = indexes[position] as number;
      results[index] = { value: isNew(key) && (settings.repeatsInBatch === 'group' || !passed.has(key)) };
      passed.add(key);
      keys.set(context.items[index], key);
    }
    const outputs = await context.each((item, _options, index) => ({ to: valueIn(results[index]) ? 0 : 1, item }));
    if (settings.repeatsInBatch === 'drop') return outputs;
    return outputs.map((items) => inKeyOrder(items, (item) => keys.get(item) ?? ''));
  },
});

export const forgetSeen = defineStep({
  type: 'forget-seen',
  summary: 'Empties a history of `only-new`, so that every item is new again.',
  options: z.strictObject({ history: history.describe('Its name; `step/NAME` for the own history of a step.') }),
  evaluates: 'first',
  effect: () => storeEffect(true),
  async run(context) {
    await operate(context, 'write', [{ on: 'seen', do: 'forget', history: context.options().history }]);
    return [context.items];
  },
});

function keyFor({ key, newWhen, allowEmptyKey }: Options, dates: DateHabits): Key {
  const given = (key as Json | undefined) ?? '';
  if (given === '' && !(allowEmptyKey && newWhen === 'unseen'))
    throw new MasarError('empty-key', 'the expression gave no value', { field: 'key' });
  if (newWhen === 'unseen') return typeof given === 'object' ? keyOf(given) : String(given);
  const mark = newWhen === 'later' ? timeOf(given, dates) : Number(coercible(given));
  if (mark !== undefined && Number.isFinite(mark)) return mark;
  throw new MasarError('wrong-type', `${quote(given)} is not a ${newWhen === 'later' ? 'date' : 'number'}`, {
    field: 'key',
  });
}

/** Records the keys, and tells which of them were new. */
async function admit(context: StepContext<Options>, keys: Key[], options: Options): Promise<(key: Key) => boolean> {
  const place = { on: 'seen', history: options.history ?? stepScope(context) } as const;
  if (options.newWhen !== 'unseen') {
    const to = (keys as number[]).reduce((highest, key) => Math.max(highest, key));
    const [before] = await operate(context, 'write', [{ ...place, do: 'raise', to }]);
    return (key) => before === null || (key as number) > (before as number);
  }
  const digests = await mapInTurns(keys, (key) => hash('sha256', String(key), 'base64url').slice(0, DIGEST_LENGTH));
  const admitted = new Set<Key | undefined>();
  for (let start = 0; start < digests.length; start += KEYS_PER_ACTION) {
    if (start > 0) await nextTurn();
    const end = start + KEYS_PER_ACTION;
    // Old keys are forgotten only once all have been looked for.
    const keep = end < digests.length ? null : (options.remember ?? null);
    const [positions] = await operate(context, 'write', [
      { ...place, do: 'admit', digests: digests.slice(start, end), keep, earlier: admitted.size },
    ]);
    for (const position of positions as number[]) admitted.add(keys[start + position]);
  }
  return (key) => admitted.has(key);
}
