// Plain values, as Notion takes them in properties, blocks and filters.
import { z } from 'zod';
import { MasarError } from '../../../workflow/error.ts';
import { jsonValue, listOf, text } from '../../../workflow/fields.ts';
import { asText, isObject, type Json, type JsonObject } from '../../../workflow/json.ts';
import { dateIn } from '../dates.ts';
import type { Fields, Sparse } from '../service.ts';
import { checked, textList } from '../values.ts';

/** Notion takes 2,000 UTF-16 units in a piece of text. One is kept spare, so that no emoji is cut in two. */
const PIECE = /.{1,1999}(?:(?<=[\uD800-\uDBFF]).)?/gs;

/** People paste an address where an id is asked for. In one with `?p=`, that is the page which was open. */
export const notionId = text.transform(
  (given) => (/[?&]p=([\da-f]{32})/.exec(given) ?? /^https?:[^?#]*([\da-f]{32})/.exec(given))?.[1] ?? given.trim(),
);

export const BLOCK_TYPES = [
  'paragraph',
  'heading_1',
  'heading_2',
  'heading_3',
  'bulleted_list_item',
  'numbered_list_item',
  'to_do',
  'toggle',
  'quote',
  'callout',
  'image',
] as const;

export const block = z.strictObject({
  type: z.enum(BLOCK_TYPES).default('paragraph'),
  text: jsonValue.optional().describe("Text, or a list of Notion's rich text objects."),
  checked: z.boolean().optional().describe('For `to_do`.'),
  url: text.optional().describe('For `image`.'),
});

export function blockOf({ type, text, checked, url }: z.output<typeof block>): Fields {
  return {
    type,
    [type]: type === 'image' ? { type: 'external', external: { url } } : { rich_text: richText(text), checked },
  };
}

export function richText(value: Json | undefined): Sparse[] {
  const isRich =
    Array.isArray(value) && value.every((part) => isObject(part) && (part.text ?? part.mention ?? part.equation));
  return ((isRich ? value : [{ text: { content: value } }]) as JsonObject[]).flatMap((part) => {
    const { text } = part;
    if (!isObject(text)) return [part];
    return (asText(text.content ?? '').match(PIECE) ?? []).map((content) => ({ ...part, text: { ...text, content } }));
  });
}

export const isBlank = (value: Json | undefined): boolean => value === undefined || value === null || value === '';
// Notion allows no comma in the name of a choice.
const entriesOf = (value: Json | undefined): string[] => textList.parse(value ?? []);

/** An empty value clears the property. */
export function propertyOf(name: string, type: string, value: Json | undefined, zone: string): Sparse {
  switch (type) {
    case 'title':
    case 'rich_text':
      return richText(value);
    case 'url':
    case 'email':
    case 'phone_number':
      return isBlank(value) ? null : String(value);
    case 'number':
      return isBlank(value) ? null : numberOf(name, value);
    case 'checkbox':
      return isTicked(value);
    case 'select':
    case 'status':
      return isBlank(value) ? null : { name: String(value) };
    case 'multi_select':
      return entriesOf(value).map((each) => ({ name: each }));
    case 'people':
    case 'relation':
      return entriesOf(value).map((each) => ({ id: checked(notionId, each, `the property "${name}"`) }));
    case 'files':
      return listOf(value || []).map((each) => {
        const { url, name } = isObject(each) ? each : { url: each, name: undefined };
        return { name: String(name || url).slice(0, 100), type: 'external', external: { url } };
      });
    case 'date':
      return dateOf(isObject(value) ? value : { start: value ?? null }, zone);
    default:
      throw new MasarError('bad-option', `"${name}" is of the type ${type}, which cannot be set`, {
        field: 'properties',
      });
  }
}

/** With no `time`, a bare day stays one. */
function dateOf({ start, end, time, zone: own }: JsonObject, zone: string): Sparse {
  const written = (value: Json | undefined): string | null => {
    if (isBlank(value)) return null;
    const date = dateIn(value as string, String(own ?? zone));
    return (time ?? !/^\D*(\d+\D+){1,2}\d+$/.test(String(value))) ? date.toISO() : date.toISODate();
  };
  return isBlank(start) ? null : { start: written(start), end: written(end) };
}

function numberOf(name: string, value: Json | undefined): number {
  if (Number.isFinite(Number(value))) return Number(value);
  throw new MasarError('bad-option', `"${name}" takes a number, and ${JSON.stringify(value)} is not one`);
}

const isTicked = (value: Json | undefined): boolean => /^(true|yes|1)$/i.test(String(value));

export const condition = z.strictObject({
  property: text,
  type: z
    .string()
    .optional()
    .describe("Such as `select` or `formula.number`. Default: the database's own word for it."),
  is: z.string().default('equals').describe("One of Notion's conditions, such as `contains`, `before` or `is_empty`."),
  value: jsonValue.optional(),
});

export function filterOf({ property, is, value }: z.output<typeof condition>, type: string, zone: string): Fields {
  const [outer = type, inner] = type.split('.');
  const compared = (): Sparse => {
    if (/^is_(not_)?empty$/.test(is)) return true;
    if (/^(past|next|this)_/.test(is)) return {};
    if (/number$|unique_id/.test(type) && type !== 'phone_number') return numberOf(property, value);
    if (type.endsWith('checkbox')) return isTicked(value);
    if (!/date$|_time$/.test(type)) return String(value ?? '');
    return (dateOf({ start: value ?? null }, zone) as Fields | null)?.start;
  };
  const test = { [is]: compared() };
  return { property, [outer]: inner ? { [inner]: test } : test };
}
