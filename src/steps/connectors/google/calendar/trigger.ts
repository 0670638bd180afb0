import { z } from 'zod';
import { text } from '../../../../workflow/fields.ts';
import { DAY } from '../../../../workflow/time.ts';
import { dateIn } from '../../dates.ts';
import { connectorPoller, pagesSince, type TimeCursor } from '../../poller.ts';
import { CALENDAR } from '../service.ts';
import { type CalendarEvent, calendar, eventsOf } from './event.ts';

/** Google stamps a new event as updated a moment after it stamps it as made. */
const MAKING_MS = 2000;
/** Google refuses an `updatedMin` that is some weeks past, so after a longer gap every event is listed. */
const RECENT_MS = 14 * DAY;

const options = {
  calendar,
  on: z
    .enum(['created', 'updated', 'cancelled', 'started', 'ended'])
    .default('created')
    .describe('What starts an execution.'),
  search: text.optional().describe('Only events that have these words.'),
};

type On = z.output<typeof options.on>;

export const eventTrigger = connectorPoller<typeof options, TimeCursor>(CALENDAR, {
  name: 'event',
  summary: 'Starts for each event that is made, changed or cancelled, or that starts or ends.',
  options,
  identity: ({ calendar, on }) => [calendar, on],
  pages: ({ calendar, on, search }, look) =>
    pagesSince(look, async function* (from) {
      const iso = (time: number): string => new Date(time).toISOString();
      const byClock = on === 'started' || on === 'ended';
      // Both bounds are exclusive and count in whole seconds.
      const query = byClock
        ? { singleEvents: true, timeMin: iso(from - 1000), timeMax: iso(look.now + 1000) }
        : { updatedMin: look.now - from < RECENT_MS ? iso(from) : undefined, showDeleted: true };
      const events = await look.api.list<CalendarEvent>(
        { path: eventsOf(calendar), query: { ...query, q: search } },
        { items: 'items' },
      );
      yield events
        .map((json) => ({ json, at: timeOf(json, on, look.zone) }))
        .filter(({ at }) => at >= from && (!byClock || at <= look.now))
        .sort((a, b) => a.at - b.at)
        .map(({ json, at }) => ({ id: on === 'cancelled' ? json.id : `${json.id} ${at}`, read: () => ({ json }) }));
    }),
});

/** When this happened to the event, or NaN if it has not. */
function timeOf(event: CalendarEvent, on: On, zone: string): number {
  const [created, updated] = [Date.parse(String(event.created)), Date.parse(String(event.updated))];
  if ((event.status === 'cancelled') !== (on === 'cancelled')) return Number.NaN;
  // Of a deleted event, only the id is sure to be given.
  if (on === 'cancelled') return updated || Number.MAX_SAFE_INTEGER;
  if (on === 'created') return created;
  if (on === 'updated') return updated - created > MAKING_MS ? updated : Number.NaN;
  const { date, dateTime = date } = (on === 'started' ? event.start : event.end) ?? {};
  return dateTime ? dateIn(dateTime, zone).toMillis() : Number.NaN;
}
