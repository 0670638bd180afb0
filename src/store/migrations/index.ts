import { type Kysely, sql } from 'kysely';
import { MasarError } from '../../workflow/error.ts';
import type { Tables } from '../tables.ts';
import { core } from './001-core.ts';
import { state } from './002-state.ts';
import { credentials } from './003-credentials.ts';
import { access } from './004-access.ts';
import { triggers } from './005-triggers.ts';
import { tasks } from './006-tasks.ts';
import { reviews } from './007-reviews.ts';
import { monitoring } from './008-monitoring.ts';
import { cluster } from './009-cluster.ts';
import { pins } from './010-pins.ts';
import { connectors } from './011-connectors.ts';
import { vectors } from './012-vectors.ts';
import { messages } from './013-messages.ts';
import { queue } from './014-queue.ts';
import { claims } from './015-claims.ts';
import { expiry } from './016-expiry.ts';
import { listeners } from './017-listeners.ts';
import { importedSettings } from './018-imported-settings.ts';
import { burdens } from './019-burdens.ts';
import { journalPieces } from './020-journal-pieces.ts';
import { keptHabits } from './021-kept-habits.ts';
import { turns } from './022-turns.ts';

/** Statements in order, or a function for what SQL cannot say on both databases. Once released, it never changes. */
export type Migration = readonly string[] | ((transaction: Kysely<Tables>) => Promise<void>);

const MIGRATIONS: readonly Migration[] = [
  core,
  state,
  credentials,
  access,
  triggers,
  tasks,
  reviews,
  monitoring,
  cluster,
  pins,
  connectors,
  vectors,
  messages,
  queue,
  claims,
  expiry,
  listeners,
  importedSettings,
  burdens,
  journalPieces,
  keptHabits,
  turns,
];

export async function migrate(queries: Kysely<Tables>): Promise<void> {
  // Looking first spares the usual start the write lock. A new database has no table to look in.
  if ((await appliedCount(queries).catch(() => 0)) === MIGRATIONS.length) return;
  await queries.transaction().execute(async (transaction) => {
    await sql`create table if not exists migrations (number integer primary key, applied_at bigint not null)`.execute(
      transaction,
    );
    // Counted again under the write lock, since another process may be migrating too.
    for (let applied = await appliedCount(transaction); applied < MIGRATIONS.length; applied++) {
      const migration = MIGRATIONS[applied] ?? [];
      if (typeof migration === 'function') await migration(transaction);
      else for (const statement of migration) await sql.raw(statement).execute(transaction);
      await transaction
        .insertInto('migrations')
        .values({ number: applied + 1, applied_at: Date.now() })
        .execute();
    }
  });
}

async function appliedCount(queries: Kysely<Tables>): Promise<number> {
  const { length } = await queries.selectFrom('migrations').select('number').execute();
  if (length > MIGRATIONS.length) {
    throw new MasarError(
      'newer-database',
      `the database has schema ${length}, and this Masar knows only up to ${MIGRATIONS.length}; use a newer Masar`,
    );
  }
  return length;
}
