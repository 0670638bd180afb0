import { feedOptions, readFeed } from '../steps/feed/entries.ts';
import type { JsonObject } from '../workflow/json.ts';
import { definePoller, pollingOptions } from './poll/define.ts';
import type { Entry, Source } from './poll/source.ts';

export const feed = definePoller({
  type: 'feed',
  summary: 'Starts once for each new entry of an RSS or Atom feed.',
  options: pollingOptions.extend(feedOptions.shape),
  source: ({ options }): Source<{ etag?: string | undefined }> => ({
    identity: () => options.url,
    async *pages({ sender, cursor }) {
      const { entries, etag } = await readFeed(sender, 0, options, cursor?.etag);
      // Nearly all feeds list the newest first; where they give dates, those decide.
      const oldestFirst = entries.map(entryOf).reverse();
      if (oldestFirst.every(({ at }) => at)) oldestFirst.sort((a, b) => Number(a.at) - Number(b.at));
      yield { entries: oldestFirst, cursor: { etag }, onlyLatest: 'perhaps' };
    },
  }),
});

/** Dates do not decide what is new: feeds change them, repeat them and publish entries with old ones. */
function entryOf(json: JsonObject): Entry {
  const { guid, id, link, title, isoDate, content } = json;
  const given = [guid, id, json['rdf:about']].find((each) => typeof each === 'string' && each.trim());
  return {
    // Without an id, several entries may well share a link, such as that of a status page.
    id: given ? String(given).trim() : JSON.stringify([link, title || content, link ? '' : isoDate]),
    at: Date.parse(String(isoDate)) || undefined,
    read: () => ({ json }),
  };
}
