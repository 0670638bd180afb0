import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import { appStep, asTextOf, optional, renamed, required, same, type Translate } from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

const MORE = 'additionalFields';
const KEYBOARDS = ['forceReply', 'inlineKeyboard', 'replyKeyboard', 'replyKeyboardOptions', 'replyKeyboardRemove'];
const DELIVERY = { disable_notification: 'silent', reply_to_message_id: 'replyTo', message_thread_id: 'thread' };

const inChat =
  (type: string, more: (node: NodeReader) => Options = () => ({})): Translate =>
  (node) => ({ type, chat: required(node, 'chatId'), ...more(node) });

const sending = (type: string, more: (node: NodeReader) => Options): Translate =>
  inChat(type, (node) => ({ ...renamed(node, MORE, DELIVERY), keyboard: keyboardOf(node), ...more(node) }));

const sendingFile = (kind: string): Translate =>
  sending('send-file', (node) => ({
    kind,
    ...(node.flag('binaryData')
      ? { file: node.value('binaryPropertyName', 'data') }
      : { source: required(node, 'file') }),
    ...renamed(node, MORE, { parse_mode: 'format', ...same('caption', 'fileName') }),
    fields: unlessEmpty(
      renamed(node, MORE, { thumb: 'thumbnail', ...same('duration', 'width', 'height', 'performer', 'title') }),
    ),
  }));

const messageOf = (node: NodeReader): Options => ({ message: required(node, 'messageId') });

export const translators = [
  appStep({
    node: 'telegram',
    versions: [1, 1.1, 1.2],
    family: 'telegram',
    credentials: { accessToken: 'telegramApi' },
    stale: [...KEYBOARDS, 'chatId', 'text', 'file', 'binaryPropertyName', `${MORE}.appendAttribution`],
    resources: {
      message: {
        sendMessage: sending('send', (node) => ({
          text: node.value('text', ''),
          format: optional(node, `${MORE}.parse_mode`) ?? 'Markdown',
          hidePreview: node.value(`${MORE}.disable_web_page_preview`, true),
        })),
        sendAndWait: (node) => ({ ...sendAndWait(node), chat: required(node, 'chatId'), format: 'Markdown' }),
        sendAnimation: sendingFile('animation'),
        sendAudio: sendingFile('audio'),
        sendDocument: sendingFile('document'),
        sendPhoto: sendingFile('photo'),
        sendSticker: sendingFile('sticker'),
        sendVideo: sendingFile('video'),
        sendLocation: sending('send-location', (node) => ({
          latitude: node.value('latitude', 0),
          longitude: node.value('longitude', 0),
        })),
        sendMediaGroup: sending('send-album', (node) => ({
          media: node.rows('media.media').map((row) => ({
            type: node.value(`${row}.type`, 'photo'),
            media: node.value(`${row}.media`, ''),
            ...unlessEmpty(renamed(node, `${row}.${MORE}`, same('caption', 'parse_mode'))),
          })),
        })),
        sendChatAction: inChat('show-activity', (node) => ({
          // Telegram has renamed two of them.
          action: String(node.value('action', 'typing')).replace(/^(record|upload)_audio$/, '$1_voice'),
          thread: optional(node, `${MORE}.message_thread_id`),
        })),
        editMessageText: (node) => ({
          type: 'edit',
          ...(node.choice('messageType', ['message', 'inlineMessage']) === 'message'
            ? { chat: required(node, 'chatId'), ...messageOf(node) }
            : { inlineMessage: required(node, 'inlineMessageId') }),
          text: node.value('text', ''),
          ...renamed(node, MORE, { parse_mode: 'format', disable_web_page_preview: 'hidePreview' }),
          keyboard: keyboardOf(node),
        }),
        deleteMessage: inChat('delete', messageOf),
        pinChatMessage: inChat('pin', (node) => ({
          ...messageOf(node),
          silent: node.value(`${MORE}.disable_notification`),
        })),
        unpinChatMessage: inChat('unpin', messageOf),
      },
      chat: {
        get: inChat('get-chat'),
        administrators: inChat('list-administrators'),
        member: inChat('get-member', (node) => ({ user: required(node, 'userId') })),
        leave: inChat('leave'),
        setTitle: inChat('set-title', (node) => ({ title: required(node, 'title') })),
        setDescription: inChat('set-description', (node) => ({ description: node.value('description', '') })),
      },
      callback: {
        answerQuery: (node) => ({
          type: 'answer-callback',
          query: required(node, 'queryId'),
          ...renamed(node, MORE, { cache_time: 'cacheSeconds', show_alert: 'alert', ...same('text', 'url') }),
        }),
        answerInlineQuery: (node) => ({
          type: 'answer-inline',
          query: required(node, 'queryId'),
          results: node.value('results'),
          cacheSeconds: optional(node, `${MORE}.cache_time`),
        }),
      },
      file: {
        get: (node) => ({
          type: 'get-file',
          id: required(node, 'fileId'),
          download: node.value('download'),
          mimeType: optional(node, `${MORE}.mimeType`),
        }),
      },
    },
  }),
];

function keyboardOf(node: NodeReader): Json | undefined {
  const kind = node.choice('replyMarkup', [
    'none',
    'forceReply',
    'inlineKeyboard',
    'replyKeyboard',
    'replyKeyboardRemove',
  ]);
  const settings = (path: string): JsonObject => node.value(path, {}) as JsonObject;
  if (kind === 'none') return undefined;
  if (kind === 'forceReply') return { force_reply: true, ...settings(kind) };
  if (kind === 'replyKeyboardRemove') return { remove_keyboard: true, ...settings(kind) };

  const rows = node
    .rows(`${kind}.rows`)
    .map((row) =>
      node
        .rows(`${row}.row.buttons`)
        .map((button) => ({ text: asTextOf(node.value(`${button}.text`, '')), ...settings(`${button}.${MORE}`) })),
    );
  return kind === 'inlineKeyboard'
    ? { inline_keyboard: rows }
    : { keyboard: rows, ...settings('replyKeyboardOptions') };
}
