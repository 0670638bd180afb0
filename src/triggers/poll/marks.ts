// The values of a cursor field: times and rising ids, compared and moved in the spelling that the source gave them.
import { MasarError } from '../../workflow/error.ts';
import { DAY, MINUTE } from '../../workflow/time.ts';

export type Mark = string | number;

const NUMBER = /^(\d+)(\.\d+)?$/;
const ISO = /^(\d{4}-\d\d-\d\d)(?:([T ])(\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const MAIL_DATE = /^(?:\w{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})$/i;
/** Such as a ULID, which sorts as text. */
const SORTABLE_ID = /^\w[\w-]{11,}$/;
/** A number in these ranges, from 2001 to 2286, is taken for a time in seconds or in milliseconds. */
const DIGITS_TO_MS = new Map([
  [10, 1000],
  [13, 1],
]);

interface Reading {
  rank: number | bigint | string;
  /** Milliseconds since 1970, where the value says so beyond doubt. */
  time?: number | undefined;
  /** The value `ms` later, and at least one of its own steps away. */
  moved(ms: number): Mark;
}

const steps = (ms: number, stepMs: number): number => Math.sign(ms) * Math.ceil(Math.abs(ms) / stepMs);

export function readMark(mark: unknown): Reading {
  const text = typeof mark === 'string' || typeof mark === 'number' ? String(mark) : '';
  const reading = asNumber(text, typeof mark === 'number') ?? asIsoTime(text) ?? asOther(text);
  if (reading && !Number.isNaN(reading.rank)) return reading;
  throw new MasarError(
    'bad-cursor',
    `${JSON.stringify(mark)?.slice(0, 100)} cannot be a cursor; it must be a number, a time such as 2025-03-01T09:30:00Z, or an id that sorts`,
  );
}

export function compareMarks(a: Mark, b: Mark): number {
  const [first, second] = [readMark(a).rank, readMark(b).rank];
  return first < second ? -1 : first > second ? 1 : 0;
}

function asNumber(text: string, isNumber: boolean): Reading | undefined {
  const [, whole, fraction = ''] = NUMBER.exec(text) ?? [];
  if (!whole) return undefined;
  const unitMs = DIGITS_TO_MS.get(whole.length);
  return {
    rank: fraction ? Number(text) : BigInt(whole),
    time: unitMs && Number(text) * unitMs,
    moved(ms) {
      const moved = BigInt(whole) + BigInt(unitMs ? steps(ms, unitMs) : Math.sign(ms));
      const written = `${moved < 0 ? 0 : moved}`.padStart(text.startsWith('0') ? whole.length : 0, '0') + fraction;
      return isNumber ? Number(written) : written;
    },
  };
}

function asIsoTime(text: string): Reading | undefined {
  const [, date, separator = '', minutes = '', seconds = '', fraction = '', zone] = ISO.exec(text) ?? [];
  if (!date) return undefined;
  const wall = Date.parse(`${date}T${minutes || '00:00'}${seconds}Z`);
  const [, sign, hours = 0, rest = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone ?? '') ?? [];
  const rank = wall + Number(fraction) * 1000 - (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(rest)) * MINUTE;
  const stepMs = seconds ? 1000 : minutes ? MINUTE : DAY;
  const length = (date + separator + minutes + seconds).length;
  return {
    rank,
    time: zone ? rank : undefined,
    moved: (ms) =>
      new Date(wall + steps(ms, stepMs) * stepMs).toISOString().replace('T', separator).slice(0, length) +
      text.slice(length),
  };
}

function asOther(text: string): Reading | undefined {
  if (SORTABLE_ID.test(text)) return { rank: text, moved: () => text };
  if (!MAIL_DATE.test(text)) return undefined;
  const time = Date.parse(text);
  return { rank: time, time, moved: (ms) => new Date(time + steps(ms, 1000) * 1000).toUTCString() };
}
