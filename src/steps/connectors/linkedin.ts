// LinkedIn's Posts API. Few apps may read posts back, so one that gets no reply is held in doubt.

import { z } from 'zod';
import { text } from '../../workflow/fields.ts';
import { everywhere, optionIn } from '../../workflow/languages/language.ts';
import { defineConnector } from './define.ts';
import { type Call, operation } from './operation.ts';
import type { Fields } from './service.ts';
import { offByDefault, optionalText } from './values.ts';

/** LinkedIn cuts a post off at one of these, unless it is escaped. A `#` that begins a hashtag stays. */
const RESERVED = /[\\|{}@[\]()<>*_~]|#(?![\p{L}\p{N}])/gu;

async function upload(name: string, owner: string, headers: Fields, { api, file }: Call): Promise<string> {
  const picture = file(name);
  // A picture that no post shows is seen by nobody.
  const { value } = await api.send<{ value: { uploadUrl: string; image: string } }>({
    method: 'POST',
    path: '/rest/images',
    query: { action: 'initializeUpload' },
    headers,
    safety: 'repeatable',
    json: { initializeUploadRequest: { owner } },
  });
  await api.send({
    method: 'PUT',
    path: value.uploadUrl,
    safety: 'repeatable',
    reply: 'text',
    content: [picture],
    contentType: picture.mimeType,
  });
  return value.image;
}

const plain = (words: string): string => words.replace(RESERVED, '\\$&');

export const family = defineConnector({
  name: 'linkedin',
  title: 'LinkedIn',
  languageOf: optionIn('text', everywhere(plain), 'markup'),
  baseUrl: 'https://api.linkedin.com',
  credentials: ['oauth2', 'bearer'],
  headers: { 'x-restli-protocol-version': '2.0.0' },
  errors: { messages: ['message'] },
  operations: {
    post: operation({
      summary: 'Publishes a post, with a picture or a link if it has one.',
      safety: 'once',
      options: {
        author: text.describe('The id or URN of the person or the organisation.'),
        kind: z.enum(['person', 'organization']).default('person').describe('What an id in `author` names.'),
        text: text.describe('Up to 3,000 characters.'),
        markup: offByDefault.describe('Read mentions such as `@[Name](urn:li:person:1)` in the text.'),
        visibility: z.enum(['PUBLIC', 'CONNECTIONS']).default('PUBLIC').describe('Who sees it.'),
        file: optionalText.describe("The name of one of the item's files: the picture, or that of the link."),
        url: optionalText.describe('A link to show as a card.'),
        title: optionalText.describe('The title of the link or the picture.'),
        description: optionalText.describe("Shown under the link's title."),
        version: text.default('202605').describe("The month of LinkedIn's API. Each is served for about a year."),
      },
      async run(options, call) {
        const { kind, text, markup, visibility, file, url, title, description } = options;
        const author = options.author.startsWith('urn:') ? options.author : `urn:li:${kind}:${options.author}`;
        const headers = { 'linkedin-version': options.version };
        const image = file && (await upload(file, author, headers, call));
        const json = {
          author,
          visibility,
          lifecycleState: 'PUBLISHED',
          commentary: markup ? text : plain(text),
          distribution: { feedDistribution: 'MAIN_FEED', targetEntities: [], thirdPartyDistributionChannels: [] },
          content: url
            ? { article: { source: url, title: title ?? url, description, thumbnail: image } }
            : image && { media: { id: image, title } },
        };
        const reply = await call.api.exchange({ method: 'POST', path: '/rest/posts', headers, json });
        return { urn: reply.headers['x-restli-id'] };
      },
    }),
  },
});
