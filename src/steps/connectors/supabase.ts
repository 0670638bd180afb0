// Supabase's tables, through its PostgREST API.

import { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { text, type Values } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { queryLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { fieldNames } from '../data/fields.ts';
import { refuseOpenPatterns } from '../patterns.ts';
import { defineConnector } from './define.ts';
import { type Entries, operation } from './operation.ts';
import { matchAll, recordValues, valuesOf } from './records.ts';
import { type Fields, path, type Request } from './service.ts';

const ROWS_AT_ONCE = 500;
/** PostgREST's parameters that are no condition. */
const SHAPING = /^(limit|offset|order|select)$/;

const table = {
  table: text.describe('The name of the table or view.'),
  schema: text.optional().describe('Default: `public`.'),
};
const condition = z.strictObject({
  column: text,
  is: z
    .enum(['eq', 'neq', 'gt', 'gte', 'lt', 'lte', 'like', 'ilike', 'is', 'fts', 'plfts', 'phfts', 'wfts'])
    .default('eq'),
  value: text.nullable(),
});
const choosing = {
  ...table,
  where: z.array(condition).default([]).describe('Conditions on columns. `is` takes null, true or false.'),
  match: matchAll,
  filter: text
    .optional()
    .describe("More of PostgREST's own, as in an address: `status=in.(new,open)`. Put data in `where`."),
};
type Table = Values<typeof table>;
type Choosing = Values<typeof choosing>;
type Adding = Table & Parameters<typeof valuesOf>[0];

export const family = defineConnector({
  name: 'supabase',
  title: 'Supabase',
  languageOf: optionIn('filter', queryLanguage),
  credentials: ['custom', 'header'],
  errors: {
    messages: ['message', 'details', 'hint'],
    rules: [
      // A deadlock, a clash of transactions, a statement that timed out and a wait for a connection leave nothing behind.
      { status: [500, 504], field: 'code', is: ['40001', '40P01', '57014', 'PGRST003'], means: 'temporary' },
    ],
  },
  paging: { offset: 'offset', size: ['limit', 1000] },
  operations: {
    select: operation({
      summary: 'Finds rows.',
      safety: 'read',
      narrowedBy: ['filter'],
      options: {
        ...choosing,
        order: text.optional().describe('Such as `created_at.desc`. Over 1,000 rows need one that is unique.'),
      },
      request: (options) =>
        on(options, 'GET', { ...(options.order && { order: options.order }), ...filtersOf(options) }),
      list: { items: '' },
    }),

    insert: operation({
      summary: 'Adds a row.',
      safety: 'once',
      options: { ...table, ...recordValues },
      most: ROWS_AT_ONCE,
      // The rows of one request must have the same columns.
      together: (options, item) => [options.schema, options.table, Object.keys(valuesOf(options, item)).sort()],
      runBatch: (entries: Entries<Adding>, { api }) =>
        api.send<JsonObject[]>({
          ...on(entries[0].options, 'POST'),
          json: entries.map(({ options, item }) => valuesOf(options, item)),
        }),
    }),

    upsert: operation({
      summary: 'Changes the row that has the same key, or adds one.',
      safety: 'repeatable',
      options: {
        ...table,
        ...recordValues,
        key: fieldNames
          .refine((names) => names.length > 0, 'no column is named')
          .prefault('id')
          .describe('Columns that are unique together.'),
      },
      request(options, { item }) {
        const json = valuesOf(options, item);
        // With no key, each send would add a row.
        const missing = options.key.find((column) => (json[column] ?? null) === null);
        if (missing) throw new MasarError('empty-option', `there is no value for "${missing}"`, { field: 'key' });
        return { ...on(options, 'POST', { on_conflict: options.key.join() }, ',resolution=merge-duplicates'), json };
      },
    }),

    update: operation({
      summary: 'Changes the rows that match.',
      safety: 'repeatable',
      options: { ...choosing, ...recordValues },
      neverEmpty: ['filter'],
      request(options, { item }) {
        const json = valuesOf(options, item);
        // A second send would find other rows, or none, when the first has changed what chooses them.
        const moves = Object.keys(json).some(
          (column) =>
            options.filter?.includes(column) ||
            options.where.some(
              (each) => each.column === column && (each.is !== 'eq' || each.value !== String(json[column])),
            ),
        );
        return { ...on(options, 'PATCH', someRows(options)), json, safety: moves ? 'once' : 'repeatable' };
      },
    }),

    delete: operation({
      summary: 'Deletes the rows that match.',
      safety: 'repeatable',
      options: choosing,
      neverEmpty: ['filter'],
      request(options) {
        const query = someRows(options);
        // With a limit, a second send would delete the next rows.
        return { ...on(options, 'DELETE', query), safety: (query.limit ?? query.offset) ? 'once' : 'repeatable' };
      },
    }),
  },
});

function on(
  { table, schema }: Table,
  method: NonNullable<Request['method']>,
  query: Fields = {},
  prefer = '',
): Request {
  const headers =
    method === 'GET'
      ? { 'Accept-Profile': schema }
      : { 'Content-Profile': schema, Prefer: `return=representation${prefer}` };
  return { method, path: path`/rest/v1/${table}`, query, headers };
}

function someRows(options: Choosing): Fields {
  refuseOpenPatterns(options.where, /^[%*]+$/);
  const filters = filtersOf(options);
  if (Object.keys(filters).some((name) => !SHAPING.test(name))) return filters;
  throw new MasarError('empty-option', 'there is no condition, so every row would be changed', { field: 'where' });
}

function filtersOf({ where, match, filter }: Choosing): Fields {
  const parameters = new URLSearchParams(filter);
  if (where.length > 0) parameters.append(match === 'all' ? 'and' : 'or', `(${where.map(termOf).join()})`);
  return Object.fromEntries(
    [...parameters.keys()].map((name) => [name, SHAPING.test(name) ? parameters.get(name) : parameters.getAll(name)]),
  );
}

function termOf({ column, is, value }: z.output<typeof condition>): string {
  const quoted = (given: string): string => `"${given.replace(/["\\]/g, '\\$&')}"`;
  const name = /^\w+(->>?\w+)*$/.test(column) ? column : quoted(column);
  if (is !== 'is') return `${name}.${is}.${quoted(String(value))}`;
  if (/^(null|not_null|true|false|unknown)$/i.test(String(value))) return `${name}.is.${String(value).toLowerCase()}`;
  throw new MasarError('bad-option', `\`is\` takes null, true or false, and not "${value}"`, { field: 'where' });
}
