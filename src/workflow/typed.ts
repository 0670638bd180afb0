// Numbers, dates and addresses as people type them.
import { DateTime } from 'luxon';
import { withLatinDigits } from './text.ts';

/** Keyboards and pasted text add these around digits in right-to-left text. */
const DIRECTION_MARKS = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const GROUPED = /^[+-]?\d{1,3}(,\d{3})+(\.\d+)?$/;

function withoutMarks(text: string): string {
  return text.replace(DIRECTION_MARKS, '').trim();
}

export function readNumber(typed: string): number | 'notNumber' | 'unclearComma' | 'tooManyDigits' {
  const plain = plainly(typed)
    .replace(/(?<=\d)[\s٬](?=\d{3}(?!\d))/g, '')
    .replace('−', '-')
    .replace('٫', '.')
    .replaceAll('،', ',');
  // A thousand to some, and a little over one to others.
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain)) return 'unclearComma';
  const written = GROUPED.test(plain) && !/^[+-]?0/.test(plain) ? plain.replaceAll(',', '') : plain.replace(',', '.');
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)$/.test(written)) return 'notNumber';
  return Math.abs(Number(written)) > Number.MAX_SAFE_INTEGER ? 'tooManyDigits' : Number(written);
}

/** Takes only dates that start with the year, since any other order could mean two days. */
export function readDate(typed: string, format = 'yyyy-MM-dd'): string | undefined {
  const date = DateTime.fromFormat(plainly(typed).replace(/[/.]/g, '-'), 'yyyy-M-d', { locale: 'en-US' });
  return date.isValid ? date.toFormat(format) : undefined;
}

export function readEmail(typed: string): string | undefined {
  const address = withoutMarks(typed);
  return /^[^\s@,;<>]+@[^\s@,;<>.]+(\.[^\s@,;<>.]+)+$/.test(address) ? address : undefined;
}

export function readPhone(typed: string): string | undefined {
  const number = plainly(typed);
  return /^\+?[\d\s().-]{3,30}$/.test(number) && /\d/.test(number) ? number : undefined;
}

export function readUrl(typed: string): string | undefined {
  const written = withoutMarks(typed);
  const address = written.includes('://') ? written : `https://${written}`;
  return /^https?:\/\/[^\s/@.]+\.[^\s/@]+(\/\S*)?$/i.test(address) && URL.canParse(address) ? address : undefined;
}

export function isTicked(sent = ''): boolean {
  return /^(on|true|yes|1)$/i.test(sent);
}

export function plainly(typed: string): string {
  return withLatinDigits(withoutMarks(typed));
}
