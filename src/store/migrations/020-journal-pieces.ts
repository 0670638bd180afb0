export const journalPieces = [
  `create table journal_pieces (
    execution_id text not null,
    name text not null,
    ordinal integer not null,
    written_at bigint not null,
    content text not null,
    primary key (execution_id, name, ordinal))`,
];
