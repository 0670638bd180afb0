import { beforeAll, describe, expect, test } from 'vitest';
import { pruneExecutions } from '../../src/operations/executions/retention.ts';
import { Listeners } from '../../src/server/listeners.ts';
import { useApi } from '../support/api.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const masar = useApi();
let api = masar.local;
beforeAll(async () => {
  api = await masar.person('builder@example.com', 'admin');
});

const refused = (promise, failure) => expect(promise).rejects.toMatchObject({ failure });
const save = async (workflow) => (await api('POST /workflows', { workflow })).workflow;
const itemsOf = async (id, step) => (await api('GET /executions/:id/items', { id, step })).data.map(({ json }) => json);
const post = (path, body, headers) =>
  masar.send('POST', path, { body, headers: { 'content-type': 'application/json', ...headers } });

const ended = (id) =>
  eventually(async () => {
    const execution = await api('GET /executions/:id', { id });
    expect(execution.endedAt).toBeDefined();
    return execution;
  });
const run = async (input) => ended((await api('POST /executions', input)).id);

const orders = (id, url) => ({
  id,
  name: id,
  triggers: [{ name: 'Order', type: 'webhook', path: id, auth: 'none', eventId: '{{ $json.body.id }}' }],
  steps: [
    { name: 'Lines', type: 'split-out', field: 'body.lines' },
    { name: 'Bill', type: 'http', method: 'POST', url: `${url}/bill`, json: { sku: '{{ $json.sku }}' } },
    { name: 'Note', type: 'set', keep: false, fields: { sku: "{{ $('Lines').item.json.sku }}" } },
    { name: 'Tell', type: 'http', method: 'POST', url: `${url}/tell` },
  ],
});
const event = { id: 7, lines: [{ sku: 'a' }, { sku: 'b' }] };

describe('testing one step', () => {
  test('says what it would do, stops there, and repeats no action that is unchanged', async () => {
    const service = await startService();
    const workflow = await save(orders('steps', service.url));
    const acting = async (input) => (await api('POST /executions/foresee', input)).actions.map(({ step }) => step);
    expect(await acting({ workflow, event })).toEqual(['Bill', 'Tell']);
    expect(await acting({ workflow, event, until: 'Lines' })).toEqual([]);

    // A step further on may still be unfinished.
    workflow.steps[3].url = undefined;
    const first = await run({ workflow, event, until: 'Bill' });
    expect(first.steps.map(({ step }) => step)).toEqual(['Order', 'Lines', 'Bill']);
    const again = { workflow, reuse: first.id, until: 'Note' };
    expect(await acting(again)).toEqual([]);
    const second = await run(again);
    expect(await itemsOf(second.id, 'Note')).toEqual([{ sku: 'a' }, { sku: 'b' }]);
    expect(await acting({ ...again, reuse: second.id })).toEqual([]);
    expect(service.calls).toHaveLength(2);

    expect(await acting({ ...again, event: { ...event, id: 8 } })).toEqual(['Bill']);
    workflow.steps[0].into = 'line';
    expect(await acting(again)).toEqual(['Bill']);
    await refused(api('POST /executions', { workflow, event }), { step: 'Tell', field: 'url' });
  });

  test('runs nothing that follows it in a loop, and leaves no dead letter when it fails', async () => {
    const workflow = await save({
      name: 'looping',
      triggers: [{ name: 'Start', type: 'manual' }],
      steps: [
        { name: 'Lines', type: 'split-out', field: 'lines' },
        { name: 'Loop', type: 'loop', after: ['Lines', 'Fail'] },
        { name: 'Mark', type: 'set', fields: { seen: true } },
        { name: 'Fail', type: 'stop' },
        { name: 'Apart', type: 'no-op', after: [] },
      ],
    });
    const first = await run({ workflow, event, until: 'Mark' });
    const second = await run({ workflow, reuse: first.id, until: 'Mark' });
    expect(second.status).toBe('succeeded');
    expect(second.steps.at(-1)).toMatchObject({ step: 'Mark', runs: 2 });
    await refused(api('POST /executions', { workflow, until: 'Apart' }), { code: 'not-connected' });
    workflow.steps[1].after = 'Lines';
    expect(await run({ workflow, event })).toMatchObject({ status: 'failed', deadLetter: false });
  });
});

test('pinned data stands in for a step in tests only, outlasts retention, and goes when it is erased', async () => {
  const service = await startService();
  const workflow = await save(orders('pins', service.url));
  const { id } = workflow;
  const source = await run({ workflow, event, until: 'Lines' });
  await api('POST /workflows/:id/pins', { id, step: 'Order', source: { executionId: source.id, step: 'Order' } });
  await api('POST /workflows/:id/pins', { id, step: 'Bill', source: { items: [{ invoice: 1 }, { invoice: 2 }] } });
  const tried = await run({ workflow, pinned: true, until: 'Note' });
  expect(await itemsOf(tried.id, 'Bill')).toEqual([{ invoice: 1 }, { invoice: 2 }]);
  expect(await itemsOf(tried.id, 'Note')).toEqual([{ sku: 'a' }, { sku: 'b' }]);
  expect(service.calls).toEqual([]);

  await api('DELETE /workflows/:id/pins', { id, step: 'Bill' });
  const foreseen = await api('POST /executions/foresee', { workflow, pinned: true, reuse: tried.id, until: 'Note' });
  expect(foreseen).toMatchObject({ given: ['Lines'], actions: [{ step: 'Bill' }] });
  await refused(api('POST /executions', { workflow: { ...workflow, id: 'other' }, reuse: tried.id }), {
    code: 'refused',
  });

  for await (const _ of pruneExecutions(masar.server.installation, Date.now() + 100 * 86_400_000));
  const { pins } = await api('GET /workflows/:id/pins', { id });
  expect(pins).toMatchObject([{ step: 'Order', items: 1 }]);
  await api('POST /executions/erase', { ids: [pins[0].executionId] });
  expect((await api('GET /workflows/:id/pins', { id })).pins).toEqual([]);
});

describe('a test event', () => {
  test('is heard once at its own address, runs no step, and leaves its id free for production', async () => {
    const service = await startService();
    const workflow = await save(orders('heard', service.url));
    await api('POST /workflows/:id/publish', { id: 'heard' });
    const { id, addresses } = await api('POST /listeners', { workflow, trigger: 'Order' });
    expect(addresses).toEqual([{ method: 'POST', url: `${masar.url}/webhook-test/heard` }]);
    expect(await api('GET /listeners/:id', { id })).toEqual({ state: 'listening' });
    expect((await post('/webhook-test/heard', event, { authorization: 'Bearer very-secret-token' })).status).toBe(200);
    expect((await post('/webhook-test/heard', event)).status).toBe(404);
    expect(await api('GET /listeners/:id', { id })).toEqual({ state: 'heard' });
    expect(await ended(id)).toMatchObject({ mode: 'test', steps: [{ step: 'Order' }] });

    const preview = (text) =>
      api('GET /workflows/:id/preview', { id: 'heard', text, executionId: id, after: { step: 'Order', output: 0 } });
    expect(await preview('No. {{ $json.body.id + 1 }}')).toEqual({ value: 'No. 8' });
    expect(await preview("{{ $('Order').item.json.body.lines.pluck('sku') }}")).toEqual({ value: ['a', 'b'] });
    expect((await preview('{{ $json.no.such }}')).error.message).toContain('such');
    expect((await preview('{{ 1 + }}')).error).toBeDefined();
    expect((await preview("{{ $json.headers.authorization.split('').join(' ') }}")).value).not.toContain('v e r y');

    await post('/webhook/heard', event);
    await eventually(() => expect(service.calls).toHaveLength(4));
  });

  test('may come to another process than the one that was asked to listen', async () => {
    const other = Listeners.of({ ...masar.server });
    const { id } = await other.listen(orders('elsewhere', 'https://example.com'), 'Order', 'tester');
    const answers = await Promise.all([1, 2].map(() => post('/webhook-test/elsewhere', event)));
    expect([answers.map(({ status }) => status).sort(), await other.stateOf(id)]).toEqual([[200, 404], 'heard']);
  });

  test('comes from a form, from one look at a source, or from the clock', async () => {
    const service = await startService(() => [{ id: 1 }, { id: 2 }]);
    const triggers = [
      { name: 'Form', type: 'form', path: 'ask', auth: 'none', fields: [{ name: 'who' }] },
      { name: 'Poll', type: 'poll', url: service.url, id: 'id', order: 'oldest-first' },
      { name: 'Clock', type: 'schedule', every: '1h' },
    ];
    const listen = (trigger) => api('POST /listeners', { workflow: { name: 'others', triggers, steps: [] }, trigger });
    expect(await itemsOf((await listen('Poll')).id, 'Poll')).toEqual([{ id: 2 }]);
    expect((await listen('Clock')).state).toBe('heard');
    const [replaced, form] = [await listen('Form'), await listen('Form')];
    expect(await api('GET /listeners/:id', { id: replaced.id })).toEqual({ state: 'ended' });
    await post('/form-test/ask', 'who=me', { 'content-type': 'application/x-www-form-urlencoded' });
    expect(await itemsOf(form.id, 'Form')).toMatchObject([{ who: 'me' }]);
  });
});

test('a difference names steps and fields, however the connections are written', async () => {
  const workflow = await save(orders('versions', 'https://example.com'));
  const [lines, bill, note] = workflow.steps;
  const steps = [{ ...lines, after: ['Order'] }, { ...bill, json: { sku: 1 } }, note, { name: 'End', type: 'no-op' }];
  await api('PUT /workflows/:id', {
    id: 'versions',
    basedOn: 'versions@1',
    workflow: { ...workflow, deputy: 'it', steps },
  });
  expect(await api('GET /workflows/:id/difference', { id: 'versions', from: 'versions@1' })).toMatchObject({
    fields: [{ field: 'deputy', after: 'it' }],
    steps: [
      { step: 'Bill', change: 'changed', fields: [{ field: 'json.sku', before: '{{ $json.sku }}', after: 1 }] },
      { step: 'End', change: 'added' },
      { step: 'Tell', change: 'removed' },
    ],
  });
});

describe('an HTTP step', () => {
  const url = 'https://example.com/a';
  test.each([
    [`$ curl -sSL ${url}?b=1&c=2 | jq .`, { method: 'GET', url: `${url}?b=1&c=2` }],
    [
      `curl -XPUT "${url}" \\\r\n  -H 'content-type: application/json' -H "X-A: \\"b\\"" \\\n -d '{"a": "{{x}}"}'`,
      { method: 'PUT', url, headers: { 'X-A': '"b"' }, json: { a: "{{ '{{' }}x}}" } },
    ],
    [`curl '${url}' --json $'{"a":"it\\'s \\u0021"}' --compressed`, { method: 'POST', url, json: { a: "it's !" } }],
    [`curl ^"${url}^" ^\n  --json ^"^{^\\^"a^\\^":1^}^"`, { method: 'POST', url, json: { a: 1 } }],
    [
      `curl ${url} --json '{"id":12345678901234567890}'`,
      { method: 'POST', url, body: '{"id":12345678901234567890}', contentType: 'application/json' },
    ],
    [
      `curl ${url} -u me: -d a=1 --data-urlencode 'b=x&y'`,
      { method: 'POST', url, headers: { Authorization: 'Basic bWU6' }, form: { a: '1', b: 'x&y' } },
    ],
    [`curl -G ${url} --data-urlencode "q=a b" -m 5`, { method: 'GET', url: `${url}?q=a%20b`, timeout: '5s' }],
    [
      `curl ${url} -F a=1 -F 'f=@x.png;type=image/png'`,
      {
        method: 'POST',
        url,
        multipart: [
          { name: 'a', value: '1' },
          { name: 'f', file: 'data', contentType: 'image/png' },
        ],
      },
    ],
  ])('is made from %s', async (command, options) => {
    expect(await api('POST /steps/from-curl', { command })).toEqual({ options });
  });

  test.each([
    [`curl --cert me.pem ${url}`, '--cert'],
    [`curl '${url}`, 'quote'],
    ['curl -v', 'URL'],
    [`wget ${url}`, 'curl'],
  ])('is not made from %s', (command, cause) =>
    refused(api('POST /steps/from-curl', { command }), { message: expect.stringContaining(cause) }),
  );

  test("takes a placeholder's place, from nodes that were copied in n8n", async () => {
    const node = {
      name: 'Deal',
      type: 'n8n-nodes-community.crm',
      typeVersion: 1,
      parameters: { title: '={{ $json.title }}' },
      credentials: { crmApi: { id: 'c1' } },
      onError: 'continueErrorOutput',
    };
    const { workflow } = await api('POST /workflows/check', {
      text: JSON.stringify({ nodes: [node], connections: {} }),
    });
    const { step } = await api('POST /steps/from-placeholder', { step: workflow.steps[0] });
    expect(step).toMatchObject({ name: 'Deal', type: 'http', credential: 'c1', onError: 'branch' });
    expect(step.note).toContain('title: "{{ $json.title }}"');
  });
});
