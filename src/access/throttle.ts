import { MasarError } from '../workflow/error.ts';
import { DAY } from '../workflow/time.ts';

const FIRST_WAIT_MS = 30_000;
const LONGEST_WAIT_MS = 900_000;
const FORGET_AFTER_MS = DAY;
const MOST_KEYS = 100_000;

/** After some free tries, each further one must wait twice as long as the last. */
export class Throttle {
  private readonly free: number;
  /** The least recently tried is first. */
  private readonly tries = new Map<string, { count: number; at: number }>();

  constructor(free: number) {
    this.free = free;
  }

  /** Counts a try before its result is known, so that guesses made side by side count too. */
  admit(key: string, now = Date.now()): void {
    const last = this.tries.get(key);
    const { count, at } = last && now - last.at < FORGET_AFTER_MS ? last : { count: 0, at: now };
    const wait = count < this.free ? 0 : Math.min(FIRST_WAIT_MS * 2 ** (count - this.free), LONGEST_WAIT_MS);
    const retryAfter = Math.ceil((at + wait - now) / 1000);
    if (retryAfter > 0)
      throw new MasarError('throttled', `too many wrong passwords; try again in ${retryAfter} seconds`, {
        details: { retryAfter },
      });
    this.tries.delete(key);
    this.tries.set(key, { count: count + 1, at: now });
    if (this.tries.size > MOST_KEYS) this.tries.delete(this.tries.keys().next().value as string);
  }

  forgive(key: string): void {
    this.tries.delete(key);
  }
}
