export const expiry = [
  // Only the sessions of chat memory expire.
  'alter table state add column expires_at bigint',
  "create index state_by_expiry on state (expires_at) where scope = 'memory'",
  'create index messages_by_expiry on messages (kept_until) where payload is not null',
];
