import type { Blobs } from './blobs.ts';
import type { Queries } from './database.ts';
import { noteRemoval } from './search/search-index.ts';

/** Every table with rows that belong to one execution. Event ids outlive it, and go by their own age. */
const BELONGING = ['journal', 'journal_pieces', 'signals', 'receipts'] as const;

/** Removes those of the executions that have ended, with the files that nothing else uses. Gives their ids. */
export async function removeExecutions(
  { queries, blobs }: { queries: Queries; blobs: Blobs },
  candidates: string[],
): Promise<string[]> {
  const { ids, endedBy, files } = await queries.transaction().execute(async (transaction) => {
    const removed = await transaction
      .deleteFrom('executions')
      .where('id', 'in', candidates)
      .where('ended_at', 'is not', null)
      .returning(['id', 'ended_at'])
      .execute();
    const ids = removed.map(({ id }) => id);
    if (ids.length === 0) return { ids, endedBy: 0, files: [] };
    await noteRemoval(transaction, ids);
    for (const table of BELONGING) await transaction.deleteFrom(table).where('execution_id', 'in', ids).execute();
    const files = await transaction
      .deleteFrom('file_uses')
      .where('execution_id', 'in', ids)
      .returning('blob')
      .execute();
    return { ids, endedBy: Math.max(...removed.map((row) => row.ended_at ?? 0)), files };
  });
  for (const blob of new Set(files.map((file) => file.blob))) await removeIfUnused({ queries, blobs }, blob, endedBy);
  return ids;
}

/** A file written after `writtenBy` stays: it may belong to an execution whose journal does not name it yet. */
export async function removeIfUnused(
  { queries, blobs }: { queries: Queries; blobs: Blobs },
  blob: string,
  writtenBy: number,
): Promise<void> {
  const use = await queries.selectFrom('file_uses').select('blob').where('blob', '=', blob).limit(1).executeTakeFirst();
  if (!use) await blobs.shelf.remove(blob, writtenBy);
}
