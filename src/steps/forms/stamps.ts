import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Values } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';

export const stampFields = {
  include: z
    .array(z.enum(['submittedAt', 'formMode', 'formQueryParameters', 'headers']))
    .default(['submittedAt'])
    .describe('What the item has beside the answers: the time, `production`, any query of the address, the headers.'),
  utc: z.boolean().default(false).describe("Write `submittedAt` in UTC, instead of in the workflow's time zone."),
};
export type Stamps = Values<typeof stampFields>;

interface Circumstances {
  at: number;
  timezone: string;
  query: JsonObject;
  headers: JsonObject;
}

/** An answer is never overwritten by a stamp of the same name. */
export function stamped(answers: JsonObject, { include, utc }: Stamps, circumstances: Circumstances): JsonObject {
  const { at, timezone, query, headers } = circumstances;
  const stamps = {
    submittedAt: DateTime.fromMillis(at, { zone: utc ? 'utc' : timezone }).toISO(),
    formMode: 'production',
    formQueryParameters: Object.keys(query).length > 0 ? query : undefined,
    headers,
  };
  const json = { ...answers };
  for (const name of include) if (stamps[name] !== undefined && !(name in json)) json[name] = stamps[name];
  return json;
}
