// What each service takes, and a plain answer to it. A test that needs another answer queues it with `refuseNext`.
import { z } from 'zod';
import { Answer } from '../../support/stand-in.ts';

const { string, strictObject: only, array } = z;
const maybe = (...names) => Object.fromEntries(names.map((name) => [name, string().optional()]));
const echo = ({ body }) => body;
const now = () => new Date(Date.now()).toISOString();

/** What the stand-in holds. */
export const state = {};
export const reset = () => Object.assign(state, { records: [], pages: [], issues: [], files: {}, contacts: {} });

// From Airtable's Web API reference, and the `airtable` package.
const cells = z.record(string(), z.json());
const tenOf = (record) => array(only(record)).min(1).max(10);
const written = ({ body }) => ({
  records: body.records.map((record, at) => ({ id: `rec${at}`, createdTime: 't', ...record })),
});
const airtable = {
  'POST /v0/{base}/{table}/listRecords': {
    body: only({
      ...maybe('filterByFormula', 'view', 'offset'),
      pageSize: z.int().min(1).max(100),
      fields: array(string()).optional(),
      sort: array(only({ field: string(), direction: z.enum(['asc', 'desc']) })).optional(),
    }),
    reply({ body: { offset = 0, pageSize } }) {
      const end = Number(offset) + pageSize;
      return { records: state.records.slice(offset, end), ...(end < state.records.length && { offset: `${end}` }) };
    },
  },
  'POST /v0/{base}/{table}': {
    body: only({ records: tenOf({ fields: cells }), typecast: z.boolean() }),
    reply: written,
  },
  'PATCH /v0/{base}/{table}': {
    body: only({
      records: tenOf({ ...maybe('id'), fields: cells }),
      typecast: z.boolean(),
      performUpsert: only({ fieldsToMergeOn: array(string()).min(1).max(3) }).optional(),
    }),
    reply: written,
  },
};

// From the types of `@notionhq/client`, and Notion's page on request limits.
const rich = array(
  only({
    text: only({ content: string().max(2000), link: only({ url: string() }).nullish() }),
    annotations: z.object().optional(),
  }),
).max(100);
const property = z.union(
  Object.entries({
    title: rich,
    rich_text: rich,
    number: z.number().nullable(),
    checkbox: z.boolean(),
    url: string().min(1).nullable(),
    select: only({ name: string() }).nullable(),
    multi_select: array(only({ name: string() })),
    relation: array(only({ id: string() })),
    date: only({ start: string(), end: string().nullable() }).nullable(),
  }).map(([type, value]) => only({ [type]: value })),
);
const children = array(only({ type: z.literal('paragraph'), paragraph: only({ rich_text: rich }) })).max(100);
const listOf = (results) => ({ object: 'list', results, has_more: false, next_cursor: null });
export const PAGE = {
  object: 'page',
  id: 'p1',
  url: 'https://www.notion.so/p1',
  properties: {
    Task: { type: 'title', title: [{ plain_text: 'Pay ' }, { plain_text: 'rent' }] },
    'Due Date': { type: 'date', date: { start: '2025-03-01' } },
    APIKey: { type: 'formula', formula: { type: 'number', number: 3 } },
    الحالة: { type: 'select', select: { name: 'جديد' } },
  },
};
const notion = {
  'GET /v1/databases/{id}': {
    reply: () => ({ properties: { Score: { type: 'number' }, Tags: { type: 'multi_select' } } }),
  },
  'POST /v1/databases/{id}/query': {
    body: only({
      filter: z.object().loose().optional(),
      sorts: array(z.json()).optional(),
      page_size: z.int().max(100),
      ...maybe('start_cursor'),
    }),
    reply: () => listOf(state.pages),
  },
  'POST /v1/pages': {
    body: only({ parent: only(maybe('database_id', 'page_id')), properties: z.record(string(), property), children }),
    reply: () => PAGE,
  },
  'PATCH /v1/blocks/{id}/children': { body: only({ children }), reply: () => listOf([]) },
  'GET /v1/blocks/{id}/children': {
    query: maybe('page_size', 'start_cursor'),
    reply: ({ params: { id } }) =>
      listOf([
        { id: `${id}+`, type: 'toggle', has_children: id === 'p1', toggle: { rich_text: [{ plain_text: id }] } },
      ]),
  },
};

// Not compared with GitHub's own description of its API.
const github = {
  'GET /repos/{owner}/{repo}/contents/docs/{name}': {
    query: maybe('ref'),
    reply: ({ params }) => state.files[params.name] ?? new Answer(404, { message: 'Not Found' }),
  },
  'PUT /repos/{owner}/{repo}/contents/docs/{name}': {
    body: only({ message: string(), content: z.base64(), ...maybe('sha', 'branch') }),
    async reply({ params: { name }, body: { sha, content } }) {
      if (sha !== state.files[name]?.sha) return new Answer(409, { message: 'does not match' });
      const bytes = Buffer.from(content, 'base64');
      const digest = await crypto.subtle.digest('SHA-1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
      state.files[name] = { name, content, encoding: 'base64', sha: Buffer.from(digest).toString('hex') };
      return { content: state.files[name] };
    },
  },
  'GET /repos/{owner}/{repo}/git/blobs/{sha}': { reply: () => ({ content: btoa('large'), encoding: 'base64' }) },
  'GET /repos/{owner}/{repo}/issues': {
    query: maybe('since', 'state', 'per_page', 'labels'),
    reply: () => state.issues,
  },
  'POST /repos/{owner}/{repo}/issues': {
    body: only({ title: string(), ...maybe('body'), labels: array(string()).optional() }),
    reply: ({ body }) =>
      state.issues[state.issues.push({ ...body, number: state.issues.length + 1, created_at: now() }) - 1],
  },
  'POST /repos/{owner}/{repo}/pulls/{number}/reviews': {
    body: only({ event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']), ...maybe('body') }),
    reply: echo,
  },
};

// From `@hubspot/api-client`.
const properties = z.record(string(), string());
const byEmail = { idProperty: z.literal('email') };
const missing = new Answer(404, { status: 'error', message: 'resource not found' });
const hubspot = {
  'GET /crm/v3/properties/{object}': { reply: () => ({ results: [{ name: 'email' }, { name: 'city' }] }) },
  'POST /crm/v3/objects/{object}/batch/read': {
    body: only({
      inputs: array(only({ id: string() })),
      properties: array(string()),
      propertiesWithHistory: array(string()),
    }),
    reply: () => ({ results: [{ id: '7', properties: { city: 'Riyadh', fax: null } }] }),
  },
  'GET /crm/v3/objects/contacts/{email}': {
    query: byEmail,
    reply: ({ params }) => state.contacts[params.email] ?? missing,
  },
  'PATCH /crm/v3/objects/contacts/{email}': {
    query: byEmail,
    body: only({ properties }),
    reply: ({ params }) => state.contacts[params.email] ?? missing,
  },
  'POST /crm/v3/objects/{object}': {
    body: only({
      properties,
      associations: array(
        only({
          to: only({ id: string() }),
          types: array(only({ associationCategory: z.literal('HUBSPOT_DEFINED'), associationTypeId: z.int() })),
        }),
      ).optional(),
    }),
    reply: ({ body: { properties } }) =>
      Object.assign(state.contacts, { [properties.email]: { id: '7', properties } })[properties.email],
  },
  'POST /crm/v3/objects/{object}/search': {
    body: only({
      filterGroups: array(
        only({ filters: array(only({ propertyName: string(), operator: string(), ...maybe('value') })) }),
      ),
      sorts: array(z.json()).optional(),
      properties: array(string()).optional(),
      limit: z.int().max(200),
      ...maybe('query', 'after'),
    }),
    reply: ({ body }) => ({
      results: [{ id: body.after ?? '1', properties: {} }],
      ...(!body.after && { paging: { next: { after: '2' } } }),
    }),
  },
};

// Not compared with the reference of Jira Cloud's REST API.
const jira = {
  'POST /rest/api/2/issue': {
    body: only({
      fields: z.looseObject({
        project: only(maybe('id', 'key')),
        issuetype: only(maybe('id', 'name')),
        summary: string(),
      }),
    }),
    reply: ({ body }) =>
      state.issues[state.issues.push({ key: 'OPS-1', fields: { ...body.fields, created: now() } }) - 1],
  },
  'GET /rest/api/2/search/jql': {
    query: maybe('jql', 'fields', 'maxResults'),
    reply: () => ({ issues: state.issues }),
  },
  'POST /rest/api/2/search/jql': {
    body: only({ jql: string(), fields: array(string()), maxResults: z.int(), ...maybe('expand', 'nextPageToken') }),
    reply: ({ body }) =>
      body.nextPageToken ? { issues: [{ key: 'B' }] } : { issues: [{ key: 'A' }], nextPageToken: 'n' },
  },
  'GET /rest/api/2/issue/{key}/transitions': {
    reply: () => ({ transitions: [{ id: '31', name: 'Finish', to: { id: '3', name: 'Done' } }] }),
  },
  'POST /rest/api/2/issue/{key}/transitions': {
    body: only({ transition: only({ id: string() }) }),
    reply: () => new Answer(204),
  },
  'POST /rest/api/3/issue/{key}/comment': {
    body: only({ body: only({ type: z.literal('doc'), version: z.literal(1), content: array(z.json()) }) }),
    reply: echo,
  },
};

// From the `stripe` package.
const stripe = {
  'POST /v1/customers': { body: only(maybe('name', 'email', 'metadata[order]', 'address[city]')), reply: echo },
  'GET /v1/customers': {
    query: maybe('limit', 'starting_after', 'email'),
    reply: ({ query }) => ({ data: [{ id: `${query.starting_after ?? 'cus'}_1` }], has_more: !query.starting_after }),
  },
};

// From the GraphQL over HTTP specification.
const graphql = {
  'POST /graphql': {
    body: z.union([
      string(),
      only({ query: string(), variables: z.object().loose(), operationName: string().nullable() }),
    ]),
    reply: () => ({ data: { ok: true } }),
  },
};

// From PostgREST's documents, and `@supabase/postgrest-js`.
const filters = maybe('and', 'or', 'name', 'limit', 'offset');
const supabase = {
  'GET /rest/v1/{table}': { query: filters, reply: ({ query }) => (query.offset ? [] : [{ id: 1 }]) },
  'PATCH /rest/v1/{table}': { query: filters, body: cells, reply: ({ body }) => [body] },
  'POST /rest/v1/{table}': {
    body: array(cells).refine((rows) => new Set(rows.map((row) => `${Object.keys(row).sort()}`)).size === 1),
    reply: ({ body, headers }) => (headers.prefer === 'return=representation' ? body : new Answer(201)),
  },
};

// But for Jotform's, these were not compared with the services' references.
const others = {
  'GET /form/{form}/submissions': {
    query: maybe('orderby', 'filter', 'limit', 'offset'),
    reply({ query: { filter = '{}', offset = 0, limit } }) {
      const since = JSON.parse(filter)['created_at:gt'] ?? '';
      return {
        responseCode: 200,
        content: state.records
          .filter((each) => each.created_at > since)
          .reverse()
          .slice(offset, Number(offset) + Number(limit)),
      };
    },
  },
  'GET /admin/api/{version}/orders.json': {
    query: maybe('limit', 'status', 'financial_status', 'created_at_min', 'page_info'),
    reply: ({ query, url }) =>
      new Answer(
        200,
        { orders: [query] },
        query.page_info ? {} : { link: `<${url.origin}${url.pathname}?page_info=2>; rel="next"` },
      ),
  },
  'PUT /admin/api/{version}/products/{id}.json': { body: only({ product: cells }), reply: echo },
  'GET /api/database/fields/table/{table}/': { reply: () => [{ id: 58, name: 'Title' }] },
  'PATCH /api/database/rows/table/{table}/{row}/': {
    query: { user_field_names: z.literal('true') },
    body: cells,
    reply: echo,
  },
  'GET /api/database/rows/table/{table}/': {
    query: maybe('user_field_names', 'size', 'filters', 'order_by'),
    reply: ({ query }) => ({ next: null, results: [query] }),
  },
  'POST /wp-json/wp/v2/posts': {
    body: only({ title: string(), author: z.int(), status: z.enum(['draft', 'publish']) }),
    reply: echo,
  },
  'GET /wp-json/wp/v2/posts': {
    query: maybe('status', 'context', 'orderby', 'order', 'per_page'),
    reply: () => [{ id: 9, title: { raw: 'News' }, modified_gmt: now().slice(0, 19) }],
  },
  'POST /1/cards': { body: only({ idList: string(), ...maybe('name', 'desc', 'due') }), reply: echo },
  'GET /1/lists/{list}/cards': {
    reply: () =>
      [1, Math.floor(Date.now() / 1000)].map((second, n) => ({
        id: second.toString(16).padStart(8, '0'),
        name: 'A',
        desc: '',
        n,
      })),
  },
  'GET /youtube/v3/videos': {
    query: maybe('part', 'id', 'maxResults'),
    reply: () => ({
      items: [{ snippet: { title: 'Old', description: 'Kept' }, status: { privacyStatus: 'unlisted' } }],
    }),
  },
  'PUT /youtube/v3/videos': {
    query: maybe('part'),
    body: only({ id: string(), snippet: cells, status: cells }),
    reply: echo,
  },
};

export const routes = {
  ...others,
  ...airtable,
  ...notion,
  ...github,
  ...hubspot,
  ...jira,
  ...stripe,
  ...graphql,
  ...supabase,
};
