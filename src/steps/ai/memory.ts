// What was said in earlier executions. In PostgreSQL and Redis it is laid out as LangChain lays it out.
import { z } from 'zod';
import type { DatabaseRequest, Statement, StatementResult } from '../../outbound/databases/request.ts';
import { MEMORY, type ValueOperation } from '../../store/state/values.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration, text } from '../../workflow/fields.ts';
import { type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { count } from '../data/fields.ts';
import { actionOf, type Reply } from '../databases/transaction-step.ts';
import { operate } from '../state/operate.ts';
import { stateOf, type Work } from './endpoint.ts';

export const memory = z.strictObject({
  session: text.describe('Tells one conversation from another, such as `{{ $json.sessionId }}`.'),
  exchanges: count.prefault(10).describe('How many of the latest questions, with their answers, the model is shown.'),
  in: z.enum(['built-in', 'postgres', 'redis']).default('built-in').describe("The built-in one is the workflow's own."),
  credential: z
    .string()
    .optional()
    .meta({ description: 'For PostgreSQL or Redis.', credentialKinds: ['postgres', 'redis'] }),
  table: z
    .string()
    .regex(/^[a-z_]\w*(\.[a-z_]\w*)?$/i, 'expected a name of Latin letters, digits and underscores')
    .default('chat_histories')
    .describe('For PostgreSQL. It is made if it is not there.'),
  expire: duration
    .optional()
    .describe(
      "A session is forgotten after this long a silence; not in PostgreSQL. Default: for the built-in one, the workflow's `retention`.",
    ),
});

type Memory = z.output<typeof memory>;
type Stored = { type: 'human' | 'ai'; content: string };

interface Keeper {
  /** At least the last `most`, the oldest first. */
  read(work: Work, settings: Memory, most: number): Promise<Json[]>;
  append(work: Work, settings: Memory, said: Stored[]): Promise<unknown>;
}

/** Steps that share a session may look back further than the one that writes. */
const FEWEST_KEPT = 50;
const TIMEOUT_MS = 30_000;
const METADATA = { additional_kwargs: {}, response_metadata: {} };

const KEEPERS: Record<Memory['in'], Keeper> = {
  'built-in': {
    read: async (work, { session }) => ((await inState(work, { ...placeOf(session), do: 'get' })) ?? []) as Json[],
    append: (work, { session, exchanges, expire = work.context.workflow.retention }, value) =>
      inState(work, { ...placeOf(session), do: 'append', value, keep: 2 * Math.max(exchanges, FEWEST_KEPT), expire }),
  },
  postgres: {
    async read(work, settings, most) {
      const { table, session } = settings;
      const results = await inDatabase<StatementResult>(work, settings, 'read', [
        // Two that make the table at once would clash.
        { parts: ['select pg_advisory_xact_lock(hashtext(', '))'], values: [table] },
        {
          parts: [
            `create table if not exists ${table} (id serial primary key, session_id varchar(255) not null, message jsonb not null)`,
          ],
          values: [],
        },
        {
          parts: [`select message from ${table} where session_id = `, ` order by id desc limit ${most}`],
          values: [session],
        },
      ]);
      return (results.at(-1)?.rows ?? []).map(({ message = null }) => message).reverse();
    },
    append: (work, settings, said) =>
      inDatabase(
        work,
        settings,
        'once',
        said.map((each) => ({
          parts: [`insert into ${settings.table} (session_id, message) values (`, ', ', ')'],
          values: [settings.session, JSON.stringify({ ...each, ...METADATA })],
        })),
      ),
  },
  redis: {
    async read(work, settings, most) {
      const [list] = await inDatabase<string[] | null>(work, settings, 'read', [
        { parts: ['lrange'], values: [settings.session, '0', String(most)] },
      ]);
      const entries = (list ?? []).map((entry): { type: string; data: JsonObject } => JSON.parse(entry));
      return entries.map(({ type, data }) => ({ ...data, type })).reverse();
    },
    append(work, settings, said) {
      const { session, expire } = settings;
      const entries = said.map(({ type, content }) => JSON.stringify({ type, data: { content, ...METADATA } }));
      const expiry = expire ? [{ parts: ['pexpire'], values: [session, String(expire)] }] : [];
      return inDatabase(work, settings, 'once', [{ parts: ['lpush'], values: [session, ...entries] }, ...expiry]);
    },
  },
};

export async function recall(work: Work, settings: Memory): Promise<{ role: 'user' | 'assistant'; content: string }[]> {
  // With no session, everyone would read the same conversation.
  if (!settings.session.trim())
    throw new MasarError('empty-option', 'the session is empty', { field: 'memory.session' });
  const most = 2 * settings.exchanges;
  const stored = await KEEPERS[settings.in].read(work, settings, most);
  // Other programs keep the calls of tools there too.
  return stored.slice(Math.max(0, stored.length - most)).flatMap((message) => {
    const [type, content] = [valueAt(message, ['type']), valueAt(message, ['content'])];
    if (!content || typeof content !== 'string' || (type !== 'human' && type !== 'ai')) return [];
    return { role: type === 'ai' ? ('assistant' as const) : ('user' as const), content };
  });
}

export function memorize(work: Work, settings: Memory, question: string, answer: string): Promise<unknown> {
  return KEEPERS[settings.in].append(work, settings, [
    { type: 'human', content: question },
    { type: 'ai', content: answer },
  ]);
}

function placeOf(session: string): { on: 'value'; scope: string; name: string } {
  return { on: 'value', scope: MEMORY, name: session };
}

async function inState(work: Work, operation: ValueOperation): Promise<Json | undefined> {
  return (await operate(stateOf(work), operation.do === 'get' ? 'read' : 'write', [operation]))[0];
}

async function inDatabase<Result>(
  { context, index }: Work,
  settings: Memory,
  safety: 'read' | 'once',
  statements: Statement[],
): Promise<Result[]> {
  const { in: kind, credential } = settings;
  if (!credential) throw new MasarError('bad-option', `a memory in ${kind} needs one`, { field: 'memory.credential' });
  const mode = kind === 'redis' && safety === 'read' ? 'read' : 'transaction';
  const request = { kind, credential, statements, mode } as DatabaseRequest;
  return ((await context.act(index, actionOf(request, safety, TIMEOUT_MS))) as Reply<Result>).results ?? [];
}
