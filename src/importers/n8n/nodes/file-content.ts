// The nodes that turn files into fields, and fields into files.
import type { NodeReader } from '../node-reader.ts';
import type { Translation, Translator } from '../translator.ts';
import { readRows, SHEET_FORMATS, writeRows } from './spreadsheets.ts';

const CONTENTS = { text: 'text', xml: 'text', fromJson: 'json', binaryToPropery: 'base64' };

export const extractFromFile: Translator = {
  nodeType: 'n8n-nodes-base.extractFromFile',
  versions: [1, 1.1],
  kind: 'step',
  translate(node) {
    const operation = node.choice('operation', [...SHEET_FORMATS, 'pdf', 'text', 'xml', 'fromJson', 'binaryToPropery']);
    if (operation !== 'pdf' && !(operation in CONTENTS)) return readRows(node, operation);
    const kept =
      node.raw('options.keepSource') === undefined
        ? 'none'
        : node.choice('options.keepSource', ['json', 'binary', 'both']);
    const source = {
      file: node.value('binaryPropertyName', 'data'),
      keep: kept === 'json' || kept === 'both',
      keepSource: kept === 'binary' || kept === 'both',
    };
    if (operation === 'pdf')
      return {
        type: 'from-pdf',
        allowEmpty: true,
        joinPages: node.value('options.joinPages'),
        maxPages: node.value('options.maxPages'),
        password: node.value('options.password') || undefined,
        ...source,
      };
    return {
      ...reading(node, CONTENTS[operation as keyof typeof CONTENTS]),
      into: node.value('destinationKey', 'data'),
      allowEmpty: operation === 'fromJson' || undefined,
      ...source,
    };
  },
};

export const readPdf: Translator = {
  nodeType: 'n8n-nodes-base.readPDF',
  versions: [1],
  kind: 'step',
  translate: (node) => ({
    type: 'from-pdf',
    allowEmpty: true,
    file: node.value('binaryPropertyName', 'data'),
    password: (node.flag('encrypted') && node.value('password')) || undefined,
    keep: false,
  }),
};

export const convertToFile: Translator = {
  nodeType: 'n8n-nodes-base.convertToFile',
  versions: [1, 1.1],
  kind: 'step',
  translate(node) {
    const operation = node.choice('operation', [...SHEET_FORMATS, 'toJson', 'toText', 'toBinary']);
    if (!operation.startsWith('to')) return writeRows(node, operation, 'File');
    const step = (format: string): Translation => ({
      ...writing(node, format),
      into: node.value('binaryPropertyName'),
      keep: false,
      keepFiles: false,
    });
    if (operation === 'toJson') {
      const allItems = node.choice('mode', ['once', 'each']) === 'once';
      return { ...step('json'), allItems, indent: node.value('options.format'), mimeType: 'application/json' };
    }
    const field = node.value('sourceProperty', '');
    if (operation === 'toText') return { ...step('text'), field, mimeType: 'text/plain' };
    const isBase64 = node.flag('options.dataIsBase64', true) || node.version > 1;
    return { ...step(isBase64 ? 'base64' : 'text'), field, mimeType: node.value('options.mimeType') };
  },
};

export const moveBinaryData: Translator = {
  nodeType: 'n8n-nodes-base.moveBinaryData',
  versions: [1, 1.1],
  kind: 'step',
  translate(node) {
    const keepSource = node.flag('options.keepSource');
    const [source, into] = [node.value('sourceKey', 'data'), node.value('destinationKey', 'data')];
    const common = { keepSource, skipMissing: true };
    if (node.choice('mode', ['binaryToJson', 'jsonToBinary']) === 'binaryToJson') {
      const [asBase64, asJson] = [node.flag('options.keepAsBase64'), node.flag('options.jsonParse')];
      if (node.flag('setAllData', true)) return { ...reading(node, 'json'), file: source, keep: false, ...common };
      return { ...reading(node, asBase64 ? 'base64' : asJson ? 'json' : 'text'), file: source, into, ...common };
    }
    const [isBase64, isRaw] = [node.flag('options.dataIsBase64'), node.flag('options.useRawData')];
    return {
      ...writing(node, isBase64 ? 'base64' : isRaw ? 'text' : 'json'),
      ...(node.flag('convertAllData', true) ? { keep: keepSource } : { field: source }),
      mimeType: node.value('options.mimeType') || (node.version === 1 ? 'application/json' : undefined),
      into,
      ...common,
    };
  },
};

function reading(node: NodeReader, format: string): Translation {
  node.ignore('options.stripBOM');
  return { type: 'from-file', format, encoding: node.value('options.encoding') };
}

function writing(node: NodeReader, format: string): Translation {
  return {
    type: 'to-file',
    format,
    encoding: node.value('options.encoding'),
    byteOrderMark: node.value('options.addBOM'),
    fileName: node.value('options.fileName'),
  };
}
