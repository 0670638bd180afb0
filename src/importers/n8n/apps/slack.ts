import { isObject, type Json, type JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import type { Translation } from '../translator.ts';
import {
  appStep,
  asTextOf,
  limitOf,
  modeOf,
  type Operations,
  optional,
  renamed,
  required,
  rowsOf,
  same,
  type Translate,
} from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

/** n8n hands the text to Slack as it is. */
const AS_WRITTEN = { markup: true, mentions: true };
const OTHER = 'otherOptions';
const ATTACHMENT = same(
  ...'fallback text title title_link color pretext author_name author_link author_icon'.split(' '),
  ...'image_url thumb_url footer footer_icon ts'.split(' '),
);

const inChannel =
  (type: string, more: (node: NodeReader) => Options = () => ({})): Translate =>
  (node) => ({ type, channel: required(node, 'channelId'), ...more(node) });

const onMessage = (type: string, more: (node: NodeReader) => Options = () => ({})): Translate =>
  inChannel(type, (node) => ({ message: required(node, 'timestamp'), ...more(node) }));

const aboutUser =
  (type: string): Translate =>
  (node) => ({ type, user: required(node, 'user') });

const periodOf = (node: NodeReader): Options => ({
  ...renamed(node, 'filters', { oldest: 'since', latest: 'until', inclusive: 'inclusive' }),
  limit: limitOf(node),
});

const tsFieldOf = ({ version }: NodeReader): Options => ({ tsField: version >= 2 ? 'message_timestamp' : undefined });

const message: Operations = {
  post: (node) => ({ type: 'send', ...postingOf(node), ...tsFieldOf(node) }),
  postEphemeral: (node) => ({ type: 'send', ...postingOf(node), onlyFor: required(node, 'user') }),
  schedule: (node) => ({ type: 'schedule', ...postingOf(node), at: required(node, 'postAt') }),
  sendAndWait(node): Translation {
    const channel = recipientOf(node, 'user');
    return { ...sendAndWait(node), channel, ...threadOf(node, 'options'), ...AS_WRITTEN };
  },
  update: inChannel('update', (node) => ({
    message: required(node, 'ts'),
    ...contentOf(node),
    ...renamed(node, 'updateFields', { link_names: 'linkNames', parse: 'parse' }),
    ...tsFieldOf(node),
  })),
  delete: (node) => ({
    type: 'delete',
    channel: recipientOf(node, 'channel'),
    message: required(node, 'timestamp'),
    ...tsFieldOf(node),
  }),
  getPermalink: onMessage('get-link'),
  search(node) {
    if (node.version >= 2.7) node.lacks('searching in version 2.7');
    return {
      type: 'search',
      query: required(node, 'query'),
      channels: optional(node, 'options.searchChannel'),
      order: node.pick('sort', { desc: 'newest', asc: 'oldest', relevance: 'relevance' }),
      limit: limitOf(node, 25),
    };
  },
};

const channel: Operations = {
  create: (node) => ({
    type: 'create-channel',
    title: required(node, 'channelId'),
    private:
      node.value('additionalFields.isPrivate') ?? node.pick('channelVisibility', { public: false, private: true }),
  }),
  get: inChannel('get-channel', (node) => ({
    countMembers: node.value('options.includeNumMembers') ?? node.value('additionalFields.includeNumMembers'),
  })),
  getAll: (node) => ({
    type: 'list-channels',
    ...renamed(node, 'filters', { types: 'kinds', excludeArchived: 'skipArchived' }),
    limit: limitOf(node),
  }),
  history: inChannel('history', periodOf),
  replies: inChannel('history', (node) => ({ thread: required(node, 'ts'), ...periodOf(node) })),
  member: inChannel('list-members', (node) => ({ full: node.value('resolveData'), limit: limitOf(node, 100) })),
  invite: inChannel('invite', (node) => ({ users: required(node, 'userIds') })),
  kick: inChannel('remove-member', (node) => ({ user: required(node, 'userId') })),
  open: (node) => ({
    type: 'open-conversation',
    users: required(node, 'options.users'),
    full: node.value('options.returnIm'),
  }),
  rename: inChannel('rename-channel', (node) => ({ title: required(node, 'name') })),
  setTopic: inChannel('set-topic', (node) => ({ text: node.value('topic', '') })),
  setPurpose: inChannel('set-purpose', (node) => ({ text: node.value('purpose', '') })),
  ...Object.fromEntries(['join', 'leave', 'archive', 'unarchive'].map((name) => [name, inChannel(name)])),
};

export const translators = [
  appStep({
    node: 'slack',
    versions: [1, 2, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7],
    family: 'slack',
    credentials: { accessToken: 'slackApi', oAuth2: 'slackOAuth2Api' },
    stale: [
      ...['select', 'channelId', 'user', 'text', 'blocksUi', 'attachments', 'limit', 'binaryPropertyName', 'as_user'],
      `${OTHER}.includeLinkToWorkflow`,
    ],
    resources: {
      message,
      channel,
      file: {
        upload: (node) => ({
          type: 'upload',
          ...(node.version >= 2.2 || node.flag('binaryData')
            ? { file: node.value('binaryPropertyName', 'data') }
            : { content: node.value('fileContent', '') }),
          channels: optional(node, 'options.channelId') ?? optional(node, 'options.channelIds'),
          ...renamed(node, 'options', { initialComment: 'comment', threadTs: 'thread', ...same('fileName', 'title') }),
          ...AS_WRITTEN,
        }),
        get: (node) => ({ type: 'get-file', id: required(node, 'fileId') }),
      },
      reaction: {
        add: onMessage('react', (node) => ({ emoji: required(node, 'name') })),
        remove: onMessage('react', (node) => ({ emoji: required(node, 'name'), remove: true })),
        get: onMessage('get-reactions'),
      },
      user: {
        info: aboutUser('get-user'),
        getProfile: aboutUser('get-profile'),
        getPresence: aboutUser('get-presence'),
        lookupByEmail: (node) => ({ type: 'find-user', email: required(node, 'email') }),
        getAll: (node) => ({ type: 'list-users', limit: limitOf(node) }),
      },
    },
  }),
];

function recipientOf(node: NodeReader, usual: 'channel' | 'user'): Json {
  if (node.choice('select', [usual, 'channel', 'user']) === 'channel') return required(node, 'channelId');
  const user = required(node, 'user');
  return modeOf(node, 'user') === 'username' && !String(user).startsWith('@') ? `@${user}` : user;
}

/** The editor has saved such a group both alone and as a list of one. */
function groupAt(node: NodeReader, path: string): string {
  return node.rows(path)[0] ?? path;
}

function threadOf(node: NodeReader, at: string): Options {
  const group = node.version < 2 ? at : groupAt(node, `${at}.thread_ts.replyValues`);
  return renamed(node, group, { thread_ts: 'thread', reply_broadcast: 'broadcast' });
}

function postingOf(node: NodeReader): Options {
  const early = node.version < 2;
  const channel = early ? required(node, 'channel') : recipientOf(node, 'channel');
  const icon = early ? OTHER : groupAt(node, `${OTHER}.botProfile.imageValues`);
  node.ignore(`${icon}.profilePhotoType`);
  const names = { link_names: 'linkNames', unfurl_links: 'unfurlLinks', unfurl_media: 'unfurlMedia' };
  return {
    channel,
    ...contentOf(node),
    markup: node.value(`${OTHER}.mrkdwn`, true),
    ...threadOf(node, OTHER),
    ...renamed(node, OTHER, { ...names, sendAsUser: 'username' }),
    ...renamed(node, icon, { icon_emoji: 'iconEmoji', icon_url: 'iconUrl' }),
    onlyFor: onlyForOf(node, channel),
  };
}

function onlyForOf(node: NodeReader, recipient: Json): Json | undefined {
  const at = `${OTHER}.ephemeral`;
  if (!isObject(node.raw(at))) return node.flag(at) ? recipient : undefined;
  const group = groupAt(node, `${at}.ephemeralValues`);
  return node.raw(group) && node.flag(`${group}.ephemeral`, true) ? required(node, `${group}.user`) : undefined;
}

function contentOf(node: NodeReader): Options {
  if (node.version >= 2) {
    const kind = node.choice('messageType', ['text', 'block', 'attachment']);
    if (kind === 'attachment') return { attachments: attachmentsOf(node), ...AS_WRITTEN };
    return {
      text: node.value('text'),
      blocks: kind === 'block' ? required(node, 'blocksUi') : undefined,
      ...AS_WRITTEN,
    };
  }
  const text = { text: node.value('text'), ...AS_WRITTEN };
  if (node.flag('jsonParameters'))
    return { ...text, ...renamed(node, '', { blocksJson: 'blocks', attachmentsJson: 'attachments' }) };
  if (node.rows('blocksUi.blocksValues').length > 0) node.lacks('blocks that are built field by field');
  return { ...text, attachments: attachmentsOf(node) };
}

function attachmentsOf(node: NodeReader): Json | undefined {
  if (typeof node.node.parameters.attachments === 'string') return node.value('attachments');
  const attachments = node.rows('attachments').map((row): JsonObject => {
    const fields = rowsOf(node, `${row}.fields.item`, same('title', 'value', 'short'));
    const texts = fields?.map((each) => ({ short: true, ...each, value: asTextOf(each.value ?? '') }));
    return unlessEmpty({ ...renamed(node, row, ATTACHMENT), fields: texts }) ?? {};
  });
  return attachments.length > 0 ? attachments : undefined;
}
