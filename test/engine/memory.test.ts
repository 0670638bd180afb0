// Executions that outgrow memory, that end the process, or that pile up on disk.
import { describe, expect, onTestFinished, test } from 'vitest';
import { replay } from '../../src/engine/interventions.ts';
import { abandoned } from '../../src/engine/waits.ts';
import { limits } from '../../src/workflow/limits.ts';
import { addStepType, planOf, post, World } from '../simulation/world.ts';

const numbered = (length) => Array.from({ length }, (_, at) => `order-${at}`);
const sendAll = (world, plan, orders, rest) =>
  world.run(Promise.all(orders.map((order) => world.send(plan, order, { waitMs: 0, ...rest }))));
const statuses = (world) => new Set(world.rows.map(({ status }) => status));

const slowBy =
  (ms) =>
  ({ url }) =>
    url.endsWith('/slow') ? ms : 0;

test('executions that all began small stay within the room as they grow, and others pass them', async () => {
  const [GROWTH, ROOM] = [20_000, 1_000_000];
  let runs = 0;
  addStepType('grow', () => [[{ json: { text: String(++runs).padEnd(GROWTH) } }]]);
  const steps = [1, 2, 3, 4, 5].flatMap((at) => [post(`${at}/slow`), { name: `grow ${at}`, type: 'grow' }]);
  const [growing, other] = [planOf('growing', [...steps, post('last')]), planOf('other', [post('stock')])];
  const world = new World([growing, other], { runningBytes: ROOM });
  world.delayFor = slowBy(500);
  let [mostWeight, mostRunning] = [0, 0];
  world.afterCommit = () => {
    const live = world.engine.residents.live.values().filter(({ closed }) => !closed);
    const weight = live.reduce((sum, { recorder }) => sum + recorder.history.weight, 0);
    [mostWeight, mostRunning] = [Math.max(mostWeight, weight), Math.max(mostRunning, live.length)];
  };
  await sendAll(world, growing, numbered(40));
  await world.pass(1700);
  expect(await world.run(world.send(other, 'urgent', { waitMs: 100 }))).toMatchObject({ status: 'succeeded' });
  await world.pass(30_000);

  expect([statuses(world), runs, world.outside.requests.length]).toEqual([new Set(['succeeded']), 200, 241]);
  expect(mostRunning).toBeGreaterThanOrEqual(40);
  expect(mostWeight).toBeLessThan(ROOM / 2 + 40 * limits.lightExecutionBytes + 6 * GROWTH);
});

test('room is kept for the files that a step will read, before any of them is read', async () => {
  let [reading, most] = [0, 0];
  async function read({ items }) {
    most = Math.max(most, ++reading);
    await world.clock.sleep(100);
    reading--;
    return [items];
  }
  addStepType('read', read, { readsFiles: true });
  const plan = planOf('files', [{ name: 'read', type: 'read' }]);
  const world = new World([plan], { runningBytes: 10_000_000 });
  await sendAll(world, plan, numbered(30), { items: [{ json: {}, files: { data: { blob: '', size: 200_000 } } }] });
  await world.pass(10_000);
  expect([statuses(world), most]).toEqual([new Set(['succeeded']), 4]);
});

describe('deaths of the process', () => {
  const read = { name: 'read', type: 'http', url: 'http://outside.test/slow', timeout: '1m' };
  const bystanders = planOf('bystanders', [read, post('done')]);

  test('one that kills becomes a dead letter, its bystanders do not, and a replay goes on from where it was', async () => {
    let [kills, isMended] = [0, false];
    addStepType('kill', ({ items }) => {
      if (isMended) return [items];
      kills++;
      world.crash();
      return abandoned();
    });
    const lookUp = { ...read, url: 'http://outside.test/quick' };
    const killer = planOf('killer', [post('before'), lookUp, { name: 'kill', type: 'kill' }, post('after')]);
    const world = new World([killer, bystanders]);
    world.delayFor = slowBy(3000);
    await sendAll(world, bystanders, numbered(50));
    const [{ id }] = await sendAll(world, killer, ['bad'], { delivery: { eventId: 'bad' } });
    await world.pass(200_000);
    const left = world.rows.filter(({ status }) => status !== 'succeeded');
    expect(left).toMatchObject([{ id, deadLetter: true, failure: { code: 'crash-loop' } }]);
    expect(kills).toBeLessThan(10);

    isMended = true;
    await sendAll(world, killer, ['bad'], { delivery: { eventId: 'bad' } });
    expect((await world.store.find(id)).status).toBe('failed');
    await replay(world.ports, id, { by: 'person' });
    await world.pass(30_000);
    expect(statuses(world)).toEqual(new Set(['succeeded']));
    expect([...world.outside.effects.values()]).toEqual(Array(52).fill(1));
  });

  test('any number of them never count against one that waits for a reply', async () => {
    const world = new World([bystanders]);
    world.delayFor = slowBy(3000);
    await sendAll(world, bystanders, numbered(3));
    for (let kills = 0; kills < 30; kills++) {
      await world.pass(1000);
      world.crash();
    }
    await world.pass(30_000);
    expect(statuses(world)).toEqual(new Set(['succeeded']));
  });
});

test('a backlog that an outage left is woken no faster than there are places for it', async () => {
  const orders = planOf('orders', [post('slow', { timeout: '1m' })]);
  const world = new World([orders], { mostRunning: 10 });
  world.faultFor = () => 'unreachable';
  await sendAll(world, orders, numbered(40));
  await world.pass(60_000);
  let most = 0;
  world.afterCommit = () => {
    most = Math.max(most, world.engine.running);
  };
  [world.faultFor, world.delayFor] = [() => 'none', slowBy(10_000)];
  await world.pass(200_000);
  expect([statuses(world), most]).toEqual([new Set(['succeeded']), 5]);
});

test('those that wait for a dead destination fill the queue, which sheds until they have drained by themselves', async () => {
  const stated = { ...limits };
  onTestFinished(() => void Object.assign(limits, stated));
  Object.assign(limits, { queuedExecutions: 20, queuedWhenFull: 5 });
  const [orders, other] = [planOf('orders', [post('invoice')]), planOf('other', [])];
  const world = new World([orders, other]);
  world.faultFor = () => 'unreachable';
  let accepted = 0;
  for (const order of numbered(60)) {
    if (await world.run(world.send(orders, order, { waitMs: 0 }))) accepted++;
    await world.pass(10_000);
  }
  // The one that is probing the destination may not be counted.
  expect([20, 21]).toContain(accepted);
  expect(await world.run(world.send(other, 'A'))).toMatchObject({ status: 'succeeded' });

  world.faultFor = () => 'none';
  await world.pass(120_000);
  expect([statuses(world), world.outside.effects.size]).toEqual([new Set(['succeeded']), accepted]);
  expect(await world.run(world.send(orders, 'later'))).toMatchObject({ status: 'succeeded' });
});
