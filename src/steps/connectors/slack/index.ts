// Slack's Web API, which reports most errors inside a 200.

import type { Files } from '../../../engine/item.ts';
import { text } from '../../../workflow/fields.ts';
import { type JsonObject, valueAt } from '../../../workflow/json.ts';
import { fileKey, UNKNOWN_TYPE } from '../../item-files.ts';
import { defineConnector } from '../define.ts';
import { type Operation, operation, WithFiles } from '../operation.ts';
import { offByDefault, optionalText, textList } from '../values.ts';
import { channelOperations } from './channels.ts';
import { languageOf } from './languages.ts';
import { escaped, messageOperations, reading } from './messages.ts';
import { field, read, SLACK, timestamp, user, write } from './service.ts';

type Shared = { url_private_download?: string; name?: string; mimetype?: string };

function aboutUser(summary: string, method: string, part: string): Operation {
  return operation({
    summary,
    safety: 'read',
    options: { user },
    request: ({ user }) => read(method, { user }),
    output: field(part),
  });
}

const upload = operation({
  summary: 'Uploads a file, and shares it.',
  safety: 'once',
  options: {
    file: fileKey,
    content: text.optional().describe('Text to upload, in place of a file.'),
    fileName: optionalText.describe("Default: the file's own."),
    title: optionalText.describe('Default: its name.'),
    channels: textList.default([]).describe('The ids of the channels to share it in.'),
    thread: timestamp.nullish().describe('The `ts` of the message that it answers.'),
    comment: optionalText.describe('The message that it comes with.'),
    ...reading,
  },
  async run(options, call) {
    const { content, title, channels, thread, comment } = options;
    const file = content === undefined ? call.file(options.file) : undefined;
    const filename = options.fileName ?? file?.fileName ?? (file ? 'file' : 'file.txt');
    const length = file?.size ?? Buffer.byteLength(content ?? '');
    const { upload_url: url, file_id: id } = await call.api.send(
      read('files.getUploadURLExternal', { filename, length }),
    );
    // Slack drops an upload that is never completed, so only the last request has an effect.
    await call.api.send({
      method: 'POST',
      path: String(url),
      safety: 'repeatable',
      reply: 'text',
      content: [file ?? content ?? ''],
      contentType: UNKNOWN_TYPE,
    });
    const { files } = await call.api.send<{ files: JsonObject[] }>({
      ...write('files.completeUploadExternal', {
        files: [{ id, title: title ?? filename }],
        [channels.length > 1 ? 'channels' : 'channel_id']: channels.join() || undefined,
        thread_ts: thread || undefined,
        initial_comment: comment && escaped(comment, options),
      }),
      verify: {
        ...read('files.info', { file: id }),
        provesPresenceOnly: true,
        found: ({ file }: { file?: { shares?: JsonObject } }) =>
          Object.keys(file?.shares ?? {}).length > 0 ? { files: [file] } : undefined,
      },
    });
    return files;
  },
  looksUp: true,
});

const readEvent = operation({
  summary: 'Adds to an incoming event the names behind its ids, and the files that it shares.',
  safety: 'read',
  options: {
    names: offByDefault.describe('Add `user_resolved`, `item_user_resolved` and `channel_resolved`.'),
    download: offByDefault.describe('Fetch its files, as `file_0`, `file_1` and so on.'),
  },
  async run({ names, download }, { api, item }) {
    const json = { ...item.json };
    const ids = {
      user: json.user,
      item_user: json.item_user,
      channel: json.channel ?? valueAt(json.item, ['channel']),
    };
    for (const [name, id] of names ? Object.entries(ids) : []) {
      if (typeof id !== 'string') continue;
      const [method, kind] = name === 'channel' ? ['conversations.info', name] : ['users.info', 'user'];
      json[`${name}_resolved`] = field(kind)(await api.send(read(method, { [kind]: id }))).name ?? null;
    }
    const files: Files = { ...item.files };
    for (const [index, shared] of (((download && json.files) || []) as Shared[]).entries()) {
      // One that is kept elsewhere, such as on Google Drive, has no content at Slack.
      if (!shared.url_private_download) continue;
      const { file } = await api.exchange({ path: shared.url_private_download, reply: 'file' });
      if (file) files[`file_${index}`] = { ...file, fileName: shared.name, mimeType: shared.mimetype ?? file.mimeType };
    }
    return new WithFiles(json, Object.keys(files).length > 0 ? files : undefined);
  },
});

export const family = defineConnector({
  ...SLACK,
  languageOf,
  operations: {
    ...messageOperations,
    ...channelOperations,
    upload,
    'read-event': readEvent,
    'get-file': operation({
      summary: 'Gets the details of a file.',
      safety: 'read',
      options: { id: text.describe("The file's id.") },
      request: ({ id }) => read('files.info', { file: id }),
      output: field('file'),
    }),
    'get-user': aboutUser('Gets a person.', 'users.info', 'user'),
    'get-profile': aboutUser("Gets a person's profile.", 'users.profile.get', 'profile'),
    'get-presence': aboutUser('Tells whether a person is active.', 'users.getPresence', ''),
    'find-user': operation({
      summary: 'Finds a person by their mail address.',
      safety: 'read',
      options: { email: text.describe('The address.') },
      request: ({ email }) => read('users.lookupByEmail', { email }),
      output: field('user'),
    }),
    'list-users': operation({
      summary: 'Lists the people of the workspace.',
      safety: 'read',
      options: {},
      request: () => read('users.list', {}),
      list: { items: 'members' },
    }),
  },
});
