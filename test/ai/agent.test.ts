import { expect, test } from 'vitest';
import { reviewWorkflow } from '../../src/workflow/review/index.ts';
import { useFlows } from '../support/flows.ts';
import { eventually, Masar } from '../support/masar.ts';
import { use } from '../support/models.ts';
import { startService } from '../support/service.ts';
import { KEY, model, said, told, useModels } from './support.ts';

const masar = useFlows();
const models = useModels(() => masar.server.installation);
await (await import('../../src/server/catalog.ts')).catalog.load(['ai']);

const agent = (tools, more) => ({ name: 'Agent', type: 'ai.agent', model: model(), prompt: 'Help', tools, ...more });
const find = (url, tool = {}) => ({
  ...{ name: 'Find order', type: 'http', tool },
  url: `${url}/orders/{{ $fromAI('id', 'The number of the order', 'number') }}`,
});
const refund = (url, tool = {}, more = {}) => ({
  ...{ name: 'Refund', type: 'http', method: 'POST', url: `${url}/refunds`, tool, ...more },
  json: { amount: "{{ $fromAI('amount', '', 'number') }}", customer: "{{ $('In').item.json.customer }}" },
});

async function openTask(executionId) {
  return eventually(async () => {
    const { data: entries } = await masar.local('GET /tasks', { for: 'anyone' });
    const task = entries.find((each) => each.executionId === executionId && each.status === 'open');
    return masar.local('GET /tasks/:id', { id: task.id });
  });
}

test.each(['openai', 'anthropic', 'gemini'])(
  'an agent on %s uses a tool, and the record shows it',
  async (provider) => {
    const shop = await startService(({ url }) => ({ found: url }));
    models.say(use(['Find_order', { id: 7 }], ['Find_order', { id: 8 }]), 'Both are paid.');
    const steps = [
      agent(['Find order'], { model: model(provider), system: 'Be brief' }),
      find(shop.url, { description: 'Finds' }),
    ];
    const done = await masar.run([...steps, { name: 'After', type: 'no-op' }], [{ customer: 'c' }]);

    expect(done.itemsOf('After')).toEqual([{ customer: 'c', output: 'Both are paid.' }]);
    const [first, second] = models.turns;
    expect(said(first)).toEqual(['system: Be brief', 'user: Help']);
    expect(first.tools).toMatchObject([
      {
        name: 'Find_order',
        description: 'Finds',
        schema: { properties: { id: { type: 'number' } }, required: ['id'] },
      },
    ]);
    expect(told(second)).toEqual(['[{"found":"/orders/7"}]', '[{"found":"/orders/8"}]']);
    expect(second.headers.authorization).toBe(`Bearer ${KEY}`);
    expect(Object.keys(second.headers).filter((name) => name.includes('api-key'))).toEqual([]);
    if (provider === 'gemini') expect(second.body.contents[1].parts[0].thoughtSignature).toBe('call_1_0');
    expect(done.journal.filter(({ type }) => type === 'use').map((each) => each.arguments)).toEqual([
      { id: 7 },
      { id: 8 },
    ]);
    expect(JSON.stringify(done)).not.toContain(KEY);
  },
);

test('a tool that changes something waits for a person, who sees its arguments', async () => {
  const shop = await startService();
  models.say(use(['Refund', { amount: 900, customer: 'other' }]), use(['Refund', { amount: 90 }]), 'Refunded.');
  const running = await masar.start([agent(['Refund']), refund(shop.url)], [{ customer: 'c' }]);

  const first = await openTask(running.id);
  expect(first.details).toEqual({ amount: 900 });
  await running.is('waiting');
  await masar.local('POST /tasks/:id/decide', { id: first.id, decision: 'rejected', answers: { comment: 'Only 90' } });
  const second = await openTask(running.id);
  expect([second.details, shop.calls]).toEqual([{ amount: 90 }, []]);
  await masar.local('POST /tasks/:id/decide', { id: second.id, decision: 'approved' });

  await running.is('succeeded');
  expect(shop.calls.map(({ body }) => body)).toEqual(['{"amount":90,"customer":"c"}']);
  expect(models.turns).toHaveLength(3);
  expect(told(models.turns[2])[0]).toMatch(/rejected.*Only 90/);
});

test('a sub-workflow waits for approval too, and silence is a refusal', async () => {
  await masar.publish({ name: 'child', triggers: [{ name: 'In', type: 'workflow-call' }], steps: [] });
  const tool = { arguments: { type: 'object', properties: { to: { type: 'string' } } } };
  const steps = [
    agent(['Child'], { approval: { deadline: '1h' } }),
    { name: 'Child', type: 'sub-workflow', workflow: 'child', tool },
  ];
  models.say(use(['Child', { to: 'a' }], ['Child', { to: 'b' }]), 'Done');
  const running = await masar.start(steps);
  await masar.local('POST /tasks/:id/decide', { id: (await openTask(running.id)).id, decision: 'approved' });
  await openTask(running.id);
  await running.is('waiting');
  masar.skip(3_700_000);
  await running.is('succeeded');
  expect(told(models.turns[1])).toEqual(['[{"to":"a"}]', expect.stringMatching(/^Nobody approved/)]);
});

test('an approver who is not named is not replaced by the owner', async () => {
  models.say(use(['Refund', { amount: 5 }]));
  const approval = { assignees: '{{ $json.manager }}' };
  const running = await masar.start([agent(['Refund'], { approval }), refund('http://127.0.0.1:1')]);
  const { error } = await running.until(({ status }) => expect(status).toMatch(/failed|waiting/));
  expect(error).toMatchObject({ field: 'approval.assignees' });
});

test('arithmetic passes over no argument, and reads no number as octal', async () => {
  const formulas = [
    'round(2.567, 2)',
    'round(1.005, 2)',
    'round(1250, -2)',
    'max(1, 2, 3)',
    '010 + 1.05',
    'log(100, 10)',
  ];
  const step = { name: 'Sum', type: 'ai.calculate', formula: '{{ $json.formula }}', onError: 'continue' };
  const { itemsOf } = await masar.run(
    [step],
    formulas.map((formula) => ({ formula })),
  );
  expect(itemsOf('Sum').map(({ result, error }) => result ?? error.code)).toEqual([
    2.57,
    1.01,
    1300,
    3,
    11.05,
    'bad-option',
  ]);
});

test('the model hears nothing of a tool in doubt, even one that handles its errors', async () => {
  const shop = await startService((_, response) => void response.destroy());
  models.say(use(['Refund', { amount: 5 }]));
  const running = await masar.start([
    agent(['Refund']),
    refund(shop.url, { approval: false }, { onError: 'continue' }),
  ]);
  expect((await running.is('in-doubt')).doubts).toMatchObject([{ step: 'Refund' }]);

  models.say('Refunded.');
  await masar.local('POST /executions/:id/settle', { id: running.id, verdict: 'happened', reply: { id: 'r1' } });
  await running.is('succeeded');
  expect([shop.calls.length, told(models.turns[1])]).toEqual([1, ['[{"id":"r1"}]']]);
});

test('what goes wrong with a tool is told to the model, and logged', async () => {
  const shop = await startService((_, response) => void response.writeHead(404).end('no such order'));
  models.say(use(['Find_order', { id: 1 }], ['Find_order', { id: 'x' }], ['Find_order', '{"id'], ['Other']), 'Sorry');
  const { journal } = await masar.run([agent(['Find order']), find(shop.url)]);
  expect(told(models.turns[1])).toEqual(
    [/404.*no such order/, /do not fit: id/, /not a JSON object/, /no tool named Other/].map((each) =>
      expect.stringMatching(each),
    ),
  );
  expect(shop.calls).toHaveLength(1);
  expect(journal.filter(({ type }) => type === 'log')).toMatchObject([{ level: 'warn' }]);
});

test('a change that is refused fails the agent, so that a person hears of it', async () => {
  const shop = await startService((_, response) => void response.writeHead(400).end());
  models.say(use(['Refund', { amount: 1 }]));
  const running = await masar.start([agent(['Refund']), refund(shop.url, { approval: false })]);
  expect((await running.is('failed')).deadLetter).toBe(true);
});

test('a replay repeats no write and no turn, and tries a fatal tool again', async () => {
  let isMended = false;
  const shop = await startService(({ url, body }, response) =>
    (url.startsWith('/orders') && !isMended) || body.includes('-1') ? void response.writeHead(400).end() : {},
  );
  models.say(use(['Refund', { amount: -1 }]), use(['Refund', { amount: 1 }]), use(['Find_order', { id: 1 }]));
  const tools = [refund(shop.url, { approval: false, fatal: false }), find(shop.url, { fatal: true })];
  const running = await masar.start([agent(['Refund', 'Find order']), ...tools]);
  expect((await running.is('failed')).error.message).toMatch(/the tool "Find order" failed/);

  isMended = true;
  models.say('Done');
  await masar.local('POST /executions/:id/replay', { id: running.id });
  await running.is('succeeded');
  expect([models.turns.length, shop.callsTo('/refunds').length, shop.callsTo('/orders').length]).toEqual([4, 2, 2]);
});

test('a limit fails the item, and a replay of one that changed nothing starts over', async () => {
  const shop = await startService(({ url }) => ({ url }));
  models.say(use(['Find_order', { id: 1 }]), use(['Find_order', { id: 2 }]));
  const running = await masar.start([agent(['Find order'], { maxTurns: 2 }), find(shop.url)]);
  expect((await running.is('failed')).error).toMatchObject({
    code: 'agent-limit',
    message: expect.stringMatching(/2 turns/),
  });

  models.say(use(['Find_order', { id: 3 }]), 'Found');
  await masar.local('POST /executions/:id/replay', { id: running.id });
  await running.is('succeeded');
  expect(told(models.turns[3])).toEqual(['[{"url":"/orders/3"}]']);

  models.say({ ...use(['Find_order', { id: 4 }]), tokens: 300 });
  const costly = await masar.start([agent(['Find order'], { maxTokens: 500 }), find(shop.url)]);
  expect((await costly.is('failed')).error.message).toMatch(/600 tokens/);
  expect(shop.calls.map(({ url }) => url)).toEqual(['/orders/1', '/orders/3']);
});

test('an agent is a tool of another, for items side by side', async () => {
  const move = ({ tools: [tool], messages }) => {
    const last = messages.at(-1);
    return last.role === 'tool' ? last.text : use([tool.name, { formula: last.text }]);
  };
  models.say(...new Array(8).fill(move));
  const { itemsOf } = await masar.run(
    [
      agent(['Expert'], { prompt: '{{ $json.sum }}', concurrency: 2 }),
      {
        ...agent(['Sum']),
        name: 'Expert',
        prompt: "{{ $fromAI('formula') }}",
        tool: { reply: '{{ $response[0].output }}' },
      },
      {
        name: 'Sum',
        type: 'ai.calculate',
        formula: "{{ $fromAI('formula') }}",
        tool: { reply: '{{ $response[0].result }}' },
      },
    ],
    [{ sum: '-2^2 + sqrt(81)' }, { sum: 'constructor(1)' }],
  );
  expect(itemsOf('Agent').map(({ output }) => output)).toEqual(['5', expect.stringContaining('is not arithmetic')]);
});

test('the journal grows with the conversation, not with its square', async () => {
  const sizeAfter = async (turns) => {
    models.say(...new Array(turns).fill(use(['Echo', { text: 'x'.repeat(2000) }])), 'Done');
    const tool = { arguments: { type: 'object' } };
    const { journal } = await masar.run([agent(['Echo'], { maxTurns: 50 }), { name: 'Echo', type: 'no-op', tool }]);
    expect(told(models.turns.at(-1))).toHaveLength(turns);
    return JSON.stringify(journal).length;
  };
  expect((await sizeAfter(24)) / (await sizeAfter(6))).toBeLessThan(4.2);
});

test('tools are checked, and one that acts unapproved gets advice', () => {
  const noOp = (more) => ({ name: 'T', type: 'no-op', tool: {}, ...more });
  expect(masar.problemsOf([agent(['T']), noOp({ tool: undefined })])).toMatch(/no step named "T" has the field `tool`/);
  expect(masar.problemsOf([agent(['T']), noOp({ after: 'Agent' })])).toMatch(/has no `after`/);
  expect(masar.problemsOf([noOp(), { name: 'N', type: 'no-op', after: 'T' }])).toMatch(/"T" has no output/);
  expect(masar.problemsOf([agent(['Agent'], { tool: {} })])).toMatch(/among its own tools/);
  expect(masar.problemsOf([noOp({ type: 'task', title: 't', assignees: 'role:admin' })])).toMatch(/one output/);
  const steps = [refund('https://a.example', { approval: false }), find('https://a.example', { approval: false })];
  const advice = reviewWorkflow({ name: 'x', triggers: [], steps }, masar.server.installation.catalog);
  expect(advice.filter(({ code }) => code === 'unapproved-tool')).toMatchObject([{ step: 'Refund' }]);
});

test('after kill -9 no turn is paid for again, and no tool is repeated', async () => {
  const real = Masar.forTest();
  const killed = () => real.stop('SIGKILL');
  const shop = await startService(async ({ url, number }) => {
    // The first look-up dies with the server, straight after the turn that asked for it.
    if (number === 2) await killed();
    return { url };
  });
  const steps = [
    agent(['Refund', 'Find order'], { model: { name: 'small', url: models.url }, system: 'It is {{ Date.now() }}' }),
    ...[refund(shop.url, { approval: false }), find(shop.url)],
  ];
  await real.publish({ name: 'Desk', triggers: [{ name: 'In', type: 'webhook', path: 'desk', auth: 'none' }], steps });
  models.say(use(['Refund', { amount: 5 }]), use(['Find_order', { id: 1 }]), () => killed().then(() => 'Lost'), 'Done');
  await real.start();
  const { id } = (await real.post('desk', {})).body;
  for (const _ of ['in a tool', 'in a turn']) {
    await eventually(() => expect(real.server.signalCode).toBe('SIGKILL'));
    await real.start().catch(() => {});
  }
  await eventually(() => expect(models.moves).toEqual([]));
  await eventually(async () => expect((await real.json('executions', 'show', id)).status).toBe('succeeded'));

  expect(shop.calls.map(({ url }) => url)).toEqual(['/refunds', '/orders/1', '/orders/1']);
  // Only the turn that was never answered is sent again, and exactly as it was.
  expect(models.turns.map((turn) => told(turn).length)).toEqual([0, 1, 2, 2]);
  expect(models.turns[3].body).toEqual(models.turns[2].body);
});
