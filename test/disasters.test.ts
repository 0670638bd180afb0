import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, Masar } from './support/masar.ts';
import { startService } from './support/service.ts';

test('a backup made while serving comes back paused, with its files and credentials', async () => {
  let down = true;
  const api = await startService((_call, response) => {
    if (down) response.writeHead(503, { 'retry-after': '1' }).end();
    else return {};
  });
  const [old, fresh] = [Masar.forTest(), Masar.forTest()];
  await old.ok('credentials', 'add', 'archive', '--kind', 'bearer', '--host', api.url, '--set', 'token=kept-secret-1');
  await old.publish({
    name: 'Archive',
    triggers: [{ name: 'Scan', type: 'webhook', path: 'scans', auth: 'none' }],
    // Repeatable, since the backup may catch an attempt that has no result yet.
    steps: [
      {
        name: 'Store',
        type: 'http',
        method: 'POST',
        url: api.url,
        credential: 'archive',
        file: 'data',
        repeatable: true,
      },
    ],
  });
  await old.start();
  const { id } = (await old.post('scans', 'a scanned page', { 'content-type': 'application/pdf' })).body;
  await eventually(() => expect(api.calls).not.toEqual([]));
  const backup = join(old.folder, 'backup');
  expect(await old.ok('backup', backup)).toContain('1 file(s)');
  await old.stop('SIGKILL');
  down = false;

  expect((await fresh.cli('restore', backup)).stderr).toMatch(/key/);
  expect(readdirSync(fresh.data)).toEqual(['server.lock']);
  fresh.env.MASAR_KEY_FILE = join(old.data, 'key');
  await fresh.ok('restore', backup);
  expect((await fresh.cli('restore', backup)).stderr).toContain('already has a database');

  await fresh.start();
  expect((await fresh.post('scans', {})).status).toBe(503);
  expect(await fresh.json('executions', 'list')).toMatchObject([{ id, status: 'waiting', waitingFor: 'release' }]);
  const before = api.calls.length;
  expect(await fresh.ok('executions', 'release')).toContain('Released 1');
  await eventually(() => expect(api.calls).toHaveLength(before + 1));
  const key = api.calls[0].headers['idempotency-key'];
  expect(api.calls.at(-1)).toMatchObject({
    body: 'a scanned page',
    headers: { authorization: 'Bearer kept-secret-1', 'idempotency-key': key },
  });

  const [prefix] = readdirSync(join(backup, 'blobs'));
  writeFileSync(join(backup, 'blobs', prefix, readdirSync(join(backup, 'blobs', prefix))[0]), 'rotted');
  const third = Object.assign(Masar.forTest(), { env: fresh.env });
  expect((await third.cli('restore', backup)).stderr).toContain('is damaged');
});

test.runIf(process.platform === 'linux')('a full disk gives 503, and the server recovers by itself', async () => {
  let answer = () => {};
  const api = await startService(({ number }) =>
    number > 1 ? {} : new Promise((resolve) => (answer = () => resolve({}))),
  );
  const masar = Masar.forTest();
  await masar.publish({
    name: 'Orders',
    triggers: [{ name: 'Order', type: 'webhook', path: 'orders', auth: 'none' }],
    steps: ['invoice', 'notify'].map((name) => ({
      name,
      type: 'http',
      method: 'POST',
      url: `${api.url}/${name}`,
      json: {},
    })),
  });
  await masar.start();
  // To the process, a limit on the size of its files is a disk with no room.
  const allow = (bytes) => execFileSync('prlimit', ['--pid', String(masar.server.pid), `--fsize=${bytes}:`]);
  await masar.post('orders', { order: 1 });
  await eventually(() => expect(api.calls).toHaveLength(1));

  allow(0);
  answer();
  const refused = await masar.post('orders', { order: 2 });
  expect([refused.status, refused.headers.has('retry-after'), api.calls.length]).toEqual([503, true, 1]);
  const statusOf = async (path) => (await fetch(masar.url + path)).status;
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503]);

  allow('unlimited');
  expect(await statusOf('/readyz')).toBe(200);
  await eventually(async () => expect((await masar.post('orders', { order: 3 })).status).toBe(200));
  await eventually(() =>
    expect(api.calls.map(({ url }) => url).sort()).toEqual(['/invoice', '/invoice', '/notify', '/notify']),
  );
  expect((await masar.json('executions', 'list', '--search', '1')).length).toBe(1);
});
