// How steps reach the state and the tables: as actions, so that each is applied once and a second run sees the same.

import type { Item } from '../../engine/item.ts';
import type { Emission, Outputs, StepContext } from '../../engine/step.ts';
import { eachInTurns, nextTurn } from '../../engine/turns.ts';
import type { Operation, Result, StateRequest } from '../../store/state/channel.ts';
import type { Effect as StepEffect } from '../../workflow/effect.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { isObject, type Json } from '../../workflow/json.ts';
import { isTemplate } from '../../workflow/template.ts';

export type Context = Pick<StepContext, 'act' | 'execution' | 'workflow' | 'step'>;
export type Effect = 'read' | 'write';

/** Nothing else runs during an action. Writes are undone together, and share the wait for the disk, so they are more. */
const OPERATIONS_PER_ACTION: Record<Effect, number> = { read: 250, write: 1000 };

export const STATE_ACTION = { channel: 'state', destination: 'state', timeoutMs: 30_000 };

/** The `effect` of a step that works on the workflow's own state, or on a table. */
export function storeEffect(writes: boolean, table?: Json): StepEffect {
  const name = typeof table === 'string' && isTemplate(table) ? null : `table ${table}`;
  return { safety: writes ? 'repeatable' : 'read', systems: table ? [name] : [], looksUp: true };
}

/** Applies the operations together or not at all, and gives the value of each. */
export async function operate(context: Context, effect: Effect, operations: Operation[]): Promise<Json[]> {
  return (await send(context, effect, operations, [], false)).map(valueIn);
}

/** Applies one operation for each item, many to an action, and then hands each item its value. */
export async function operateOnEach<Options>(
  context: StepContext<Options>,
  effect: Effect,
  operationFor: (item: Item, options: Options) => Operation,
  emit: (item: Item, value: Json, options: Options) => Emission,
): Promise<Outputs> {
  const { results, indexes, prepared } = await prepareEach(context, operationFor);
  for (let start = 0; start < prepared.length; start += OPERATIONS_PER_ACTION[effect]) {
    if (start > 0) await nextTurn();
    const end = start + OPERATIONS_PER_ACTION[effect];
    const items = indexes.slice(start, end);
    const replies = await send(context, effect, prepared.slice(start, end), items, context.handlesErrors);
    for (const [position, item] of items.entries()) results[item] = replies[position];
  }
  return context.each((item, options, index) => emit(item, valueIn(results[index]), options));
}

/** Works out every item's part before anything is sent. An item that fails, in a step that goes on, gets its result now. */
export async function prepareEach<Options, Prepared>(
  context: StepContext<Options>,
  prepare: (item: Item, options: Options) => Prepared,
): Promise<{ prepared: Prepared[]; indexes: number[]; results: (Result | undefined)[] }> {
  const prepared: Prepared[] = [];
  const indexes: number[] = [];
  const results: (Result | undefined)[] = new Array(context.items.length);
  await eachInTurns(context.items, (item, index) => {
    try {
      prepared.push(prepare(item, context.options(index)));
      indexes.push(index);
    } catch (error) {
      const failure = { ...failureOf(error), item: index };
      if (!context.handlesErrors) throw MasarError.from(failure);
      results[index] = { failure };
    }
  });
  return { prepared, indexes, results };
}

export function valueIn(result: Result | undefined): Json {
  if (!result) throw new MasarError('no-reply', 'the action was settled without its reply');
  if ('failure' in result) throw MasarError.from(result.failure);
  return result.value;
}

async function send(
  context: Context,
  effect: Effect,
  operations: Operation[],
  items: number[],
  goesOn: boolean,
): Promise<Result[]> {
  const writes = effect === 'write';
  const header: StateRequest = { execution: context.execution.id, workflow: context.workflow.id, writes, goesOn };
  try {
    const reply = await context.act(items[0] ?? 0, {
      ...STATE_ACTION,
      safety: writes ? 'repeatable' : 'read',
      request: { ...header, operations },
      // A step that may not send twice, by `retry: none`, still learns from the receipt what became of its write.
      verify: {
        request: header,
        async judge(outcome) {
          if (outcome.kind !== 'done') throw new Error(outcome.message);
          return outcome.reply === null ? undefined : { body: outcome.reply };
        },
      },
    });
    return Array.isArray(reply) ? (reply as Result[]) : [];
  } catch (error) {
    const { details } = failureOf(error);
    if (!isObject(details)) throw error;
    throw new MasarError(String(details.code), String(details.message), { item: items[Number(details.position)] });
  }
}
