// Removes one person's data on request. The search index knows only events and labels, so this reads every journal.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readJournal } from '../../store/record.ts';
import { removeExecutions } from '../../store/removal.ts';
import { inBatches } from '../../workflow/collections.ts';
import type { Workplace } from '../workplace.ts';
import { type FileReach, FileScan, type Unread } from './files.ts';
import { matcherFor } from './matcher.ts';

const SCAN_MS = 1000;
const AT_ONCE = 200;

/**
 * Reads on from a row of the journal for a while. Gives the executions that hold the value anywhere, their files included,
 * and those with a file that could not be looked into.
 */
export async function scanFor(
  { queries, cipher, services }: Workplace & { services: FileReach },
  value: string,
  from?: number,
): Promise<{ ids: string[]; unread: { id: string; kind: Unread }[]; next: number | null; share: number }> {
  const holds = matcherFor(value);
  const files = new FileScan(services, holds);
  const ids = new Set<string>();
  const unread: { id: string; kind: Unread }[] = [];
  const stopAt = performance.now() + SCAN_MS;
  for await (const { rows, next, share } of readJournal(queries, cipher, from)) {
    for (const { executionId, entries } of rows) {
      const verdict = ids.has(executionId) || entries.some(holds) || (await files.anyNamedIn(entries));
      if (verdict === true) ids.add(executionId);
      else if (verdict) unread.push({ id: executionId, kind: verdict });
    }
    if (performance.now() > stopAt) return { ids: [...ids], unread, next, share };
    await nextTurn();
  }
  return { ids: [...ids], unread, next: null, share: 1 };
}

/** Gives the ids of those that are gone. One that is under way stays, since it may still have work to do. */
export async function eraseExecutions(workplace: Workplace, ids: string[]): Promise<string[]> {
  const { database, search } = workplace;
  const erased: string[] = [];
  await database.leavingNoTrace(async () => {
    for (const batch of inBatches(ids, AT_ONCE)) erased.push(...(await removeExecutions(workplace, batch)));
    while (await search.compact(0)) await nextTurn();
    while (await database.giveSpaceBack()) await nextTurn();
  });
  return erased;
}
