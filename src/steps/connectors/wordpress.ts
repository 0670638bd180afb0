import { z } from 'zod';
import { jsonObject, text } from '../../workflow/fields.ts';
import { htmlLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { defineConnector } from './define.ts';
import { operation } from './operation.ts';
import { amongNewest } from './records.ts';
import { GONE_IS_DONE, path } from './service.ts';

type Post = { modified_gmt: string; title: { raw: string } };

const resource = text.default('posts').describe('Such as `posts`, `pages`, `categories` or a type of your own.');
const record = text.describe('Its id.');
const values = jsonObject.describe(
  "Its fields, by WordPress's names, such as `title`, `content` and `status`. A new post is a draft.",
);
const filters = jsonObject.default({}).describe("WordPress's own, such as `search`, `status` or `context`.");
const allOf = (resource: string): string => path`/wp-json/wp/v2/${resource}`;
const oneOf = (options: { resource: string; record: string }): string =>
  allOf(options.resource) + path`/${options.record}`;

export const family = defineConnector({
  name: 'wordpress',
  title: 'WordPress',
  languageOf: optionIn('values.content', htmlLanguage),
  credentials: ['basic', 'bearer'],
  arrays: 'comma',
  errors: { messages: ['code', 'message'] },
  paging: { link: true, size: ['per_page', 100] },
  operations: {
    create: operation({
      summary: 'Makes a post, page or other object.',
      safety: 'once',
      looksUp: true,
      options: { resource, values },
      request({ resource, values }, call) {
        const newest = {
          path: allOf(resource),
          query: { status: 'any', context: 'edit', orderby: 'id', order: 'desc', per_page: 20 },
        };
        const verify = amongNewest<Post>(call, () => newest, {
          madeAt: (post) => `${post.modified_gmt}Z`,
          isSame: (post) => Boolean(values.title) && post.title?.raw === values.title,
        });
        return { method: 'POST', path: allOf(resource), json: values, verify };
      },
    }),

    update: operation({
      summary: 'Changes the given fields of a post, page or other object.',
      safety: 'repeatable',
      options: { resource, record, values },
      request: (options) => ({ method: 'POST', path: oneOf(options), json: options.values }),
    }),

    get: operation({
      summary: 'Reads a post, page or other object.',
      safety: 'read',
      options: { resource, record, filters },
      request: (options) => ({ path: oneOf(options), query: options.filters }),
    }),

    list: operation({
      summary: 'Lists posts, pages or other objects.',
      safety: 'read',
      narrowedBy: ['filters'],
      options: { resource, filters },
      request: ({ resource, filters }) => ({ path: allOf(resource), query: filters }),
      list: { items: '' },
    }),

    delete: operation({
      summary: 'Moves a post or page to the bin.',
      safety: 'repeatable',
      options: { resource, record, force: z.boolean().default(false).describe('Delete it for good.') },
      request: (options) => ({
        method: 'DELETE',
        path: oneOf(options),
        query: { force: options.force },
        ...GONE_IS_DONE,
      }),
    }),
  },
});
