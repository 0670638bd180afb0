import { sql } from 'kysely';
import type { ExecutionRow } from '../../engine/store.ts';
import type { Queries } from '../database.ts';
import { AWAITS_UNDO, DEAD_LETTER, NOT_SUCCEEDED, OF_USERS } from '../record.ts';
import { executionRow } from '../rows.ts';

/** The dead letters of one workflow that have one step and cause. */
export interface DeadLetterGroup {
  workflowId: string;
  cause: string;
  count: number;
  firstAt: number;
  lastAt: number;
}

/** It reads only the index of dead letters. */
export function listGroups(queries: Queries, workflowId?: string): Promise<DeadLetterGroup[]> {
  return queries
    .selectFrom('executions')
    .select(({ fn }) => [
      'workflow_id as workflowId',
      'cause',
      fn.countAll<number>().as('count'),
      sql<number>`min(ended_at)`.as('firstAt'),
      sql<number>`max(ended_at)`.as('lastAt'),
    ])
    .where(DEAD_LETTER)
    .$if(workflowId !== undefined, (query) => query.where('workflow_id', '=', workflowId ?? ''))
    .groupBy(['workflow_id', 'cause'])
    .execute();
}

export async function newestIn(
  queries: Queries,
  { workflowId, cause }: DeadLetterGroup,
): Promise<ExecutionRow | undefined> {
  const row = await queries
    .selectFrom('executions')
    .selectAll()
    .where(DEAD_LETTER)
    .where((each) => each.and({ workflow_id: workflowId, cause }))
    .orderBy('ended_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  return row && executionRow(row);
}

export async function countDoubts(queries: Queries): Promise<number> {
  const counted = queries.selectFrom('executions').select(({ fn }) => fn.countAll<number>().as('count'));
  // Written so that the index by status is used, which spares a look at every failure.
  const doubts = sql<boolean>`${NOT_SUCCEEDED} and status in ('in-doubt', 'canceled') and dead_letter + 0 = 1`;
  return (await counted.where(doubts).where(sql<boolean>`not ${AWAITS_UNDO}`).where(OF_USERS).executeTakeFirstOrThrow())
    .count;
}
