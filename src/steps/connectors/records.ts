// What the connectors of services that keep records have in common.
import { z } from 'zod';
import type { Files, Item } from '../../engine/item.ts';
import { jsonObject, type Values } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { fieldNames } from '../data/fields.ts';
import type { Client } from './client.ts';
import type { Call } from './operation.ts';
import type { Request } from './service.ts';

export const recordValues = {
  values: jsonObject.optional().describe("The value for each field. Default: the item's own fields."),
  except: fieldNames.default([]).describe('Fields that are not sent.'),
};

export const matchAll = z.enum(['all', 'any']).default('all').describe('How many of the conditions must hold.');

export function valuesOf({ values, except }: Values<typeof recordValues>, item: Item): JsonObject {
  const given = Object.entries(values ?? item.json);
  return Object.fromEntries(given.filter(([name, value]) => value !== undefined && !except.includes(name)));
}

/** Fetches files, by their keys on the item, from links that need no credential. */
export async function downloaded(
  api: Client,
  links: { key: string; url: string; fileName?: string | undefined }[],
): Promise<Files | undefined> {
  const files: Files = {};
  for (const { key, url, fileName } of links) {
    const { file } = await api.exchange({ path: url, unsigned: true, reply: 'file' });
    if (file) files[key] = { ...file, ...(fileName && { fileName }) };
  }
  return links.length > 0 ? files : undefined;
}

/**
 * A look-up for a service that takes no key: one of the newest records has this content and was made since the first
 * send. The two clocks may differ, so a miss proves nothing.
 */
export function amongNewest<Entry>(
  { context, index }: Call,
  request: (since: string) => Request,
  { items, madeAt, isSame }: { items?: string; madeAt(entry: Entry): string; isSame(entry: Entry): boolean },
): NonNullable<Request['verify']> {
  const since = context.remember(`sent ${index}`, () => Math.floor(context.now() / 1000) * 1000);
  return {
    ...request(new Date(since).toISOString()),
    provesPresenceOnly: true,
    found: (body: Entry[] & Record<string, Entry[]>) =>
      (items ? body[items] : body)?.find((entry) => isSame(entry) && Date.parse(madeAt(entry)) >= since) as
        | JsonObject
        | undefined,
  };
}
