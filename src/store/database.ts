import type { Kysely } from 'kysely';
import type { Cipher } from '../credentials/cipher.ts';
import type { ExecutionStore } from '../engine/store.ts';
import type { Tables } from './tables.ts';
import type { Work } from './work.ts';

/** Inside the data folder. */
export const DATABASE_FILE = 'masar.db';

/** Typed queries. Their transactions never overlap, on either database. */
export type Queries = Kysely<Tables>;

/** SQLite or PostgreSQL. */
export interface Database {
  readonly queries: Queries;
  /** Of PostgreSQL, with the TLS that it was found to offer. */
  readonly url?: string;
  read<T>(work: Work<T>): Promise<T>;
  /** One durable transaction, which may be begun again. */
  write<T>(work: () => Work<T>): Promise<T>;
  committer(cipher: Cipher): ExecutionStore['commit'];
  /** No row of the journal up to this number is still to come. */
  settledRow(): Promise<number>;
  /** What `work` removes or overwrites is gone from the disk too, as far as this database allows. */
  leavingNoTrace(work: () => Promise<void>): Promise<void>;
  /** Hands a little free space back to the file system. Says whether there is more. */
  giveSpaceBack(): Promise<boolean>;
  close(): Promise<void>;
}
