import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import type { StepContext } from '../../engine/step.ts';
import { type MomentLibrary, readDate, writeDate } from '../../workflow/dates.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { formulaOf } from '../../workflow/template.ts';
import { defineStep } from '../define.ts';
import { resultOptions, withResult } from './result.ts';

const UNITS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second', 'millisecond'] as const;
const unit = z.preprocess((name) => (typeof name === 'string' ? name.replace(/s$/, '') : name), z.enum(UNITS));
const zone = z
  .string()
  .refine((name) => !name || IANAZone.create(name).isValid, 'expected a time zone such as Asia/Riyadh');
const dateValue = z.union([z.string(), z.number()], 'expected a date').nullish();
const amount = z.union([z.number(), z.string().trim().min(1).transform(Number).pipe(z.number())], 'expected a number');
const span = z.partialRecord(z.enum(UNITS.map((name) => `${name}s` as const)), amount);

const options = z.strictObject({
  date: dateValue.describe(
    'ISO 8601, a date in a mail or in words, or seconds or milliseconds since 1970. Default: now.',
  ),
  fromFormat: z.string().optional().describe('The pattern that `date` follows, such as `d/M/yyyy`.'),
  monthFirst: z
    .boolean()
    .default(false)
    .describe('Read `01/02/2024` as January, and any number as a count since 1970.'),
  fromTimezone: zone.optional().describe("The zone of a date that names no offset. Default: the workflow's."),
  timezone: zone.optional().describe("The zone to calculate and write in. Default: the workflow's."),
  keepOffset: z.boolean().default(false).describe('Stay with the offset that the date names, or with `fromTimezone`.'),
  add: span.optional().describe('Such as `{ months: 1, days: 2 }`.'),
  subtract: span.optional().describe('Like `add`, and applied after it.'),
  startOf: unit.optional().describe('Then go back to the start of this unit. Weeks start on Monday.'),
  startOfNext: unit.optional().describe('Then go on to the start of the next such unit.'),
  format: z
    .string()
    .optional()
    .describe('A pattern such as `dd MMM yyyy`; `X` is seconds since 1970. Default: ISO 8601.'),
  tokens: z.enum(['luxon', 'moment']).default('luxon').describe('Whose letters the patterns use.'),
  part: unit.optional().describe('Give this part of the date, as a number.'),
  until: dateValue.describe('Give the time from the date until this one.'),
  units: z.array(unit).default(['day']).describe('What `until` counts in.'),
  isoDuration: z.boolean().default(false).describe('`until` gives text such as `P3DT4H`.'),
  ifEmpty: z
    .enum(['fail', 'null', 'drop'])
    .default('fail')
    .describe('When `date` has no value: fail, give null, or drop the item.'),
  ...resultOptions,
  into: resultOptions.into.default('date'),
});
type Options = z.output<typeof options>;

export const date = defineStep({
  type: 'date',
  summary: 'Reads a date, moves or rounds it, and gives it as text, as one part, or as the time until another.',
  options,
  literal: ['tokens'],
  check: (written) =>
    ['format', 'part', 'until']
      .filter((name) => name in written)
      .slice(1)
      .map((field) => ({ field, message: 'only one of `format`, `part` and `until` can be set' })),
  formulaFor({ into = 'date', date, startOf, format }, field) {
    if (field !== into) return undefined;
    return date === undefined && !startOf && !format ? 'clock' : formulaOf(date);
  },
  async run(context) {
    const moment = context.written.tokens === 'moment' ? (await import('moment')).default : undefined;
    return context.each((item, options) => {
      if (!('date' in context.written) || (options.date ?? '') !== '' || options.ifEmpty === 'fail')
        return withResult(item, options, calculate(context, options, moment));
      return options.ifEmpty === 'null' ? withResult(item, options, null) : undefined;
    });
  },
});

function calculate(context: StepContext<Options>, options: Options, moment: MomentLibrary | undefined): Json {
  const { written, workflow } = context;
  const { add, subtract, startOf, startOfNext, format, part, monthFirst } = options;
  const zone = options.timezone || workflow.timezone;
  const reading = { zone: options.fromTimezone || workflow.timezone, pattern: options.fromFormat, monthFirst, moment };
  const read = (field: 'date' | 'until'): DateTime<true> => {
    const value = options[field] ?? '';
    if (value === '') throw new MasarError('bad-date', 'there is no date', { field });
    const given = readDate(value, reading);
    return options.keepOffset ? given : (given.setZone(zone) as DateTime<true>);
  };

  let date = 'date' in written ? read('date') : (DateTime.fromMillis(context.now(), { zone }) as DateTime<true>);
  if (add) date = date.plus(add);
  if (subtract) date = date.minus(subtract);
  if (startOf) date = date.startOf(startOf);
  if (startOfNext) date = date.plus({ [startOfNext]: 1 }).startOf(startOfNext);
  if (!date.isValid) throw new MasarError('bad-date', 'the result is outside the range of dates');

  if ('until' in written) {
    const difference = read('until').diff(date, options.units);
    return options.isoDuration ? difference.toISO() : { ...difference.toObject() };
  }
  if (part) return part === 'week' ? date.weekNumber : date[part];
  return format ? writeDate(date.setLocale('en-US'), format, moment) : date.toISO();
}
