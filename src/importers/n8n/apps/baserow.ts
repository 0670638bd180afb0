import { valueAt } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, limitOf, optional, required, rowsOf } from './app.ts';
import { dataToSend } from './records.ts';

function tableOf(node: NodeReader): Options {
  if (valueAt(node.node.credentials, ['baserowApi']))
    node.warn('Baserow is reached with a database token; store one as a header credential, "Authorization: Token …"');
  return { table: required(node, 'tableId') };
}

const rowOf = (node: NodeReader): Options => ({ ...tableOf(node), row: required(node, 'rowId') });

export const translators = [
  appStep({
    node: 'baserow',
    versions: [1, 1.1],
    family: 'baserow',
    credentials: { usernamePassword: 'baserowApi', databaseToken: 'baserowTokenApi' },
    stale: ['databaseId', 'fieldsUi', 'inputsToIgnore', 'returnAll', 'limit'],
    resources: {
      row: {
        getAll(node) {
          const where = rowsOf(node, 'additionalOptions.filters.fields', {
            field: 'field',
            operator: 'is',
            value: 'value',
          });
          if (where?.some(({ is }) => String(is).startsWith('date_'))) node.lacks('a filter on a date');
          return {
            type: 'list',
            ...tableOf(node),
            where,
            match: node.pick('additionalOptions.filterType', { AND: undefined, OR: 'any' }),
            search: optional(node, 'additionalOptions.search'),
            sort: node.rows('additionalOptions.order.fields').map((row) => ({
              field: required(node, `${row}.field`),
              descending: node.raw(`${row}.direction`) === '-',
            })),
            limit: limitOf(node),
          };
        },
        get: (node) => ({ type: 'get', ...rowOf(node) }),
        create: (node) => ({ type: 'create', ...tableOf(node), ...dataToSend(node) }),
        update: (node) => ({ type: 'update', ...rowOf(node), ...dataToSend(node) }),
        delete: (node) => ({ type: 'delete', ...rowOf(node) }),
      },
    },
  }),
];
