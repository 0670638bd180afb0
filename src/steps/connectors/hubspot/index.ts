import { z } from 'zod';
import { text } from '../../../workflow/fields.ts';
import { fieldNames } from '../../data/fields.ts';
import { dateIn, dateValue } from '../dates.ts';
import { defineConnector } from '../define.ts';
import { limit, operation } from '../operation.ts';
import { GONE_IS_DONE, type Paging, path, type Request } from '../service.ts';
import {
  type CrmObject,
  completed,
  links,
  linksOf,
  namesOf,
  object,
  objectsOf,
  properties,
  propertiesOf,
  sampleObject,
  shaped,
  wrapped,
  writing,
} from './objects.ts';

const PAGING: Paging = { cursor: ['paging.next.after', 'after'], size: ['limit', 100] };

const record = text.describe('Its id.');
const associations = fieldNames.optional().describe('The kinds of associated object whose ids to give.');
const filter = z.strictObject({
  property: text,
  is: z
    .enum([
      'EQ',
      'NEQ',
      'LT',
      'LTE',
      'GT',
      'GTE',
      'CONTAINS_TOKEN',
      'NOT_CONTAINS_TOKEN',
      'HAS_PROPERTY',
      'NOT_HAS_PROPERTY',
    ])
    .default('EQ'),
  value: text.optional(),
  date: dateValue.optional().describe('In place of `value`.'),
});

export const family = defineConnector({
  name: 'hubspot',
  title: 'HubSpot',
  baseUrl: 'https://api.hubapi.com',
  credentials: ['bearer', 'oauth2'],
  arrays: 'comma',
  errors: {
    messages: ['message'],
    rules: [
      { status: [429], field: 'policyName', is: ['DAILY'], means: 'temporary', pauseSeconds: 600 },
      { status: [429], means: 'temporary', pauseSeconds: 10 },
      // The record is locked for two seconds, or the account is moving.
      { status: [423, 477], means: 'temporary', pauseSeconds: 2 },
    ],
  },
  paging: PAGING,
  operations: {
    'upsert-contact': operation({
      summary: 'Changes the contact that has a mail address, or adds one.',
      safety: 'once',
      looksUp: true,
      options: { email: text.describe('Their mail address.'), ...writing, properties, wrapped },
      async run(options, { api, context }) {
        const email = options.email.trim();
        const json = { properties: propertiesOf(options, context.workflow.timezone) };
        const byEmail = { path: objectsOf('contacts') + path`/${email}`, query: { idProperty: 'email' } };
        const change: Request = { ...byEmail, method: 'PATCH', safety: 'repeatable', json, sample: sampleObject };
        const changed = await api.send<CrmObject>({ ...change, rules: [{ status: [404], means: 'done' }] });
        const made = changed.id
          ? undefined
          : await api.send<CrmObject>({
              method: 'POST',
              path: objectsOf('contacts'),
              json: { properties: { email, ...json.properties } },
              // Someone else has added it meanwhile.
              rules: [{ status: [409], means: 'done' }],
              verify: byEmail,
            });
        const contact = [changed, made].find((each) => each?.id) ?? (await api.send<CrmObject>(change));
        const whole = await completed(api, 'contacts', contact, options.properties);
        return { ...shaped(whole, { ...options, object: 'contacts' }), isNew: contact === made };
      },
    }),

    create: operation({
      summary: 'Adds a company, deal, ticket, note, task or other object.',
      safety: 'once',
      options: { object, ...writing, links, wrapped },
      request: (options, { context }) => ({
        method: 'POST',
        path: objectsOf(options.object),
        sample: sampleObject,
        json: {
          properties: propertiesOf(options, context.workflow.timezone),
          associations: linksOf(options.object, options.links).map(({ id, type }) => ({
            to: { id },
            types: [{ associationCategory: 'HUBSPOT_DEFINED', associationTypeId: type }],
          })),
        },
      }),
      output: shaped,
    }),

    update: operation({
      summary: 'Changes the given properties of an object.',
      safety: 'repeatable',
      options: { object, record, ...writing, links, wrapped },
      async run(options, { api, context }) {
        const { object, record } = options;
        const added = linksOf(object, options.links);
        const json = { properties: propertiesOf(options, context.workflow.timezone) };
        const changed = await api.send<CrmObject>({
          method: 'PATCH',
          path: objectsOf(object) + path`/${record}`,
          json,
          sample: sampleObject,
        });
        for (const { kind, id } of added)
          await api.send({
            method: 'PUT',
            path: path`/crm/v4/objects/${object}/${record}/associations/default/${kind}/${id}`,
          });
        return shaped(changed, options);
      },
    }),

    get: operation({
      summary: 'Reads an object.',
      safety: 'read',
      options: { object, record, properties, associations, wrapped },
      async run(options, { api }) {
        const { object, record, associations } = options;
        const found = await api.send<CrmObject>({
          path: objectsOf(object) + path`/${record}`,
          query: { associations },
          sample: sampleObject,
        });
        return shaped(await completed(api, object, found, options.properties), options);
      },
    }),

    list: operation({
      summary: 'Lists all objects of a kind.',
      safety: 'read',
      options: {
        object,
        properties: properties.describe('The properties to give. Default: the usual few.'),
        associations,
        wrapped,
      },
      request: ({ object, properties, associations }) => ({
        path: objectsOf(object),
        query: { properties, associations },
      }),
      list: { items: 'results' },
      output: shaped,
    }),

    search: operation({
      summary: 'Finds objects. HubSpot gives 10,000 at most, and takes a moment to find new ones.',
      safety: 'read',
      narrowedBy: ['where', 'text'],
      options: {
        object,
        where: z
          .array(z.array(filter))
          .default([])
          .describe('Groups of conditions. All those of any one group must hold.'),
        text: text.optional().describe('Words to find in its main properties.'),
        sortBy: text.optional().describe('A property.'),
        direction: z.enum(['ASCENDING', 'DESCENDING']).default('ASCENDING').describe('Of the sorting.'),
        properties,
        wrapped,
        limit,
      },
      async run(options, { api, context }) {
        const { object, where, text, sortBy, direction, limit } = options;
        const filterGroups = where.map((group) => ({
          filters: group.map(({ property, is, value, date }) => ({
            propertyName: property,
            operator: is,
            value: date ? String(dateIn(date, context.workflow.timezone).toMillis()) : value,
          })),
        }));
        const sorts = sortBy ? [{ propertyName: sortBy, direction }] : undefined;
        const json = { filterGroups, query: text, sorts, properties: await namesOf(api, object, options.properties) };
        const request: Request = { method: 'POST', path: `${objectsOf(object)}/search`, json };
        const found = await api.list<CrmObject>(request, {
          items: 'results',
          limit,
          paging: { ...PAGING, in: 'json' },
        });
        return found.map((each) => shaped(each, options));
      },
    }),

    delete: operation({
      summary: 'Moves an object to the bin.',
      safety: 'repeatable',
      options: { object, record },
      request: ({ object, record }) => ({
        method: 'DELETE',
        path: objectsOf(object) + path`/${record}`,
        ...GONE_IS_DONE,
      }),
      output: (_reply, { record }) => ({ id: record, deleted: true }),
    }),
  },
});
