import type { DurationLike } from 'luxon';

/** `plus` and `minus` take `(3, 'days')` as well as what Luxon does. */
export function duration(amount: DurationLike | string, unit?: string): DurationLike {
  return unit === undefined ? (amount as DurationLike) : { [unit]: Number(amount) };
}
