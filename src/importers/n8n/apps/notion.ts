import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appPoller, appStep, either, limitOf, optional, required } from './app.ts';
import { blocksOf, filtersOf, propertiesOf, sortOf } from './notion-content.ts';

const app = { family: 'notion', credentials: { apiKey: 'notionApi', oAuth2: 'notionOAuth2Api' } };

const shapeOf = (node: NodeReader, simple = node.version === 1 ? 'plain' : 'prefixed'): Options => ({
  shape: either(node, 'simple', true, simple, 'full'),
});
const get = (node: NodeReader): Translation => ({ type: 'get', page: required(node, 'pageId'), ...shapeOf(node) });
const lookOf = (node: NodeReader): Options => ({ icon: optional(node, 'options.icon'), ...shapeOf(node) });
const contentOf = (node: NodeReader): Options => ({
  title: optional(node, 'title'),
  blocks: blocksOf(node),
  ...lookOf(node),
});
/** Version 1 has no simple form of a database. */
const databaseShape = (node: NodeReader): Options => (node.version === 1 ? { shape: 'full' } : shapeOf(node));

const search = (node: NodeReader): Translation => ({
  type: 'search',
  text: optional(node, 'text'),
  order: node.raw('options.sort.sortValue') && node.value('options.sort.sortValue.direction', 'descending'),
  limit: limitOf(node),
  ...shapeOf(node),
});

export const translators = [
  appStep({
    ...app,
    node: 'notion',
    versions: [1, 2, 2.1, 2.2],
    stale: [
      'databaseId',
      'pageId',
      'blockId',
      'title',
      'text',
      'simple',
      'returnAll',
      'limit',
      'filters',
      'matchType',
      'filterJson',
      'options.iconType',
      'options.filter.filters.property',
    ],
    resources: {
      page: {
        create: (node) => ({ type: 'create', parent: required(node, 'pageId'), ...contentOf(node) }),
        get,
        search: (node) => ({ ...search(node), only: optional(node, 'options.filter.filters.value') }),
        archive: (node) => ({ ...get(node), type: 'archive' }),
      },
      databasePage: {
        create: (node) => ({
          type: 'create',
          database: required(node, 'databaseId'),
          ...propertiesOf(node),
          ...contentOf(node),
        }),
        get,
        getAll: (node) => ({
          type: 'query',
          database: required(node, 'databaseId'),
          ...filtersOf(node),
          sort: sortOf(node),
          download: node.value('options.downloadFiles'),
          limit: limitOf(node),
          ...shapeOf(node),
        }),
        update: (node) => ({ type: 'update', page: required(node, 'pageId'), ...propertiesOf(node), ...lookOf(node) }),
      },
      block: {
        append: (node) => ({ type: 'append', page: required(node, 'blockId'), blocks: blocksOf(node) }),
        getAll: (node) => ({
          type: 'blocks',
          page: required(node, 'blockId'),
          nested: node.value('fetchNestedBlocks'),
          full: node.version <= 2 || either(node, 'simplifyOutput', true, undefined, true),
          limit: limitOf(node),
        }),
      },
      database: {
        get: (node) => ({ type: 'database', database: required(node, 'databaseId'), ...databaseShape(node) }),
        getAll: (node) => ({ type: 'search', only: 'database', limit: limitOf(node), ...databaseShape(node) }),
        search: (node) => ({ ...search(node), only: 'database' }),
      },
      user: {
        get: (node) => ({ type: 'user', user: required(node, 'userId') }),
        getAll: (node) => ({ type: 'users', limit: limitOf(node) }),
      },
    },
  }),

  appPoller({ ...app, node: 'notionTrigger', versions: [1] }, (node) => ({
    type: 'page',
    database: required(node, 'databaseId'),
    on: node.pick('event', { pageAddedToDatabase: 'created', pagedUpdatedInDatabase: 'updated' }),
    ...shapeOf(node),
  })),
];
