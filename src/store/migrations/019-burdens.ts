export const burdens = [
  'alter table executions add column weight bigint not null default 0',
  'alter table executions add column deaths integer not null default 0',
  `update executions set weight = coalesce((select sum(octet_length(entries)) from journal where execution_id = executions.id), 0)
    where status <> 'succeeded' and ended_at is null`,
  "create index executions_held_up on executions (workflow_id) where waiting_for in ('destination', 'retry')",
];
