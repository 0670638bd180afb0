import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { jsonLanguage, languageOfType, queryLanguage } from '../../workflow/languages/index.ts';
import type { Language } from '../../workflow/languages/language.ts';

export function languageOfRequest(field: string, written: JsonObject): Language | undefined {
  if (field === 'body') return languageOfType(written.contentType ?? contentTypeIn(written.headers));
  return ['query', 'form', 'headers'].includes(field) ? languageOfPairs(written[field]) : undefined;
}

/** Of names with values that are written as one text. */
export function languageOfPairs(written: Json | undefined): Language {
  return /^\s*(\[|\{(?!\{))/.test(String(written)) ? jsonLanguage : queryLanguage;
}

export function contentTypeIn(headers: Json | undefined): Json | undefined {
  return Object.entries(isObject(headers) ? headers : {}).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
}
