import { MasarError } from '../../../workflow/error.ts';
import { text, type Values } from '../../../workflow/fields.ts';
import { pairsOf } from '../../http/fields.ts';
import { languageOfPairs } from '../../http/languages.ts';
import { defineConnector } from '../define.ts';
import { operation } from '../operation.ts';
import type { Request } from '../service.ts';
import { optionalText, structure, textList } from '../values.ts';
import { META } from './service.ts';

const target = {
  node: text.describe('The id of a page, a post or another object, or `me`.'),
  edge: optionalText.describe('A list that belongs to it, such as `feed` or `media`.'),
  version: optionalText.describe("Such as `v23.0`. Default: the app's."),
  parameters: structure.describe('Names with their values.'),
  moreParameters: structure.describe('More of them, which `parameters` overrules.'),
};

function requestTo(options: Values<typeof target>): Request {
  const { node, edge, version } = options;
  if (/(^|[/\\])(\.|%2e){1,2}($|[/\\?#])/i.test(`${node.trim()}/${edge?.trim()}`))
    throw new MasarError('bad-option', 'dots would lead to another object', { field: 'node' });
  const pairs = (['moreParameters', 'parameters'] as const).flatMap((name) => pairsOf(options[name], name));
  // The Graph API takes lists and objects as JSON text.
  const query = Object.fromEntries(
    pairs.map(([name, value]) => [name, value && typeof value === 'object' ? JSON.stringify(value) : value]),
  );
  return {
    path: `/${[version, node.trim(), edge?.trim()].filter(Boolean).join('/')}`,
    query,
    // A page's own token, fetched by an earlier step, takes the place of the credential's.
    unsigned: Boolean(query.access_token),
  };
}

export const family = defineConnector({
  ...META,
  name: 'facebook',
  languageOf: (field, written) => (/^(moreP|p)arameters$/.test(field) ? languageOfPairs(written[field]) : undefined),
  title: 'Facebook Graph',
  operations: {
    get: operation({
      summary: 'Reads an object of Facebook or Instagram, or one page of a list.',
      safety: 'read',
      options: { ...target, select: textList.default([]).describe('The fields to give.') },
      request(options) {
        const request = requestTo(options);
        return { ...request, query: { fields: options.select.join() || undefined, ...request.query } };
      },
    }),
    post: operation({
      summary: 'Publishes or changes something on Facebook or Instagram.',
      safety: 'once',
      options: { ...target, file: optionalText.describe("The name of one of the item's files, to upload.") },
      neverEmpty: ['edge'],
      request: (options) => ({
        ...requestTo(options),
        method: 'POST',
        multipart: options.file ? [{ name: 'source', file: options.file }] : undefined,
      }),
    }),
    delete: operation({
      summary: 'Deletes something on Facebook or Instagram.',
      // What is gone gets the same error as what may not be touched.
      safety: 'once',
      options: target,
      neverEmpty: ['edge'],
      request: (options) => ({ ...requestTo(options), method: 'DELETE' }),
    }),
  },
});
