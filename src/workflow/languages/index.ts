import { toUSVString } from 'node:util';
import { MasarError } from '../error.ts';
import { readJson } from '../json.ts';

import { placesBetween, writeAt } from './html-places.ts';
import { escapeHtml } from './html-text.ts';
import { byPlace, type Language, verbatim, type Write } from './language.ts';

const percentEncoded: Write = (text) => encodeURIComponent(toUSVString(text));

/** A query such as `a=1&b=2`. A gap in the place of a whole pair is there to supply pairs. */
export const queryLanguage = byPlace(inQuery);

export const urlLanguage = byPlace((before, after) => {
  if (/[?#&]/.test(before)) return inQuery(before, after);
  const endsPart = /^($|[/?#])/.test(after);
  const host = /^\s*[\w\0]*:\/\/([^/]*)$/.exec(before)?.[1];
  // Straight after a whole name, or before any of the address, a value supplies more than one part.
  if (host === undefined ? !before.includes('/') : endsPart && /[\w\0]$/.test(host)) return verbatim;
  if (host !== undefined) return (text) => text.replace(/[/\\?#@]/g, percentEncoded);
  return endsPart && before.endsWith('/') ? wholeSegment : percentEncoded;
});

export const jsonLanguage = byPlace((before) =>
  /^[^"]*$/.test(before.replace(/"(?:[^"\\]|\\.)*"/gs, ''))
    ? (text) => (readJson(text) === undefined ? refuse(text, 'is not valid JSON; put it between quotes') : text)
    : (text) => JSON.stringify(text).slice(1, -1),
);

export const htmlLanguage: Language = (pieces) =>
  placesBetween(pieces).map((place): Write => {
    if (place === 'tag') return (text) => (/^[\w.-]*$/.test(text) ? text : refuse(text, 'could add code to its tag'));
    return place === 'script' ? (text) => writeAt.script(readJson(text) ?? text) : writeAt[place];
  });

export const xmlLanguage = byPlace((before) =>
  before.lastIndexOf('<![CDATA[') > before.lastIndexOf(']]>')
    ? (text) => text.replaceAll(']]>', ']]]]><![CDATA[>')
    : escapeHtml,
);

export const oneWord: Write = (text) =>
  /^[\p{L}\p{N}_.:@+-]+$/u.test(text)
    ? text
    : refuse(text, 'could change what the query asks; give it as a value of the query');

/** Outside its quotes, a search takes one word, one number or one quoted text. */
export const oneTerm: Write = (text) => (typeof readJson(text) === 'string' ? text : oneWord(text));

/** Options of these names are in the same language in every step and trigger. */
export const USUAL_LANGUAGES = new Map([
  ['url', urlLanguage],
  ['verify.url', urlLanguage],
  ['pages.url', urlLanguage],
  ['redirect', urlLanguage],
  ['html', htmlLanguage],
  ['jsonText', jsonLanguage],
]);

/** The language of a body of this media type. */
export function languageOfType(type: unknown): Language | undefined {
  if (/html/i.test(String(type))) return htmlLanguage;
  if (/[/+]xml\b/i.test(String(type))) return xmlLanguage;
  if (/[/+]json\b/i.test(String(type))) return jsonLanguage;
  return /urlencoded/i.test(String(type)) ? queryLanguage : undefined;
}

function inQuery(before: string, after: string): Write {
  return /(^|[?&])$/.test(before) && /^($|[&#])/.test(after) ? verbatim : percentEncoded;
}

/** However they are encoded, these would name the list that the record is in, or what is above that. */
function wholeSegment(text: string): string {
  return /^\.{0,2}$/.test(text) ? refuse(text, 'cannot be a part of a path') : percentEncoded(text);
}

function refuse(text: string, cause: string): never {
  throw new MasarError('bad-option', `${JSON.stringify(text.slice(0, 80))} ${cause}`);
}
