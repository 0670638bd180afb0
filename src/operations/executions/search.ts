import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExecutionRow } from '../../engine/store.ts';
import { type ExecutionFilter, listExecutions } from '../../store/record.ts';
import type { Workplace } from '../workplace.ts';

export interface ExecutionSearch extends ExecutionFilter {
  /** A value in the triggering event, a word or number in one, a label's value, or `label=value`. */
  search?: string | undefined;
}

/** The newest first. */
export async function searchExecutions(
  { queries, search: index }: Workplace,
  { search, ...filter }: ExecutionSearch,
): Promise<ExecutionRow[]> {
  if (!search?.trim()) return listExecutions(queries, filter);
  while (await index.advance()) await nextTurn();

  const { limit = Number.POSITIVE_INFINITY } = filter;
  const matching = (ids: string[]): Promise<ExecutionRow[]> =>
    listExecutions(queries, { ...filter, ids: ids.filter((id) => filter.ids?.includes(id) ?? true) });
  const found = new Map((await matching([search.trim()])).map((row) => [row.id, row]));
  for await (const ids of index.find(search)) {
    const known = found.size;
    for (const row of await matching(ids)) found.set(row.id, row);
    // Ids and the journal are in nearly the same order, so one more round settles who is among the newest.
    if (known >= limit) break;
    await nextTurn();
  }
  return [...found.values()].sort((a, b) => (a.id < b.id ? 1 : -1)).slice(0, limit);
}
