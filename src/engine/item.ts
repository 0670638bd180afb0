import type { Json, JsonObject } from '../workflow/json.ts';

/** Names a content-addressed blob. The bytes never enter the journal. */
export type FileHandle = { blob: string; size: number; mimeType: string; fileName?: string };
export type Files = Record<string, FileHandle>;

/** What a step hands back. Nothing may change `json` afterwards: branches and later steps share it. */
export interface NewItem {
  readonly json: JsonObject;
  readonly files?: Files | undefined;
  /** The item or items that this one was made from. */
  readonly from?: Item | readonly Item[] | undefined;
}

/** An item that a finished step put out. A step passes it on unchanged by returning it. */
export interface Item extends NewItem {
  readonly batch: Batch;
  readonly index: number;
}

/** The items that one run of a step put on one of its outputs. */
export interface Batch {
  readonly step: string;
  readonly run: number;
  readonly output: number;
  /** Where the run stands among the execution's finished runs; the trigger is 0. */
  readonly position: number;
  readonly items: readonly Item[];
}

export interface FinishedRun {
  readonly step: string;
  readonly run: number;
  /** One entry for each input; an input that received nothing has none. */
  readonly inputs: readonly (Batch | undefined)[];
  readonly outputs: readonly Batch[];
  /** What the step noted for its next run, such as a loop's place. */
  readonly state?: Json | undefined;
  /** The step failed, and its items went on as they came. */
  readonly passedOver?: true | undefined;
}

/** The distinct nearest ancestors of an item, itself included, that `step` put out. `known` has those found before. */
export function ancestorsIn(item: Item, step: string, known?: (item: Item) => Item[] | undefined): Item[] {
  const found: Item[] = [];
  const reached = new Set([item]);
  for (const next of reached) {
    if (next.batch.step === step) found.push(next);
    else for (const earlier of known?.(next) ?? parentsOf(next)) reached.add(earlier);
  }
  return found;
}

export function parentsOf({ from }: NewItem): readonly Item[] {
  if (!from) return [];
  return 'json' in from ? [from] : from;
}

/** The nearest item that all of these come from, which stands for them where a list of all would be too long. */
export function commonSourceOf(items: readonly Item[]): Item | undefined {
  const byPosition: (Set<Item> | undefined)[] = [];
  let count = 0;
  const add = (item: Item): void => {
    const peers = byPosition[item.batch.position] ?? new Set();
    byPosition[item.batch.position] = peers;
    if (peers.size < peers.add(item).size) count++;
  };
  items.forEach(add);
  for (let position = byPosition.length - 1; position >= 0; position--) {
    const peers = [...(byPosition[position] ?? [])];
    if (count === 1 && peers[0]) return peers[0];
    count -= peers.length;
    for (const item of peers) parentsOf(item).forEach(add);
  }
  return undefined;
}
