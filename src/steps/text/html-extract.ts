import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf, text } from '../../workflow/fields.ts';
import { fieldNames } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { encoding, readText, requiredFile } from '../item-files.ts';
import { keepOptions, requiredField, withFields } from './result.ts';

const wanted = z.strictObject({
  name: text.describe('The field that gets the value.'),
  selector: z.string().describe('A CSS selector.'),
  take: z
    .enum(['text', 'raw-text', 'layout', 'html', 'attribute', 'value'])
    .optional()
    .describe(
      '`text` is what a reader sees; `raw-text` also has scripts, and nothing for a line break; `layout` is plain ' +
        'text with lists, links and wrapped lines; `value` is that of an input. Default: `attribute` if set, or `text`.',
    ),
  attribute: z.string().optional().describe('The attribute to take.'),
  skip: fieldNames.default([]).describe('Selectors of what to leave out of `text` and `layout`.'),
  match: z
    .enum(['first', 'all', 'joined'])
    .default('first')
    .describe('The first element, a list of all, or the text of all as one.'),
});

const options = z.strictObject({
  field: z.string().default('data').describe('The field that holds the HTML. A list of pages gives an item for each.'),
  file: text.optional().describe("Read this one of the item's files instead."),
  encoding,
  values: z.array(wanted).describe('What to take from the page.'),
  spaces: z
    .enum(['trim', 'keep', 'collapse', 'unwrap'])
    .default('trim')
    .describe('`collapse` also makes one space of several; `unwrap` removes line breaks before that.'),
  missing: z.enum(['null', 'omit']).default('null').describe('What becomes of a value that the page does not have.'),
  emptyIsMissing: z.boolean().default(false).describe('Count empty text as a value that the page does not have.'),
  ...keepOptions,
});

type Options = z.output<typeof options>;
export type Wanted = z.output<typeof wanted>;
export type Extraction = Pick<Options, 'values' | 'spaces' | 'missing' | 'emptyIsMissing'> & { html: string };

export const htmlExtract = defineStep({
  type: 'html-extract',
  summary: 'Takes text, attributes and markup from a page, by CSS selectors.',
  options,
  readsFiles: true,
  run: (context, { blobs, converter }) =>
    context.each(async (item, options) => {
      const results = [];
      for (const html of await pagesOf(item, options, blobs))
        results.push(withFields(item, options, await converter.run('extractHtml', { ...options, html })));
      return results;
    }),
});

async function pagesOf(item: Item, { field, file, encoding }: Options, blobs: Blobs): Promise<string[]> {
  if (file !== undefined) return [await readText(blobs, requiredFile(item, file), encoding)];
  const pages = listOf(requiredField(item, field));
  if (pages.every((page) => typeof page === 'string')) return pages;
  throw new MasarError('wrong-type', `the field "${field}" does not hold text`);
}
