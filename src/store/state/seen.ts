// What earlier executions have let through: a set of digests, or the highest value so far.
import type { Json } from '../../workflow/json.ts';
import type { Queries } from '../database.ts';
import { deleteValue, lockValue, writeValue } from './values.ts';

export type SeenOperation = {
  on: 'seen';
  history: string;
} /** `earlier`: how many the same step has just admitted. */ & (
  | { do: 'admit'; digests: string[]; keep: number | null; earlier?: number }
  | { do: 'raise'; to: number }
  | { do: 'forget' }
);

const DIGESTS_PER_STATEMENT = 200;

/** `admit` gives the positions of the digests that are new, and `raise` the highest value before it, or null. */
export async function applySeen(transaction: Queries, workflow: string, operation: SeenOperation): Promise<Json> {
  const history = { workflow_id: workflow, history: operation.history };
  const count = { workflow_id: workflow, scope: 'seen-count', name: operation.history };
  const highest = { ...count, scope: 'seen-highest' };

  if (operation.do === 'raise') {
    const before = (await lockValue(transaction, highest)) as number | null;
    await writeValue(transaction, highest, Math.max(before ?? operation.to, operation.to));
    return before;
  }
  const everything = transaction.deleteFrom('seen').where((row) => row.and(history));
  if (operation.do === 'forget') {
    await deleteValue(transaction, count);
    await deleteValue(transaction, highest);
    await everything.execute();
    return null;
  }

  const { digests, keep, earlier = 0 } = operation;
  let number = Number(await lockValue(transaction, count));
  const admitted: number[] = [];
  for (let start = 0; start < digests.length; start += DIGESTS_PER_STATEMENT) {
    const some = digests.slice(start, start + DIGESTS_PER_STATEMENT);
    const found = await transaction
      .selectFrom('seen')
      .select('digest')
      .where((row) => row.and(history))
      .where('digest', 'in', some)
      .execute();
    const known = new Set(found.map(({ digest }) => digest));
    const rows = [];
    for (const [offset, digest] of some.entries()) {
      if (known.has(digest)) continue;
      known.add(digest);
      admitted.push(start + offset);
      rows.push({ ...history, digest, number: ++number });
    }
    if (rows.length > 0) await transaction.insertInto('seen').values(rows).execute();
  }
  await writeValue(transaction, count, number);
  // What this very step let through is never forgotten, however much it is.
  if (keep !== null)
    await everything.where('number', '<=', number - Math.max(keep, earlier + admitted.length)).execute();
  return admitted;
}
