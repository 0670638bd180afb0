import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import { askOperation } from '../ask.ts';
import { count, operation } from '../operation.ts';
import type { Fields } from '../service.ts';
import { coordinates, optionalFlag, optionalText, structure, structureOf } from '../values.ts';
import { BOT, botCall, chat, doneIfAlready } from './service.ts';

const format = z
  .enum(['text', 'HTML', 'Markdown', 'MarkdownV2'])
  .default('text')
  .describe('How Telegram reads the text. With `text`, it is shown as it is written.');
const parseMode = (chosen: string): string | undefined => (chosen === 'text' ? undefined : chosen);

const messageId = count.describe("The message's id.");
const keyboard = structure.describe('Buttons, as the `reply_markup` of the Bot API.');
const hidePreview = optionalFlag.describe('Show no preview of a link.');
const silent = optionalFlag.describe('Notify without a sound.');
const thread = count.optional().describe('The id of a topic, in a forum.');

const delivery = {
  chat,
  thread,
  replyTo: count.optional().describe('The id of the message that it answers.'),
  silent,
  keyboard,
};

function deliveryOf({ chat, thread, replyTo, silent, keyboard }: Values<typeof delivery>): Fields {
  return {
    chat_id: chat,
    message_thread_id: thread || undefined,
    reply_parameters: replyTo ? { message_id: replyTo } : undefined,
    disable_notification: silent,
    reply_markup: structureOf(keyboard, 'keyboard'),
  };
}

const wording = { text: text.describe('Up to 4,096 characters.'), format, hidePreview };

function wordingOf({ text, format, hidePreview }: Values<typeof wording>): Fields {
  return { text, parse_mode: parseMode(format), link_preview_options: hidePreview ? { is_disabled: true } : undefined };
}

export const messageOperations = {
  send: operation({
    summary: 'Sends a text message.',
    safety: 'once',
    options: { ...delivery, ...wording },
    request: (options) => botCall('sendMessage', { ...deliveryOf(options), ...wordingOf(options) }),
  }),
  'send-file': operation({
    summary: 'Sends a document, a photo, a video or a sound.',
    safety: 'once',
    options: {
      ...delivery,
      kind: z
        .enum(['document', 'photo', 'video', 'audio', 'voice', 'animation', 'sticker'])
        .default('document')
        .describe('How it is shown.'),
      source: text.optional().describe("A URL, or the id of a file that Telegram has. Default: the item's file."),
      file: optionalText.describe("Which of the item's files. Default: its only one, or `data`."),
      fileName: optionalText.describe("Default: the file's own."),
      caption: optionalText.describe('Shown under it.'),
      format,
      fields: jsonObject.optional().describe('More parameters of the Bot API, such as `duration` or `performer`.'),
    },
    request(options, call) {
      const { kind, source, file, fileName, caption, format } = options;
      const method = `send${kind[0]?.toUpperCase()}${kind.slice(1)}`;
      const fields = { ...options.fields, ...deliveryOf(options), caption, parse_mode: parseMode(format) };
      if (source !== undefined) return botCall(method, { ...fields, [kind]: source });
      const parts = Object.entries(fields).map(([name, value]) => ({ name, value }));
      const multipart = [...parts, { name: kind, file: kind, fileName }];
      return { method: 'POST', path: `${BOT}/${method}`, multipart, files: { [kind]: call.file(file) } };
    },
  }),
  'send-album': operation({
    summary: 'Sends photos and videos as one group.',
    safety: 'once',
    options: {
      ...delivery,
      media: z
        .array(jsonObject)
        .describe('Two to ten, each an `InputMedia` of the Bot API: `type`, `media`, `caption`.'),
    },
    request: (options) => botCall('sendMediaGroup', { ...deliveryOf(options), media: options.media }),
  }),
  'send-location': operation({
    summary: 'Sends a point on the map.',
    safety: 'once',
    options: {
      ...delivery,
      ...coordinates,
    },
    request: ({ latitude, longitude, ...rest }) =>
      botCall('sendLocation', { ...deliveryOf(rest), latitude, longitude }),
  }),
  'show-activity': operation({
    summary: 'Shows for a few seconds that the bot is busy.',
    safety: 'repeatable',
    options: { chat, thread, action: text.default('typing').describe('Such as `typing` or `upload_photo`.') },
    request: ({ action, ...rest }) => botCall('sendChatAction', { ...deliveryOf(rest), action }),
  }),
  edit: operation({
    summary: 'Changes the text of a message.',
    safety: 'repeatable',
    options: {
      chat: chat.optional(),
      message: messageId.optional(),
      inlineMessage: optionalText.describe('In place of `chat` and `message`, the id of an inline message.'),
      ...wording,
      keyboard,
    },
    request({ chat, message, inlineMessage, keyboard, ...rest }) {
      if (!inlineMessage && !(chat && message))
        throw new MasarError('bad-option', 'give `chat` and `message`, or `inlineMessage`', { field: 'message' });
      const target = { chat_id: chat, message_id: message, inline_message_id: inlineMessage };
      return {
        ...botCall('editMessageText', {
          ...target,
          ...wordingOf(rest),
          reply_markup: structureOf(keyboard, 'keyboard'),
        }),
        ...doneIfAlready(
          'message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message',
        ),
      };
    },
  }),
  delete: operation({
    summary: 'Deletes a message.',
    safety: 'repeatable',
    options: { chat, message: messageId },
    request: ({ chat, message }) => ({
      ...botCall('deleteMessage', { chat_id: chat, message_id: message }),
      ...doneIfAlready('message to delete not found'),
    }),
  }),
  pin: operation({
    summary: 'Pins a message.',
    safety: 'repeatable',
    options: { chat, message: messageId, silent },
    request: ({ message, ...rest }) => botCall('pinChatMessage', { ...deliveryOf(rest), message_id: message }),
  }),
  unpin: operation({
    summary: 'Unpins a message.',
    safety: 'repeatable',
    options: { chat, message: messageId },
    request: ({ chat, message }) => botCall('unpinChatMessage', { chat_id: chat, message_id: message }),
  }),
  ask: askOperation({
    options: { chat, format },
    assignees: ({ chat }) => [`telegram:${chat}`],
    tell: ({ url }, { chat, message, format, html, linkLabel }, { api }) =>
      api.send(
        botCall('sendMessage', {
          chat_id: chat,
          ...wordingOf({ text: message, format: html ? 'HTML' : format, hidePreview: true }),
          reply_markup: { inline_keyboard: [[{ text: linkLabel, url }]] },
        }),
      ),
  }),
};
