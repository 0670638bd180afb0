// The tables as the latest migration leaves them. Times are milliseconds since 1970; flags are 0 or 1.

import type { Generated } from 'kysely';
import type { Status, WaitReason } from '../engine/store.ts';
import type { MonitoringTables } from './monitoring/tables.ts';

export interface Tables extends MonitoringTables {
  migrations: { number: number; applied_at: number };
  settings: { name: string; value: string };
  workflows: { id: string; name: string; latest_version: string; published_version: string | null; updated_at: number };
  versions: {
    id: string;
    workflow_id: string;
    number: number;
    definition: string;
    created_at: number;
    created_by: string;
    /** Whose rights to credentials it has, if not its author's. */
    runs_as: string | null;
    /** Null for one that was only ever tried out. */
    saved_at: number | null;
    published_at: number | null;
  };
  reviews: { workflow_id: string; version_id: string; reviewed_at: number; reviewed_by: string; note: string | null };
  pins: { workflow_id: string; step: string; execution_id: string };
  connectors: {
    name: string;
    title: string;
    version: string;
    operations: number;
    description: string;
    digest: string;
    imported_at: number;
    imported_by: string;
  };
  trigger_claims: { claim: string; workflow_id: string };
  executions: ExecutionsTable;
  journal: { number: Generated<number>; execution_id: string; position: number; searchable: number; entries: string };
  journal_pieces: { execution_id: string; name: string; ordinal: number; written_at: number; content: string };
  file_uses: { execution_id: string; blob: string };
  search_parts: { first_row: number; last_row: number; bytes: number; indexed: number; removed: number };
  search_postings: { part: number; bucket: number; postings: string };
  deliveries: {
    workflow_id: string;
    trigger_name: string;
    event_id: string;
    body_hash: string | null;
    execution_id: string;
    received_at: number;
  };
  signals: { id: Generated<number>; execution_id: string; name: string; payload: string };
  state: { workflow_id: string; scope: string; name: string; value: string; expires_at: number | null };
  vectors: { store: string; id: string; content: string; metadata: string; vector: string };
  seen: { workflow_id: string; history: string; digest: string; number: number };
  data_tables: {
    id: string;
    name: string;
    storage: string;
    columns: string;
    last_row: number;
    created_at: number;
    updated_at: number;
  };
  receipts: { execution_id: string; action_key: string; reply: string };
  tasks: TasksTable;
  task_assignees: { assignee: string; task_id: string };
  turns: { name: string; place: number; execution_id: string; step: string; topic: string };
  subscriptions: { execution_id: string; step: string; topic: string; name: string; key: string; since: number };
  messages: { name: string; id: string; key: string; payload: string | null; sent_at: number; kept_until: number };
  listeners: { id: string; version_id: string; trigger_name: string; heard: number; until: number };
  variables: { name: string; value: string };
  credentials: CredentialsTable;
  people: {
    email: string;
    name: string;
    role: string;
    group_names: string;
    password: string | null;
    identity: string | null;
    created_at: number;
    disabled_at: number | null;
  };
  tickets: {
    id: string;
    hash: string;
    kind: string;
    email: string | null;
    name: string | null;
    scopes: string | null;
    created_at: number;
    expires_at: number | null;
    used_at: number | null;
  };
  audit: {
    id: Generated<number>;
    at: number;
    actor: string;
    via: string;
    address: string | null;
    action: string;
    subject: string;
    details: string | null;
    outcome: string;
  };
  triggers: TriggersTable;
  trigger_items: { workflow_id: string; name: string; digest: string; seen_at: number };
}

export interface ExecutionsTable {
  id: string;
  workflow_id: string;
  version_id: string;
  trigger_name: string;
  parent_id: string | null;
  root_id: string | null;
  started_at: number;
  ended_at: number | null;
  status: Status;
  claim: number;
  worker: string | null;
  due_at: number | null;
  waiting_for: WaitReason | null;
  dead_letter: number;
  failure: string | null;
  fingerprint: string | null;
  /** Groups the dead letters. */
  cause: string;
  weight: number;
  deaths: number;
}

export interface TriggersTable {
  workflow_id: string;
  name: string;
  type: string;
  version_id: string | null;
  basis: string;
  since: number;
  skips_backlog: Generated<number>;
  revision: Generated<number>;
  due_at: number | null;
  checked_at: number | null;
  fired_at: number | null;
  skipped_at: number | null;
  trouble: string | null;
  troubled_at: number | null;
  place: string | null;
  outbox: string | null;
}

export interface CredentialsTable {
  id: string;
  name: string;
  kind: string;
  hosts: string;
  awaits_hosts: number;
  shared_with: Generated<string>;
  account: string;
  owner: string;
  expires_at: number | null;
  rate_limit: string | null;
  written: string;
  tokens: string | null;
  trouble: string | null;
  refreshing_until: Generated<number>;
  connecting: string | null;
  updated_at: number;
}

export interface TasksTable {
  id: string;
  execution_id: string;
  step: string;
  batch: string;
  item: number;
  status: 'open' | 'decided' | 'timed-out' | 'canceled';
  content: string;
  created_at: number;
  deadline: number | null;
  due_at: number | null;
  noticed_at: number;
  closed_at: number | null;
  decision: string | null;
  decided_by: string | null;
  answer: string | null;
}
