// The statements behind a group commit. They run for every execution, so they are prepared once and not built.
import type { Cipher } from '../../credentials/cipher.ts';
import type { Write, WriteResult } from '../../engine/store.ts';
import { consequencesOf } from '../consequences.ts';
import { journalRowOf } from '../journal-text.ts';
import { columnsOf, holderOf } from '../rows.ts';
import { runNow } from '../work.ts';
import type { Connection } from './connection.ts';
import type { Statement } from './library.ts';

const STATEMENTS = {
  deliver: 'insert into deliveries values (?, ?, ?, ?, ?, ?) on conflict do nothing',
  create: `insert into executions (status, due_at, waiting_for, ended_at, dead_letter, failure, fingerprint, cause,
    id, workflow_id, version_id, trigger_name, parent_id, root_id, started_at, worker, claim)
    values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  release: `update executions set status = ?, due_at = ?, waiting_for = ?, ended_at = ?, dead_letter = ?, failure = ?,
    fingerprint = ?, cause = ?, claim = claim + 1, worker = null where id = ? and claim = ?`,
  append: 'insert into journal (execution_id, position, searchable, entries) values (?, ?, ?, ?)',
  appendIfClaimed: `insert into journal (execution_id, position, searchable, entries)
    select id, ?, ?, ? from executions where id = ? and claim = ?`,
};

export class JournalWriter {
  private readonly connection: Connection;
  private readonly cipher: Cipher;
  private readonly statements: Record<keyof typeof STATEMENTS, Statement>;

  constructor(connection: Connection, cipher: Cipher) {
    this.connection = connection;
    this.cipher = cipher;
    const prepared = Object.entries(STATEMENTS).map(([name, sql]) => [name, connection.statement(sql)]);
    this.statements = Object.fromEntries(prepared);
  }

  commit(writes: Write[]): WriteResult[] {
    return this.connection.inTransaction(() => {
      const applied: Write[] = [];
      const results = writes.map((write) => this.apply(write, applied));
      runNow(consequencesOf(applied, this.cipher), this.connection.run);
      return results;
    });
  }

  private apply(write: Write, applied: Write[]): WriteResult {
    const { deliver, create, release, append, appendIfClaimed } = this.statements;
    const { id, claim, position, create: origin, standing } = write;
    const { searchable, entries } = journalRowOf(write, this.cipher);
    this.connection.noteWritten(entries);
    if (origin && standing) {
      const { workflowId, versionId, trigger, parentId = null, rootId = null, startedAt, delivery } = origin;
      if (
        delivery &&
        !deliver.run(workflowId, trigger, delivery.eventId, delivery.bodyHash ?? null, id, startedAt).changes
      )
        return 'repeat';
      create.run(
        ...columnsOf(standing),
        id,
        workflowId,
        versionId,
        trigger,
        parentId,
        rootId,
        startedAt,
        ...holderOf(write),
      );
      append.run(id, position, searchable, entries);
    } else if (standing) {
      if (!release.run(...columnsOf(standing), id, claim).changes) return 'fenced';
      append.run(id, position, searchable, entries);
    } else if (!appendIfClaimed.run(position, searchable, entries, id, claim).changes) {
      return 'fenced';
    }
    applied.push(write);
    if (write.children) for (const child of write.children) this.apply(child, applied);
    return 'ok';
  }
}
