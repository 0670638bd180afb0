import { everywhere, type LanguageOf } from '../../../workflow/languages/language.ts';
import { evenAlone, markdown, unheard } from '../../../workflow/languages/markup.ts';
import { type LanguageAt, languageInStructure } from '../../../workflow/languages/structures.ts';

export function plain(words: string): string {
  return words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** In blocks and attachments, and with `linkNames`, Slack also turns a bare `@here` into a mention. */
const inert = (words: string): string => unheard(plain(words));

const mrkdwnLanguage = evenAlone(() => inert);
const markdownLanguage = evenAlone(() => (words) => markdown(words).replaceAll('\\<', '&lt;'));

/** A text object says which it is. An attachment and its fields have no type, and nor has an option of a menu. */
const languageAt: LanguageAt = (holder, key) => {
  if (holder.type === 'markdown') return key === 'text' ? markdownLanguage : undefined;
  if (holder.type !== undefined) return holder.type === 'mrkdwn' && key === 'text' ? mrkdwnLanguage : undefined;
  const isMarkup = key === 'value' ? !('text' in holder) : /^(text|pretext|fallback|title|footer)$/.test(key);
  return isMarkup ? mrkdwnLanguage : undefined;
};

export const languageOf: LanguageOf = (field, written) => {
  if (/^(blocks|attachments)\b/.test(field)) return languageInStructure(field, written, languageAt);
  if (field !== 'text' && field !== 'message') return undefined;
  if (written.markup || written.mentions) return everywhere(inert);
  return written.linkNames ? everywhere(unheard) : undefined;
};
