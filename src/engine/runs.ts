// Turns a step's output into a journal entry, and a journal entry into items with their lineage.
import { MasarError } from '../workflow/error.ts';
import { type JsonObject, valueAt } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { excessAt, requireRoomForItems, roomAfter } from '../workflow/size.ts';
import type { Batch, FinishedRun, Item, NewItem } from './item.ts';
import { parentsOf } from './item.ts';
import type { BeginEntry, ItemReference, StartEntry, StepEntry, StoredItem, StoredList } from './journal.ts';
import type { Outputs } from './step.ts';
import { mapInTurns, SHORT_LIST } from './turns.ts';
import { type WholeList, withWholeLists } from './whole-lists.ts';

type Inputs = FinishedRun['inputs'];
type StoredOutputs = StepEntry['outputs'];

/** The batch that a step works on. */
export function mainInput(inputs: Inputs): Batch | undefined {
  return inputs[0] ?? inputs.find(Boolean);
}

/** Gives no promise for few items. */
export function storeOutputs(outputs: Outputs, inputs: Inputs): StoredOutputs | Promise<StoredOutputs> {
  const count = outputs.reduce((sum, { length }) => sum + length, 0);
  requireRoomForItems(count);
  const main = mainInput(inputs);
  let room: number = limits.outputBytes;
  const store = (each: NewItem | WholeList): StoredItem | StoredList => {
    const stored =
      'path' in each ? { list: each.path, count: each.count, from: refer(each.parent, main) } : storeItem(each, main);
    room = roomAfter(stored, room, limits.outputNesting - 2);
    if (room < 0) throw new MasarError('too-large', `its output ${excessAt(room)}; pass large data as a file`);
    return stored;
  };
  if (count <= SHORT_LIST) return outputs.map((items) => withWholeLists(items).map(store));
  return Promise.all(outputs.map(async (items) => mapInTurns(withWholeLists(items), store)));
}

function storeItem(item: NewItem, main: Batch | undefined): StoredItem {
  if ('batch' in item) return refer(item as Item, main);
  const parents = parentsOf(item);
  const only = parents.length === 1 ? parents[0] : undefined;
  if (only && only.json === item.json && only.files === item.files) return refer(only, main);
  return spelledOut(item, main);
}

/** With its own copy of its data. */
export function spelledOut(item: NewItem, main?: Batch): StoredItem {
  const from = parentsOf(item).map((parent) => refer(parent, main));
  return { json: item.json, files: item.files, from: from.length > 0 ? from : undefined };
}

function refer({ batch, index }: Item, main: Batch | undefined): ItemReference {
  return batch === main ? index : [batch.position, batch.output, index];
}

export function isStoredList(stored: StoredItem | StoredList): stored is StoredList {
  return typeof stored === 'object' && 'list' in stored;
}

export function countItems(outputs: StoredOutputs): number {
  let count = 0;
  for (const output of outputs) for (const stored of output) count += isStoredList(stored) ? stored.count : 1;
  return count;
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
    const items: Item[] = [];
    const batch = { step, run, output, position: earlier.length, items };
    const add = (json: JsonObject, files: Item['files'], from: Item['from']): unknown =>
      items.push({ json, files, from, batch, index: items.length });
    for (const each of stored) {
      if (typeof each === 'number' || Array.isArray(each)) {
        const from = resolve(each);
        add(from.json, from.files, from);
      } else if (isStoredList(each)) {
        const from = resolve(each.from);
        for (const json of valueAt(from.json, each.list) as JsonObject[]) add(json, undefined, from);
      } else {
        const { json, files, from } = each;
        add(json, files, from?.length === 1 ? resolve(from[0] as ItemReference) : from?.map(resolve));
      }
    }
    return batch;
  });
  return { step, run, inputs, outputs, state, passedOver };
}
