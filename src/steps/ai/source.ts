// Where a long text comes from: the item, an expression, or files.
import { z } from 'zod';
import type { FileHandle, Item } from '../../engine/item.ts';
import { jsonValue, type Values } from '../../workflow/fields.ts';
import { spelled, stringsIn } from '../../workflow/json.ts';
import { fieldNames } from '../data/fields.ts';
import { parseable, readText, requiredFile, requireText, startOf } from '../item-files.ts';
import type { Work } from './endpoint.ts';

export const sourceOptions = {
  text: jsonValue.optional().describe("The text. Default: the item's fields."),
  stringsOnly: z.boolean().default(false).describe('Of fields, take each value that is text, and no name or number.'),
  files: fieldNames.optional().describe("Instead, the keys of the item's text files or PDFs; `*` is all of them."),
};

type Source = Values<typeof sourceOptions> & { allowEmpty?: boolean };

/** One for each file, each page of a PDF, or each string. */
export async function textsOf(
  work: Work,
  item: Item,
  { text, stringsOnly, files, allowEmpty }: Source,
): Promise<string[]> {
  if (files) {
    const all = Object.keys(item.files ?? {});
    const keys = files.includes('*') && all.length > 0 ? all : files;
    const texts: string[] = [];
    for (const key of keys) {
      const file = requiredFile(item, key);
      const pages = await textsIn(work, file);
      requireText(pages, file, allowEmpty, work.context);
      texts.push(...pages);
    }
    return texts;
  }
  const given = 'text' in work.context.written ? (text ?? '') : item.json;
  return stringsOnly ? Array.from(stringsIn(given), ([string]) => string) : [spelled(given)];
}

async function textsIn({ services: { blobs, converter } }: Work, file: FileHandle): Promise<string[]> {
  if (!(await startOf(blobs, file)).startsWith('%PDF-')) return [await readText(blobs, file, 'utf-8')];
  const order = { password: undefined, maxPages: 0 };
  return (await blobs.withPath(parseable(file), (path) => converter.run('readPdf', { ...order, path }))).pages;
}
