// Shopify's REST Admin API. For what only its GraphQL API has, use a `graphql` step with the same credential.
import { z } from 'zod';
import { jsonObject, text } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { defineConnector } from './define.ts';
import { limit, operation } from './operation.ts';
import { GONE_IS_DONE, path } from './service.ts';
import { succeeded } from './values.ts';

/** Once a version is retired, Shopify answers as the oldest that it still has. */
const API = '/admin/api/2026-07';

const resource = z.enum(['order', 'product', 'customer', 'draft_order']).describe('The kind of object.');
const record = text.describe('Its id.');
const values = jsonObject.describe("Its fields, by Shopify's names.");
const objectOf = (options: { resource: string; record: string }): string =>
  API + path`/${options.resource}s/${options.record}.json`;
const inner = (reply: JsonObject, options: { resource: string }) => reply[options.resource];

const addsEntry = (value: Json): boolean => Array.isArray(value) && value.some((each) => isObject(each) && !each.id);

export const family = defineConnector({
  name: 'shopify',
  title: 'Shopify',
  credentials: ['header', 'basic'],
  arrays: 'comma',
  errors: { messages: ['errors'], rules: [{ status: [429], means: 'temporary', pauseSeconds: 2 }] },
  paging: { link: true, size: ['limit', 250] },
  operations: {
    list: operation({
      summary: 'Lists orders, products or customers.',
      safety: 'read',
      narrowedBy: ['filters'],
      options: {
        resource,
        filters: jsonObject
          .default({})
          .describe(
            "Shopify's own, such as `created_at_min`. Orders have any `status`, unless it names one. Without the scope read_all_orders, Shopify gives those of the last 60 days.",
          ),
        limit,
      },
      run: ({ resource, filters, limit }, { api }) =>
        api.list(
          { path: `${API}/${resource}s.json`, query: { status: resource === 'order' ? 'any' : undefined, ...filters } },
          { items: `${resource}s`, limit },
        ),
    }),

    get: operation({
      summary: 'Reads an order, product or customer.',
      safety: 'read',
      options: { resource, record, fields: text.optional().describe('The fields to give, with commas. Default: all.') },
      request: (options) => ({ path: objectOf(options), query: { fields: options.fields } }),
      output: inner,
    }),

    create: operation({
      summary: 'Makes an order, product or customer.',
      safety: 'once',
      options: { resource, values },
      request: ({ resource, values }) => ({
        method: 'POST',
        path: `${API}/${resource}s.json`,
        json: { [resource]: values },
      }),
      output: inner,
    }),

    update: operation({
      summary: 'Changes the given fields of an order, product or customer.',
      safety: 'repeatable',
      options: { resource, record, values },
      request: (options) => ({
        method: 'PUT',
        path: objectOf(options),
        json: { [options.resource]: options.values },
        // An image, a variant or a metafield that has no id is added, and would be added again.
        safety: Object.values(options.values).some(addsEntry) ? 'once' : 'repeatable',
      }),
      output: inner,
    }),

    delete: operation({
      summary: 'Deletes an order, product or customer.',
      safety: 'repeatable',
      options: { resource, record },
      request: (options) => ({ method: 'DELETE', path: objectOf(options), ...GONE_IS_DONE }),
      output: succeeded,
    }),
  },
});
