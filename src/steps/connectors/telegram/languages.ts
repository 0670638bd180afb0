import { htmlLanguage, jsonLanguage } from '../../../workflow/languages/index.ts';
import { byPlace, everywhere, type Language, type LanguageOf } from '../../../workflow/languages/language.ts';

const ENTITY = /\\[_*`[]|```.*?```|([_*`]).*?\1|\[[^\]]*\](?:\([^)]*\)|(?!\())/gs;

/** The older Markdown has no escapes inside an entity, which must be closed around its own mark. */
const olderMarkdown = byPlace((before) => {
  const [open] = /```|[_*`[]/.exec(before.replace(ENTITY, '')) ?? [];
  if (!open) return (text) => text.replace(/[_*`[]/g, '\\$&');
  if (open !== '[') return (text) => text.replaceAll(open, `${open}${open.replace(/./g, '\\$&')}${open}`);
  return /\]\([^)]*$/.test(before) ? (text) => text.replaceAll(')', '%29') : (text) => text.replaceAll(']', '］');
});

const FORMATS: Record<string, Language> = {
  HTML: htmlLanguage,
  Markdown: olderMarkdown,
  MarkdownV2: everywhere((text) => text.replace(/[_*[\]()~`>#+=|{}.!\\-]/g, '\\$&')),
};

export const languageOf: LanguageOf = (field, { format }) => {
  if (field === 'keyboard' || field === 'results') return jsonLanguage;
  return ['text', 'caption', 'message'].includes(field) ? FORMATS[String(format)] : undefined;
};
