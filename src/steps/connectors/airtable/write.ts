import { z } from 'zod';
import { inBatches } from '../../../workflow/collections.ts';
import { MasarError } from '../../../workflow/error.ts';
import type { Values } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { fieldNames } from '../../data/fields.ts';
import type { Client } from '../client.ts';
import { type Call, operation } from '../operation.ts';
import { recordValues, valuesOf } from '../records.ts';
import type { Fields } from '../service.ts';
import { type AirtableRecord, fieldInFormula, listing, place, tableOf } from './table.ts';

const RECORDS_AT_ONCE = 10;

const writing = {
  ...place,
  ...recordValues,
  typecast: z
    .boolean()
    .default(false)
    .describe('Let Airtable convert text, and add choices and linked records that it lacks.'),
};
const matching = {
  ...writing,
  match: fieldNames.prefault('id').describe("The fields whose values find the record. `id` is the record's own."),
  several: z.enum(['fail', 'first', 'all']).default('fail').describe('Which to change when several records match.'),
};
type Writing = Values<typeof writing>;
type Matching = Values<typeof matching>;

export const create = operation({
  summary: 'Adds a record.',
  safety: 'once',
  options: {
    ...writing,
    batch: z.boolean().default(true).describe('Send ten at a time, which succeed or fail together.'),
  },
  most: RECORDS_AT_ONCE,
  together: (options, item) => [tableOf(options), options.typecast, options.batch || valuesOf(options, item)],
  runBatch: (entries, { api }) =>
    send(api, 'POST', entries[0].options, {
      records: entries.map(({ options, item }) => ({ fields: valuesOf(options, item) })),
    }),
});

export const update = operation({
  summary: 'Changes the given fields of a record.',
  safety: 'repeatable',
  options: matching,
  async run(options, call) {
    const changed = await changeMatches(options, call);
    if (changed.length > 0) return changed;
    throw new MasarError('not-found', `no record has the given ${options.match.join(' and ')}`, { field: 'match' });
  },
});

export const upsert = operation({
  summary: 'Changes the record that matches, or adds one.',
  safety: 'repeatable',
  options: matching,
  async run(options, call) {
    const { match, several } = options;
    const values = valuesOf(options, call.item);
    const { id, ...fields } = values;
    if (match.includes('id'))
      return id ? changeMatches(options, call) : send(call.api, 'POST', options, { records: [{ fields }] });
    keysOf(values, match);
    // Airtable's own upsert refuses several matches.
    const changed = several === 'fail' ? [] : await changeMatches(options, call);
    if (changed.length > 0) return changed;
    return send(call.api, 'PATCH', options, { performUpsert: { fieldsToMergeOn: match }, records: [{ fields }] });
  },
});

async function changeMatches(options: Matching, { api, item }: Call): Promise<AirtableRecord[]> {
  const values = valuesOf(options, item);
  const { id: _id, ...fields } = values;
  const ids = await matchingIds(api, options, values);
  const changed: AirtableRecord[] = [];
  for (const batch of inBatches(ids, RECORDS_AT_ONCE))
    changed.push(
      ...(await send(api, 'PATCH', options, {
        records: batch.map((id) => ({ id, fields })),
      })),
    );
  return changed;
}

async function matchingIds(api: Client, options: Matching, values: JsonObject): Promise<Json[]> {
  const { match, several } = options;
  if (match.includes('id')) return keysOf(values, ['id']);
  const keys = keysOf(values, match);
  const terms = match.map((name, index) => `${fieldInFormula(name)} = ${literalOf(keys[index])}`);
  const found = await api.list<AirtableRecord>(
    listing(options, { filterByFormula: `AND(${terms.join(', ')})`, fields: match }),
    {
      items: 'records',
      limit: { first: 1, fail: 2, all: undefined }[several],
    },
  );
  if (several === 'fail' && found.length > 1)
    throw new MasarError('ambiguous', `several records have the given ${match.join(' and ')}`, { field: 'several' });
  return found.map(({ id }) => id);
}

/** An empty key would match every record that lacks one. */
function keysOf(values: JsonObject, match: string[]): Json[] {
  if (match.length === 0) throw new MasarError('empty-option', 'no field to match on is named', { field: 'match' });
  return match.map((name) => {
    const value = values[name] ?? '';
    if (String(value) !== '') return value;
    throw new MasarError('empty-option', `there is no value for "${name}" to match on`, { field: 'match' });
  });
}

function literalOf(value: Json | undefined): string {
  if (typeof value === 'boolean') return value ? 'TRUE()' : 'FALSE()';
  return JSON.stringify(typeof value === 'number' ? value : String(value));
}

async function send(api: Client, method: 'POST' | 'PATCH', options: Writing, json: Fields): Promise<AirtableRecord[]> {
  const { records } = await api.send<{ records: AirtableRecord[] }>({
    method,
    path: tableOf(options),
    safety: method === 'POST' ? 'once' : 'repeatable',
    json: { ...json, typecast: options.typecast },
    sample: () => ({
      records: (json.records as Record<string, Json>[]).map((record, at) => ({ id: `rec${at + 1}`, ...record })),
    }),
  });
  return records;
}
