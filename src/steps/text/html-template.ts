import { z } from 'zod';
import type { Template } from '../../engine/expressions.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { placesBetween, writeAt } from '../../workflow/languages/html-places.ts';
import { shownText } from '../../workflow/languages/html-text.ts';
import { type ExpressionPart, insideRaw, quoteExpression, splitTemplate } from '../../workflow/template.ts';
import { defineStep } from '../define.ts';
import { resultOptions, withResult } from './result.ts';

type Write = (value: Json | undefined) => string;

interface Page {
  /** The template's own markup: what stands before, between and after the gaps. */
  pieces: string[];
  gaps: { source: string; write: Write | undefined }[];
  syntaxError?: string;
  values?: Template;
}

const pages = new WeakMap<JsonObject, Page>();

export const htmlTemplate = defineStep({
  type: 'html-template',
  summary: 'Fills in a page or a mail. Values stay text, wherever in the markup they stand.',
  options: z.strictObject({
    html: z.string().optional().describe('The template. `{{ raw(value) }}` puts in markup that you trust.'),
    escape: z.boolean().default(true).describe('Off, every value is taken as markup, as JavaScript writes it.'),
    ...resultOptions,
    into: resultOptions.into.default('html'),
  }),
  literal: ['escape'],
  deferred: ['html'],
  check(written) {
    if (written.html === undefined) return [{ field: 'html', message: 'a value is required' }];
    const advice = 'put it in a quoted attribute that holds no code, or wrap it in raw()';
    return pageOf(written)
      .gaps.filter(({ write }) => !write)
      .map(({ source }) => ({
        field: 'html',
        message: `${quoteExpression(source)} could add code to its tag; ${advice}`,
      }));
  },
  async run(context, { expressions }) {
    const page = pageOf(context.written);
    if (page.syntaxError) throw new MasarError('expression-syntax', page.syntaxError, { field: 'html' });
    page.values ??= expressions.compile(
      { html: page.gaps.map(({ source }) => `{{${source}}}`) },
      { checksSpelling: !context.workflow.swallowExpressionErrors },
    );
    const filled = await page.values.fill(context, [...context.items.keys()]);
    return context.each((item, options, index) => {
      const values = filled[index];
      if (values instanceof MasarError) throw MasarError.from({ ...values.failure, field: 'html' });
      const texts = page.gaps.map(({ write }, at) => write?.((values?.html as Json[] | undefined)?.[at]));
      return withResult(item, options, page.pieces.map((piece, at) => piece + (texts[at] ?? '')).join(''));
    });
  },
});

function pageOf(written: JsonObject): Page {
  const known = pages.get(written);
  if (known) return known;
  const pieces = [''];
  const expressions: ExpressionPart[] = [];
  for (const part of splitTemplate(String(written.html))) {
    if (part.kind === 'literal') pieces[expressions.length] = part.text;
    else if (part.kind === 'expression') pieces[expressions.push(part)] = '';
    else return { pieces, gaps: [], syntaxError: part.syntaxError };
  }
  const places = placesBetween(pieces);
  const gaps = expressions.map((part, at) => {
    const raw = insideRaw(part);
    const { source } = raw ?? part;
    if (raw) return { source, write: shownText };
    const place = places[at] ?? 'tag';
    if (written.escape === false) return { source, write: String };
    return { source, write: place === 'tag' ? undefined : writeAt[place] };
  });
  const page = { pieces, gaps };
  pages.set(written, page);
  return page;
}
