import { describe, expect, test } from 'vitest';
import { plainStandIn } from '../../src/drill/stand-ins/stand-in.ts';
import { runWorkflow } from '../../src/drill/testing.ts';
import { senders } from '../../src/triggers/gate/senders.ts';
import { event, flow, hook, post } from './flows.ts';

const bodies = ({ actions }) => actions.map(({ body }) => body);

describe('a gate', () => {
  const credential = 'shop';
  const gates = [
    ...Object.keys(senders).map((signature) => ({
      auth: { signature, credential, ...(/meta|whatsapp/.test(signature) && { verifyToken: 'x' }) },
    })),
    { auth: { signature: 'github', credential }, events: ['issues'] },
    {
      auth: {
        signature: 'hmac',
        credential,
        header: 'x-sign',
        secretEncoding: 'hex',
        signed: '{method}{url}{timestamp}{body}',
        timestampHeader: 'x-at',
      },
    },
    { auth: { type: 'token', credential, header: 'x-key' } },
    { auth: { type: 'basic', credential } },
    { auth: { type: 'jwt', credential, issuer: 'shop', audience: 'masar' } },
    { auth: 'none', allowFrom: ['10.2.0.0/16'], refuseBots: true },
  ];

  test('of every kind is satisfied', async () => {
    const triggers = gates.map((gate, index) => hook({ ...gate, name: `gate ${index}`, path: `${index}/:shop` }));
    const later = triggers.map(({ name }) => ({ trigger: name, event, query: { a: 'b c' } }));
    const run = await runWorkflow({ name: 'Gates', triggers, steps: [] }, { event: { id: 'first' }, later });
    expect(run.problems).toEqual([]);
    expect(run.executions).toHaveLength(gates.length + 1);
  });

  test('still turns a wrong signature away', async () => {
    const workflow = flow([post('pay')], hook({ auth: { signature: 'stripe', credential } }));
    const run = await runWorkflow(workflow, { event, headers: { 'Stripe-Signature': 't=1,v1=00' } });
    expect(run).toMatchObject({ status: 'not-started', answer: { status: 401 }, actions: [] });
  });
});

test('time passes for waits and for timers in code, and never while the sandbox or the disk is at work', async () => {
  const busy = 'let sum = 0; for (let i = 0; i < 300000; i++) sum += i; return $input.all();';
  const nap = `const rested = new Promise((wake) => setTimeout(wake, 120000)); ${busy.replace('return', 'await rested; return')}`;
  const steps = [
    { name: 'month', type: 'wait', for: '30d' },
    post('late'),
    { name: 'busy', type: 'code', code: busy, after: 'Order' },
    { name: 'file', type: 'to-file', format: 'json' },
    { name: 'zip', type: 'compress' },
    post('early'),
    { name: 'nap', type: 'code', code: nap },
    post('rested', { json: { now: '{{ $now.toFormat("HH:mm") }}' } }),
  ];
  const run = await runWorkflow(flow(steps), { event, now: '2031-03-01 08:00:00+03:00' });
  expect(run.error).toBeUndefined();
  expect(run.actions).toMatchObject([
    { step: 'early', at: '2031-03-01T05:00:00Z' },
    { step: 'rested', at: '2031-03-01T05:02:00Z', body: { now: '05:02' } },
    { step: 'late', at: '2031-03-31T05:00:00Z' },
  ]);
});

test('a caller who waits too long is answered as a server answers', async () => {
  const workflow = flow([post('pay')], hook({ respond: 'result' }));
  const heard = async (delay) =>
    (await runWorkflow(workflow, { event, replies: { pay: { delay, body: { paid: true } } } })).answer;
  expect(await heard('20s')).toMatchObject({ status: 200, body: { paid: true } });
  expect(await heard('29s')).toMatchObject({ status: 202, body: { status: 'running' } });
});

test('replies come in order, by what they fit, and with faults', async () => {
  const code = `const get = (path) => helpers.httpRequest({ url: 'https://api.example.com/' + path });
    return [{ all: [await get('a'), await get('b'), await get('a'), await get('a')] }];`;
  const replies = {
    read: [{ body: 1 }, { when: { url: '[any]/b' }, body: 'b' }, { status: 503 }, { body: 2 }],
    pay: [{ fault: 'crash-after', body: { first: true } }, { body: { first: false } }],
  };
  const run = await runWorkflow(flow([{ name: 'read', type: 'code', code }, post('pay', { idempotencyKey: 'k' })]), {
    event,
    replies,
  });
  expect(run.steps).toMatchObject({ read: [{ all: [1, 'b', 2, 2] }], pay: [{ first: true }] });
  expect(run.actions.map(({ sends, effects }) => [sends, effects])).toEqual([
    [1, 0],
    [1, 0],
    [2, 0],
    [1, 0],
    [2, 1],
  ]);
});

test('files, mail, connectors and keys need nothing real', async () => {
  const steps = [
    { name: 'read', type: 'read-file', path: 'in/*.csv', wildcards: 'stars' },
    {
      name: 'mail',
      type: 'mail',
      credential: 'smtp',
      from: 'Ops <a@example.com>',
      to: 'b@example.com',
      attachments: 'data',
    },
    { name: 'write', type: 'write-file', path: 'out/{{ $json.path }}', after: 'read' },
    {
      name: 'hmac',
      type: 'hmac',
      credential: 'key',
      value: 'The quick brown fox jumps over the lazy dog',
      into: 'mac',
    },
    post('crm', { url: '/contacts', credential: 'My CRM', json: { mac: '{{ $json.mac }}' } }),
    { name: 'doc', type: 'google-docs.create', credential: 'google', title: 'Notes' },
  ];
  const script = {
    event,
    replies: { read: { file: { name: 'in/a.csv', text: 'sku\n1' } } },
    credentials: { key: { secret: 'key' } },
  };
  const { actions, error } = await runWorkflow(flow(steps, hook(), { settings: { order: 'depth-first' } }), script);
  expect(error).toBeUndefined();
  expect(actions).toMatchObject([
    { do: 'read', path: 'in/*.csv' },
    { from: 'a@example.com', to: ['b@example.com'], attachments: ['a.csv'] },
    { do: 'write', path: 'out/in/a.csv', text: 'sku\n1' },
    {
      url: 'https://my-crm.invalid/contacts',
      body: { mac: 'f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8' },
    },
    { url: expect.stringMatching(/^https:\/\/\w+\.googleapis\.com\//) },
  ]);
});

test.each(['openai', 'anthropic', 'gemini'])(
  'a model of %s says what the test has it say, and its tools are actions',
  async (provider) => {
    const model = { provider, name: 'any', credential: 'model' };
    const steps = [
      { name: 'agent', type: 'ai.agent', model, prompt: 'Refund order 7', tools: ['refund'] },
      { name: 'sort', type: 'ai.classify', model, text: 'Thank you', categories: ['kind', 'rude'] },
      { name: 'plain', type: 'ai.prompt', model, prompt: 'Thank you' },
      post('refund', { tool: { approval: false }, json: { order: "{{ $fromAI('order') }}" } }),
    ];
    const replies = { agent: [{ calls: [{ tool: 'refund', input: { order: '7' } }] }, { says: 'Refunded' }] };
    const run = await runWorkflow(flow(steps), { event, replies });
    expect(run.error).toBeUndefined();
    expect(run.actions.map(({ step }) => step)).toEqual(['agent', 'refund', 'agent', 'sort', 'plain']);
    expect(run.actions[1].body).toEqual({ order: '7' });
    expect(JSON.stringify([run.steps.agent, run.output])).toMatch(/"Refunded".*"OK"/);
  },
);

test('a database is given its statements, and answers with rows', async () => {
  const steps = [
    {
      name: 'find',
      type: 'postgres.query',
      credential: 'db',
      query: 'select sku from lines where id = $1',
      parameters: ['{{ $json.body.id }}'],
    },
    { name: 'keep', type: 'mysql.insert', credential: 'db', table: 'sold' },
  ];
  const { actions, error } = await runWorkflow(flow(steps), {
    event,
    replies: { find: { body: [{ sku: 'a' }, { sku: 'b' }] } },
  });
  expect(error).toBeUndefined();
  expect(actions[0]).toMatchObject({
    statements: [{ text: 'select sku from lines where id = ?', values: ['A-1'] }],
    effects: 0,
  });
  expect(actions[1]).toMatchObject({ statements: [{ values: ['a'] }, { values: ['b'] }], effects: 1 });
});

test('an MCP server answers a call', async () => {
  const steps = [
    { name: 'ask', type: 'mcp.call', url: 'https://tools.example.com/mcp', call: 'stock', arguments: { sku: 'a' } },
  ];
  const run = await runWorkflow(flow(steps), { event, replies: { ask: { body: { left: 2 } } } });
  expect(run).toMatchObject({
    actions: [{ tool: 'stock', arguments: { sku: 'a' } }],
    output: [{ content: [{ text: '{"left":2}' }] }],
  });
});

test('an upload comes as a browser sends it', async () => {
  const form = {
    name: 'Order',
    type: 'form',
    path: 'cv',
    auth: 'none',
    title: 'CV',
    fields: [{ name: 'name' }, { name: 'cv', type: 'file', required: true }],
  };
  const run = await runWorkflow(flow([], form), {
    event: { name: 'سارة' },
    files: { cv: { name: 'cv.txt', text: 'Hello' } },
  });
  expect(run.output).toMatchObject([{ name: 'سارة', cv: { filename: 'cv.txt', mimetype: 'text/plain', size: 5 } }]);
});

test('a channel that has no stand-in of its own is still never sent to', async () => {
  const standIn = plainStandIn('queue', { replyFrom: (body) => ({ wrapped: body }) });
  expect(await standIn.answer({}, { body: 1 }, {})).toEqual({ kind: 'done', reply: { wrapped: 1 } });
  expect(await standIn.answer({}, { status: 503 }, {})).toMatchObject({ kind: 'temporary' });
  expect(await standIn.answer({}, { error: 'no' }, {})).toEqual({ kind: 'permanent', message: 'no' });
});

test('people and other systems answer when the step waits for them', async () => {
  const form = {
    name: 'Order',
    type: 'form',
    path: 'order',
    auth: 'none',
    title: 'Order',
    fields: [{ name: 'days', type: 'number' }],
  };
  const steps = [
    { name: 'more', type: 'form-page', fields: [{ name: 'why' }] },
    { name: 'pause', type: 'wait', for: '1d' },
    {
      name: 'approve',
      type: 'task',
      assignees: 'cfo@example.com',
      title: '{{ $json.why }}',
      fields: [{ name: 'limit', type: 'number' }],
    },
    { name: 'paid', type: 'wait-for-call', suffix: 'paid', auth: { type: 'token', credential: 'bank' } },
    post('ship', {
      json: {
        days: "{{ $('Order').first().json.days }}",
        limit: "{{ $('approve').first().json.task.answers.limit }}",
        sum: '{{ $json.body.sum }}',
      },
    }),
  ];
  const later = (limit) => [
    { fill: 'more', answers: { why: 'Rest' } },
    { decide: 'approve', after: '2d', decision: 'approved', answers: { limit } },
    { call: 'paid', event: { sum: 9 } },
  ];
  const run = await runWorkflow(flow(steps, form), { event: { days: 3 }, later: later(7) });
  expect(bodies(run)).toEqual([{ days: 3, limit: 7, sum: 9 }]);
  expect(run).toMatchObject({ endedAt: '2030-01-10T09:00:00Z', tasks: [{ title: 'Rest', status: 'decided' }] });
  await expect(runWorkflow(flow(steps, form), { later: later('many') })).rejects.toThrow(
    /answers are not valid.*limit/,
  );
  await expect(runWorkflow(flow(steps, form), { later: [{ call: 'paid' }] })).rejects.toThrow('nothing waits for this');
});

test('schedules and pollers start it themselves, and a mailbox is never dialled', async () => {
  const hourly = await runWorkflow(flow([], { name: 'Order', type: 'schedule', cron: '30 * * * *' }), { runFor: '3h' });
  expect(hourly.executions.map(({ startedAt }) => startedAt.slice(11, 16))).toEqual(['09:30', '10:30', '11:30']);

  const poll = { name: 'Order', type: 'poll', url: 'https://api.example.com/orders' };
  const replies = { Order: [{ body: [{ id: 1 }] }, { status: 503 }, { body: [{ id: 1 }, { id: 2 }] }] };
  const polled = await runWorkflow(flow([post('pay', { json: '{{ $json }}' })], poll), { runFor: '10m', replies });
  expect(bodies(polled)).toEqual([{ id: 2 }]);

  const mailbox = flow([], { name: 'Order', type: 'mail', credential: 'inbox' });
  await expect(runWorkflow(mailbox, { runFor: '1m' })).rejects.toThrow(
    'nothing stands in for a credential of kind imap',
  );
});

test('a failure starts the error workflow', async () => {
  const handler = {
    id: 'page',
    name: 'Page',
    triggers: [{ name: 'Error', type: 'error' }],
    steps: [post('page', { json: {} })],
  };
  const workflow = flow([post('pay')], hook(), { settings: { errorWorkflow: 'page' } });
  const run = await runWorkflow(workflow, { event, replies: { pay: { status: 422 } }, workflows: [handler] });
  expect(run.actions.map(({ step }) => step)).toEqual(['pay', 'page']);
});

test('a loop that waits for a reply that never comes is stopped and named', async () => {
  const steps = [
    { name: 'ask', type: 'http', url: 'https://api.example.com/job', after: ['Order', 'pause'] },
    { name: 'busy', type: 'filter', when: '{{ !$json.done }}' },
    { name: 'pause', type: 'wait', for: '5s' },
  ];
  await expect(runWorkflow(flow(steps), { event })).rejects.toMatchObject({
    failure: { code: 'endless', step: 'ask' },
  });
  expect(await runWorkflow(flow(steps), { event, runFor: '1m' })).toMatchObject({ status: 'waiting' });
});

test('so is a loop that never waits', async () => {
  const steps = [
    { name: 'a', type: 'no-op', after: ['Order', 'b'] },
    { name: 'b', type: 'no-op' },
  ];
  await expect(runWorkflow(flow(steps), { event })).rejects.toThrow('does a loop lack an exit?');
});
