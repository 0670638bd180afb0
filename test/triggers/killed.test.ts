import { expect, test } from 'vitest';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';

test('through `kill -9`, a poll starts each item once and a schedule each slot, as does a backfill beside it', async () => {
  const masar = Masar.forTest();
  const rows = Array.from({ length: 60 }, (_, id) => ({ id, at: 1_740_000_000 + Math.floor(id / 7) }));
  const killAt = new Set([4, 7]);
  const service = await startService(({ url }) => {
    const { pathname, searchParams } = new URL(url, 'http://localhost');
    if (pathname !== '/orders') return {};
    const page = Number(searchParams.get('page'));
    // One kill comes while a page is awaited, and one while it is being stored.
    if (killAt.delete(page)) setTimeout(() => masar.server.kill('SIGKILL'), page === 4 ? 0 : 4);
    return rows.filter(({ at }) => at > Number(searchParams.get('since'))).slice(page * 5, page * 5 + 5);
  });
  const told = (name, value) => [
    { name: 'Tell', type: 'http', url: `${service.url}/${name}/${value}/{{ $execution.id }}` },
  ];
  /** By execution, since a read is sent again after a crash. */
  const heard = (name) =>
    [...new Set(service.callsTo(`/${name}/`).map(({ url }) => url))].map((url) =>
      decodeURIComponent(url.split('/')[2]),
    );
  const poll = {
    url: `${service.url}/orders`,
    query: { since: '{{ $cursor }}' },
    cursor: { field: 'at' },
    pages: { query: { page: '{{ $pageCount }}' } },
    existing: 'run',
  };
  const from = new Date(Date.now() - 5000).toISOString();
  await masar.publish(
    { name: 'Orders', triggers: [{ name: 'New', type: 'poll', ...poll }], steps: told('order', '{{ $json.id }}') },
    {
      name: 'Ticks',
      triggers: [{ name: 'Tick', type: 'schedule', every: '1s', missed: 'each' }],
      steps: told('tick', '{{ $json.time }}'),
    },
  );

  for (let life = 0; life < 2; life++) {
    await masar.start().catch(() => {});
    await eventually(() => expect(masar.server.signalCode).toBe('SIGKILL'));
  }
  await masar.start();
  expect(await masar.ok('backfill', 'ticks', '--from', from)).toMatch(/^1\/\d+ .* succeeded/);
  const until = Date.now();

  await eventually(() =>
    expect(
      heard('order')
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual(rows.map(({ id }) => id)),
  );
  const first = Math.ceil(Date.parse(from) / 1000) + 1;
  const seconds = Array.from({ length: Math.floor(until / 1000) - first + 1 }, (_, index) => first + index);
  await eventually(() => {
    const ticks = heard('tick').map((time) => Date.parse(time) / 1000);
    expect(ticks.filter((tick) => tick * 1000 <= until).sort()).toEqual(seconds);
  });
  expect(await (await fetch(`${masar.url}/metrics`)).text()).toContain(
    'masar_trigger_healthy{workflow="orders",trigger="New"} 1',
  );
  expect(await masar.ok('workflows')).toMatch(/orders@1 .* healthy/);
});
