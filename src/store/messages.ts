// Messages find the run that waits for them by a name and a correlation key. One that comes early is kept for a while.
import { hash } from 'node:crypto';
import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { Cipher } from '../credentials/cipher.ts';
import type { Clock } from '../engine/ports.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { storeSignal } from './consequences.ts';
import type { Queries } from './database.ts';
import type { Tables } from './tables.ts';
import { runWithin } from './work.ts';

/** A subscription takes one message, which comes as the signal `topic`. */
export type MessageOperation = { on: 'messages'; topic: string } & (
  | { do: 'subscribe'; step: string; wanted: { name: string; key: string }[] }
  /** Gives false if it is too late, because a message has been delivered. */
  | { do: 'unsubscribe' }
);

export type Delivery = { name: string; payload: JsonObject; keyDigest?: string };
export type Message = Omit<Delivery, 'keyDigest'> & { id: string; key: string; keepForMs: number };
export type Receipt = { status: 'delivered' | 'kept' | 'repeat' | 'unwanted'; executionIds: string[] };

/** A key is often a customer's number or address, and only ever compared. */
export const digest = (key: string): string => hash('sha256', key);

export class PostOffice {
  private readonly cipher: Cipher;
  private readonly clock: Clock;

  constructor(cipher: Cipher, clock: Clock) {
    this.cipher = cipher;
    this.clock = clock;
  }

  async apply(transaction: Queries, execution_id: string, operation: MessageOperation): Promise<Json> {
    const { topic } = operation;
    if (operation.do === 'unsubscribe') return unsubscribe(transaction, execution_id, topic);
    const { step, wanted } = operation;
    const since = this.clock.now();
    const rows = wanted.flatMap(({ name, key }) =>
      [...new Set([key, execution_id])].map((each) => ({ execution_id, step, topic, name, key: digest(each), since })),
    );
    const early = await transaction
      .selectFrom('messages')
      .selectAll()
      .where((row) => row.or(rows.map(({ name, key }) => row.and({ name, key }))))
      .where('payload', 'is not', null)
      .where('kept_until', '>', since)
      .orderBy('sent_at')
      .limit(1)
      .executeTakeFirst();
    if (early?.payload) {
      const { name, id } = early;
      await transaction
        .updateTable('messages')
        .set({ payload: null })
        .where((row) => row.and({ name, id }))
        .execute();
      await this.deliver(transaction, execution_id, topic, {
        name,
        keyDigest: early.key,
        payload: JSON.parse(this.cipher.open(early.payload)),
      });
    } else
      await transaction
        .insertInto('subscriptions')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    return null;
  }

  /** Gives the message to the run that has waited longest for it, in each workflow. */
  send(queries: Queries, { name, id, key, payload, keepForMs }: Message): Promise<Receipt> {
    const now = this.clock.now();
    return queries.transaction().execute(async (transaction): Promise<Receipt> => {
      await transaction
        .deleteFrom('messages')
        .where('sent_at', '<', now - limits.messageKeptMs)
        .where('payload', 'is', null)
        .execute();
      // One that expired was never delivered, so sending it again is no repeat.
      await transaction
        .deleteFrom('messages')
        .where((row) => row.and({ name, id }))
        .where((row) => isExpired(row, now))
        .execute();
      const earlier = transaction
        .selectFrom('messages')
        .select('id')
        .where((row) => row.and({ name, id }));
      if (await earlier.executeTakeFirst()) return { status: 'repeat', executionIds: [] };
      const waiting = await transaction
        .selectFrom('subscriptions')
        .innerJoin('executions', 'executions.id', 'subscriptions.execution_id')
        .select(['execution_id', 'topic', 'workflow_id'])
        .where('subscriptions.name', '=', name)
        .where('subscriptions.key', '=', digest(key))
        .where('executions.status', 'not in', ['succeeded', 'canceled'])
        // A dead letter can still go on.
        .where((row) => row.or([row('executions.ended_at', 'is', null), row('executions.dead_letter', '=', 1)]))
        .orderBy('since', 'desc')
        .execute();
      const takers = [...new Map(waiting.map((row) => [row.workflow_id, row])).values()];
      if (takers.length === 0 && keepForMs === 0) return { status: 'unwanted', executionIds: [] };
      for (const { execution_id, topic } of takers) {
        await unsubscribe(transaction, execution_id, topic);
        await this.deliver(transaction, execution_id, topic, { name, payload, keyDigest: digest(key) });
      }
      const kept = takers.length === 0 ? this.cipher.seal(JSON.stringify(payload)) : null;
      await transaction
        .insertInto('messages')
        .values({ name, id, key: digest(key), payload: kept, sent_at: now, kept_until: now + keepForMs })
        .execute();
      return { status: kept ? 'kept' : 'delivered', executionIds: takers.map((row) => row.execution_id) };
    });
  }

  async deliver(transaction: Queries, executionId: string, name: string, payload: JsonObject): Promise<void> {
    await runWithin(transaction, storeSignal({ executionId, name, payload }, this.cipher));
  }
}

function isExpired(row: ExpressionBuilder<Tables, 'messages'>, by: number): Expression<SqlBool> {
  return row('payload', 'is not', null).and('kept_until', '<=', by);
}

/** For each name, the messages that nothing took in time. They stay until `dropExpired`. */
export function countExpired(
  queries: Queries,
  now: number,
): Promise<{ name: string; count: number; lastAt: number }[]> {
  return queries
    .selectFrom('messages')
    .select(({ fn }) => ['name', fn.countAll<number>().as('count'), fn.max<number>('kept_until').as('lastAt')])
    .where((row) => isExpired(row, now))
    .groupBy('name')
    .execute();
}

export async function dropExpired(queries: Queries, name: string, by: number): Promise<void> {
  await queries
    .deleteFrom('messages')
    .where('name', '=', name)
    .where((row) => isExpired(row, by))
    .execute();
}

async function unsubscribe(transaction: Queries, execution_id: string, topic: string): Promise<boolean> {
  const removed = await transaction
    .deleteFrom('subscriptions')
    .where((row) => row.and({ execution_id, topic }))
    .returning('name')
    .execute();
  return removed.length > 0;
}
