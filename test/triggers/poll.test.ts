import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { pauseTriggers, resumeTriggers } from '../../src/operations/triggers.ts';
import { readMark } from '../../src/triggers/poll/marks.ts';
import { startService } from '../support/service.ts';
import { soon, useTriggers } from '../support/triggers.ts';

const world = useTriggers();
const ids = async () => (await world.items()).map(({ id }) => id);
const queryOf = (call) => Object.fromEntries(new URL(call.url, 'http://localhost').searchParams);
const second = (number) => `2025-01-01T00:00:${String(number).padStart(2, '0')}Z`;
const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => ({ id: from + index }));
const bySince = { query: { since: '{{ $cursor }}' }, cursor: { field: 'at' } };

async function begin(trigger) {
  await world.publish({ type: 'poll', ...trigger });
  await world.start();
  await looked();
}

const looked = () => soon(async () => expect((await world.health()).checkedAt, world.logged.at(-1)).toBe(Date.now()));

function lookAgain() {
  world.pass(60_000);
  return looked();
}

const trouble = (message) => soon(async () => expect((await world.health()).trouble).toMatch(message));

test.each([
  ['2025-03-01T00:00:00.123456+03:00', '2025-02-28T23:59:00.123456+03:00'],
  ['2025-03-01 00:00', '2025-02-28 23:59'],
  ['2025-03-01', '2025-02-28'],
  ['Sat, 01 Mar 2025 00:00:00 GMT', 'Fri, 28 Feb 2025 23:59:00 GMT'],
  [1740787200, 1740787140],
  [1740787200000, 1740787140000],
  ['1740787200.000100', '1740787140.000100'],
  ['1895624301234567891', '1895624301234567890'],
  [42, 41],
])('a cursor of %j steps back to %j', (mark, earlier) => expect(readMark(mark).moved(-60_000)).toBe(earlier));

describe('a poll', () => {
  test('misses and repeats nothing, whatever the ties, the paging and the reading of `since`', async () => {
    const rounds = fc.array(fc.array(fc.integer({ min: 0, max: 1 }), { maxLength: 6 }), { minLength: 3, maxLength: 3 });
    const styles = [true, false].flatMap((inclusive) =>
      ['cut', 'ascending', 'descending'].map((paging) => ({ inclusive, paging })),
    );
    await Promise.all([world.start(), world.start()]);
    for (const [seed, { inclusive, paging }] of styles.entries()) {
      const rows = [];
      const source = await startService((call) => {
        const { since = '', page = 0 } = queryOf(call);
        const listed = rows.filter(({ at }) => (inclusive ? at >= since : at > since));
        if (paging === 'cut') return { data: listed.slice(0, 8) };
        return { data: (paging === 'descending' ? listed.reverse() : listed).slice(page * 2, page * 2 + 2) };
      });
      const pages = paging === 'cut' ? undefined : { query: { page: '{{ $pageCount }}' } };
      world.id += '-next';
      await world.publish({ type: 'poll', url: source.url, items: 'data', existing: 'run', ...bySince, pages });
      let time = 0;
      for (const rises of [[0, 0], ...fc.sample(rounds, { seed, numRuns: 1 })[0], [0]]) {
        for (const rise of rises) {
          time += rows.filter(({ at }) => at === second(time)).length > 2 ? 1 : rise;
          rows.push({ id: rows.length, at: second(time) });
        }
        await lookAgain();
      }
      expect(
        (await ids()).sort((a, b) => a - b),
        `${paging} ${inclusive}`,
      ).toEqual(rows.map(({ id }) => id));
      await world.unpublish();
    }
  });

  test('keeps the order of its items in a workflow that takes one at a time', async () => {
    const rows = numbered(1, 30);
    const source = await startService(({ url }) => (url === '/' ? rows : {}));
    const steps = [{ name: 'Tell', type: 'http', url: `${source.url}/item/{{ $json.id }}` }];
    const settings = { concurrency: { key: "{{ ['one', 'line'].map((word) => word).join() }}" } };
    await world.publish({ type: 'poll', url: source.url, existing: 'run' }, { steps, settings });
    await world.start();
    await soon(() => expect(source.callsTo('/item')).toHaveLength(rows.length));
    expect(source.callsTo('/item').map(({ url }) => url)).toEqual(rows.map(({ id }) => `/item/${id}`));
  });

  test('says so when equal values fill a whole reply', async () => {
    const rows = [1, 1, 1, 2].map((at, id) => ({ id, at: second(at) }));
    const source = await startService((call) => rows.filter(({ at }) => at >= (queryOf(call).since ?? '')).slice(0, 2));
    await world.publish({ type: 'poll', url: source.url, existing: 'run', ...bySince });
    await world.start();
    await trouble(/cannot hold all the items at 2025-01-01T00:00:01Z/);
  });

  test('finds an item that slid onto a page already read', async () => {
    const rows = [1, 2, 3, 4].map((id) => ({ id, at: `2025-01-0${id}` }));
    const source = await startService((call) => {
      const { since = '', page = 0 } = queryOf(call);
      if (call.number === 2) rows.shift();
      return rows.filter(({ at }) => at > since).slice(page * 2, page * 2 + 2);
    });
    await begin({ url: source.url, existing: 'run', ...bySince, pages: { query: { page: '{{ $pageCount }}' } } });
    await lookAgain();
    expect(await ids()).toEqual([1, 2, 4, 3]);
  });

  test('passes over what was there before publishing, but not what came before its first look', async () => {
    const rows = [
      { id: 'old', at: '2025-02-01T00:00:00Z' },
      { id: 'new', at: '2025-03-01T00:10:00Z' },
    ];
    const source = await startService(() => rows);
    await world.publish({ type: 'poll', url: source.url, ...bySince, id: ['id', 'at'] });
    world.setTime('2025-03-01T01:00Z');
    await world.start();
    await looked();
    rows[0].at = '2025-03-01T01:00:30Z';
    await lookAgain();
    expect(await ids()).toEqual(['new', 'old']);
  });

  test('reads a newest-first list down to what it knows, and leaves no hole when a page fails', async () => {
    let [rows, failing] = [numbered(1, 6), false];
    const source = await startService((call, response) => {
      const page = Number(queryOf(call).page ?? 0);
      if (failing && page === 1) return void response.writeHead(500).end();
      const more = rows.length > page * 2 + 2;
      return { rows: rows.toReversed().slice(page * 2, page * 2 + 2), next: more ? `?page=${page + 1}` : null };
    });
    await begin({
      url: source.url,
      items: 'rows',
      order: 'newest-first',
      batchSize: 3,
      pages: { url: '{{ $response.body.next }}' },
    });
    [rows, failing] = [numbered(1, 10), true];
    world.pass(60_000);
    await trouble(/answered 500/);
    failing = false;
    source.calls.length = 0;
    await lookAgain();
    expect((await world.executions()).map(({ items }) => items.map(({ json }) => json.id))).toEqual([[7, 8, 9], [10]]);
    expect(source.calls).toHaveLength(3);
    expect((await world.health()).status).toBe('healthy');
  });

  test('says so when a list of the latest few no longer reaches back to the last look', async () => {
    let last = 5;
    const source = await startService(() => numbered(last - 4, last).toReversed());
    await begin({ url: source.url, order: 'newest-first', batchSize: 5 });
    const causes = async () => (await world.executions()).flatMap(({ failure }) => failure?.code ?? []);
    last = 9;
    await lookAgain();
    expect(await causes()).toEqual([]);
    last = 20;
    await lookAgain();
    expect(await causes()).toEqual(['gap']);
    expect(await ids()).toEqual([6, 7, 8, 9, 16, 17, 18, 19, 20]);
  });

  const rising = { cursor: { field: 'id' }, query: { since: '{{ $cursor }}' } };
  test.each([
    ['its order is not stated', {}, 6, 6],
    ['only its cursor field shows the order', rising, 6, 6],
    ['it lists very few', { order: 'newest-first' }, 3, 3],
    ['it was empty before', { order: 'newest-first' }, 10, 0],
  ])('notices such a gap when %s', async (_, options, size, first) => {
    let last = first;
    const source = await startService(() => (last ? numbered(last - size + 1, last).toReversed() : []));
    await begin({ url: source.url, batchSize: 10, ...options });
    last = 40;
    await lookAgain();
    expect((await world.executions()).flatMap(({ failure }) => failure?.code ?? [])).toEqual(['gap']);
  });

  test('waits its turn at a declared rate limit', async () => {
    const source = await startService(({ url }) => (url === '/' ? numbered(1, 1) : []));
    const trigger = { type: 'poll', url: source.url, existing: 'run', pages: { query: { page: '2' } } };
    await world.publish(trigger, { settings: { rateLimits: [{ origin: source.url, rate: '1/30s' }] } });
    const { engine } = await world.start();
    await soon(() => expect(engine.destinations.readsInLine).toBe(1));
    expect(source.calls).toHaveLength(1);
    await lookAgain();
    expect(source.calls).toHaveLength(2);
  });

  test('keeps its place and its ids under a new name', async () => {
    const rows = numbered(1, 1);
    const source = await startService(() => rows);
    await begin({ url: source.url, existing: 'run' });
    await world.stop();
    rows.push({ id: 2 });
    await world.publish({ type: 'poll', name: 'Renamed', url: source.url, existing: 'run' });
    await world.start();
    await lookAgain();
    expect(await ids()).toEqual([1, 2]);
    await world.stop();
    rows.push({ id: 3 });
    await world.publish({ type: 'poll', url: source.url });
    await world.start();
    await lookAgain();
    expect(await ids()).toEqual([1, 2, 3]);
  });

  test('follows a token, keeps it across versions, and keeps an item with no id as a dead letter', async () => {
    const changes = [[{ id: 1 }, { name: 'nameless' }], [{ id: 2 }]];
    const source = await startService((call) => {
      const at = Number(JSON.parse(call.body).token ?? 0);
      return changes[at] ? { changes: changes[at], token: `${at + 1}` } : {};
    });
    const trigger = {
      url: source.url,
      method: 'POST',
      json: { token: '{{ $cursor }}' },
      items: 'changes',
      cursor: { reply: 'token' },
      existing: 'run',
    };
    await begin(trigger);
    changes.push([{ id: 3 }]);
    source.calls.length = 0;
    await world.publish({ type: 'poll', ...trigger, timeout: '5s' });
    await soon(async () => expect(await ids()).toEqual([1, undefined, 2, 3]));
    expect(source.calls[0].body).toBe('{"token":"2"}');
    expect((await world.executions())[1]).toMatchObject({ deadLetter: true, failure: { code: 'bad-entry' } });
  });

  test('passes over what came during a pause when resumed from now, and what another source already holds', async () => {
    const rows = numbered(1, 1);
    const source = await startService(({ url }) => (url === '/other' ? numbered(10, 20) : rows));
    await begin({ url: source.url, existing: 'run' });
    await pauseTriggers(world.masar.installation.queries);
    await world.stop();
    rows.push({ id: 2 });
    await resumeTriggers(world.masar.installation, [world.id]);
    world.pass(1000);
    await world.start();
    await looked();
    rows.push({ id: 3 });
    await lookAgain();
    await world.publish({ type: 'poll', url: `${source.url}/other`, existing: 'run' });
    await soon(() => expect(source.callsTo('/other')).not.toHaveLength(0));
    await lookAgain();
    expect(await ids()).toEqual([1, 3]);
  });

  test('forgets only the ids that its source has long stopped listing', async () => {
    let rows = numbered(0, 10_000);
    const source = await startService(() => rows);
    await begin({ url: source.url });
    for (let month = 0; month < 2; month++) {
      rows = numbered(1, 10_000);
      world.pass(month ? 0 : 31 * 86_400_000);
      await lookAgain();
    }
    rows = numbered(0, 5);
    await lookAgain();
    expect(await ids()).toEqual([0]);
  });

  test('stays away for as long as Retry-After says', async () => {
    const source = await startService(
      (_call, response) => void response.writeHead(429, { 'retry-after': '3600' }).end(),
    );
    await world.publish({ type: 'poll', url: source.url });
    await world.start();
    await trouble(/429/);
    expect((await world.health()).dueAt).toBe(Date.now() + 3_600_000);
  });

  test.each([
    [{ data: { orders: [{ id: 1 }] } }, { items: 'orders' }, /no list at orders; `items` could be data.orders/],
    [{ ok: false, error: 'invalid_auth' }, { items: 'messages' }, /the reply is an error: "invalid_auth"/],
    [[{ key: 1 }, { key: 2 }], {}, /no item has a value for id/],
    [[{ id: 2 ** 60 }], {}, /too large/],
    [[{ id: 1, at: '01/02/2025' }], bySince, /"01\/02\/2025" cannot be a cursor/],
  ])('is unhealthy on %j', async (reply, options, message) => {
    await world.publish({ type: 'poll', url: (await startService(() => reply)).url, ...options });
    await world.start();
    await trouble(message);
  });

  test('signs with its credential, and shows nothing of it', async () => {
    const source = await startService(
      ({ headers }, response) => void response.writeHead(403).end(`not ${headers.authorization}`),
    );
    const facts = {
      name: 'shop',
      kind: 'bearer',
      hosts: [source.url],
      written: { token: 'planted-token' },
      owner: 'test',
    };
    await addCredential(world.masar.installation, facts);
    await world.publish({ type: 'poll', url: source.url, credential: 'shop' });
    await world.start();
    await trouble(/403 Forbidden: not .*hidden/);
    expect(source.calls[0].headers.authorization).toBe('Bearer planted-token');
    expect(JSON.stringify([await world.health(), world.logged])).not.toContain('planted');
  });

  test('does not follow a link to a private host that the workflow does not spell out', async () => {
    const other = await startService(() => []);
    const source = await startService(() => ({ rows: [], next: other.url }));
    await world.publish({ type: 'poll', url: source.url, items: 'rows', pages: { url: '{{ $response.body.next }}' } });
    await world.start();
    await trouble(/not a public address/);
    expect(other.calls).toEqual([]);
  });
});

describe('a feed', () => {
  const entry = (guid, day) => `<item><guid>${guid}</guid><pubDate>0${day} Feb 2025 00:00:00 GMT</pubDate></item>`;
  const rss = (entries) => `<rss version="2.0"><channel>${entries}</channel></rss>`;
  const node = (name, type, typeVersion, parameters) => ({
    name,
    type: `n8n-nodes-base.${type}`,
    typeVersion,
    parameters,
  });

  test('starts on new entries, oldest first, whatever their dates, and honours its ETag', async () => {
    let entries = entry('a', 5);
    const source = await startService(({ headers }, response) => {
      const etag = `"${entries.length}"`;
      response.writeHead(headers['if-none-match'] === etag ? 304 : 200, { etag }).end(rss(entries));
    });
    await world.masar.publish({
      id: world.id,
      nodes: [node('Trigger', 'rssFeedReadTrigger', 1, { feedUrl: source.url })],
    });
    await world.start();
    await looked();
    await lookAgain();
    expect(source.calls[1].headers['if-none-match']).toBeDefined();
    entries = entry('backdated', 1) + entry('same-date', 5) + entry('a', 6);
    await lookAgain();
    expect((await world.executions()).map(({ items }) => items.map(({ json }) => json.guid))).toEqual([
      ['backdated', 'same-date'],
    ]);
  });

  test('is read by a step, in the character set that it declares', async () => {
    const atom = `<?xml version="1.0" encoding="windows-1256"?>
      <feed xmlns="http://www.w3.org/2005/Atom"><entry><title>\xe3\xd3\xc7\xd1</title><id>urn:1</id><link href="/1"/>
      <updated>2025-03-01T10:00:00+03:00</updated><content type="html">&lt;p&gt;Text&lt;/p&gt;</content><x:kept>1</x:kept></entry></feed>`;
    const source = await startService(
      ({ url }, response) => void response.end(url === '/page' ? '<!DOCTYPE html><p>' : Buffer.from(atom, 'latin1')),
    );
    const { items } = await world.masar.run({
      nodes: [
        node('Start', 'manualTrigger', 1, {}),
        node('Read', 'rssFeedRead', 1.2, { url: source.url, options: { customFields: 'x:kept, other' } }),
      ],
      connections: { Start: { main: [[{ node: 'Read', type: 'main', index: 0 }]] } },
    });
    const date = '2025-03-01T07:00:00.000Z';
    expect(items).toEqual([
      {
        'x:kept': '1',
        title: 'مسار',
        link: '/1',
        pubDate: date,
        content: '<p>Text</p>',
        contentSnippet: 'Text',
        id: 'urn:1',
        isoDate: date,
      },
    ]);
    const { error } = await world.masar.runSteps([{ type: 'feed', url: `${source.url}/page` }]);
    expect(error.message).toBe('the reply is not an RSS or Atom feed: it is a web page');
  });
});
