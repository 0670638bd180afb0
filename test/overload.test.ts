import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../src/api/app.ts';
import { guardConnections } from '../src/api/connections.ts';
import { limits } from '../src/workflow/limits.ts';
import { useFlows } from './support/flows.ts';
import { eventually } from './support/masar.ts';
import { startService } from './support/service.ts';

const KB = 1024;
const masar = useFlows();

describe('calls under way', () => {
  /** A second door to the server, with so little memory for calls that one workflow has room for about 30. */
  async function narrowDoor(callsUnderWayBytes = 2048 * KB) {
    const usual = limits.callsUnderWayBytes;
    Object.assign(limits, { callsUnderWayBytes });
    const app = createApp(masar.server, { ...masar.settings, maxBody: 256 * KB });
    const url = await app.listen({ port: 0, host: '127.0.0.1' });
    Object.assign(limits, { callsUnderWayBytes: usual });
    onTestFinished(() => {
      app.server.closeAllConnections();
      return app.close();
    });
    const post = (path, body, headers) => fetch(`${url}/webhook/${path}`, { method: 'POST', body, headers });
    const begin = (path, headers) =>
      request(`${url}/webhook/${path}`, { method: 'POST', headers }).on('error', () => {});
    return { post, begin, statusOf: async (...call) => (await post(...call)).status };
  }

  const publish = (name, steps, trigger) =>
    masar.publish({ name, triggers: [{ name: 'In', type: 'webhook', path: name, auth: 'none', ...trigger }], steps });
  beforeAll(() => publish('quick', [{ name: 'Pass', type: 'no-op' }]));

  async function held(name) {
    let release = () => {};
    const released = new Promise((resolve) => {
      release = () => resolve({});
    });
    const service = await startService(() => released);
    await publish(name, [{ name: 'Send', type: 'http', url: service.url }], { respond: 'result' });
    return { calls: service.calls, release };
  }

  test("callers past a workflow's share hear 503, start nothing and are reported, while others get in", async () => {
    const [door, { calls, release }] = [await narrowDoor(), await held('crowded')];
    const replies = Array.from({ length: 36 }, () => door.post('crowded'));
    expect((await Promise.race(replies)).headers.get('retry-after')).toBe('5');
    await eventually(() => expect([...masar.server.monitor.refusals.values()]).toMatchObject([{ count: 4 }]));
    expect(await door.statusOf('quick')).toBe(200);
    release();
    expect((await Promise.all(replies)).filter(({ status }) => status === 503)).toHaveLength(4);
    expect(calls).toHaveLength(32);
    expect(masar.server.monitor.sightings(0)).toMatchObject([{ workflowId: 'crowded', kind: 'trigger' }]);
    expect(await door.statusOf('crowded')).toBe(200);
  });

  test('bodies count as they are once decompressed, and a large one is refused before it is sent', async () => {
    const [door, { calls, release }] = [await narrowDoor(), await held('large')];
    const packed = [gzipSync('x'.repeat(250 * KB)), { 'content-encoding': 'gzip' }];
    const taken = [];
    while (taken.length < 3) {
      taken.push(door.statusOf('large', ...packed));
      await eventually(() => expect(calls).toHaveLength(taken.length));
    }
    expect(await door.statusOf('large', ...packed)).toBe(503);
    taken.push(door.statusOf('large', 'x'.repeat(40 * KB)));
    await eventually(() => expect(calls).toHaveLength(4));
    const announced = door.begin('large', { 'content-length': 256 * KB });
    announced.flushHeaders();
    expect((await once(announced, 'response'))[0].statusCode).toBe(503);
    release();
    expect(await Promise.all(taken)).toEqual([200, 200, 200, 200]);
  });

  test('senders that stall hold only what they sent, until they hang up', async () => {
    const door = await narrowDoor();
    const stall = (bytes) => {
      const sending = door.begin('quick', { 'content-length': 256 * KB });
      sending.write('x'.repeat(bytes));
      return sending;
    };
    const large = 'x'.repeat(250 * KB);
    const stalled = Array.from({ length: 20 }, () => stall(1));
    expect(await door.statusOf('quick', large)).toBe(200);
    await eventually(async () => {
      stalled.push(stall(100 * KB));
      expect(await door.statusOf('quick', large)).toBe(503);
    });
    expect(await door.statusOf('quick', 'small')).toBe(200);
    for (const sending of stalled) sending.destroy();
    await eventually(async () => expect(await door.statusOf('quick', large)).toBe(200));
    expect(masar.log).not.toContain('a request failed');
  });

  test('an answer counts until it has been read', async () => {
    const door = await narrowDoor();
    const report = { name: 'Report', type: 'respond', body: '{{ $json.body.repeat(2 ** 24) }}' };
    await publish('report', [report]);
    const [unread] = await once(door.begin('report', { 'content-type': 'text/plain' }).end('x'), 'response');
    expect([await door.statusOf('report'), await door.statusOf('quick')]).toEqual([503, 200]);
    await unread.toArray();
    await eventually(async () => expect(await door.statusOf('report')).not.toBe(503));
  });
});

describe('connections', () => {
  const GET = 'GET / HTTP/1.1\r\nhost: x\r\n\r\n';

  test('those that wait to be accepted go ahead of the next commit', async () => {
    let accepted = 0;
    masar.app.server.on('connection', () => accepted++);
    // However slow the machine, the time for giving way does not run out.
    const frozen = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
    const clients = Array.from({ length: 20 }, () => connect(masar.app.server.address().port, '127.0.0.1'));
    await once(masar.app.server, 'connection');
    await new Promise(masar.server.engine.ports.clock.soon);
    frozen.mockRestore();
    expect(accepted).toBe(20);
    for (const client of clients) client.destroy();
  });

  async function guarded(settings) {
    const server = createServer();
    guardConnections(server, settings);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    /** Gives the server's end of a new connection, and its response if the text holds a whole head. */
    return async (text) => {
      const arrived = once(server, text.includes('\r\n\r\n') ? 'request' : 'connection');
      const client = connect(server.address().port, '127.0.0.1').on('error', () => {});
      onTestFinished(() => void client.destroy());
      client.write(text);
      const [first, response] = await arrived;
      return { socket: first.socket ?? first, response };
    };
  }

  test('a new one closes the one that has stalled longest, and never one that is owed an answer', async () => {
    const open = await guarded({ most: 3, silenceMs: 600_000 });
    const all = [await open(GET), await open('GET / HT'), await open(''), await open(GET)];
    const closed = () => all.map(({ socket }) => socket.destroyed);
    expect(closed()).toEqual([false, true, false, false]);
    all.push(await open(GET));
    all.push(await open(''));
    expect(closed()).toEqual([false, true, true, false, false, true]);
  });

  test("silence ends one, unless it is the server's own", async () => {
    const open = await guarded({ most: 10, silenceMs: 200 });
    const [owed, unread] = [await open(GET), await open(GET)];
    unread.response.write(Buffer.alloc(2 ** 25));
    const stalled = [unread, await open(''), await open('POST / HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n\r\n{')];
    await eventually(() => expect(stalled.map(({ socket }) => socket.destroyed)).toEqual([true, true, true]));
    expect(owed.socket.destroyed).toBe(false);
  });
});
