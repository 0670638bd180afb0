import { z } from 'zod';
import { jsonObject, text } from '../../workflow/fields.ts';
import { convertingAhead } from '../converter/ahead.ts';
import { count, fieldNames } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { resultOptions, withResult } from './result.ts';

const replacement = z.strictObject({
  find: z.string().describe('The text to look for.'),
  replacement: z.string().describe('What takes its place.'),
});

const style = z.object({
  bullet: z.string().default('*').describe('What starts an entry of a list.'),
  emphasis: z.string().default('_').describe('What stands around italic text.'),
  strong: z.string().default('**').describe('What stands around bold text.'),
  fence: z.string().default('```').describe('What stands around a block of code.'),
  codeBlocks: z.enum(['fenced', 'indented']).default('fenced').describe('How a block of code is marked.'),
  maxLineBreaks: count.default(3).describe('The most line breaks in a row.'),
  linksAtEnd: z.boolean().default(false).describe('Number the links and list their addresses at the end.'),
  keepDataImages: z.boolean().default(false).describe('Keep images whose content is in their address.'),
  skip: fieldNames.default([]).describe('Elements to leave out, with all that they hold.'),
  blocks: fieldNames.default([]).describe('Further elements to set apart by empty lines.'),
  replace: z.array(replacement).default([]).describe('Each is applied once to each run of text.'),
  escape: replacement.optional().describe("Takes the place of escaping Markdown's own characters."),
  escapeLineStart: replacement.optional().describe('Takes the place of escaping those that start a line.'),
});
export type MarkdownStyle = z.output<typeof style>;

export const markdownToHtml = defineStep({
  type: 'markdown-to-html',
  summary: 'Turns Markdown into HTML: CommonMark with tables. Tags in the text stay text, and no link runs code.',
  options: z.strictObject({
    markdown: text.nullish().describe('The text to convert.'),
    lineBreaks: z.boolean().default(false).describe('Keep the line breaks inside a paragraph.'),
    allowHtml: z.boolean().default(false).describe('Pass tags in the text on as markup.'),
    showdown: jsonObject
      .optional()
      .describe('Convert with Showdown instead, with these of its options. It passes every tag and link on.'),
    ...resultOptions,
    into: resultOptions.into.default('html'),
  }),
  check: (written) => ('markdown' in written ? [] : [{ field: 'markdown', message: 'a value is required' }]),
  run(context, { converter }) {
    const htmlOf = convertingAhead<'showdown' | 'commonMark'>(converter, context.items.length, (index) => {
      const { markdown: given, allowHtml, lineBreaks, showdown } = context.options(index);
      const markdown = given ?? '';
      const { length } = markdown;
      return showdown
        ? { job: 'showdown', input: { markdown, options: showdown }, length }
        : { job: 'commonMark', input: { markdown, allowHtml, lineBreaks }, length };
    });
    return context.each(async (item, options, index) => withResult(item, options, await htmlOf(index)));
  },
});

export const htmlToMarkdown = defineStep({
  type: 'html-to-markdown',
  summary: 'Turns HTML into Markdown.',
  options: z.strictObject({
    html: text.describe('The markup to convert.'),
    ...style.shape,
    ...resultOptions,
    into: resultOptions.into.default('markdown'),
  }),
  run(context, { converter }) {
    const markdownOf = convertingAhead(converter, context.items.length, (index) => {
      const { html, ...style } = context.options(index);
      return { job: 'toMarkdown', input: { html, style }, length: html.length };
    });
    return context.each(async (item, options, index) => withResult(item, options, await markdownOf(index)));
  },
});
