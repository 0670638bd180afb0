import { z } from 'zod';
import { text } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { fieldNames } from '../../data/fields.ts';
import { boundValues, checkQuotes, filled, SYNTAX, searchLanguage } from '../bound.ts';
import { defineConnector } from '../define.ts';
import { limit, operation } from '../operation.ts';
import { connectorPoller, pagesSince, type TimeCursor } from '../poller.ts';
import { GONE_IS_DONE, path } from '../service.ts';
import {
  AIRTABLE,
  type AirtableRecord,
  fieldInFormula,
  idOf,
  itemOf,
  listing,
  place,
  shape,
  tableOf,
} from './table.ts';
import { create, update, upsert } from './write.ts';

const record = idOf('rec').describe('The id or the address of the record.');

const choosing = {
  ...place,
  formula: text.optional().describe('Only records for which this holds, with a `?` for each value: `{Email} = ?`.'),
  values: boundValues,
  view: idOf('viw').optional().describe('Only the records of this view, in its order.'),
  fields: fieldNames.optional().describe('The fields to give. Default: all.'),
  ...shape,
};
const checkFormula = ({ formula }: JsonObject) => checkQuotes('formula', formula, SYNTAX.formula);

const watching = {
  ...choosing,
  timeField: text.describe('A field of the type "Created time" or "Last modified time".'),
};

const recordTrigger = connectorPoller<typeof watching, TimeCursor>(AIRTABLE, {
  name: 'record',
  summary: 'Starts for each record that is added or changed.',
  options: watching,
  check: checkFormula,
  identity: ({ base, table, timeField }) => [base, table, timeField],
  pages: (options, look) =>
    pagesSince(look, async function* (from) {
      const { formula, values, view, fields, timeField } = options;
      // The field counts in whole seconds.
      const recent = `IS_AFTER(${fieldInFormula(timeField)}, DATETIME_PARSE("${new Date(from - 1000).toISOString()}"))`;
      const request = listing(options, {
        filterByFormula: formula ? `AND(${recent}, ${filled(formula, values, SYNTAX.formula)})` : recent,
        view,
        fields: fields && [...new Set([...fields, timeField])],
        sort: [{ field: timeField, direction: 'asc' }],
      });
      for await (const page of look.api.pages<AirtableRecord>(request, { items: 'records' }))
        yield page.map((found) => ({
          id: `${found.id} ${found.fields[timeField]}`,
          async read() {
            const { json, files } = await itemOf(look.api, found, options);
            return { json: json as JsonObject, files };
          },
        }));
    }),
});

export const family = defineConnector({
  languageOf: optionIn('formula', searchLanguage),
  ...AIRTABLE,
  triggers: [recordTrigger],
  operations: {
    create,
    update,
    upsert,

    get: operation({
      summary: 'Reads a record.',
      safety: 'read',
      options: { ...place, record, ...shape },
      run: async (options, { api }) =>
        itemOf(api, await api.send({ path: tableOf(options) + path`/${options.record}` }), options),
    }),

    search: operation({
      summary: 'Finds records.',
      safety: 'read',
      narrowedBy: ['formula', 'view'],
      options: {
        ...choosing,
        sort: z
          .array(z.strictObject({ field: text, direction: z.enum(['asc', 'desc']).default('asc') }))
          .optional()
          .describe('The fields to sort by.'),
        limit,
      },
      check: checkFormula,
      async run(options, { api }) {
        const { formula, values, view, fields, sort, limit } = options;
        const filterByFormula = formula ? filled(formula, values, SYNTAX.formula) : undefined;
        const request = listing(options, { filterByFormula, view, fields: fields?.length ? fields : undefined, sort });
        const items = [];
        for (const found of await api.list<AirtableRecord>(request, { items: 'records', limit }))
          items.push(await itemOf(api, found, options));
        return items;
      },
    }),

    delete: operation({
      summary: 'Deletes a record.',
      safety: 'repeatable',
      options: { ...place, record },
      request: (options) => ({ method: 'DELETE', path: tableOf(options) + path`/${options.record}`, ...GONE_IS_DONE }),
      output: (_reply, { record }) => ({ id: record, deleted: true }),
    }),

    bases: operation({
      summary: 'Lists the bases that the credential can see.',
      safety: 'read',
      options: { permissions: fieldNames.default([]).describe('Only those with one of these levels, such as `edit`.') },
      request: () => ({ path: '/v0/meta/bases' }),
      list: { items: 'bases', paging: { cursor: ['offset', 'offset'] } },
      output: (base: { permissionLevel: string }, { permissions }) =>
        permissions.length === 0 || permissions.includes(base.permissionLevel) ? base : [],
    }),

    tables: operation({
      summary: "Lists a base's tables, with their fields and views.",
      safety: 'read',
      options: { base: place.base },
      request: ({ base }) => ({ path: path`/v0/meta/bases/${base}/tables` }),
      output: ({ tables }: { tables: JsonObject[] }) => tables,
    }),
  },
});
