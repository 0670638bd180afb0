import type { DateTime, DateTimeUnit, DurationLike, DurationUnit } from 'luxon';
import { duration } from '../../duration.ts';
import type { MethodsOf } from '../../method-names.ts';
import { failure } from '../host.ts';
import { luxon } from '../job.ts';

export function isDateTime(value: unknown): value is DateTime {
  return typeof value === 'object' && value !== null && 'isLuxonDateTime' in value && 'toMillis' in value;
}

/** Days between the start of Excel's calendar and 1970. */
const excelEpochDays = 25_569;

const millisecondsOf = new Map<string, (count: number) => number>([
  ['ms', (count) => count],
  ['s', (count) => count * 1000],
  ['us', (count) => count / 1000],
  ['excel', (count) => Math.round((count - excelEpochDays) * 86_400_000)],
]);

export function dateFromNumber(count: number, unit = 'ms'): DateTime {
  const convert = millisecondsOf.get(unit);
  if (!convert) throw failure(`toDateTime() takes the unit ms, s, us or excel, not "${unit}"`);
  return luxon().DateTime.fromMillis(convert(count));
}

/** Text that names its offset keeps it; other text is read in the workflow's time zone. */
export function dateFromText(text: string, format?: string): DateTime {
  const { DateTime } = luxon();
  if (format)
    return millisecondsOf.has(format) ? dateFromNumber(Number(text), format) : DateTime.fromFormat(text, format);
  for (const read of [DateTime.fromISO, DateTime.fromHTTP, DateTime.fromRFC2822, DateTime.fromSQL]) {
    const date = read(text, { setZone: true });
    if (date.isValid) return date;
  }
  const date = DateTime.fromMillis(Date.parse(text));
  if (date.isValid) return date;
  throw failure(`"${text.slice(0, 80)}" is not a date; give toDateTime() its format`);
}

function toDateTime(value: unknown): DateTime {
  if (isDateTime(value)) return value;
  return value instanceof Date ? luxon().DateTime.fromJSDate(value) : dateFromText(String(value));
}

/** Applies a method to any kind of date. A JavaScript Date stays one. */
export function onDate(value: Date | DateTime | string, name: string, method: (date: DateTime) => unknown): unknown {
  const result = method(toDateTime(value));
  return value instanceof Date && name !== 'toDateTime' && isDateTime(result) ? result.toJSDate() : result;
}

function diffTo(date: DateTime, other: unknown, unit: DurationUnit | DurationUnit[] = 'days'): unknown {
  const units = [unit].flat();
  const unknown = units.find((each) => !/^(year|quarter|month|week|day|hour|minute|second|millisecond)s?$/.test(each));
  if (unknown !== undefined) throw failure(`"${unknown}" is not a unit of time`);
  const difference = date.diff(toDateTime(other), units);
  return units.length > 1 ? difference.toObject() : difference.as(units[0] ?? 'days');
}

export const dateMethods: MethodsOf<'date', DateTime> = {
  beginningOf: (date, unit: DateTimeUnit = 'week') => date.startOf(unit),
  diffTo,
  diffToNow: (date, unit?: DurationUnit) => diffTo(date, luxon().DateTime.now(), unit),
  endOfMonth: (date) => date.endOf('month'),
  extract(date, part = 'week') {
    const unit = String(part).replace(/s$/, '');
    return Reflect.get(date, { week: 'weekNumber', yearDayNumber: 'ordinal' }[unit] ?? unit);
  },
  format: (date, format: string) => date.toFormat(format),
  isBetween(date, first: unknown, second: unknown) {
    const ends = [first, second].map((end) => toDateTime(end).toMillis());
    return date.toMillis() > Math.min(...ends) && date.toMillis() < Math.max(...ends);
  },
  isDst: (date) => date.isInDST,
  isInLast(date, amount: number, unit = 'minutes') {
    const now = luxon().DateTime.now();
    return date <= now && date >= now.minus(duration(amount, unit));
  },
  isWeekend: (date) => date.weekday > 5,
  minus: (date, amount: DurationLike, unit?: string) => date.minus(duration(amount, unit)),
  plus: (date, amount: DurationLike, unit?: string) => date.plus(duration(amount, unit)),
  toDateTime: (date) => date,
  toFloat: (date) => date.toMillis(),
  toInt: (date) => date.toMillis(),
};
