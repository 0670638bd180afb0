// Where in a page each expression of a template stands, which decides how its value is made safe.
import type { Json } from '../../workflow/json.ts';
import { escapeHtml, shownText } from './html-text.ts';

export type Place = 'text' | 'link' | 'link-part' | 'style' | 'script' | 'script-text' | 'tag';

const HOLE = '\0';
const MARKUP =
  /<!--.*?(?:-->|$)|<(script|style)\b((?:"[^"]*"|'[^']*'|[^'">])*)>(.*?)(?:<\/\1|$)|<\/?[a-z\0](?:"[^"]*"|'[^']*'|[^'">])*|\0/gis;
const IN_TAG = /([^\s"'=\0]+)\s*=\s*("[^"]*"|'[^']*')|\0/g;
const IN_SCRIPT = /\/\/.*|\/\*[\s\S]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1|\0/g;
const LINK_ATTRIBUTE = /^(?:(?:xlink:)?href|src|(?:form)?action|poster|background|data|cite)$/i;
const SAFE_LINK = /^\s*(?:(?:https?|mailto|tel|cid):|data:image\/(?:png|gif|jpeg|webp)[;,]|[^:/?#]*(?:[/?#]|$))/i;

/** One place for each gap between the pieces of a template's own markup. */
export function placesBetween(pieces: string[]): Place[] {
  const page = pieces.map((piece) => piece.replaceAll(HOLE, '')).join(HOLE);
  return [...page.matchAll(MARKUP)].flatMap(([whole, element, attributes = '', content = '']) => {
    if (element?.toLowerCase() === 'script') return [...each(attributes, 'tag'), ...inScript(content)];
    if (element) return [...each(attributes, 'tag'), ...each(content, 'style')];
    return whole === HOLE || whole.startsWith('<!--') ? each(whole, 'text') : inTag(whole);
  });
}

export const writeAt: Record<Exclude<Place, 'tag'>, (value: Json | undefined) => string> = {
  text: (value) => escapeHtml(shownText(value)),
  link: (value) => (SAFE_LINK.test(shownText(value)) ? escapeHtml(shownText(value)) : 'about:invalid'),
  'link-part': (value) => escapeHtml(encodeURIComponent(shownText(value))),
  style: (value) => shownText(value).replace(/[^\w #%.,-]/gu, (each) => `\\${each.codePointAt(0)?.toString(16)} `),
  script: (value) => JSON.stringify(value ?? null).replace(/[<>&'`$/]/g, unicodeEscape),
  'script-text': (value) =>
    shownText(value).replace(/[^\p{L}\p{N} .,:_-]/gu, (each) => each.replace(/./gs, unicodeEscape)),
};

function inTag(tag: string): Place[] {
  return [...tag.matchAll(IN_TAG)].flatMap(([whole, name, value = '']): Place[] => {
    if (!name || /^(?:on|srcdoc$)/i.test(name) || /^.\s*javascript:/i.test(value)) return each(whole, 'tag');
    if (!LINK_ATTRIBUTE.test(name)) return each(value, name.toLowerCase() === 'style' ? 'style' : 'text');
    return [...value.matchAll(/\0/g)].map(({ index }) => placeInLink(value.slice(1, index)));
  });
}

/** Until the template's own text has fixed the scheme, a value could finish one that runs code. */
function placeInLink(before: string): Place {
  if (/[?#]/.test(before)) return 'link-part';
  return /[:/]/.test(before) ? 'text' : 'link';
}

function inScript(source: string): Place[] {
  return [...source.matchAll(IN_SCRIPT)].flatMap(([whole]) => each(whole, whole === HOLE ? 'script' : 'script-text'));
}

function each(markup: string, place: Place): Place[] {
  return markup
    .split(HOLE)
    .slice(1)
    .map(() => place);
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
