import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { cluster, post, webhook } from './nodes.ts';

const TIME = 90_000;
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

/** Two nodes that each take events and run them, started together on an empty database. */
async function pair(...workflows) {
  const { admin, node } = cluster();
  const nodes = await Promise.all([node('all'), node('all')]);
  await admin.publish(...workflows, webhook('ready', []));
  for (const each of nodes) await eventually(async () => expect((await each.post('ready', {})).status).toBe(200));
  return { admin, nodes, send: (path, index, body = { index }) => nodes[index % 2].post(path, body) };
}

test(
  'a caller at one node hears what a worker did, text and order of keys intact',
  async () => {
    const { admin, node } = cluster();
    const echo = { name: 'Echo', type: 'set', keep: false, json: '{{ $json.body }}' };
    await admin.publish(
      webhook('result', [echo], { respond: 'result', eventId: '{{ $json.body.z }}' }),
      webhook('early', [
        { name: 'Answer', type: 'respond', json: { early: true } },
        { name: 'Wait', type: 'wait', for: '1d' },
      ]),
      webhook('failing', [{ name: 'Stop', type: 'stop', message: 'no\0' }], { respond: 'result' }),
    );
    const [intake, worker] = await Promise.all([node('intake'), node('worker')]);
    const body = { z: 'a\0b \ud800 \uffff0041 مسار', a: 1 };
    for (const _delivery of [1, 2])
      expect(JSON.stringify((await intake.post('result', body)).body)).toBe(JSON.stringify(body));
    expect(await admin.json('executions', 'list', '--search', 'مسار')).toHaveLength(1);
    expect(await intake.post('early', {})).toMatchObject({ status: 200, body: { early: true } });
    expect((await intake.post('failing', {})).status).toBe(500);
    expect((await worker.post('result', body)).status).toBe(404);

    const stranger = Object.assign(Masar.forTest(), { env: { ...admin.env, MASAR_BLOBS: undefined } });
    await expect(stranger.start()).rejects.toThrow('the same --blobs');
  },
  TIME,
);

test(
  'what a worker has no room for goes to the others, and a newcomer passes the backlog',
  async () => {
    const { admin, node } = cluster();
    const held = [];
    let holding = true;
    const api = await startService(() => (holding ? new Promise((answer) => held.push(answer)) : {}));
    await admin.publish(...['many', 'one'].map((name) => webhook(name, [post('Send', `${api.url}/${name}`)])));
    const intake = await node('intake');
    await times(60, (index) => intake.post('many', { index }));
    await Promise.all([node('worker', '--concurrency', '3'), node('worker', '--concurrency', '4')]);
    await eventually(() => expect(held).toHaveLength(7));

    await intake.post('one', {});
    await eventually(() => {
      held.shift()?.({});
      expect(api.callsTo('/one')).toHaveLength(1);
    });
    expect(api.calls.length).toBeLessThan(40);
    holding = false;
    for (const answer of held) answer({});
    await eventually(async () =>
      expect(await admin.json('executions', 'list', '--status', 'succeeded')).toHaveLength(61),
    );
    expect(api.calls).toHaveLength(61);
  },
  TIME,
);

test(
  'rate limits and concurrency keys hold across nodes',
  async () => {
    const [busy, most] = [{}, {}];
    const counting = () =>
      startService(async ({ url }) => {
        busy[url] = (busy[url] ?? 0) + 1;
        most[url] = Math.max(most[url] ?? 0, busy[url]);
        await sleep(30);
        busy[url]--;
        return {};
      });
    const [narrow, slow, open] = await times(3, counting);
    const rateLimits = [
      { origin: narrow.url, atOnce: 2 },
      { origin: slow.url, rate: '10/s' },
    ];
    const { send } = await pair(
      webhook('narrow', [post('Send', `${narrow.url}/narrow`)], { settings: { rateLimits } }),
      webhook('slow', [post('Send', `${slow.url}/slow`)]),
      webhook('serial', [post('Send', `${open.url}/serial`)], {
        settings: { concurrency: { key: '{{ $json.body.customer }}' } },
      }),
    );
    const began = Date.now();
    await times(30, (index) =>
      Promise.all([send('narrow', index), send('slow', index), send('serial', index, { customer: 7 })]),
    );
    await eventually(() => expect([narrow, slow, open].map(({ calls }) => calls.length)).toEqual([30, 30, 30]));
    expect([most['/narrow'], most['/serial']]).toEqual([2, 1]);
    // With a limit of its own on each node, all would be sent after one second.
    expect(slow.calls.at(-1).at - began).toBeGreaterThanOrEqual(2000);
  },
  TIME,
);

test(
  'a breaker that opens at one node holds the work of the other, and its closing lets that go',
  async () => {
    let down = true;
    const api = await startService(
      (_call, response) => Object.assign(response, { statusCode: down ? 503 : 200 }) && {},
    );
    const { admin, nodes } = await pair(webhook('orders', [post('Send', api.url)]));
    await times(3, (index) => nodes[0].post('orders', { index }));
    await eventually(() => expect(nodes[1].log).toContain('keeps failing'));
    await times(20, (index) => nodes[1].post('orders', { held: index }));
    await eventually(async () =>
      expect(await admin.json('executions', 'list', '--status', 'waiting')).toHaveLength(23),
    );
    expect(api.calls.filter(({ body }) => body.includes('held')).length).toBeLessThan(5);
    down = false;
    await eventually(async () =>
      expect(await admin.json('executions', 'list', '--status', 'succeeded', '--workflow', 'orders')).toHaveLength(23),
    );
  },
  TIME,
);

test(
  'the live view at one node shows what happens at the other',
  async () => {
    const { admin, nodes } = await pair(webhook('orders', [{ name: 'Nothing', type: 'no-op' }]));
    await admin.ok('users', 'invite', 'viewer@example.com', '--role', 'viewer');
    const authorization = `Bearer ${(await admin.ok('tokens', 'create', 'live')).trim()}`;
    const stream = await fetch(`${nodes[0].url}/api/v1/events`, { headers: { authorization } });
    const { id } = (await nodes[1].post('orders', {})).body;
    let heard = '';
    for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
      heard += text;
      if (heard.includes(id)) break;
    }
    expect(heard).toContain(id);
  },
  TIME,
);

test(
  'upserts of one new key into a sheet, at two nodes, add one row',
  async () => {
    const values = [['id', 'n']];
    const sheets = await startService(async ({ method, url, body }) => {
      const read = structuredClone(values);
      if (url.includes(':append')) values.push(...JSON.parse(body).values);
      // Long enough for the others to read too, if they could.
      return method === 'GET' ? sleep(100, { values: read }) : {};
    });
    const { admin, send } = await pair();
    const written = { tokenUrl: sheets.url, clientId: 'a', accessToken: 'secret-token', baseUrl: sheets.url };
    const settings = Object.entries(written).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
    await admin.ok('credentials', 'add', 'google', '--kind', 'oauth2', ...settings);
    const place = { credential: 'google', spreadsheet: 's1', sheet: 'Guests', match: 'id' };
    const upsert = {
      name: 'Keep',
      type: 'google-sheets.upsert',
      ...place,
      values: { id: 7, n: '{{ $json.body.index }}' },
    };
    await admin.publish(webhook('guest', [upsert], { respond: 'result' }));
    await times(8, (index) => eventually(async () => expect((await send('guest', index)).status).toBe(200)));
    expect(values).toEqual([
      ['id', 'n'],
      [7, expect.any(Number)],
    ]);
  },
  TIME,
);
