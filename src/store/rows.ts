import type { ExecutionRow, Standing, Write } from '../engine/store.ts';
import { causeIdOf } from '../workflow/cause.ts';
import type { ExecutionsTable } from './tables.ts';
import type { SqlValue } from './work.ts';

export function executionRow(row: ExecutionsTable): ExecutionRow {
  return {
    id: row.id,
    workflowId: row.workflow_id,
    versionId: row.version_id,
    trigger: row.trigger_name,
    parentId: row.parent_id ?? undefined,
    rootId: row.root_id ?? undefined,
    startedAt: row.started_at,
    endedAt: row.ended_at ?? undefined,
    status: row.status,
    claim: row.claim,
    deaths: row.deaths,
    dueAt: row.due_at ?? undefined,
    waitingFor: row.waiting_for ?? undefined,
    deadLetter: row.dead_letter === 1,
    failure: row.failure === null ? undefined : JSON.parse(row.failure),
    fingerprint: row.fingerprint ?? undefined,
  };
}

/** Status, due_at, waiting_for, ended_at, dead_letter, failure, fingerprint and cause. */
export function columnsOf({
  status,
  dueAt,
  waitingFor,
  endedAt,
  deadLetter,
  failure,
  fingerprint,
}: Standing): SqlValue[] {
  return [
    status,
    dueAt ?? null,
    waitingFor ?? null,
    endedAt ?? null,
    deadLetter ? 1 : 0,
    failure ? JSON.stringify(failure) : null,
    fingerprint ?? null,
    deadLetter && failure ? causeIdOf(failure) : '',
  ];
}

/** Of a first write: an execution that does not run at once gives up its claim with it. */
export function holderOf({ create, standing, claim }: Write): [worker: string | null, claim: number] {
  return standing?.status === 'running' ? [create?.worker ?? null, claim] : [null, claim + 1];
}
