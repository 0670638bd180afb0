// What happens to a workflow in a test or a drill: its event, what the other systems answer, and what people do.

import { DateTime } from 'luxon';
import { z } from 'zod';
import { COLUMN_TYPES } from '../store/state/columns.ts';
import { duration, jsonObject, jsonValue, text } from '../workflow/fields.ts';
import { readAs } from '../workflow/issues.ts';
import { isObject } from '../workflow/json.ts';
import { FAULT_NAMES } from './faults.ts';

const headers = z
  .record(z.string(), text)
  .transform((given) => Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value])));

const file = z.strictObject({
  name: z.string().optional(),
  type: z.string().optional(),
  text: text.optional(),
  base64: z.string().optional(),
});

const reply = z.strictObject({
  when: jsonObject.optional(),
  status: z.coerce.number().int().min(200).max(599).optional(),
  headers: headers.optional(),
  body: jsonValue.optional(),
  file: z.union([file, z.array(file)]).optional(),
  says: jsonValue.optional(),
  calls: z.array(z.strictObject({ tool: z.string(), input: jsonObject.default({}) })).optional(),
  error: z.string().optional(),
  delay: duration.optional(),
  fault: text.pipe(z.enum(FAULT_NAMES)).optional(),
});

const call = {
  event: jsonValue.optional(),
  method: z.string().toUpperCase().optional(),
  headers: headers.optional(),
  query: jsonObject.optional(),
  files: z.record(z.string(), file).optional(),
};

const delivery = z.strictObject({
  ...call,
  params: z.record(z.string(), text).optional(),
  trigger: z.string().optional(),
  items: z.array(z.strictObject({ json: jsonObject, files: z.record(z.string(), file).optional() })).optional(),
});

const after = duration.optional();
const answers = jsonObject.default({});

const move = z.union([
  z.strictObject({ after, decide: z.string(), decision: z.string().optional(), answers, by: z.string().optional() }),
  z.strictObject({ after, fill: z.string(), answers }),
  z.strictObject({ after, call: z.string(), ...call }),
  z.strictObject({ after, signal: z.string(), payload: jsonValue.optional() }),
  delivery.extend({ after }),
]);

const table = z.strictObject({
  columns: z.record(z.string(), z.enum(COLUMN_TYPES)).default({}),
  rows: z.array(jsonObject).default([]),
});

const TIME_HINT = 'expected a time with its zone, such as 2030-06-30T09:00:00Z, or a date';

/** Undefined for a time with no zone, which could be meant in the workflow's or in UTC. */
export function timeIn(written: string): number | undefined {
  const time = DateTime.fromISO(written.trim().replace(' ', 'T').replace(' ', ''), { zone: 'utc' });
  return time.isValid && /^[\d-]+$|(z|[+-][\d:]+)$/i.test(written.trim()) ? time.toMillis() : undefined;
}

/** To the nearest second, since the engine's own short pauses are no part of what a workflow promises. */
export const secondOf = (time: number): string => new Date(time + 500).toISOString().replace(/\.\d+/, '');

/** What the tests of one file may share. */
export const surroundings = z.strictObject({
  now: z.string(TIME_HINT).transform(timeIn).pipe(z.number(TIME_HINT)).optional(),
  replies: z.record(z.string(), z.union([reply, z.array(reply).min(1)])).optional(),
  lookUps: z.record(z.string(), z.strictObject({ found: reply.optional(), absent: reply.optional() })).optional(),
  variables: z.record(z.string(), text).optional(),
  tables: z.record(z.string(), table).optional(),
  credentials: z
    .record(z.string(), z.strictObject({ baseUrl: z.url().optional(), secret: text.optional() }))
    .optional(),
});

export const scriptSchema = z.strictObject({
  ...surroundings.shape,
  ...delivery.shape,
  later: z.array(move).optional(),
  runFor: duration.optional(),
});

export type WrittenScript = z.input<typeof scriptSchema>;
export type Script = z.output<typeof scriptSchema>;
export type ScriptedReply = z.output<typeof reply>;
export type ScriptedFile = z.output<typeof file>;
export type Delivery = z.output<typeof delivery>;
export type Move = z.output<typeof move>;

export function readWith<Schema extends z.ZodType>(schema: Schema, written: unknown): z.output<Schema> {
  return readAs(schema, written, 'bad-test');
}

/** Reads written tests, each laid over the one before. */
export function scriptOf(...layers: object[]): Script {
  const scripts = layers.map((layer) => {
    const { name: _, expect: __, ...written } = layer as Record<string, unknown>;
    return readWith(scriptSchema, written);
  });
  return scripts.reduce(overlaid, {});
}

/** Replies, headers, variables and the like are joined name by name. Any other field replaces the one below. */
export function overlaid(below: Script, above: Script): Script {
  const script: Record<string, unknown> = { ...below, ...(above.event !== undefined && { items: undefined }) };
  for (const [field, value] of Object.entries(above)) {
    if (value === undefined) continue;
    script[field] = field !== 'event' && isObject(value) ? { ...(script[field] as object), ...value } : value;
  }
  return script;
}

export function bytesOf({ text = '', base64 }: ScriptedFile): Buffer {
  return base64 === undefined ? Buffer.from(text) : Buffer.from(base64, 'base64');
}
