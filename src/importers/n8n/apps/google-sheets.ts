import { isObject, type Json, type JsonObject, valueAt } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appPoller, appStep, either, modeOf, optional, renamed, required, rowsOf } from './app.ts';
import { googleCredentials } from './google.ts';
import { createSpreadsheet, earlySheets, RENDERINGS } from './google-sheets-v1.ts';

/** The author wrote the `=` that starts the cell, so it does not come from data. */
const WRITES_FORMULA = /^(?:=|\{\{\s*['"`]=)/;
const AREA = 'options.dataLocationOnSheet.values';

export const translators = [
  earlySheets,
  appStep({
    node: 'googleSheets',
    versions: [3, 4, 4.1, 4.2, 4.3, 4.4, 4.5, 4.6, 4.7],
    family: 'google-sheets',
    credentials: googleCredentials('googleSheetsOAuth2Api'),
    stale: [
      ...['documentId', 'sheetName', 'columns', 'filtersUI', 'combineFilters', 'title', 'sheetsUi', 'dataMode'],
      ...['fieldsUi', 'columnToMatchOn', 'valueToMatchOn', 'clear', 'keepFirstRow', 'startIndex', 'range', 'toDelete'],
      ...['rowsToDelete', 'columnsToDelete', 'numberToDelete', 'options.cellFormat', 'options.handlingExtraData'],
      ...['options.returnFirstMatch', 'options.returnAllMatches', 'options.useAppend'],
    ],
    resources: {
      sheet: {
        read,
        append: (node) => write(node, 'append'),
        update: (node) => write(node, 'update'),
        appendOrUpdate: (node) => write(node, 'upsert'),
        clear,
        delete: remove,
        remove: (node) => ({ type: 'delete-sheet', ...tabOf(node) }),
        create: (node) => ({
          type: 'add-sheet',
          spreadsheet: required(node, 'documentId'),
          title: node.value('title', 'n8n-sheet'),
          ...renamed(node, 'options', { hidden: 'hidden', rightToLeft: 'rightToLeft', index: 'index' }),
        }),
      },
      spreadsheet: {
        create: (node) => createSpreadsheet(node, ''),
        deleteSpreadsheet: (node) => ({ type: 'delete-spreadsheet', spreadsheet: required(node, 'documentId') }),
      },
    },
  }),
  appPoller(
    {
      node: 'googleSheetsTrigger',
      versions: [1],
      family: 'google-sheets',
      credentials: { triggerOAuth2: 'googleSheetsTriggerOAuth2Api', serviceAccount: 'googleApi' },
      stale: ['includeInOutput', 'options.columnsToWatch', 'options.valueRender', 'options.dateTimeRenderOption'],
    },
    (node) => {
      const on = node.pick('event', { anyUpdate: 'any', rowAdded: 'added', rowUpdate: 'updated' });
      const common = { type: 'row', ...tabOf(node), on, headerRow: 1, ...areaOf(node) };
      if (on !== 'added') {
        node.choice('includeInOutput', ['new']);
        return { ...common, watch: node.value('options.columnsToWatch'), serialDates: true };
      }
      node.safer('a new row is found wherever it is put, and also when others are deleted at the same time');
      const serialDates = node.pick('options.dateTimeRenderOption', {
        FORMATTED_STRING: undefined,
        SERIAL_NUMBER: true,
      });
      return { ...common, render: node.pick('options.valueRender', RENDERINGS), serialDates, bare: true };
    },
  ),
];

function tabOf(node: NodeReader): Options {
  const tab = required(node, 'sheetName');
  // Files that were written by hand have a bare name in place of a locator.
  const isName = isObject(node.raw('sheetName'))
    ? modeOf(node, 'sheetName') === 'name'
    : !/^(gid=)?\d+$/.test(String(tab));
  return { spreadsheet: required(node, 'documentId'), [isName ? 'sheet' : 'sheetId']: tab };
}

function areaOf(node: NodeReader): Options {
  const definition = node.choice(`${AREA}.rangeDefinition`, ['detectAutomatically', 'specifyRangeA1', 'specifyRange']);
  node.ignore(AREA);
  if (definition === 'specifyRange')
    return { headerRow: node.value(`${AREA}.headerRow`, 1), firstRow: node.value(`${AREA}.firstDataRow`, 2) };
  const range = definition === 'specifyRangeA1' ? optional(node, `${AREA}.range`) : undefined;
  if (range) return { range, headerRow: undefined, skipTitles: false };
  return { skipTitles: false, stopAtEmpty: node.raw(`${AREA}.readRowsUntil`) === 'firstEmptyRow' || undefined };
}

function read(node: NodeReader): Translation {
  const { version } = node;
  const where = rowsOf(node, 'filtersUI.values', { lookupColumn: 'column', lookupValue: 'is' })?.map((row) => ({
    column: '',
    ...row,
  }));
  const match = node.pick(
    'combineFilters',
    version < 4.3 ? { OR: 'any', AND: undefined } : { AND: undefined, OR: 'any' },
  );
  const first =
    version < 4.5
      ? node.pick('options.returnAllMatches', { returnFirstMatch: true, returnAllMatches: undefined })
      : either(node, 'options.returnFirstMatch', false, true, undefined);
  const formats = 'options.outputFormatting.values';
  return {
    type: 'read',
    unitsRow: 'keep',
    totalsRow: 'keep',
    ...tabOf(node),
    where,
    match: where && where.length > 1 ? match : undefined,
    first: where || version >= 4.5 ? first : undefined,
    ...areaOf(node),
    render: node.pick(`${formats}.general`, RENDERINGS),
    serialDates: node.pick(`${formats}.date`, { FORMATTED_STRING: undefined, SERIAL_NUMBER: true }),
    once: version <= 4.1 || undefined,
  };
}

function write(node: NodeReader, type: 'append' | 'update' | 'upsert'): Translation {
  const { values, match } = node.version < 4 ? earlyColumns(node, type) : columns(node);
  if (type !== 'append' && !match) node.warn('no column to match on is chosen; choose one before the step runs');
  const extra = node.pick('options.handlingExtraData', {
    insertInNewColumn: undefined,
    ignoreIt: 'ignore',
    error: 'fail',
  });
  const at = 'options.locationDefine.values';
  const firstRow = node.value(`${at}.firstDataRow`);
  return {
    type,
    ...tabOf(node),
    values,
    ...(type !== 'append' && { match: match ? [match] : [], firstRow }),
    ...(type === 'update' && { skipMissing: true }),
    newColumns: values ? (type !== 'update' && checksSchema(node, values) ? 'fail' : 'ignore') : extra,
    headerRow: node.value(`${at}.headerRow`, 1),
    ...cellFormatOf(node, values ?? {}),
  };
}

type Columns = { values: JsonObject | undefined; match: Json | undefined };

/** Of several columns to match on, n8n heeds the first. */
function columns(node: NodeReader): Columns {
  const mapped = node.choice('columns.mappingMode', ['defineBelow', 'autoMapInputData']) === 'defineBelow';
  const values = node.value('columns.value') ?? {};
  if (!isObject(values)) node.lacks('columns that are given as one expression');
  if (mapped && Object.keys(values).length === 0) node.warn('no column is given a value');
  return { values: mapped ? (values as JsonObject) : undefined, match: node.value('columns.matchingColumns.0') };
}

function earlyColumns(node: NodeReader, type: string): Columns {
  const match = type === 'append' ? undefined : optional(node, 'columnToMatchOn');
  if (node.choice('dataMode', ['defineBelow', 'autoMapInputData']) !== 'defineBelow')
    return { values: undefined, match };
  const entries = node.rows(type === 'append' ? 'fieldsUi.fieldValues' : 'fieldsUi.values').map((row) => {
    const name = node.value(`${row}.${type === 'append' ? 'fieldId' : 'column'}`, '');
    if (name === 'newColumn' || isTemplate(String(name))) node.lacks('a column whose name is new or computed');
    return [name, node.value(`${row}.fieldValue`, '')];
  });
  return {
    values: Object.fromEntries(match ? [[match, node.value('valueToMatchOn', '')], ...entries] : entries),
    match,
  };
}

/** From 4.4, n8n fails when a column that it saw while the node was set up has gone. */
function checksSchema(node: NodeReader, values: JsonObject): boolean {
  const seen = new Set(node.rows('columns.schema').map((row) => valueAt(node.raw(row), ['id'])));
  return node.version >= 4.4 && Object.keys(values).every((name) => seen.has(name));
}

function cellFormatOf(node: NodeReader, values: JsonObject): Options {
  if (node.raw('options.cellFormat') !== undefined)
    return { formulas: node.pick('options.cellFormat', { USER_ENTERED: true, RAW: undefined }) };
  if (node.version < 4.1) return {};
  node.safer(
    'text from data that looks like a formula stays text; to write formulas, name their columns in `formulas`',
  );
  const formulas = Object.keys(values).filter((name) => WRITES_FORMULA.test(String(values[name])));
  return { parse: true, formulas: formulas.length > 0 ? formulas : undefined };
}

function clear(node: NodeReader): Translation {
  const cells = node.pick<() => Options>('clear', {
    wholeSheet: () => ({ keepHeader: node.value('keepFirstRow') }),
    specificRows: () => ({ row: node.value('startIndex', 1), count: node.value('rowsToDelete') }),
    specificColumns: () => ({ column: node.value('startIndex', 'A'), count: node.value('columnsToDelete') }),
    specificRange: () => ({ range: String(node.value('range', 'A:F')).replace(/^[^{]*!/, '') }),
  });
  return { type: 'clear', ...tabOf(node), ...cells() };
}

function remove(node: NodeReader): Translation {
  const byRow = node.choice('toDelete', ['rows', 'columns']) === 'rows';
  const start = node.value('startIndex', byRow ? 2 : 'A');
  const isComputed = isTemplate(String(start));
  if (isComputed)
    node.safer('rows and columns are counted as they stood before the step, so one deletion does not shift the next');
  return {
    type: 'delete',
    ...tabOf(node),
    [byRow ? 'row' : 'column']: start,
    count: node.value('numberToDelete'),
    inTurn: !isComputed || undefined,
  };
}
