import { describe, expect, it } from 'vitest';
import { useInstallation } from '../../../test/support/in-process.ts';
import { operate } from './operate.ts';
import { readStaticData, saveStaticData } from './static-data.ts';

const masar = useInstallation();
const each = { type: 'split-out', field: 'list' };
const state = (operation, key, rest = {}) => ({ name: operation, type: 'state', operation, key, ...rest });
const get = async (key, workflow) => (await masar.runSteps([state('get', key)], {}, workflow)).items[0].value;

describe('state', () => {
  it('keeps a value for later executions of the same workflow only', async () => {
    await masar.runSteps([state('set', '__proto__', { value: { at: '{{ $json.at }}' } })], { at: 7 });
    expect(await get('__proto__')).toEqual({ at: 7 });
    expect(await get('__proto__', { name: 'Other' })).toBe(null);
    const { items } = await masar.runSteps([state('delete', '__proto__'), state('get', '__proto__', { default: 0 })]);
    expect(items).toEqual([{ value: 0 }]);
  });

  it('gives racing executions a number each', async () => {
    const runs = await Promise.all(Array.from({ length: 8 }, () => masar.runSteps([state('add', 'n')])));
    expect(runs.map(({ items }) => items[0].value).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  it('undoes a batch for one bad item, or hands that item on', async () => {
    await masar.runSteps([state('set', 'word', { value: 'x' })]);
    const event = { list: [{ key: 'count' }, { key: 'word' }] };
    const failed = await masar.runSteps([each, state('add', '{{ $json.key }}')], event);
    expect(failed.error).toMatchObject({ code: 'wrong-type', item: 1 });
    const { items } = await masar.runSteps([each, state('add', '{{ $json.key }}', { onError: 'continue' })], event);
    expect(items).toMatchObject([{ value: 1 }, { error: { code: 'wrong-type' } }]);
  });

  /** A context whose every action reaches the channel twice, as after a crash. */
  async function sendingTwice(step) {
    const { id } = await masar.runSteps([]);
    const channel = masar.installation.ports.channels.get('state');
    let call = 0;
    async function act(_item, { request }) {
      const sending = { key: `${id}-${call++}` };
      await channel.send(request, sending);
      return (await channel.send(request, sending)).reply;
    }
    return { step, act, execution: { id }, workflow: { id: 'test' } };
  }

  it('applies a write once however often it is sent', async () => {
    const add = { on: 'value', do: 'add', scope: 'workflow', name: 'once', value: 5 };
    expect(await operate(await sendingTwice('A'), 'write', [add])).toEqual([5]);
    expect(await get('once')).toBe(5);
  });

  it('saves only what code changed', async () => {
    const context = await sendingTwice('A');
    await masar.runSteps([state('set', 'gone', { value: 1 })]);
    const before = await readStaticData(context);
    await masar.runSteps([state('set', 'meanwhile', { value: 1 })]);
    const { gone: _gone, ...global } = before.global;
    await saveStaticData(context, before, { global: { ...global, added: 2 }, node: { own: 3 } });
    expect([await get('gone'), await get('meanwhile'), await get('added')]).toEqual([null, 1, 2]);
    expect((await readStaticData(context)).node).toEqual({ own: 3 });
    expect((await readStaticData({ ...context, step: 'B' })).node).toEqual({});
  });
});

it('shows variables to expressions', async () => {
  await masar.installation.variables.set('REGION', 'الرياض');
  const { items } = await masar.runSteps([{ type: 'set', fields: { region: '{{ $vars.REGION }}' } }]);
  expect(items).toEqual([{ region: 'الرياض' }]);
});

describe('only-new', () => {
  const pass = async (options, ...keys) => {
    const step = { type: 'only-new', key: '{{ $json.key }}', ...options };
    const { outputsOf } = await masar.runSteps([each, step], { list: keys.map((key) => ({ key })) });
    return outputsOf('only-new')[0].map(({ key }) => key);
  };

  it('gives each item to exactly one of the executions that race', async () => {
    const passed = await Promise.all([pass({}, 1, 2, 2), pass({}, 2, 3), pass({}, 3, 1)]);
    expect(passed.flat().sort()).toEqual([1, 2, 3]);
  });

  it('takes a long list as one, whose own keys it does not forget', async () => {
    const options = { history: 'long', remember: 1 };
    const keys = Array.from({ length: 2100 }, (_, key) => key);
    await pass(options, 2050);
    expect(await pass(options, ...keys, 0)).toEqual(keys.filter((key) => key !== 2050));
    expect(await pass(options, 0, 2050, 2099)).toEqual([2050]);
  });

  it('forgets the oldest keys, or all when told to', async () => {
    const options = { history: 'short', remember: 2 };
    for (const key of 'abc') await pass(options, key);
    expect(await pass(options, 'a', 'c')).toEqual(['a']);
    await masar.runSteps([{ type: 'forget-seen', history: 'short' }]);
    expect(await pass(options, 'c')).toEqual(['c']);
  });

  it('passes only what is later than all before', async () => {
    const options = { history: 'dates', newWhen: 'later' };
    await pass(options, '2030-01-02T00:00:00Z');
    expect(await pass(options, '2030-01-02T02:00:00+03:00', '2030-01-03T00:00:00Z')).toEqual(['2030-01-03T00:00:00Z']);
  });
});

describe('a data table', () => {
  async function tableNamed(table) {
    const columns = [{ name: 'email' }, { name: 'total', type: 'number' }, { name: 'due', type: 'date' }];
    await masar.runSteps([{ type: 'manage-tables', operation: 'create', table, columns }]);
    return (operation, options, list = [{}]) =>
      masar.runSteps([each, { type: 'table', table, operation, ...options }], { list });
  }
  const where = { email: '{{ $json.email }}' };

  it('gets one row from upserts that race', async () => {
    const on = await tableNamed('racing');
    const row = { email: "o'neil", due: '2030-01-01T03:00+03:00' };
    await Promise.all([1, 2, 3].map(() => on('upsert', { where }, [row, row])));
    expect((await on('get')).items).toMatchObject([
      { id: 1, email: "o'neil", total: null, due: '2030-01-01T00:00:00.000Z' },
    ]);
  });

  it('gives a new row the key by which an upsert looks for it', async () => {
    const on = await tableNamed('keyed');
    const rows = [1, 2].map((total) => ({ email: 'a', total }));
    await on('upsert', { where, values: { total: '{{ $json.total }}' } }, rows);
    expect((await on('get')).items).toMatchObject([{ email: 'a', total: 2 }]);
  });

  it('deletes no more than its limit, and nothing by a pattern with no text', async () => {
    const on = await tableNamed('narrow');
    await on(
      'insert',
      {},
      [1, 3, 2].map((total) => ({ email: 'a', total })),
    );
    const like = [{ column: 'email', is: 'like', value: '{{ $json.email }}' }];
    expect((await on('delete', { where: like }, [{ email: '' }])).error.message).toContain('fits every row');
    await on('delete', { where: { email: 'a' }, orderBy: 'total', descending: true, limit: 1 });
    expect((await on('get')).items).toMatchObject([{ total: 1 }, { total: 2 }]);
  });

  it('takes no row of a batch that has a bad one, and names the item', async () => {
    const on = await tableNamed('strict');
    expect((await on('insert', {}, [{ total: 1 }, { total: 'many' }])).error).toMatchObject({
      code: 'wrong-type',
      item: 1,
    });
    expect((await on('insert', {}, [{ totl: 1 }])).error.message).toContain('no column "totl"');
    expect((await on('get')).items).toEqual([]);
  });

  it('takes names, numbers and dates as people type them, unless they could mean two things', async () => {
    const on = await tableNamed('typed');
    const rows = [
      { Total: '−1,234.5', DUE: '5 Mar 2024' },
      { total: '-1 234,5', due: '٢٠٢٤/٣/٥' },
    ];
    const stored = { total: -1234.5, due: '2024-03-05T00:00:00.000Z' };
    expect((await on('insert', {}, rows)).items).toMatchObject([stored, stored]);
    for (const row of [{ total: '1,234' }, { due: '05/03/2024' }, { due: 45356 }])
      expect((await on('insert', {}, [row])).error.message).toContain(Object.values(row)[0]);
    expect((await on('insert', {}, [{ total: 1, Total: 2 }])).error.message).toContain('share the column "total"');
  });

  it('deletes nothing for a condition with no value, or in a dry run', async () => {
    const on = await tableNamed('careful');
    await on('insert', {}, [{ total: 1 }, { email: 'a', total: 2 }]);
    await on('delete', { where });
    await on('delete', { where, dryRun: true }, [{ email: 'a' }]);
    const { items } = await on('get', { orderBy: 'total', descending: true });
    expect(items.map(({ total }) => total)).toEqual([2, 1]);
    expect((await on('if-missing', { where }, [{ email: 'a' }, { email: 'b' }])).items).toEqual([{ email: 'b' }]);
  });

  it('starts its ids again when it is cleared', async () => {
    const on = await tableNamed('cleared');
    await on('insert', {}, [{}, {}]);
    await masar.runSteps([{ type: 'manage-tables', operation: 'clear', table: 'cleared' }]);
    await on('insert');
    expect((await on('get')).items).toMatchObject([{ id: 1 }]);
  });
});
