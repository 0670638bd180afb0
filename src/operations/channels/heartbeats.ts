import type { Workplace } from '../workplace.ts';
import type { Channel } from './channels.ts';
import { heartbeatEvery } from './kinds.ts';
import { post } from './outbox.ts';

export async function postHeartbeats(workplace: Workplace, channels: Channel[]): Promise<void> {
  const now = workplace.ports.clock.now();
  for (const { name, every, dueAt } of channels.filter(({ kind, dueAt }) => kind === 'heartbeat' && dueAt <= now)) {
    const everyMs = heartbeatEvery.parse(every);
    await workplace.queries.transaction().execute(async (transaction) => {
      const due = transaction.updateTable('channels').where((row) => row.and({ name, due_at: dueAt }));
      const next = now - dueAt < everyMs ? dueAt + everyMs : now + everyMs;
      if (!(await due.set({ due_at: next }).returning('name').executeTakeFirst())) return;
      // One that has not got through is tried again instead.
      const waiting = transaction.updateTable('notices').set({ due_at: now }).where('channel', '=', name);
      if (!(await waiting.returning('id').executeTakeFirst()))
        await post(
          workplace,
          transaction,
          { channel: name, address: '' },
          { type: 'heartbeat', subject: '', text: '' },
        );
    });
  }
}
