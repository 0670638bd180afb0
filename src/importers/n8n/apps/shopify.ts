import type { JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { defined } from '../options.ts';
import { appStep, limitOf, type Operations, optional, required, rowsOf, same } from './app.ts';
import { fieldsAt } from './records.ts';

const snake = (name: string): string => name.replace(/\B[A-Z]/g, '_$&').toLowerCase();
const snaked = (...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, snake(name)]));
const ranges = (...names: string[]): string[] => names.flatMap((name) => [`${name}AtMin`, `${name}AtMax`]);

const ORDER_FILTERS = snaked(
  'attributionAppId',
  'fields',
  'ids',
  'sinceId',
  ...ranges('created', 'processed', 'updated'),
);
const PRODUCT_FILTERS = same(
  ...[
    'collection_id',
    'fields',
    'handle',
    'ids',
    'presentment_currencies',
    'product_type',
    'published_status',
    'title',
    'vendor',
  ],
  ...ranges('created', 'published', 'updated').map(snake),
);
const PRODUCT = same(
  'body_html',
  'handle',
  'product_type',
  'published_at',
  'published_scope',
  'tags',
  'template_suffix',
  'title',
  'vendor',
);
const ADDRESS = snaked(
  'firstName',
  'lastName',
  'company',
  'country',
  'address1',
  'address2',
  'city',
  'province',
  'zip',
  'phone',
);

export const translators = [
  appStep({
    node: 'shopify',
    versions: [1],
    family: 'shopify',
    credentials: { apiKey: 'shopifyApi', accessToken: 'shopifyAccessTokenApi', oAuth2: 'shopifyOAuth2Api' },
    stale: ['returnAll', 'limit'],
    resources: {
      order: {
        create: (node) => ({
          type: 'create',
          resource: 'order',
          values: defined({
            test: node.value('additionalFields.test'),
            ...orderAt(node, 'additionalFields'),
            line_items: rowsOf(
              node,
              'limeItemsUi.lineItemValues',
              snaked('productId', 'variantId', 'title', 'grams', 'quantity', 'price'),
            )?.map((line) => ({ quantity: 1, ...line })),
          }),
        }),
        ...common('order', 'options', orderAt, (node) => ({
          ...fieldsAt(node, 'options', ORDER_FILTERS),
          ...choicesAt(node, 'options', 'status', 'financialStatus', 'fulfillmentStatus'),
        })),
      },
      product: {
        create: (node) => ({
          type: 'create',
          resource: 'product',
          values: { ...productAt(node, 'additionalFields'), title: required(node, 'title') },
        }),
        ...common('product', 'additionalFields', productAt, (node) =>
          fieldsAt(node, 'additionalFields', PRODUCT_FILTERS),
        ),
      },
    },
  }),
];

function common(
  resource: string,
  at: string,
  valuesAt: typeof orderAt,
  filtersOf: (node: NodeReader) => JsonObject,
): Operations {
  const one = (node: NodeReader): JsonObject => ({ resource, record: required(node, `${resource}Id`) });
  return {
    get: (node) => ({ type: 'get', ...one(node), fields: optional(node, `${at}.fields`) }),
    getAll: (node) => ({
      type: 'list',
      resource,
      filters: { ...(resource === 'order' && { status: 'open' }), ...filtersOf(node) },
      limit: limitOf(node),
    }),
    update: (node) => ({ type: 'update', ...one(node), values: valuesAt(node, 'updateFields') }),
    delete: (node) => ({ type: 'delete', ...one(node) }),
  };
}

/** Shopify spells these choices as it does names. */
function choicesAt(node: NodeReader, at: string, ...names: string[]): JsonObject {
  const given = Object.entries(fieldsAt(node, at, snaked(...names)));
  return Object.fromEntries(
    given.map(([name, value]) => [name, isTemplate(String(value)) ? value : snake(String(value))]),
  );
}

function orderAt(node: NodeReader, at: string): JsonObject {
  const addresses = ['billing', 'shipping'].map(
    (kind) => [`${kind}_address`, fieldsAt(node, `${at}.${kind}AddressUi.${kind}AddressValues`, ADDRESS)] as const,
  );
  return {
    ...fieldsAt(
      node,
      at,
      snaked('email', 'locationId', 'note', 'sendFulfillmentReceipt', 'sendReceipt', 'sourceName', 'tags'),
    ),
    ...choicesAt(node, at, 'fulfillmentStatus', 'inventoryBehaviour'),
    ...Object.fromEntries(addresses.filter(([, address]) => Object.keys(address).length > 0)),
  };
}

function productAt(node: NodeReader, at: string): JsonObject {
  return defined({
    ...fieldsAt(node, at, PRODUCT),
    images: rowsOf(node, `${at}.images`, same('src', 'position', 'id')),
  });
}
