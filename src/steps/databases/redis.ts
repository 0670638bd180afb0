import { z } from 'zod';
import type { Safety } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration, jsonValue, listOf, text, type Values } from '../../workflow/fields.ts';
import { asText, isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { Step } from '../define.ts';
import type { Family } from '../families.ts';
import { setField } from '../field-path.ts';
import { parseJson } from '../http/fields.ts';
import { parsedIfJson } from '../http/reply.ts';
import { actionOf, connectionTo, effectOf, type Reply } from './transaction-step.ts';

type Command = [name: string, ...values: Json[]];
/** One action. Gives the reply to each command. */
type Send = (commands: Command[]) => Promise<Json[]>;

const READS: Record<string, (key: string) => Command> = {
  string: (key) => ['get', key],
  hash: (key) => ['hgetall', key],
  list: (key) => ['lrange', key, 0, -1],
  set: (key) => ['smembers', key],
  zset: (key) => ['zrange', key, 0, -1],
};

const key = text.pipe(z.string().min(1, 'it is empty')).describe('The key.');
const expire = duration.pipe(z.number().min(1)).optional().describe('The key is removed after this long.');
const result = {
  field: z.string().default('value').describe('The field of the new item that holds the result.'),
  literalNames: z.boolean().default(false).describe('`field` is one key, dots and all.'),
};
const end = z.enum(['head', 'tail']).describe('Which end of the list.');

/** Where `run` gives nothing, the item passes on unchanged. */
function redisStep<Shape extends z.ZodRawShape>(
  name: string,
  { summary, safety, options }: { summary: string; safety: Safety; options: Shape },
  run: (options: Values<Shape>, send: Send) => Promise<JsonObject | undefined>,
): Step {
  return {
    type: `redis.${name}`,
    summary,
    options: z.strictObject({ ...connectionTo('redis'), ...options }),
    effect: () => effectOf(safety),
    run: (context) =>
      context.each(async (item, values, index) => {
        const { credential, timeout } = values as { credential: string; timeout: number };
        const send: Send = async (commands) => {
          if (commands.length === 0) return [];
          const statements = commands.map(([command, ...rest]) => ({ parts: [command], values: rest.map(asText) }));
          const mode = safety === 'read' ? 'read' : 'transaction';
          const action = actionOf({ kind: 'redis', credential, statements, mode }, safety, timeout);
          const { results, stated = null } = (await context.act(index, action)) as Reply<Json>;
          return results ?? [stated];
        };
        const json = await run(values as never, send);
        return json ? { json } : item;
      }),
  };
}

function holding(value: Json | undefined, { field, literalNames }: Values<typeof result>): JsonObject {
  return setField({}, field, value ?? null, literalNames);
}

export const family: Family = {
  title: 'Redis',
  steps: [
    redisStep(
      'get',
      { summary: 'Reads the text, hash, list or set at a key, or null.', safety: 'read', options: { key, ...result } },
      async (options, send) => holding((await valuesAt([options.key], send))[0], options),
    ),
    redisStep(
      'set',
      {
        summary: 'Writes a value at a key. A hash or a set is added to; text or a list is replaced.',
        safety: 'repeatable',
        options: {
          key,
          value: jsonValue.refine((value) => value !== undefined, 'it is missing').describe('What to write.'),
          as: z
            .enum(['auto', 'string', 'hash', 'list', 'set'])
            .default('auto')
            .describe('`auto` makes a hash of an object and a list of a list. As `string`, they are written as JSON.'),
          expire,
        },
      },
      async ({ key, value, as, expire }, send) =>
        void (await send([...writing(key, value, as), ...expiry(key, expire)])),
    ),
    redisStep(
      'delete',
      { summary: 'Removes a key.', safety: 'repeatable', options: { key } },
      async ({ key }, send) => void (await send([['del', key]])),
    ),
    redisStep(
      'increment',
      {
        summary: 'Adds one to the number at a key, and gives the sum.',
        safety: 'once',
        options: { key, expire, ...result },
      },
      async (options, send) =>
        holding((await send([['incr', options.key], ...expiry(options.key, options.expire)]))[0], options),
    ),
    redisStep(
      'keys',
      {
        summary: 'Finds the keys that fit a pattern.',
        safety: 'read',
        options: {
          pattern: text.describe('Such as `order:*`.'),
          withValues: z.boolean().default(false).describe('Give each key with its value, in place of the list `keys`.'),
        },
      },
      async ({ pattern, withValues }, send) => {
        const keys = await keysLike(pattern, send);
        if (!withValues) return { keys };
        const values = await valuesAt(keys, send);
        return Object.fromEntries(keys.map((name, at) => [name, values[at] ?? null]));
      },
    ),
    redisStep(
      'push',
      {
        summary: 'Adds a value to a list.',
        safety: 'once',
        options: {
          key,
          value: jsonValue.describe('What to add. All but text is written as JSON.'),
          end: end.default('tail'),
        },
      },
      async ({ key, value, end }, send) => void (await send([[end === 'tail' ? 'rpush' : 'lpush', key, value ?? '']])),
    ),
    redisStep(
      'pop',
      {
        summary: 'Takes a value off a list, or gives null. JSON is parsed.',
        safety: 'once',
        options: { key, end: end.default('head'), ...result },
      },
      async (options, send) => {
        const [value = null] = await send([[options.end === 'tail' ? 'rpop' : 'lpop', options.key]]);
        return holding(typeof value === 'string' ? popped(value) : value, options);
      },
    ),
    redisStep(
      'length',
      { summary: 'Counts the values in a list.', safety: 'read', options: { key, ...result } },
      async (options, send) => holding((await send([['llen', options.key]]))[0], options),
    ),
    redisStep(
      'publish',
      {
        summary: 'Sends a message to whoever listens on a channel.',
        safety: 'once',
        options: {
          channel: text.describe('The name of the channel.'),
          message: jsonValue.describe('All but text is sent as JSON.'),
        },
      },
      async ({ channel, message }, send) => void (await send([['publish', channel, message ?? '']])),
    ),
    redisStep(
      'info',
      { summary: 'Gives what the server says of itself.', safety: 'read', options: {} },
      async (_, send) => factsIn(String((await send([['info']]))[0]).split('\r\n'), ':'),
    ),
  ],
};

/** Text that a number would not hold as it is, such as a long id, stays text. */
function popped(text: string): Json {
  const value = parsedIfJson(text);
  return typeof value === 'number' && String(value) !== text ? text : value;
}

function expiry(key: string, ms: number | undefined): Command[] {
  return ms ? [['pexpire', key, ms]] : [];
}

function writing(key: string, value: Json, as: string): Command[] {
  if (as === 'list' || (as === 'auto' && Array.isArray(value)))
    return [['del', key], ...(listOf(value).length > 0 ? [['rpush', key, ...listOf(value)] as Command] : [])];
  if (as === 'set') return [['sadd', key, ...listOf(value)]];
  if (as === 'string' || (as === 'auto' && !isObject(value))) return [['set', key, value]];
  const fields = typeof value === 'string' ? parseJson(value, 'value') : value;
  if (!isObject(fields)) throw new MasarError('bad-option', 'a hash is written from an object', { field: 'value' });
  return [['hset', key, ...Object.entries(fields).flat(1)]];
}

async function valuesAt(keys: string[], send: Send): Promise<Json[]> {
  const types = (await send(keys.map((name) => ['type', name]))).map(String);
  return send(keys.map((name, at): Command => READS[types[at] ?? '']?.(name) ?? ['get', name]));
}

/** SCAN, since KEYS holds up every other user of the server. */
async function keysLike(pattern: string, send: Send): Promise<string[]> {
  const keys = new Set<string>();
  let cursor = '0';
  do {
    const [page] = (await send([['scan', cursor, 'match', pattern, 'count', 10_000]])) as [[string, string[]]];
    [cursor] = page;
    for (const name of page[1]) keys.add(name);
    if (keys.size > limits.rowsRead)
      throw new MasarError('too-large', `more than the limit of ${limits.rowsRead} keys fit`, { field: 'pattern' });
  } while (cursor !== '0');
  return [...keys];
}

function factsIn(lines: string[], separator: string): JsonObject {
  const facts = lines.flatMap((line): [string, Json][] => {
    const at = line.indexOf(separator);
    const value = line.slice(at + 1);
    if (at < 0) return [];
    if (value.includes('=')) return [[line.slice(0, at), factsIn(value.split(','), '=')]];
    return [[line.slice(0, at), /^\d+(\.\d+)?$/.test(value) ? Number(value) : value]];
  });
  return Object.fromEntries(facts);
}
