import type { Selectable } from 'kysely';
import type { Tables } from '../../store/tables.ts';
import { describeFailure, MasarError } from '../../workflow/error.ts';
import { explain, fieldOf } from '../../workflow/issues.ts';
import { plainJson } from '../../workflow/json.ts';
import { credentialProblems } from '../credentials/use.ts';
import type { Workplace } from '../workplace.ts';
import { carrierFor } from './carrier.ts';
import { type ChannelKindName, channelKinds } from './kinds.ts';

export interface ChannelSettings {
  kind: ChannelKindName;
  /** Addresses, `group:NAME` or `role:NAME`. With none, it is for everyone. */
  for: string[];
  credential?: string | undefined;
  endpoint?: string | undefined;
  to?: string | undefined;
  from?: string | undefined;
  every?: string | undefined;
}

export interface Channel extends ChannelSettings {
  name: string;
  dueAt: number;
  /** An empty address stands for the whole channel. */
  troubles: Omit<Selectable<Tables['channel_troubles']>, 'channel'>[];
}

type Reach = Pick<Workplace, 'queries' | 'cipher'>;

export async function listChannels({ queries, cipher }: Reach): Promise<Channel[]> {
  const rows = await queries.selectFrom('channels').selectAll().orderBy('name').execute();
  const troubles =
    rows.length > 0 ? await queries.selectFrom('channel_troubles').selectAll().orderBy('address').execute() : [];
  return rows.map(({ name, options, due_at }) => ({
    ...(JSON.parse(cipher.open(options)) as ChannelSettings),
    name,
    dueAt: due_at,
    troubles: troubles.filter(({ channel }) => channel === name),
  }));
}

export async function requireChannel(reach: Reach, name: string): Promise<Channel> {
  const channel = (await listChannels(reach)).find((each) => each.name === name);
  if (!channel) throw new MasarError('not-found', `there is no channel named "${name}"`);
  return channel;
}

/** Adds a channel, or replaces its settings. What waits for it is then tried again at once. */
export async function saveChannel(workplace: Workplace, name: string, settings: ChannelSettings): Promise<Channel> {
  await check(workplace, name, settings);
  const values = { options: workplace.cipher.seal(JSON.stringify(settings)), due_at: 0 };
  await workplace.queries.transaction().execute(async (transaction) => {
    await transaction
      .insertInto('channels')
      .values({ name, ...values })
      .onConflict((conflict) => conflict.column('name').doUpdateSet(values))
      .execute();
    await transaction.deleteFrom('channel_troubles').where('channel', '=', name).execute();
    await transaction.updateTable('notices').set({ due_at: 0, tries: 0 }).where('channel', '=', name).execute();
  });
  return requireChannel(workplace, name);
}

export async function removeChannel(workplace: Workplace, name: string): Promise<void> {
  await requireChannel(workplace, name);
  await workplace.queries.deleteFrom('channels').where('name', '=', name).execute();
}

async function check(workplace: Workplace, name: string, settings: ChannelSettings): Promise<void> {
  const { kind, for: _audience, ...given } = plainJson<ChannelSettings>(settings);
  const { options, credentials: kinds } = channelKinds[kind];
  const [issue] = explain(options.safeParse(given).error?.issues ?? [], given);
  if (issue)
    throw new MasarError('bad-input', `${issue.message}, for a channel of kind ${kind}`, { field: fieldOf(issue) });
  if (given.credential) await workplace.credentials.get(given.credential, kinds);
  const letter = { id: '', type: '', subject: '', text: '', address: '', createdAt: 0 };
  const { workflow } = await carrierFor(workplace, { ...settings, name }, letter);
  const [problem] = await credentialProblems(workplace.credentials.store, workflow);
  if (problem)
    throw new MasarError('bad-input', describeFailure({ message: problem.message }), { field: 'credential' });
}
