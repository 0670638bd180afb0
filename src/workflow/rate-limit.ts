import { z } from 'zod';
import { duration } from './fields.ts';

const RATE = /^([1-9]\d*) ?\/ ?(0*[1-9]\d*)?(s|m|h|d)$/;

export const rateLimitFields = {
  rate: z
    .string()
    .regex(RATE, 'expected a rate such as 20/s, 600/m or 100/15m')
    .optional()
    .describe('How many sends in any span of that length, such as `20/s` or `100/15m`.'),
  atOnce: z.int().min(1).optional().describe('How many sends may be in flight.'),
};

export const rateLimit = z.strictObject(rateLimitFields);

/** As it is written on a credential or for a destination. */
export type WrittenRateLimit = z.input<typeof rateLimit>;

export interface RateLimit {
  /** What it is declared on. Sends under one name are counted together. */
  name: string;
  count: number;
  perMs: number;
  atOnce: number;
}

export function readRateLimit(name: string, { rate, atOnce = Number.POSITIVE_INFINITY }: WrittenRateLimit): RateLimit {
  if (!rate) return { name, count: Number.POSITIVE_INFINITY, perMs: 0, atOnce };
  const [, count, length, unit] = RATE.exec(rate) ?? [];
  return { name, count: Number(count), perMs: duration.parse(`${length || 1}${unit}`), atOnce };
}
