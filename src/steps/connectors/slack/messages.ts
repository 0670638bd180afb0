import { z } from 'zod';
import { text, type Values } from '../../../workflow/fields.ts';
import { isObject, type JsonObject, valueAt } from '../../../workflow/json.ts';
import { askOperation } from '../ask.ts';
import { dateIn, dateValue } from '../dates.ts';
import { operation } from '../operation.ts';
import { ACTION_KEY, type Fields, type Request } from '../service.ts';
import { offByDefault, optionalFlag, optionalText, structure, structureOf, textList } from '../values.ts';
import { plain } from './languages.ts';
import { channel, read, timestamp, write } from './service.ts';

/** The most that the text of a section holds. */
const SECTION_LENGTH = 3000;
const CHANNEL_ID = /^[CDG][A-Z\d]+$/;

export const reading = {
  markup: offByDefault.describe("Read `*bold*`, `<url|label>` and the rest of Slack's formatting in the text."),
  mentions: offByDefault.describe('Let `<@U123>` and `<!channel>` in the text notify people.'),
};
type Reading = Values<typeof reading>;

export function escaped(words: string, { markup, mentions }: Reading): string {
  if (mentions) return words;
  if (markup) return words.replace(/<(?=[@!])/g, '&lt;');
  return plain(words);
}

const content = {
  text: optionalText.describe('The message. With `blocks`, what a notification shows.'),
  ...reading,
  blocks: structure.describe('Block Kit: a list, or an object with `blocks`.'),
  attachments: structure.describe('A list of attachments.'),
  linkNames: optionalFlag.describe('Turn `@group` and `#channel` into mentions.'),
};

function contentOf(options: Values<typeof content>): Fields {
  const blocks = structureOf(options.blocks, 'blocks');
  const words = options.text ?? (valueAt(blocks, ['text']) as string | undefined);
  return {
    text: words && escaped(words, options),
    blocks: isObject(blocks) ? (blocks.blocks ?? [blocks]) : blocks,
    attachments: structureOf(options.attachments, 'attachments'),
    link_names: options.linkNames,
  };
}

const place = {
  channel: channel.describe("A channel's id, link or `#name`, or a person's id."),
  thread: timestamp.nullish().describe('The `ts` of the message that it answers.'),
  broadcast: optionalFlag.describe('Show the answer in the channel too.'),
};

const posting = {
  ...place,
  ...content,
  unfurlLinks: optionalFlag.describe('Show previews of pages.'),
  unfurlMedia: optionalFlag.describe('Show previews of pictures and videos.'),
  username: optionalText.describe("A name to show in place of the app's."),
  iconEmoji: optionalText.describe("An emoji to show in place of the app's picture."),
  iconUrl: optionalText.describe("A picture to show in place of the app's."),
};

function postingOf(options: Values<typeof posting>): Fields {
  const { channel, thread, broadcast, markup, unfurlLinks, unfurlMedia, username, iconEmoji, iconUrl } = options;
  return {
    channel,
    thread_ts: thread || undefined,
    reply_broadcast: broadcast,
    ...contentOf(options),
    mrkdwn: markup,
    unfurl_links: unfurlLinks,
    unfurl_media: unfurlMedia,
    username,
    icon_emoji: iconEmoji,
    icon_url: iconUrl,
  };
}

/** The message carries its action's key, by which it is found again. Only a channel's id can be looked in. */
function post(message: Fields): Request {
  const { channel, thread_ts: ts } = message;
  const metadata = { event_type: 'masar_action', event_payload: { key: ACTION_KEY } };
  if (!CHANNEL_ID.test(String(channel))) return write('chat.postMessage', message);
  const query = { channel, ts, include_all_metadata: true, limit: 200 };
  return {
    ...write('chat.postMessage', { ...message, metadata }),
    verify: {
      ...read(ts ? 'conversations.replies' : 'conversations.history', query),
      // In a busy channel it may be past the first page.
      provesPresenceOnly: true,
      found({ messages = [] }: { messages?: JsonObject[] }, key) {
        const found = messages.find((each) => valueAt(each, ['metadata', 'event_payload', 'key']) === key);
        return found && { ok: true, channel, ts: found.ts, message: found };
      },
    },
  };
}

const tsField = z.string().default('ts').describe("The field of the result that holds the message's `ts`.");
const withTs = ({ ts, ...rest }: JsonObject, options: { tsField: string }): Fields => ({
  ...rest,
  [options.tsField]: ts,
});

export const messageOperations = {
  send: operation({
    summary: 'Posts a message.',
    safety: 'once',
    looksUp: ({ channel: given, onlyFor }) => !onlyFor && CHANNEL_ID.test(channel.safeParse(given).data ?? ''),
    options: {
      ...posting,
      onlyFor: optionalText.describe("A person's id. Only they see it, and only for now."),
      tsField,
    },
    neverEmpty: ['onlyFor'],
    request: (options) =>
      options.onlyFor
        ? write('chat.postEphemeral', { ...postingOf(options), user: options.onlyFor })
        : post(postingOf(options)),
    output: withTs,
  }),
  schedule: operation({
    summary: 'Has Slack post a message later.',
    safety: 'once',
    options: { ...posting, at: dateValue.describe('When.') },
    request: (options, { context }) =>
      write('chat.scheduleMessage', {
        ...postingOf(options),
        post_at: dateIn(options.at, context.workflow.timezone).toUnixInteger(),
      }),
  }),
  update: operation({
    summary: 'Changes a message.',
    safety: 'repeatable',
    options: {
      channel,
      message: timestamp,
      ...content,
      parse: z.enum(['client', 'full', 'none']).optional().describe('How Slack finds links and names in the text.'),
      tsField,
    },
    request: ({ channel, message, parse, ...rest }) =>
      write('chat.update', { channel, ts: message, parse, ...contentOf(rest) }),
    output: withTs,
  }),
  delete: operation({
    summary: 'Deletes a message.',
    safety: 'repeatable',
    options: { channel, message: timestamp, tsField },
    request: ({ channel, message }) => write('chat.delete', { channel, ts: message }, 'message_not_found'),
    output: withTs,
  }),
  'get-link': operation({
    summary: 'Gets the lasting link to a message.',
    safety: 'read',
    options: { channel, message: timestamp },
    request: ({ channel, message }) => read('chat.getPermalink', { channel, message_ts: message }),
  }),
  search: operation({
    summary: "Finds messages. It needs a person's token.",
    safety: 'read',
    narrowedBy: ['query', 'channels'],
    options: {
      query: text.describe("As in Slack's search box."),
      channels: textList.default([]).describe('The names of channels to keep to.'),
      order: z.enum(['newest', 'oldest', 'relevance']).default('newest').describe('Which come first.'),
    },
    request: ({ query, channels, order }) =>
      read('search.messages', {
        query: [query, ...channels.map((name) => `in:${name}`)].join(' '),
        sort: order === 'relevance' ? 'score' : 'timestamp',
        sort_dir: order === 'oldest' ? 'asc' : 'desc',
      }),
    list: { items: 'messages.matches', paging: { page: 'page', size: ['count', 100] } },
  }),
  react: operation({
    summary: 'Adds a reaction to a message, or takes it off.',
    safety: 'repeatable',
    options: {
      channel,
      message: timestamp,
      emoji: text.describe('Its name, such as `thumbsup`.'),
      remove: offByDefault.describe('Take it off.'),
    },
    request({ channel, message, emoji, remove }) {
      const json = { channel, timestamp: message, name: emoji.replace(/^:|:$/g, '') };
      return remove ? write('reactions.remove', json, 'no_reaction') : write('reactions.add', json, 'already_reacted');
    },
  }),
  'get-reactions': operation({
    summary: 'Gets a message with its reactions.',
    safety: 'read',
    options: { channel, message: timestamp },
    request: ({ channel, message }) => read('reactions.get', { channel, timestamp: message }),
  }),
  ask: askOperation({
    options: { ...place, ...reading },
    assignees: ({ channel }) => [`slack:${channel}`],
    tell({ url }, options, { api }) {
      const { channel, thread, broadcast, message, title, linkLabel, markup, mentions } = options;
      const words = escaped(message || title, options);
      const style = markup || mentions ? { type: 'mrkdwn', verbatim: !mentions } : { type: 'plain_text' };
      const pieces = words.match(new RegExp(`[^]{1,${SECTION_LENGTH}}`, 'gu')) ?? [];
      const blocks = [
        ...pieces.map((piece) => ({ type: 'section', text: { ...style, text: piece } })),
        { type: 'actions', elements: [{ type: 'button', text: { type: 'plain_text', text: linkLabel }, url }] },
      ];
      const where = { channel, thread_ts: thread || undefined, reply_broadcast: broadcast };
      return api.send(post({ ...where, text: words, mrkdwn: markup, blocks }));
    },
  }),
};
