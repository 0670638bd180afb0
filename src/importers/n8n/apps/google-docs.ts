import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { appStep, asTextOf, either, optional, required } from './app.ts';
import { googleCredentials } from './google.ts';

export const translators = [
  appStep({
    node: 'googleDocs',
    versions: [1, 2],
    family: 'google-docs',
    credentials: googleCredentials('googleDocsOAuth2Api'),
    stale: ['driveId', 'folderId', 'title', 'documentURL', 'simple', 'actionsUi'],
    resources: {
      document: {
        create(node) {
          const folder = optional(node, 'folderId');
          return { type: 'create', title: node.value('title', ''), folder: folder === 'default' ? undefined : folder };
        },
        get: (node) => ({
          type: 'get',
          document: required(node, 'documentURL'),
          full: either(node, 'simple', true, undefined, true),
        }),
        update(node) {
          const at = 'updateFields.writeControlObject';
          const revision = optional(node, `${at}.value`);
          const control = node.choice(`${at}.control`, ['requiredRevisionId', 'targetRevisionId']);
          return {
            type: 'update',
            document: required(node, 'documentURL'),
            requests: node.rows('actionsUi.actionFields').map((row) => requestOf(node, row)),
            writeControl: revision && { [control]: revision },
            full: either(node, 'simple', true, undefined, true),
          };
        },
      },
    },
  }),
];

/** One action, as a request of the Docs API. */
function requestOf(node: NodeReader, row: string): JsonObject {
  const get = (name: string, fallback: Json = ''): Json => node.value(`${row}.${name}`, fallback);
  const segment = (): JsonObject => (get('insertSegment', 'body') === 'body' ? {} : { segmentId: get('segmentId') });
  const place = (): JsonObject =>
    get('locationChoice') === 'location'
      ? { location: { ...segment(), index: get('index', 1) } }
      : { endOfSegmentLocation: segment() };
  const range = (): JsonObject => ({ ...segment(), startIndex: get('startIndex', 0), endIndex: get('endIndex', 0) });
  const cell = (): JsonObject => ({
    tableCellLocation: {
      rowIndex: get('rowIndex', 0),
      columnIndex: get('columnIndex', 0),
      tableStartLocation: { ...segment(), index: get('index', 1) },
    },
  });
  const actions = node.pick<Record<string, () => JsonObject>>(`${row}.object`, {
    text: {
      insert: () => ({ insertText: { text: asTextOf(get('text')), ...place() } }),
      replaceAll: () => ({
        replaceAllText: {
          containsText: { text: asTextOf(get('text')), matchCase: get('matchCase', false) },
          replaceText: asTextOf(get('replaceText')),
        },
      }),
    },
    pageBreak: { insert: () => ({ insertPageBreak: place() }) },
    table: { insert: () => ({ insertTable: { rows: get('rows', 0), columns: get('columns', 0), ...place() } }) },
    tableRow: {
      insert: () => ({ insertTableRow: { insertBelow: get('insertPosition', true), ...cell() } }),
      delete: () => ({ deleteTableRow: cell() }),
    },
    tableColumn: {
      insert: () => ({ insertTableColumn: { insertRight: get('insertPosition', true), ...cell() } }),
      delete: () => ({ deleteTableColumn: cell() }),
    },
    paragraphBullets: {
      create: () => ({
        createParagraphBullets: { range: range(), bulletPreset: get('bulletPreset', 'BULLET_DISC_CIRCLE_SQUARE') },
      }),
      delete: () => ({ deleteParagraphBullets: { range: range() } }),
    },
    namedRange: {
      create: () => ({ createNamedRange: { name: get('name'), range: range() } }),
      delete: () => ({ deleteNamedRange: { [String(get('namedRangeReference', 'namedRangeId'))]: get('value') } }),
    },
  });
  return node.pick(`${row}.action`, actions)();
}
