import { setTimeout as sleep } from 'node:timers/promises';
import { MIGRATION_ADVISORY_LOCK_KEY } from 'bullmq';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/masar.ts';
import { newDatabase, Postgres, psql, startRedis } from '../support/servers.ts';
import { startService } from '../support/service.ts';
import { cluster, post, webhook } from './nodes.ts';

const LEASE_SECONDS = 4;
const MOST_ORDERS = 3000;

const QUEUES = {
  PostgreSQL: async (database) => ({ wipe: () => psql(database, 'drop schema bullmq cascade') }),
  async Redis() {
    const { url, command, stop } = await startRedis();
    onTestFinished(stop);
    return { url, wipe: () => command('flushall') };
  },
};

test.each(Object.keys(QUEUES))(
  'with the queue on %s, no order is lost or doubled whatever dies, and each slot fires once',
  async (kind) => {
    const postgres = await new Postgres().start();
    onTestFinished(() => postgres.dispose());
    const database = newDatabase(postgres.url);
    const queue = await QUEUES[kind](database);
    const { admin, node } = cluster({ database, MASAR_QUEUE: queue.url, MASAR_LEASE: String(LEASE_SECONDS) });

    // It ignores keys, so any second send is a second invoice.
    const invoices = new Map();
    const api = await startService(async ({ url, body }) => {
      if (url.startsWith('/find')) return invoices.has(url.split('=')[1]) ? [{}] : [];
      if (url === '/invoices') invoices.set(JSON.parse(body).order, (invoices.get(JSON.parse(body).order) ?? 0) + 1);
      return sleep(100, {});
    });
    const verify = { url: `${api.url}/find`, query: { order: '{{ $json.body.order }}' } };
    await admin.publish(
      webhook('orders', [post('Invoice', `${api.url}/invoices`, { verify, timeout: '2s', settleWithin: '3s' })], {
        eventId: '{{ $json.body.order }}',
      }),
      {
        name: 'ticks',
        triggers: [{ name: 'Tick', type: 'schedule', every: '1s', missed: 'each', overlap: 'allow' }],
        steps: [{ name: 'Count', type: 'http', method: 'PUT', url: `${api.url}/ticks`, json: '{{ $json.time }}' }],
      },
    );
    const [intake, both, worker] = await Promise.all(['intake', 'all', 'worker'].map((role) => node(role)));

    const acknowledged = new Set();
    const statuses = new Set();
    let [sending, sent] = [true, 0];
    const senders = Array.from({ length: 4 }, async (_, index) => {
      while (sending && sent < MOST_ORDERS) {
        const order = `order-${++sent}`;
        for (let tries = 0; !acknowledged.has(order); tries++, await sleep(50)) {
          const to = index === 0 && tries === 0 ? both : intake;
          const { status } = await to.post('orders', { order }).catch(() => ({}));
          if (to === intake) statuses.add(status);
          if (status === 200) acknowledged.add(order);
        }
      }
    });
    const moreInvoices = (enough = invoices.size + 30) =>
      eventually(() => expect(invoices.size).toBeGreaterThan(enough), 40_000);

    for (const [victim, role] of [
      [worker, 'worker'],
      [both, 'all'],
      [worker, 'worker'],
    ]) {
      await moreInvoices();
      await victim.stop('SIGKILL');
      await victim.start('--role', role);
    }
    await moreInvoices();
    worker.server.kill('SIGSTOP');
    await sleep(3000 * LEASE_SECONDS);
    worker.server.kill('SIGCONT');

    await moreInvoices();
    postgres.crash();
    expect((await intake.post('orders', { order: 'while away' })).status).toBe(503);
    await sleep(1000);
    await postgres.start();

    await moreInvoices();
    // It may lose a deadlock with the queue's own statements.
    await eventually(queue.wipe);
    await moreInvoices();
    sending = false;
    await eventually(() => {
      for (const { server, log } of [intake, both, worker]) expect(server.exitCode, log.slice(-3000)).toBeNull();
      expect(acknowledged.size, intake.log.slice(-3000)).toBe(sent);
    });
    await Promise.all(senders);
    await admin.ok('unpublish', 'ticks');

    const unfinished = "select count(*) from executions where status <> 'succeeded'";
    await eventually(() => expect(psql(database, unfinished)).toBe('0'), 60_000);
    expect([...statuses].sort()).toEqual([200, 503]);
    expect(invoices).toEqual(new Map([...acknowledged].map((order) => [order, 1])));

    const slots = [...new Set(api.callsTo('/ticks').map(({ body }) => Date.parse(JSON.parse(body))))].sort();
    expect(slots).toEqual(slots.map((_, index) => slots[0] + 1000 * index));
    expect(psql(database, "select count(*) from executions where workflow_id = 'ticks'")).toBe(String(slots.length));
  },
  240_000,
);

test('a node outlives losing its connection while it opens the queue', async () => {
  const { admin, node, database } = cluster();
  const api = await startService(() => ({}));
  await admin.publish(webhook('orders', [post('Store', api.url)]));
  const blocker = new pg.Client(database);
  await blocker.connect();
  await blocker.query('select pg_advisory_lock($1, hashtext($2))', [MIGRATION_ADVISORY_LOCK_KEY, 'bullmq']);
  const [intake] = await Promise.all([node('intake'), node('worker')]);
  const blocked = `from pg_stat_activity where datname = current_database() and query like '%hashtext($2)%' and wait_event = 'advisory'`;
  await eventually(() => expect(Number(psql(database, `select count(*) ${blocked}`))).toBeGreaterThan(1));
  psql(database, `select pg_terminate_backend(pid) ${blocked}`);
  await blocker.end();

  expect((await intake.post('orders', {})).status).toBe(200);
  await eventually(() => expect(api.calls).toHaveLength(1));
});

test("by default, a dead worker's executions go on within 30 s", async () => {
  const { admin, node } = cluster();
  const api = await startService(({ number }) => (number > 1 ? {} : undefined));
  await admin.publish(webhook('orders', [post('Store', api.url, { method: 'PUT' })]));
  const [intake, doomed] = await Promise.all([node('intake'), node('worker')]);
  await intake.post('orders', {});
  await eventually(() => expect(api.calls).toHaveLength(1));
  await node('worker');
  await doomed.stop('SIGKILL');
  await eventually(() => expect(api.calls).toHaveLength(2), 30_000);
});
