import { queryLanguage, urlLanguage } from '../workflow/languages/index.ts';
import type { Language, Write } from '../workflow/languages/language.ts';
import { calleeOf, type ExpressionPart, insideRaw, type TemplatePart } from '../workflow/template.ts';

const URL_ENCODERS = ['encodeURIComponent', 'encodeURI', 'urlEncode'];

/** How the value of each expression is written. One that stands alone gives the whole page or address, as it is. */
export function writersFor(parts: TemplatePart[], language: Language): (Write | undefined)[] {
  const pieces = [''];
  const expressions: ExpressionPart[] = [];
  for (const part of parts) {
    if (part.kind === 'literal') pieces[expressions.length] = part.text;
    else if (part.kind === 'expression') pieces[expressions.push(part)] = '';
  }
  if (!language.evenAlone && expressions.length === 1 && pieces.join('').trim() === '') return [];
  const writers = language(pieces);
  const isAddress = language === urlLanguage || language === queryLanguage;
  return expressions.map((part, at) =>
    insideRaw(part) || (isAddress && URL_ENCODERS.includes(calleeOf(part.tree))) ? undefined : writers[at],
  );
}
