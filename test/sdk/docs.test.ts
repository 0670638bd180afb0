// Runs every example of docs/sdk.md, with its hosts turned into one on loopback.

import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { startMasar, workflow } from '../../src/index.ts';
import { eventually, Masar } from '../support/masar.ts';
import { freePort } from '../support/servers.ts';
import { startService } from '../support/service.ts';

const blocks = [...readFileSync('docs/sdk.md', 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)];
const files = blocks.filter(([, language]) => language !== 'sh').map(([, , text]) => [text.split(/\s/)[1], text]);
const [check, run, start, signal, ...untried] = blocks.flatMap(([, language, text]) =>
  language === 'sh' ? text.trim().split('\n') : [],
);

async function writeExamples() {
  const masar = Masar.forTest();
  const service = await startService(({ url, body }, response) => {
    if (url === '/parcels' || body.includes('"cents":13')) response.statusCode = url === '/parcels' ? 400 : 402;
    return { id: url.slice(1, 4), count: url.length };
  });
  for (const folder of ['flows', 'bin', 'node_modules']) mkdirSync(join(masar.folder, folder));
  symlinkSync(resolve('dist/cli/main.js'), join(masar.folder, 'bin/masar'));
  symlinkSync(resolve('.'), join(masar.folder, 'node_modules/masar'));
  for (const [name, text] of files) masar.write(text.replaceAll(/https:\/\/\w+\.example\.com/g, service.url), name);
  const env = { ...process.env, PATH: `${masar.folder}/bin:${process.env.PATH}`, MASAR_DATA: masar.data };
  const shell = (line, more) => promisify(exec)(line, { cwd: masar.folder, env: { ...env, ...more } });
  const sent = () => service.calls.splice(0).map(({ method, url }) => `${method} ${url}`);
  return { masar, service, shell, sent };
}

it('has a test here for each example', () => {
  expect(files.map(([name]) => name.replace('flows/', '')).join(' ')).toBe(
    'order.ts charge.ts report.ts refund.ts checkout.ts sms.ts welcome.yaml server.ts',
  );
  expect(untried).toEqual([]);
});

it('checks, runs and serves the workflows', async () => {
  const { masar, service, shell, sent } = await writeExamples();
  expect((await shell(check)).stdout).toContain('flows/order.ts: runnable');
  expect(JSON.parse((await shell(run)).stdout)).toEqual([{ invoice: 'inv' }]);
  expect(service.calls.splice(0)).toMatchObject([{ body: '{"order":"A-1","cents":1250}' }]);

  for (const name of ['payments', 'texts']) {
    masar.env.TOKEN = `secret-of-${name}`;
    await masar.ok('credentials', 'add', name, '--kind', 'bearer', '--from-env', 'token=TOKEN', '--host', 'a.example');
  }
  // A drawn workflow calls whichever the request names.
  const called = { name: 'Call', type: 'sub-workflow', workflow: '{{ $json.call }}' };
  const hook = { name: 'In', type: 'webhook', path: 'call', auth: 'none', items: '{{ $json.body }}' };
  masar.write({ name: 'Caller', triggers: [hook], steps: [called] }, 'flows/caller.json');
  await masar.start(
    ...start
      .replace(/(?<= )flows/, join(masar.folder, 'flows'))
      .split(' ')
      .slice(2),
  );
  const awaitCalls = async (count) => {
    await eventually(() => expect(service.calls).toHaveLength(count));
    return service.calls.at(-1);
  };

  await masar.post('call', { call: 'stock-report' });
  expect((await awaitCalls(3)).body).toMatch(/count\s+4\s+5/);
  expect(sent().at(-1)).toBe('PUT /stock.csv');

  await masar.post('call', { call: 'checkout', order: 'A', cents: 5 });
  await awaitCalls(6);
  expect(service.calls[1].headers).toMatchObject({ authorization: 'Bearer secret-of-payments' });
  expect(sent().join()).toBe(
    'PUT /reservations/A,POST /charges,GET /screen/cha,POST /parcels,PUT /refunds/cha,DELETE /reservations/A',
  );
  await masar.post('call', { call: 'checkout', order: 'B', cents: 13 });
  await awaitCalls(3);
  expect(sent().at(-1)).toBe('DELETE /reservations/B');

  await masar.post('welcome', { phone: '+1' });
  expect((await awaitCalls(1)).body).toBe('{"to":"+1","text":"Welcome aboard"}');
  sent();

  await masar.post('call', { call: 'refund', order: 'A' });
  const [, ID] = /signal\/([^.]+)/.exec((await awaitCalls(1)).body);
  await shell(signal, { ID });
  const { text: link } = JSON.parse((await awaitCalls(2)).body);
  await fetch(link, { method: 'POST', body: new URLSearchParams({ _decision: 'approved' }) });
  await eventually(async () => {
    const { dueAt, waitingFor } = await masar.json('executions', 'show', ID);
    expect([waitingFor, Math.round((Date.parse(dueAt) - Date.now()) / 3_600_000)]).toEqual(['timer', 48]);
  });
});

it('runs inside a server of its own, which then ends by itself', async () => {
  const { masar, sent } = await writeExamples();
  const port = await freePort();
  const options = { absWorkingDir: masar.folder, bundle: true, packages: 'external', format: 'esm', platform: 'node' };
  await build({ ...options, entryPoints: ['server.ts'], outfile: 'server.mjs' });
  const server = spawn(process.execPath, ['server.mjs'], { cwd: masar.folder, env: { ...process.env, PORT: port } });
  onTestFinished(() => server.kill('SIGKILL'));

  masar.url = `http://127.0.0.1:${port}`;
  const page = async () => (await fetch(masar.url)).text();
  expect([await eventually(page), await page()]).toEqual(['inv', 'inv']);
  expect((await masar.post('orders', { id: 'A-3', amount: 1 })).body).toEqual({ invoice: 'inv' });
  expect(sent()).toHaveLength(2);
  server.kill('SIGTERM');
  expect(await once(server, 'exit')).toEqual([0, null]);
});

it('takes a signal after a restart of the program, and does not start with a mistake', async () => {
  const { data } = Masar.forTest();
  const waiting = workflow({ name: 'Waiting' }, ({ step }) => step.signal('Go'));
  const options = { data, log: { write() {} }, workflows: [waiting] };
  const open = workflow({ name: 'Open', triggers: [{ type: 'webhook', path: 'open' }] }, async () => {});
  await expect(startMasar({ ...options, workflows: [open] })).rejects.toThrow('Open: step "webhook", field auth');

  const first = await startMasar(options);
  const id = await first.start(waiting, {}, { eventId: 'one' });
  await first.stop();
  const second = await startMasar(options);
  onTestFinished(() => second.stop());
  await second.signal(id, 'Go', { went: true });
  expect(await second.run(waiting, {}, { eventId: 'one' })).toEqual({
    id,
    status: 'succeeded',
    output: { went: true },
  });
});
