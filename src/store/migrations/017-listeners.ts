export const listeners = [
  `create table listeners (
    id text primary key,
    version_id text not null,
    trigger_name text not null,
    heard integer not null,
    until bigint not null)`,
];
