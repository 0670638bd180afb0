// A group commit as one statement, however many writes it holds.
import type { Cipher } from '../../credentials/cipher.ts';
import type { Write, WriteResult } from '../../engine/store.ts';
import { consequencesOf } from '../consequences.ts';
import { journalRowOf } from '../journal-text.ts';
import { columnsOf, holderOf } from '../rows.ts';
import { AMONG, rows, type Work } from '../work.ts';
import { asJson } from './pool.ts';

const STANDING = {
  status: 'text',
  due_at: 'bigint',
  waiting_for: 'text',
  ended_at: 'bigint',
  dead_letter: 'bigint',
  failure: 'text',
  fingerprint: 'text',
  cause: 'text',
};
const ORIGIN = {
  workflow_id: 'text',
  version_id: 'text',
  trigger_name: 'text',
  parent_id: 'text',
  root_id: 'text',
  started_at: 'bigint',
  worker: 'text',
};
const CHUNK = { number: 'int', id: 'text', claim: 'bigint', position: 'bigint', searchable: 'bigint', entries: 'text' };
const FIELDS = Object.entries({ ...CHUNK, ...STANDING, ...ORIGIN, event_id: 'text', body_hash: 'text' });
const [standing, origin] = [Object.keys(STANDING), Object.keys(ORIGIN)];
const chunk = Object.keys(CHUNK).map((name) => `writes.${name}`);

// `fresh` is false for a write that was stored before, by a commit whose answer was lost.
const WRITE_ALL = `with writes as materialized (select * from json_to_recordset(?::json) as (${FIELDS.map((field) => field.join(' '))})),
  delivered as (
    insert into deliveries select workflow_id, trigger_name, event_id, body_hash, id, started_at from writes
    where event_id is not null order by 1, 2, 3, number on conflict do nothing returning execution_id),
  accepted as materialized (
    select * from writes where workflow_id is not null and (event_id is null or id in (select execution_id from delivered))),
  created as (
    insert into executions (id, claim, ${standing}, ${origin}) select id, claim, ${standing}, ${origin} from accepted),
  released as (
    update executions set claim = executions.claim + 1, worker = null, ${standing.map((name) => `${name} = writes.${name}`)}
    from writes where writes.workflow_id is null and writes.status is not null
      and executions.id = writes.id and executions.claim = writes.claim returning ${chunk}),
  held as (
    select ${chunk} from writes join executions on executions.id = writes.id and executions.claim = writes.claim
    where writes.status is null for no key update of executions),
  applied as materialized (select ${chunk} from accepted as writes union all select * from released union all select * from held),
  appended as (
    insert into journal (execution_id, position, searchable, entries)
    select id, position, searchable, entries from applied order by number on conflict do nothing returning execution_id)
  select number, id in (select execution_id from appended) as fresh from applied`;

export function* writeAll(writes: Write[], cipher: Cipher): Work<WriteResult[]> {
  const fresh: Write[] = [];
  const results = yield* store(writes, cipher, fresh);
  yield* consequencesOf(fresh, cipher);
  // A caller at another process learns of an answer by this.
  const answered = fresh.filter(({ entries }) => entries.some((entry) => entry.startsWith('{"type":"answer"')));
  if (answered.length > 0)
    yield [
      `update executions set answered_at = ? where id ${AMONG}`,
      [Date.now(), JSON.stringify(answered.map(({ id }) => id))],
    ];
  return results;
}

function* store(writes: Write[], cipher: Cipher, fresh: Write[]): Work<WriteResult[]> {
  const records = asJson(writes.map((write, number) => recordOf(write, number, cipher)));
  const applied = new Map(
    (yield* rows<{ number: number; fresh: boolean }>(WRITE_ALL, records)).map((row) => [row.number, row.fresh]),
  );
  const stored = writes.filter((_, number) => applied.get(number));
  for (const write of stored) fresh.push(write);
  const children = stored.flatMap((write) => write.children ?? []);
  if (children.length > 0) yield* store(children, cipher, fresh);
  return writes.map(({ create }, number) => (applied.has(number) ? 'ok' : create ? 'repeat' : 'fenced'));
}

function recordOf(write: Write, number: number, cipher: Cipher): Record<string, unknown> {
  const { id, claim, position, create } = write;
  const record: Record<string, unknown> = { number, id, claim, position, ...journalRowOf(write, cipher) };
  if (write.standing)
    for (const [at, value] of columnsOf(write.standing).entries()) record[standing[at] as string] = value;
  if (!create) return record;
  [record.worker, record.claim] = holderOf(write);
  return Object.assign(record, {
    workflow_id: create.workflowId,
    version_id: create.versionId,
    trigger_name: create.trigger,
    parent_id: create.parentId,
    root_id: create.rootId,
    started_at: create.startedAt,
    event_id: create.delivery?.eventId,
    body_hash: create.delivery?.bodyHash,
  });
}
