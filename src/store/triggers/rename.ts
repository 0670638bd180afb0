import { sql } from 'kysely';
import type { Queries } from '../database.ts';
import type { TriggerKey } from './rows.ts';

/** Hands a trigger's place, and the ids that it has dealt with, to a new name. Its outbox stays, to be emptied there. */
export async function renameTrigger(transaction: Queries, { workflowId, name }: TriggerKey, to: string): Promise<void> {
  const named = (each: string): { workflow_id: string; name: string } => ({ workflow_id: workflowId, name: each });
  const old = await transaction
    .updateTable('triggers')
    .set({ revision: sql`revision + 1` })
    .where((row) => row.and(named(name)))
    .returningAll()
    .executeTakeFirst();
  if (!old) return;
  const { name: _name, outbox: _outbox, revision: _revision, ...standing } = old;
  await transaction
    .insertInto('triggers')
    .values({ ...standing, name: to })
    .onConflict((conflict) => conflict.columns(['workflow_id', 'name']).doUpdateSet(standing))
    .execute();
  await transaction
    .updateTable('triggers')
    .set({ place: null })
    .where((row) => row.and(named(name)))
    .execute();
  await transaction
    .deleteFrom('trigger_items')
    .where((row) => row.and(named(to)))
    .execute();
  await transaction
    .updateTable('trigger_items')
    .set({ name: to })
    .where((row) => row.and(named(name)))
    .execute();
  await sql`insert into deliveries select workflow_id, ${to}, event_id, body_hash, execution_id, received_at from deliveries
    where workflow_id = ${workflowId} and trigger_name = ${name} on conflict do nothing`.execute(transaction);
}
