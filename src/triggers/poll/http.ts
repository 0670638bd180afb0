import { languageOfRequest } from '../../steps/http/languages.ts';
import { PAGE_FIELDS } from '../../steps/http/pages.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { isObject, type JsonObject, stringsIn } from '../../workflow/json.ts';
import type { ActiveTrigger } from '../define.ts';
import { definePoller } from './define.ts';
import { higher, type Listing, listings } from './listing.ts';
import { compareMarks, type Mark, readMark } from './marks.ts';
import { type PollOptions, pollOptions, REQUEST_FIELDS } from './options.ts';
import type { Look, Page, Source } from './source.ts';

interface Cursor {
  /** Nothing at or before it is still to be found. */
  mark?: Mark | undefined;
  /** What `mark` becomes after one more look. */
  next?: Mark | undefined;
  /** The most items that a reply has held, under this version of the workflow. A shorter one was not cut short. */
  longest?: [versionId: string, count: number];
}

export const poll = definePoller({
  type: 'poll',
  summary: 'Asks an HTTP address for a list from time to time, and starts once for each item that is new.',
  options: pollOptions,
  literal: Object.keys(pollOptions.shape).filter((name) => ![...REQUEST_FIELDS, 'pages'].includes(name)),
  deferred: PAGE_FIELDS,
  languageOf: languageOfRequest,
  check: checkCursor,
  source: (trigger) => new HttpSource(trigger),
});

function checkCursor({ cursor, ...written }: JsonObject): Problem[] {
  if (!isObject(cursor)) return [];
  if ((cursor.field === undefined) === (cursor.reply === undefined))
    return [{ field: 'cursor', message: 'give either `field` or `reply`' }];
  if (![...stringsIn(written)].some(([text]) => text.includes('$cursor')))
    return [{ field: 'cursor', message: 'the request does not use it; put {{ $cursor }} in `query`, say' }];
  if (cursor.initial !== undefined && written.existing === undefined)
    return [{ field: 'existing', message: 'say whether what came after `cursor.initial` is to `run`, or to `skip`' }];
  try {
    if (cursor.field !== undefined && cursor.initial !== undefined) readMark(cursor.initial);
    return [];
  } catch (error) {
    return [{ field: 'cursor.initial', message: messageOf(error) }];
  }
}

class HttpSource implements Source<Cursor> {
  readonly order: 'newest-first' | undefined;
  readonly stopAtKnown: boolean;
  readonly keepIds: boolean;
  private readonly trigger: ActiveTrigger<PollOptions>;

  constructor(trigger: ActiveTrigger<PollOptions>) {
    this.trigger = trigger;
    const { order, cursor, id } = trigger.options;
    this.order = order === 'newest-first' ? order : undefined;
    this.stopAtKnown = !cursor;
    // A record that is changed years later comes past the cursor again, with the same id.
    this.keepIds = cursor !== undefined && ![id].flat().includes(cursor.field ?? '');
  }

  /** The query is left out: a changed filter or page size is still the same source. */
  identity(): string {
    const { options, expressions } = this.trigger;
    const [address] = String(expressions.written.url).split('?');
    return JSON.stringify([address, [options.id].flat(), options.cursor?.field, options.cursor?.reply]);
  }

  pages(look: Look<Cursor>): AsyncIterable<Page<Cursor>> {
    const { options, expressions } = this.trigger;
    if (options.cursor?.reply) return this.byToken(look);
    if (!options.cursor) return listings(this.trigger, look, undefined);
    return expressions.written.pages ? this.byPages(look) : this.byMarks(look);
  }

  private async *byToken(look: Look<Cursor>): AsyncGenerator<Page<Cursor>> {
    let mark = look.cursor?.mark ?? this.trigger.options.cursor?.initial;
    for (let more = true; more; ) {
      const asked = mark;
      for await (const listing of listings(this.trigger, look, asked)) {
        mark = listing.mark ?? mark;
        more = listing.entries.length > 0 && mark !== asked;
        yield { entries: listing.entries, cursor: { mark } };
      }
    }
  }

  /** Pages may come in any order, so the cursor moves only after the last. */
  private async *byPages(look: Look<Cursor>): AsyncGenerator<Page<Cursor>> {
    const { mark, next } = look.cursor ?? {};
    let [highest, filled] = [next ?? mark, 0];
    for await (const listing of listings(this.trigger, look, this.startOf(mark))) {
      if (listing.mark !== undefined) highest = higher(listing.mark, highest);
      if (listing.entries.length > 0) filled++;
      yield listing;
    }
    // A change between two requests can move an item onto a page that was read already, so such pages are read twice.
    yield { entries: [], cursor: filled > 1 ? { mark: next ?? mark, next: highest } : { mark: highest } };
  }

  /** With no paging of its own, a source that cuts its replies short is asked again from where each one ends. */
  private async *byMarks(look: Look<Cursor>): AsyncGenerator<Page<Cursor>> {
    const versionId = this.trigger.plan.version.id;
    let mark = look.cursor?.mark;
    let longest = look.cursor?.longest?.[0] === versionId ? look.cursor.longest[1] : 0;
    let [from, lastTop]: (Mark | undefined)[] = [this.startOf(mark)];
    for (;;) {
      const { entries, onlyLatest, mark: top } = await this.ask(look, from);
      if (top === undefined) return;
      const complete = entries.length < longest && (mark === undefined || compareMarks(top, mark) >= 0);
      longest = Math.max(longest, entries.length);
      mark = higher(top, mark);
      yield { entries, onlyLatest, cursor: { mark, longest: [versionId, longest] } };
      if (complete) return;
      if (lastTop !== undefined && compareMarks(top, lastTop) <= 0) return this.refuseIfStuck(look, from, top);
      // One step back, so that others with the same value are listed whether or not the source includes `$cursor`.
      [from, lastTop] = [this.startOf(top, 1), top];
    }
  }

  /** The last reply brought nothing further. Either that is the end, or equal values fill a whole reply. */
  private async refuseIfStuck(look: Look<Cursor>, from: Mark | undefined, top: Mark): Promise<void> {
    const passes = async (cursor: Mark | undefined): Promise<boolean> =>
      compareMarks((await this.ask(look, cursor)).mark ?? top, top) > 0;
    // Asking the old way once more rules out an item that has only just arrived.
    if ((await passes(readMark(top).moved(1))) && !(await passes(from)))
      throw new MasarError(
        'stuck',
        `one reply cannot hold all the items at ${top}; set \`pages\`, or ask for more at once`,
      );
  }

  private async ask(look: Look<Cursor>, cursor: Mark | undefined): Promise<Listing> {
    return (await listings(this.trigger, look, cursor).next()).value;
  }

  private startOf(mark: Mark | undefined, backMs = this.trigger.options.cursor?.lookBack ?? 0): Mark | undefined {
    const initial = this.trigger.options.cursor?.initial;
    return mark === undefined ? initial : higher(readMark(mark).moved(-Math.max(backMs, 1)), initial);
  }
}
