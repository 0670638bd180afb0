// Dates as people and other systems write them.

import { DateTime } from 'luxon';
import type { Moment } from 'moment';
import { MasarError } from './error.ts';
import { type Json, quote } from './json.ts';
import { withLatinDigits } from './text.ts';

export type MomentLibrary = typeof import('moment');

export interface Reading {
  /** For text that names no offset. */
  zone: string;
  pattern: string | undefined;
  monthFirst: boolean;
  /** Given when patterns use Moment's tokens instead of Luxon's. */
  moment: MomentLibrary | undefined;
}

/** How a workflow reads the dates that it compares or waits for. */
export interface DateHabits {
  timezone: string;
  monthFirst?: boolean | undefined;
}

const NUMBER = /^-?\d+(?:\.\d+)?$/;
const YEAR_LAST = /(?<![\d/.-])\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b/;
const YEAR_FIRST = /\d{4}\D{1,3}\d\d?\D{1,3}\d/;
const MONTH = /(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const TIME_OF_DAY = /\d\d?:[\d:.]+(?: ?[AP]M)?(?: ?(?:[A-Z]{1,3}\b)?(?:[+-][\d:]+)?)/i;
const OFFSET = /(?<![a-z])(?:GMT|UTC?|Z|[ECMP][SD]T)\b|(?::\d\d(?:\.\d+)?|[AP]M) ?[+-]\d/i;
/** As seconds, this is the year 5138; as milliseconds, 1973. */
const LEAST_MILLISECONDS = 1e11;

/** The result keeps the offset that the text names, where it names one. */
export function readDate(value: string | number, reading: Reading): DateTime<true> {
  const text = withLatinDigits(String(value).trim());
  const date = reading.pattern ? byPattern(text, reading.pattern, reading) : byLook(text, reading);
  if (date.isValid) return date as DateTime<true>;
  const expected = reading.pattern ? `of the form ${reading.pattern}` : 'that can be read without `fromFormat`';
  throw new MasarError('bad-date', `${quote(value)} is not a date ${expected}`);
}

/** Milliseconds since 1970, or undefined for what is no date. Throws for one that could be either of two days. */
export function timeOf(value: Json, { timezone: zone, monthFirst }: DateHabits): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  if (monthFirst && typeof value === 'number') return value;
  const text = withLatinDigits(String(value).trim());
  const date = monthFirst ? leniently(text, zone) : byLook(text, { zone, monthFirst: false });
  return date.isValid ? date.toMillis() : undefined;
}

export function writeDate(date: DateTime<true>, pattern: string, moment: MomentLibrary | undefined): string {
  if (!moment) return date.toFormat(pattern);
  // Moment knows offsets but not zones, so it is handed the zone's name.
  const named = pattern.replace(/\[[^\]]*\]|z+/g, (part) =>
    part.startsWith('z') ? `[${date.offsetNameShort}]` : part,
  );
  return moment.utc(date.toMillis()).utcOffset(date.toFormat('ZZ')).format(named);
}

function byPattern(text: string, pattern: string, { zone, moment }: Reading): DateTime {
  if (/^x$/i.test(pattern)) return fromEpoch(Number(text || Number.NaN) * (pattern === 'X' ? 1000 : 1), zone);
  if (!moment) return DateTime.fromFormat(text, pattern, { zone, setZone: true, locale: 'en-US' });
  const read: Moment = moment.utc(text, pattern);
  const namesOffset = /Z/.test(pattern.replace(/\[[^\]]*\]/g, ''));
  return fromEpoch(read.valueOf(), 'utc').setZone(zone, { keepLocalTime: !namesOffset });
}

function byLook(text: string, { zone, monthFirst }: Pick<Reading, 'zone' | 'monthFirst'>): DateTime {
  if (NUMBER.test(text)) {
    if (!monthFirst && /^[1-9]\d{0,4}(?:\.|$)/.test(text)) {
      const meanings = 'a year, a count of days from a spreadsheet, or seconds since 1970';
      throw new MasarError('bad-date', `${text} could be ${meanings}; write it as a date such as 2024-01-31`);
    }
    if (!monthFirst && /^(?:19|20)\d{6}$/.test(text)) return DateTime.fromISO(text, { zone });
    return fromEpoch(Number(text) * (Math.abs(Number(text)) < LEAST_MILLISECONDS ? 1000 : 1), zone);
  }
  const iso = DateTime.fromISO(text.replace(/(?<=^\d{4}-\d\d-\d\d) (?=\d)/, 'T'), { zone, setZone: true });
  if (iso.isValid || iso.invalidReason === 'unit out of range') return iso;
  const mailed = DateTime.fromRFC2822(text, { zone, setZone: true });
  if (mailed.isValid) return mailed;
  if (YEAR_LAST.test(text) && !monthFirst) {
    const advice = 'put the year first, or set `fromFormat` in a date step, for example to d/M/yyyy or M/d/yyyy';
    throw new MasarError('bad-date', `${quote(text)} does not say whether the day or the month comes first; ${advice}`);
  }
  // JavaScript's own reader finds a date in nearly anything that has a number in it, and takes 30 February for March.
  const day = text.replace(TIME_OF_DAY, '');
  const isWhole = YEAR_LAST.test(day) || YEAR_FIRST.test(day) || (MONTH.test(day) && /\d\D+\d/.test(day));
  const ranOver = /(?<!\d)(?:29|3[01])(?!\d)/.test(day) && new Date(`${day} UTC`).getUTCDate() <= 3;
  return isWhole && !ranOver ? leniently(text, zone) : DateTime.invalid('no such day');
}

function leniently(text: string, zone: string): DateTime {
  for (const read of [DateTime.fromISO, DateTime.fromHTTP, DateTime.fromRFC2822, DateTime.fromSQL]) {
    const date = read(text, { zone });
    if (date.isValid) return date;
  }
  // Left to itself, JavaScript would take the zone of the server.
  if (OFFSET.test(text)) return fromEpoch(Date.parse(text), zone);
  return fromEpoch(Date.parse(`${text} UTC`), 'utc').setZone(zone, { keepLocalTime: true });
}

function fromEpoch(milliseconds: number, zone: string): DateTime {
  return DateTime.fromMillis(Math.round(milliseconds), { zone });
}
