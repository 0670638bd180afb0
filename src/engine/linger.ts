import type { History } from './history.ts';

const SHORTEST_MS = 50;
/** For a wait whose end is not known. */
const LONGEST_MS = 10_000;
const JOURNAL_LENGTH_PER_MS = 1000;

/** How long an execution that only waits stays in memory, so that reading it back takes little of the time between waits. */
export function lingerMs(
  { actions, children, length }: History,
  runs: number,
  waitEndsInMs: number | undefined,
): number {
  const worthMs = SHORTEST_MS + runs + actions.size + children.size + Math.floor(length / JOURNAL_LENGTH_PER_MS);
  if (waitEndsInMs === undefined) return Math.min(worthMs, LONGEST_MS);
  return waitEndsInMs < worthMs ? worthMs : SHORTEST_MS;
}
