// Notices wait here until a channel has taken them. Those for one place go one at a time and in order, so an all-clear
// never overtakes its alert, and a broken channel gets single probes. Every step is a compare-and-set.

import type { Selectable } from 'kysely';
import type { Engine } from '../../engine/engine.ts';
import type { Ports } from '../../engine/ports.ts';
import { isUnderWay } from '../../engine/store.ts';
import type { Queries } from '../../store/database.ts';
import { removeExecutions } from '../../store/removal.ts';
import type { Tables } from '../../store/tables.ts';
import { isRefusal } from '../../workflow/error.ts';
import { DAY, MINUTE } from '../../workflow/time.ts';
import type { Workplace } from '../workplace.ts';
import { dispatch, type Setback, setbackOf } from './carrier.ts';
import { type Channel, listChannels } from './channels.ts';
import type { Content, Letter } from './kinds.ts';
import type { Route } from './recipients.ts';

type Notice = Selectable<Tables['notices']>;

export type Poster = Pick<Workplace, 'cipher'> & { ports: Pick<Ports, 'clock' | 'random'> };

/** Long enough for a weekend. */
const KEPT_MS = 3 * DAY;
const LONGEST_GAP_MS = 15 * MINUTE;
/** A channel that may only have stumbled counts as broken after this many. */
const TRIES_TO_BREAK = 3;

/** Call it in the transaction that decides that the notice is due. */
export async function post(
  { cipher, ports }: Poster,
  transaction: Queries,
  { channel, address }: Pick<Route, 'channel' | 'address'>,
  content: Content,
): Promise<void> {
  const [id, now] = [ports.random.id(), ports.clock.now()];
  await transaction
    .insertInto('notices')
    .values({ id, channel, address, created_at: now, due_at: now, content: cipher.seal(JSON.stringify(content)) })
    .execute();
}

/** Takes the first notice for each place one step further. */
export async function* deliverNotices(workplace: Workplace, engine: Engine): AsyncGenerator<void> {
  const { queries } = workplace;
  const firsts = queries
    .selectFrom('notices')
    .select(({ fn }) => fn.min('number').as('number'))
    .groupBy(['channel', 'address']);
  const notices = await queries.selectFrom('notices').selectAll().where('number', 'in', firsts).execute();
  const channels = notices.length > 0 ? await listChannels(workplace) : [];
  for (const notice of notices) {
    const channel = channels.find(({ name }) => name === notice.channel);
    if (channel) yield await advance(workplace, engine, channel, notice);
  }
}

/** By channel. */
export async function countWaiting(queries: Queries): Promise<Map<string, number>> {
  const counted = queries.selectFrom('notices').select(({ fn }) => ['channel', fn.countAll<number>().as('count')]);
  return new Map((await counted.groupBy('channel').execute()).map(({ channel, count }) => [channel, count]));
}

async function advance(workplace: Workplace, engine: Engine, channel: Channel, notice: Notice): Promise<void> {
  const { queries, ports, cipher } = workplace;
  const now = ports.clock.now();
  const stored = notice.execution_id ? await ports.store.load(notice.execution_id) : undefined;
  if (stored)
    return isUnderWay(stored.row.status) ? undefined : conclude(workplace, channel, notice, setbackOf(channel, stored));
  if (now - notice.created_at > KEPT_MS) {
    const expired = queries
      .deleteFrom('notices')
      .where((row) => row.and({ channel: notice.channel, address: notice.address }));
    await expired.where('created_at', '<', now - KEPT_MS).execute();
    return ports.observer.trouble(
      `sending through channel "${channel.name}"`,
      new Error('notices that waited for three days were dropped'),
    );
  }
  if (notice.due_at > now) return;
  const id = notice.execution_id ?? ports.random.id();
  const free = queries.updateTable('notices').where('id', '=', notice.id).where('execution_id', 'is', null);
  if (
    !notice.execution_id &&
    !(await free.where('tries', '=', notice.tries).set({ execution_id: id }).returning('id').executeTakeFirst())
  )
    return;
  const content: Content = JSON.parse(cipher.open(notice.content));
  const letter: Letter = { ...content, id: notice.id, address: notice.address, createdAt: notice.created_at };
  try {
    await dispatch(workplace, engine, id, channel, letter);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await conclude(workplace, channel, { ...notice, execution_id: id }, { message: error.message, definite: true });
  }
}

async function conclude(
  workplace: Workplace,
  { kind }: Channel,
  notice: Notice,
  setback: Setback | undefined,
): Promise<void> {
  const now = workplace.ports.clock.now();
  const [tries, executionId] = [notice.tries + 1, notice.execution_id ?? ''];
  const broken = setback && (setback.definite || tries >= TRIES_TO_BREAK);
  // A second copy of an alert does less harm than none, but a mail server that never confirms must not fill a mailbox.
  const over = !setback || (broken && setback.unknown && kind === 'mail');
  await workplace.queries.transaction().execute(async (transaction) => {
    const again = { execution_id: null, tries, due_at: now + Math.min(1000 * 2 ** tries, LONGEST_GAP_MS) };
    const mine = transaction
      .updateTable('notices')
      .set(again)
      .where('id', '=', notice.id)
      .where('execution_id', '=', executionId);
    if (!(await mine.returning('id').executeTakeFirst())) return;
    if (over) await transaction.deleteFrom('notices').where('id', '=', notice.id).execute();
    if (!setback || broken) await noteStanding(transaction, notice, setback, now);
  });
  await removeExecutions(workplace, [executionId]);
}

export async function noteStanding(
  transaction: Queries,
  { channel, address }: Pick<Route, 'channel' | 'address'>,
  setback: Setback | undefined,
  now: number,
): Promise<void> {
  if (setback) {
    const { message, ofRecipient } = setback;
    await transaction
      .insertInto('channel_troubles')
      .values({ channel, address: ofRecipient ? address : '', message, since: now })
      .onConflict((conflict) => conflict.columns(['channel', 'address']).doUpdateSet({ message }))
      .execute();
    return;
  }
  const mended = transaction
    .deleteFrom('channel_troubles')
    .where('channel', '=', channel)
    .where('address', 'in', ['', address]);
  if (await mended.returning('channel').executeTakeFirst())
    await transaction.updateTable('notices').set({ due_at: now }).where('channel', '=', channel).execute();
}
