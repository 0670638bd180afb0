import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appStep, limitOf, optional, required, same, type Translate } from './app.ts';
import { fieldsAt } from './records.ts';

const CARD = ['due', 'dueComplete', 'pos', 'idMembers', 'idLabels'];
const PARTS = same(
  'fields',
  'board',
  'board_fields',
  'customFieldItems',
  'members',
  'member_fields',
  'pluginData',
  'stickers',
  'sticker_fields',
);

const filtersOf = (node: NodeReader): Options => ({ filters: fieldsAt(node, 'additionalFields', PARTS) });
const listing =
  (type: string, holder: string): Translate =>
  (node) => ({ type, [holder]: required(node, 'id'), ...filtersOf(node), limit: limitOf(node, 20) });

export const translators = [
  appStep({
    node: 'trello',
    versions: [1],
    family: 'trello',
    credentials: { apiKey: 'trelloApi' },
    resources: {
      card: {
        create: (node) => ({
          type: 'create-card',
          list: required(node, 'listId'),
          title: required(node, 'name'),
          description: optional(node, 'description'),
          values: fieldsAt(node, 'additionalFields', same(...CARD, 'urlSource', 'idCardSource', 'keepFromSource')),
        }),
        update: (node) => ({
          type: 'update-card',
          card: required(node, 'id'),
          values: fieldsAt(
            node,
            'updateFields',
            same(...CARD, 'idAttachmentCover', 'idBoard', 'idList', 'closed', 'desc', 'name', 'subscribed'),
          ),
        }),
        get: (node) => ({ type: 'get-card', card: required(node, 'id'), ...filtersOf(node) }),
        delete: (node) => ({ type: 'delete-card', card: required(node, 'id') }),
      },
      cardComment: {
        create: (node) => ({ type: 'comment', card: required(node, 'cardId'), text: required(node, 'text') }),
      },
      list: {
        create: (node) => ({
          type: 'create-list',
          board: required(node, 'idBoard'),
          title: required(node, 'name'),
          position: optional(node, 'additionalFields.pos'),
        }),
        getCards: listing('cards', 'list'),
        getAll: listing('lists', 'board'),
      },
    },
  }),
];
