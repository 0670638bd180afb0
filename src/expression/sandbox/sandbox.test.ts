import { createCipheriv, createHmac } from 'node:crypto';
import { afterAll, describe, expect, it } from 'vitest';
import { limits } from '../../workflow/limits.ts';
import { compileCode } from '../code.ts';
import { createExpressions, createSandbox } from '../index.ts';
import { batchOf, scopeAfter, scopeOf } from '../testing.ts';

const sandbox = createSandbox();
afterAll(() => sandbox.close());

const compile = (source, options = {}) =>
  compileCode(sandbox, { source, eachItem: false, keepGoing: false, leniency: {}, ...options });
const run = async (source, { host = {}, ...options } = {}) =>
  (await compile(source, options)(scopeOf([{ n: 1 }]), host)).results[0].json;
const codeOf = (running) => running.catch((error) => error.code);

describe('isolation', () => {
  it('has no way to files, the network or the environment', async () => {
    const source = `const outer = this.helpers.httpRequest.constructor('return globalThis')();
      return { found: ['process', 'fetch', 'std', 'os', 'WebAssembly'].filter((name) => name in outer) }`;
    expect(await run(source)).toEqual({ found: [] });
    expect(await codeOf(run("require('fs')"))).toBe('not-available');
    expect(await codeOf(run("return [{ binary: { a: { id: 'a'.repeat(64) } } }]"))).toBe('unknown-file');
  });

  it('leaves nothing for the next execution', async () => {
    const code = compile(`const seen = [typeof leak, (1).leak, typeof DateTime.leak, [].at.name].join();
      leak = Number.prototype.leak = DateTime.leak = 'secret';
      Array.prototype.at = function changed() {};
      return { seen, random: Math.random() }`);
    const results = [];
    for (let round = 0; round < 3; round++) results.push((await code(scopeOf([{}]), {})).results[0].json);
    expect(results.map(({ seen }) => seen)).toEqual(Array(3).fill('undefined,,undefined,at'));
    expect(new Set(results.map(({ random }) => random)).size).toBe(3);
  });

  it('sends only the data that is read', async () => {
    let read = 0;
    const unread = { toJSON: () => ({ read: ++read }) };
    const scope = scopeAfter([
      batchOf('Big', [{ json: { a: 1 } }, { json: unread }]),
      batchOf('Input', [{ json: unread }]),
    ]);
    const template = createExpressions(sandbox).compile({ value: "{{ $('Big').first().json.keys() }}" });
    for (let round = 0; round < 2; round++) expect(await template.fill(scope, [0])).toEqual([{ value: ['a'] }]);
    expect(read).toBe(0);
  });
});

it('gives back an unchanged item itself, so that the journal holds only its index', async () => {
  const scope = scopeOf([{ n: 1 }, { n: 2 }]);
  const { results } = await compile('items[0].json.n++; return items')(scope, {});
  expect(results.map((item) => scope.items.indexOf(item))).toEqual([-1, 1]);
});

describe('limits', () => {
  it('does the work that was sent after an endless loop, while that still runs', async () => {
    const own = createSandbox();
    const start = (source) => compileCode(own, { source, leniency: {} })(scopeOf([{}]), {});
    const endless = codeOf(start('for (;;);'));
    expect((await start('return { a: 1 }')).results[0].json).toEqual({ a: 1 });
    await own.close();
    expect(await endless).toBe('sandbox-closed');
  });

  it('ends every runaway when there are more than threads for them', async () => {
    const { sandboxLongThreads } = limits;
    limits.sandboxLongThreads = 1;
    const all = [run('for (;;);', { timeMs: 600 }), run('for (;;);', { timeMs: 400 }), run('return { a: 1 }')];
    expect(await Promise.all(all.map(codeOf))).toEqual(['time-limit', 'time-limit', { a: 1 }]);
    limits.sandboxLongThreads = sandboxLongThreads;
  });

  it.each([
    ['const again = () => again() + 1; again()', /stack overflow/],
    ["JSON.parse('['.repeat(1e6))", /stack overflow/],
    ['let deep = {}; for (let i = 0; i < 300; i++) deep = { deep }; return deep', /nests deeper/],
    ['await new Promise(() => {})', /nothing will settle/],
    ['await new Promise((done) => setTimeout(done, 1e9))', /use a wait step/],
  ])('fails %s alone', async (source, message) => {
    const [failed, next] = await Promise.allSettled([run(source), run('return { a: 1 }')]);
    expect(failed.reason.message).toMatch(message);
    expect(next.value).toEqual({ a: 1 });
  });
});

describe('waiting', () => {
  const slowerFirst = () => {
    const urls = [];
    const request = ({ options: { url } }) => {
      urls.push(url);
      return new Promise((resolve) => setTimeout(resolve, url === 'a' ? 30 : 0, { value: { body: url }, at: 5000 }));
    };
    return { urls, request };
  };
  const chains = `const get = (url) => helpers.httpRequest({ url });
    const replies = await Promise.all(['a', 'b'].map(async (url) => get((await get(url)) + 2)));`;

  it('makes calls in an order that does not depend on how long they take', async () => {
    const host = slowerFirst();
    expect(await run(`${chains} return { replies }`, { host })).toEqual({ replies: ['a2', 'b2'] });
    expect(host.urls).toEqual(['a', 'b', 'a2', 'b2']);
  });

  it('keeps a large heap through its waits, however long', async () => {
    const request = ({ options: { url } }) =>
      new Promise((resolve) => setTimeout(resolve, url === 'b2' ? 1200 : 0, { value: {} }));
    const source = `const kept = new Uint8Array(3e7).fill(7); ${chains} await get('c'); return { last: kept.at(-1) }`;
    expect(await run(source, { host: { request } })).toEqual({ last: 7 });
  });

  it('meets the same time and randomness when it is run again', async () => {
    const source = `const before = Date.now(); await helpers.httpRequest({ url: 'b' });
      return { before, after: Date.now(), random: Math.random(), id: crypto.randomUUID() }`;
    const again = (seed) => run(source, { host: { ...slowerFirst(), replay: { now: 1000, seed } } });
    const first = await again('one');
    expect(first).toMatchObject({ before: 1000, after: 5000 });
    expect(await again('one')).toEqual(first);
    expect((await again('two')).id).not.toBe(first.id);
  });

  it('fires timers in order', async () => {
    const source = `const order = [];
      clearTimeout(setTimeout(() => order.push('cleared'), 1));
      const ticking = setInterval(() => order.push('tick'), 4);
      await Promise.all([10, 2].map((ms) => new Promise((done) => setTimeout(() => done(order.push(ms)), ms))));
      return { order }`;
    expect(await run(source)).toEqual({ order: [2, 'tick', 'tick', 10] });
  });
});

describe("Node's built-ins", () => {
  it('computes what Node computes', async () => {
    const source = `const { createHmac, createCipheriv, createDecipheriv } = require('node:crypto');
      const [key, iv] = [Buffer.alloc(32, 1), Buffer.alloc(12, 2)];
      const cipher = createCipheriv('aes-256-gcm', key, iv);
      const sealed = cipher.update('نص', 'utf8', 'hex') + cipher.final('hex');
      const decipher = createDecipheriv('aes-256-gcm', key, iv).setAuthTag(cipher.getAuthTag());
      const url = new URL('../b?x=1', 'https://example.com/a/');
      url.searchParams.append('y', 'é &');
      return {
        hmac: createHmac('sha256', 'key').update('a').update(Buffer.from('b')).digest('hex'),
        sealed,
        opened: Buffer.concat([decipher.update(sealed, 'hex'), decipher.final()]).toString(),
        url,
        ended: createHmac('sha256', 'key').end('61', 'hex').digest('hex'),
        filled: [Buffer.alloc(3).fill('ab').toString(), Buffer.alloc(2, 'ff', 'hex')[0], Buffer.from('a%E a%E').lastIndexOf('%E')],
        bytes: [Buffer.from('0102ff', 'hex').slice(1).readUInt16BE(), atob(btoa('é')), new TextDecoder().decode(new TextEncoder().encode('ب'))],
      }`;
    const cipher = createCipheriv('aes-256-gcm', Buffer.alloc(32, 1), Buffer.alloc(12, 2));
    expect(await run(source)).toEqual({
      hmac: createHmac('sha256', 'key').update('ab').digest('hex'),
      sealed: cipher.update('نص', 'utf8', 'hex') + cipher.final('hex'),
      opened: 'نص',
      url: 'https://example.com/b?x=1&y=%C3%A9+%26',
      ended: createHmac('sha256', 'key').update('a').digest('hex'),
      filled: ['aba', 255, 5],
      bytes: [0x02ff, 'é', 'ب'],
    });
  });
});
