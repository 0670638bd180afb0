// Turns a step's output into a journal entry, and a journal entry into items with their lineage.
import { MasarError } from '../workflow/error.ts';
import { excessInData, requireRoomForItems } from '../workflow/size.ts';
import type { Batch, FinishedRun, Item, NewItem } from './item.ts';
import { parentsOf } from './item.ts';
import type { BeginEntry, ItemReference, StartEntry, StepEntry, StoredItem } from './journal.ts';
import type { Outputs } from './step.ts';

type Inputs = FinishedRun['inputs'];

/** The batch that a step works on. */
export function mainInput(inputs: Inputs): Batch | undefined {
  return inputs[0] ?? inputs.find(Boolean);
}

export function storeOutputs(outputs: Outputs, inputs: Inputs): StoredItem[][] {
  const main = mainInput(inputs);
  const refer = ({ batch, index }: Item): ItemReference =>
    batch === main ? index : [batch.position, batch.output, index];
  const store = (item: NewItem): StoredItem => {
    if ('batch' in item) return refer(item as Item);
    const parents = parentsOf(item);
    const only = parents.length === 1 ? parents[0] : undefined;
    if (only && only.json === item.json && only.files === item.files) return refer(only);
    return { json: item.json, files: item.files, from: parents.length > 0 ? parents.map(refer) : undefined };
  };
  requireRoomForItems(outputs.reduce((sum, { length }) => sum + length, 0));
  const stored = outputs.map((items) => items.map(store));
  const excess = excessInData(stored);
  if (excess) throw new MasarError('too-large', `its output ${excess}; pass large data as a file`);
  return stored;
}

export function triggerRun({
  trigger,
  items,
  output = 0,
}: Pick<StartEntry, 'trigger' | 'items' | 'output'>): FinishedRun {
  const outputs: StoredItem[][] = [items];
  while (outputs.length <= output) outputs.unshift([]);
  return restoreRun({ step: trigger, run: 0, outputs }, [], []);
}

/** What a step of a workflow in code works on: the items that the code gave it, or else one that is empty. */
export function givenInputs({ inputs = [[{ json: {} }]] }: BeginEntry): Batch[] {
  return [...restoreRun({ step: '', run: 0, outputs: inputs }, [], []).outputs];
}

/** `earlier` holds the runs that finished before this one. */
export function restoreRun(
  entry: Pick<StepEntry, 'step' | 'run' | 'outputs' | 'state' | 'passedOver'>,
  inputs: Inputs,
  earlier: readonly FinishedRun[],
): FinishedRun {
  const { step, run, state, passedOver } = entry;
  const main = mainInput(inputs);
  const resolve = (reference: ItemReference): Item =>
    (typeof reference === 'number'
      ? main?.items[reference]
      : earlier[reference[0]]?.outputs[reference[1]]?.items[reference[2]]) as Item;

  const outputs = entry.outputs.map((stored, output): Batch => {
    const batch = { step, run, output, position: earlier.length, items: [] as Item[] };
    batch.items = stored.map((each, index): Item => {
      if (typeof each === 'number' || Array.isArray(each)) {
        const from = resolve(each);
        return { json: from.json, files: from.files, from, batch, index };
      }
      const from = each.from?.length === 1 ? resolve(each.from[0] as ItemReference) : each.from?.map(resolve);
      return { json: each.json, files: each.files, from, batch, index };
    });
    return batch;
  });
  return { step, run, inputs, outputs, state, passedOver };
}
