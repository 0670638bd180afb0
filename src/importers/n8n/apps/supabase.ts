import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, codeOf, either, limitOf, optional, partsOf, required } from './app.ts';
import { dataToSend } from './records.ts';

const tableOf = (node: NodeReader): Options => ({
  table: required(node, 'tableId'),
  schema: either(node, 'useCustomSchema', false, optional(node, 'schema')),
});

export const translators = [
  appStep({
    node: 'supabase',
    versions: [1],
    family: 'supabase',
    credentials: { key: 'supabaseApi' },
    stale: ['filters', 'filterType', 'filterString', 'matchType', 'fieldsUi', 'inputsToIgnore', 'returnAll', 'limit'],
    resources: {
      row: {
        create: (node) => ({ type: 'insert', ...tableOf(node), ...dataToSend(node) }),
        get(node) {
          const where = conditionsOf(node);
          if (where.length === 0) node.lacks('getting a row with no condition');
          return { type: 'select', ...tableOf(node), where };
        },
        getAll: (node) => ({
          type: 'select',
          ...tableOf(node),
          ...filtersOf(node),
          order: optional(node, 'orderBy'),
          limit: limitOf(node),
        }),
        update: (node) => ({ type: 'update', ...tableOf(node), ...filtersOf(node), ...dataToSend(node) }),
        delete: (node) => ({ type: 'delete', ...tableOf(node), ...filtersOf(node) }),
      },
    },
  }),
];

function filtersOf(node: NodeReader): Options {
  return node.pick<() => Options>('filterType', {
    manual: () => ({
      where: conditionsOf(node),
      match: node.pick('matchType', { anyFilter: 'any', allFilters: undefined }),
    }),
    string: () => ({ filter: escaped(node, String(node.value('filterString', ''))) }),
    none: () => ({}),
  })();
}

function conditionsOf(node: NodeReader): Json[] {
  return node.rows('filters.conditions').map((row) => {
    const is = optional(node, `${row}.condition`) ?? 'eq';
    return {
      column: required(node, `${row}.keyName`),
      is: is === 'fullText' ? (optional(node, `${row}.searchFunction`) ?? 'fts') : is,
      value: node.value(`${row}.keyValue`, ''),
    };
  });
}

/** An expression that stands for a value is encoded, and inside `or=(…)` quoted, so that data cannot add a condition. */
function escaped(node: NodeReader, filter: string): string {
  const parts = partsOf(filter);
  let parameter = '';
  const result = parts.map((part, index) => {
    if (part.kind === 'literal') {
      parameter = (parameter + part.text).replace(/^.*&/s, '');
      return part.text;
    }
    const written = `{{${part.source}}}`;
    // One that writes whole conditions, or encodes for itself, is left alone.
    if (!/=.*\./s.test(parameter) || /encodeURI|urlEncode|['"`]&/.test(written)) return written;
    const inGroup = /^(not\.)?(or|and)=/.test(parameter);
    const next = parts[index + 1];
    const isWhole = inGroup && parameter.endsWith('.') && next?.kind === 'literal' && /^[,)]/.test(next.text);
    if (inGroup && !isWhole) node.warn('a comma in the data could change the filter; move the condition to `where`');
    return `{{ encodeURIComponent(${isWhole ? `JSON.stringify(String(${codeOf(written)}))` : codeOf(written)}) }}`;
  });
  return result.join('');
}
