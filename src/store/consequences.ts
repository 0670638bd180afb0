// What a write does beside adding to the journal and changing its execution's row. Most writes do none of it.
import type { Cipher } from '../credentials/cipher.ts';
import type { Signal, Write } from '../engine/store.ts';
import { followStanding } from './admission.ts';
import { storeTallies } from './monitoring/tallies.ts';
import { AMONG, type Work } from './work.ts';

const FILE_HANDLE = /"blob":"([0-9a-f]{64})"/g;
// The search hops between occurrences of its first character, so that must not be a quotation mark.
const namesFile = (json: string): boolean => json.includes('blob":"');

const CAN_WAKE = "status = 'waiting' and coalesce(waiting_for, '') <> 'release'";
// It touches the row either way, so that it comes wholly before or wholly after a write that parks the execution.
const WAKE = `update executions set due_at = case when ${CAN_WAKE} then 0 else due_at end where id = ?`;
const WAKE_IF_SIGNALLED = `update executions set due_at = 0
  where id = ? and ${CAN_WAKE} and exists (select 1 from signals where execution_id = executions.id)`;
const ANY_TO_SUPERSEDE = 'select 1 from executions where fingerprint is not null limit 1';
const SUPERSEDE = `update executions set dead_letter = 0, fingerprint = null, claim = claim + 1 where fingerprint ${AMONG}`;
const CALL_OFF = [
  "update tasks set status = 'canceled', due_at = null where execution_id = ? and step = ? and status = 'open'",
  'delete from subscriptions where execution_id = ? and step = ?',
  'delete from turns where execution_id = ? and step = ?',
];

export function* consequencesOf(applied: Write[], cipher: Cipher): Work {
  const superseded: string[] = [];
  for (const write of applied) {
    const { id, entries, standing, queueing, versionId, consumed, signals, supersedes, interrupted } = write;
    for (const entry of entries) if (namesFile(entry)) yield* noteFiles(id, entry);
    if (queueing && standing) yield* followStanding(id, queueing, standing);
    if (versionId) yield ['update executions set version_id = ? where id = ?', [versionId, id]];
    if (write.weight) yield ['update executions set weight = ? where id = ?', [write.weight, id]];
    if (write.deaths !== undefined) yield ['update executions set deaths = ? where id = ?', [write.deaths, id]];
    if (consumed) for (const signalId of consumed) yield ['delete from signals where id = ?', [signalId]];
    if (standing?.status === 'waiting') yield [WAKE_IF_SIGNALLED, [id]];
    if (signals) for (const signal of signals) yield* storeSignal(signal, cipher);
    if (interrupted) for (const step of interrupted) for (const statement of CALL_OFF) yield [statement, [id, step]];
    if (supersedes) superseded.push(supersedes);
  }
  if (superseded.length > 0 && (yield [ANY_TO_SUPERSEDE, []]).length > 0)
    yield [SUPERSEDE, [JSON.stringify(superseded)]];
  yield* storeTallies(applied);
}

export function* storeSignal({ executionId, name, payload }: Signal, cipher: Cipher): Work {
  const json = JSON.stringify(payload);
  yield ['insert into signals (execution_id, name, payload) values (?, ?, ?)', [executionId, name, cipher.seal(json)]];
  yield* noteFiles(executionId, json);
  yield [WAKE, [executionId]];
}

/** So that retention and backups know which files are in use without reading any journal. */
function* noteFiles(id: string, json: string): Work {
  for (const [, blob = ''] of json.matchAll(FILE_HANDLE))
    yield ['insert into file_uses values (?, ?) on conflict do nothing', [id, blob]];
}
