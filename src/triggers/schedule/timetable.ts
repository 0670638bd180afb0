import { Cron } from 'croner';
import { DateTime } from 'luxon';
import { DAY } from '../../workflow/time.ts';
import type { Rule } from './timing.ts';

/** After this many dates that `onlyEvery` rules out, none is expected to pass. */
const MOST_TRIES = 1000;

/**
 * A pattern that names its times runs each of them once when the clocks change, as in Vixie cron. One with a wildcard
 * or a step in its time follows the clock. `5/15` is read as Quartz and others read it.
 */
export const CRON_DIALECT = { fixedTimeRule: 'no-wildcard', sloppyRanges: true } as const;

/** Schedules that fire together ask the same things. */
const answers = new Map<string, number | undefined>();
const ANSWERS_KEPT = 1000;

/** The nearest slot that is after the time, or with -1 at or before it. */
type Finder = (time: number, direction: 1 | -1) => number | undefined;

/** The slots of a schedule. They follow from its options alone, so every process, at any time, finds the same ones. */
export class Timetable {
  readonly zone: string;
  /** The same for two timetables only if their slots are. */
  readonly basis: string;
  private readonly finders: Finder[];

  constructor(rules: Rule[], zone: string) {
    this.zone = zone;
    this.basis = JSON.stringify([rules, zone]);
    this.finders = rules.map((rule) => finderFor(rule, zone));
  }

  /** The first slot after the time. */
  after(time: number): number | undefined {
    const slots = this.finders.flatMap((find) => find(time, 1) ?? []);
    return slots.length > 0 ? Math.min(...slots) : undefined;
  }

  /** The last slot at or before the time. */
  upTo(time: number): number | undefined {
    const slots = this.finders.flatMap((find) => find(time, -1) ?? []);
    return slots.length > 0 ? Math.max(...slots) : undefined;
  }
}

function finderFor({ cron, every = DAY, onlyEvery, anchor }: Rule, zone: string): Finder {
  if (cron && !onlyEvery) return byPattern(cron, zone);
  const start = DateTime.fromISO(anchor, { zone }).startOf('second');
  if (cron && onlyEvery) return thinned(byPattern(cron, zone), onlyEvery, start);
  if (every % DAY !== 0) return byInterval(every, start.toMillis());
  const daily = byPattern(`${start.second} ${start.minute} ${start.hour} * * *`, zone);
  return thinned(daily, { count: every / DAY, unit: 'days' }, start);
}

function byInterval(ms: number, start: number): Finder {
  return (time, direction) => start + (Math.floor((time - start) / ms) + (direction > 0 ? 1 : 0)) * ms;
}

function byPattern(pattern: string, timezone: string): Finder {
  return (time, direction) => {
    const second = Math.floor(time / 1000) * 1000;
    const question = `${pattern} ${timezone} ${second} ${direction}`;
    if (answers.has(question)) return answers.get(question);
    // A parsed pattern is large and quickly made, so thousands of schedules do better without keeping theirs.
    const cron = new Cron(pattern, { ...CRON_DIALECT, timezone });
    const slot = direction > 0 ? cron.nextRun(new Date(second)) : cron.previousRuns(1, new Date(second + 1000))[0];
    if (answers.size >= ANSWERS_KEPT) answers.clear();
    answers.set(question, slot?.getTime());
    return slot?.getTime();
  };
}

function thinned(find: Finder, { count, unit }: NonNullable<Rule['onlyEvery']>, anchor: DateTime): Finder {
  const start = anchor.startOf(unit === 'months' ? 'month' : 'day');
  const startOf = (number: number): number =>
    start
      .plus({ [unit]: number })
      .startOf('day')
      .toMillis();
  const numberOf = (time: number): number => {
    const { year, month, day } = DateTime.fromMillis(time, { zone: start.zone });
    if (unit === 'months') return (year - start.year) * 12 + month - start.month;
    const days = (Date.UTC(year, month - 1, day) - Date.UTC(start.year, start.month - 1, start.day)) / DAY;
    return unit === 'days' ? days : Math.floor(days / 7);
  };
  return (time, direction) => {
    let slot = find(time, direction);
    for (let tries = 0; slot !== undefined && tries < MOST_TRIES; tries++) {
      const number = numberOf(slot);
      if (number % count === 0) return slot;
      const lastKept = Math.floor(number / count) * count;
      slot = find(startOf(lastKept + (direction > 0 ? count : 1)) - 1, direction);
    }
    return undefined;
  };
}
