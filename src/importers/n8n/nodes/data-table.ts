import { isObject, type Json, type JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translation, Translator } from '../translator.ts';

const DEFAULT_LIMIT = 50;
const ROW_OPERATIONS = {
  insert: 'insert',
  get: 'get',
  update: 'update',
  upsert: 'upsert',
  deleteRows: 'delete',
  rowExists: 'if-exists',
  rowNotExists: 'if-missing',
} as const;
const TABLE_OPERATIONS = { list: 'list', create: 'create', update: 'rename', clear: 'clear', delete: 'drop' } as const;
const TESTS = {
  eq: '=',
  neq: '!=',
  lt: '<',
  lte: '<=',
  gt: '>',
  gte: '>=',
  like: 'like',
  ilike: 'like-any-case',
  isEmpty: 'empty',
  isNotEmpty: 'not-empty',
  isTrue: '=',
  isFalse: '=',
} as const;

export const dataTable: Translator = {
  nodeType: 'n8n-nodes-base.dataTable',
  versions: [1, 1.1],
  kind: 'step',
  translate: (node) => (node.choice('resource', ['row', 'table']) === 'row' ? onRows(node) : onTables(node)),
};

function tableOf(node: NodeReader): Json {
  const locator = node.value('dataTableId', '');
  return isObject(locator) ? (locator.value ?? '') : locator;
}

function limitOf(node: NodeReader, returnsAll: boolean): Json | undefined {
  const limit = node.value('limit', DEFAULT_LIMIT);
  return node.flag('returnAll', returnsAll) ? undefined : limit;
}

function onRows(node: NodeReader): Translation {
  const operation = node.pick('operation', ROW_OPERATIONS);
  const table = tableOf(node);
  node.note(
    'needs-table',
    `an export holds no tables: make one whose name or --id is "${table}" with masar tables create`,
  );
  node.ignore('columns', 'filters', 'matchType', 'limit', 'returnAll', 'orderBy', 'orderByColumn', 'orderByDirection');
  const sets = operation === 'insert' || operation === 'update' || operation === 'upsert';
  const mapped = sets && node.choice('columns.mappingMode', ['defineBelow', 'autoMapInputData']) === 'defineBelow';
  const where = operation === 'insert' ? [] : node.rows('filters.conditions').map((row) => conditionOf(node, row));
  const ordered = operation === 'get' && node.flag('orderBy');
  return {
    type: 'table',
    table,
    operation,
    where: where.length > 0 ? where : undefined,
    match:
      where.length > 1 && node.choice('matchType', ['anyCondition', 'allConditions']) === 'anyCondition'
        ? 'any'
        : undefined,
    values: mapped ? (node.value('columns.value') ?? {}) : undefined,
    limit: operation === 'get' ? limitOf(node, false) : undefined,
    orderBy: ordered ? node.value('orderByColumn', 'createdAt') : undefined,
    descending: ordered ? node.choice('orderByDirection', ['DESC', 'ASC']) === 'DESC' : undefined,
    dryRun: node.value('options.dryRun'),
    countOnly: node.flag('options.optimizeBulk') || undefined,
  };
}

function conditionOf(node: NodeReader, row: string): JsonObject {
  const test = node.choice(`${row}.condition`, Object.keys(TESTS) as [keyof typeof TESTS]);
  const value = node.value(`${row}.keyValue`, '');
  return {
    column: node.value(`${row}.keyName`, 'id'),
    is: TESTS[test],
    value: test === 'isTrue' || test === 'isFalse' ? test === 'isTrue' : value,
  };
}

function onTables(node: NodeReader): Translation {
  const operation = node.pick('operation', TABLE_OPERATIONS);
  const common = { type: 'manage-tables', operation };
  if (operation === 'list')
    return {
      ...common,
      table: node.value('options.filterName'),
      orderBy: node.value('options.sortField'),
      descending: node.choice('options.sortDirection', ['asc', 'desc']) === 'desc' || undefined,
      limit: limitOf(node, true),
    };
  if (operation !== 'create') return { ...common, table: tableOf(node), to: node.value('newName') };
  return {
    ...common,
    table: node.value('tableName', ''),
    columns: node
      .rows('columns.column')
      .map((row) => ({ name: node.value(`${row}.name`, ''), type: node.value(`${row}.type`, 'string') })),
    mayExist: node.value('options.createIfNotExists', false),
  };
}
