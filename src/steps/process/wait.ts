import { DateTime, Duration } from 'luxon';
import { z } from 'zod';
import { MESSAGE_SIGNAL } from '../../engine/journal.ts';
import type { StepContext } from '../../engine/step.ts';
import { type Delivery, digest } from '../../store/messages.ts';
import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { defineStep } from '../define.ts';
import { moment, timeAt } from '../flow/wait.ts';
import { operate } from '../state/operate.ts';

/** An ISO 8601 duration, perhaps with how often it repeats: `P3D`, `R6/P1D`, `R/PT1H`. */
export function cycleIn(written: string): { period: Duration; times: number | null } | undefined {
  const [, times = '1', period = ''] = /^(?:R(\d*)\/)?(P.*\d.*)$/.exec(written) ?? [];
  const parsed = Duration.fromISO(period);
  const isSound = parsed.isValid && parsed.toMillis() >= (times === '1' ? 0 : 1000);
  return isSound ? { period: parsed, times: times === '' ? null : Number(times) } : undefined;
}

const event = z
  .strictObject({
    name: z.string().min(1).describe('The name of its output.'),
    timer: text
      .optional()
      .describe('A duration such as `3d` or `P1M`, a time, or a cycle such as `R6/P1D`: six times, a day apart.'),
    message: text.optional().describe('The name of a message. The fields of its payload are set on the items.'),
    key: text.optional().describe("The correlation key that the message must have. The execution's id always fits."),
    keepWaiting: z.boolean().default(false).describe('The items leave by its output each time, and the wait goes on.'),
  })
  .refine(
    ({ timer, message }) => (timer === undefined) !== (message === undefined),
    'give either `timer` or `message`',
  );

const options = z.strictObject({
  events: z.array(event).min(1).max(limits.portsPerStep).describe('What it waits for. The first to happen counts.'),
});

type Context = StepContext<z.output<typeof options>>;
/** An event that can still happen. `fired` counts from `since`, so that a cycle does not drift. */
type Pending = { output: number; keepWaiting: boolean; name?: string; key?: string; timer?: string; fired: number };
type Watch = { since: number; pending: Pending[] };

export const waitForEvent = defineStep({
  type: 'process.wait',
  summary: 'Waits for the first of several timers and messages, and sends all its items to the output of that one.',
  options,
  evaluates: 'first',
  outputs: ({ events }) => (Array.isArray(events) ? events.filter(isObject).map(({ name }) => String(name)) : []),
  async run(context) {
    const watch = context.continues
      ? (context.earlierRuns.at(-1)?.state as Watch)
      : context.remember('watch', () => watchFor(context));
    const [soonest] = watch.pending
      .flatMap((each) => {
        const at = dueTime(context, watch.since, each);
        return at === undefined ? [] : { each, at };
      })
      .sort((a, b) => a.at - b.at);
    const delivery = await messageBy(context, watch, soonest?.at);
    const happened = delivery ? eventFor(delivery, watch) : soonest?.each;
    if (!happened) return [];
    if (happened.keepWaiting) {
      const pending = watch.pending.map((each) => (each === happened ? { ...each, fired: each.fired + 1 } : each));
      context.state = { ...watch, pending };
      context.runAgain();
    }
    const items = context.items.map((from) =>
      delivery ? { json: { ...from.json, ...delivery.payload }, files: from.files, from } : from,
    );
    return watch.pending.map(({ output }) => (output === happened.output ? items : []));
  },
});

/** Several may await one message, each with its own key. One that is sent to the execution's id fits the first. */
function eventFor({ name, keyDigest }: Delivery, { pending }: Watch): Pending | undefined {
  const named = pending.filter((each) => each.name === name);
  return named.find(({ key = '' }) => digest(key) === keyDigest) ?? named[0];
}

function watchFor(context: Context): Watch {
  const written = context.written.events as JsonObject[];
  const pending = context.options().events.map(({ message, key, timer, keepWaiting }, output): Pending => {
    if (!key && isObject(written[output]) && 'key' in written[output])
      throw new MasarError('no-value', 'the correlation key has no value', { field: `events[${output}].key` });
    const cause =
      message === undefined ? { timer: String(timer) } : { name: message, key: key ?? context.execution.id };
    return { output, keepWaiting, fired: 0, ...cause };
  });
  return { since: context.now(), pending };
}

function dueTime({ workflow }: Context, since: number, { timer, fired, output }: Pending): number | undefined {
  if (timer === undefined) return undefined;
  const cycle = cycleIn(timer);
  if (fired >= (cycle ? (cycle.times ?? Infinity) : 1)) return undefined;
  const field = `events[${output}].timer`;
  if (!cycle && /^[RP]/.test(timer))
    throw new MasarError('bad-option', `"${timer}" is not a duration or cycle`, { field });
  if (!cycle) return timeAt({ workflow, now: () => since }, moment.parse(timer), field);
  const span = cycle.period.mapUnits((amount) => amount * (fired + 1));
  return DateTime.fromMillis(since, { zone: workflow.timezone }).plus(span).toMillis();
}

/** Waits until the time, unless a message comes first. */
async function messageBy(
  context: Context,
  { pending }: Watch,
  until: number | undefined,
): Promise<Delivery | undefined> {
  const wanted = pending.flatMap(({ name, key = '' }) => (name === undefined ? [] : { name, key }));
  if (wanted.length === 0) {
    if (until !== undefined) await context.sleepUntil(until);
    return undefined;
  }
  const { step, run } = context;
  const topic = `${MESSAGE_SIGNAL}${step}/${run}`;
  await operate(context, 'write', [{ on: 'messages', do: 'subscribe', topic, step, wanted }]);
  const inTime = await context.signal(topic, until);
  if (inTime) return inTime.payload as Delivery;
  // A sender who was told "delivered" at the last moment must be right.
  const [wasOpen] = await operate(context, 'write', [{ on: 'messages', do: 'unsubscribe', topic }]);
  return wasOpen ? undefined : ((await context.signal(topic))?.payload as Delivery);
}
