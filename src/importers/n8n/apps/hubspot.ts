// n8n's node speaks HubSpot's first APIs. The steps use the current one, and `wrapped` keeps the old shape of the items.
import { listOf } from '../../../workflow/fields.ts';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { defined, type Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appStep, limitOf, type Operations, optional, required, type Translate } from './app.ts';
import { COMPANY, CONTACT, DEAL, ENGAGEMENTS, type Properties, TICKET } from './hubspot-properties.ts';
import { fieldsAt, mapAt } from './records.ts';

const PARTIES = ['contacts', 'companies'];
const TICKET_LINKS = { associatedCompanyIds: 'companies', associatedContactIds: 'contacts' };

const contact: Operations = {
  upsert(node) {
    const whole = node.version === 1 ? node.flag('resolveData', true) : !node.flag('options.resolveData');
    const properties = optional(node, 'additionalFields.properties') ?? '*';
    return {
      type: 'upsert-contact',
      email: required(node, 'email'),
      ...written(node, 'additionalFields', CONTACT),
      properties: whole ? properties : undefined,
    };
  },
  ...common('contacts', 'contactId'),
  search: (node) => search(node, 'contacts'),
  getRecentlyCreatedUpdated: recent('contacts', 'lastmodifieddate'),
};

const company: Operations = {
  create: (node) => ({
    type: 'create',
    object: 'companies',
    ...written(node, 'additionalFields', COMPANY, { name: required(node, 'name') }),
  }),
  update: update('companies', 'companyId', COMPANY),
  ...common('companies', 'companyId'),
  ...recents('companies'),
  searchByDomain: (node) => ({
    type: 'search',
    object: 'companies',
    where: [[{ property: 'domain', value: required(node, 'domain') }]],
    ...reading(node),
    limit: limitOf(node, 100),
  }),
};

const deal: Operations = {
  create: (node) => ({
    type: 'create',
    object: 'deals',
    ...written(node, 'additionalFields', DEAL, { dealstage: required(node, 'stage') }),
    links: fieldsAt(node, 'additionalFields', { associatedCompany: 'companies', associatedVids: 'contacts' }),
  }),
  update: update('deals', 'dealId', DEAL),
  ...common('deals', 'dealId'),
  ...recents('deals'),
  search: (node) => search(node, 'deals'),
};

const ticket: Operations = {
  create: (node) => ({
    type: 'create',
    object: 'tickets',
    ...written(node, 'additionalFields', TICKET, {
      hs_pipeline: required(node, 'pipelineId'),
      hs_pipeline_stage: required(node, 'stageId'),
      subject: required(node, 'ticketName'),
    }),
    links: fieldsAt(node, 'additionalFields', TICKET_LINKS),
  }),
  update: (node) => ({
    ...update('tickets', 'ticketId', TICKET)(node),
    links: fieldsAt(node, 'updateFields', TICKET_LINKS),
  }),
  ...common('tickets', 'ticketId'),
};

const app = {
  node: 'hubspot',
  family: 'hubspot',
  credentials: { appToken: 'hubspotAppToken', oAuth2: 'hubspotOAuth2Api', apiKey: 'hubspotApi' },
  stale: ['returnAll', 'limit'],
};
const others = { company, ticket, engagement: { create: engagement } };

export const translators = [
  appStep({ ...app, versions: [2, 2.1, 2.2], resources: { contact, deal, ...others } }),
  appStep({ ...app, versions: [1], resources: { deal, contact, ...others } }),
];

function written(node: NodeReader, at: string, { values, dates }: Properties, beside: JsonObject = {}): Options {
  const named = { ...beside, ...fieldsAt(node, at, values) };
  return {
    values: mapAt(node, `${at}.customPropertiesUi.customPropertiesValues`, 'property', 'value', named),
    dates: fieldsAt(node, at, dates),
    wrapped: true,
  };
}

function update(object: string, id: string, properties: Properties): Translate {
  return (node) => ({
    type: 'update',
    object,
    record: required(node, id),
    ...written(node, 'updateFields', properties),
  });
}

/** Which collection holds the choice of properties differs by operation and version. */
function reading(node: NodeReader, fallback?: Json): Options {
  const holders = ['additionalFields', 'filters', 'options'].flatMap((at) => [
    at,
    `${at}.propertiesCollection.propertiesValues`,
  ]);
  const chosen = holders.flatMap((at) => {
    node.ignore(`${at}.propertyMode`, `${at}.formSubmissionMode`, `${at}.listMemberships`);
    return listOf(optional(node, `${at}.properties`));
  });
  node.differs(
    "properties come with their values alone: HubSpot's current API gives no history, form submissions or lists with them",
  );
  return { properties: chosen.length > 1 ? chosen : (chosen[0] ?? fallback), wrapped: true };
}

function common(object: string, id: string): Operations {
  const associations = object === 'deals' ? PARTIES : undefined;
  return {
    get: (node) => ({ type: 'get', object, record: required(node, id), ...reading(node, '*'), associations }),
    getAll: (node) => ({
      type: 'list',
      object,
      ...reading(node),
      associations: node.flag('filters.includeAssociations') ? PARTIES : undefined,
      limit: limitOf(node, 100),
    }),
    delete: (node) => ({ type: 'delete', object, record: required(node, id) }),
  };
}

function recents(object: string): Operations {
  const changed = recent(object, 'hs_lastmodifieddate', '*');
  return {
    getRecentlyCreatedUpdated: changed,
    getRecentlyModified: changed,
    getRecentlyCreated: recent(object, 'createdate', '*'),
  };
}

/** "Recently" was the last 30 days. */
function recent(object: string, property: string, properties?: Json): Translate {
  return (node) => {
    const date =
      optional(node, 'filters.since') ??
      optional(node, 'additionalFields.since') ??
      '{{ $now.minus({ days: 30 }).toISO() }}';
    return {
      type: 'search',
      object,
      where: [[{ property, is: 'GTE', date }]],
      sortBy: property,
      direction: 'DESCENDING',
      ...reading(node, properties),
      limit: limitOf(node, 100),
    };
  };
}

function search(node: NodeReader, object: string): Translation {
  const where = node.rows('filterGroupsUi.filterGroupsValues').map((group) =>
    node.rows(`${group}.filtersUi.filterValues`).map((row) => {
      node.ignore(`${row}.type`);
      const [, property = '', type] = /^(.*?)(?:\|(\w+))?$/s.exec(String(node.value(`${row}.propertyName`, ''))) ?? [];
      const is = node.value(`${row}.operator`, 'EQ');
      const value = node.value(`${row}.value`, '');
      return defined({
        property,
        is,
        [type === 'datetime' ? 'date' : 'value']: /HAS_PROPERTY/.test(String(is)) ? undefined : value,
      });
    }),
  );
  return {
    type: 'search',
    object,
    where: where.filter((group) => group.length > 0),
    text: optional(node, 'additionalFields.query'),
    sortBy: node.value('additionalFields.sortBy', 'createdate'),
    direction: node.value('additionalFields.direction', 'DESCENDING'),
    properties: optional(node, 'additionalFields.properties'),
    limit: limitOf(node, 100),
  };
}

function engagement(node: NodeReader): Translation {
  const type = node.choice('type', ['call', 'email', 'meeting', 'task']);
  const { values, dates } = ENGAGEMENTS[type] as Properties;
  const at = 'additionalFields.associations';
  // The links say what a task is for.
  node.ignore('metadata.forObjectType');
  return {
    type: 'create',
    object: `${type}s`,
    values: defined({
      ...fieldsAt(node, 'metadata', values),
      ...(type === 'email' && { hs_email_direction: 'EMAIL', hs_email_headers: headersOf(node) }),
      hubspot_owner_id: optional(node, `${at}.ownerId`) || optional(node, `${at}.ownerIds`),
    }),
    dates: {
      ...fieldsAt(node, 'metadata', dates),
      hs_timestamp: optional(node, 'dueDate') ?? optional(node, 'metadata.startTime') ?? '{{ $now.toISO() }}',
    },
    links: fieldsAt(node, at, {
      companyIds: 'companies',
      contactIds: 'contacts',
      dealIds: 'deals',
      ticketIds: 'tickets',
    }),
    wrapped: true,
  };
}

function headersOf(node: NodeReader): Json {
  const people = (name: string): Json => listOf(optional(node, `metadata.${name}`)).map((email) => ({ email }));
  return {
    from: fieldsAt(node, 'metadata', { fromEmail: 'email', firstName: 'firstName', lastName: 'lastName' }),
    to: people('toEmail'),
    cc: people('cc'),
    bcc: people('bcc'),
  };
}
