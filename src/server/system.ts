// The real clock and the real randomness.

import { randomUUID } from 'node:crypto';
import type { Clock, Randomness } from '../engine/ports.ts';
import { idPrefixAt } from '../store/record.ts';
import { soon } from './arrivals.ts';

/** Node fires a longer timer at once. Whoever waits looks at the clock again on waking. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const clock: Clock = {
  now: Date.now,
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
  soon,
};

export const random: Randomness = {
  /** A version 7 UUID: new rows land at the end of every index. */
  id: () => `${idPrefixAt(Date.now())}-7${randomUUID().slice(15)}`,
  fraction: Math.random,
};
