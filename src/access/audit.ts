import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { inBatches } from '../workflow/collections.ts';
import { MasarError } from '../workflow/error.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import type { Caller } from './caller.ts';

/** What an entry is about. It must hold no secret and no data of an execution. */
export interface About {
  subject?: string | undefined;
  details?: Record<string, Json | undefined>;
  /** For a part of a change that ended otherwise than the whole. */
  outcome?: string | undefined;
}

export interface AuditEntry {
  id: number;
  at: number;
  actor: string;
  via: string;
  address: string | undefined;
  action: string;
  subject: string | undefined;
  details: JsonObject | undefined;
  /** `done`, `viewed`, the code of an error, or `begun` if the process ended before the result was known. */
  outcome: string;
}

export interface AuditFilter {
  actor?: string | undefined;
  /** A whole action, or its first part, such as `workflow`. */
  action?: string | undefined;
  subject?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
  beforeId?: number | undefined;
  limit: number;
}

/** Scrolling through one execution is one look at it. */
const ONE_VIEW_MS = 300_000;
const LONGEST_SUBJECT = 500;

/** The entry is on disk before the change is begun, so that not even a crash leaves a change unrecorded. */
export async function auditedChange<T>(
  queries: Queries,
  caller: Caller,
  { action, about }: { action: string; about(result?: T): About[] },
  change: () => Promise<T>,
): Promise<T> {
  const begun = await writeAudit(queries, caller, action, about(), 'begun');
  const conclude = (abouts: About[], outcome: string): Promise<void> =>
    queries
      .transaction()
      .execute(async (transaction) => {
        await transaction.deleteFrom('audit').where('id', 'in', begun).execute();
        await writeAudit(transaction, caller, action, abouts, outcome);
      })
      // The first entry then stands, and the caller still hears what became of the change.
      .catch(() => {});
  const result = await change().catch(async (error: unknown) => {
    await conclude(about(), error instanceof MasarError ? error.code : 'failed');
    throw error;
  });
  await conclude(about(result), 'done');
  return result;
}

export async function auditView(queries: Queries, caller: Caller, action: string, about: About): Promise<void> {
  if (await hasViewed(queries, caller, action, about)) return;
  await queries.transaction().execute(async (transaction) => {
    if (!(await hasViewed(transaction, caller, action, about)))
      await writeAudit(transaction, caller, action, [about], 'viewed');
  });
}

async function hasViewed(queries: Queries, caller: Caller, action: string, about: About): Promise<boolean> {
  const last = await queries
    .selectFrom('audit')
    .select('at')
    .where('subject', '=', subjectOf(about))
    // Compared as they are, these make the database walk all of a person's or an action's entries, and not the subject's.
    .where(sql`actor || ''`, '=', caller.name)
    .where(sql`action || ''`, '=', action)
    .where((entry) => entry.and({ via: caller.via, outcome: 'viewed' }))
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last !== undefined && last.at > Date.now() - ONE_VIEW_MS;
}

/** Gives the ids of the entries. */
export async function writeAudit(
  queries: Queries,
  { name: actor, via, address }: Caller,
  action: string,
  abouts: About[],
  outcome: string,
): Promise<number[]> {
  const ids: number[] = [];
  const rows = (abouts.length > 0 ? abouts : [{}]).map((about) => ({
    at: Date.now(),
    actor,
    via,
    address: address ?? null,
    action,
    subject: subjectOf(about),
    details: about.details ? JSON.stringify(about.details) : null,
    outcome: about.outcome ?? outcome,
  }));
  // A statement takes only so many values.
  for (const batch of inBatches(rows, 1000)) {
    const written = queries.insertInto('audit').values(batch);
    ids.push(...(await written.returning('id').execute()).map(({ id }) => id));
  }
  return ids;
}

/** The newest first. */
export async function listAudit(queries: Queries, filter: AuditFilter): Promise<AuditEntry[]> {
  const { actor, action, subject, from, to, beforeId, limit } = filter;
  let query = queries.selectFrom('audit').selectAll().orderBy('id', 'desc').limit(limit);
  if (actor) query = query.where('actor', '=', actor);
  if (subject) query = query.where('subject', '=', subject);
  if (action)
    query = action.includes('.') ? query.where('action', '=', action) : query.where('action', 'like', `${action}.%`);
  if (from !== undefined) query = query.where('at', '>=', from);
  if (to !== undefined) query = query.where('at', '<', to);
  if (beforeId !== undefined) query = query.where('id', '<', beforeId);
  return (await query.execute()).map((row) => ({
    ...row,
    address: row.address ?? undefined,
    subject: row.subject || undefined,
    details: row.details ? JSON.parse(row.details) : undefined,
  }));
}

function subjectOf({ subject = '' }: About): string {
  return subject.slice(0, LONGEST_SUBJECT);
}
