import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { eventually, Masar } from './support/masar.ts';
import { startService } from './support/service.ts';

function orders(api, trigger = {}, invoice = {}) {
  return {
    name: 'Orders',
    triggers: [{ name: 'Order', type: 'webhook', path: 'orders', auth: 'none', respond: 'result', ...trigger }],
    steps: [
      {
        name: 'Invoice',
        type: 'http',
        method: 'POST',
        url: `${api.url}/invoices`,
        json: '{{ $json.body }}',
        ...invoice,
      },
      { name: 'Notify', type: 'http', method: 'POST', url: `${api.url}/notify`, json: '{{ $json }}' },
    ],
  };
}

async function serving(workflow, ...args) {
  const masar = Masar.forTest();
  await masar.publish(workflow);
  await masar.start(...args);
  return masar;
}

/** Echoes the body, unless it names a path to refuse or to drop. */
const obedient = ({ url, body }, response) => {
  const order = JSON.parse(body);
  if (order.drop === url) return void response.destroy();
  if (order.refuse === url) response.statusCode = 400;
  return order;
};

test('a caller hears the result, 500 when nothing changed, and 202 when something may have', async () => {
  const api = await startService(obedient);
  const masar = await serving(orders(api));
  expect(await masar.post('orders', { id: 1 })).toMatchObject({ status: 200, body: { id: 1 } });
  expect(await masar.post('orders', { refuse: '/invoices' })).toMatchObject({ status: 500 });
  expect(await masar.post('orders', { refuse: '/notify' })).toMatchObject({
    status: 202,
    body: { id: expect.any(String), status: 'failed' },
  });
  expect(await masar.post('orders', { drop: '/invoices' })).toMatchObject({
    status: 202,
    body: { status: 'in-doubt' },
  });
  expect(new Set(api.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(api.calls.length);

  const metrics = await (await fetch(`${masar.url}/metrics`)).text();
  expect(metrics).toContain('masar_dead_letters 3');
  expect(metrics).toContain('masar_executions_total{workflow="orders",status="failed"} 2');
  expect(masar.log).toMatch(/"owner":".+"status":"in-doubt"/);
});

test('--limit counts the executions of every status together', async () => {
  const masar = await serving(orders(await startService(obedient)));
  await masar.post('orders', { refuse: '/invoices' });
  const newest = (await masar.post('orders', { drop: '/invoices' })).body.id;
  const dismissed = await masar.json(
    'executions',
    'dismiss',
    '--workflow',
    'orders',
    '--limit',
    '1',
    '--reason',
    'test',
  );
  expect(dismissed).toMatchObject([{ id: newest }]);
});

test('bad bodies start nothing: 422 for malformed JSON, and 413 before a large one has been sent', async () => {
  const masar = await serving(orders(await startService()));
  expect(await masar.post('orders', '{"id":')).toMatchObject({
    status: 422,
    body: { message: expect.stringContaining('JSON') },
  });
  expect((await masar.post('orders', '['.repeat(5000) + ']'.repeat(5000))).status).toBe(422);
  const large = request(`${masar.url}/webhook/orders`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'content-length': 16 * 2 ** 20 + 1 },
  });
  large.on('error', () => {}).write('{');
  const [refusal] = await once(large, 'response');
  // A sender that is still writing would lose an answer that closed the connection.
  expect([refusal.statusCode, refusal.headers.connection]).toEqual([413, 'keep-alive']);
  expect(await masar.json('executions', 'list')).toEqual([]);
  await eventually(() => expect(large.socket.destroyed).toBe(true), 20_000);

  await masar.stop();
  await masar.start('--max-body', '1KB');
  expect([
    (await masar.post('orders', ['x'.repeat(1000)])).status,
    (await masar.post('orders', ['x'.repeat(1030)])).status,
  ]).toEqual([200, 413]);
});

test('event ids come from the trigger or a header, and outlive a restart', async () => {
  const api = await startService(obedient);
  const masar = await serving(orders(api, { eventId: '{{ $json.body.order }}' }));
  const events = [
    [{ order: 1 }],
    ...['Idempotency-Key', 'webhook-id', 'svix-id', 'X-GitHub-Delivery', 'X-Shopify-Webhook-Id'].map((name) => [
      { name },
      { [name]: name },
    ]),
  ];
  const deliver = () =>
    Promise.all(events.map(async ([body, headers]) => (await masar.post('orders', body, headers)).body));
  const [answers, twins] = await Promise.all([deliver(), deliver()]);
  await masar.stop('SIGKILL');
  await masar.start();
  expect([twins, await deliver(), api.callsTo('/invoices').length]).toEqual([answers, answers, 6]);

  expect(await masar.post('orders', { order: 1, amount: 2 })).toMatchObject({
    status: 202,
    body: { status: 'failed' },
  });
  expect(await masar.json('executions', 'list', '--dead-letters')).toMatchObject([
    { error: { code: 'event-id-reused' } },
  ]);
});

test('a running server picks up what commands do: settle, replay on a mended version, cancel and unpublish', async () => {
  let hanging = false;
  const api = await startService((call, response) =>
    hanging ? void response.writeHead(503).end() : obedient(call, response),
  );
  const masar = await serving(orders(api));
  const statusOf = async (id) => (await masar.json('executions', 'list', id))[0].status;

  const doubt = (await masar.post('orders', { drop: '/invoices' })).body.id;
  expect(await masar.ok('executions', 'show', doubt)).toMatch(/In doubt: .*"Invoice".*\n.*drop/);
  await masar.ok('executions', 'settle', doubt, '--reply', '{"invoice": "INV-1"}');
  await eventually(() => expect(api.callsTo('/notify')[0].body).toBe('{"invoice":"INV-1"}'));

  const failed = (await masar.post('orders', { refuse: '/invoices' })).body.id;
  await masar.publish(orders(api, { respond: 'immediately' }, { url: `${api.url}/mended` }));
  await masar.ok('executions', 'replay', '--status', 'failed', '--newest');
  await eventually(async () => expect(await statusOf(failed)).toBe('succeeded'));

  const again = (await masar.post('orders', { drop: '/mended' })).body.id;
  await eventually(() => masar.ok('executions', 'settle', again, '--resend', '--always'));
  expect(await masar.ok('export', 'orders')).toContain('repeatable: true');

  hanging = true;
  const waiting = (await masar.post('orders', {})).body.id;
  await masar.ok('executions', 'cancel', waiting);
  await eventually(async () => expect(await statusOf(waiting)).toBe('canceled'));
  await masar.ok('unpublish', 'orders');
  await eventually(async () => expect((await masar.post('orders', {})).status).toBe(404));
});

test('shutdown waits for the send in flight, so the next start has nothing to doubt', async () => {
  const held = [];
  const api = await startService(({ url }, response) => (url === '/invoices' ? void held.push(response) : {}));
  const masar = await serving(orders(api));
  const caller = masar.post('orders', {});
  await eventually(() => expect(held).toHaveLength(1));
  const exited = masar.stop();
  await eventually(async () => expect((await fetch(`${masar.url}/readyz`)).status).toBe(503));
  const refused = await masar.post('orders', {});
  expect([refused.status, refused.headers.has('retry-after')]).toEqual([503, true]);
  held[0].end();
  expect([await exited, (await caller).status, api.calls.length]).toEqual([0, 202, 1]);

  await masar.start();
  await eventually(async () => expect(await masar.json('executions', 'list')).toMatchObject([{ status: 'succeeded' }]));
  expect(api.calls.map(({ url }) => url)).toEqual(['/invoices', '/notify']);
});

test('a second server on the same folder refuses to start', async () => {
  const masar = await serving(orders(await startService()));
  expect(await masar.cli('start', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });
  expect((await masar.post('orders', {})).status).toBe(200);
});

test('secret headers are encrypted on disk and masked when shown, yet a recovered execution still has them', async () => {
  const secret = 'planted-secret-4711';
  const api = await startService(({ number }) => (number === 1 ? undefined : {}));
  const masar = await serving(
    orders(api, { respond: 'immediately' }, { method: 'PUT', json: { token: '{{ $json.headers.authorization }}' } }),
  );
  const { id } = (await masar.post('orders', {}, { authorization: `Bearer ${secret}` })).body;
  await eventually(() => expect(api.calls).toHaveLength(1));
  await masar.stop('SIGKILL');
  await masar.start();
  await eventually(() => expect(api.calls[1].body).toContain(secret));

  const files = readdirSync(masar.data).filter((name) => statSync(`${masar.data}/${name}`).isFile());
  const seen = [
    ...files.map((name) => readFileSync(`${masar.data}/${name}`, 'latin1')),
    masar.log,
    await masar.ok('executions', 'show', id, '--json'),
  ];
  expect(seen.filter((text) => text.includes(secret))).toEqual([]);

  await masar.stop();
  renameSync(`${masar.data}/key`, `${masar.folder}/key`);
  expect(await masar.cli('start', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('key is missing'),
  });
  masar.env.MASAR_KEY = 'another';
  expect(await masar.cli('start', '--port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not the one'),
  });
});
