import { SYNTAX } from '../../../steps/connectors/bound.ts';
import { credentialOf } from '../options.ts';
import type { Translator } from '../translator.ts';
import { optional, required } from './app.ts';
import { bound } from './bound.ts';
import { mapAt } from './records.ts';

const CREDENTIALS = {
  none: undefined,
  basicAuth: 'httpBasicAuth',
  customAuth: 'httpCustomAuth',
  headerAuth: 'httpHeaderAuth',
  queryAuth: 'httpQueryAuth',
  oAuth2: 'oAuth2Api',
};
/** A document that begins otherwise may be computed, and is then treated as a mutation. */
const BEGINS_AS_QUERY = /^(\s|#.*\n)*(query\b|fragment\b|\{(?!\{))/;

export const translators: Translator[] = [
  {
    nodeType: 'n8n-nodes-base.graphql',
    versions: [1, 1.1],
    kind: 'step',
    families: ['graphql'],
    translate(node) {
      node.ignore('variables', 'operationName', 'dataPropertyName');
      if (node.flag('allowUnauthorizedCerts')) node.lacks('accepting any certificate');
      const query = String(required(node, 'query'));
      const format = node.choice('requestFormat', node.version === 1 ? ['graphql', 'json'] : ['json', 'graphql']);
      const send = node.pick('requestMethod', { POST: format as string, GET: 'get' });
      const { variables, values } = bound(
        node,
        send === 'json' ? optional(node, 'variables') : undefined,
        'variables',
        SYNTAX.json,
      );
      return {
        type: BEGINS_AS_QUERY.test(query) && !/\bmutation\b/.test(query) ? 'graphql.query' : 'graphql.mutate',
        credential: credentialOf(
          node,
          node.pick('authentication', { ...CREDENTIALS, predefinedCredentialType: node.raw('nodeCredentialType') }),
        ),
        url: required(node, 'endpoint'),
        ...bound(node, query, 'query', SYNTAX.graphql),
        variables,
        variableValues: values,
        operationName: send === 'json' ? optional(node, 'operationName') : undefined,
        headers: mapAt(node, 'headerParametersUi.parameter', 'name', 'value'),
        send,
        into: node.pick('responseFormat', { json: undefined, string: node.value('dataPropertyName', 'data') }),
      };
    },
  },
];
