import { z } from 'zod';
import type { FileHandle, Item, NewItem } from '../../engine/item.ts';
import { mapInTurns, parseInTurn } from '../../engine/turns.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json } from '../../workflow/json.ts';
import { excessInJson } from '../../workflow/size.ts';
import { defineStep } from '../define.ts';
import { encoding, fileKey, findFile, nameOf, parseable, readText, requiredFile, withoutFile } from '../item-files.ts';
import { resultOptions, withFields, withResult } from '../text/result.ts';

export const sourceOptions = z.object({
  file: fileKey,
  keepSource: z.boolean().default(true).describe('Keep the file that was read.'),
});

export const skipMissing = z
  .boolean()
  .default(false)
  .describe('Drop an item that has nothing to convert, instead of failing.');

export const fromFile = defineStep({
  type: 'from-file',
  summary: 'Reads a file as text, JSON or base64.',
  options: z.strictObject({
    ...sourceOptions.shape,
    format: z.enum(['text', 'json', 'base64']).default('text').describe('What the content becomes.'),
    encoding,
    allowEmpty: z.boolean().default(false).describe('Read an empty file as the JSON `{}`.'),
    skipMissing,
    ...resultOptions,
    into: z
      .string()
      .optional()
      .describe(
        'The field that gets the content. Default: `data`; for JSON the item itself, one for each entry of a list.',
      ),
  }),
  readsFiles: true,
  run: (context, { blobs }) =>
    context.each(async (item, options) => {
      if (options.skipMissing && !findFile(item, options.file)) return undefined;
      const { format, into = 'data' } = options;
      const file = parseable(requiredFile(item, options.file));
      const text =
        format === 'base64'
          ? (await blobs.read(file)).toString('base64')
          : await readText(blobs, file, options.encoding);
      const value = format === 'json' ? await jsonIn(options.allowEmpty ? text || '{}' : text, file) : text;
      const rest = afterReading(item, options);
      const put = (each: Json): NewItem => withResult(rest, { ...options, into }, each);
      if (format !== 'json' || options.into !== undefined) return put(value);
      return mapInTurns(listOf(value), (each) => (isObject(each) ? withFields(rest, options, each) : put(each)));
    }),
});

export function afterReading(item: Item, { file, keepSource }: z.output<typeof sourceOptions>): NewItem {
  return keepSource ? item : { json: item.json, files: withoutFile(item, file) };
}

async function jsonIn(text: string, file: FileHandle): Promise<Json> {
  const excess = excessInJson(text);
  if (excess) throw new MasarError('too-large', `${nameOf(file)} ${excess}`);
  try {
    return await parseInTurn(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const place = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new MasarError('bad-file', `${nameOf(file)} is not valid JSON${place}: ${messageOf(error)}`);
  }
}
