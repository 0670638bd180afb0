import { SYNTAX } from '../../../steps/connectors/bound.ts';
import { listOf } from '../../../workflow/fields.ts';
import { isObject, type Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { handlesErrors } from '../step-settings.ts';
import type { Translation } from '../translator.ts';
import { appPoller, appStep, appTranslator, codeOf, either, optional, required, rowsOf, same } from './app.ts';
import { bound } from './bound.ts';

const credentials = {
  airtableTokenApi: 'airtableTokenApi',
  airtableOAuth2Api: 'airtableOAuth2Api',
  airtableApi: 'airtableApi',
};
const app = { node: 'airtable', family: 'airtable', credentials };

const placeOf = (node: NodeReader, base = 'base', table = 'table'): Options => ({
  base: required(node, base),
  table: required(node, table),
});
const formulaAt = (node: NodeReader, path: string): Options =>
  bound(node, optional(node, path), 'formula', SYNTAX.formula);
const limitOf = (node: NodeReader): Json | undefined =>
  either(node, 'returnAll', true, undefined, node.value('limit', 100));
const downloadOf = (node: NodeReader): Json | undefined =>
  either(node, 'downloadAttachments', false, optional(node, 'downloadFieldNames'));

export const translators = [
  appStep({
    ...app,
    versions: [2, 2.1],
    stale: [
      'base',
      'table',
      'id',
      'columns',
      'filterByFormula',
      'returnAll',
      'limit',
      'sort',
      'options.ignoreFields',
      'options.updateAllMatches',
    ],
    resources: {
      record: {
        get: (node) => ({
          type: 'get',
          ...placeOf(node),
          record: required(node, 'id'),
          flat: true,
          download: optional(node, 'options.downloadFields'),
        }),
        search: (node) => ({
          type: 'search',
          ...placeOf(node),
          ...formulaAt(node, 'filterByFormula'),
          view: optional(node, 'options.view'),
          fields: optional(node, 'options.fields'),
          download: optional(node, 'options.downloadFields'),
          sort: rowsOf(node, 'sort.property', same('field', 'direction')),
          limit: limitOf(node),
          flat: true,
          once: node.version === 2 || undefined,
        }),
        // One bad record must not take nine good ones with it where the workflow goes on after errors.
        create: (node) => ({ type: 'create', ...columnsOf(node), batch: handlesErrors(node.node) ? false : undefined }),
        update: (node) => matched(node, 'update'),
        upsert: (node) => matched(node, 'upsert'),
        deleteRecord: (node) => ({ type: 'delete', ...placeOf(node), record: required(node, 'id') }),
      },
      base: {
        getMany: (node) => ({
          type: 'bases',
          permissions: optional(node, 'options.permissionLevel'),
          limit: limitOf(node),
          once: true,
        }),
        getSchema: (node) => ({ type: 'tables', base: required(node, 'base') }),
      },
    },
  }),

  appTranslator(
    {
      ...app,
      versions: [1],
      stale: [
        'id',
        'fields',
        'addAllFields',
        'updateAllFields',
        'returnAll',
        'limit',
        'options.bulkSize',
        'options.ignoreFields',
        'options.typecast',
      ],
    },
    'step',
    (node) => ({
      ...node.pick<() => Translation>('operation', {
        read: () => ({ type: 'get', record: required(node, 'id') }),
        list: () => ({
          type: 'search',
          ...formulaAt(node, 'additionalOptions.filterByFormula'),
          view: optional(node, 'additionalOptions.view'),
          fields: optional(node, 'additionalOptions.fields'),
          sort: rowsOf(node, 'additionalOptions.sort.property', same('field', 'direction')),
          download: downloadOf(node),
          limit: limitOf(node),
          once: true,
        }),
        append: () => ({ type: 'create', ...earlyValues(node, 'addAllFields', []), except: ['id'] }),
        update: () => ({
          type: 'update',
          ...earlyValues(node, 'updateAllFields', [`id: ${codeOf(required(node, 'id'))}`]),
          except: optional(node, 'options.ignoreFields'),
        }),
        delete: () => ({ type: 'delete', record: required(node, 'id') }),
      })(),
      ...placeOf(node, 'application'),
    }),
  ),

  appPoller({ ...app, node: 'airtableTrigger', versions: [1] }, (node) => ({
    type: 'record',
    ...placeOf(node, 'baseId', 'tableId'),
    timeField: required(node, 'triggerField'),
    ...formulaAt(node, 'additionalFields.formula'),
    view: optional(node, 'additionalFields.viewId'),
    fields: optional(node, 'additionalFields.fields'),
    download: downloadOf(node),
  })),
];

function columnsOf(node: NodeReader): Options {
  const mapped = node.choice('columns.mappingMode', ['defineBelow', 'autoMapInputData']) === 'defineBelow';
  const values = node.value('columns.value') ?? {};
  if (mapped && isObject(values) && Object.keys(values).length === 0) node.warn('no field is given a value');
  return {
    ...placeOf(node),
    ...(mapped
      ? { values: isObject(values) ? typed(node, values) : values }
      : { except: optional(node, 'options.ignoreFields') }),
    typecast: node.value('options.typecast'),
  };
}

/** n8n gives each value the type of its column: Airtable itself refuses `"5"` for a number, and text for a list. */
function typed(node: NodeReader, values: Record<string, Json>): Json {
  const types = new Map(node.rows('columns.schema').map((row) => [node.raw(`${row}.id`), node.raw(`${row}.type`)]));
  const convert = (value: Json, type: Json | undefined): Json => {
    if (typeof value !== 'string') return value;
    const when = (test: string, result: string): string =>
      `{{ ((value) => (typeof value === 'string' && ${test} ? ${result} : value))(${codeOf(value)}) }}`;
    if (type === 'number') return when("value.trim() !== '' && !isNaN(value)", 'Number(value)');
    if (type === 'boolean') return when('/^(true|false)$/i.test(value)', "value.toLowerCase() === 'true'");
    return type === 'array' ? when("value.trim().startsWith('[')", 'JSON.parse(value)') : value;
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, convert(value, types.get(name))]));
}

function matched(node: NodeReader, type: string): Translation {
  const match = node.value('columns.matchingColumns', []);
  if (listOf(match).length === 0) node.warn('no field to match on is chosen; choose one before the step runs');
  return { type, ...columnsOf(node), match, several: either(node, 'options.updateAllMatches', false, 'all', 'first') };
}

/** Version 1 takes its values from the item: all of its fields, or the named ones. */
function earlyValues(node: NodeReader, all: string, more: string[]): Options {
  const names = listOf(node.value('fields', [])).map(codeOf);
  const fields = node.flag(all, true) ? ['...$json'] : names.map((name) => `[${name}]: $json[${name}]`);
  return {
    values:
      fields[0] === '...$json' && more.length === 0 ? undefined : `{{ ({ ${[...fields, ...more].join(', ')} }) }}`,
    typecast: node.value('options.typecast'),
  };
}
