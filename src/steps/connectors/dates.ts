import type { DateTime } from 'luxon';
import { z } from 'zod';
import { readDate } from '../../workflow/dates.ts';

export const dateValue = z.union([z.string(), z.number()], 'expected a date');

/** A date as people write it. `zone` is for one that names no offset. */
export function dateIn(value: string | number, zone: string): DateTime<true> {
  return readDate(value, { zone, pattern: undefined, monthFirst: false, moment: undefined });
}
