import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appTranslator, limitOf, type Operations, optional, renamed, required, same, type Translate } from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

/** n8n hands the text to Discord as it is. */
const AS_WRITTEN = { markup: true, mentions: true };
const FLAGS: Record<string, number> = { SUPPRESS_EMBEDS: 4, SUPPRESS_NOTIFICATIONS: 4096 };
const EMBED = same('title', 'description', 'url', 'author', 'color', 'timestamp', 'image', 'thumbnail', 'video');
const CHANNEL = {
  categoryId: 'parent_id',
  ...same('nsfw', 'bitrate', 'position', 'rate_limit_per_user', 'topic', 'user_limit'),
};

const channelOf = (node: NodeReader): Options => ({ channel: required(node, 'channelId') });
const serverOf = (node: NodeReader): Options => ({ server: required(node, 'guildId') });
const messageOf = (node: NodeReader): Options => ({ ...channelOf(node), message: required(node, 'messageId') });
const briefOf = (node: NodeReader): Options => ({ brief: node.value('options.simplify') });
const recipientOf = (node: NodeReader): Options =>
  node.choice('sendTo', ['channel', 'user']) === 'user' ? { user: required(node, 'userId') } : channelOf(node);

const roles =
  (remove: boolean): Translate =>
  (node) => ({
    type: 'set-roles',
    ...serverOf(node),
    user: required(node, 'userId'),
    roles: required(node, 'role'),
    remove,
  });

const RESOURCES: Record<string, Operations> = {
  channel: {
    create: (node) => ({
      type: 'create-channel',
      ...serverOf(node),
      title: required(node, 'name'),
      kind: node.value('type'),
      fields: unlessEmpty(renamed(node, 'options', CHANNEL)),
    }),
    update: (node) => ({
      type: 'update-channel',
      ...channelOf(node),
      title: optional(node, 'name'),
      fields: unlessEmpty(renamed(node, 'options', CHANNEL)),
    }),
    get: (node) => ({ type: 'get-channel', ...channelOf(node) }),
    getAll: (node) => ({
      type: 'list-channels',
      ...serverOf(node),
      kinds: node.value('options.filter'),
      limit: limitOf(node, 100),
    }),
    deleteChannel: (node) => ({ type: 'delete-channel', ...channelOf(node) }),
  },
  message: {
    send: (node) => ({
      type: 'send',
      ...recipientOf(node),
      ...contentOf(node),
      replyTo: optional(node, 'options.message_reference'),
    }),
    sendAndWait: (node) => ({ ...sendAndWait(node), ...recipientOf(node), markup: true }),
    get: (node) => ({ type: 'get-message', ...messageOf(node), ...briefOf(node) }),
    getAll: (node) => ({ type: 'history', ...channelOf(node), ...briefOf(node), limit: limitOf(node, 100) }),
    react: (node) => ({ type: 'react', ...messageOf(node), emoji: required(node, 'emoji') }),
    deleteMessage: (node) => ({ type: 'delete', ...messageOf(node) }),
  },
  member: {
    getAll: (node) => ({
      type: 'list-members',
      ...serverOf(node),
      startAfter: optional(node, 'after'),
      ...briefOf(node),
      limit: limitOf(node, 100),
    }),
    roleAdd: roles(false),
    roleRemove: roles(true),
  },
};

const credentials = { botToken: 'discordBotApi', oAuth2: 'discordOAuth2Api', webhook: 'discordWebhookApi' };
const DISCORD = { node: 'discord', family: 'discord' };

export const translators = [
  appTranslator(
    { ...DISCORD, versions: [2], credentials, stale: ['guildId', 'channelId', 'userId'] },
    'step',
    (node) => {
      if (node.raw('authentication') !== 'webhook')
        return node.pick('operation', node.pick('resource', RESOURCES))(node);
      node.choice('operation', ['sendLegacy']);
      return {
        type: 'post',
        ...contentOf(node),
        ...renamed(node, 'options', { username: 'username', avatar_url: 'iconUrl' }),
        brief: !node.flag('options.wait'),
      };
    },
  ),
  appTranslator({ ...DISCORD, versions: [1], credentials: {} }, 'step', earlyPost),
];

function earlyPost(node: NodeReader): Translation {
  return {
    type: 'post',
    url: required(node, 'webhookUri'),
    text: node.value('text'),
    ...AS_WRITTEN,
    ...renamed(node, 'options', { avatarUrl: 'iconUrl', tts: 'speak', ...same('username', 'embeds', 'flags') }),
    fields: unlessEmpty(
      renamed(node, 'options', { allowedMentions: 'allowed_mentions', ...same('components', 'attachments') }),
    ),
    brief: true,
  };
}

function contentOf(node: NodeReader): Options {
  const embeds = node.rows('embeds.values').map((row) => {
    const [json, fields] = [node.value(`${row}.json`, {}), unlessEmpty(renamed(node, row, EMBED)) ?? {}];
    return node.choice(`${row}.inputMethod`, ['fields', 'json']) === 'json' ? json : fields;
  });
  const files = node.rows('files.values').map((row) => node.value(`${row}.inputFieldName`, 'data'));
  const flags = node.rows('options.flags').map((row) => node.pick(row, FLAGS));
  return {
    text: node.value('content'),
    ...AS_WRITTEN,
    embeds: embeds.length > 0 ? embeds : undefined,
    files: files.length > 0 ? files : undefined,
    flags: flags.reduce((sum, flag) => sum + flag, 0) || undefined,
    speak: node.value('options.tts'),
  };
}
