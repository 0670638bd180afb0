// A cursor is the key of the last entry given, so entries that come or go meanwhile cause no gap and no repeat.
import { z } from 'zod';
import { limits } from '../../workflow/limits.ts';

export interface Page<Entry> {
  data: Entry[];
  nextCursor: string | null;
}

const encode = (key: string): string => Buffer.from(key).toString('base64url');
const decode = (cursor: string): string => Buffer.from(cursor, 'base64url').toString();

const CURSOR_HINT = 'expected the nextCursor of an earlier page';

const limit = z.int().min(1).max(limits.apiPageEntries).default(100);
const key = z
  .string()
  .refine((cursor) => encode(decode(cursor)) === cursor, CURSOR_HINT)
  .transform(decode);

/** Spread into the input of a route that lists. Its handler gets `cursor` as the key. */
export const paging = { limit, cursor: key.optional() };
export const numberPaging = {
  limit,
  cursor: key
    .refine((text) => /^\d{1,15}$/.test(text), CURSOR_HINT)
    .transform(Number)
    .optional(),
};

export function pageSchema<Entry extends z.ZodType>(
  entry: Entry,
): z.ZodObject<{ data: z.ZodArray<Entry>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ data: z.array(entry), nextCursor: z.string().nullable() });
}

/** For a query that was asked for `limit + 1` rows. */
export function pageOf<Entry>(rows: Entry[], limit: number, keyOf: (entry: Entry) => string | number): Page<Entry> {
  const data = rows.slice(0, limit);
  return { data, nextCursor: rows.length > limit ? encode(String(keyOf(data.at(-1) as Entry))) : null };
}

/** For a list that is held whole. It comes in the order of its keys, which must differ. */
export function pageIn<Entry>(
  entries: Entry[],
  { limit, cursor }: { limit: number; cursor?: string | undefined },
  keyOf: (entry: Entry) => string,
): Page<Entry> {
  const rest = entries.filter((entry) => !cursor || keyOf(entry) > cursor);
  return pageOf(inOrder(rest, keyOf), limit, keyOf);
}

export function inOrder<Entry>(entries: Entry[], keyOf: (entry: Entry) => string): Entry[] {
  const keyed = entries.map((entry) => ({ entry, key: keyOf(entry) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ entry }) => entry);
}

export const byName = ({ name, id }: { name: string; id: string }): string => `${name.toLowerCase()}\n${id}`;
