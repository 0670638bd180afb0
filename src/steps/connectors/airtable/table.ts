import { z } from 'zod';
import { text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { fieldNames } from '../../data/fields.ts';
import type { Client } from '../client.ts';
import { WithFiles } from '../operation.ts';
import { downloaded } from '../records.ts';
import { type Fields, path, type Request, type Service } from '../service.ts';

export const AIRTABLE: Service = {
  name: 'airtable',
  title: 'Airtable',
  baseUrl: 'https://api.airtable.com',
  credentials: ['bearer', 'oauth2'],
  errors: {
    messages: ['error', 'error.type', 'error.message', 'errors.0.error', 'errors.0.message'],
    rules: [
      // The month's allowance is spent, and no wait that we would make brings it back.
      { status: [429], field: 'errors.0.error', is: ['PUBLIC_API_BILLING_LIMIT_EXCEEDED'], means: 'permanent' },
      { status: [429], means: 'temporary', pauseSeconds: 30 },
    ],
  },
  paging: { in: 'json', cursor: ['offset', 'offset'], size: ['pageSize', 100] },
};

export type AirtableRecord = { id: string; createdTime: string; fields: JsonObject };

/** People paste an address where an id is asked for. */
export function idOf(prefix: string) {
  const inAddress = new RegExp(`^https?://.*?/(${prefix}\\w+)`);
  return text.transform((given) => inAddress.exec(given)?.[1] ?? given);
}

export const place = {
  base: idOf('app').describe('The id or the address of the base.'),
  table: idOf('tbl').describe('The name, id or address of the table.'),
};
export type Place = Values<typeof place>;

export const shape = {
  flat: z.boolean().default(false).describe('Give the fields beside `id`, in place of under `fields`.'),
  download: fieldNames
    .default([])
    .describe('Fields whose attachments become files on the item, as `Field_0` and so on.'),
};

export const tableOf = ({ base, table }: Place): string => path`/v0/${base}/${table}`;
export const fieldInFormula = (name: string): string => `{${name.replace(/[\\}]/g, '\\$&')}}`;

/** By POST, since a long formula does not fit in an address. */
export function listing(where: Place, json: Fields): Request {
  return { method: 'POST', safety: 'read', path: `${tableOf(where)}/listRecords`, json };
}

export async function itemOf(
  api: Client,
  record: AirtableRecord,
  { flat, download }: Values<typeof shape>,
): Promise<WithFiles> {
  const { fields, ...own } = record;
  const links = download.flatMap((name) =>
    ((fields[name] ?? []) as { url: string; filename: string }[]).map(({ url, filename }, index) => ({
      key: `${name}_${index}`,
      url,
      fileName: filename,
    })),
  );
  return new WithFiles(flat ? { ...own, ...fields } : record, await downloaded(api, links));
}
