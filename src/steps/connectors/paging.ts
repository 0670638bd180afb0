import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, valueAt } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { Reply } from './client.ts';
import type { Fields, Paging, Request } from './service.ts';

export interface Listing {
  /** The field of a reply that holds the entries, or '' when the reply is the list. */
  items: string;
  /** Default: all of them. */
  limit?: number | undefined;
  /** Default: the service's. */
  paging?: Paging | undefined;
}

const NEXT_LINK = /<([^>]+)>[^,<]*;\s*rel="?next\b/;

export async function* pagesOf(
  exchange: (request: Request) => Promise<Reply<Json>>,
  first: Request,
  { items, limit = Number.POSITIVE_INFINITY, paging }: Listing,
): AsyncGenerator<Json[]> {
  const [sizeParameter, most = 0] = paging?.size ?? [];
  // Every page has one size, since page numbers count in it.
  const size = Math.min(most, limit);
  let request: Request | undefined = paging && sizeParameter ? changed(first, paging, sizeParameter, size) : first;
  for (let pages = 1, count = 0; request && count < limit; pages++) {
    if (pages > limits.pages)
      throw new MasarError('too-large', `the list has more than the limit of ${limits.pages} pages`);
    const reply = await exchange({ sample: () => (items ? {} : []), ...request });
    // Some services leave out a list that is empty.
    const entries = fieldOf(reply.body, items) ?? (isObject(reply.body) || !reply.body ? [] : undefined);
    if (!Array.isArray(entries)) throw new MasarError('bad-reply', `the reply has no list${items && ` at ${items}`}`);
    yield entries.slice(0, limit - count);
    count += entries.length;
    const next: Request | undefined = paging && following(request, paging, { reply, entries, pages, count, size });
    if (next && JSON.stringify(next) === JSON.stringify(request))
      throw new MasarError('bad-reply', 'the service gave the same page as the next one');
    request = next;
  }
}

interface Progress {
  reply: Reply<Json>;
  entries: Json[];
  pages: number;
  count: number;
  size: number;
}

function following(request: Request, paging: Paging, progress: Progress): Request | undefined {
  const { reply, entries, pages, count, size } = progress;
  if (paging.more && !fieldOf(reply.body, paging.more)) return undefined;
  if ('link' in paging) {
    const url = paging.link === true ? NEXT_LINK.exec(`${reply.headers.link}`)?.[1] : fieldOf(reply.body, paging.link);
    return url ? { ...request, path: String(url), query: undefined } : undefined;
  }
  if ('cursor' in paging) return changed(request, paging, paging.cursor[1], fieldOf(reply.body, paging.cursor[0]));
  // A service may give less than it was asked for, so only an empty page is surely the last; counted in pages, it cannot.
  if (entries.length === 0 || ('page' in paging && !paging.more && entries.length < size)) return undefined;
  if ('after' in paging) return changed(request, paging, paging.after[1], fieldOf(entries.at(-1), paging.after[0]));
  return 'offset' in paging
    ? changed(request, paging, paging.offset, count)
    : changed(request, paging, paging.page, pages + 1);
}

function changed(request: Request, paging: Paging, parameter: string, value: Json | undefined): Request | undefined {
  const place = paging.in ?? 'query';
  return value ? { ...request, [place]: { ...(request[place] as Fields), [parameter]: value } } : undefined;
}

/** A name with dots in it, such as `@odata.nextLink`, is tried whole first. */
function fieldOf(json: Json | undefined, path: string): Json | undefined {
  if (!path) return json;
  return ((isObject(json) ? json[path] : undefined) ?? valueAt(json, path.split('.'))) as Json | undefined;
}
