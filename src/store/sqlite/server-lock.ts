import { join } from 'node:path';
import { MasarError } from '../../workflow/error.ts';
import { openSqlite } from './library.ts';

/**
 * Makes this process the folder's only server, until the returned function is called. The lock is SQLite's own file
 * lock, which the system drops with the process, so `kill -9` leaves nothing stale.
 */
export function lockFolder(folder: string, waitMs = 500): () => void {
  const lock = openSqlite(join(folder, 'server.lock'), waitMs);
  try {
    lock.exec('pragma journal_mode = off; begin exclusive');
  } catch (cause) {
    lock.close();
    throw new MasarError(
      'already-running',
      `another Masar server is already running on ${folder}; stop it, or give this one its own --data`,
      {},
      { cause },
    );
  }
  return () => lock.close();
}

export function hasServer(folder: string): boolean {
  try {
    lockFolder(folder, 0)();
    return false;
  } catch {
    return true;
  }
}
