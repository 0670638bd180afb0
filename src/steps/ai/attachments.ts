// Images, audio and documents for a model. Their bytes stay out of the journal and out of memory: the request is built
// around a mark, and the file takes the mark's place as it is sent.
import { randomBytes } from 'node:crypto';
import type { FilePart, TextPart } from 'ai';
import { z } from 'zod';
import type { FileHandle, Item } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf, type Values } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import type { Request } from '../connectors/service.ts';
import { fieldNames } from '../data/fields.ts';
import { sendRequest } from '../http/send.ts';
import { parseable, readText, requiredFile, typeOfName, UNKNOWN_TYPE } from '../item-files.ts';
import type { Work } from './endpoint.ts';
import type { Provider } from './providers.ts';

export const attachOptions = {
  files: fieldNames.optional().describe("The keys of the item's files that the model is shown."),
  filesOfType: z
    .array(z.string())
    .optional()
    .describe("Also each of the item's files whose media type starts with one of these, such as `image/`."),
  urls: z
    .union([z.string().transform((urls) => urls.split(/,\s*(?=https?:|data:)/)), z.array(z.string())])
    .optional()
    .describe('The addresses of further files, as a list or with commas between them.'),
};

export type AttachOptions = Values<typeof attachOptions>;

const DATA_URL = /^data:([^;,]+);base64,(.*)$/s;
const TEXTUAL = /^(text\/|application\/(json|xml|yaml)$)/;
const IMAGE_URL = /\.(png|jpe?g|gif|webp)(\?|$)/i;
/** What only Gemini itself can read. */
const GEMINI_URL = /^https:\/\/((www\.)?youtube\.com|youtu\.be|generativelanguage\.googleapis\.com)\//;
const OTHER_SPELLINGS: Record<string, string> = { 'audio/x-wav': 'audio/wav', 'audio/wave': 'audio/wav' };

export class Attachments {
  private readonly work: Work;
  private readonly mark = randomBytes(16).toString('hex');
  private readonly encoded: FileHandle[] = [];

  constructor(work: Work) {
    this.work = work;
  }

  async partsFor(item: Item, options: AttachOptions, provider: Provider): Promise<(TextPart | FilePart)[]> {
    const { filesOfType = [], urls = [] } = options;
    const files = new Set([
      ...listOf(options.files).map((key) => requiredFile(item, key)),
      ...Object.values(item.files ?? {}).filter(({ mimeType }) =>
        filesOfType.some((type) => mimeType.startsWith(type)),
      ),
    ]);
    const parts: (TextPart | FilePart)[] = [];
    for (const file of files) parts.push(await this.partOf(file));
    for (const [place, url] of urls.entries())
      if (url.trim()) parts.push(await this.partAt(url.trim(), place, provider));
    return parts;
  }

  /** What stands for the content of the file, in base64, until `bodyOf`. */
  async markFor(file: FileHandle): Promise<string> {
    const { blobs } = this.work.services;
    const encoded = await blobs.put(base64Of(blobs, parseable(file)), { mimeType: 'text/plain' });
    return this.mark + String(this.encoded.push(encoded) - 1).padStart(8, '0');
  }

  bodyOf(json: JsonObject): Pick<Request, 'json' | 'content' | 'contentType'> {
    if (this.encoded.length === 0) return { json };
    const content = JSON.stringify(json)
      .split(new RegExp(`${this.mark}(\\d{8})`))
      .map((piece, place) => (place % 2 ? (this.encoded[Number(piece)] as FileHandle) : piece));
    return { content, contentType: 'application/json' };
  }

  private async partOf(file: FileHandle): Promise<TextPart | FilePart> {
    const { mimeType, fileName } = file;
    const mediaType = mimeType === UNKNOWN_TYPE ? await typeOfName(fileName) : (OTHER_SPELLINGS[mimeType] ?? mimeType);
    if (TEXTUAL.test(mediaType)) return { type: 'text', text: await readText(this.work.services.blobs, file, 'utf-8') };
    return { type: 'file', mediaType, filename: fileName, data: await this.markFor(file) };
  }

  private async partAt(url: string, place: number, provider: Provider): Promise<TextPart | FilePart> {
    const { context, services, index } = this.work;
    const [, mimeType, data] = DATA_URL.exec(url) ?? [];
    if (mimeType && data) return this.partOf(await services.blobs.put(Buffer.from(data, 'base64'), { mimeType }));
    if (provider.protocol === 'gemini' && GEMINI_URL.test(url))
      return { type: 'file', mediaType: await typeOfName(url, 'video/mp4'), data: new URL(url) };
    if (provider.fetchesImages && IMAGE_URL.test(url) && URL.canParse(url))
      return { type: 'file', mediaType: 'image/*', data: new URL(url) };
    const act: typeof context.act = (item, action) => context.act(item, { ...action, name: `file-${place}` });
    const { file } = await sendRequest({ items: context.items, act }, index, { url, reply: { format: 'file' } });
    if (!file) throw new MasarError('no-file', 'the address gave no file', { field: `urls[${place}]` });
    return this.partOf(file);
  }
}

async function* base64Of(blobs: Blobs, file: FileHandle): AsyncGenerator<Buffer> {
  for await (const text of blobs.stream(file).setEncoding('base64')) yield Buffer.from(text);
}
