// Names with values, as in a query, a form or the headers.

import { toUSVString } from 'node:util';
import { addTo } from '../../workflow/collections.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { asText, isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { parseWithinLimits } from '../../workflow/size.ts';
import type { RequestOptions } from './options.ts';

export type Pair = [name: string, value: Json | undefined];
type ArrayStyle = RequestOptions['queryArrays'];

/** Reads a map, a list of `{ name, value }`, either as JSON text, or text such as `a=1&b=2`. */
export function pairsOf(fields: Json | undefined, field: string): Pair[] {
  if (typeof fields === 'string')
    return /^\s*[{[]/.test(fields) ? pairsOf(parseJson(fields, field), field) : [...new URLSearchParams(fields)];
  if (!Array.isArray(fields)) return isObject(fields) ? Object.entries(fields) : [];
  const byName = new Map<string, (Json | undefined)[]>();
  for (const entry of fields) {
    if (!isObject(entry) || entry.name === undefined)
      throw new MasarError('bad-option', 'each entry of the list needs a name', { field });
    addTo(byName, String(entry.name), entry.value);
  }
  return [...byName].map(([name, values]) => [name, values.length > 1 ? (values.flat() as Json) : values[0]]);
}

export function mapOf(fields: Json | undefined, field: string): JsonObject {
  return Object.fromEntries(pairsOf(fields, field).filter(([, value]) => value !== undefined)) as JsonObject;
}

export function parseJson(text: string, field: string): Json {
  try {
    return parseWithinLimits(text);
  } catch (error) {
    throw new MasarError('bad-json', `the text is not valid JSON: ${messageOf(error)}`, { field });
  }
}

/** A missing value is left out, null is empty, and an object is written as `name[key]=value`. */
export function urlEncoded(pairs: Pair[], arrays: ArrayStyle = 'repeat'): string {
  const written: string[] = [];
  const write = (name: string, value: Json | undefined): void => {
    if (Array.isArray(value)) {
      if (arrays === 'comma' && value.length > 0) write(name, value.map(asText).join(','));
      else for (const [index, each] of value.entries()) write(elementName(name, index, arrays), each);
    } else if (isObject(value)) for (const [key, each] of Object.entries(value)) write(`${name}[${key}]`, each);
    else if (value !== undefined) written.push(`${encoded(name)}=${encoded(String(value ?? ''))}`);
  };
  for (const [name, value] of pairs) write(name, value);
  return written.join('&');
}

function elementName(name: string, index: number, arrays: ArrayStyle): string {
  return arrays === 'repeat' ? name : `${name}[${arrays === 'indices' ? index : ''}]`;
}

function encoded(text: string): string {
  return encodeURIComponent(toUSVString(text)).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
