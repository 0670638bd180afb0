// The nodes that work on lists of items. Item Lists once held them all, as its operations.
import type { Json } from '../../../workflow/json.ts';
import { escapeTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translation, Translator } from '../translator.ts';

const DEFAULT_COMPARISON = 'return a.json.myField < b.json.myField ? -1 : a.json.myField > b.json.myField ? 1 : 0;';
const DEFAULT_HISTORY_SIZE = 10_000;
const FIGURES = {
  count: 'count',
  countUnique: 'count-distinct',
  sum: 'sum',
  average: 'average',
  min: 'min',
  max: 'max',
  append: 'list',
  concatenate: 'join',
} as const;

const step = (name: string, versions: number[], translate: Translator['translate']): Translator => ({
  nodeType: `n8n-nodes-base.${name}`,
  versions,
  kind: 'step',
  translate,
});

export const listNodes: Translator[] = [
  step('aggregate', [1], (node) => aggregate(node, true)),
  step('itemLists', [1, 2, 2.1, 2.2, 3, 3.1], itemLists),
  step('limit', [1], limit),
  step('removeDuplicates', [1, 1.1, 2], removeDuplicates),
  step('sort', [1], sort),
  step('splitOut', [1], splitOut),
  step('summarize', [1, 1.1], (node) => ({
    ...summarize(node, node.version >= 1.1, ['count', 'count-distinct', 'list', 'join']),
    groupsAsText: node.version < 1.1 || undefined,
    groupsLast: true,
    ...(node.version < 1.1 && node.flag('options.skipEmptySplitFields') && { skipEmptyGroups: 'blank-text' }),
  })),
];

function itemLists(node: NodeReader): Translation {
  node.choice('resource', ['itemList']);
  const allowAbsent = node.version >= 2.1;
  const aggregation = node.version < 3 ? 'aggregateItems' : 'concatenateItems';
  switch (node.choice('operation', ['splitOutItems', aggregation, 'limit', 'removeDuplicates', 'sort', 'summarize'])) {
    case 'splitOutItems':
      return { ...splitOut(node), anyValue: node.version >= 2.2, skipMissing: allowAbsent };
    case 'limit':
      return limit(node);
    case 'removeDuplicates':
      return withinInput(node, node.version >= 3.1);
    case 'sort':
      return sort(node);
    case 'summarize':
      return { ...summarize(node, allowAbsent, ['list', 'join']), groupsAsText: true, wholeNumbersFirst: true };
    default:
      return aggregate(node, allowAbsent);
  }
}

/** Names with commas between them; before version 3, Item Lists has a row for each. */
function names(node: NodeReader, path: string): Json {
  const value = node.value(path, '');
  if (typeof value === 'string' || Array.isArray(value)) return value;
  const rows = node.rows(`${path}.fields`);
  return rows.length > 0 ? rows.map((row) => node.value(`${row}.fieldName`, '')) : '';
}

function splitOut(node: NodeReader): Translation {
  const include = node.choice('include', ['noOtherFields', 'allOtherFields', 'selectedOtherFields', '']);
  const selected = names(node, 'fieldsToInclude');
  const keep = { noOtherFields: undefined, allOtherFields: true, selectedOtherFields: selected, '': [] }[include];
  return {
    type: 'split-out',
    field: node.value('fieldToSplitOut', ''),
    into: node.value('options.destinationFieldName'),
    keep,
    keepFiles: node.value('options.includeBinary'),
    anyValue: true,
    skipMissing: true,
    literalNames: node.value('options.disableDotNotation'),
  };
}

function aggregate(node: NodeReader, allowAbsent: boolean): Translation {
  node.ignore('fieldsToAggregate', 'destinationFieldName', 'include', 'fieldsToInclude', 'fieldsToExclude');
  node.ignore('options.keepMissing', 'options.mergeLists', 'options.disableDotNotation');
  const distinct = node.flag('options.keepOnlyUnique');
  const files = node.flag('options.includeBinaries') ? (distinct ? 'distinct' : 'all') : undefined;
  if (node.choice('aggregate', ['aggregateIndividualFields', 'aggregateAllItemData']) === 'aggregateAllItemData') {
    const include = node.choice('include', ['allFields', 'specifiedFields', 'allFieldsExcept']);
    return {
      type: 'aggregate',
      into: node.value('destinationFieldName'),
      keep: include === 'specifiedFields' ? names(node, 'fieldsToInclude') : undefined,
      remove: include === 'allFieldsExcept' ? names(node, 'fieldsToExclude') : undefined,
      files,
    };
  }
  return {
    type: 'aggregate',
    fields: node.rows('fieldsToAggregate.fieldToAggregate').map((row) => {
      const field = node.value(`${row}.fieldToAggregate`, '');
      return node.flag(`${row}.renameField`) ? { field, into: node.value(`${row}.outputFieldName`, '') } : field;
    }),
    keepMissing: node.value('options.keepMissing'),
    mergeLists: node.value('options.mergeLists'),
    literalNames: node.value('options.disableDotNotation'),
    allowAbsent,
    files,
  };
}

function limit(node: NodeReader): Translation {
  const last = node.choice('keep', ['firstItems', 'lastItems']) === 'lastItems';
  const count = node.value('maxItems', 1);
  return {
    type: 'limit',
    count,
    from: last ? 'end' : undefined,
    allWithoutCount: typeof count === 'string' || undefined,
  };
}

function sort(node: NodeReader): Translation {
  node.ignore('sortFieldsUi', 'code', 'options.disableDotNotation');
  const way = node.choice('type', ['simple', 'random', 'code']);
  if (way === 'random') return { type: 'sort', shuffle: true };
  if (way === 'code') {
    const compare = node.raw('code') ?? DEFAULT_COMPARISON;
    if (String(compare).startsWith('=')) node.lacks('code that an expression writes');
    return { type: 'sort', compare };
  }
  return {
    type: 'sort',
    by: node.rows('sortFieldsUi.sortField').map((row) => ({
      field: node.value(`${row}.fieldName`, ''),
      order: node.value(`${row}.order`, 'ascending'),
    })),
    plainOrder: true,
    literalNames: node.value('options.disableDotNotation'),
  };
}

/** `withEmpty` are the figures on which the switch for empty values has any effect. */
function summarize(node: NodeReader, allowAbsent: boolean, withEmpty: string[]): Translation {
  return {
    type: 'summarize',
    figures: node.rows('fieldsToSummarize.values').map((row) => {
      const take = node.pick(`${row}.aggregation`, FIGURES);
      const [separator, custom] = [node.value(`${row}.separateBy`, ','), node.value(`${row}.customSeparator`, '')];
      return {
        take,
        of: node.value(`${row}.field`, ''),
        ...(separator !== ',' && { separator: separator === 'other' ? custom : separator }),
        ...(node.flag(`${row}.includeEmpty`) && withEmpty.includes(take) && { includeEmpty: true }),
      };
    }),
    groupBy: node.value('fieldsToSplitBy'),
    skipEmptyGroups: node.value('options.skipEmptySplitFields'),
    nest: node.choice('options.outputFormat', ['separateItems', 'singleItem']) === 'singleItem' || undefined,
    numbersOnly: true,
    allowAbsent: node.flag('options.continueIfFieldNotFound') || allowAbsent,
    literalNames: node.value('options.disableDotNotation'),
  };
}

function removeDuplicates(node: NodeReader): Translation {
  const operation = node.choice('operation', [
    'removeDuplicateInputItems',
    'removeItemsSeenInPreviousExecutions',
    'clearDeduplicationHistory',
  ]);
  if (operation === 'removeDuplicateInputItems') return withinInput(node, node.version >= 1.1);
  const history = node.choice('options.scope', ['node', 'workflow']) === 'workflow' ? 'workflow' : undefined;
  if (operation === 'clearDeduplicationHistory') {
    node.choice('mode', ['cleanDatabase']);
    return { type: 'forget-seen', history: history ?? escapeTemplate(`step/${node.node.name}`) };
  }
  const logic = node.choice('logic', [
    'removeItemsWithAlreadySeenKeyValues',
    'removeItemsUpToStoredIncrementalKey',
    'removeItemsUpToStoredDate',
  ]);
  const remember = node.value('options.historySize', DEFAULT_HISTORY_SIZE);
  const common = { type: 'only-new', history, repeatsInBatch: 'group' };
  node.safer('two executions that run at the same time never both get the same item');
  if (logic === 'removeItemsUpToStoredDate')
    return { ...common, key: node.value('dateDedupeValue', ''), newWhen: 'later' };
  if (logic === 'removeItemsUpToStoredIncrementalKey')
    return { ...common, key: node.value('incrementalDedupeValue', ''), newWhen: 'higher' };
  return { ...common, key: node.value('dedupeValue', ''), remember, allowEmptyKey: true };
}

function withinInput(node: NodeReader, allowsNull: boolean): Translation {
  node.ignore('fieldsToCompare', 'fieldsToExclude');
  const compare = node.choice('compare', ['allFields', 'allFieldsExcept', 'selectedFields']);
  return {
    type: 'remove-duplicates',
    by: compare === 'selectedFields' ? names(node, 'fieldsToCompare') : undefined,
    ignore: compare === 'allFieldsExcept' ? names(node, 'fieldsToExclude') : undefined,
    keepOtherFields: node.flag('options.removeOtherFields') ? false : undefined,
    uniform: allowsNull ? 'or-null' : 'yes',
    literalNames: node.value('options.disableDotNotation'),
  };
}
