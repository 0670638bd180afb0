// A message, as a bot and a webhook both send it.

import { listOf, type Values } from '../../../workflow/fields.ts';
import { isObject, type Json } from '../../../workflow/json.ts';
import { jsonLanguage } from '../../../workflow/languages/index.ts';
import { everywhere, type LanguageOf } from '../../../workflow/languages/language.ts';
import { evenAlone } from '../../../workflow/languages/markup.ts';
import { type LanguageAt, languageInStructure } from '../../../workflow/languages/structures.ts';
import { dateIn } from '../dates.ts';
import { type Call, count } from '../operation.ts';
import type { Fields, Request, Sparse } from '../service.ts';
import { offByDefault, optionalFlag, optionalText, structure, structureOf, textList } from '../values.ts';

/** A link, which must stay whole, or else what Markdown would read. */
const LINK_OR_MARKUP = /(https?:\/\/[^\s<>]+)|[\\*_~`|[\]<>#]|(?<=^ *)-/gm;

export const reading = {
  markup: offByDefault.describe('Read Markdown in the text.'),
  mentions: offByDefault.describe('Let `<@123>`, roles and `@everyone` in the text notify people.'),
};

export function wordsOf(
  words: string | undefined,
  { markup, mentions }: { markup: boolean; mentions: boolean },
): Fields {
  return {
    content: markup ? words : words && plain(words, mentions),
    allowed_mentions: mentions ? undefined : { parse: [] },
  };
}

function plain(words: string, mentions = false): string {
  return words.replace(
    LINK_OR_MARKUP,
    (mark, link?: string) => link ?? (mentions && /[<>]/.test(mark) ? mark : `\\${mark}`),
  );
}

const embedLanguage = evenAlone(() => plain);
const inEmbed: LanguageAt = (_, key) => (['title', 'description', 'value'].includes(key) ? embedLanguage : undefined);

export const languageOf: LanguageOf = (field, written) => {
  const { markup, mentions } = written;
  if (field.startsWith('embeds')) return languageInStructure(field, written, inEmbed);
  if (field === 'fields') return jsonLanguage;
  if (field !== 'text' && field !== 'message') return undefined;
  // No escape keeps a mention from notifying, but a space of no width does.
  const unheard = (words: string): string =>
    mentions ? words.replace(/(?<=<)@|@(?=everyone|here)/g, '@\u200b') : words;
  return everywhere((words) => unheard(markup ? plain(words) : words));
};

export const messageOptions = {
  text: optionalText.describe('Up to 2,000 characters.'),
  ...reading,
  embeds: structure.describe("A list of Discord's embeds. A `color` may be written as `#ff0000`."),
  files: textList.default([]).describe("The names of the item's files to attach."),
  flags: count.optional().describe("Discord's flags, added up: 4 shows no previews, and 4096 notifies nobody."),
  speak: optionalFlag.describe('Have it read aloud.'),
  fields: structure.describe("More fields of Discord's message, such as `components`."),
};

export function messageBody(
  options: Values<typeof messageOptions>,
  own: Fields,
  call: Call,
): Pick<Request, 'method' | 'json' | 'multipart' | 'files'> {
  const embeds = listOf<Json>(structureOf(options.embeds, 'embeds')).map((embed) => embedOf(embed, call));
  const more = Object.entries(Object(structureOf(options.fields, 'fields')) as Record<string, Json>);
  const json = {
    ...wordsOf(options.text, options),
    embeds: embeds.length > 0 ? embeds : undefined,
    flags: options.flags,
    tts: options.speak,
    ...own,
    ...Object.fromEntries(more.map(([name, value]) => [name, structureOf(value, `fields.${name}`)])),
  };
  if (options.files.length === 0) return { method: 'POST', json };
  const files = Object.fromEntries(options.files.map((name, index) => [`files[${index}]`, call.file(name)]));
  const payload = { name: 'payload_json', value: JSON.stringify(json), contentType: 'application/json' };
  const parts = Object.entries(files).map(([name, { fileName = 'file' }]) => ({ name, file: name, fileName }));
  return { method: 'POST', multipart: [payload, ...parts], files };
}

function embedOf(given: Json, { context }: Call): Sparse {
  const embed = structureOf(given, 'embeds');
  if (!isObject(embed)) return embed;
  const { color, timestamp } = embed;
  const within = (field: string, part: string): Sparse =>
    typeof embed[field] === 'string' ? (embed[field] ? { [part]: embed[field] } : undefined) : embed[field];
  return {
    ...embed,
    color: typeof color === 'string' ? Number(color.replace('#', '0x')) : color,
    timestamp: timestamp ? dateIn(String(timestamp), context.workflow.timezone).toISO() : undefined,
    author: within('author', 'name'),
    image: within('image', 'url'),
    thumbnail: within('thumbnail', 'url'),
    video: within('video', 'url'),
  };
}
