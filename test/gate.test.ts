import { createHmac, generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sign as signForGithub } from '@octokit/webhooks-methods';
import { SignJWT, UnsecuredJWT } from 'jose';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { localCaller } from '../src/access/caller.ts';
import { createLocalClient } from '../src/api/v1/local.ts';
import { readDocument } from '../src/importers/index.ts';
import { addCredential, updateCredential } from '../src/operations/credentials/credentials.ts';
import { searchExecutions } from '../src/operations/executions/search.ts';
import { describeExecution } from '../src/operations/executions/summary.ts';
import { catalog } from '../src/server/catalog.ts';
import { openInstallation } from '../src/server/installation.ts';
import { eventually, Masar } from './support/masar.ts';

const SECRET = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
const OTHER = 'whsec_c29tZXRoaW5nIGVsc2UgZW50aXJlbHk=';
const TOKEN = 'planted-7f3a9c';
const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const publicPem = pair.publicKey.export({ type: 'spki', format: 'pem' });
const masar = new Masar();
const installation = await openInstallation({
  data: masar.data,
  database: masar.env.MASAR_DATABASE,
  observer: {},
  notice() {},
});
let toldOnPublishing = '';
const asMonitor = {};

const hmac = (secret, text, encoding = 'hex', algorithm = 'sha256') =>
  createHmac(algorithm, secret).update(text).digest(encoding);
const now = () => Math.floor(Date.now() / 1000);

/** For each sender: the headers of a call, from its secret, body, time and the id that goes in a header. */
const SIGNERS = {
  'standard-webhooks': (secret, body, time, id, family = 'webhook') => ({
    [`${family}-id`]: id,
    [`${family}-timestamp`]: String(time),
    [`${family}-signature`]: `v1,bm8= ${new Webhook(secret).sign(id, new Date(time * 1000), body)}`,
  }),
  svix: (...call) => SIGNERS['standard-webhooks'](...call, 'svix'),
  stripe: (secret, payload, timestamp) => ({
    'stripe-signature': `${Stripe.webhooks.generateTestHeaderString({ secret, payload, timestamp })},v1=00,v0=11`,
  }),
  github: async (secret, body, _time, id) => ({
    'x-hub-signature-256': await signForGithub(secret, body),
    'x-github-delivery': id,
  }),
  shopify: (secret, body, _time, id) => ({
    'x-shopify-hmac-sha256': hmac(secret, body, 'base64'),
    'x-shopify-webhook-id': id,
  }),
  woocommerce: (secret, body) => ({
    'x-wc-webhook-signature': hmac(secret, body, 'base64'),
    'x-wc-webhook-delivery-id': 'the same within a second',
  }),
  slack: (secret, body, time) => ({
    'x-slack-request-timestamp': String(time),
    'x-slack-signature': `v0=${hmac(secret, `v0:${time}:${body}`)}`,
  }),
  telegram: (secret) => ({ 'x-telegram-bot-api-secret-token': secret }),
  whatsapp: (secret, body) => ({ 'x-hub-signature-256': `sha256=${hmac(secret, body)}` }),
  salla: (secret, body) => ({ 'x-salla-signature': hmac(secret, body) }),
  'salla-token': (secret) => ({ authorization: secret }),
};
const SENDERS = Object.keys(SIGNERS);
const DATED = ['standard-webhooks', 'svix', 'stripe', 'slack'];

// Spacing and escapes that would not survive parsing and writing again.
const eventText = (id) => `{ "id": "${id}",  "event_id": "${id}", "update_id": "${id}", "note": "\\u00e9 مسار" }\n`;
let calls = 0;

async function send(sender, body, { path = sender, secret = SECRET, time = now(), id, headers, sent } = {}) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const signed = await SIGNERS[sender](secret, text, time, id ?? `call-${++calls}`);
  return masar.post(path, sent ?? text, { ...signed, ...headers });
}

async function executionsOf(workflow) {
  const { queries } = installation;
  const rows = await queries.selectFrom('executions').select('id').where('workflow_id', '=', workflow).execute();
  return rows.map(({ id }) => id).sort();
}

async function startsOf(workflow) {
  const details = await Promise.all((await executionsOf(workflow)).map((id) => describeExecution(installation, id)));
  return details.map(({ steps }) => steps[0].outputs[0].map(({ json }) => json));
}

const hook = (path, auth, options) => ({
  id: path,
  name: path,
  triggers: [{ name: 'Call', type: 'webhook', path, auth, ...options }],
  steps: [],
});
const signedBy = (signature, more) => ({ signature, credential: 'shop', ...more });
const imported = (id, type, parameters, credentials, typeVersion = 1) => ({
  id,
  name: id,
  nodes: [
    { id: 'node-1', name: 'Call', type: `n8n-nodes-base.${type}`, typeVersion, webhookId: id, parameters, credentials },
  ],
  connections: {},
});
const service = (name, credential, parameters, version) =>
  imported(`n-${name}`, `${name}Trigger`, parameters, { [credential]: { id: 'api' } }, version);

beforeAll(async () => {
  for (const [name, kind, written] of [
    ['shop', 'signing-secret', { secret: { $file: masar.write(`${SECRET}\n`, 'secret') } }],
    ['rotating', 'signing-secret', { secret: SECRET }],
    ['words', 'signing-secret', { secret: '!!!' }],
    ['key', 'header', { name: 'X-Partner', value: TOKEN }],
    ['bearer', 'bearer', { token: 'second' }],
    ['login', 'basic', { user: 'zoë', password: 'a:b' }],
    ['hs', 'jwt', { secret: SECRET }],
    ['es', 'jwt', { algorithm: 'ES256', publicKey: publicPem }],
  ])
    await addCredential(installation, { name, kind, written, owner: 'test' });
  const custom = { header: 'X-Sig', prefix: 'h1=', timestampPrefix: 'ts=', algorithm: 'sha512', encoding: 'base64' };
  const workflows = [
    ...SENDERS.map((name) => hook(name, signedBy(name, name === 'whatsapp' && { verifyToken: 'hello' }))),
    hook('orders', signedBy('standard-webhooks'), { eventId: '{{ $json.body.order_id }}' }),
    hook('invoices', signedBy('stripe'), { events: ['invoice.*'] }),
    hook('rotating', signedBy('stripe', { credential: 'rotating' })),
    hook('absent', signedBy('stripe', { credential: 'nowhere' })),
    hook('unfit', signedBy('standard-webhooks', { credential: 'words' })),
    hook(
      'custom',
      signedBy('hmac', { ...custom, signed: '{method}:{header:X-Id}:{timestamp}:{body}', tolerance: '1m' }),
    ),
    hook('token', { type: 'token', credential: ['key', 'bearer'] }),
    hook('jwt', { type: 'jwt', credential: 'es', issuer: 'shop', audience: 'masar' }, { respond: 'result' }),
    hook('office', 'none', { allowFrom: ['10.0.0.0/8', '2001:db8::/32'] }),
    ...[
      ['basicAuth', { httpBasicAuth: { id: 'login' } }],
      ['headerAuth', { httpHeaderAuth: { id: 'key' } }],
      ['jwtAuth', { jwtAuth: { id: 'hs' } }],
    ].map(([id, credentials]) => imported(id, 'webhook', { httpMethod: 'POST', authentication: id }, credentials, 2)),
    service('stripe', 'stripeApi', { events: ['charge.failed'] }),
    service('github', 'githubApi', { owner: 'a', repository: 'b', events: ['push'] }),
    service('shopify', 'shopifyApi', { topic: 'orders/paid' }),
    service('wooCommerce', 'wooCommerceApi', { event: 'order.created' }),
    service('slack', 'slackApi', {
      trigger: ['message', 'team_join'],
      channelId: { __rl: true, mode: 'url', value: 'https://app.slack.com/client/T1/C1' },
      options: { userIds: ['U9'] },
    }),
    service(
      'telegram',
      'telegramApi',
      { updates: ['message', 'callback_query'], additionalFields: { chatIds: '7, -8' } },
      1.2,
    ),
    service('whatsApp', 'whatsAppTriggerApi', { updates: ['messages'], options: { messageStatusUpdates: ['failed'] } }),
  ];
  const exported = [
    { id: 'api', name: 'Stripe', type: 'stripeApi', data: { secretKey: 'sk_1', signatureSecret: SECRET } },
  ];
  masar.env.MASAR_PUBLIC_URL = 'https://flows.example/';
  const published = await masar.cli('import', masar.write(exported), masar.write(workflows), '--publish');
  expect(published.code, published.stderr).toBe(0);
  toldOnPublishing = published.stderr;
  const local = createLocalClient({ installation, caller: localCaller('tester') });
  const person = 'monitor@example.com';
  await local('POST /people', { email: person, role: 'viewer' });
  const token = await local('POST /tokens', { name: 'metrics', person, scopes: ['status:read'] });
  asMonitor.authorization = `Bearer ${token.secret}`;
  await masar.start('--trust-proxy', '127.0.0.1');
});
afterAll(async () => {
  await installation.close();
  await masar.dispose();
});

describe.each(SENDERS)('a call from %s', (sender) => {
  test('is refused and counted when it is unsigned, changed, wrongly signed or stale', async () => {
    const body = eventText('refused');
    const replies = [await masar.post(sender, body), await send(sender, body, { secret: OTHER })];
    if (!['telegram', 'salla-token'].includes(sender)) replies.push(await send(sender, body, { sent: `${body} ` }));
    if (DATED.includes(sender))
      for (const skew of [-400, 400]) replies.push(await send(sender, body, { time: now() + skew }));
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 401));
    expect(await executionsOf(sender)).toEqual([]);
    const metrics = await (await fetch(`${masar.url}/metrics`, { headers: asMonitor })).text();
    const line = new RegExp(`masar_calls_refused_total\\{workflow="${sender}".* (\\d+)`, 'g');
    expect([...metrics.matchAll(line)].reduce((sum, [, count]) => sum + Number(count), 0)).toBe(replies.length);
  });

  test('starts one execution for each event, whatever unsigned headers a repeat has', async () => {
    const unsigned = { 'idempotency-key': 'new', 'content-type': 'text/plain' };
    const replies = [
      await send(sender, eventText('a'), { id: 'a' }),
      await send(sender, eventText('a'), { id: 'a', time: now() - 60, headers: unsigned }),
      await send(sender, eventText('b'), { id: 'b' }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(await executionsOf(sender)).toHaveLength(2);
  });
});

test('handshakes are answered and start nothing', async () => {
  const count = async () => (await Promise.all(SENDERS.map(executionsOf))).flat().length;
  const before = await count();
  const challenge = { type: 'url_verification', challenge: '<b>' };
  expect(await send('slack', challenge)).toMatchObject({ status: 200, body: '<b>' });
  expect((await send('slack', challenge, { secret: OTHER })).status).toBe(401);
  expect((await masar.post('slack', 'ssl_check=1&token=abc')).status).toBe(200);
  expect((await send('github', { zen: '' }, { headers: { 'x-github-event': 'ping' } })).status).toBe(200);
  expect((await masar.post('woocommerce', 'webhook_id=12')).status).toBe(200);
  expect((await masar.post('woocommerce', 'webhook_id=12&total=5')).status).toBe(401);
  const confirm = (token) =>
    fetch(`${masar.url}/webhook/whatsapp?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${token}`);
  expect(await (await confirm('hello')).text()).toBe('42');
  expect((await confirm('hell')).status).toBe(401);
  expect(await count()).toBe(before);
});

test('a Slack command gets an empty answer, which Slack does not show', async () => {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await send('slack', 'command=%2Fpay&text=1', { headers })).toMatchObject({ status: 200, body: '' });
  expect((await startsOf('slack')).at(-1)[0].body).toEqual({ command: '/pay', text: '1' });
});

test('a stated event id goes before that of the sender', async () => {
  const first = await send('standard-webhooks', { order_id: 7 }, { path: 'orders' });
  const second = await send('standard-webhooks', { order_id: 7 }, { path: 'orders' });
  expect([first.body.id]).toEqual(await executionsOf('orders'));
  expect(second.body).toEqual(first.body);
});

test('events that are not wanted are acknowledged and start nothing', async () => {
  for (const type of ['invoice.paid', 'charge.failed'])
    expect((await send('stripe', { id: type, type }, { path: 'invoices' })).status).toBe(200);
  expect(await startsOf('invoices')).toMatchObject([[{ body: { type: 'invoice.paid' } }]]);
});

test('both secrets work during a rotation, and the old one stops after it', async () => {
  const statuses = () =>
    Promise.all(
      [SECRET, OTHER].map(async (secret) => (await send('stripe', { id: 1 }, { path: 'rotating', secret })).status),
    );
  expect(await statuses()).toEqual([200, 401]);
  await updateCredential(installation, 'rotating', { written: { secondSecret: OTHER } });
  await eventually(async () => expect(await statuses()).toEqual([200, 200]));
  await updateCredential(installation, 'rotating', { written: { secret: OTHER, secondSecret: null } });
  await eventually(async () => expect(await statuses()).toEqual([401, 200]));
});

test('without a usable credential nothing gets in, the sender is asked to come back, and the log says why', async () => {
  const unchecked = await send('stripe', { id: 1 }, { path: 'absent' });
  expect([unchecked.status, unchecked.headers.get('retry-after')]).toEqual([503, '5']);
  expect(unchecked.body.message).not.toContain('nowhere');
  const withEmptyKey = { 'webhook-signature': `v1,${hmac('', `a.${now()}.{}`, 'base64')}` };
  expect((await send('standard-webhooks', {}, { path: 'unfit', id: 'a', headers: withEmptyKey })).status).toBe(503);
  await eventually(() => expect(masar.log).toMatch(/refused a call: .*nowhere/));
});

test('a custom HMAC covers what its text names', async () => {
  const status = async (time, id = 'a', tail = '') => {
    const signature = hmac(SECRET, `POST:a:${time}:{}`, 'base64', 'sha512');
    return (await masar.post('custom', '{}', { 'x-id': id, 'x-sig': `ts=${time};h1=${signature}${tail}` })).status;
  };
  for (const time of [now(), Date.now(), new Date().toISOString()]) expect(await status(time)).toBe(200);
  for (const wrong of [[now() - 100], ['soon'], [now(), 'b'], [now(), 'a', '=']])
    expect(await status(...wrong)).toBe(401);
});

test('a token is checked, and is then neither stored in the clear nor shown', async () => {
  for (const path of ['token', 'headerAuth']) {
    for (const headers of [{}, { 'x-partner': `${TOKEN}0` }, { authorization: TOKEN }])
      expect((await masar.post(path, {}, headers)).status).toBe(401);
    expect((await masar.post(path, {}, { 'x-partner': TOKEN })).status).toBe(200);
    expect(await startsOf(path)).toMatchObject([[{ headers: { 'x-partner': '[hidden]' } }]]);
  }
  expect((await masar.post('token', {}, { authorization: 'Bearer second' })).status).toBe(200);
  expect(await searchExecutions(installation, { search: TOKEN })).toEqual([]);
  for (const file of readdirSync(masar.data).filter((name) => name.startsWith('masar.db')))
    expect(readFileSync(join(masar.data, file)).includes(TOKEN)).toBe(false);
});

test('basic authentication asks for a login and checks both parts', async () => {
  const as = (login) =>
    masar.post('basicAuth', {}, { authorization: `Basic ${Buffer.from(login).toString('base64')}` });
  expect((await masar.post('basicAuth', {})).headers.get('www-authenticate')).toMatch(/^Basic /);
  expect([await as('zoë:a'), await as('zoe:a:b'), await as('zoë:a:b')].map(({ status }) => status)).toEqual([
    401, 401, 200,
  ]);
});

test('a JWT needs the key, the algorithm and the claims that are expected', async () => {
  const token = (claims, alg = 'ES256', key = pair.privateKey) =>
    new SignJWT({ iss: 'shop', aud: 'masar', ...claims }).setProtectedHeader({ alg }).sign(key);
  const post = async (given, path = 'jwt') => masar.post(path, {}, { authorization: `Bearer ${await given}` });
  expect((await post(token({ sub: 'ali' }))).body.jwtPayload).toMatchObject({ sub: 'ali' });
  expect((await post(token({}, 'HS256', Buffer.from(SECRET)), 'jwtAuth')).status).toBe(200);
  for (const wrong of [
    token({ exp: now() - 60 }),
    token({ nbf: now() + 600 }),
    token({ iss: 'other' }),
    token({ aud: 'other' }),
    token({}, 'HS256', Buffer.from(publicPem)),
    new UnsecuredJWT({ iss: 'shop', aud: 'masar' }).encode(),
    'a.b.c',
  ])
    expect((await post(wrong)).status).toBe(401);
});

test.each([
  ['10.1.2.3', 200],
  ['2001:db8::1', 200],
  ['192.0.2.1, 10.1.2.3', 200],
  ['10.1.2.3, 192.0.2.1', 403],
  ['unknown', 403],
])('behind a trusted proxy, only the last address of "%s" counts', async (chain, status) => {
  expect((await masar.post('office', {}, { 'x-forwarded-for': chain })).status).toBe(status);
});

test.each([
  [{ auth: undefined }, 'auth', 'required'],
  [{ auth: 'stripe' }, 'auth', 'expected none, or'],
  [{ auth: signedBy('strpe') }, 'auth.signature', 'stripe'],
  [{ auth: { type: 'digest', credential: 'a' } }, 'auth.type', 'token, basic or jwt'],
  [{ auth: { type: 'jwt' } }, 'auth.credential', 'required'],
  [{ auth: { credential: 'a' } }, 'auth.signature', 'required'],
  [{ auth: { signature: 'stripe' } }, 'auth.credential', 'required'],
  [{ auth: signedBy('meta') }, 'auth.verifyToken', 'required'],
  [{ auth: signedBy('hmac') }, 'auth.header', 'required'],
  [{ auth: signedBy('hmac', { header: 'a', signed: '{url}' }) }, 'auth.signed', '{body}'],
  [{ auth: signedBy('hmac', { header: 'a', timestampHeader: 'b' }) }, 'auth.signed', '{timestamp}'],
  [{ auth: signedBy('stripe', { credential: '{{ $json.query.key }}' }) }, 'auth.credential', 'expression'],
  [{ events: ['a'] }, 'events', 'known sender'],
])('%j is refused when the workflow is read', (options, field, words) => {
  const { findings } = readDocument(JSON.parse(JSON.stringify(hook('a', 'none', options))), catalog);
  expect(findings).toMatchObject([{ level: 'error', field, message: expect.stringContaining(words) }]);
});

describe("n8n's triggers for services", () => {
  async function deliver(sender, name, ...events) {
    for (const [body, headers] of events)
      expect((await send(sender, body, { path: `n-${name}/webhook`, headers })).status).toBe(200);
    return startsOf(`n-${name}`);
  }

  test('say what to enter at the service', () => {
    expect(toldOnPublishing).toMatch(
      /https:\/\/flows.example\/webhook\/n-stripe\/webhook.*"api-signing".*charge.failed/,
    );
    expect(toldOnPublishing).toContain('the verify token is "node-1"');
    const { findings } = readDocument(service('stripe', 'stripeApi', { events: ['*'] }), catalog);
    expect(findings).toContainEqual(expect.objectContaining({ code: 'setup', step: 'Call' }));
  });

  test('give the body of the chosen events', async () => {
    const [a, b] = [
      { id: 1, type: 'charge.failed' },
      { id: 2, type: 'charge.pending' },
    ];
    const under = (header, wanted) => [
      [a, { [header]: wanted }],
      [b, { [header]: 'other' }],
    ];
    expect(await deliver('stripe', 'stripe', [a], [b])).toEqual([[a]]);
    expect(await deliver('shopify', 'shopify', ...under('x-shopify-topic', 'orders/paid'))).toEqual([[a]]);
    expect(await deliver('woocommerce', 'wooCommerce', ...under('x-wc-webhook-topic', 'order.created'))).toEqual([[a]]);
    expect(await deliver('github', 'github', ...under('x-github-event', 'push'))).toEqual([
      [{ body: a, query: {}, headers: expect.objectContaining({ 'x-github-event': 'push' }) }],
    ]);
  });

  test('keep to the channel and pass over the users of Slack', async () => {
    const wanted = [
      { type: 'message', channel: 'C1', user: 'U1' },
      { type: 'team_join', user: { id: 'U2' } },
    ];
    const others = [
      { ...wanted[0], channel: 'C2' },
      { ...wanted[0], user: 'U9' },
      { ...wanted[0], type: 'app_mention' },
    ];
    const events = [...wanted, ...others].map((event, id) => [{ event_id: `Ev${id}`, event }]);
    expect((await deliver('slack', 'slack', ...events)).flat()).toEqual(expect.arrayContaining(wanted));
    expect(await executionsOf('n-slack')).toHaveLength(2);
  });

  test('keep to the chats of Telegram', async () => {
    const updates = [
      { message: { chat: { id: 7 } } },
      { callback_query: { message: { chat: { id: -8 } } } },
      { message: { chat: { id: 8 } } },
      { edited_message: { chat: { id: 7 } } },
    ].map((update, update_id) => ({ update_id, ...update }));
    const items = (await deliver('telegram', 'telegram', ...updates.map((update) => [update]))).flat();
    expect(items.sort((a, b) => a.update_id - b.update_id)).toEqual(updates.slice(0, 2));
  });

  test('make an item of each wanted change of WhatsApp', async () => {
    const changes = (...values) => [{ entry: values.map((value) => ({ changes: [{ field: 'messages', value }] })) }];
    const [text, read, failed] = [
      { messages: [{ id: 'm' }] },
      ...['read', 'failed'].map((status) => ({ statuses: [{ id: 'm', status }] })),
    ];
    expect(await deliver('whatsapp', 'whatsApp', changes(read), changes(text, read, failed))).toEqual([
      [text, failed].map((value) => ({ ...value, field: 'messages' })),
    ]);
  });
});
