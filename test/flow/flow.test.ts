import { describe, expect, test } from 'vitest';
import { cancel } from '../../src/engine/interventions.ts';
import { listExecutions } from '../../src/store/record.ts';
import { n8nWorkflow, useFlows } from '../support/flows.ts';

const masar = useFlows();
const DAY = 86_400_000;
const numbers = (...list) => list.map((n) => ({ n }));
const set = (name, fields, after) => ({ name, type: 'set', fields, after });
const on = (step, output) => ({ step, output });
const isEven = { when: '{{ $json.n % 2 === 0 }}' };

async function startImported(id, ...rest) {
  await masar.publish(n8nWorkflow(id, ...rest));
  await masar.post(`${masar.url}/webhook/${id}`);
  return masar.follow((await listExecutions(masar.server.installation.queries, { workflowId: id }))[0].id);
}

describe('merge', () => {
  const a = [{ id: 1, tags: [1, 2], at: { x: 1 } }, { id: 2 }, { id: null, lone: true }];
  const b = [{ id: '2' }, { id: 1, tags: [3], at: { y: 2 } }, { id: null }, { id: 9 }];
  const merged = (options, data = { a, b }) =>
    masar.start(
      [
        { name: 'A', type: 'split-out', field: 'a', after: 'In' },
        { name: 'B', type: 'split-out', field: 'b', after: 'In' },
        { name: 'Merge', type: 'merge', after: ['A', { step: 'B', input: 1 }], ...options },
      ],
      [data],
    );
  const both = { id: 1, tags: [3], at: { x: 1, y: 2 } };

  test.each([
    [{ mode: 'fields', by: 'id' }, [both]],
    [{ mode: 'fields', by: 'id', keep: 'all-a' }, [both, a[1], a[2]]],
    [{ mode: 'fields', by: 'id', compare: 'text', keep: 'non-matches', only: 'b' }, [b[2], b[3]]],
    [{ mode: 'position', prefer: 0, depth: 'none' }, [a[0], { ...b[1], id: 2 }, a[2], b[3]]],
    [{ mode: 'sql', query: 'select id from input2 where id > ?', parameters: [5] }, [{ id: 9 }]],
  ])('%j', async (options, expected) => {
    expect((await (await merged(options)).is('succeeded')).itemsOf('Merge')).toEqual(expected);
  });

  test('names a field that no item has, and refuses too many pairs', async () => {
    expect((await (await merged({ mode: 'fields', by: 'ID' })).is('failed')).error.message).toContain('"ID"');
    const many = numbers(...Array(1001).keys());
    expect((await (await merged({ mode: 'pairs' }, { a: many, b: many })).is('failed')).error.code).toBe('too-large');
  });
});

describe.each(['parallel', 'depth-first', 'breadth-first'])('a loop, %s', (order) => {
  test('has one round for each batch, however many branches come back, or none', async () => {
    const { runsOf } = await masar.run(
      [
        { name: 'Loop', type: 'loop', size: 2, after: ['In', 'Even', 'Odd'] },
        { name: 'Small', type: 'filter', when: '{{ $json.n < 10 }}' },
        { name: 'If', type: 'if', ...isEven },
        set('Even', { via: 'even' }, 'If'),
        { name: 'Pause', type: 'wait', for: '1ms', after: on('If', 'false') },
        set('Odd', { via: "{{ $('In').item.json.n }}" }),
        { name: 'Done', type: 'no-op', after: on('Loop', 'done') },
      ],
      numbers(1, 2, 10, 11, 3),
      { order },
    );
    expect(runsOf('Loop')).toEqual([numbers(1, 2), numbers(10, 11), numbers(3)]);
    expect(runsOf('Done')).toEqual([
      [
        { n: 2, via: 'even' },
        { n: 1, via: 1 },
        { n: 3, via: 3 },
      ],
    ]);
  });

  test('nests, joins inside each round, and holds a join that follows it', async () => {
    const { runsOf } = await masar.run(
      [
        { name: 'Outer', type: 'loop', after: ['In', on('Inner', 'done')] },
        { name: 'Split', type: 'split-out', field: 'list' },
        { name: 'Inner', type: 'loop', after: ['Split', 'Round'] },
        { name: 'If', type: 'if', ...isEven },
        { name: 'Round', type: 'merge', after: ['If', { ...on('If', 'false'), input: 1 }] },
        { name: 'End', type: 'merge', after: ['In', { ...on('Outer', 'done'), input: 1 }] },
      ],
      [{ list: numbers(1, 2) }, { list: numbers(3) }],
      { order },
    );
    expect(runsOf('Inner', 1)).toEqual([numbers(1, 2), numbers(3)]);
    expect(runsOf('End')).toEqual([[{ list: numbers(1, 2) }, { list: numbers(3) }, ...numbers(1, 2, 3)]]);
  });
});

test('a wait lets each item go at its own time', async () => {
  const run = await masar.start([{ name: 'Wait', type: 'wait', for: '{{ $json.n }}d' }], numbers(14, 7, 7));
  await run.is('waiting');
  masar.skip(8 * DAY);
  await run.until(({ itemsOf, status }) => expect([itemsOf('Wait'), status]).toEqual([numbers(7, 7), 'waiting']));
  masar.skip(7 * DAY);
  expect((await run.is('succeeded')).runsOf('Wait')).toEqual([numbers(7, 7), numbers(14)]);
  const vague = await masar.start([{ name: 'Wait', type: 'wait', until: '3 days' }]);
  expect((await vague.is('failed')).error.message).toContain('neither a time nor a duration');
});

describe('a resume URL', () => {
  const link = (name, after) => set(name, { url: '{{ $execution.resumeUrl }}' }, after);
  const urlIn = async (run, step) =>
    (await run.until(({ itemsOf }) => expect(itemsOf(step)).toHaveLength(1))).itemsOf(step)[0].url;

  test('keeps an early call, and resumes one wait only', async () => {
    const run = await masar.start([
      link('Link'),
      { name: 'Pause', type: 'wait', for: '1d' },
      { name: 'First', type: 'wait-for-call' },
      link('Next'),
      { name: 'Second', type: 'wait-for-call', respond: 'result' },
      set('Sum', { sum: "{{ $('First').item.json.body.n + $json.body.n }}" }),
    ]);
    const url = await urlIn(run, 'Link');
    await run.is('waiting');
    expect((await fetch(url)).status).toBe(405);
    expect((await masar.post(`${url.slice(0, -2)}xx`)).status).toBe(404);
    const rivals = await Promise.all([masar.post(url, { n: 1 }), masar.post(url, { n: 1 })]);
    expect(rivals.map(({ status }) => status)).toEqual([200, 200]);
    expect((await masar.post(url, { n: 100 })).status).toBe(409);

    masar.skip(DAY);
    const next = await urlIn(run, 'Next');
    expect((await masar.post(url, { n: 200 })).status).toBe(409);
    expect((await masar.post(next, { n: 2 })).body.sum).toBe(3);
    expect((await masar.post(next, { n: 2 })).status).toBe(202);
  });

  test('goes to the wait of its own branch, or by its suffix, and times out', async () => {
    const run = await masar.start([
      link('Left', 'In'),
      { name: 'Late', type: 'wait-for-call', timeout: '2d' },
      set('Gave up', {}, on('Late', 'timeout')),
      link('Right', 'In'),
      { name: 'Paid', type: 'wait-for-call', suffix: 'paid' },
      { name: 'Sent', type: 'wait-for-call', after: 'Right' },
    ]);
    const [left, right] = [await urlIn(run, 'Left'), await urlIn(run, 'Right')];
    await masar.post(`${right}&a=1`, {}, { authorization: 'Bearer hush-hush' });
    await masar.post(`${right}/paid?b=2`);
    await run.until(({ itemsOf }) => expect(itemsOf('Paid')).toHaveLength(1));
    masar.skip(2 * DAY);
    const ended = await run.is('succeeded');
    expect(['Sent', 'Paid'].map((step) => ended.itemsOf(step)[0].query)).toEqual([{ a: '1' }, { b: '2' }]);
    expect(ended.itemsOf('Gave up')).toHaveLength(1);
    expect(JSON.stringify(ended)).not.toContain('hush-hush');
    expect((await masar.post(left)).status).toBe(409);
  });

  test('needs a step after its timeout', () => {
    expect(masar.problemsOf([{ name: 'W', type: 'wait-for-call', timeout: '1h' }])).toContain('output "timeout"');
  });

  test('of an imported workflow serves a second wait, whose caller a respond step answers', async () => {
    const assignments = { assignments: [{ name: 'url', value: '={{ $execution.resumeUrl }}' }] };
    const run = await startImported(
      'resumed',
      {
        Link: ['set', 3.4, { assignments }],
        One: ['wait', 1.1, { resume: 'webhook' }],
        Two: ['wait', 1.1, { resume: 'webhook', responseMode: 'responseNode' }],
        Reply: ['respondToWebhook', 1.1, { respondWith: 'text', responseBody: '={{ $json.query.n }}' }],
      },
      'In>Link Link>One One>Two Two>Reply',
    );
    const url = await urlIn(run, 'Link');
    await fetch(`${url}?n=1`);
    await run.until(({ itemsOf }) => expect(itemsOf('One')).toHaveLength(1));
    await fetch(`${url}?n=1`);
    expect(await (await fetch(`${url}?n=2`)).text()).toBe('2');
  });
});

test('an answer whose file is not named sends no other', async () => {
  const steps = [
    { name: 'File', type: 'to-file', field: 'text' },
    { name: 'Answer', type: 'respond', file: '{{ $json.wanted }}' },
  ];
  const trigger = { name: 'In', type: 'webhook', path: 'file', auth: 'none', items: '{{ $json.body }}' };
  await masar.publish({ name: 'file', triggers: [trigger], steps });
  expect((await masar.post(`${masar.url}/webhook/file`, { text: 'private' })).status).toBe(500);
});

describe('a missing number', () => {
  const amounts = [{ n: null }, { n: '' }, {}, { n: '0' }];

  test('is not a small one', async () => {
    const when = { value: '{{ $json.n }}', as: 'number', convert: 'safely', lessThan: 100 };
    const { itemsOf } = await masar.run([{ name: 'Small', type: 'filter', when }], amounts);
    expect(itemsOf('Small')).toEqual([{ n: '0' }]);
  });

  test('counts as 0 in a workflow from n8n', async () => {
    const test = { leftValue: '={{ null }}', rightValue: 100, operator: { type: 'number', operation: 'lt' } };
    const run = await startImported('small', { If: ['if', 2.2, { conditions: { conditions: [test] } }] }, 'In>If');
    expect((await run.is('succeeded')).itemsOf('If')).toHaveLength(1);
  });
});

describe('a sub-workflow', () => {
  const callable = (name, steps, inputs) =>
    masar.publish({ name, triggers: [{ name: 'Call', type: 'workflow-call', inputs }], steps });

  test('gets its declared inputs, and its result keeps the lineage', async () => {
    const inputs = [
      { name: 'n', type: 'number', required: true },
      { name: 'unit', default: 'kg' },
    ];
    await callable(
      'sorter',
      [
        { name: 'Sort', type: 'sort', by: ['n'] },
        { name: 'Last', type: 'no-op' },
      ],
      inputs,
    );
    const steps = [
      { name: 'Sub', type: 'sub-workflow', workflow: 'sorter' },
      set('Back', { was: "{{ $('In').item.json.was }}" }),
    ];
    const { itemsOf } = await masar.run(steps, [
      { n: 2, was: 'b' },
      { n: 1, was: 'a' },
    ]);
    expect(itemsOf('Back')).toEqual([
      { n: 1, unit: 'kg', was: 'a' },
      { n: 2, unit: 'kg', was: 'b' },
    ]);
    const { error } = await (await masar.start(steps, [{ n: 1 }, { n: 'two' }])).is('failed');
    expect(error).toMatchObject({
      step: 'Sub',
      item: 1,
      message: expect.stringContaining('"n" must be of type number'),
    });
  });

  test('runs for each item, and a failure is that of its item', async () => {
    await callable('odd', [
      { name: 'If', type: 'if', ...isEven },
      { name: 'Stop', type: 'stop', message: 'even' },
    ]);
    const sub = {
      name: 'Sub',
      type: 'sub-workflow',
      workflow: 'odd',
      runs: 'for-each-item',
      concurrency: 3,
      onError: 'branch',
      failedItems: { droppable: true },
    };
    const { itemsOf } = await masar.run([sub], numbers(1, 2, 3));
    expect(itemsOf('Sub')).toEqual(numbers(1, 3));
    expect(itemsOf('Sub', 1)).toMatchObject([{ n: 2, error: { code: 'sub-workflow-failed' } }]);
  });

  test('that runs once is not given the items of another', async () => {
    await callable('north', []);
    const sub = { name: 'Sub', type: 'sub-workflow', workflow: '{{ $json.to }}' };
    const items = [{ to: 'north' }, { to: 'south' }];
    expect((await (await masar.start([sub], items)).is('failed')).error).toMatchObject({ field: 'workflow', item: 1 });
    expect(await listExecutions(masar.server.installation.queries, { workflowId: 'north' })).toEqual([]);
    expect((await masar.run([{ ...sub, firstItemChooses: true }], items)).itemsOf('Sub')).toEqual(items);
  });

  test('that is not waited for outlives its caller', async () => {
    await callable('slow', [{ name: 'Wait', type: 'wait', for: '1w' }]);
    await masar.run([{ name: 'Sub', type: 'sub-workflow', workflow: 'slow', wait: false }]);
    const { queries, ports } = masar.server.installation;
    const [{ id }] = await listExecutions(queries, { workflowId: 'slow' });
    await masar.follow(id).is('waiting');
    await cancel(ports, id, 'test');
  });
});

test("n8n's older order follows the connections, and runs a branch that a merge lacks", async () => {
  const nodes = { Low: ['noOp', 1], High: ['noOp', 1], Loose: ['noOp', 1], Merge: ['merge', 2.1] };
  const run = await startImported('older', nodes, 'In>High In>Low Low>Merge Loose>Merge:1', 'v0');
  const { steps, itemsOf } = await run.is('succeeded');
  expect(steps.map(({ step }) => step)).toEqual(['In', 'High', 'Low', 'Loose', 'Merge']);
  expect(itemsOf('Merge')[1]).toEqual({});
});
