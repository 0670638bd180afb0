import { setTimeout as sleep } from 'node:timers/promises';
import { residentMegabytes } from '../../processes.mjs';
import { spelled, until } from './timing.mjs';

const EVERY_MS = 5000;

const scheduled = (number) => ({
  id: `tick-${number}`,
  name: `Tick ${number}`,
  settings: { timezone: 'Asia/Riyadh' },
  triggers: [{ name: 'Tick', type: 'schedule', cron: `*/${EVERY_MS / 1000} * * * * *` }],
  steps: [{ name: 'Note', type: 'set', fields: { at: '{{ $json.time }}' } }],
});

export async function schedules(sites, note) {
  const site = await sites.get('schedules');
  await site.admit();
  for (const count of [100, 1000]) {
    await site.growTo(count, scheduled);
    await site.start();
    const caughtUp = async () => {
      const slot = Math.min(...(await site.all('/triggers')).map(({ dueAt }) => Date.parse(dueAt)));
      return slot > Date.now() && slot;
    };
    const slot = await until('the missed slots have been made up for', caughtUp, 250);
    await sleep(slot + count / 2 - Date.now());
    const fired = async () => {
      const ended = await site.all('/executions', { status: 'succeeded', from: new Date(slot).toISOString() });
      // The newest come first, so each workflow is left with its oldest.
      const ends = new Map(ended.map(({ workflowId, endedAt }) => [workflowId, Date.parse(endedAt)]));
      return ends.size === count && Math.max(...ends.values());
    };
    const lastAt = await until('all have fired', fired, 500);
    note(`the last of ${spelled(count)} due at one second has ended after`, lastAt - slot, 'ms');
    note(`memory with ${spelled(count)}, just after that`, await residentMegabytes(site.server), 'MB');
    await site.processes.stop();
  }
}
