import { describe, expect, test } from 'vitest';
import { cancel, replay } from '../../src/engine/interventions.ts';
import { planOf, post, World } from '../simulation/world.ts';

const by = 'person';
const flow = planOf('flow', [post('invoice'), post('notify')]);
const pathsOf = (world) => world.outside.requests.map(({ path }) => path);

/** A world whose requests meet `faults` in turn, and then none. */
function worldOf(plans, faults = [], options = {}) {
  const world = new World(plans, options);
  world.faultFor = () => faults.shift();
  return world;
}

describe('second deliveries', () => {
  const delivery = { eventId: 'A', bodyHash: 'first' };

  test('start nothing, not even a read, and get the first answer', async () => {
    const plan = planOf('flow', [post('stock', { method: 'GET' }), post('invoice')]);
    const world = worldOf([plan]);
    const reports = await world.run(Promise.all([1, 2, 3].map(() => world.send(plan, 'A', { delivery }))));
    reports.push(await world.run(world.send(plan, 'A', { delivery })));
    expect(pathsOf(world)).toEqual(['/stock', '/invoice']);
    expect(reports.map(({ id, last }) => [id, last.outputs[0].items[0].json])).toEqual(
      Array(4).fill([world.rows[0].id, { ok: true }]),
    );
  });

  test('resume an execution that failed', async () => {
    const world = worldOf([flow], ['none', 'refused']);
    expect(await world.run(world.send(flow, 'A', { delivery }))).toMatchObject({
      status: 'failed',
      failedCleanly: false,
    });
    expect(await world.run(world.send(flow, 'A', { delivery }))).toMatchObject({ status: 'succeeded' });
    expect([world.rows.length, pathsOf(world)]).toEqual([1, ['/invoice', '/notify', '/notify']]);
  });

  test('with another body are kept as one dead letter, which can be replayed', async () => {
    const world = worldOf([flow]);
    await world.run(world.send(flow, 'A', { delivery }));
    const changed = () => world.run(world.send(flow, 'B', { delivery: { ...delivery, bodyHash: 'second' } }));
    const [{ id, failedCleanly }, again] = [await changed(), await changed()];
    expect([again.id, Boolean(failedCleanly), again.failedCleanly]).toEqual([id, false, false]);
    expect(world.rows[1]).toMatchObject({ id, deadLetter: true, failure: { code: 'event-id-reused' } });
    await replay(world.ports, id, { by });
    await world.pass(60_000);
    expect([...world.outside.effects.keys()]).toEqual(['/invoice A', '/notify A', '/invoice B', '/notify B']);
  });

  test('with no id are never merged, but success closes the dead letter of a twin that was answered 500', async () => {
    const world = worldOf([flow], ['refused', 'refused']);
    const send = (fingerprint) => world.run(world.send(flow, fingerprint, { fingerprint }));
    const [first] = [await send('A'), await send('B'), await send('A'), await send('A')];
    expect(world.rows.map(({ status, deadLetter }) => `${status} ${deadLetter}`)).toEqual([
      'failed false',
      'failed true',
      'succeeded false',
      'succeeded false',
    ]);
    await expect(replay(world.ports, first.id, { by })).rejects.toThrow('has been dealt with');
  });
});

describe('replay', () => {
  const lines = [{ name: 'lines', type: 'lines' }, post('reserve', { body: '{{ $json.order }}' })];

  async function replayed(before, after, faults) {
    const plans = [planOf('flow', before), planOf('flow', after ?? before, { version: 2 })];
    const world = worldOf(plans, faults);
    const { id } = await world.run(world.send(plans[0], 'A'));
    await replay(world.ports, id, { by, versionId: after && 'flow@2' });
    await world.pass(60_000);
    return world;
  }

  test('skips finished items, and changes the key of an action that was only ever refused', async () => {
    const { requests } = (await replayed(lines, undefined, ['none', 'refused'])).outside;
    expect(requests.map(({ body }) => body)).toEqual(['A.1', 'A.2', 'A.2', 'A.3']);
    expect(new Set(requests.map(({ key }) => key)).size).toBe(4);
  });

  test('never sends a doubtful action again', async () => {
    const world = await replayed([post('invoice')], undefined, ['droppedAfter']);
    expect([world.rows[0].status, pathsOf(world)]).toEqual(['in-doubt', ['/invoice']]);
  });

  test('on the newest version evaluates afresh only what was never applied', async () => {
    const mended = [post('invoice', { body: 'changed' }), post('notify', { url: 'http://outside.test/mended' })];
    const world = await replayed([post('invoice'), post('notify')], mended, ['none', 'refused']);
    expect(pathsOf(world)).toEqual(['/invoice', '/notify', '/mended']);
    expect(world.rows[0]).toMatchObject({ status: 'succeeded', versionId: 'flow@2' });
  });

  test('on the newest version runs a mended earlier step again', async () => {
    const stock = (path) => post('stock', { method: 'GET', url: `http://outside.test/${path}` });
    const world = await replayed(
      [stock('wrong'), post('invoice')],
      [stock('right'), post('invoice')],
      ['none', 'refused'],
    );
    expect(pathsOf(world)).toEqual(['/wrong', '/invoice', '/right', '/invoice']);
  });

  test('on the newest version can settle a doubt with a look-up that was added since', async () => {
    const verify = { url: 'http://outside.test/find', query: { effect: '/invoice A' } };
    const world = await replayed([post('invoice')], [post('invoice', { verify })], ['droppedAfter']);
    expect([world.rows[0].status, pathsOf(world)]).toEqual(['succeeded', ['/invoice', '/find']]);
  });

  test.each([
    ['renamed', [post('bill'), post('notify')], 'has no match there'],
    ['fed by other items', [lines[0], post('invoice'), post('notify')], 'connected differently'],
  ])('refuses a version in which a step that acted is %s', async (_name, after, message) => {
    await expect(replayed([post('invoice'), post('notify')], after, ['none', 'refused'])).rejects.toThrow(message);
  });

  test('of a parent resumes its failed sub-workflow', async () => {
    const parent = planOf('parent', [{ name: 'call', type: 'call', workflow: 'flow' }]);
    const world = worldOf([flow, parent], ['none', 'refused']);
    const { id, failedCleanly } = await world.run(world.send(parent, 'A'));
    await replay(world.ports, id, { by });
    await world.pass(60_000);
    expect([failedCleanly, pathsOf(world), world.rows[0].status]).toEqual([
      false,
      ['/invoice', '/notify', '/notify'],
      'succeeded',
    ]);
  });
});

describe('waiting', () => {
  const branches = [{ name: 'pause', type: 'pause', ms: 86_400_000 }, post('later'), post('now', { after: 'Start' })];

  test('holds no memory, and does not hold up a sibling', async () => {
    const plan = planOf('flow', branches);
    const world = worldOf([plan], [], { pollMs: 3_600_000 });
    const report = await world.run(world.send(plan, 'A'));
    expect([report.status, world.engine.running, pathsOf(world)]).toEqual(['waiting', 0, ['/now']]);
    await world.pass(86_400_000);
    expect([world.rows[0].status, pathsOf(world)]).toEqual(['succeeded', ['/now', '/later']]);
  });

  test.each([
    [2000, 1],
    [86_400_000, 0],
  ])('of %d ms keeps %d large execution in memory, since reading it back is costly', async (ms, kept) => {
    const plan = planOf('flow', [{ name: 'pause', type: 'pause', ms }]);
    const world = worldOf([plan], [], { pollMs: 3_600_000 });
    await world.run(world.send(plan, 'A'.repeat(3_000_000), { waitMs: 0 }));
    await world.pass(1000);
    expect(world.engine.running).toBe(kept);
  });

  test('holds up later branches in depth-first order', async () => {
    const plan = planOf('flow', branches, { order: 'depth-first' });
    const world = worldOf([plan], [], { pollMs: 3_600_000 });
    await world.run(world.send(plan, 'A', { waitMs: 2 * 86_400_000 }));
    expect(pathsOf(world)).toEqual(['/later', '/now']);
  });
});

describe('stopping', () => {
  async function midSend(fault) {
    const world = worldOf([flow], [fault], { pollMs: 100 });
    const { id } = await world.run(world.send(flow, 'A', { waitMs: 0 }));
    await world.pass(100);
    return { world, id };
  }

  test.each([
    ['late', false],
    ['silent', true],
  ])('cancel waits for a send that is %s, and starts no other; dead letter: %s', async (fault, deadLetter) => {
    const { world, id } = await midSend(fault);
    expect(await cancel(world.ports, id, by)).toBe('requested');
    await world.pass(1000);
    expect(world.rows[0].status).toBe('running');
    await world.pass(130_000);
    expect([world.rows[0].status, world.rows[0].deadLetter, pathsOf(world)]).toEqual([
      'canceled',
      deadLetter,
      ['/invoice'],
    ]);
  });

  test('shutdown records the send in flight, and the next start goes on from there', async () => {
    const { world } = await midSend('late');
    expect(await world.run(world.engine.stop(30_000))).toBe(0);
    expect([pathsOf(world), await world.run(world.send(flow, 'B'))]).toEqual([['/invoice'], undefined]);
    world.crash();
    await world.pass(1000);
    expect([world.rows[0].status, pathsOf(world)]).toEqual(['succeeded', ['/invoice', '/notify']]);
  });
});

describe('a full disk', () => {
  test('refuses new events, and keeps the results of sends until it can store them', async () => {
    const world = worldOf([flow], ['late']);
    await world.run(world.send(flow, 'A', { waitMs: 0 }));
    world.commitFate = () => 'disk-full';
    expect(await world.run(world.send(flow, 'B'))).toBeUndefined();
    await world.pass(60_000);
    expect(pathsOf(world)).toEqual(['/invoice']);
    world.commitFate = () => undefined;
    await world.pass(2000);
    expect([world.rows.map(({ status }) => status), pathsOf(world)]).toEqual([['succeeded'], ['/invoice', '/notify']]);
  });
});

test('an execution of two actions waits for the disk three times, and many share those commits', async () => {
  const world = worldOf([flow]);
  world.random.below = () => 0;
  await world.pass(10);
  await world.run(world.send(flow, 'A'));
  expect(world.commits).toBe(3);
  await world.run(Promise.all(Array.from({ length: 50 }, (_, index) => world.send(flow, `B${index}`))));
  expect(world.commits).toBe(6);
});

test('a full queue refuses events, and a long one is worked off oldest first', async () => {
  const world = worldOf([flow], [], { mostRunning: 1 });
  await world.run(Promise.all(['A', 'B', 'C'].map((order) => world.send(flow, order, { waitMs: 0 }))));
  world.engine.backlog.counted(new Map([['flow', 100_000]]));
  expect(await world.run(world.send(flow, 'D'))).toBeUndefined();
  await world.pass(1000);
  expect(world.outside.requests.map(({ body }) => body).join('')).toBe('AABBCC');
});

test('a queue that one workflow has filled still takes the events of another', async () => {
  const other = planOf('other', [post('stock')], { concurrency: { atOnce: 1 } });
  const world = worldOf([flow, other]);
  await world.pass(10);
  world.engine.backlog.counted(new Map([['flow', 100_000]]));
  expect(await world.run(world.send(other, 'A'))).toMatchObject({ status: 'succeeded' });
});

test('fewer large executions are in memory at once, also after a crash, and others pass them', async () => {
  const other = planOf('other', [post('stock')]);
  const world = worldOf([flow, other], [], { runningBytes: 3_000_000 });
  world.delayFor = ({ url }) => (url.endsWith('/invoice') ? 500 : 0);
  const items = [{ json: { order: 'A', scan: 'x'.repeat(1_000_000) } }];
  for (let sent = 0; sent < 8; sent++) await world.run(world.send(flow, 'A', { items, waitMs: 0 }));
  expect(world.engine.running).toBe(2);
  expect(await world.run(world.send(other, 'B'))).toMatchObject({ status: 'succeeded' });

  let most = 0;
  world.afterCommit = () => {
    most = Math.max(most, world.engine.running);
  };
  world.crash();
  await world.pass(10_000);
  expect(most).toBeLessThanOrEqual(3);
  expect(world.rows.filter(({ endedAt }) => !endedAt)).toEqual([]);
  await world.run(Promise.all(Array.from({ length: 16 }, () => world.send(flow, 'C', { waitMs: 0 }))));
  expect(world.engine.running).toBe(16);
});
