// Which rows are new, from digests of the rows at two looks. A sheet gives its rows no ids.
import { addTo } from '../../../../workflow/collections.ts';

/** Digests of what tells a row from others, and of the cells that are watched. */
export type Print = [identity: string, watched: string];
export type Change = 'added' | 'updated' | undefined;

/** `byPlace`: an identity is the whole row, so an unknown one that stands where another has gone is that row, updated. */
export function changesBetween(before: Print[], now: Print[], byPlace: boolean): Change[] {
  // Rows that have not moved pair first, so that one of several equal rows can change.
  const pairs = now.map(([identity], index) => (before[index]?.[0] === identity ? index : undefined));
  const paired = new Set(pairs);
  const unpaired = new Map<string, number[]>();
  for (const [index, [identity]] of [...before.entries()].reverse())
    if (!paired.has(index)) addTo(unpaired, identity, index);
  for (const [index, [identity]] of now.entries()) {
    pairs[index] ??= unpaired.get(identity)?.pop();
    paired.add(pairs[index]);
  }

  let last = -1;
  return now.map(([, watched], index) => {
    const inPlace = byPlace && last + 1 < before.length && !paired.has(last + 1) ? last + 1 : undefined;
    const old = pairs[index] ?? inPlace;
    if (old === undefined) return 'added';
    paired.add(old);
    last = old;
    return before[old]?.[1] === watched ? undefined : 'updated';
  });
}
