// The one right to refresh a credential's tokens, across processes. Its holder keeps changing a mark, and another takes
// over only after it has itself watched that mark stand still. So no clocks are compared, and a slow refresh is safe.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredCredential } from '../credential.ts';
import type { Credentials } from '../credentials.ts';

type Store = Credentials['store'];

const BEAT_MS = 2000;
const LOOK_AGAIN_MS = 100;
/** Counted, and not timed: while the database is away the holder cannot show that it lives. */
const LOOKS_BEFORE_TAKING_OVER = 300;

const newMark = (): number => randomInt(1, 2 ** 47);

export async function withRefreshRight<T>(
  store: Store,
  id: string,
  work: (stored: StoredCredential) => Promise<T>,
): Promise<T> {
  let mark = newMark();
  const stored = await take(store, id, mark);
  let moves = Promise.resolve();
  const moveTo = (next: number): Promise<void> => {
    moves = moves
      .then(async () => {
        if (await store.moveRefreshMark(id, mark, next)) mark = next;
      })
      // The next beat tries again, and a mark that is left standing is taken over.
      .catch(() => {});
    return moves;
  };
  const beat = setInterval(() => moveTo(newMark()), BEAT_MS).unref();
  try {
    return await work(stored);
  } finally {
    clearInterval(beat);
    await moveTo(0);
  }
}

async function take(store: Store, id: string, mark: number): Promise<StoredCredential> {
  for (let seen = 0, looks = 0; ; await sleep(LOOK_AGAIN_MS)) {
    const held = await store.refreshMark(id);
    looks = held === seen ? looks + 1 : 0;
    seen = held;
    if (held !== 0 && looks < LOOKS_BEFORE_TAKING_OVER) continue;
    const stored = await store.moveRefreshMark(id, held, mark);
    if (stored) return stored;
    await store.require(id);
  }
}
