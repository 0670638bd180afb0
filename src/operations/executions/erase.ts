// Removes one person's data on request. The search index knows only events and labels, so this reads every journal.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readJournal } from '../../store/record.ts';
import { removeExecutions } from '../../store/removal.ts';
import { normalized } from '../../store/search/terms.ts';
import { inBatches } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Workplace } from '../workplace.ts';

const SHORTEST_VALUE = 3;
const SCAN_MS = 1000;
const AT_ONCE = 200;

/**
 * Reads on from a row of the journal for a while. Gives the executions that hold the value anywhere, in any letter case,
 * but not as part of a longer word or number.
 */
export async function scanFor(
  { queries, cipher }: Workplace,
  value: string,
  from?: number,
): Promise<{ ids: string[]; next: number | null; share: number }> {
  const holds = matcherFor(value);
  const ids = new Set<string>();
  const stopAt = performance.now() + SCAN_MS;
  for await (const { rows, next, share } of readJournal(queries, cipher, from)) {
    for (const { executionId, entries } of rows) if (entries.some(holds)) ids.add(executionId);
    if (performance.now() > stopAt) return { ids: [...ids], next, share };
    await nextTurn();
  }
  return { ids: [...ids], next: null, share: 1 };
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

function matcherFor(value: string): (entry: string) => boolean {
  const wanted = normalized(value);
  if (wanted.length < SHORTEST_VALUE)
    throw new MasarError('bad-option', `give at least ${SHORTEST_VALUE} characters, such as an e-mail address`);
  // As it is, and as it reads inside a URL or a form.
  const spellings = [wanted, encodeURIComponent(wanted).toLowerCase()].map((text) =>
    text.replace(/[\^$\\.*+?()[\]{}|/]/g, '\\$&'),
  );
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${spellings.join('|')})(?![\\p{L}\\p{N}])`, 'u');
  // The journal is JSON, and so are the bodies inside it: a line break there is a backslash and a letter.
  return (entry) => pattern.test(normalized(entry.replace(/\\+(?:u([\da-f]{4})|[nrt])/gi, unescaped)));
}

function unescaped(_escape: string, code: string | undefined): string {
  return code ? String.fromCharCode(Number.parseInt(code, 16)) : ' ';
}
