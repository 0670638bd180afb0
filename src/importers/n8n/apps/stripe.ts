import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { appStep, limitOf, required, same, type Translate } from './app.ts';
import { fieldsAt, mapAt } from './records.ts';

const ADDRESS = same('line1', 'line2', 'city', 'state', 'country', 'postal_code');

const one =
  (type: string, resource: string, id: string): Translate =>
  (node) => ({ type, resource, record: required(node, id) });
const list =
  (resource: string): Translate =>
  (node) => ({ type: 'list', resource, filters: fieldsAt(node, 'filters', same('email')), limit: limitOf(node) });
const update =
  (resource: string, id: string): Translate =>
  (node) => ({ ...one('update', resource, id)(node), values: valuesAt(node, 'updateFields') });
const create =
  (resource: string, own: (node: NodeReader) => JsonObject): Translate =>
  (node) => ({ type: 'create', resource, values: { ...valuesAt(node, 'additionalFields'), ...own(node) } });

export const translators = [
  appStep({
    node: 'stripe',
    versions: [1],
    family: 'stripe',
    credentials: { key: 'stripeApi' },
    stale: ['returnAll', 'limit'],
    resources: {
      balance: { get: () => ({ type: 'balance' }) },
      customer: {
        get: one('get', 'customers', 'customerId'),
        getAll: list('customers'),
        create: create('customers', (node) => ({ name: required(node, 'name') })),
        update: update('customers', 'customerId'),
        delete: one('delete', 'customers', 'customerId'),
      },
      charge: {
        get: one('get', 'charges', 'chargeId'),
        getAll: list('charges'),
        create: create('charges', (node) =>
          fieldsAt(node, '', { customerId: 'customer', ...same('amount', 'currency', 'source') }),
        ),
        update: update('charges', 'chargeId'),
      },
      coupon: {
        create: create('coupons', (node) => ({
          duration: node.value('duration', 'once'),
          ...node.pick<() => JsonObject>('type', {
            percent: () => ({ percent_off: node.value('percentOff', 1) }),
            fixedAmount: () => ({ amount_off: node.value('amountOff', 0), currency: required(node, 'currency') }),
          })(),
        })),
        getAll: list('coupons'),
      },
    },
  }),
];

/** An object with nothing in it adds nothing to a form. */
function valuesAt(node: NodeReader, at: string): JsonObject {
  const addressAt = (holder: string): Json => fieldsAt(node, `${holder}.address.details`, ADDRESS);
  const shipping = `${at}.shipping.shippingProperties.0`;
  return {
    ...fieldsAt(node, at, same('name', 'description', 'email', 'phone', 'receipt_email')),
    address: addressAt(at),
    shipping: { ...fieldsAt(node, shipping, same('name', 'phone')), address: addressAt(shipping) },
    metadata: mapAt(node, `${at}.metadata.metadataProperties`, 'key', 'value'),
  };
}
