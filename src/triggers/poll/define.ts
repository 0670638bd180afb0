import { z } from 'zod';
import type { Services } from '../../steps/define.ts';
import { limits } from '../../workflow/limits.ts';
import { type ActiveTrigger, defineTrigger, type Trigger } from '../define.ts';
import { checkTiming, timetableOf, timing } from '../schedule/timing.ts';
import { Poller } from './poller.ts';
import { sampleOf } from './sample.ts';
import type { Source } from './source.ts';

const USUAL_INTERVAL_MS = 60_000;

/** What every polling trigger has. Extend it with the options of the source. */
export const pollingOptions = z.strictObject({
  ...timing.shape,
  every: timing.shape.every.describe('How often to look. Default: every minute, unless there is a `cron`.'),
  existing: z
    .enum(['skip', 'run'])
    .default('skip')
    .describe('Whether what is already there when the workflow is first published starts executions too.'),
  batchSize: z
    .int()
    .min(1)
    .max(limits.polledItems)
    .default(1)
    .describe('The most items that one execution starts with. Only those found together are put together.'),
});

export type PollingOptions = z.output<typeof pollingOptions>;

export interface PollingTrigger<Schema extends z.ZodObject, Cursor>
  extends Omit<Trigger<Schema>, 'activate' | 'timetable'> {
  source(trigger: ActiveTrigger<z.output<Schema>>, services: Services): Source<Cursor>;
}

/** Declares a trigger that looks at a source from time to time, and starts once for each entry. */
export function definePoller<Schema extends z.ZodObject, Cursor = never>({
  source,
  check,
  ...declaration
}: PollingTrigger<Schema, Cursor> & { options: z.ZodType<PollingOptions> }): Trigger {
  return defineTrigger<Schema>({
    ...declaration,
    check: (written, ...rest) => [...checkTiming(written, false), ...(check?.(written, ...rest) ?? [])],
    timetable: (written, zone) => timetableOf(timing.parse(written), zone, USUAL_INTERVAL_MS),
    sample: (trigger, services) => sampleOf(trigger, source(trigger, services)),
    activate(trigger, services) {
      const polling = trigger as ActiveTrigger<PollingOptions>;
      const timetable = timetableOf(polling.options, trigger.plan.settings.timezone, USUAL_INTERVAL_MS);
      return new Poller(polling, source(trigger, services), timetable);
    },
  });
}
