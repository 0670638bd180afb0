// One contract, one suite: the real store, and the one that the simulation stands on.
import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Cipher } from '../../src/credentials/cipher.ts';
import { SqlExecutions } from '../../src/store/executions.ts';
import { PostgresDatabase } from '../../src/store/postgres/database.ts';
import { SqliteDatabase } from '../../src/store/sqlite/database.ts';
import { MemoryStore } from '../simulation/memory-store.ts';
import { newDatabase } from '../support/servers.ts';

const openSqlite = async () => new SqlExecutions(await SqliteDatabase.open(':memory:'), new Cipher(randomBytes(32)));
async function openPostgres() {
  const database = await PostgresDatabase.open(newDatabase());
  onTestFinished(() => database.close());
  return new SqlExecutions(database, new Cipher(randomBytes(32)));
}
const origin = { workflowId: 'flow', versionId: 'flow@1', trigger: 'Start', startedAt: 1 };
const running = { status: 'running', dueAt: 1000 };
const upTo = (quota) => new Map([['flow', quota]]);

const first = (id, standing, create = {}) => ({
  id,
  claim: 0,
  position: 0,
  entries: ['"start"'],
  sealed: false,
  create: { ...origin, worker: 'a', ...create },
  standing,
});
const next = ({ row, position }, rest) => ({
  id: row.id,
  claim: row.claim,
  position,
  entries: ['"more"'],
  sealed: false,
  ...rest,
});

describe.each([
  ['SQLite', openSqlite],
  ...(process.env.MASAR_TEST_POSTGRES ? [['PostgreSQL', openPostgres]] : []),
  ['memory', async () => new MemoryStore()],
])('%s', (_name, open) => {
  const claimed = async (store, rest) =>
    (await store.claim({ worker: 'b', now: 100, leaseUntil: 5000, quotas: upTo(10), woken: [], ...rest })).map(
      ({ row }) => row.id,
    );

  test('gives entries back as they were written, sealed or not', async () => {
    const store = await open();
    const entries = [JSON.stringify({ z: 'a\nb \0 \ud800 مسار', a: 1 }), '"two"'];
    await store.commit([{ ...first('x', running), entries }]);
    await store.commit([next(await store.load('x'), { entries, sealed: true })]);
    expect(await store.load('x')).toMatchObject({
      row: { ...origin, status: 'running' },
      entries: [...entries, ...entries],
      position: 2,
    });
  });

  test('claims the longest due first, up to the quota', async () => {
    const store = await open();
    const queued = (id, dueAt) => first(id, { status: 'queued', dueAt });
    await store.commit([
      queued('late', 50),
      queued('future', 900),
      queued('early', 10),
      first('idle', { status: 'waiting' }),
    ]);
    expect([...(await store.countQueued()).values()]).toEqual([3]);
    expect([await claimed(store, { quotas: upTo(1) }), await claimed(store), await claimed(store)]).toEqual([
      ['early'],
      ['late'],
      [],
    ]);
    expect((await store.outlook('b')).due).toEqual([{ workflowId: 'flow', dueAt: 900 }]);
    expect(await claimed(store, { quotas: new Map(), woken: ['idle', 'early'] })).toEqual(['idle']);
  });

  test('shows and claims what is due workflow by workflow', async () => {
    const store = await open();
    const queued = (id, workflowId, dueAt) => first(id, { status: 'queued', dueAt }, { workflowId });
    await store.commit([queued('a1', 'a', 1), queued('a2', 'a', 2), queued('b1', 'b', 9), queued('c1', 'c', 3)]);
    expect((await store.outlook('b')).due.map(({ workflowId, dueAt }) => workflowId + dueAt)).toEqual([
      'a1',
      'b9',
      'c3',
    ]);
    expect(await claimed(store, { quotas: new Map(Object.entries({ a: 1, b: 1 })) })).toEqual(['a1', 'b1']);
  });

  test('admits one execution for each key and so many in all, and makes a replay queue again', async () => {
    const store = await open();
    const queueing = (id) => ({ key: id[0], atOnce: 2 });
    const move = async (id, standing) =>
      store.commit([next(await store.load(id), { standing, queueing: queueing(id) })]);
    const ids = ['a1', 'a2', 'b1', 'c1', 'a3'];
    await store.commit(ids.map((id) => ({ ...first(id, { status: 'queued', dueAt: 1 }), queueing: queueing(id) })));
    expect(await claimed(store)).toEqual(['a1', 'b1']);
    await move('a1', { status: 'waiting' });
    await move('a2', { status: 'canceled', endedAt: 2 });
    expect(await claimed(store)).toEqual([]);
    await move('b1', { status: 'failed', endedAt: 2 });
    await move('b1', { status: 'queued', dueAt: 3 });
    expect(await claimed(store)).toEqual(['c1']);
    await move('a1', { status: 'succeeded', endedAt: 4 });
    expect(await claimed(store)).toEqual(['a3']);
    await move('c1', { status: 'succeeded', endedAt: 5 });
    expect(await claimed(store)).toEqual(['b1']);
  });

  test('fences a worker whose lease ran out, and keeps one that renews', async () => {
    const store = await open();
    await store.commit([first('lost', running), first('kept', running)]);
    const [lost, kept] = [await store.load('lost'), await store.load('kept')];
    expect([await store.renew(['kept'], 'a', 9000), await store.renew(['lost'], 'z', 9000)]).toEqual([['kept'], []]);
    expect(await claimed(store, { now: 2000 })).toEqual(['lost']);
    expect(await store.commit([next(lost), next(lost, { standing: { status: 'succeeded' } }), next(kept)])).toEqual([
      'fenced',
      'fenced',
      'ok',
    ]);
    expect(await store.load('lost')).toMatchObject({ row: { status: 'running' }, entries: ['"start"'] });
  });

  test("recovers one worker's executions, and those that stood in a line", async () => {
    const store = await open();
    const waiting = (id, waitingFor) => first(id, { status: 'waiting', dueAt: 999, waitingFor });
    await store.commit([
      waiting('line', 'destination'),
      waiting('timer', 'timer'),
      first('mine', running),
      first('theirs', running, { worker: 'c' }),
    ]);
    await store.recover('a');
    expect(await claimed(store)).toEqual(['mine', 'line']);
  });

  test('tells a claim what each weighs, and how often its process died or its lease ran out', async () => {
    const store = await open();
    await store.commit([{ ...first('x', running), weight: 50_000 }]);
    await store.recover('a');
    const asked = [];
    const fits = ({ weight, deaths }) => asked.push([weight, deaths]) > 1;
    for (const now of [100, 100, 6000]) await claimed(store, { now, fits });
    expect(asked.join(' ')).toBe('50000,1 50000,1 50000,2');
    expect((await store.find('x')).deaths).toBe(2);
    await store.commit([
      next(await store.load('x'), { deaths: 0, standing: { status: 'waiting', waitingFor: 'retry' } }),
    ]);
    expect([(await store.find('x')).deaths, [...(await store.countHeldUp())]]).toEqual([0, [['flow', 1]]]);
  });

  test('takes an event id once for each trigger, even within one commit', async () => {
    const store = await open();
    const delivery = { eventId: 'e\0\uffff0041', bodyHash: 'h' };
    const writes = [
      first('x', running, { delivery }),
      first('y', running, { delivery }),
      first('z', running, { delivery, trigger: 'Other' }),
    ];
    expect(await store.commit(writes)).toEqual(['ok', 'repeat', 'ok']);
    expect([await store.findDelivery('flow', 'Start', delivery.eventId), await store.find('y')]).toEqual([
      { ...delivery, executionId: 'x' },
      undefined,
    ]);
  });

  test('does not let an execution sleep through a signal', async () => {
    const store = await open();
    await store.commit([first('x', running)]);
    await store.signal({ executionId: 'x', name: 'go', payload: { n: 1 } });
    const { signals } = await store.outlook('a');
    expect(signals).toMatchObject([{ executionId: 'x', name: 'go', payload: { n: 1 } }]);
    await store.commit([next(await store.load('x'), { standing: { status: 'waiting' } })]);
    expect(await claimed(store)).toEqual(['x']);
    await store.commit([next(await store.load('x'), { standing: { status: 'waiting' }, consumed: [signals[0].id] })]);
    expect([await claimed(store), (await store.load('x')).signals]).toEqual([[], []]);
  });

  test('creates children with their parent, and claims a family apart', async () => {
    const store = await open();
    const child = first('child', { status: 'queued', dueAt: 1 }, { parentId: 'x', rootId: 'x' });
    await store.commit([{ ...first('x', running), children: [child] }, first('other', { status: 'queued', dueAt: 1 })]);
    expect(await claimed(store, { family: 'x' })).toEqual(['child']);
  });

  test('closes the dead letters that a success supersedes', async () => {
    const store = await open();
    const failed = (id, fingerprint) => first(id, { status: 'failed', deadLetter: true, fingerprint });
    await store.commit([
      failed('same', 'f'),
      failed('other', 'g'),
      { ...first('x', { status: 'succeeded' }), supersedes: 'f' },
    ]);
    expect([(await store.find('same')).deadLetter, (await store.find('other')).deadLetter]).toEqual([false, true]);
  });
});

test('a commit that fails stores none of its writes', async () => {
  const store = await openSqlite();
  await expect(store.commit([first('x', running), first('x', running)])).rejects.toThrow('UNIQUE');
  expect(await store.find('x')).toBeUndefined();
});
