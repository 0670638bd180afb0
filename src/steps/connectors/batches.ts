import type { Item } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import type { Call, Entries, Operation, Result } from './operation.ts';

interface Batch {
  entries: { options: Record<string, unknown>; item: Item }[];
  results?: Promise<(Result | MasarError)[]>;
}

/** Gives the result for an item. A batch is sent when its first item is reached, as the actions of that item. */
export function batchesOf(
  context: StepContext,
  { together, most, runBatch }: Extract<Operation, { most: number }>,
): (call: Call) => Promise<Result> {
  const open = new Map<string, Batch>();
  const places = context.items.map((item, index) => {
    let options: Record<string, unknown>;
    let key: string;
    try {
      options = context.options(index);
      key = JSON.stringify([options.credential, together(options, item)]);
    } catch (error) {
      const refusal = MasarError.from({ ...failureOf(error), item: index });
      // Unless the step goes on after an item that fails, nothing is sent.
      if (context.handlesErrors) return refusal;
      throw refusal;
    }
    const last = open.get(key);
    const batch = last && last.entries.length < most ? last : { entries: [] };
    open.set(key, batch);
    return { batch, position: batch.entries.push({ options, item }) - 1 };
  });
  return async (call) => {
    const place = places[call.index];
    if (!place || place instanceof MasarError) throw place;
    const { batch, position } = place;
    batch.results ??= runBatch(batch.entries as Entries<Record<string, unknown>>, call);
    const result = (await batch.results)[position];
    if (result instanceof MasarError) throw result;
    return result;
  };
}
