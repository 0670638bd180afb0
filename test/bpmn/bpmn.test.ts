// biome-ignore-all lint/suspicious/noTemplateCurlyInString: diagrams write their expressions so

import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { Engine } from 'bpmn-engine';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readWorkflowText } from '../../src/importers/index.ts';
import { catalog } from '../../src/server/catalog.ts';
import { withChanges } from '../../src/steps/process/changes.ts';
import { limits } from '../../src/workflow/limits.ts';
import { useFlows } from '../support/flows.ts';
import { eventually } from '../support/masar.ts';
import { after, diagram, error, extended, message, on, script, sub, terminate, timer } from './diagram.ts';

const masar = useFlows();
const DAY = 86_400_000;
let count = 0;

/** Publishes a diagram whose start is bound to a webhook, and starts it. */
async function start(nodes, flows, variables = {}, { beside, elements } = {}) {
  const id = `p${++count}`;
  const bindings = { elements: { start: { type: 'webhook', path: id, auth: 'none' }, ...elements } };
  const files = [
    { name: 'a.bpmn', text: diagram(id, nodes, flows, beside) },
    { name: 'a.bindings.yaml', text: JSON.stringify(bindings) },
  ];
  const { results } = await masar.local('POST /imports', { files, publish: true });
  expect(
    results.flatMap(({ findings, unsupported }) => [
      ...unsupported,
      ...findings.filter(({ level }) => level === 'error'),
    ]),
  ).toEqual([]);
  return masar.follow((await masar.post(`${masar.url}/webhook/${id}`, variables)).body.id);
}

const run = async (...given) => (await start(...given)).is('succeeded');
const tasksOf = async ({ id }, status = 'open') =>
  (await masar.local('GET /tasks', { for: 'anyone', executionId: id, status })).data;
const opened = (execution, titles) =>
  vi.waitFor(
    async () => {
      const tasks = await tasksOf(execution);
      expect(tasks.map(({ title }) => title).sort()).toEqual(titles);
      return tasks;
    },
    { timeout: 20_000, interval: 25 },
  );
async function decide({ id }, decision, answers) {
  await masar.local('POST /tasks/:id/decide', { id, decision, answers });
  masar.skip(0);
}
async function send(sent) {
  const { status } = await masar.local('POST /messages', sent);
  masar.skip(0);
  return status;
}

describe('takes the same paths as bpmn-engine', () => {
  const tasks = (...ids) => Object.fromEntries(ids.map((id) => [id, 'task']));
  const end = 'endEvent';
  const split = { ...tasks('a', 'b', 'c', 'd'), end };
  const branches = ['start>split', 'split>a>join?${x}', 'split>b>join?${y}', 'split>c>join', 'join>d>end'];
  const choices = [true, false].flatMap((x) => [true, false].map((y) => ({ x, y })));
  const cases = {
    exclusive: [
      { ...split, split: ['exclusiveGateway', 'default="split_c"'], join: 'exclusiveGateway' },
      branches,
      choices,
    ],
    'an inclusive split': [
      { ...split, split: ['inclusiveGateway', 'default="split_c"'], join: 'exclusiveGateway' },
      branches,
      choices,
    ],
    // With two branches taken, bpmn-engine 25 passes this join twice, where the standard says once. A test below has that case.
    'an inclusive join': [
      { ...split, split: ['inclusiveGateway', 'default="split_c"'], join: 'inclusiveGateway' },
      branches,
      choices.slice(1),
    ],
    parallel: [
      { ...split, split: 'parallelGateway', join: 'parallelGateway' },
      ['start>split>a>b>join>d>end', 'split>c>join'],
    ],
    'two tokens with no join': [{ ...tasks('a', 'b', 'c', 'd'), end }, ['start>a>b>d>end', 'a>c>d']],
    'a race of timers': [
      { race: 'eventBasedGateway', slow: after('PT1H'), fast: after('PT0.01S'), ...tasks('a', 'b') },
      ['start>race>slow>a', 'race>fast>b'],
    ],
    'a time limit on a sub-process': [
      {
        work: sub({ s: 'startEvent', long: after('PT1H'), a: 'task' }, ['s>long>a']),
        late: on('work', timer('PT0.01S')),
        ...tasks('b', 'c'),
      },
      ['start>work>b', 'late>c'],
    ],
    'an error out of a sub-process': [
      {
        work: sub(
          { s: 'startEvent', g: ['exclusiveGateway', 'default="g_a"'], a: 'task', bad: [end, '', error('e')] },
          ['s>g>a', 'g>bad?${x}'],
        ),
        caught: on('work', error('e')),
        ...tasks('b', 'c'),
      },
      ['start>work>b', 'caught>c'],
      [{ x: true }, { x: false }],
    ],
    terminate: [
      { split: 'parallelGateway', long: after('PT1H'), ...tasks('a', 'b'), stop: terminate },
      ['start>split>long>a', 'split>b>stop'],
    ],
  };
  const beside = '<error id="e" errorCode="E1"/>';

  test.each(
    Object.entries(cases).flatMap(([name, [nodes, flows, inputs = [{}]]]) =>
      inputs.map((each) => [name, each, nodes, flows]),
    ),
  )('%s %j', async (_, variables, nodes, flows) => {
    const xml = diagram('theirs', nodes, flows, beside);
    const theirs = [];
    const listener = new EventEmitter().on('activity.end', ({ id, type }) => type === 'bpmn:Task' && theirs.push(id));
    const engine = new Engine({ source: xml.replaceAll('${', '${environment.variables.') });
    await Promise.all([engine.waitFor('end'), engine.execute({ listener, variables })]);

    const ids = [...xml.matchAll(/<task id="(\w+)"/g)].map(([, id]) => id);
    const elements = Object.fromEntries(ids.map((id) => [id, { type: 'no-op' }]));
    const { runsOf } = await run(nodes, flows, variables, { beside, elements });
    expect(theirs).not.toEqual([]);
    expect(ids.flatMap((id) => runsOf(id).map(() => id)).sort()).toEqual(theirs.sort());
  });
});

test('scripts, FEEL and loops work on the variables, and a join keeps what each branch set', async () => {
  const feel = [
    'scriptTask',
    '',
    extended('<zeebe:script expression="=sum(for n in list return n * 2)" resultVariable="total"/>'),
  ];
  const { itemsOf } = await run(
    {
      split: 'parallelGateway',
      count: script('execution.setVariable("n", n + 1)'),
      more: ['exclusiveGateway', 'default="more_join"'],
      feel,
      due: [
        'scriptTask',
        'scriptFormat="feel" camunda:resultVariable="due"',
        '<script>date("2030-01-31") + duration("P1D")</script>',
      ],
      join: 'parallelGateway',
      end: 'endEvent',
    },
    ['start>split>count>more>join>end', 'more>count?${n lt 3 and not empty list}', 'split>feel>due>join'],
    { n: 0, list: [1, 2] },
  );
  expect(itemsOf('end')).toEqual([{ n: 3, list: [1, 2], total: 6, due: expect.stringMatching(/^2030-02-01/) }]);
});

test.each([
  [
    'a variable that was never set',
    ['start>g', 'g>a?${!approved}'],
    'exclusiveGateway',
    'there is no field "approved"',
  ],
  ['no true condition', ['start>g', 'g>a?= n > 1'], 'exclusiveGateway', 'no condition after g is true'],
  ['a join that can never be complete', ['start>g>a', 'b>g'], 'parallelGateway', 'waits for 2 branches'],
])('%s fails the execution', async (_, flows, g, text) => {
  const { error } = await (await start({ g, a: 'endEvent', b: 'task' }, flows, { n: 0 })).is('failed');
  expect(error.message).toContain(text);
});

test('an inclusive join in a loop waits for the branches that were taken, and only for them', async () => {
  const execution = await start(
    {
      split: 'inclusiveGateway',
      a: 'userTask',
      b: script('n += 1'),
      join: 'inclusiveGateway',
      more: ['exclusiveGateway', 'default="more_end"'],
      end: 'endEvent',
      top: 'exclusiveGateway',
    },
    ['start>top>split>b>join>more>end', 'split>a>join?${n == 1}', 'more>top?${n < 3}'],
    { n: 0 },
  );
  const [task] = await opened(execution, ['a']);
  await decide(task);
  expect((await execution.is('succeeded')).itemsOf('join').map(({ n }) => n)).toEqual([1, 2, 3]);
});

test('an unbound process is run by hand, by the people of its lanes', async () => {
  const lanes = '<lane id="l" name="Finance"><flowNodeRef>check</flowNodeRef></lane>';
  const execution = await start(
    {
      lanes: ['laneSet', '', lanes],
      check: 'serviceTask',
      ok: ['exclusiveGateway', 'default="ok_no"'],
      sign: [
        'userTask',
        'camunda:assignee="${boss}"',
        extended('<camunda:formData><camunda:formField id="note" type="string"/></camunda:formData>'),
      ],
      how: 'exclusiveGateway',
      ...{ post: 'endEvent', fax: 'endEvent', no: 'endEvent' },
    },
    ['start>check>ok>no', 'ok>sign>how>post?${approved && amount > 5}', 'how>fax'],
    { amount: 9 },
  );
  const [check] = await opened(execution, ['check']);
  expect(check.assignees).toEqual(['group:finance']);
  expect((await masar.local('GET /tasks/:id', { id: check.id })).form.fields.map(({ name }) => name)).toEqual([
    'boss',
    'approved',
  ]);
  await decide(check, 'done', { approved: true, boss: 'boss@example.com' });
  const [sign] = await opened(execution, ['sign']);
  expect(sign.assignees).toEqual(['boss@example.com']);
  await decide(sign, 'done', { note: 'fine' });
  await decide((await opened(execution, ['how']))[0], 'fax');
  expect((await execution.is('succeeded')).itemsOf('fax')).toMatchObject([{ amount: 9, approved: true, note: 'fine' }]);
});

test('a cycle reminds while a task is open, and an interrupting timer cancels it and may lead back to it', async () => {
  const execution = await start(
    {
      task: 'userTask',
      nudge: on('task', timer('R2/P1D', 'timeCycle'), false),
      late: on('task', timer('P7D')),
      end: 'endEvent',
    },
    ['start>task>end', 'late>task'],
  );
  const [first] = await opened(execution, ['task']);
  await execution.is('waiting');
  masar.skip(8 * DAY);
  await execution.until(({ runsOf }) => expect(runsOf('late')).toHaveLength(1));
  const [second] = await opened(execution, ['task']);
  expect(await tasksOf(execution, 'canceled')).toMatchObject([{ id: first.id }]);
  await expect(decide(first)).rejects.toThrow('canceled');
  await decide(second);
  const { runsOf } = await execution.is('succeeded');
  expect(['nudge', 'late', 'end'].map((id) => runsOf(id).length)).toEqual([2, 1, 1]);
});

test('a branch that leaves a file alone does not undo the change of another', () => {
  const [draft, signed] = [{ blob: 'draft' }, { blob: 'signed' }];
  const item = (contract) => ({ json: {}, files: { contract } });
  expect(withChanges(item(draft), [item(signed), item({ ...draft })]).files).toEqual({ contract: signed });
});

test.each([
  ['before', 'A'],
  ['during', 'B'],
])('a message sent %s the wait leaves by the event that has its key', async (when, id) => {
  const events = ['buyer', 'seller'].map((name) => ({ name, message: 'signed', key: `${name}-${id}` }));
  const message = { name: 'signed', key: `seller-${id}`, id };
  if (when === 'before') await send(message);
  const run = await masar.start([{ name: 'Wait', type: 'process.wait', events }]);
  if (when === 'during') await run.is('waiting').then(() => send(message));
  const { itemsOf } = await run.is('succeeded');
  expect([itemsOf('Wait', 0).length, itemsOf('Wait', 1).length]).toEqual([0, 1]);
});

describe('messages', () => {
  const beside = `<message id="m" name="paid">${extended('<zeebe:subscription correlationKey="=order"/>')}</message>`;
  const race = (order) =>
    start(
      { race: 'eventBasedGateway', paid: ['intermediateCatchEvent', '', message('m')], late: after('P1D') },
      ['start>race>paid', 'race>late'],
      { order },
      { beside },
    );

  test('reach the execution with their key, once, even if they come early', async () => {
    expect(await send({ name: 'paid', key: 3, payload: { sum: 30 } })).toBe('kept');
    const [one, two, three] = [await race(1), await race(2), await race(3)];
    await Promise.all([one.is('waiting'), two.is('waiting')]);
    expect(await send({ name: 'paid', key: 2, id: 'x', payload: { sum: 20 } })).toBe('delivered');
    expect(await send({ name: 'paid', key: 2, id: 'x' })).toBe('repeat');
    expect((await two.is('succeeded')).itemsOf('paid')).toEqual([{ order: 2, sum: 20 }]);
    expect((await three.is('succeeded')).itemsOf('paid')).toEqual([{ order: 3, sum: 30 }]);
    masar.skip(DAY);
    expect((await one.is('succeeded')).itemsOf('late')).toEqual([{ order: 1 }]);
    await expect(send({ name: 'paid', key: 1, keepFor: '0s' })).rejects.toThrow('no execution waits');
  });

  test('start a process, and interrupt a called one', async () => {
    const nodes = {
      start: ['startEvent', '', message('go')],
      call: ['callActivity', 'calledElement="inner"'],
      off: on('call', message('stop')),
    };
    const files = [
      {
        name: 'outer.bpmn',
        text: diagram('outer', nodes, ['start>call'], '<message id="go" name="go"/><message id="stop" name="stop"/>'),
      },
      { name: 'inner.bpmn', text: diagram('inner', { long: after('P1Y') }, ['start>long']) },
    ];
    await masar.local('POST /imports', { files, publish: true });
    const api = await masar.person('ops@example.com', 'operator');
    const { executionIds } = await api('POST /messages', { name: 'go', key: 'K', id: '1' });
    expect((await api('POST /messages', { name: 'go', key: 'K', id: '1' })).status).toBe('repeat');
    const execution = masar.follow(executionIds[0]);
    await execution.is('waiting');
    await api('POST /messages', { name: 'stop', key: 'K' });
    expect((await execution.is('succeeded')).itemsOf('off')).toEqual([{ businessKey: 'K' }]);
    const { data: items } = await api('GET /executions', { workflowId: 'inner' });
    await masar.follow(items[0].id).is('canceled');
  });
});

describe('multi-instance', () => {
  const marker = (inTurn) =>
    `<multiInstanceLoopCharacteristics isSequential="${inTurn}">${extended(
      '<zeebe:loopCharacteristics inputCollection="=list" inputElement="n" outputCollection="all" outputElement="=twice"/>',
    )}</multiInstanceLoopCharacteristics>`;
  const double = (loop) => script('n * 2', 'camunda:resultVariable="twice"', loop);

  test.each([
    ['a task in turn', double(marker(true)), [1, 2, 3]],
    ['a task with no elements', double(marker(false)), []],
    ['a sub-process side by side', sub({ s: 'startEvent', inner: double() }, ['s>inner'], marker(false)), [1, 2]],
  ])('%s', async (_, work, list) => {
    const [result] = (await run({ work, end: 'endEvent' }, ['start>work>end'], { list })).itemsOf('end');
    expect(result).toMatchObject({ list, all: list.map((n) => n * 2) });
    expect(result).not.toHaveProperty('n');
  });

  test('user tasks are open together', async () => {
    const execution = await start({ work: ['userTask', '', marker(false)], end: 'endEvent' }, ['start>work>end'], {
      list: [1, 2],
    });
    for (const task of await opened(execution, ['work', 'work'])) await decide(task);
    expect((await execution.is('succeeded')).runsOf('end')).toHaveLength(1);
  });
});

test('a failure goes to the boundary event with its code, and any other fails the execution', async () => {
  const go = (code) =>
    start(
      { work: script('throw new Error(code)'), caught: on('work', error('e')) },
      ['start>work'],
      { code },
      { beside: '<error id="e" errorCode="NO_STOCK"/>' },
    );
  expect((await (await go('NO_STOCK')).is('succeeded')).runsOf('caught')).toHaveLength(1);
  expect((await (await go('OTHER')).is('failed')).error.message).toContain('OTHER');
});

describe('an interrupted action', () => {
  let [calls, release] = [0, undefined];
  const server = createServer((request, reply) => {
    calls++;
    if (request.url === '/busy') reply.writeHead(429, { 'retry-after': '600' }).end();
    else release = () => reply.end('{}');
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => void server.close().closeAllConnections());
  const post = (path) => {
    calls = 0;
    const work = { type: 'http', method: 'POST', url: `http://127.0.0.1:${server.address().port}${path}` };
    return start(
      { work: 'serviceTask', late: on('work', '<messageEventDefinition/>'), end: 'endEvent' },
      ['start>work>end'],
      {},
      { elements: { work } },
    );
  };

  test('has its reply recorded before the execution goes on', async () => {
    const execution = await post('/slow');
    await eventually(() => expect(calls).toBe(1));
    await send({ name: 'late', key: execution.id });
    const { history } = masar.server.engine.live.get(execution.id).recorder;
    await eventually(() => expect(history.signals.size).toBe(1));
    expect(history.steps.map(({ step }) => step)).not.toContain('late');
    release();
    expect((await execution.is('succeeded')).runsOf('late')).toHaveLength(1);
  });

  test('is not tried again', async () => {
    const execution = await post('/busy');
    await execution.is('waiting');
    await send({ name: 'late', key: execution.id });
    expect((await execution.is('succeeded')).runsOf('late')).toHaveLength(1);
    expect(calls).toBe(1);
  });
});

describe('reading', () => {
  const read = async (text, bindings) => (await readWorkflowText('a.bpmn', text, catalog, bindings))[0];

  test('names everything that it cannot run, which blocks publishing', async () => {
    const text = diagram(
      'odd',
      {
        complex: 'complexGateway',
        signal: ['intermediateThrowEvent', '', '<signalEventDefinition/>'],
        groovy: ['scriptTask', 'scriptFormat="groovy"', '<script>x</script>'],
        heard: ['userTask', '', extended('<camunda:taskListener class="X"/>')],
        novel: 'novelTask',
      },
      ['start>complex>signal>groovy', 'groovy>heard?${bean.check(x)}'],
    );
    const [{ stored, unsupported }] = (
      await masar.local('POST /imports', { files: [{ name: 'a.bpmn', text }], publish: true })
    ).results;
    expect(stored.published).toBe(false);
    for (const id of [' complex:', ' signal:', ' groovy:', ' heard:', ' groovy_heard:', 'novelTask'])
      expect(unsupported.map(({ message }) => message).join('\n')).toContain(id);
  });

  test.each([
    ['<!DOCTYPE d [<!ENTITY a "b">]><definitions/>', undefined, 'XML entity'],
    [`<a>${' '.repeat(limits.bpmnFileBytes)}</a>`, undefined, 'over the limit'],
    ['<definitions', undefined, 'not a BPMN 2.0 diagram'],
    [diagram('a', {}, []), 'elements: { typo: { type: no-op } }', 'names "typo"'],
  ])('refuses bad file %#', async (text, bindings, why) => {
    expect(await read(text, bindings)).toMatchObject({
      findings: [{ level: 'error', message: expect.stringContaining(why) }],
    });
  });

  test.each([
    ['R/PT15M', { every: '900s' }],
    ['0 0 9 ? * MON', { cron: '0 0 9 * * MON' }],
  ])('a timer start at %s is a schedule', async (time, options) => {
    const { workflow } = await read(
      diagram('a', { start: ['startEvent', '', timer(time, 'timeCycle')], end: 'endEvent' }, ['start>end']),
    );
    expect(workflow.triggers).toMatchObject([{ type: 'schedule', ...options }]);
  });
});

test('any workflow can race a task against a wait, and is told of a name that is no step', async () => {
  const approve = {
    name: 'Approve',
    type: 'task',
    title: 'Refund',
    assignees: ['group:support'],
    interrupts: ['Late'],
  };
  const execution = await masar.start([
    approve,
    { name: 'Late', type: 'wait', for: '1h', after: 'In', interrupts: ['Approve'] },
  ]);
  await opened(execution, ['Refund']);
  await execution.is('waiting');
  masar.skip(DAY);
  expect((await execution.is('succeeded')).runsOf('Late')).toHaveLength(1);
  expect(await tasksOf(execution, 'canceled')).toHaveLength(1);
  expect(masar.problemsOf([approve])).toContain('there is no step named "Late"');
});
