// Telegram's Bot API. It cannot list what a bot has sent, so a send that gets no reply is held in doubt.

import { z } from 'zod';
import type { FileHandle } from '../../../engine/item.ts';
import { MasarError } from '../../../workflow/error.ts';
import { text } from '../../../workflow/fields.ts';
import { type JsonObject, valueAt } from '../../../workflow/json.ts';
import { intoFile, typeOfName } from '../../item-files.ts';
import type { Client } from '../client.ts';
import { defineConnector } from '../define.ts';
import { count, operation, WithFiles } from '../operation.ts';
import { optionalFlag, optionalText, structure, structureOf } from '../values.ts';
import { languageOf } from './languages.ts';
import { messageOperations } from './messages.ts';
import { BOT, botCall, chat, doneIfAlready, TELEGRAM } from './service.ts';

type FileReply = { result: { file_path?: string } };
type Attached = { file_id: string; file_name?: string; mime_type?: string };

const SIZES = ['small', 'medium', 'large', 'largest'] as const;
const ATTACHMENTS = ['document', 'video', 'audio', 'voice', 'video_note'];

const query = text.describe("The query's id, from the update.");
const cacheSeconds = count.optional().describe('How long the answer may be used again.');

const lookUp = (api: Client, id: string): Promise<FileReply> =>
  api.send({
    ...botCall('getFile', { file_id: id }),
    sample: () => ({ ok: true, result: { file_id: id, file_path: 'documents/file.json' } }),
  });

async function fetchFile(api: Client, { result }: FileReply, mimeType: string | undefined): Promise<FileHandle> {
  const { file_path: place } = result;
  const { file } = place ? await api.exchange({ path: `/file${BOT}/${encodeURI(place)}`, reply: 'file' }) : {};
  if (!file) throw new MasarError('bad-reply', 'Telegram does not offer this file for download');
  // Telegram serves every file as plain bytes.
  return { ...file, mimeType: mimeType ?? (await typeOfName(place, file.mimeType)) };
}

export const family = defineConnector({
  ...TELEGRAM,
  languageOf,
  operations: {
    ...messageOperations,
    'get-file': operation({
      summary: 'Gets a file by its id.',
      safety: 'read',
      options: {
        id: text.describe('The `file_id`, from a message.'),
        download: z.boolean().default(true).describe('Fetch its content too.'),
        mimeType: optionalText.describe('Its media type. Default: by the ending of its name.'),
        into: intoFile,
      },
      async run({ id, download, mimeType, into }, { api }) {
        const reply = await lookUp(api, id);
        return download ? new WithFiles(reply, { [into]: await fetchFile(api, reply, mimeType) }) : reply;
      },
    }),
    'read-update': operation({
      summary: 'Adds the photo or file of an incoming message to its item. Other updates pass unchanged.',
      safety: 'read',
      options: { size: z.enum(SIZES).default('largest').describe('Which size of a photo.'), into: intoFile },
      async run({ size, into }, { api, item: { json, files } }) {
        const message = json.message ?? json.channel_post;
        const photos = (valueAt(message, ['photo']) ?? []) as Attached[];
        const photo = (size === 'largest' ? undefined : photos[SIZES.indexOf(size)]) ?? photos.at(-1);
        const attached = photo ?? (ATTACHMENTS.map((kind) => valueAt(message, [kind])).find(Boolean) as Attached);
        if (!attached) return new WithFiles(json, files);
        const file = await fetchFile(api, await lookUp(api, attached.file_id), attached.mime_type);
        return new WithFiles(json, { ...files, [into]: { ...file, fileName: attached.file_name ?? file.fileName } });
      },
    }),
    'answer-callback': operation({
      summary: 'Answers the press of a button.',
      safety: 'once',
      options: {
        query,
        text: optionalText.describe('Shown to the person.'),
        alert: optionalFlag.describe('Show it in a box that must be closed.'),
        url: optionalText.describe('A game or a `t.me` link to open.'),
        cacheSeconds,
      },
      request: ({ query, text, alert, url, cacheSeconds }) =>
        botCall('answerCallbackQuery', {
          callback_query_id: query,
          text,
          show_alert: alert,
          url,
          cache_time: cacheSeconds,
        }),
    }),
    'answer-inline': operation({
      summary: 'Answers an inline query.',
      safety: 'once',
      options: { query, results: structure.describe('A list of `InlineQueryResult` of the Bot API.'), cacheSeconds },
      request: ({ query, results, cacheSeconds }) =>
        botCall('answerInlineQuery', {
          inline_query_id: query,
          results: structureOf(results, 'results') ?? [],
          cache_time: cacheSeconds,
        }),
    }),
    'get-chat': operation({
      summary: 'Gets a chat.',
      safety: 'read',
      options: { chat },
      request: ({ chat }) => botCall('getChat', { chat_id: chat }),
    }),
    'get-member': operation({
      summary: 'Gets a member of a chat.',
      safety: 'read',
      options: { chat, user: count.describe("The person's id.") },
      request: ({ chat, user }) => botCall('getChatMember', { chat_id: chat, user_id: user }),
    }),
    'list-administrators': operation({
      summary: 'Lists the administrators of a chat.',
      safety: 'read',
      options: { chat },
      request: ({ chat }) => botCall('getChatAdministrators', { chat_id: chat }),
      output: ({ result }: { result: JsonObject[] }) => result,
    }),
    leave: operation({
      summary: 'Takes the bot out of a chat.',
      safety: 'once',
      options: { chat },
      request: ({ chat }) => botCall('leaveChat', { chat_id: chat }),
    }),
    'set-title': operation({
      summary: 'Renames a chat.',
      safety: 'repeatable',
      options: { chat, title: text.describe('The new title.') },
      request: ({ chat, title }) => botCall('setChatTitle', { chat_id: chat, title }),
    }),
    'set-description': operation({
      summary: 'Changes the description of a chat.',
      safety: 'repeatable',
      options: { chat, description: text.describe('The new description.') },
      request: ({ chat, description }) => ({
        ...botCall('setChatDescription', { chat_id: chat, description }),
        ...doneIfAlready('chat description is not modified'),
      }),
    }),
  },
});
