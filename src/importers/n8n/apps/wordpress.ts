import type { JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { defined } from '../options.ts';
import { appStep, limitOf, type Operations, optional, required, same } from './app.ts';
import { fieldsAt } from './records.ts';

const FIELDS = {
  ...same('title', 'content', 'slug', 'password', 'status', 'date', 'format', 'sticky', 'categories', 'tags', 'parent'),
  authorId: 'author',
  commentStatus: 'comment_status',
  pingStatus: 'ping_status',
  menuOrder: 'menu_order',
  featuredMediaId: 'featured_media',
};
const FILTERS = {
  ...same(
    'after',
    'author',
    'before',
    'categories',
    'context',
    'order',
    'parent',
    'password',
    'search',
    'status',
    'sticky',
    'tags',
  ),
  excludedCategories: 'categories_exclude',
  excludedTags: 'tags_exclude',
  menuOrder: 'menu_order',
  orderBy: 'orderby',
};

export const translators = [
  appStep({
    node: 'wordpress',
    versions: [1],
    family: 'wordpress',
    credentials: { basicAuth: 'wordpressApi' },
    credentialBy: 'authType',
    stale: ['returnAll', 'limit'],
    resources: { post: operationsOn('post'), page: operationsOn('page') },
  }),
];

function operationsOn(kind: string): Operations {
  const resource = `${kind}s`;
  const one = (node: NodeReader): JsonObject => ({ resource, record: required(node, `${kind}Id`) });
  const valuesAt = (node: NodeReader, at: string): JsonObject => {
    node.ignore(`${at}.${kind}Template.values.elementor`);
    return defined({
      ...fieldsAt(node, at, FIELDS),
      template: optional(node, `${at}.${kind}Template.values.template`),
    });
  };
  return {
    create: (node) => ({
      type: 'create',
      resource,
      values: { ...valuesAt(node, 'additionalFields'), title: required(node, 'title') },
    }),
    update: (node) => ({ type: 'update', ...one(node), values: valuesAt(node, 'updateFields') }),
    get: (node) => ({ type: 'get', ...one(node), filters: fieldsAt(node, 'options', FILTERS) }),
    getAll: (node) => ({
      type: 'list',
      resource,
      filters: fieldsAt(node, 'options', FILTERS),
      limit: limitOf(node, 5),
    }),
    delete: (node) => ({ type: 'delete', ...one(node), force: node.value('options.force') }),
  };
}
