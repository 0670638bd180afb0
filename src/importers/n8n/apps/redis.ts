import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { appTranslator, asTextOf, codeOf, either, type Operations, required } from './app.ts';

const expiry = (node: NodeReader): Json | undefined => either(node, 'expire', false, `${node.value('ttl', 60)}s`);
const endOf = (node: NodeReader): Json | undefined => either(node, 'tail', false, 'tail', 'head');
const named = (node: NodeReader): Options => ({
  field: node.value('propertyName', 'propertyName'),
  literalNames: either(node, 'options.dotNotation', true, undefined, true),
});
/** The result is named after its key. */
const keyed = (key: Json): Options => ({ key, field: asTextOf(key), literalNames: true });

const operations: Operations = {
  info: () => ({ type: 'info' }),
  get: (node) => ({ type: 'get', key: required(node, 'key'), ...named(node) }),
  set(node) {
    const as = node.pick('keyType', { automatic: 'auto', string: 'string', hash: 'hash', list: 'list', sets: 'set' });
    const given = node.value('value', '');
    // Names and values in turn, with spaces between them.
    const pairs = `String(${codeOf(given)}).split(' ').flatMap((word, at, all) => at % 2 ? [] : [[word, all[at + 1]]])`;
    const value = as === 'hash' && !node.flag('valueIsJSON', true) ? `{{ Object.fromEntries(${pairs}) }}` : given;
    return { type: 'set', key: required(node, 'key'), value, as, expire: expiry(node) };
  },
  delete: (node) => ({ type: 'delete', key: required(node, 'key') }),
  incr: (node) => ({ type: 'increment', ...keyed(required(node, 'key')), expire: expiry(node) }),
  keys: (node) => ({ type: 'keys', pattern: required(node, 'keyPattern'), withValues: node.value('getValues', true) }),
  llen: (node) => ({ type: 'length', ...keyed(required(node, 'list')) }),
  push: (node) => ({
    type: 'push',
    key: required(node, 'list'),
    value: node.value('messageData', ''),
    end: endOf(node),
  }),
  pop: (node) => ({ type: 'pop', key: required(node, 'list'), end: endOf(node), ...named(node) }),
  publish: (node) => ({ type: 'publish', channel: required(node, 'channel'), message: node.value('messageData', '') }),
};

const stale = [
  ...['key', 'keyType', 'value', 'valueIsJSON', 'expire', 'ttl', 'keyPattern', 'getValues'],
  ...['list', 'tail', 'channel', 'messageData', 'propertyName', 'options.dotNotation'],
];

export const translators = [
  appTranslator(
    { node: 'redis', versions: [1], family: 'redis', credentials: { login: 'redis' }, stale },
    'step',
    (node) => node.pick('operation', operations)(node),
  ),
];
