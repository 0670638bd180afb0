import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import type { FileHandle } from '../../engine/item.ts';
import { jsonInTurns } from '../../engine/turns.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { type Json, quote } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';
import { getField, removeField } from '../field-path.ts';
import { codecFor, encoding, intoFile, typeOfName, UNKNOWN_TYPE, withFiles } from '../item-files.ts';
import { keepOptions, requiredField } from '../text/result.ts';
import { skipMissing } from './from-file.ts';

const DATA_URL = /^data:([^;,]*)[^,]*;base64,/i;
/** Each file waits for the disk twice, and those waits can overlap. */
const FILES_AT_ONCE = 8;

const options = z.strictObject({
  field: z.string().optional().describe('The field that holds the content. Default: the whole item, as JSON.'),
  format: z
    .enum(['text', 'json', 'base64'])
    .default('text')
    .describe('`base64` decodes the field, which may be a data URL. An object or a list is always written as JSON.'),
  allItems: z.boolean().default(false).describe('Make one JSON file that lists all the items.'),
  indent: z.boolean().default(false).describe('Lay JSON out on many lines.'),
  encoding,
  byteOrderMark: z.boolean().default(false).describe('Start the text with one.'),
  fileName: text.optional().describe('Default: `file`, with the ending of its type.'),
  mimeType: z.string().optional().describe('Default: from the name, or else from the content.'),
  into: intoFile,
  skipMissing,
  keepSource: z.boolean().default(true).describe('Keep the field that was written.'),
  ...keepOptions,
});
type Options = z.output<typeof options>;

export const toFile = defineStep({
  type: 'to-file',
  summary: 'Makes a file from text, JSON or base64.',
  options,
  literal: ['allItems'],
  async run(context, { blobs }) {
    const { items } = context;
    if (context.written.allItems) {
      const options = context.options();
      const { field } = options;
      const list = items.map((item) => (field === undefined ? item.json : requiredField(item, field)));
      return [[{ json: {}, files: { [options.into]: await fileOf(list, options, blobs) }, from: items }]];
    }
    return context.each(async (item, options) => {
      const { field } = options;
      if (field !== undefined && options.skipMissing && getField(item.json, field) === undefined) return undefined;
      const file = await fileOf(field === undefined ? item.json : requiredField(item, field), options, blobs);
      const json = field === undefined || options.keepSource ? item.json : removeField(item.json, field);
      return withFiles({ json, files: item.files }, options, { [options.into]: file });
    }, FILES_AT_ONCE);
  },
});

async function fileOf(value: Json, options: Options, blobs: Blobs): Promise<FileHandle> {
  if (value === null && options.format !== 'json')
    throw new MasarError('no-value', `the field "${options.field}" is null`);
  const format = typeof value === 'object' ? 'json' : options.format;
  const text =
    format !== 'json' ? String(value) : options.indent ? JSON.stringify(value, null, 2) : await jsonInTurns(value);
  const bytes = format === 'base64' ? decoded(text) : await encoded(text, options);

  const named = options.mimeType || (await typeOfName(options.fileName, ''));
  const found = named || (format === 'base64' ? await typeOfContent(text, bytes) : await typeOfName(format));
  const ending = found && (await import('mime-types')).extension(found);
  const mimeType = found || (isUtf8(bytes) ? 'text/plain' : UNKNOWN_TYPE);
  return blobs.put(bytes, { mimeType, fileName: options.fileName || (ending ? `file.${ending}` : 'file') });
}

/** Node's decoder passes over whatever is not base64, and so makes a broken file of any text. */
function decoded(text: string): Buffer {
  const digits = text.replace(DATA_URL, '');
  if (/[^\w+/=\s-]|=\s*[^=\s]/.test(digits))
    throw new MasarError('wrong-type', `${quote(text.slice(0, 100))} is not base64`);
  return Buffer.from(digits, 'base64');
}

async function encoded(text: string, { encoding, byteOrderMark }: Options): Promise<Buffer> {
  const codec = await codecFor(encoding);
  const bytes = codec.encode(text, encoding, { addBOM: byteOrderMark || undefined }) as Buffer;
  const marksIn = (each: string): number => each.split('?').length;
  // The library writes a question mark for what an encoding lacks.
  if (/^utf/i.test(encoding) || marksIn(codec.decode(bytes, encoding)) === marksIn(text)) return bytes;
  throw new MasarError('bad-encoding', `the text has characters that ${encoding} cannot hold`, { field: 'encoding' });
}

async function typeOfContent(text: string, bytes: Buffer): Promise<string | undefined> {
  return DATA_URL.exec(text)?.[1] || (await (await import('file-type')).fileTypeFromBuffer(bytes))?.mime;
}
