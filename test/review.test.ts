import { describe, expect, test } from 'vitest';
import { readDocument } from '../src/importers/index.ts';
import { catalog } from '../src/server/catalog.ts';
import { effectsOf } from '../src/workflow/effect.ts';
import { reviewWorkflow } from '../src/workflow/review/index.ts';
import { useInstallation } from './support/in-process.ts';
import { startService } from './support/service.ts';

const KEY = 'q7Zp2Lm9Vt4Rb8Nc1Kd6Wf3H';
const hook = { name: 'Event', type: 'webhook', path: 'event', auth: { type: 'token', credential: 'caller' } };
const post = { type: 'http', method: 'POST', url: 'https://billing.example.com/invoices' };
const get = { type: 'http', url: 'https://billing.example.com/invoices' };
const code = (source) => ({ type: 'code', code: source });
const set = (fields) => ({ type: 'set', fields });

function workflowOf(steps, rest = {}) {
  const named = [steps].flat().map((step, index) => ({ name: `Step ${index + 1}`, ...step }));
  const document = { name: 'Test', owner: 'a@example.com', deputy: 'b@example.com', triggers: [hook], steps: named };
  const { workflow, findings } = readDocument(JSON.parse(JSON.stringify({ ...document, ...rest })), catalog);
  expect(findings.filter(({ level }) => level === 'error')).toEqual([]);
  return workflow;
}

const review = (steps, rest) => reviewWorkflow(workflowOf(steps, rest), catalog);
const found = (steps, rest) => review(steps, rest).map(({ code, field }) => `${code} ${field}`);

test.each([
  [{}, []],
  [{ deputy: undefined }, ['no-deputy deputy']],
  [{ deputy: ' A@Example.com' }, ['no-deputy deputy']],
  [{ owner: undefined }, ['no-owner owner']],
  [{ triggers: [{ ...hook, auth: 'none' }] }, ['open-webhook auth']],
  [{ triggers: [{ ...hook, auth: 'none', allowFrom: ['0.0.0.0/0'] }] }, ['open-webhook auth']],
  [{ triggers: [{ ...hook, auth: 'none', allowFrom: ['10.0.0.0/8'] }] }, []],
  [{ triggers: [{ ...hook, auth: 'none', disabled: true }] }, []],
  [{ triggers: [{ ...hook, eventId: '{{ $now }}' }] }, ['changing-key eventId']],
  [{ canvas: { notes: [{ text: `use ghp_${KEY}`, position: [0, 0] }] } }, ['typed-key canvas.notes[0].text']],
])('the workflow with %j', (rest, expected) => expect(found([], rest)).toEqual(expected));

test('an accepted risk is a note, at that step alone', () => {
  const acceptedRisks = [{ code: 'no-verify', step: 'Step 1', why: 'finance settles these' }];
  expect(review([post, post], { acceptedRisks })).toMatchObject([
    { level: 'note', step: 'Step 1', message: expect.stringContaining('finance settles these') },
    { level: 'advice', step: 'Step 2', fix: expect.stringContaining('verify') },
  ]);
});

describe('a typed key', () => {
  test.each([
    ['headers.Authorization', { ...get, headers: { Authorization: `Bearer ${KEY}` } }],
    ['headers[0].value', { ...get, headers: [{ name: 'X-API-Key', value: KEY }] }],
    ['url', { ...get, url: `https://example.com/?q={{ $json.q }}&key=${KEY}` }],
    ['url', { ...get, url: `https://hooks.slack.com/services/T01/B02/${KEY}` }],
    ['proxy', { ...get, proxy: `http://user:${KEY}@proxy.example.com:3128` }],
    ['json.login.password', { ...get, json: { login: { user: 'ops', password: 'swordfish' } } }],
    ['jsonText', { ...get, jsonText: `{ "id": "{{ $json["id"] }}", "client_secret": "${KEY}" }` }],
    ['body', { ...get, body: `grant_type=refresh_token&refresh_token=${KEY}` }],
    ['fields.apiKey', set({ apiKey: KEY })],
    ['fields[0].value', set([{ name: 'Shop API key', value: KEY }])],
    ['fields.anything', set({ anything: `{{ 'sk-proj-${KEY}' }}` })],
    ['code', code(`const API_TOKEN = '${KEY}'; return [];`)],
    ['code', code(`const secret = $vars.secret || "${KEY}"; return [];`)],
    ['key', { type: 'hmac', value: 'text', key: 'sesame' }],
    ['fields.token', { ...set({ token: KEY }), disabled: true }],
  ])('is found in %s, and not quoted', (field, step) => {
    expect(found(step)).toEqual([`typed-key ${field}`]);
    expect(JSON.stringify(review(step))).not.toMatch(/q7Zp|swordfish|sesame/);
  });

  test.each([
    { ...get, headers: { Authorization: 'Bearer {{ $json.token }}' }, query: { pageToken: KEY, id: KEY } },
    { ...get, proxy: 'http://user:{{ $vars.pass }}@proxy.example.com', json: { api_key: 'YOUR_API_KEY' } },
    set({ token: 'USDT', baseToken: '0xdAC17F958D2ee523a2206206994597C13D831ec7', maxTokens: 1000, password: '' }),
    set({ key: 'customer_address_line_2', slug: 'sk-learn-for-beginners-2024' }),
    { type: 'state', operation: 'get', key: KEY },
    code(`const schema = { apiKey: 'string', password: 'Enter a password', accessToken: 'access_token' }; return [];`),
  ])('is not seen in %j', (step) => expect(found(step)).toEqual([]));
});

describe('an idempotency key', () => {
  const keyed = (idempotencyKey) => ({ ...post, idempotencyKey });
  const request = (options) =>
    `await this.helpers.httpRequest({ method: 'POST', url: 'https://a.example', ${options} });`;

  test.each([
    ['the time', keyed('{{ $json.body.id }}-{{ $now.toMillis() }}')],
    ['the time', keyed('{{ new Date().toISOString() }}')],
    ['the time', keyed('{{ $today }}')],
    ["the execution's id", keyed('{{ $execution.id }}')],
    ['a header', keyed("{{ $json.headers['x-request-id'] }}")],
    ['a random value', { ...post, headers: { 'Idempotency-Key': '{{ Math.random() }}' } }],
    ['the time', { ...post, headers: '{ "idempotency-key": "{{ $("Event").item.json.id + Date.now() }}" }' }],
    [
      'a random value',
      [{ type: 'random', into: 'a' }, { type: 'no-op' }, set({ b: '{{ $json.a }}' }), keyed('{{ $json.b }}')],
    ],
    ['the time', [set({ id: '{{ $now }}' }), get, keyed("{{ $('Step 1').item.json.id }}")]],
    ['the time', [code('const at = Date.now(); return [{ json: { ref: "r" + at } }];'), keyed('{{ $json.ref }}')]],
    ['a random value', code(`const key = require('crypto').randomUUID(); ${request('idempotencyKey: key')}`)],
  ])('changes with %s in %j', (cause, steps) =>
    expect(review(steps)).toMatchObject([{ code: 'changing-key', message: expect.stringContaining(cause) }]),
  );

  test.each([
    [keyed('{{ $json.body.timestamp }}-{{ $json.body.random }}')],
    [keyed("{{ $json.headers['webhook-id'] }}-{{ new Date($json.body.at).getTime() }}")],
    [[{ type: 'random', into: 'id' }, keyed('{{ $json.body.id }}')]],
    [[{ type: 'random', into: 'id' }, set({ id: '{{ $json.body.id }}' }), keyed('{{ $json.id }}')]],
    [[set({ id: '{{ $now }}' }), get, keyed('{{ $json.id }}')]],
    [code(request('body: { at: Date.now() }, idempotencyKey: $json.body.id'))],
  ])('stays the same in %j', (steps) => expect(found(steps)).toEqual([]));

  test("may name a schedule's period", () => {
    const triggers = [{ name: 'Daily', type: 'schedule', every: '1d' }];
    expect(found(keyed('report-{{ $now.toISODate() }}'), { triggers })).toEqual([]);
    expect(found(keyed('report-{{ $now.toISO() }}'), { triggers })).toEqual(['changing-key idempotencyKey']);
  });

  test('must differ between events', () => expect(found(keyed('invoice'))).toEqual(['constant-key idempotencyKey']));
});

test.each([
  [post, ['no-verify verify']],
  [{ ...post, method: '{{ $json.method }}' }, ['no-verify verify']],
  [{ ...post, method: 'put', retry: 'none' }, ['no-verify retry']],
  [{ ...post, verify: { url: post.url } }, []],
  [{ ...post, repeatable: true }, []],
  [{ ...post, url: 'https://generativelanguage.googleapis.com/v1/models/{{ $json.model }}:generateContent' }, []],
  [{ type: 'mail', credential: 'mail', from: 'a@example.com', to: 'b@example.com' }, ['no-verify repeatable']],
  [code(`const options = { method: 'POST', url: $json.url }; await helpers.httpRequest(options);`), ['no-verify code']],
  [code(`await helpers.httpRequest({ url: $json.url }); await helpers.request('https://a.example');`), []],
])('doubt in %j', (step, expected) => expect(found(step)).toEqual(expected));

describe('what is said of a lost reply is what the engine does', () => {
  const masar = useInstallation();
  const soon = { retry: { delay: '1ms' } };

  test.each([
    ['read-again', { method: 'GET', ...soon }, 2, 'succeeded'],
    ['fails', { method: 'GET', retry: { resendUnanswered: false } }, 1, 'failed'],
    ['resent', { method: 'PUT', ...soon }, 2, 'succeeded'],
    ['resent-with-key', { idempotencyKey: '{{ $json.id }}', ...soon }, 2, 'succeeded'],
    ['looked-up', { verify: true }, 1, 'succeeded'],
    ['held', {}, 1, 'in-doubt'],
    ['held', { method: 'PUT', retry: { attempts: 1 } }, 1, 'in-doubt'],
    ['held', { method: 'GET', repeatable: false }, 1, 'in-doubt'],
    ['handed-on', { onError: 'continue' }, 1, 'in-doubt'],
  ])('%s: %j', async (said, options, sends, status) => {
    const service = await startService(({ number }, response) => (number === 1 ? void response.destroy() : { id: 7 }));
    const verify = options.verify && { url: `${service.url}/look` };
    const step = { ...post, url: `${service.url}/act`, ...options, verify };
    expect(effectsOf(workflowOf(step).steps, catalog)).toMatchObject([{ ifReplyLost: said }]);
    const execution = await masar.runSteps([step], { id: 7 });
    expect([service.callsTo('/act').length, execution.status]).toEqual([sends, status]);
    expect(execution.outputsOf('http')?.[0][0].error?.inDoubt ?? false).toBe(said === 'handed-on');
  });
});
