import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { DAY } from '../../workflow/time.ts';
import type { ActiveTrigger } from '../define.ts';
import type { StoredEvent } from '../ledger.ts';
import type { Turn } from '../routine.ts';
import type { PollingOptions } from './define.ts';
import { senderFor } from './sender.ts';
import type { Content, Entry, Page, Source } from './source.ts';

const ENTRIES_PER_COMMIT = 500;
/** Services cut their replies at a multiple of this. */
const ROUND = 5;
/** An id is forgotten when its source has not listed it for this long, unless it is among the most recent. */
const [IDS_KEPT_MS, IDS_ALWAYS_KEPT] = [30 * DAY, 10_000];

export interface PollPlace<Cursor> {
  /** A digest of the source's identity. */
  source: string;
  cursor?: Cursor | undefined;
  /** Set until a first look is complete. */
  notingUpTo?: number | undefined;
  /** The version that last finished a look. */
  versionId?: string;
  /** The most entries that the first reply of a look has held. */
  longest?: number;
  /** The day on which old ids were last forgotten. */
  tidiedOn?: number;
}

/** One look at a source, from its cursor to its end. Every commit holds entries, their ids and the cursor together. */
export class Pass<Cursor> {
  private readonly trigger: ActiveTrigger<PollingOptions>;
  private readonly source: Source<Cursor>;
  private readonly turn: Turn;
  private readonly place: PollPlace<Cursor>;
  /** Known ids that are listed again, and would otherwise come to be forgotten. */
  private stillListed: string[] = [];

  constructor(trigger: ActiveTrigger<PollingOptions>, source: Source<Cursor>, turn: Turn, place: PollPlace<Cursor>) {
    this.trigger = trigger;
    this.source = source;
    this.turn = turn;
    this.place = place;
  }

  /** Gives the place that it has reached. */
  async run(): Promise<PollPlace<Cursor>> {
    const { source, place } = this;
    const { signal } = this.turn;
    const { cursor, notingUpTo } = place;
    const gathers = source.order === 'newest-first' && notingUpTo === undefined;
    const gathered = new Map<string, Entry>();
    let [lastCursor, listed] = [cursor, false];

    for await (const page of source.pages({ cursor, notingUpTo, signal, sender: senderFor(this.trigger, signal) })) {
      const unknown = await this.unknownIn(page);
      if (!listed) await this.noteGap(page, unknown.length);
      listed ||= page.entries.length > 0;
      if (!gathers) {
        await this.store(unknown, page.cursor);
        continue;
      }
      for (const entry of unknown) gathered.set(entry.id, entry);
      lastCursor = page.cursor ?? lastCursor;
      if (gathered.size > limits.polledItems)
        throw new MasarError('too-large', `one look found more new items than the limit of ${limits.polledItems}`);
      if (source.stopAtKnown && unknown.length === 0 && page.entries.length > 0) break;
    }
    if (gathers) await this.store([...gathered.values()].reverse(), lastCursor);
    // A source that listed nothing has shown nothing about which ids it still has.
    if (listed && !source.keepIds) await this.forgetOldIds();
    return place;
  }

  /** Leaves a dead letter, before the entries are stored, where a reply does not reach back to the last look. */
  private async noteGap({ entries: { length: count }, onlyLatest }: Page<Cursor>, unknown: number): Promise<void> {
    const { name, plan, engine } = this.trigger;
    const { place } = this;
    const { longest } = place;
    place.longest = Math.max(longest ?? 0, count);
    if (!onlyLatest || longest === undefined || unknown < count || place.notingUpTo !== undefined) return;
    if (!mayBeCut(count, longest, onlyLatest)) return;
    const message = `all ${count} items of a reply were new, so older ones may have been missed; set \`pages\`, or look more often`;
    const gap = { id: engine.ports.random.id(), items: [], refusal: { code: 'gap', message, step: name } };
    await this.turn.ledger.advance({ start: { versionId: plan.version.id, events: [gap] } });
  }

  /** With ids that are unique among sources. */
  private async unknownIn({ entries }: Page<Cursor>): Promise<Entry[]> {
    const { store, engine } = this.trigger;
    const own = entries.map((entry) => ({ ...entry, id: `${this.place.source} ${entry.id}` }));
    const ids = own.map(({ id }) => id);
    const known = await store.items.find(this.turn.ledger.record, ids);
    const now = engine.ports.clock.now();
    for (const [id, seenAt] of known) if (seenAt < now - DAY) this.stillListed.push(id);
    return own.filter(({ id, surelyNew }) => (surelyNew || !known.has(id)) && known.set(id, now));
  }

  private async store(entries: Entry[], cursor: Cursor | undefined): Promise<void> {
    const { plan, engine, options } = this.trigger;
    const { ledger, signal } = this.turn;
    const { place } = this;
    const moves = cursor !== undefined && JSON.stringify(cursor) !== JSON.stringify(place.cursor);
    if (entries.length === 0 && this.stillListed.length === 0 && !moves) return;

    const whole = entries.some(({ surelyNew }) => surelyNew);
    const size = whole ? entries.length : Math.ceil(ENTRIES_PER_COMMIT / options.batchSize) * options.batchSize;
    let start = 0;
    do {
      const some = entries.slice(start, start + size);
      const events = await this.eventsFor(some);
      // The source keeps what is not taken yet, and a webhook's sender may not, so the queue's room is left to those.
      while (events.length > 0 && !engine.backlog.hasRoom(plan.version.workflowId, 0.5))
        await sleep(1000, undefined, { signal });
      signal.throwIfAborted();
      start += size;
      if (moves && start >= entries.length) place.cursor = cursor;
      await ledger.advance({
        place: { ...place },
        start: { versionId: plan.version.id, events },
        seen: [...some.map(({ id }) => id), ...this.stillListed.splice(0)],
        skipsBacklog: false,
        dueAt: engine.ports.clock.now(),
      });
    } while (start < entries.length);
  }

  private async eventsFor(entries: Entry[]): Promise<StoredEvent[]> {
    const { name, engine, options } = this.trigger;
    const { random, clock } = engine.ports;
    const { notingUpTo } = this.place;
    const events: StoredEvent[] = [];
    let batch: Content[] | undefined;
    for (const { at = Number.NEGATIVE_INFINITY, read } of entries) {
      if (notingUpTo !== undefined && (at <= notingUpTo || at > clock.now())) continue;
      try {
        const content = await read();
        if (!content) continue;
        if (!batch || batch.length === options.batchSize) {
          batch = [];
          events.push({ id: random.id(), items: batch });
        }
        batch.push(content);
      } catch (error) {
        const { details = {}, ...failure } = failureOf(error);
        if (failure.code !== 'bad-entry') throw error;
        const items = [{ json: details as Content['json'] }];
        events.push({ id: random.id(), items, refusal: { ...failure, step: name } });
      }
    }
    return events;
  }

  private async forgetOldIds(): Promise<void> {
    const { store, engine } = this.trigger;
    const now = engine.ports.clock.now();
    const today = Math.floor(now / DAY);
    if (this.place.tidiedOn === today) return;
    await store.items.forget(this.turn.ledger.record, now - IDS_KEPT_MS, IDS_ALWAYS_KEPT);
    this.place.tidiedOn = today;
  }
}

/** No reply says that it was cut short. The signs are that it is as long as the longest so far, or has a round length. */
function mayBeCut(count: number, longest: number, onlyLatest: 'surely' | 'perhaps'): boolean {
  if (count === longest) return count >= (onlyLatest === 'surely' ? 2 : ROUND);
  return onlyLatest === 'surely' && count >= ROUND && (count % ROUND === 0 || (longest > 0 && count > longest));
}
