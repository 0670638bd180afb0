// The row that each published trigger has, as publishing, pausing and monitoring use it.
import { type RawBuilder, sql } from 'kysely';
import type { Queries } from '../database.ts';
import { announceChange, readSetting, writeSetting } from '../settings.ts';

export interface TriggerKey {
  workflowId: string;
  name: string;
}

export interface TriggerFacts {
  name: string;
  type: string;
  /** For one that keeps time. */
  timetable?: { basis: string; after(time: number): number | undefined } | undefined;
}

export interface TriggerStanding {
  /** When it next fires or looks. */
  dueAt: number | null;
  /** When a poller last read its source to the end. */
  checkedAt: number | null;
  /** When a schedule or a poller last started an execution. */
  firedAt: number | null;
  /** The last slot that a schedule left out. */
  skippedAt: number | null;
  /** Why it is not working. */
  trouble: string | null;
  troubledAt: number | null;
}

export interface TriggerRow extends TriggerKey, TriggerStanding {
  type: string;
  /** Null while it is not published. */
  versionId: string | null;
  /** Since when it has been published with its present times. */
  since: number;
}

export const TRIGGER_COLUMNS = [
  'workflow_id as workflowId',
  'name',
  'type',
  'version_id as versionId',
  'since',
  'due_at as dueAt',
  'checked_at as checkedAt',
  'fired_at as firedAt',
  'skipped_at as skippedAt',
  'trouble',
  'troubled_at as troubledAt',
] as const;

const RAISED = sql<number>`revision + 1`;

/** Of these workflows, or of all. */
export function listPublishedTriggers(queries: Queries, workflowIds?: string[]): Promise<TriggerRow[]> {
  let published = queries.selectFrom('triggers').select(TRIGGER_COLUMNS).where('version_id', 'is not', null);
  if (workflowIds) published = published.where('workflow_id', 'in', workflowIds);
  return published.orderBy('workflow_id').orderBy('name').execute();
}

/** Gives a trigger its row, unpublished, if it has none. */
export async function addTrigger(queries: Queries, workflowId: string, { name, type }: TriggerFacts): Promise<void> {
  await queries
    .insertInto('triggers')
    .values({ workflow_id: workflowId, name, type, basis: '', since: 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/**
 * Hands a workflow's triggers to this version, or to none. Each keeps its place. The revisions rise, so whatever an
 * earlier version is still about to store is refused.
 */
export async function publishTriggers(
  transaction: Queries,
  workflowId: string,
  versionId: string | null,
  triggers: TriggerFacts[],
  now: number,
): Promise<void> {
  const names = triggers.map(({ name }) => name);
  const ofOtherVersion = sql`version_id <> ${versionId ?? ''}`;
  await transaction
    .updateTable('triggers')
    .set({
      revision: RAISED,
      trouble: replacedIf(ofOtherVersion, 'trouble', null),
      troubled_at: replacedIf(ofOtherVersion, 'troubled_at', null),
      version_id: names.length > 0 ? replacedIf(sql`name not in (${sql.join(names)})`, 'version_id', null) : null,
    })
    .where('workflow_id', '=', workflowId)
    .execute();
  for (const { name, type, timetable } of triggers) {
    const facts = { type, basis: `${type} ${timetable?.basis}`, version_id: versionId };
    const dueAt = timetable?.after(now) ?? null;
    const startsAnew = sql`triggers.basis <> excluded.basis or triggers.version_id is null`;
    await transaction
      .insertInto('triggers')
      .values({ workflow_id: workflowId, name, ...facts, since: now, due_at: dueAt })
      .onConflict((conflict) =>
        conflict.columns(['workflow_id', 'name']).doUpdateSet({
          ...facts,
          place: replacedIf(sql`triggers.type <> excluded.type`, 'place', null),
          since: replacedIf(startsAnew, 'since', now),
          due_at: replacedIf(startsAnew, 'due_at', dueAt),
        }),
      )
      .execute();
  }
}

function replacedIf<Value>(condition: RawBuilder<unknown>, column: string, value: Value): RawBuilder<Value> {
  return sql`case when ${condition} then ${value} else ${sql.ref(`triggers.${column}`)} end`;
}

export async function triggersArePaused(queries: Queries): Promise<boolean> {
  return (await readSetting(queries, 'triggers')) === 'paused';
}

export async function setTriggersPaused(transaction: Queries, paused: boolean): Promise<void> {
  await writeSetting(transaction, 'triggers', paused ? 'paused' : 'active');
  await announceChange(transaction);
}

/** Makes the triggers of a workflow pass over whatever they would catch up on. */
export async function skipBacklog(transaction: Queries, workflowId: string, now: number): Promise<void> {
  await transaction
    .updateTable('triggers')
    .set({ skips_backlog: 1, since: now, due_at: null, outbox: null, revision: RAISED })
    .where('workflow_id', '=', workflowId)
    .execute();
}
