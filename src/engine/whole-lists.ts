// A list that is split into items would be journaled twice. The second time, its place in the first is enough.
import { isObject, type Json, type JsonObject } from '../workflow/json.ts';
import type { Item, NewItem } from './item.ts';

/** Fewer items than this are not worth a search. */
const FEWEST = 8;
const DEEPEST = 6;

/** Stands for the items that are, in order, all the elements of a list in their parent. */
export interface WholeList {
  parent: Item;
  path: string[];
  count: number;
}

export function withWholeLists(items: readonly NewItem[]): readonly (NewItem | WholeList)[] {
  if (items.length < FEWEST) return items;
  const folded: (NewItem | WholeList)[] = [];
  const searched = new Set<Item>();
  for (let start = 0, end = 0; start < items.length; start = end) {
    const { from } = items[start] as NewItem;
    while (end < items.length && items[end]?.from === from) end++;
    const count = end - start;
    let path: string[] | undefined;
    if (count >= FEWEST && from && 'json' in from && !searched.has(from)) {
      searched.add(from);
      const areItems = (list: Json[]): boolean =>
        list.length === count && list.every((element, at) => isMadeOf(items[start + at] as NewItem, element));
      path = pathTo(areItems, from.json, DEEPEST);
      if (path) folded.push({ parent: from, path, count });
    }
    if (!path) for (let at = start; at < end; at++) folded.push(items[at] as NewItem);
  }
  return folded;
}

function isMadeOf(item: NewItem, element: Json): boolean {
  return item.json === element && !item.files && !('batch' in item);
}

function pathTo(isSought: (list: Json[]) => boolean, json: JsonObject, depth: number): string[] | undefined {
  for (const name of Object.keys(json)) {
    const value = json[name];
    if (Array.isArray(value) && isSought(value)) return [name];
    const rest = depth > 1 && isObject(value) && pathTo(isSought, value, depth - 1);
    if (rest) return [name, ...rest];
  }
  return undefined;
}
