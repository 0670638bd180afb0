// Versions 1 and 2 of the Google Sheets node, which name a range and count its rows from 0.
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appStep, renamed, required, rowsOf } from './app.ts';
import { googleCredentials } from './google.ts';

export const RENDERINGS = { UNFORMATTED_VALUE: undefined, FORMATTED_VALUE: 'formatted', FORMULA: 'formulas' };

export const earlySheets = appStep({
  node: 'googleSheets',
  versions: [1, 2],
  family: 'google-sheets',
  credentials: googleCredentials('googleSheetsOAuth2Api'),
  stale: ['keyRow', 'dataStartRow', 'key', 'lookupColumn', 'lookupValue', 'dataProperty', 'options.valueRenderMode'],
  resources: {
    sheet: {
      read: (node) => ({ ...reading(node), once: true }),
      lookup: (node) => ({
        ...reading(node),
        where: [{ column: required(node, 'lookupColumn'), is: node.value('lookupValue', '') }],
        first: !node.flag('options.returnAllMatches') || undefined,
      }),
      append: (node) => writing(node, 'append'),
      update: (node) => writing(node, 'update'),
      upsert: (node) => writing(node, 'upsert'),
      clear: (node) => ({ type: 'clear', ...areaOf(node).place, range: areaOf(node).cells }),
      remove: (node) => ({
        type: 'delete-sheet',
        spreadsheet: required(node, 'sheetId'),
        sheetId: required(node, 'id'),
      }),
    },
    spreadsheet: { create: (node) => createSpreadsheet(node, 'propertiesUi.') },
  },
});

export function createSpreadsheet(node: NodeReader, inRow: string): Translation {
  return {
    type: 'create',
    title: node.value('title', ''),
    sheets: rowsOf(node, 'sheetsUi.sheetValues', { [`${inRow}title`]: 'title', [`${inRow}hidden`]: 'hidden' }),
    ...renamed(node, 'options', { locale: 'locale', autoRecalc: 'autoRecalc' }),
  };
}

function areaOf(node: NodeReader): { place: Options; cells: string; headerRow: number; firstRow: number } {
  const [, tab, cells = '', top = 1] =
    /^(?:'?(.+?)'?!)?([a-z]*(\d+)?(?::[a-z]*\d*)?)$/i.exec(String(node.value('range', 'A:F')).trim()) ?? [];
  if (!cells) node.lacks('a range whose cells are computed, or are not given');
  if (node.flag('rawData')) node.lacks('the option rawData');
  const [headerRow = 1, firstRow = 2] = [node.value('keyRow', 0), node.value('dataStartRow', 1)].map(
    (row) => Number(top) + Number(row),
  );
  const place = { spreadsheet: required(node, 'sheetId'), ...(tab ? { sheet: tab } : { sheetId: 'first' }) };
  return { place, cells, headerRow, firstRow };
}

function reading(node: NodeReader): Translation {
  const { place, cells, ...rows } = areaOf(node);
  return {
    type: 'read',
    unitsRow: 'keep',
    totalsRow: 'keep',
    ...place,
    range: cells,
    ...rows,
    render: node.pick('options.valueRenderMode', RENDERINGS),
    bare: true,
    alwaysOutput: node.flag('options.continue') || undefined,
  };
}

function writing(node: NodeReader, type: string): Translation {
  const { place, headerRow, firstRow } = areaOf(node);
  return {
    type,
    ...place,
    headerRow,
    ...(type !== 'append' && { match: [node.value('key', 'id')], firstRow }),
    ...(type === 'update' && { skipMissing: true }),
    newColumns: 'ignore',
    formulas: node.pick('options.valueInputMode', { RAW: undefined, USER_ENTERED: true }),
  };
}
