// Version 2 of the API of X, formerly Twitter.

import { z } from 'zod';
import type { ReplyRule } from '../../outbound/http-dialect.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { everywhere, optionIn } from '../../workflow/languages/language.ts';
import { unheard } from '../../workflow/languages/markup.ts';
import type { Client } from './client.ts';
import { dateIn, dateValue } from './dates.ts';
import { defineConnector } from './define.ts';
import { limit, type Operation, operation } from './operation.ts';
import { path, type Request } from './service.ts';
import { optionalText, textList } from './values.ts';

const post = text
  .transform((given) => /\/status\/(\d+)/.exec(given)?.[1] ?? given.trim())
  .describe("The post's id or link.");
const user = text.describe("A person's id, or `@name`.");
const media = textList.default([]).describe('The ids of pictures or videos that X already has.');

async function dataOf(api: Client, request: Request): Promise<JsonObject> {
  const { data } = await api.send<{ data?: JsonObject }>({ sample: () => ({ data: { id: '1' } }), ...request });
  if (data) return data;
  throw new MasarError('bad-reply', 'X answered with success, but with no `data`');
}

function userRequest(who: string | undefined): Request {
  if (who === undefined) return { path: '/2/users/me' };
  return { path: /^\d+$/.test(who) ? path`/2/users/${who}` : path`/2/users/by/username/${who.replace(/^@+/, '')}` };
}

const REPOSTED: Request['rules'] = [
  { status: [400], field: 'errors.0.message', includes: 'already retweeted', afterDoubt: true, means: 'done' },
];

/** The usual header then still names the end of the quarter of an hour. */
function dailyCap(of: 'user' | 'app'): ReplyRule {
  const cap = `x-${of}-limit-24hour`;
  return { status: [429], header: `${cap}-remaining`, is: ['0'], means: 'temporary', pauseUntilHeader: `${cap}-reset` };
}

function marking(summary: string, list: string): Operation {
  return operation({
    summary,
    safety: 'repeatable',
    options: { post },
    async run({ post }, { api }) {
      const { id } = await dataOf(api, userRequest(undefined));
      const request = { path: path`/2/users/${String(id)}/${list}`, json: { tweet_id: post }, rules: REPOSTED };
      return (await api.send({ method: 'POST', ...request })).data ?? { retweeted: true };
    },
  });
}

export const family = defineConnector({
  name: 'x',
  title: 'X (Twitter)',
  baseUrl: 'https://api.x.com',
  credentials: ['oauth2', 'bearer'],
  arrays: 'comma',
  errors: {
    messages: ['detail', 'errors.0.detail', 'errors.0.message'],
    rules: [
      { field: 'title', is: ['UsageCapExceeded'], means: 'permanent' },
      dailyCap('user'),
      dailyCap('app'),
      { status: [429], means: 'temporary', pauseUntilHeader: 'x-rate-limit-reset' },
      // A 200 with errors has failed only if it has no data.
      { status: [200], field: 'data', means: 'done' },
      { status: [200], field: 'errors', means: 'permanent' },
    ],
  },
  languageOf: optionIn('text', everywhere(unheard)),
  operations: {
    post: operation({
      summary: 'Publishes a post.',
      safety: 'once',
      options: {
        text: text.describe('What it says.'),
        replyTo: post.optional().describe('The post that it answers.'),
        quote: post.optional().describe('The post that it quotes.'),
        media,
        place: optionalText.describe('The id of a place.'),
      },
      run: ({ text, replyTo, quote, media, place }, { api }) =>
        dataOf(api, {
          method: 'POST',
          path: '/2/tweets',
          json: {
            text,
            quote_tweet_id: quote || undefined,
            geo: place && { place_id: place },
            reply: replyTo ? { in_reply_to_tweet_id: replyTo } : undefined,
            media: media.length > 0 ? { media_ids: media } : undefined,
          },
        }),
    }),
    delete: operation({
      summary: 'Deletes a post.',
      safety: 'repeatable',
      options: { post },
      run: ({ post }, { api }) => dataOf(api, { method: 'DELETE', path: path`/2/tweets/${post}` }),
    }),
    like: marking('Likes a post.', 'likes'),
    repost: marking('Reposts a post.', 'retweets'),
    search: operation({
      summary: 'Finds posts of the last seven days.',
      safety: 'read',
      narrowedBy: ['since', 'until'],
      options: {
        query: text.describe("In X's search language."),
        order: z.enum(['recency', 'relevancy']).optional().describe('Which come first.'),
        since: dateValue.optional().describe('A date.'),
        until: dateValue.optional().describe('A date.'),
        select: textList.optional().describe('More fields to give, such as `created_at`.'),
        limit,
      },
      run({ query, order, since, until, select, limit }, { api, context }) {
        const [start_time, end_time] = [since, until].map((given) =>
          given ? dateIn(given, context.workflow.timezone).toUTC().toISO() : undefined,
        );
        // X refuses a page of fewer than ten.
        const max_results = Math.min(100, Math.max(10, limit ?? 100));
        const request = {
          path: '/2/tweets/search/recent',
          query: {
            query,
            sort_order: order,
            start_time,
            end_time,
            max_results,
            'tweet.fields': select?.join() || undefined,
          },
        };
        return api.list(request, { items: 'data', limit, paging: { cursor: ['meta.next_token', 'next_token'] } });
      },
    }),
    'get-user': operation({
      summary: "Gets a person, or with no `user` the credential's own.",
      safety: 'read',
      narrowedBy: ['user'],
      options: { user: user.optional() },
      run: ({ user }, { api }) => dataOf(api, userRequest(user)),
    }),
    send: operation({
      summary: 'Sends a direct message.',
      safety: 'once',
      options: { user, text: text.describe('The message.'), media },
      async run({ user, text, media }, { api }) {
        const id = /^\d+$/.test(user) ? user : String((await dataOf(api, userRequest(user))).id);
        const json = { text, attachments: media.length > 0 ? media.map((media_id) => ({ media_id })) : undefined };
        return dataOf(api, { method: 'POST', path: path`/2/dm_conversations/with/${id}/messages`, json });
      },
    }),
  },
});
