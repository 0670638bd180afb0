// Queries in a service's own language, with a `?` for each value, so that data cannot change what they ask.

import { z } from 'zod';
import type { Problem } from '../../workflow/declaration.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import type { Json } from '../../workflow/json.ts';
import { oneTerm } from '../../workflow/languages/index.ts';
import { everywhere } from '../../workflow/languages/language.ts';
import { splitTemplate } from '../../workflow/template.ts';

const DOUBLE = /"(?:[^"\\]|\\.)*"/.source;
const EITHER = `${/'(?:[^'\\]|\\.)*'/.source}|${DOUBLE}`;

/** For each language: its marks, and the stretches in which neither a `?` nor a quote means anything. */
export const SYNTAX = {
  search: new RegExp(`${EITHER}|\\?`, 'gs'),
  formula: new RegExp(`\\{[^}]*\\}|${EITHER}|\\?`, 'gs'),
  json: new RegExp(`${DOUBLE}|\\?`, 'gs'),
  graphql: new RegExp(`#[^\\n]*|""".*?"""|${DOUBLE}|\\?`, 'gs'),
};

export const boundValues = z
  .array(text.nullish())
  .default([])
  .describe('What takes the place of each `?`, always as text.');

export function filled(
  query: string,
  values: z.output<typeof boundValues>,
  syntax = SYNTAX.search,
  quote: (value: string) => string = JSON.stringify,
): string {
  let marks = 0;
  const result = query.replace(syntax, (found) => (found === '?' ? quote(values[marks++] ?? '') : found));
  if (marks === values.length) return result;
  throw new MasarError('bad-option', `there are ${values.length} values for ${marks} question marks`, {
    field: 'values',
  });
}

export const searchLanguage = everywhere(oneTerm);

/** Refuses an expression between quotes. */
export function checkQuotes(field: string, written: Json | undefined, syntax = SYNTAX.search): Problem[] {
  const parts = splitTemplate(String(written)).map((part) => (part.kind === 'literal' ? part.text : '\0'));
  const quotesData = parts
    .join('')
    .match(syntax)
    ?.some((each) => /^['"].*\0/s.test(each));
  const message = 'data could break out of these quotes; write ? here, and put the expression in `values`';
  return quotesData ? [{ field, message }] : [];
}
