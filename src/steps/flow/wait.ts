import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { timeOf } from '../../workflow/dates.ts';
import type { Problem } from '../../workflow/declaration.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration } from '../../workflow/fields.ts';
import { type Json, type JsonObject, quote } from '../../workflow/json.ts';
import { defineStep } from '../define.ts';

/** The last millisecond of the year 9999. */
const LATEST_TIME = 253_402_300_799_999;

/** A duration from now, or a time. */
export const moment = z.union(
  [duration.transform((after) => ({ after })), z.union([z.string(), z.number()]).transform((at) => ({ at }))],
  'expected a duration such as 3d, or a time such as 2030-12-31T09:00',
);

export function timeAt(
  context: Pick<StepContext, 'now' | 'workflow'>,
  given: z.output<typeof moment>,
  field: string,
): number {
  if ('after' in given) return Math.min(context.now() + given.after, LATEST_TIME);
  // The lenient reader finds a date in almost any text with a digit, such as "3 days".
  const time = /\p{Nd}{4}/u.test(String(given.at)) ? timeOf(given.at, context.workflow) : undefined;
  if (time !== undefined && time <= LATEST_TIME) return Math.ceil(time);
  throw new MasarError('bad-option', `${quote(given.at)} is neither a time nor a duration such as 3d`, { field });
}

const options = z.strictObject({
  for: duration.optional().describe('How long to wait.'),
  until: moment.optional().describe("When to go on. A time with no offset is in the workflow's time zone."),
  together: z.boolean().default(false).describe('All items go on at the time of the first.'),
});

type Context = StepContext<z.output<typeof options>>;
/** The items in the order in which they fall due. The first run keeps it. */
type Schedule = [time: number, item: number][];
type Progress = { firstRun: number; released: number; schedule?: Schedule };

export const wait = defineStep({
  type: 'wait',
  summary: 'Holds each item for a duration or until a time, at no cost and across restarts.',
  options,
  literal: ['together'],
  check: (written: JsonObject): Problem[] =>
    'for' in written === 'until' in written ? [{ field: 'for', message: 'give either `for` or `until`' }] : [],
  async run(context) {
    const { items, earlierRuns } = context;
    const last = context.continues ? (earlierRuns.at(-1)?.state as Progress) : undefined;
    const { firstRun = context.run, released = 0 } = last ?? {};
    const schedule = last
      ? ((earlierRuns[firstRun]?.state as Progress | undefined)?.schedule ?? [])
      : context.remember('until', () => scheduleOf(context));
    if (!Array.isArray(schedule)) {
      await context.sleepUntil(schedule);
      return [items];
    }
    await context.sleepUntil(schedule[released]?.[0] ?? 0);
    let end = released;
    while ((schedule[end]?.[0] ?? Number.POSITIVE_INFINITY) <= context.now()) end++;
    if (end < schedule.length) {
      context.state = { firstRun, released: end, ...(!last && { schedule }) } satisfies Progress as Json;
      context.runAgain();
    }
    return [schedule.slice(released, end).map(([, index]) => items[index] as Item)];
  },
});

/** One time, when all items share it. */
function scheduleOf(context: Context): number | Schedule {
  const now = context.now();
  const timeFor = (index: number): number => {
    const { for: after, until } = context.options(index);
    const given = after === undefined ? (until ?? { at: '' }) : { after };
    return timeAt({ now: () => now, workflow: context.workflow }, given, 'until' in context.written ? 'until' : 'for');
  };
  if (context.options().together) return timeFor(0);
  const schedule = context.items.map((_, index): Schedule[number] => [timeFor(index), index]);
  const [first = now] = schedule[0] ?? [];
  return schedule.every(([time]) => time === first) ? first : schedule.sort(([a], [b]) => a - b);
}
