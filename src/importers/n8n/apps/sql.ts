import type { Dialect } from '../../../outbound/databases/request.ts';
import { statementsOf, tokensOf, wordsOf } from '../../../steps/databases/sql-text.ts';
import { listOf } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appTranslator, codeOf, limitOf, optional, required } from './app.ts';
import { boundQuery, listedParameters } from './sql-query.ts';

const COMPARISONS = ['equal', '=', '!=', 'LIKE', '>', '<', '>=', '<=', 'IS NULL', 'IS NOT NULL'] as const;
const STALE = [
  ...['resource', 'schema', 'table', 'query', 'columns', 'where', 'sort', 'limit', 'returnAll', 'combineConditions'],
  ...['dataMode', 'valuesToSend', 'columnToMatchOn', 'valueToMatchOn', 'deleteCommand', 'restartSequences'],
  ...['updateKey', 'returnFields', 'additionalFields.queryParams'],
  // Those that only some operations read, and those that tune connections and locks.
  ...['cascade', 'queryReplacement', 'treatQueryParametersInSingleQuotesAsText', 'outputColumns', 'skipOnConflict']
    .concat('replaceEmptyStrings', 'selectDistinct', 'ignore', 'priority', 'connectionLimit')
    .concat('connectionTimeout', 'connectionTimeoutMillis', 'delayClosingIdleConnection')
    .map((name) => `options.${name}`),
];

export const translators = (
  [
    ['postgres', 'postgres', [1, 2, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7]],
    ['mySql', 'mysql', [1, 2, 2.1, 2.2, 2.3, 2.4, 2.5]],
  ] as const
).map(([type, dialect, versions]) =>
  appTranslator(
    { node: type, versions, family: dialect, credentials: { login: type }, stale: STALE },
    'step',
    (node) => (node.version < 2 ? firstVersion(node, dialect) : laterVersions(node, dialect)),
  ),
);

function placeOf(node: NodeReader, dialect: Dialect): { schema: Json | undefined; table: Json } {
  const table = required(node, 'table');
  if (dialect === 'postgres') return { schema: optional(node, 'schema') ?? 'public', table };
  const [, schema, name] = /^`?([^.`{]+)`?\.`?([^.`{]+)`?$/.exec(String(table)) ?? [];
  return { schema, table: name ?? table };
}

function namesIn(node: NodeReader, path: string, fallback = ''): string[] {
  const text = String(node.value(path, fallback));
  if (isTemplate(text) || text.includes(':')) node.lacks(`${path} with an expression or a type`);
  return text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
}

function firstVersion(node: NodeReader, dialect: Dialect): Translation {
  const isPostgres = dialect === 'postgres';
  const field = (name: string): string => `{{ $json[${JSON.stringify(name)}] ?? null }}`;
  const row = (match: string[]): Options => {
    const columns = namesIn(node, 'columns');
    return {
      ...placeOf(node, dialect),
      values:
        columns.length > 0 ? Object.fromEntries([...match, ...columns].map((name) => [name, field(name)])) : undefined,
      returning: isPostgres ? namesIn(node, 'returnFields', '*') : undefined,
    };
  };
  const operation = node.pick<() => Translation>('operation', {
    insert: () => ({ type: 'insert', ...row([]), skipConflicts: node.flag('options.ignore') || undefined }),
    update() {
      const match = namesIn(node, 'updateKey', 'id');
      return { type: 'update', ...row(match), match, mustExist: false };
    },
    executeQuery: () => ({
      type: 'query',
      ...boundQuery(node, dialect, (count) =>
        isPostgres
          ? namesIn(node, 'additionalFields.queryParams').map(field)
          : listedParameters(optional(node, 'options.queryReplacement'), count),
      ),
    }),
  })();
  if (!isPostgres && operation.type !== 'query')
    node.differs('each item gives `affectedRows` and `insertId`, without the other counters of the driver');
  return {
    ...operation,
    together: node.choice('additionalFields.mode', ['multiple', 'transaction', 'independently']) !== 'independently',
    reply: {
      instants: 'all',
      repeatedColumns: operation.type === 'query' ? 'last' : undefined,
      noRows: isPostgres ? 'nothing' : undefined,
      numbers: node.choice('additionalFields.largeNumbersOutput', ['text', 'numbers']) === 'numbers' || undefined,
    },
  };
}

function laterVersions(node: NodeReader, dialect: Dialect): Translation {
  const isPostgres = dialect === 'postgres';
  const outputColumns = listOf(optional(node, 'options.outputColumns'));
  const columns = outputColumns.length > 0 ? outputColumns : undefined;
  const emptyIsNull = node.flag('options.replaceEmptyStrings') || undefined;
  const row = (matches: boolean): Options => ({
    ...placeOf(node, dialect),
    ...(isPostgres && node.version >= 2.2 ? mappedRow(node, matches) : listedRow(node, matches)),
    emptyIsNull,
    returning: isPostgres ? columns : undefined,
  });
  const operation = node.pick<() => Translation>('operation', {
    insert: () => ({ type: 'insert', ...row(false), skipConflicts: node.flag('options.skipOnConflict') || undefined }),
    update: () => ({ type: 'update', ...row(true), mustExist: isPostgres }),
    upsert: () => ({ type: 'upsert', ...row(true) }),
    select: () => ({
      type: 'select',
      ...placeOf(node, dialect),
      ...filterOf(node),
      columns,
      distinct: node.flag('options.selectDistinct') || undefined,
      sort: node.rows('sort.values').map((at) => ({
        column: required(node, `${at}.column`),
        descending: node.choice(`${at}.direction`, ['ASC', 'DESC']) === 'DESC',
      })),
      limit: limitOf(node),
    }),
    executeQuery: () => ({
      type: 'query',
      ...boundQuery(node, dialect, (count) => listedParameters(optional(node, 'options.queryReplacement'), count)),
      emptyIsNull,
    }),
    deleteTable: () => deletion(node, dialect),
  })();

  if (node.flag('options.detailedOutput')) node.lacks('the option detailedOutput');
  const batching = node.choice('options.queryBatching', ['single', 'transaction', 'independently']);
  const [emptySince, datesSince] = isPostgres ? [2.3, 2.7] : [2.2, 2.1];
  const selects =
    operation.type === 'select'
      ? isPostgres || node.version >= emptySince
      : operation.type === 'query' && node.version >= emptySince && onlySelects(String(operation.query), dialect);
  const large = node.choice('options.largeNumbersOutput', ['text', 'numbers']) === 'numbers';
  const plainDates = isPostgres ? 'times' : undefined;
  return {
    ...operation,
    together: batching !== 'independently',
    reply: {
      repeatedColumns: operation.type === 'query' ? 'last' : undefined,
      noRows: selects ? 'nothing' : batching === 'single' ? 'success-once' : 'success',
      instants: node.version < datesSince ? 'all' : plainDates,
      numbers: (isPostgres ? large : node.flag('options.decimalNumbers')) || undefined,
    },
  };
}

function onlySelects(query: string, dialect: Dialect): boolean {
  return statementsOf(tokensOf(query, dialect)).every((tokens) => wordsOf(tokens)[0] === 'select');
}

function mappedRow(node: NodeReader, matches: boolean): Options {
  const isAuto = node.choice('columns.mappingMode', ['defineBelow', 'autoMapInputData']) === 'autoMapInputData';
  return {
    values: isAuto ? undefined : node.value('columns.value') || {},
    match: matches ? node.value('columns.matchingColumns', []) : undefined,
  };
}

function listedRow(node: NodeReader, matches: boolean): Options {
  const match = matches ? required(node, 'columnToMatchOn') : undefined;
  if (node.choice('dataMode', ['autoMapInputData', 'defineBelow']) === 'autoMapInputData') return { match };
  const cells = node
    .rows('valuesToSend.values')
    .map((at): [Json, Json] => [required(node, `${at}.column`), node.value(`${at}.value`, '')]);
  if (match !== undefined) cells.push([match, node.value('valueToMatchOn', '')]);
  const values = cells.some(([name]) => isTemplate(String(name)))
    ? `{{ Object.fromEntries([${cells.map((cell) => `[${cell.map(codeOf)}]`)}]) }}`
    : Object.fromEntries(cells);
  return { values, match };
}

function filterOf(node: NodeReader): { where: JsonObject[]; any: true | undefined } {
  const where = node.rows('where.values').map((at) => ({
    column: required(node, `${at}.column`),
    is: node.choice(`${at}.condition`, COMPARISONS).replace('equal', '=').toLowerCase(),
    value: node.value(`${at}.value`, ''),
  }));
  return { where, any: node.choice('combineConditions', ['AND', 'OR']) === 'OR' || undefined };
}

function deletion(node: NodeReader, dialect: Dialect): Translation {
  const command = node.choice('deleteCommand', ['truncate', 'delete', 'drop']);
  const { schema, table } = placeOf(node, dialect);
  if (command === 'delete') {
    const filter = filterOf(node);
    return { type: 'delete', schema, table, ...filter, all: filter.where.length === 0 || undefined };
  }
  const words = [
    command === 'drop' ? 'drop table if exists' : 'truncate table',
    schema ? '$2:name.$1:name' : '$1:name',
    command === 'truncate' && node.flag('restartSequences') && 'restart identity',
    node.flag('options.cascade') && 'cascade',
  ];
  return { type: 'query', query: words.filter(Boolean).join(' '), parameters: [table, ...listOf(schema)] };
}
