// Rows to and from files, which three nodes share.
import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translation, Translator } from '../translator.ts';

export const SHEET_FORMATS = ['csv', 'html', 'ods', 'rtf', 'xls', 'xlsx'] as const;

export const spreadsheetFile: Translator = {
  nodeType: 'n8n-nodes-base.spreadsheetFile',
  versions: [1, 2],
  kind: 'step',
  translate(node) {
    if (node.choice('operation', ['fromFile', 'toFile']) === 'toFile')
      return writeRows(node, node.choice('fileFormat', ['xls', ...SHEET_FORMATS]), 'spreadsheet');
    const format = node.choice('fileFormat', ['autodetect', ...SHEET_FORMATS]);
    // Version 1 reads even CSV as a workbook, and so finds numbers in it.
    return readRows(node, node.version === 1 ? 'xlsx' : format);
  },
};

export function readRows(node: NodeReader, format: string): Translation {
  // Masar always does what these ask for.
  node.ignore('options.enableBOM', 'options.relaxQuotes', 'options.readAsString');
  const isCsv = format === 'csv';
  const isWorkbook = !isCsv && format !== 'autodetect';
  const hasHeader = node.flag('options.headerRow', true);
  const keepEmptyCells = node.flag('options.includeEmptyCells');
  const isRaw = node.flag('options.rawData');
  return {
    type: 'from-spreadsheet',
    file: node.value('binaryPropertyName', 'data'),
    // A workflow whose sheet has a title knows its columns as __EMPTY, __EMPTY_1 and so on.
    header: hasHeader ? (isCsv ? 'find' : 'first') : 'none',
    unnamed: '__EMPTY',
    trimNames: false,
    unitsRow: 'keep',
    totalsRow: 'keep',
    keepEmptyCells,
    keepEmptyRows: (!hasHeader && !isCsv) || undefined,
    rowAs: !hasHeader && isCsv && !keepEmptyCells ? 'object' : undefined,
    startRow: positive(node.value('options.fromLine')),
    maxRows: positive(node.value('options.maxRowCount')),
    badRows: badRowsOf(node),
    delimiter: delimiterOf(node),
    encoding: node.value('options.encoding'),
    numbers: (isWorkbook && !isRaw) || undefined,
    sheet: node.value('options.sheetName'),
    range: node.value('options.range'),
    storedValues: true,
  };
}

export function writeRows(node: NodeReader, format: string, defaultName: string): Translation {
  node.ignore('options.compression');
  if (format === 'csv')
    node.safer('text that a spreadsheet program would run as a formula gets an apostrophe before it');
  return {
    type: 'to-spreadsheet',
    format,
    header: node.value('options.headerRow'),
    sheet: node.value('options.sheetName') || undefined,
    delimiter: delimiterOf(node),
    finalLineBreak: format === 'csv' ? false : undefined,
    fileName: node.value('options.fileName') || `${defaultName}.${format}`,
    into: node.value('binaryPropertyName'),
  };
}

function badRowsOf(node: NodeReader): Json | undefined {
  const most = positive(node.value('options.skipRecordsWithErrors.value.maxSkippedRecords'));
  return node.flag('options.skipRecordsWithErrors.value.enabled') ? (most ?? 'skip') : undefined;
}

/** A tab cannot be typed into the editor's field. */
function delimiterOf(node: NodeReader): Json | undefined {
  const delimiter = node.value('options.delimiter') || undefined;
  return delimiter === '\\t' ? '\t' : delimiter;
}

/** n8n writes 0 or -1 for "not set". */
function positive(value: Json | undefined): Json | undefined {
  return typeof value === 'number' && value <= 0 ? undefined : value;
}
