import { leftoverMs, pruneFiles } from '../operations/executions/leftovers.ts';
import { pruneEventIds, pruneExecutions, pruneMemory } from '../operations/executions/retention.ts';
import type { Workplace } from '../operations/workplace.ts';
import { dropLeftoverPieces } from '../store/journal-text.ts';
import type { Chore } from './upkeep.ts';

const HOUR_MS = 3_600_000;

/** What keeps the record searchable and its size level. */
export function recordChores(workplace: Workplace): Chore[] {
  async function* index(): AsyncGenerator<void> {
    while (await workplace.search.advance()) yield;
  }
  async function* dropLeftovers(): AsyncGenerator<void> {
    yield await workplace.database.write(() => dropLeftoverPieces(Date.now() - HOUR_MS));
  }
  let sweptAt = 0;
  async function* sweep(): AsyncGenerator<void> {
    const now = Date.now();
    if (now - sweptAt < (await leftoverMs(workplace.queries)) / 4) return;
    sweptAt = now;
    yield* pruneFiles(workplace, now);
  }
  return [
    // Each round rewrites the newest part of the index, whose old rows PostgreSQL keeps until it vacuums. A search catches up by itself.
    { doing: 'indexing executions', everyMs: 5000, share: 0.25, run: index },
    { doing: 'pruning executions', everyMs: 10_000, share: 0.1, run: () => pruneExecutions(workplace, Date.now()) },
    { doing: 'pruning half-stored events', everyMs: HOUR_MS, share: 0.02, run: dropLeftovers },
    { doing: 'pruning event ids', everyMs: HOUR_MS, share: 0.02, run: () => pruneEventIds(workplace, Date.now()) },
    { doing: 'pruning chat memory', everyMs: HOUR_MS, share: 0.02, run: () => pruneMemory(workplace, Date.now()) },
    { doing: 'pruning files', everyMs: 60_000, share: 0.02, run: sweep },
  ];
}
