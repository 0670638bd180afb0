import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { getField } from '../../steps/field-path.ts';
import { mapOf } from '../../steps/http/fields.ts';
import { type HttpOptions, httpOptions } from '../../steps/http/options.ts';
import { Pager } from '../../steps/http/pages.ts';
import { bodyOf } from '../../steps/http/reply.ts';
import { perform } from '../../steps/http/send.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import type { ActiveTrigger } from '../define.ts';
import { eventScope } from '../event-scope.ts';
import { compareMarks, type Mark, readMark } from './marks.ts';
import type { PollOptions } from './options.ts';
import type { Look, Page } from './source.ts';

const USUAL_REQUEST = httpOptions.parse({ url: '', reply: { format: 'json' } });

/** One reply of a polled address. */
export interface Listing extends Pick<Page<never>, 'entries' | 'onlyLatest'> {
  /** The highest value of `cursor.field`, or the value of `cursor.reply`. */
  mark: Mark | undefined;
}

/** Asks with this `$cursor`, and follows `pages` to the end. */
export async function* listings(
  trigger: ActiveTrigger<PollOptions>,
  { sender, signal }: Look<unknown>,
  cursor: Mark | undefined,
): AsyncGenerator<Listing> {
  const { expressions } = trigger;
  const scope = eventScope(trigger, [{ json: {} }]);
  const extra = { $cursor: cursor ?? null };
  const [filled] = await expressions.fill(scope, 1, extra);
  const options = expressions.valuesFrom(filled, 0) as PollOptions;
  const pages = options.pages && { ...options.pages, keepEnd: false };
  // Services refuse an empty `since`, so it is left out until there is a cursor.
  const query = Object.fromEntries(Object.entries(mapOf(options.query, 'query')).filter(([, value]) => value !== null));
  const request: HttpOptions = { ...USUAL_REQUEST, ...options, query, pages, idempotencyKey: false };
  if (!pages) {
    const listing = listingIn(bodyOf(await perform(sender, 0, request), request.reply), options);
    const isUntold = !options.cursor && expressions.written.order === undefined;
    yield isUntold ? { ...listing, onlyLatest: 'perhaps' } : listing;
    return;
  }

  const context: ConstructorParameters<typeof Pager>[0] = {
    ...sender,
    written: expressions.written,
    now: scope.now,
    evaluate: (field, item, variables) => expressions.evaluate(field, scope, item, { ...extra, ...variables }),
    remember: (_name, make) => make(),
    sleepUntil: (time) => sleep(time - scope.now(), undefined, { signal }),
  };
  const written = expressions.written.pages as JsonObject;
  for await (const { body } of new Pager(context, 0, request, pages).replies()) {
    const listing = listingIn(body, options);
    yield listing;
    if (listing.entries.length === 0 && written.until === undefined && written.url === undefined) return;
  }
}

function listingIn(body: Json, { items, id, cursor, order, pages }: PollOptions): Listing {
  const rows = listIn(body, items).map((each) => {
    const json = isObject(each) ? each : { data: each };
    const parts = listOf(id).map((path) => fieldOf(json, path));
    const mark = cursor?.field === undefined ? undefined : (fieldOf(json, cursor.field) as Mark | undefined);
    return {
      json,
      mark,
      id: parts.some((part) => part === undefined || part === '') ? undefined : JSON.stringify(parts.map(asId)),
    };
  });
  const marks = rows.flatMap(({ mark }) => mark ?? []);
  if (rows.length > 0 && cursor?.field && marks.length === 0)
    throw new MasarError('bad-reply', `no item has the field ${cursor.field}, which \`cursor.field\` names`);
  if (rows.length > 1 && rows.every((row) => row.id === undefined))
    throw new MasarError('bad-reply', `no item has a value for ${listOf(id).join(' and ')}; set \`id\``);
  const falls =
    marks.length > 1 &&
    marks.every((mark, at) => compareMarks(mark, marks[at + 1] ?? mark) >= 0) &&
    marks[0] !== marks.at(-1);
  if (marks.length === rows.length && order === 'oldest-first')
    rows.sort((a, b) => compareMarks(a.mark as Mark, b.mark as Mark));

  const token = cursor?.reply === undefined ? undefined : (fieldOf(body, cursor.reply) as Mark | undefined);
  return {
    entries: rows.map(({ json, mark, id: known }) => ({
      id: known ?? hash('sha256', JSON.stringify(json)),
      at: mark === undefined ? undefined : readMark(mark).time,
      read() {
        if (known !== undefined) return { json };
        const message = `the item has no value for ${listOf(id).join(' and ')}, so it may not be new; replay it if it is`;
        throw new MasarError('bad-entry', message, { details: json });
      },
    })),
    onlyLatest: !pages && (falls || order === 'newest-first') ? 'surely' : undefined,
    mark: marks.length > 0 ? marks.reduce(higher) : token === '' ? undefined : token,
  };
}

export function higher(a: Mark, b: Mark | undefined): Mark {
  return b !== undefined && compareMarks(b, a) > 0 ? b : a;
}

function fieldOf(json: Json, path: string): Json | undefined {
  return isObject(json) ? (getField(json, path) ?? undefined) : undefined;
}

function listIn(body: Json, items: string | undefined): Json[] {
  const found = items === undefined ? body : fieldOf(body, items);
  if (Array.isArray(found)) return found;
  const others = listsIn(body);
  const refusal = fieldOf(body, 'error') || fieldOf(body, 'errors');
  if (refusal) throw new MasarError('bad-reply', `the reply is an error: ${JSON.stringify(refusal).slice(0, 200)}`);
  // Some services leave out a list that is empty. A list under another name is a mistake in the workflow.
  if (isObject(body) && (found === undefined ? others.length === 0 : Object.keys(body).length === 0)) return [];
  const hint = others.length > 0 ? `; \`items\` could be ${others.slice(0, 5).join(' or ')}` : '';
  throw new MasarError('bad-reply', `the reply ${items ? `has no list at ${items}` : 'is not a list'}${hint}`);
}

/** The paths at which a reply has lists of records. */
function listsIn(json: Json, path: string[] = []): string[] {
  if (Array.isArray(json)) return path.length > 0 && isObject(json[0]) ? [path.join('.')] : [];
  return isObject(json) ? Object.entries(json).flatMap(([name, value]) => listsIn(value, [...path, name])) : [];
}

/** A service that begins to quote its ids has not made every item new. */
function asId(part: Json | undefined): Json | undefined {
  if (typeof part !== 'number') return part;
  if (Math.abs(part) <= Number.MAX_SAFE_INTEGER) return String(part);
  throw new MasarError(
    'bad-reply',
    `the id ${part} is too large a number to be read exactly; use a field that is text`,
  );
}
