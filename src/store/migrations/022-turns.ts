export const turns = [
  `create table turns (
    name text not null,
    place bigint not null,
    execution_id text not null references executions (id) on delete cascade,
    step text not null,
    topic text not null,
    primary key (name, place))`,
  'create unique index turns_by_execution on turns (execution_id, topic)',
];
