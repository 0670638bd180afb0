import { hash, randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { useInstallation } from '../support/in-process.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const masar = useInstallation();
const http = (options) => ({ type: 'http', retry: 'none', ...options });
const run = (options, event) => masar.runSteps([http(options)], event);
const runEach = (rows, options) => masar.runSteps([{ type: 'split-out', field: 'rows' }, http(options)], { rows });
const replying = (status, headers, body) => (_call, response) => void response.writeHead(status, headers).end(body);
const queryOf = ({ url }) => Object.fromEntries(new URL(url, 'http://service').searchParams);
const JSON_TYPE = { 'content-type': 'application/json' };

describe('the request', () => {
  async function sent(options, event) {
    const service = await startService();
    const { error } = await run({ method: 'POST', url: `${service.url}/?kept=a+b`, ...options }, event);
    expect(error).toBeUndefined();
    return service.calls[0];
  }

  test.each([
    [{ query: { q: 'a&b=ج', none: null, in: { a: 1 } } }, 'q=a%26b%3D%D8%AC&none=&in%5Ba%5D=1'],
    [{ query: { id: [1, 2] } }, 'id=1&id=2'],
    [{ query: { id: [1, 2] }, queryArrays: 'indices' }, 'id%5B0%5D=1&id%5B1%5D=2'],
    [{ query: '{"id": [1, 2]}', queryArrays: 'comma' }, 'id=1%2C2'],
  ])('query %j', async (options, query) => {
    expect((await sent(options)).url).toBe(`/?kept=a+b&${query}`);
  });

  test.each([
    [{ json: { note: '{{ $json.text }}' } }, 'application/json', '{"note":"say \\"a&b\\""}'],
    [{ jsonText: '{"id": 12345678901234567890}' }, 'application/json', '{"id": 12345678901234567890}'],
    [{ jsonFields: [{ name: 'a.b[0]', value: 1 }] }, 'application/json', '{"a":{"b":[1]}}'],
    [{ form: { note: '{{ $json.text }}' } }, 'application/x-www-form-urlencoded', 'note=say%20%22a%26b%22'],
    [{ body: '<a>مسار</a>', contentType: 'text/xml' }, 'text/xml', '<a>مسار</a>'],
  ])('body %j', async (options, type, body) => {
    expect(await sent(options, { text: 'say "a&b"' })).toMatchObject({ body, headers: { 'content-type': type } });
  });

  test('headers that belong to another request, or have no value, are left out', async () => {
    const { headers } = await sent({ headers: { 'X-Id': 7, 'X-None': null, 'Content-Length': 99 }, body: 'ab' });
    expect(headers).toMatchObject({ 'x-id': '7', 'content-length': '2', 'idempotency-key': expect.any(String) });
    expect(headers).not.toHaveProperty('x-none');
  });

  test.each([
    [{ headers: { 'x-note': '{{ $json.text }}' } }, 'headers.x-note', 'line break'],
    [{ jsonText: '{"a": {{ $json.text }}}' }, 'jsonText', 'not valid JSON'],
    [{ file: 'scan' }, 'file', 'no file named "scan"'],
    [{ url: '{{ $json.text }}' }, 'url', 'is not a URL'],
    [{ idempotencyKey: '{{ $json.absent }}' }, 'idempotencyKey', 'no value'],
  ])('%j is refused unsent', async (options, field, message) => {
    const service = await startService();
    const { error } = await run({ method: 'POST', url: service.url, ...options }, { text: 'a\r\nb: c' });
    expect(error).toMatchObject({ field, message: expect.stringContaining(message) });
    expect(service.calls).toEqual([]);
  });
});

describe('the reply', () => {
  const packed = (encoding) => ({ ...JSON_TYPE, 'content-encoding': encoding });

  test.each([
    ['a list', JSON_TYPE, '[{"a":1},2]', [{ a: 1 }, { data: 2 }]],
    ['a byte-order mark', { 'content-type': 'application/ld+json' }, '\uFEFF{"a":1}', [{ a: 1 }]],
    ['nothing', JSON_TYPE, '', [{}]],
    ['Arabic text', { 'content-type': 'text/csv; charset=windows-1256' }, Buffer.from([0xe3, 0xd3]), [{ data: 'مس' }]],
    ['gzip', packed('gzip'), gzipSync('{"a":1}'), [{ a: 1 }]],
    ['deflate', packed('deflate'), deflateSync('{"a":1}'), [{ a: 1 }]],
    ['br', packed('br'), brotliCompressSync('{"a":1}'), [{ a: 1 }]],
  ])('%s', async (_name, headers, body, items) => {
    const { url } = await startService(replying(200, headers, body));
    expect((await run({ url })).items).toEqual(items);
  });

  test.each([
    [200, JSON_TYPE, '{"a":', 'should be JSON but is not'],
    [200, packed('gzip'), '{"a":1}', 'claims to be compressed'],
    [422, JSON_TYPE, '{"why":"no amount"}', '422 Unprocessable Entity: {"why":"no amount"}'],
  ])('%d %j %s fails', async (status, headers, body, message) => {
    const { url } = await startService(replying(status, headers, body));
    expect((await run({ url })).error.message).toContain(message);
  });

  test('in full, whatever its status', async () => {
    const { url } = await startService(replying(404, { ...JSON_TYPE, 'x-trace': 't1' }, '{"gone":true}'));
    expect((await run({ url, acceptAnyStatus: true, reply: { full: true } })).items).toMatchObject([
      { statusCode: 404, statusMessage: 'Not Found', headers: { 'x-trace': 't1' }, body: { gone: true } },
    ]);
  });
});

describe('files', () => {
  test('one that is downloaded goes into a multipart body with its name and type', async () => {
    const about = {
      'content-type': 'image/png',
      'content-disposition': "attachment; filename*=UTF-8''..%2F%D8%AC.png",
    };
    const [source, target] = [await startService(replying(200, about, 'pixels')), await startService()];
    const multipart = [
      { name: 'note', value: 'a\r\nb' },
      { name: 'scan', file: 'data' },
    ];
    await masar.runSteps([
      http({ name: 'Get', url: source.url }),
      http({ method: 'POST', url: target.url, multipart }),
    ]);
    const [{ body, headers }] = target.calls;
    const form = await new Response(body, { headers }).formData();
    expect(form.get('note')).toBe('a\r\nb');
    expect(form.get('scan')).toMatchObject({ name: 'ج.png', type: 'image/png' });
    expect(await form.get('scan').text()).toBe('pixels');
  });

  test('a large one is on disk before it has all arrived, and is never read whole', async () => {
    const half = randomBytes(2_000_000).toString('hex');
    const { folder, services } = masar.installation;
    const partial = join(folder, 'blobs', 'partial');
    const source = await startService(async (_call, response) => {
      response.writeHead(200, { 'content-type': 'application/zip' }).write(half);
      await eventually(() => expect(statSync(join(partial, readdirSync(partial)[0])).size).toBe(half.length));
      response.end(half);
    });
    const target = await startService(({ body }) => ({ digest: hash('sha256', body) }));
    const read = vi.spyOn(services.blobs, 'read');
    const { items, journal } = await masar.runSteps([
      http({ name: 'Get', url: source.url }),
      http({ method: 'PUT', url: target.url, file: 'data' }),
    ]);
    expect(items).toEqual([{ digest: hash('sha256', half + half) }]);
    expect(target.calls[0].headers).toMatchObject({ 'content-length': '8000000', 'content-type': 'application/zip' });
    expect(read).not.toHaveBeenCalled();
    expect(JSON.stringify(journal).length).toBeLessThan(10_000);
  });
});

describe('redirects', () => {
  test.each([
    [302, 'GET', ''],
    [307, 'POST', 'order'],
  ])('%d goes on as %s, and no key follows it to another origin', async (status, method, body) => {
    const other = await startService();
    const { url } = await startService(replying(status, { location: other.url }));
    const headers = { 'x-api-key': '{{ $json.key }}', 'x-trace': 't1', 'x-known': other.url };
    await run({ method: 'POST', url, headers, body: 'order' }, { key: 'k-123456' });
    expect(other.calls).toMatchObject([{ method, body, headers: { 'x-trace': 't1' } }]);
    expect(other.calls[0].headers).not.toHaveProperty('x-api-key');
  });

  test('a circle ends, and leaves a write in doubt', async () => {
    const { url, calls } = await startService(replying(307, { location: '/again' }));
    expect((await run({ url, redirects: 3 })).error.message).toContain('more than 3 redirects');
    expect(calls).toHaveLength(4);
    expect((await run({ method: 'POST', url, redirects: 3 })).status).toBe('in-doubt');
  });
});

describe('pages', () => {
  test('by number, until one is empty', async () => {
    const { url } = await startService((call) => [[{ n: 1 }, { n: 2 }], [{ n: 3 }], []][queryOf(call).page - 1]);
    const { items } = await run({ url: `${url}/?page=1`, pages: { query: { page: '{{ $pageCount + 1 }}' } } });
    expect(items).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  });

  test('by the next URL, until there is none or `max` is reached', async () => {
    const { url } = await startService((call) => ({ next: { '/': '/b', '/b': '/c' }[call.url] }));
    const pages = { url: '{{ $response.body.next }}' };
    expect((await run({ url, pages })).items).toEqual([{ next: '/b' }, { next: '/c' }, {}]);
    expect((await run({ url, pages: { ...pages, max: 2 } })).items).toHaveLength(2);
  });

  test('by a cursor in the body, each page with a key of its own', async () => {
    const { url, calls } = await startService(({ number }) => ({ cursor: number, last: number === 2 }));
    const pages = { body: { after: '{{ $response.body.cursor }}' }, until: '{{ $response.body.last }}' };
    await run({ method: 'POST', url, json: { q: 'a' }, pages });
    expect(calls.map(({ body }) => body)).toEqual(['{"q":"a"}', '{"q":"a","after":1}']);
    expect(calls[0].headers['idempotency-key']).not.toBe(calls[1].headers['idempotency-key']);
  });

  test('a page that never turns is an error', async () => {
    const { url } = await startService();
    expect((await run({ url, pages: { query: { page: 2 } } })).error.code).toBe('endless-pages');
  });
});

describe('many items', () => {
  const rows = [0, 1, 2, 3, 4, 5].map((n) => ({ n }));

  test('go as many at once as `concurrency` says, and keep their order', async () => {
    const open = [];
    const { url } = await startService(async (call) => {
      await new Promise((answer) => {
        if (open.push(answer) === 3) for (const each of open.splice(0).reverse()) each();
      });
      return { n: Number(queryOf(call).n) };
    });
    const { items, journal } = await runEach(rows, { url, query: { n: '{{ $json.n }}' }, concurrency: 3 });
    expect(items).toEqual(rows);
    const sends = journal.filter(({ type }) => type === 'attempt' || type === 'result');
    expect(sends.findIndex(({ type }) => type === 'result')).toBe(3);
  });

  test('pause between batches', async () => {
    const { url } = await startService();
    const { journal } = await runEach(rows, { url, batch: { size: 2, pause: '30ms' } });
    const times = journal.filter(({ type }) => type === 'attempt').map(({ at }) => at);
    expect(Math.min(times[2] - times[1], times[4] - times[3])).toBeGreaterThanOrEqual(30);
  });
});

describe('a proxy', () => {
  test('is handed plain HTTP, with its login', async () => {
    const [proxy, target] = [await startService(), await startService()];
    await run({ url: `${target.url}/a`, proxy: proxy.url.replace('//', '//user:{{ $json.word }}@') }, { word: 'pass' });
    const headers = { 'proxy-authorization': `Basic ${btoa('user:pass')}`, host: new URL(target.url).host };
    expect(proxy.calls).toMatchObject([{ url: `${target.url}/a`, headers }]);
    expect(target.calls).toEqual([]);
  });

  test('is asked for a tunnel for TLS, and its refusal is final', async () => {
    const [proxy, target] = [await startService(), await startService()];
    const firstBytes = [];
    target.server.on('clientError', (error, socket) => firstBytes.push(error.rawPacket[0]) && socket.destroy());
    proxy.server.once('connect', ({ url }, socket) => {
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(url.split(':')[1], '127.0.0.1').on('error', () => {})).pipe(socket);
      proxy.server.once('connect', (_request, refused) => refused.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
    });
    const options = { url: target.url.replace('http', 'https'), proxy: proxy.url };
    await run(options);
    const TLS_HANDSHAKE = 22;
    expect(firstBytes).toEqual([TLS_HANDSHAKE]);
    expect((await run({ ...options, retry: undefined })).error.message).toMatch(/answered 403 when asked for [\d.:]+$/);
  });
});

test('a connection is used again, and retired by Masar while it is idle', async () => {
  const { url, server } = await startService();
  // This server neither announces a time nor closes anything itself.
  server.keepAliveTimeout = 0;
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  const { items } = await runEach(Array(20).fill({}), { method: 'POST', url });
  expect(sockets.length).toBeLessThan(items.length);
  const opened = sockets.length;
  // Masar's timer is in this process and is shorter, so it fires first however slow the machine.
  await sleep(1000);
  await run({ method: 'POST', url });
  expect(sockets).toHaveLength(opened + 1);
});

test('a connection that the server is about to close is not used again', async () => {
  const sockets = new Set();
  const { url } = await startService((_call, response) => {
    sockets.add(response.setHeader('keep-alive', 'timeout=1').socket);
    return {};
  });
  await runEach(Array(4).fill({}), { method: 'POST', url });
  expect(sockets.size).toBe(4);
});
