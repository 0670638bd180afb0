// The WhatsApp Cloud API. It cannot list what was sent, so a send that gets no reply is held in doubt.
import { z } from 'zod';
import { jsonObject, text } from '../../../workflow/fields.ts';
import { fileKey, intoFile } from '../../item-files.ts';
import { askOperation } from '../ask.ts';
import { defineConnector } from '../define.ts';
import { type Call, operation, WithFiles } from '../operation.ts';
import { type Fields, path, type Request } from '../service.ts';
import { coordinates, offByDefault, optionalFlag, optionalText } from '../values.ts';
import { META } from './service.ts';

const VERSION = 'v23.0';

const from = text.describe("The id of the business's phone number.");
const parties = {
  from,
  to: text.transform((given) => given.replace(/[\s()-]/g, '')).describe('A phone number, with its country code.'),
};
const mediaId = text.describe("The file's id at WhatsApp.");
const fileName = optionalText.describe("Default: the file's own.");

function message({ from, to }: { from: string; to: string }, type: string, content: Fields): Request {
  const json = { messaging_product: 'whatsapp', to, type, [type]: content };
  return { method: 'POST', path: path`/${VERSION}/${from}/messages`, json };
}

function upload(options: { from: string; file?: string; fileName?: string }, call: Call): Request {
  const file = call.file(options.file);
  return {
    method: 'POST',
    path: path`/${VERSION}/${options.from}/media`,
    multipart: [
      { name: 'messaging_product', value: 'whatsapp' },
      { name: 'type', value: file.mimeType },
      { name: 'file', file: 'file', fileName: options.fileName },
    ],
    files: { file },
    // Nobody sees a second copy, and it lapses by itself.
    safety: 'repeatable',
  };
}

export const family = defineConnector({
  ...META,
  name: 'whatsapp',
  title: 'WhatsApp',
  operations: {
    send: operation({
      summary: 'Sends a text to someone who has written in the last 24 hours.',
      safety: 'once',
      options: {
        ...parties,
        text: text.describe('Up to 4,096 characters.'),
        preview: optionalFlag.describe('Show a preview of its first link.'),
      },
      request: (options) => message(options, 'text', { body: options.text, preview_url: options.preview }),
    }),
    'send-template': operation({
      summary: 'Sends an approved template, which may start a conversation.',
      safety: 'once',
      options: {
        ...parties,
        template: text.describe('Its name and language, as in `order_shipped|ar`.'),
        components: z.array(jsonObject).optional().describe("Its values, as WhatsApp's `components`."),
      },
      request({ template, components, ...rest }) {
        const [name, code = 'en_US'] = template.split('|');
        return message(rest, 'template', { name, language: { code }, components });
      },
    }),
    'send-file': operation({
      summary: 'Sends a document, a picture, a video or a sound.',
      safety: 'once',
      options: {
        ...parties,
        kind: z
          .enum(['document', 'image', 'video', 'audio', 'sticker'])
          .default('document')
          .describe('How it is shown.'),
        source: text.optional().describe("A URL, or the id of a file that WhatsApp has. Default: the item's file."),
        file: fileKey,
        fileName,
        caption: optionalText.describe('Shown under it. A sound and a sticker have none.'),
      },
      async run(options, call) {
        const { kind, caption, file } = options;
        const source = options.source ?? String((await call.api.send(upload(options, call))).id);
        const filename = options.fileName ?? (options.source === undefined ? call.file(file).fileName : undefined);
        return call.api.send(
          message(options, kind, {
            [source.includes('://') ? 'link' : 'id']: source,
            caption: kind === 'audio' || kind === 'sticker' ? undefined : caption,
            filename: kind === 'document' ? filename : undefined,
          }),
        );
      },
    }),
    'send-location': operation({
      summary: 'Sends a point on the map.',
      safety: 'once',
      options: {
        ...parties,
        ...coordinates,
        title: optionalText.describe('The name of the place.'),
        address: optionalText.describe('Shown under its name.'),
      },
      request: ({ latitude, longitude, title, address, ...rest }) =>
        message(rest, 'location', { latitude, longitude, name: title, address }),
    }),
    ask: askOperation({
      options: parties,
      assignees: ({ to }) => [`whatsapp:${to}`],
      tell: ({ url }, options, { api }) =>
        api.send(message(options, 'text', { body: `${options.message}\n\n${options.linkLabel}: ${url}` })),
    }),
    upload: operation({
      summary: 'Uploads a file, to send by its id.',
      safety: 'repeatable',
      options: { from, file: fileKey, fileName },
      request: upload,
    }),
    'get-file': operation({
      summary: 'Gets a file by its id.',
      safety: 'read',
      options: {
        id: mediaId,
        linkOnly: offByDefault.describe('Give its address, without the content.'),
        into: intoFile,
      },
      async run({ id, linkOnly, into }, { api }) {
        const about = await api.send({ path: path`/${VERSION}/${id}` });
        const { file } = linkOnly ? {} : await api.exchange({ path: String(about.url), reply: 'file' });
        return new WithFiles(about, file && { [into]: file });
      },
    }),
    'delete-file': operation({
      summary: 'Deletes an uploaded file.',
      safety: 'once',
      options: { id: mediaId },
      request: ({ id }) => ({ method: 'DELETE', path: path`/${VERSION}/${id}` }),
    }),
  },
});
