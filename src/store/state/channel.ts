// Carries actions to Masar's own database. A write leaves a receipt in its own transaction, and a second send under
// the same key gets that receipt, so a write is applied once however often it is sent.

import { sql } from 'kysely';
import type { Channel, Clock, Outcome, Sending } from '../../engine/ports.ts';
import { type Failure, isRefusal, messageOf } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import type { Queries } from '../database.ts';
import type { MessageOperation, PostOffice } from '../messages.ts';
import type { TaskDesk, TaskOperation } from '../tasks/desk.ts';
import { applyLine, type LineOperation } from './line.ts';
import { applySeen, type SeenOperation } from './seen.ts';
import { type RowOperation, type TableOperation, TableSession } from './table-session.ts';
import { applyValue, type ValueOperation } from './values.ts';
import { applyVectors, type VectorOperation } from './vectors.ts';

export type Operation =
  | ValueOperation
  | SeenOperation
  | RowOperation
  | TableOperation
  | TaskOperation
  | VectorOperation
  | MessageOperation
  | LineOperation;
export type Result = { value: Json } | { failure: Pick<Failure, 'code' | 'message'> };

export type StateRequest = {
  execution: string;
  workflow: string;
  writes: boolean;
  /** An operation that is refused does not stop the others. Otherwise it undoes them. */
  goesOn: boolean;
  /** Without them, it only asks for the receipt, and the reply is null if there is none. */
  operations?: Operation[];
};

interface Waiting {
  request: StateRequest;
  key: string;
  resolve(outcome: Outcome): void;
}

export class StateChannel implements Channel {
  private readonly queries: Queries;
  private readonly clock: Clock;
  private readonly tasks: TaskDesk;
  private readonly post: PostOffice;
  private waiting: Waiting[] = [];

  constructor(queries: Queries, clock: Clock, tasks: TaskDesk, post: PostOffice) {
    this.post = post;
    this.queries = queries;
    this.clock = clock;
    this.tasks = tasks;
  }

  send(request: Json, { key }: Pick<Sending, 'key'>): Promise<Outcome> {
    if (this.waiting.length === 0) this.clock.soon(() => void this.commit());
    return new Promise((resolve) => this.waiting.push({ request: request as StateRequest, key, resolve }));
  }

  replyFrom(body: Json): Json {
    return body;
  }

  /** Whatever was sent in one turn of the event loop shares a transaction, and so one wait for the disk. */
  private async commit(): Promise<void> {
    const group = this.waiting;
    this.waiting = [];
    const outcomes: Outcome[] = [];
    try {
      await this.queries.transaction().execute(async (transaction) => {
        for (const { request, key } of group) outcomes.push(await this.applyAlone(transaction, request, key));
      });
      for (const [index, { resolve }] of group.entries()) resolve(outcomes[index] as Outcome);
    } catch (error) {
      // Even if the commit did get through, the retry keeps its key and finds the receipt.
      for (const { resolve } of group) resolve({ kind: 'temporary', message: messageOf(error) });
    }
  }

  private async applyAlone(transaction: Queries, request: StateRequest, key: string): Promise<Outcome> {
    await sql`savepoint action`.execute(transaction);
    const outcome = await this.apply(transaction, request, key).catch(
      (error: unknown): Outcome => ({ kind: 'temporary', message: messageOf(error) }),
    );
    if (outcome.kind !== 'done') await sql`rollback to savepoint action`.execute(transaction);
    await sql`release savepoint action`.execute(transaction);
    return outcome;
  }

  private async apply(transaction: Queries, request: StateRequest, key: string): Promise<Outcome> {
    const { execution, workflow, writes, goesOn, operations } = request;
    const receipt =
      writes &&
      (await transaction
        .selectFrom('receipts')
        .select('reply')
        .where('execution_id', '=', execution)
        .where('action_key', '=', key)
        .executeTakeFirst());
    if (receipt || !operations) return { kind: 'done', reply: receipt ? JSON.parse(receipt.reply) : null };

    const tables = new TableSession(transaction, writes, this.clock.now());
    const perform = (operation: Operation): Promise<Json> => {
      if (operation.on === 'value') return applyValue(transaction, workflow, operation, this.clock.now());
      if (operation.on === 'tasks')
        return this.tasks.apply(
          transaction,
          { executionId: execution, workflowId: workflow },
          operation,
        ) as Promise<Json>;
      if (operation.on === 'vectors') return applyVectors(transaction, operation);
      if (operation.on === 'messages') return this.post.apply(transaction, execution, operation);
      if (operation.on === 'line')
        return applyLine(transaction, execution, operation, (id, topic) =>
          this.post.deliver(transaction, id, topic, {}),
        );
      if (operation.on === 'seen') return applySeen(transaction, workflow, operation);
      return operation.on === 'rows' ? tables.onRows(operation) : tables.onTable(operation);
    };
    const results: Result[] = [];
    for (const operation of operations) {
      try {
        results.push({ value: await perform(operation) });
      } catch (error) {
        if (!isRefusal(error)) throw error;
        const { code, message } = error;
        if (!goesOn) return { kind: 'permanent', message, reply: { code, message, position: results.length } };
        results.push({ failure: { code, message } });
      }
    }
    await tables.finish();
    if (writes)
      await transaction
        .insertInto('receipts')
        .values({ execution_id: execution, action_key: key, reply: JSON.stringify(results) })
        .execute();
    return { kind: 'done', reply: results };
  }
}
