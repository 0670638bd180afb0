// Makes one item of an item from each input.

import type { Item, NewItem } from '../../../engine/item.ts';
import { MasarError } from '../../../workflow/error.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { requireRoomForItems } from '../../../workflow/size.ts';
import { putKey } from '../../field-path.ts';
import type { MergeOptions } from './options.ts';

/** `parts` has a place for each input. */
export function join(parts: readonly (Item | undefined)[], options: MergeOptions): NewItem {
  const { numbered, mode, keep, prefer = mode === 'fields' && keep === 'all-b' ? 0 : parts.length - 1 } = options;
  const from = parts.filter((part) => part !== undefined);
  if (from[0] && from.length === 1 && numbered === 'never') return from[0];
  const winner = parts[prefer];
  const winnerLast = winner ? [...parts.filter((part, input) => part && input !== prefer), winner] : from;
  const files = from.some((part) => part.files)
    ? Object.fromEntries(winnerLast.flatMap((part) => Object.entries(part?.files ?? {})))
    : undefined;
  const json =
    numbered === 'never'
      ? winnerLast.reduce<JsonObject>((under, part) => overlaid(under, part?.json ?? {}, options), {})
      : withNumbers(parts, numbered === 'also-plain');
  return { json, files, from };
}

/** The first item of each input stands for all. */
export function requireRoomFor(pairs: number, ...inputs: (readonly Item[])[]): void {
  if (pairs > limits.pairsPerMerge)
    throw new MasarError('too-large', `${pairs} pairs of items are over the limit of ${limits.pairsPerMerge}`);
  requireRoomForItems(pairs, inputs.flatMap(([first]) => Object.keys(first?.json ?? {})).length);
}

function withNumbers(parts: readonly (Item | undefined)[], alsoPlain: boolean): JsonObject {
  const fields = parts.flatMap((part, input) =>
    Object.entries(part?.json ?? {}).map(([name, value]) => [`${name}_${input + 1}`, value]),
  );
  return { ...Object.fromEntries(fields), ...(alsoPlain && parts.at(-1)?.json) };
}

function overlaid(under: JsonObject, over: JsonObject, options: MergeOptions): JsonObject {
  const json = { ...under };
  for (const [name, value] of Object.entries(over))
    putKey(json, name, settled(valueAt(under, [name]) as Json | undefined, value, options));
  return json;
}

function settled(under: Json | undefined, over: Json | undefined, options: MergeOptions): Json {
  const { depth, keepFilled } = options;
  if (under === undefined || over === undefined) return over ?? under ?? null;
  if (keepFilled && (over === null || over === '')) return under;
  if (depth !== 'none' && isObject(under) && isObject(over)) return overlaid(under, over, options);
  if (depth !== 'objects-and-lists' || !Array.isArray(under) || !Array.isArray(over)) return over;
  return Array.from({ length: Math.max(under.length, over.length) }, (_, at) => settled(under[at], over[at], options));
}
