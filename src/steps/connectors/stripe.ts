import { z } from 'zod';
import { jsonObject, text } from '../../workflow/fields.ts';
import { defineConnector } from './define.ts';
import { operation } from './operation.ts';
import { GONE_IS_DONE, path } from './service.ts';

const resource = z
  .string()
  .regex(/^[a-z_]+(\/[a-z_]+)?$/, 'expected a name such as customers or checkout/sessions')
  .describe(
    "As in Stripe's addresses: `customers`, `payment_intents`, `invoices`, `refunds`, `checkout/sessions` and so on.",
  );
const record = text.describe('Its id.');
const values = jsonObject
  .default({})
  .describe("Stripe's own parameters. Amounts are in the smallest unit, such as cents.");
const objectOf = (options: { resource: string; record: string }): string =>
  `/v1/${options.resource}${path`/${options.record}`}`;

export const family = defineConnector({
  name: 'stripe',
  title: 'Stripe',
  baseUrl: 'https://api.stripe.com',
  credentials: ['bearer'],
  arrays: 'indices',
  neverEmpty: ['key', 'action'],
  errors: {
    messages: ['error.code', 'error.message'],
    // A 5xx stays unknown whatever this header says.
    rules: [
      { status: [400, 402, 409, 424], header: 'stripe-should-retry', is: ['true'], means: 'temporary' },
      { status: [409, 429], header: 'stripe-should-retry', is: ['false'], means: 'permanent' },
    ],
  },
  paging: { after: ['id', 'starting_after'], more: 'has_more', size: ['limit', 100] },
  operations: {
    create: operation({
      summary: 'Makes a customer, payment, invoice, refund or other object.',
      safety: 'keyed',
      options: {
        resource,
        values,
        key: text
          .optional()
          .describe('Such as an order number: for 24 hours, no other execution makes a second one with this key.'),
      },
      request: ({ resource, values, key }) => ({
        method: 'POST',
        path: `/v1/${resource}`,
        form: values,
        headers: { 'Idempotency-Key': key ? encodeURIComponent(`${resource} ${key}`) : undefined },
      }),
    }),

    update: operation({
      summary: 'Changes an object, or acts on it.',
      safety: 'keyed',
      options: {
        resource,
        record,
        action: text.optional().describe('Such as `finalize`, `send`, `capture` or `cancel`.'),
        values,
      },
      request: ({ action, values, ...options }) => ({
        method: 'POST',
        path: objectOf(options) + (action ? path`/${action}` : ''),
        form: values,
      }),
    }),

    get: operation({
      summary: 'Reads an object.',
      safety: 'read',
      options: {
        resource,
        record,
        expand: z.array(z.string()).optional().describe('Fields to give as whole objects, in place of ids.'),
      },
      request: (options) => ({ path: objectOf(options), query: { expand: options.expand } }),
    }),

    list: operation({
      summary: 'Lists objects, the newest first.',
      safety: 'read',
      narrowedBy: ['filters'],
      options: {
        resource,
        filters: jsonObject.default({}).describe("Stripe's own, such as `email` or `created: { gte: … }`."),
      },
      request: ({ resource, filters }) => ({ path: `/v1/${resource}`, query: filters }),
      list: { items: 'data' },
    }),

    delete: operation({
      summary: 'Deletes an object.',
      safety: 'repeatable',
      options: { resource, record },
      request: (options) => ({ method: 'DELETE', path: objectOf(options), ...GONE_IS_DONE }),
      output: (reply: { id?: string }, { record }) => (reply.id ? reply : { id: record, deleted: true }),
    }),

    balance: operation({
      summary: "Reads the account's balance.",
      safety: 'read',
      options: {},
      request: () => ({ path: '/v1/balance' }),
    }),
  },
});
