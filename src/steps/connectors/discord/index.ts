import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { PATH_SECRET } from '../../../workflow/secrets.ts';
import type { Family } from '../../families.ts';
import { askOperation } from '../ask.ts';
import type { Client } from '../client.ts';
import { defineConnector } from '../define.ts';
import { count, limit, operation } from '../operation.ts';
import { ACTION_KEY, type Fields, GONE_IS_DONE, path, type Service } from '../service.ts';
import { offByDefault, optionalText, succeeded, textList } from '../values.ts';
import { languageOf, messageBody, messageOptions, reading, wordsOf } from './message.ts';

const DISCORD: Service = {
  name: 'discord',
  title: 'Discord',
  baseUrl: 'https://discord.com/api/v10',
  credentials: ['header'],
  // Discord turns away a client that does not name itself in this form.
  headers: { 'user-agent': 'DiscordBot (masar, 1)' },
  errors: {
    messages: ['message', 'errors.content._errors.0.message'],
    rules: [{ status: [429], means: 'temporary', pauseField: 'retry_after' }],
  },
};

/** For a few minutes, Discord makes no second message with the same nonce. */
const NONCE = { nonce: ACTION_KEY, enforce_nonce: true };

const idAt = (place: number, description: string) =>
  text
    .transform((given) => /\/channels\/(.*)/.exec(given)?.[1]?.split('/')[place] ?? given.trim())
    .describe(description);
const server = idAt(0, "The server's id or link.");
const channel = idAt(1, "The channel's id or link.");
const message = idAt(2, "The message's id or link.");
const user = text.describe("The person's id.");
const recipient = {
  channel: channel.optional(),
  user: user.optional().describe("A person's id, for a direct message."),
};
const brief = offByDefault.describe('Give only the main fields.');
const settings = jsonObject.optional().describe("More fields of Discord's channel, such as `topic` or `parent_id`.");

async function messagesPath(api: Client, { channel, user }: Values<typeof recipient>): Promise<string> {
  if (user === undefined) return path`/channels/${channel ?? ''}/messages`;
  const json = { recipient_id: user };
  const { id } = await api.send({ method: 'POST', path: '/users/@me/channels', json, safety: 'repeatable' });
  return path`/channels/${String(id)}/messages`;
}

function shown(whole: JsonObject, options: { brief: boolean }): Fields {
  const { id, channel_id, author, content, timestamp, type } = whole;
  return options.brief ? { id, channel_id, author, content, timestamp, type } : whole;
}

const webhook = defineConnector({
  ...DISCORD,
  languageOf,
  credentials: ['path', 'custom'],
  anonymous: true,
  operations: {
    post: operation({
      summary: "Posts a message through a channel's webhook. The credential's token is `ID/TOKEN`, the end of its URL.",
      safety: 'once',
      options: {
        url: optionalText.describe("The webhook's URL, where the credential does not hold all of it."),
        ...messageOptions,
        username: optionalText.describe("A name to show in place of the webhook's."),
        iconUrl: optionalText.describe("A picture to show in place of the webhook's."),
        brief: offByDefault.describe('Give only `success`, in place of the message.'),
      },
      request(options, call) {
        if (!options.url && !call.context.written.credential)
          throw new MasarError('bad-option', 'give the credential of the webhook', { field: 'credential' });
        return {
          ...messageBody(options, { username: options.username, avatar_url: options.iconUrl }, call),
          path: options.url ?? `/webhooks/${PATH_SECRET}`,
          // Without it, Discord does not report a message that it failed to save.
          query: { wait: true },
        };
      },
      output: (body: JsonObject, { brief }) => (brief ? succeeded() : body),
    }),
  },
});

const bot = defineConnector({
  ...DISCORD,
  languageOf,
  operations: {
    send: operation({
      summary: 'Sends a message as a bot.',
      safety: 'once',
      options: {
        ...recipient,
        ...messageOptions,
        replyTo: optionalText.describe('The id of the message that it answers.'),
      },
      async run(options, call) {
        const own = { ...NONCE, message_reference: options.replyTo && { message_id: options.replyTo } };
        const body = messageBody(options, own, call);
        return call.api.send({ ...body, path: await messagesPath(call.api, options) });
      },
    }),
    ask: askOperation({
      options: { ...recipient, ...reading },
      assignees: ({ channel, user }) => [`discord:${user ?? channel}`],
      async tell({ url }, options, { api }) {
        const components = [{ type: 1, components: [{ type: 2, style: 5, label: options.linkLabel, url }] }];
        const { content: description, allowed_mentions } = wordsOf(options.message || options.title, options);
        // An embed holds twice as much as a message, but nothing in it notifies anyone.
        const words = String(description).length > 2000 ? { embeds: [{ description }] } : { content: description };
        const json = { ...words, allowed_mentions, components, ...NONCE };
        return api.send({ method: 'POST', path: await messagesPath(api, options), json });
      },
    }),
    'get-message': operation({
      summary: 'Gets a message.',
      safety: 'read',
      options: { channel, message, brief },
      request: ({ channel, message }) => ({ path: path`/channels/${channel}/messages/${message}` }),
      output: shown,
    }),
    history: operation({
      summary: 'Lists the messages of a channel, newest first.',
      safety: 'read',
      options: { channel, brief },
      request: ({ channel }) => ({ path: path`/channels/${channel}/messages` }),
      list: { items: '', paging: { after: ['id', 'before'], size: ['limit', 100] } },
      output: shown,
    }),
    delete: operation({
      summary: 'Deletes a message.',
      safety: 'repeatable',
      options: { channel, message },
      request: ({ channel, message }) => ({
        method: 'DELETE',
        path: path`/channels/${channel}/messages/${message}`,
        ...GONE_IS_DONE,
      }),
      output: succeeded,
    }),
    react: operation({
      summary: 'Adds a reaction to a message.',
      safety: 'repeatable',
      options: { channel, message, emoji: text.describe("The emoji itself, or `name:id` for a server's own.") },
      request: ({ channel, message, emoji }) => ({
        method: 'PUT',
        path: path`/channels/${channel}/messages/${message}/reactions/${emoji}/@me`,
      }),
      output: succeeded,
    }),
    'get-channel': operation({
      summary: 'Gets a channel.',
      safety: 'read',
      options: { channel },
      request: ({ channel }) => ({ path: path`/channels/${channel}` }),
    }),
    'list-channels': operation({
      summary: 'Lists the channels of a server.',
      safety: 'read',
      options: {
        server,
        kinds: z.array(count).default([]).describe('0 for text, 2 for voice, 4 for categories.'),
        limit,
      },
      request: ({ server }) => ({ path: path`/guilds/${server}/channels` }),
      output: (all: { type: number }[], { kinds, limit }) =>
        all.filter(({ type }) => kinds.length === 0 || kinds.includes(type)).slice(0, limit),
    }),
    'create-channel': operation({
      summary: 'Makes a channel.',
      safety: 'once',
      options: {
        server,
        title: text.describe('Its name.'),
        kind: count.default(0).describe('0 for text, 2 for voice, 4 for a category.'),
        fields: settings,
      },
      request: ({ server, title, kind, fields }) => ({
        method: 'POST',
        path: path`/guilds/${server}/channels`,
        json: { ...fields, name: title, type: kind },
      }),
    }),
    'update-channel': operation({
      summary: 'Changes a channel.',
      safety: 'repeatable',
      options: { channel, title: optionalText.describe('Its new name.'), fields: settings },
      request: ({ channel, title, fields }) => ({
        method: 'PATCH',
        path: path`/channels/${channel}`,
        json: { ...fields, name: title },
      }),
    }),
    'delete-channel': operation({
      summary: 'Deletes a channel.',
      safety: 'repeatable',
      options: { channel },
      request: ({ channel }) => ({ method: 'DELETE', path: path`/channels/${channel}`, ...GONE_IS_DONE }),
    }),
    'list-members': operation({
      summary: 'Lists the members of a server.',
      safety: 'read',
      options: { server, startAfter: optionalText.describe("A person's id to start after."), brief },
      request: ({ server, startAfter }) => ({ path: path`/guilds/${server}/members`, query: { after: startAfter } }),
      list: { items: '', paging: { after: ['user.id', 'after'], size: ['limit', 1000] } },
      output: (member: JsonObject, { brief }) =>
        brief ? { user: member.user, roles: member.roles, permissions: member.permissions } : member,
    }),
    'set-roles': operation({
      summary: 'Gives roles to a member, or takes them away.',
      safety: 'repeatable',
      options: {
        server,
        user,
        roles: textList.describe('Their ids.'),
        remove: offByDefault.describe('Take them away.'),
      },
      async run({ server, user, roles, remove }, { api }) {
        const method = remove ? 'DELETE' : 'PUT';
        for (const role of roles)
          await api.send({ method, path: path`/guilds/${server}/members/${user}/roles/${role}` });
        return succeeded();
      },
    }),
  },
});

export const family: Family = { ...bot, steps: [...webhook.steps, ...bot.steps] };
