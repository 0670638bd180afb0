// The last review of each workflow. The audit log has the earlier ones.
import type { Queries } from './database.ts';

export interface Review {
  version: string;
  at: number;
  by: string;
  note: string | null;
}

export async function lastReviews(queries: Queries, workflowIds: string[]): Promise<Map<string, Review>> {
  const rows = await queries
    .selectFrom('reviews')
    .select(['workflow_id', 'version_id as version', 'reviewed_at as at', 'reviewed_by as by', 'note'])
    .where('workflow_id', 'in', workflowIds)
    .execute();
  return new Map(rows.map(({ workflow_id, ...review }) => [workflow_id, review]));
}

export async function saveReview(
  queries: Queries,
  workflowId: string,
  { version, at, by, note }: Review,
): Promise<void> {
  const values = { version_id: version, reviewed_at: at, reviewed_by: by, note };
  await queries
    .insertInto('reviews')
    .values({ workflow_id: workflowId, ...values })
    .onConflict((conflict) => conflict.column('workflow_id').doUpdateSet(values))
    .execute();
}
