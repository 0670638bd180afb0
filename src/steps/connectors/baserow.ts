import { z } from 'zod';
import { text } from '../../workflow/fields.ts';
import type { Client } from './client.ts';
import { defineConnector } from './define.ts';
import { type Call, limit, operation } from './operation.ts';
import { matchAll, recordValues, valuesOf } from './records.ts';
import { type Fields, GONE_IS_DONE, path, type Request } from './service.ts';
import { succeeded } from './values.ts';

const table = text.describe('The id of the table.');
const row = text.describe('The id of the row.');
type Target = { table: string; row?: string };

/** Of two deletions that race, the later is told so with a 400. */
const GONE: Request['rules'] = [
  ...(GONE_IS_DONE.rules ?? []),
  { status: [400], field: 'error', is: ['ERROR_CANNOT_DELETE_ALREADY_DELETED_ITEM'], means: 'done' },
];

export const family = defineConnector({
  name: 'baserow',
  title: 'Baserow',
  baseUrl: 'https://api.baserow.io',
  credentials: ['header'],
  errors: { messages: ['error', 'detail'] },
  paging: { page: 'page', more: 'next', size: ['size', 200] },
  operations: {
    list: operation({
      summary: 'Finds rows.',
      safety: 'read',
      narrowedBy: ['where', 'search'],
      options: {
        table,
        where: z
          .array(z.strictObject({ field: text, is: z.string().default('equal'), value: text.default('') }))
          .default([])
          .describe(
            "Conditions, each with the name or id of a field and one of Baserow's filters, such as `contains`.",
          ),
        match: matchAll,
        search: text.optional().describe('Words to find in any field.'),
        sort: z
          .array(z.strictObject({ field: text, descending: z.boolean().default(false) }))
          .default([])
          .describe('The fields to sort by.'),
        limit,
      },
      async run({ table, where, match, search, sort, limit }, { api }) {
        const nameOf = await namesIn(
          api,
          table,
          [...where, ...sort].map(({ field }) => field),
        );
        const filters = where.map(({ field, is, value }) => ({ field: nameOf(field), type: is, value }));
        const query = {
          filters:
            filters.length > 0 ? JSON.stringify({ filter_type: match === 'all' ? 'AND' : 'OR', filters }) : undefined,
          order_by:
            sort
              .map(({ field, descending }) => `"${descending ? '-' : ''}${nameOf(field).replaceAll('"', '\\"')}"`)
              .join() || undefined,
          search,
        };
        return api.list(rowsOf({ table }, query), { items: 'results', limit });
      },
    }),

    get: operation({
      summary: 'Reads a row.',
      safety: 'read',
      options: { table, row },
      request: (options) => rowsOf(options),
    }),

    create: operation({
      summary: 'Adds a row.',
      safety: 'once',
      options: { table, ...recordValues },
      run: (options, call) => write('POST', options, call),
    }),

    update: operation({
      summary: 'Changes the given fields of a row.',
      safety: 'repeatable',
      options: { table, row, ...recordValues },
      run: (options, call) => write('PATCH', options, call),
    }),

    delete: operation({
      summary: 'Deletes a row.',
      safety: 'repeatable',
      options: { table, row },
      request: (options) => ({ method: 'DELETE', path: rowsOf(options).path, rules: GONE }),
      output: succeeded,
    }),
  },
});

function rowsOf({ table, row }: Target, query: Fields = {}): Request {
  return {
    path: path`/api/database/rows/table/${table}/` + (row === undefined ? '' : path`${row}/`),
    query: { user_field_names: true, ...query },
  };
}

async function write(
  method: 'POST' | 'PATCH',
  options: Target & Parameters<typeof valuesOf>[0],
  { api, item }: Call,
): Promise<Fields> {
  const values = valuesOf(options, item);
  const nameOf = await namesIn(api, options.table, Object.keys(values));
  return api.send({
    ...rowsOf(options),
    method,
    json: Object.fromEntries(Object.entries(values).map(([field, value]) => [nameOf(field), value])),
  });
}

/** Gives the name of a field that may be given by its id. */
async function namesIn(api: Client, table: string, given: string[]): Promise<(field: string) => string> {
  const hasIds = given.some((field) => /^\d+$/.test(field));
  const fields = hasIds
    ? await api.send<{ id: number; name: string }[]>({
        path: path`/api/database/fields/table/${table}/`,
        sample: () => [],
      })
    : [];
  return (field) => fields.find(({ id }) => String(id) === field)?.name ?? field;
}
