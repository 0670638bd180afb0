import Parser from 'rss-parser';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { type JsonObject, nestsDeeperThan, plainJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { requireRoomForItems } from '../../workflow/size.ts';

export async function readFeed({ text, extraFields }: { text: string; extraFields: string[] }): Promise<JsonObject[]> {
  const parser = new Parser({ customFields: { item: extraFields }, defaultRSS: 2 });
  const { items } = await parser.parseString(text).catch((error: unknown) => {
    const cause = /^\s*<(!doctype )?html/i.test(text) ? 'it is a web page' : messageOf(error).replaceAll('\n', ', ');
    throw new MasarError('bad-reply', `the reply is not an RSS or Atom feed: ${cause}`);
  });
  requireRoomForItems(items.length);
  if (nestsDeeperThan(items, limits.nesting))
    throw new MasarError('bad-reply', `the feed nests deeper than the limit of ${limits.nesting}`);
  // The parser's objects have no prototype, and hold `undefined`.
  return plainJson(items);
}
