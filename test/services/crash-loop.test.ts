// An execution that really runs the real server out of memory, with something that starts the server again each time.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const hoarder = (url) => `import { workflow } from 'masar';
export default workflow(
  { name: 'hoarder', owner: 'ops@example.com', triggers: [{ type: 'webhook', path: 'hoarder', auth: 'none' }] },
  async ({ step }) => {
    await step.http('Before', { method: 'POST', url: '${url}/before' });
    await step.sleep('Pause', '1s');
    for (const kept = []; !process.env.IS_MENDED; ) kept.push(new Array(100_000).fill(0.5));
    await step.http('After', { method: 'POST', url: '${url}/after' });
  },
);`;

test('an execution that kills the server becomes a dead letter, and those beside it do not', async () => {
  const masar = Masar.forTest();
  let lives = 0;
  // The bystanders get no reply, and so do not get on, until they are under suspicion.
  const service = await startService(({ url }) => (url === '/slow' && lives < 2 ? undefined : {}));
  const flows = join(masar.folder, 'flows');
  mkdirSync(flows);
  masar.write(hoarder(service.url), 'flows/hoarder.ts');
  await masar.publish({
    name: 'bystander',
    triggers: [{ name: 'Call', type: 'webhook', path: 'bystander', auth: 'none' }],
    steps: [{ name: 'Read', type: 'http', url: `${service.url}/slow`, timeout: '5m' }],
  });
  masar.env.NODE_OPTIONS = '--max-old-space-size=150';
  await masar.start('--workflows', flows);
  for (let count = 0; count < 5; count++) await masar.post('bystander', {});
  await masar.post('hoarder', {});

  for (; !masar.log.includes('the server died each time'); await sleep(100)) {
    if (masar.server.exitCode === null && masar.server.signalCode === null) continue;
    expect(++lives).toBeLessThan(12);
    await masar.start('--workflows', flows).catch(() => {});
  }
  expect(masar.log).toContain('heap out of memory');
  const listed = (status) => masar.json('executions', 'list', '--status', status);
  await eventually(async () => expect(await listed('succeeded')).toHaveLength(5));
  const failed = await listed('failed');
  expect(failed).toMatchObject([{ deadLetter: true, error: { code: 'crash-loop' } }]);

  await masar.stop();
  masar.env.IS_MENDED = 'yes';
  await masar.start('--workflows', flows);
  await masar.ok('executions', 'replay', failed[0].id);
  await eventually(async () => expect(await listed('succeeded')).toHaveLength(6));
  expect(['/before', '/after'].map((path) => service.callsTo(path).length)).toEqual([1, 1]);
}, 400_000);
