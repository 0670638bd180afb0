import { isUnderWay } from '../../engine/store.ts';
import { type ActiveTrigger, defineTrigger } from '../define.ts';
import type { Ledger } from '../ledger.ts';
import { Routine } from '../routine.ts';
import { dueSlots, nextSlot } from './due.ts';
import { isoIn, itemOf } from './item.ts';
import { type ScheduleOptions, scheduleOptions } from './options.ts';
import { cover, placeIn } from './periods.ts';
import type { Timetable } from './timetable.ts';
import { checkTiming, timetableOf, timing } from './timing.ts';

/** A slot that waits for the execution before it asks more and more rarely, between these. */
const [SOONEST_LOOK_MS, LATEST_LOOK_MS] = [20, 5000];

export const schedule = defineTrigger({
  type: 'schedule',
  summary: 'Starts at set times, once for each, with an item that gives the period since the time before.',
  options: scheduleOptions,
  check: (written) => checkTiming(written, true),
  timetable: (written, zone) => timetableOf(timing.parse(written), zone),
  itemFor(event, written, { zone, now }) {
    const options = scheduleOptions.parse(written);
    const timetable = timetableOf(options, zone);
    const to = timetable.upTo(now) ?? now;
    return { ...itemOf(options.item, timetable.zone, [timetable.upTo(to - 1) ?? to, to]), ...event };
  },
  activate(trigger) {
    const timetable = timetableOf(trigger.options, trigger.plan.settings.timezone);
    return new Routine(trigger, ({ ledger }) => startDueSlots(trigger, timetable, ledger));
  },
});

async function startDueSlots(
  { options, plan, engine }: ActiveTrigger<ScheduleOptions>,
  timetable: Timetable,
  ledger: Ledger,
): Promise<number | undefined> {
  const { clock, random, store } = engine.ports;
  const { since, skipsBacklog } = ledger.record;
  const place = { ...placeIn(ledger.record), ...(skipsBacklog && { through: undefined }) };
  const lastId = options.overlap !== 'allow' && place.last ? await ledger.executionOf(place.last) : undefined;
  const last = lastId ? await store.find(lastId) : undefined;
  const busy = last !== undefined && isUnderWay(last.status);

  const now = clock.now();
  const { periods, through = place.through, skipped } = dueSlots(timetable, options, { place, since, now, busy });
  const events = periods.map((period) => ({
    id: random.id(),
    items: [{ json: itemOf(options.item, timetable.zone, period) }],
  }));
  const dueAt = nextSlot(timetable, through, since);
  const heldUp = busy && dueAt !== undefined && dueAt <= now;
  await ledger.advance({
    place: { ...place, through, covered: cover(place.covered, periods), last: events.at(-1)?.id ?? place.last },
    start: { versionId: plan.version.id, events },
    skipsBacklog: false,
    skippedAt: skipped,
    dueAt: dueAt ?? null,
    trouble:
      heldUp && now - dueAt > options.grace
        ? `the slot of ${isoIn(timetable.zone, dueAt)} waits for execution ${last.id}, which is still under way`
        : null,
  });
  return heldUp ? now + Math.min(Math.max((now - last.startedAt) / 4, SOONEST_LOOK_MS), LATEST_LOOK_MS) : dueAt;
}
