import { isUnderWay } from '../../engine/store.ts';
import { removeExecutions } from '../../store/removal.ts';
import { MINUTE } from '../../workflow/time.ts';
import { Foreground } from '../foreground.ts';
import type { Workplace } from '../workplace.ts';
import { dispatch, setbackOf } from './carrier.ts';
import { requireChannel } from './channels.ts';
import { noteStanding } from './outbox.ts';

/** Sends a message now, with or without a server, and gives what went wrong. The channel's standing follows. */
export async function testChannel(
  workplace: Workplace,
  name: string,
  to: string | undefined,
): Promise<string | undefined> {
  const { ports, queries } = workplace;
  const channel = await requireChannel(workplace, name);
  const id = ports.random.id();
  const address = to ?? /[^\s<]+@[^\s>]+/.exec(channel.from ?? '')?.[0] ?? '';
  const route = { channel: name, address: channel.kind === 'mail' && !channel.to ? address : '' };
  const content = { type: 'test', subject: 'A test', text: `Alerts can reach you through the channel "${name}".` };
  const foreground = new Foreground(ports);
  try {
    await dispatch(workplace, foreground.engine, id, channel, {
      ...content,
      ...route,
      id,
      createdAt: ports.clock.now(),
    });
    await foreground.follow(id, { signal: AbortSignal.timeout(MINUTE), onProgress() {} });
  } finally {
    await foreground.stop();
  }
  const stored = await ports.store.load(id);
  if (!stored || isUnderWay(stored.row.status))
    return 'the other side has asked for a pause; the message goes when that ends';
  const setback = setbackOf(channel, stored);
  await queries.transaction().execute((transaction) => noteStanding(transaction, route, setback, ports.clock.now()));
  await removeExecutions(workplace, [id]);
  return setback?.message;
}
