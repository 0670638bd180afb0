import { pruneEventIds, pruneExecutions, pruneFiles, pruneMemory } from '../operations/executions/retention.ts';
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
  return [
    { doing: 'indexing executions', everyMs: 500, share: 0.25, run: index },
    { doing: 'pruning executions', everyMs: 10_000, share: 0.1, run: () => pruneExecutions(workplace, Date.now()) },
    { doing: 'pruning half-stored events', everyMs: HOUR_MS, share: 0.02, run: dropLeftovers },
    { doing: 'pruning event ids', everyMs: HOUR_MS, share: 0.02, run: () => pruneEventIds(workplace, Date.now()) },
    { doing: 'pruning chat memory', everyMs: HOUR_MS, share: 0.02, run: () => pruneMemory(workplace, Date.now()) },
    { doing: 'pruning files', everyMs: 6 * HOUR_MS, share: 0.02, run: () => pruneFiles(workplace, Date.now()) },
  ];
}
