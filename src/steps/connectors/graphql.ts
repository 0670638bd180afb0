import { z } from 'zod';
import { HTTP_KINDS } from '../../credentials/kinds/index.ts';
import type { ReplyRule } from '../../outbound/http-dialect.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { jsonLanguage } from '../../workflow/languages/index.ts';
import { mapOf } from '../http/fields.ts';
import { requestOptions } from '../http/options.ts';
import { boundValues, checkQuotes, filled, SYNTAX, searchLanguage } from './bound.ts';
import { defineConnector } from './define.ts';
import { type Operation, operation } from './operation.ts';
import type { Request } from './service.ts';

const options = {
  url: z.string().describe("The endpoint. One that starts with `/` is added to the credential's `baseUrl`."),
  query: text.describe('The document. Put data in `variables`, or write a `?` for each of `values`.'),
  variables: jsonValue
    .optional()
    .describe('A value for each variable. As JSON text, it may have a `?` for each of `variableValues`.'),
  values: boundValues,
  variableValues: boundValues,
  operationName: text.optional().describe('Which operation to run, where the document has several.'),
  headers: requestOptions.shape.headers.describe('More headers, by name.'),
  send: z
    .enum(['json', 'graphql', 'get'])
    .default('json')
    .describe('`graphql` sends the document alone as the body, and `get` sends all in the address.'),
  partial: z.boolean().default(false).describe('Go on with a reply that has `errors` beside its `data`.'),
  into: z.string().optional().describe('Put the reply in this field of the item.'),
};

/** Shopify and GitHub answer 200 to a request that is over their limit. */
const LIMITS: ReplyRule[] = [
  {
    field: 'errors.0.extensions.code',
    is: ['THROTTLED', 'RATE_LIMITED', 'RATELIMITED'],
    means: 'temporary',
    pauseSeconds: 2,
  },
  {
    field: 'errors.0.type',
    is: ['RATE_LIMITED', 'RATE_LIMIT'],
    means: 'temporary',
    pauseUntilHeader: 'x-ratelimit-reset',
    pauseSeconds: 60,
  },
];
/** With data, or an error at a field, the server has begun the work, and may have done some of it. */
const BEGUN: ReplyRule[] = [
  { status: [200], field: 'data', means: 'done' },
  { status: [200], field: 'errors.0.path', means: 'done' },
];
const REFUSED: ReplyRule = { status: [200], field: 'errors.0', means: 'permanent' };

export const family = defineConnector({
  name: 'graphql',
  title: 'GraphQL',
  credentials: HTTP_KINDS,
  anonymous: true,
  headers: { Accept: 'application/json' },
  errors: { messages: ['errors.0.message'] },
  languageOf: (field) => ({ query: searchLanguage, variables: jsonLanguage })[field],
  operations: {
    query: sending('Runs a query.', 'read'),
    mutate: sending('Runs a mutation.', 'once'),
  },
});

function mutates(document: string): boolean {
  return /(^|\})[\s,]*mutation\b/.test(document.replace(SYNTAX.graphql, ''));
}

function sending(summary: string, safety: 'read' | 'once'): Operation {
  return operation({
    summary,
    safety,
    options,
    check: ({ query, variables }) => [
      ...checkQuotes('query', query, SYNTAX.graphql),
      ...checkQuotes('variables', variables, SYNTAX.json),
    ],
    request({ url, values, variableValues, operationName, headers, send, partial, ...given }): Request {
      const query = filled(given.query, values, SYNTAX.graphql);
      if (safety === 'read' && mutates(query))
        throw new MasarError('bad-option', 'this is a mutation; use graphql.mutate', { field: 'query' });
      const variables = mapOf(
        typeof given.variables === 'string' ? filled(given.variables, variableValues, SYNTAX.json) : given.variables,
        'variables',
      );
      const ways: Record<typeof send, Partial<Request>> = {
        json: { method: 'POST', json: { query, variables, operationName: operationName || null } },
        graphql: { method: 'POST', content: [query], contentType: 'application/graphql' },
        get: { query: { query, operationName, variables: given.variables && JSON.stringify(variables) } },
      };
      const rules =
        safety === 'read' ? [...LIMITS, ...(partial ? BEGUN : []), REFUSED] : [...BEGUN, ...LIMITS, REFUSED];
      return { path: url, headers: mapOf(headers, 'headers'), safety, rules, ...ways[send] };
    },
    output(reply: JsonObject & { errors?: { message: string }[] }, { partial, into }) {
      if (reply.errors?.length && !partial)
        throw new MasarError(
          'bad-reply',
          `the mutation may have been applied in part: ${reply.errors.map(({ message }) => message).join('; ')}`,
        );
      return into ? { [into]: reply } : reply;
    },
  });
}
