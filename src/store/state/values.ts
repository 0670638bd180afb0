// The values that a workflow keeps from one execution to the next.
import { sql } from 'kysely';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { Queries } from '../database.ts';

export type ValueOperation = { on: 'value'; scope: string } & (
  | { do: 'list' }
  | { do: 'get' | 'delete'; name: string }
  | { do: 'set'; name: string; value: Json }
  | { do: 'add'; name: string; value: number }
  /** Adds to the end of a list, and keeps only its last `keep`. It is forgotten `expire` after the last addition. */
  | { do: 'append'; name: string; value: Json[]; keep: number; expire?: number | undefined }
);

/** The scope of the built-in chat memory, which has a value for each session. */
export const MEMORY = 'memory';

export interface Place {
  workflow_id: string;
  scope: string;
  name: string;
}

/** `list` gives an object of all the values, `get` and `delete` what was there, `add` the sum, and `set` null. */
export async function applyValue(
  transaction: Queries,
  workflow: string,
  operation: ValueOperation,
  now: number,
): Promise<Json> {
  const scope = { workflow_id: workflow, scope: operation.scope };
  if (operation.do === 'list') {
    const rows = await transaction
      .selectFrom('state')
      .select(['name', 'value'])
      .where((row) => row.and(scope))
      .execute();
    return Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value)]));
  }
  const place = { ...scope, name: operation.name };
  if (place.name.length > limits.stateKeyLength)
    throw new MasarError('too-large', `a key of the state may have ${limits.stateKeyLength} characters at most`);
  switch (operation.do) {
    case 'get':
      return readValue(transaction, place, now);
    case 'delete':
      return deleteValue(transaction, place);
    case 'set':
      await writeValue(transaction, place, operation.value);
      return null;
    case 'append': {
      await transaction
        .deleteFrom('state')
        .where((row) => row.and(place))
        .where('expires_at', '<=', now)
        .execute();
      const before = await lockValue(transaction, place);
      const list = [...(Array.isArray(before) ? before : []), ...operation.value];
      const { keep, expire } = operation;
      await writeValue(transaction, place, list.slice(Math.max(0, list.length - keep)), expire && now + expire);
      return null;
    }
    case 'add': {
      const before = (await lockValue(transaction, place)) ?? 0;
      if (typeof before !== 'number') throw new MasarError('wrong-type', `"${place.name}" does not hold a number`);
      await writeValue(transaction, place, before + operation.value);
      return before + operation.value;
    }
  }
}

/** Reads a value and keeps every other transaction from it until this one ends. */
export async function lockValue(transaction: Queries, place: Place): Promise<Json> {
  return parse(
    await transaction
      .insertInto('state')
      .values({ ...place, value: 'null' })
      .onConflict((conflict) => conflict.columns(['workflow_id', 'scope', 'name']).doUpdateSet({ name: place.name }))
      .returning('value')
      .executeTakeFirst(),
  );
}

// These two run for each item, and the query builder would take longer than the database.
async function readValue(transaction: Queries, { workflow_id, scope, name }: Place, now: number): Promise<Json> {
  const { rows } = await sql<{ value: string }>`
    select value from state
    where workflow_id = ${workflow_id} and scope = ${scope} and name = ${name}
      and (expires_at is null or expires_at > ${now})`.execute(transaction);
  return parse(rows[0]);
}

export async function writeValue(transaction: Queries, place: Place, json: Json, expiresAt?: number): Promise<void> {
  const value = JSON.stringify(json);
  if (Buffer.byteLength(value) > limits.stateValueBytes)
    throw new MasarError('too-large', `the value of "${place.name}" is larger than ${limits.stateValueBytes} bytes`);
  await sql`
    insert into state (workflow_id, scope, name, value, expires_at)
    values (${place.workflow_id}, ${place.scope}, ${place.name}, ${value}, ${expiresAt ?? null})
    on conflict (workflow_id, scope, name)
    do update set value = excluded.value, expires_at = coalesce(excluded.expires_at, state.expires_at)`.execute(
    transaction,
  );
}

export async function deleteValue(transaction: Queries, place: Place): Promise<Json> {
  return parse(
    await transaction
      .deleteFrom('state')
      .where((row) => row.and(place))
      .returning('value')
      .executeTakeFirst(),
  );
}

function parse(row: { value: string } | undefined): Json {
  return row ? JSON.parse(row.value) : null;
}
