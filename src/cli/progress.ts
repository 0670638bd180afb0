import type { ItemRanges, Progress } from '../operations/executions/progress.ts';

const SHOWN_RANGES = 20;

export function progressLine({ step, items, standings }: Progress): string {
  const done = (standings.done ?? []).reduce((sum, [first, last]) => sum + last - first + 1, 0);
  return `"${step}": ${done} of ${items} item(s) done`;
}

/** Which items stand where, such as `done 0-3999; sending 4000`. */
export function standingsLine({ standings }: Progress): string {
  return Object.entries(standings)
    .map(([standing, ranges]) => `${standing} ${listed(ranges)}`)
    .join('; ');
}

function listed(ranges: ItemRanges): string {
  const shown = ranges.slice(0, SHOWN_RANGES).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return shown.join(', ') + (ranges.length > SHOWN_RANGES ? ', …' : '');
}
