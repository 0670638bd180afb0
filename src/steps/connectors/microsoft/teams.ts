// A message in Teams cannot carry a hidden key, so a send that gets no reply is held in doubt.

import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { text, type Values } from '../../../workflow/fields.ts';
import { htmlLanguage } from '../../../workflow/languages/index.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { askOperation } from '../ask.ts';
import { dateIn, dateValue } from '../dates.ts';
import { defineConnector } from '../define.ts';
import { count, operation } from '../operation.ts';
import { path, type Request } from '../service.ts';
import { offByDefault, optionalText } from '../values.ts';
import { pageOf } from './compose.ts';
import { TEAMS, VALUES } from './service.ts';

const team = text.describe("The team's id.");
const channel = text.describe("The channel's id.");

const place = {
  team: team.optional(),
  channel: channel.optional(),
  chat: optionalText.describe("A chat's id, in place of `team` and `channel`."),
  thread: optionalText.describe('In a channel, the id of the message that begins a thread.'),
};
type Place = Values<typeof place>;

function messagesIn({ team, channel, chat, thread }: Place): string {
  if (chat) return path`/v1.0/chats/${chat}/messages`;
  if (!team || !channel)
    throw new MasarError('bad-option', 'give `team` and `channel`, or `chat`', { field: 'channel' });
  return path`/v1.0/teams/${team}/channels/${channel}/messages` + (thread ? path`/${thread}/replies` : '');
}

function post(where: Place, content: string, isHtml: boolean): Request {
  return {
    method: 'POST',
    path: messagesIn(where),
    json: { body: { contentType: isHtml ? 'html' : 'text', content } },
  };
}

export const family = defineConnector({
  ...TEAMS,
  languageOf: optionIn('text', htmlLanguage, 'html'),
  operations: {
    send: operation({
      summary: 'Posts a message in a channel or a chat.',
      safety: 'once',
      options: { ...place, text: text.describe('The message.'), html: offByDefault.describe('The message is HTML.') },
      request: (options) => post(options, options.text, options.html),
    }),
    ask: askOperation({
      options: place,
      assignees: ({ chat, channel }) => [`teams:${chat ?? channel}`],
      tell: ({ url }, options, { api }) => api.send(post(options, pageOf(url, options), true)),
    }),
    'get-message': operation({
      summary: 'Gets a message.',
      safety: 'read',
      options: { ...place, message: text.describe("The message's id.") },
      request: (options) => ({ path: messagesIn(options) + path`/${options.message}` }),
    }),
    history: operation({
      summary: 'Lists the messages of a channel, a thread or a chat.',
      safety: 'read',
      narrowedBy: ['thread'],
      options: place,
      request: (options) => ({ path: messagesIn(options) }),
      list: VALUES,
    }),
    'get-channel': operation({
      summary: 'Gets a channel.',
      safety: 'read',
      options: { team, channel },
      request: ({ team, channel }) => ({ path: path`/v1.0/teams/${team}/channels/${channel}` }),
    }),
    'list-channels': operation({
      summary: 'Lists the channels of a team.',
      safety: 'read',
      options: { team },
      request: ({ team }) => ({ path: path`/v1.0/teams/${team}/channels` }),
      // This list refuses `$top`.
      list: { ...VALUES, paging: { link: '@odata.nextLink' } },
    }),
    'create-channel': operation({
      summary: 'Makes a channel.',
      safety: 'once',
      options: {
        team,
        title: text.describe('Its name.'),
        description: optionalText.describe('What it is for.'),
        kind: z.enum(['standard', 'private']).default('standard').describe('Who sees it.'),
      },
      request: ({ team, title, description, kind }) => ({
        method: 'POST',
        path: path`/v1.0/teams/${team}/channels`,
        json: { displayName: title, description, membershipType: kind },
      }),
    }),
    'create-task': operation({
      summary: 'Makes a task in Planner.',
      safety: 'once',
      options: {
        plan: text.describe("The plan's id."),
        bucket: optionalText.describe("The bucket's id."),
        title: text.describe('What is to be done.'),
        user: optionalText.describe('The id of the person who is to do it.'),
        due: dateValue.optional().describe('A date.'),
        percentDone: count.optional().describe('From 0 to 100.'),
      },
      request: ({ plan, bucket, title, user, due, percentDone }, { context }) => ({
        method: 'POST',
        path: '/v1.0/planner/tasks',
        json: {
          planId: plan,
          bucketId: bucket,
          title,
          percentComplete: percentDone,
          dueDateTime: due ? dateIn(due, context.workflow.timezone).toISO() : undefined,
          assignments: user && { [user]: { '@odata.type': '#microsoft.graph.plannerAssignment', orderHint: ' !' } },
        },
      }),
    }),
  },
});
