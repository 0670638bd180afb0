import { createHash, generateKeyPairSync, verify } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import aws4 from 'aws4';
import { describe, expect, test, vi } from 'vitest';
import { Credentials } from '../../src/credentials/credentials.ts';
import { beginConsent, finishConsent } from '../../src/credentials/oauth2/consent.ts';
import { AccessTokens } from '../../src/credentials/oauth2/tokens.ts';
import { addCredential, updateCredential, viewOf } from '../../src/operations/credentials/credentials.ts';
import { MasarError } from '../../src/workflow/error.ts';
import { useInstallation } from '../support/in-process.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const SECRET = 'planted-4f9a2c';
const told = [];
const masar = useInstallation({
  observer: {
    ended() {},
    breaker() {},
    credential: ({ id, owner }, _plan, reason) => told.push({ id, owner, reason }),
    trouble: (_doing, error) => expect.unreachable(error),
  },
});

let count = 0;
async function add(kind, written, ...hosts) {
  const name = `credential-${++count}`;
  await addCredential(masar.installation, { name, kind, written, hosts, owner: 'finance' });
  return name;
}
const stored = (id) => masar.installation.credentials.store.require(id);
const toldOf = (id) => told.filter((each) => each.id === id);
const run = (options, event) => masar.runSteps([{ type: 'http', ...options }], event);
const refuse = (response, status, json = {}) => Object.assign(response, { statusCode: status }) && json;
const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(body));

test.each([
  ['database', () => vi.spyOn(Credentials.prototype, 'get')],
  ['bucket', () => vi.spyOn(masar.installation.blobs, 'put')],
])("a send is tried again when Masar's own %s is away for a moment", async (_what, spy) => {
  const { url } = await startService(
    (_call, response) => void response.setHeader('content-type', 'image/png').end('x'),
  );
  const credential = await add('bearer', { token: SECRET }, url);
  const away = spy().mockRejectedValueOnce(new MasarError('unavailable', 'it cannot be used'));
  const { status, journal } = await run({ url, credential, retry: { delay: '1ms' } });
  away.mockRestore();
  expect([status, journal.filter(({ type }) => type === 'attempt').length]).toEqual(['succeeded', 2]);
});

describe('a secret joins the request, and stays out of the record', () => {
  test.each([
    ['header', { name: 'X-Key', value: SECRET }, { headers: { 'x-key': SECRET } }],
    ['bearer', { token: SECRET }, { headers: { authorization: `Bearer ${SECRET}` } }],
    ['basic', { user: 'erp', password: SECRET }, { headers: { authorization: `Basic ${btoa(`erp:${SECRET}`)}` } }],
    ['query', { name: 'key', value: `${SECRET} +/` }, { url: `/v1?a=b+c&key=${SECRET}%20%2B%2F` }],
    ['path', { token: `7:${SECRET}` }, { url: `/bot7:${SECRET}/v1?a=b+c` }],
    ['custom', { headers: { 'x-token': SECRET }, query: { v: '2' } }, { url: '/v1?a=b+c&v=2' }],
  ])('%s', async (kind, written, expected) => {
    const { url, calls } = await startService((call) => call);
    const path = kind === 'path' ? '/bot{credential}/v1' : '/v1';
    const record = await run({ url: `${url}${path}?a=b+c`, credential: await add(kind, written, url) });
    expect(calls).toMatchObject([expected]);
    expect(JSON.stringify(record.items)).toContain('[hidden]');
    expect(JSON.stringify(record)).not.toMatch(new RegExp(`${SECRET}|${btoa(`erp:${SECRET}`)}`));
  });

  test('data cannot send it without TLS', async () => {
    const credential = await add('bearer', { token: SECRET }, 'localhost');
    const { error, journal } = await run({ url: '{{ $json.url }}', credential }, { url: 'http://localhost/next' });
    expect([error.message, journal.filter(({ type }) => type === 'attempt').length]).toEqual([
      expect.stringContaining('without TLS'),
      1,
    ]);
  });

  test('what is no secret stays in the reply, and so does every byte of a binary file', async () => {
    const json = { role: 'admin', tenant: 'north-branch' };
    const { url } = await startService((call, response) => {
      if (call.url === '/') return json;
      response.setHeader('content-type', call.url.slice(1)).write(`<${SECRET.slice(0, 5)}`);
      setImmediate(() => response.end(`${SECRET.slice(5)}>`));
    });
    const keys = await add('custom', { headers: { 'x-api-key': SECRET, 'x-tenant': 'north-branch' } }, url);
    const credential = [await add('basic', { user: 'admin', password: 'admin' }, url), keys];
    expect((await run({ url, credential })).items).toEqual([json]);
    const fileOf = async (type) => {
      const { steps } = await run({ url: `${url}/${type}`, credential, reply: { format: 'file' } });
      return String(await masar.installation.services.blobs.read(steps[1].outputs[0][0].files.data));
    };
    expect([await fileOf('text/plain'), await fileOf('application/x-tar')]).toEqual(['<[hidden]>', `<${SECRET}>`]);
  });

  test('an AWS key signs the request as it arrives', async () => {
    const { url, calls } = await startService();
    const key = { accessKeyId: 'AKID', secretAccessKey: SECRET };
    const scope = { region: 'eu-west-1', service: 'iam' };
    const credential = await add('aws', { ...key, ...scope, sessionToken: 'session-1' }, url);
    await run({ method: 'POST', url: `${url}/a b`, query: { z: 'é', a: 1 }, json: { n: 1 }, credential });
    const [{ method, url: path, headers, body }] = calls;
    const names = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1].split(';');
    const signed = Object.fromEntries(names.map((name) => [name, headers[name]]));
    expect(signed).toMatchObject({ host: new URL(url).host, 'x-amz-security-token': 'session-1' });
    const again = aws4.sign({ method, path, headers: signed, body, ...scope }, key);
    expect(again.headers.Authorization).toBe(headers.authorization);
  });
});

describe('hosts', () => {
  test('nothing is sent to one that is not bound, nor through a proxy that could read it', async () => {
    const [bound, other] = [await startService(), await startService()];
    const credential = await add('bearer', { token: SECRET }, bound.url);
    for (const options of [{ url: other.url }, { url: bound.url, proxy: other.url }])
      expect((await run({ ...options, credential })).error.message).toContain(
        `may not go to ${new URL(other.url).host}`,
      );
    expect([bound.calls, other.calls]).toEqual([[], []]);
  });

  test('a redirect keeps the secret on its host, and loses it for good at any other', async () => {
    const redirect = (response, location) => void response.writeHead(302, { location }).end();
    const other = await startService((_call, response) => redirect(response, `${first.url}/back`));
    const first = await startService(({ url, number }, response) =>
      number > 2 ? {} : redirect(response, number === 1 ? '/moved' : other.url + url),
    );
    const written = { headers: { 'x-own': SECRET }, query: { api_key: SECRET } };
    await run({
      url: first.url,
      credential: await add('custom', written, first.url, other.url),
      headers: { 'x-known': other.url },
    });
    expect(first.calls.map(({ url }) => url)).toEqual([`/?api_key=${SECRET}`, `/moved?api_key=${SECRET}`, '/back']);
    expect(other.calls).toHaveLength(1);
    expect(JSON.stringify([other.calls, first.calls[2]])).not.toContain(SECRET);
  });

  test('a base URL binds its host and completes a URL, also that of a look-up', async () => {
    const { url, calls } = await startService(({ method }, response) =>
      method === 'POST' ? refuse(response, 500) : { id: 7 },
    );
    const defaultHeaders = { 'X-Version': '1', 'X-Mode': 'live' };
    const credential = await add('bearer', { token: SECRET, baseUrl: `${url}/v2/`, defaultHeaders });
    const step = { method: 'POST', url: '/invoices', headers: { 'x-mode': 'test' }, verify: { url: '/invoices/7' } };
    expect((await run({ ...step, credential })).items).toEqual([{ id: 7 }]);
    expect(calls).toMatchObject([
      { url: '/v2/invoices', headers: { 'x-version': '1', 'x-mode': 'test' } },
      { url: '/v2/invoices/7', headers: { authorization: `Bearer ${SECRET}` } },
    ]);
    expect((await run(step)).error.message).toContain('needs a credential that has a baseUrl');
  });
});

test('work waits for a mounted file that is not there yet', async () => {
  const { url, calls } = await startService();
  const file = join(masar.installation.folder, 'mounted');
  const credential = await add('bearer', { token: { $file: file } }, url);
  const running = run({ method: 'POST', url, credential, retry: { attempts: 1 } });
  await eventually(() => expect(toldOf(credential)[0].reason).toContain('does not exist'));
  writeFileSync(file, `${SECRET}\n`);
  expect((await running).status).toBe('succeeded');
  expect(calls).toMatchObject([{ headers: { authorization: `Bearer ${SECRET}` } }]);
});

describe('OAuth2', () => {
  /** Each refresh token works once, and only the newest access token works. */
  async function provider() {
    const state = { generation: 0, refusing: false };
    const service = await startService((call, response) => {
      if (call.url !== '/token')
        return call.headers.authorization === `Bearer access-${state.generation}` ? {} : refuse(response, 401);
      const { grant_type, refresh_token } = formOf(call);
      if (state.refusing || (grant_type === 'refresh_token' && refresh_token !== `refresh-${state.generation}`))
        return refuse(response, 400, { error: 'invalid_grant', error_description: `${refresh_token} is spent` });
      const next = ++state.generation;
      return { access_token: `access-${next}`, refresh_token: `refresh-${next}`, expires_in: '3600' };
    });
    const client = { tokenUrl: `${service.url}/token`, clientId: 'my-app', clientSecret: SECRET };
    const expired = { accessToken: 'access-old', refreshToken: 'refresh-0' };
    return { ...service, state, client, expired, grants: () => service.callsTo('/token').map(formOf) };
  }

  test('fifty calls on an expired token cause one refresh', async () => {
    const { url, client, expired, grants, callsTo } = await provider();
    const credential = await add('oauth2', { ...client, ...expired }, url);
    const steps = [
      { type: 'split-out', field: 'rows' },
      { type: 'http', method: 'POST', url, credential, concurrency: 50, retry: 'none' },
    ];
    expect((await masar.runSteps(steps, { rows: Array(50).fill({}) })).items).toHaveLength(50);
    expect(grants()).toEqual([{ grant_type: 'refresh_token', refresh_token: 'refresh-0' }]);
    expect(callsTo('/token')[0].headers.authorization).toBe(`Basic ${btoa(`my-app:${SECRET}`)}`);
    expect((await stored(credential)).tokens).toMatchObject({ accessToken: 'access-1', refreshToken: 'refresh-1' });
  });

  test('and so do fifty that share nothing but the database, once its time is up', async () => {
    const { client, grants } = await provider();
    const id = await add('oauth2', client);
    const { credentials, tokens } = masar.installation;
    const lapsed = { accessToken: 'access-0', refreshToken: 'refresh-0', expiresAt: 1 };
    await credentials.store.amend(id, (current) => ({ ...current, tokens: lapsed }));
    const asking = Array.from({ length: 50 }, async () => {
      const own = new Credentials(credentials.store, async () => {});
      return new AccessTokens(own, tokens.service.fetch).get(await own.get(id));
    });
    expect(new Set(await Promise.all(asking))).toEqual(new Set(['access-1']));
    expect(grants()).toHaveLength(1);
  });

  test('a new refresh token outlasts a database that is away when it comes', async () => {
    const { url, client, expired, grants } = await provider();
    const credential = await add('oauth2', { ...client, ...expired }, url);
    const amend = vi.spyOn(masar.installation.credentials.store, 'amend').mockRejectedValueOnce(new Error('away'));
    const { status } = await masar.runSteps([{ type: 'http', url, credential, retry: 'none' }]);
    amend.mockRestore();
    expect([status, grants().length]).toEqual(['succeeded', 1]);
    expect((await stored(credential)).tokens).toMatchObject({ refreshToken: 'refresh-1' });
  });

  test('a refresh is not taken over by a process whose clock is ahead', async () => {
    const { client, expired, grants } = await provider();
    const id = await add('oauth2', { ...client, ...expired });
    const { credentials, tokens } = masar.installation;
    const get = async (fetch) => {
      const own = new Credentials(credentials.store, async () => {});
      return new AccessTokens(own, fetch).get(await own.get(id), 'access-old');
    };
    let other: Promise<string> | undefined;
    const first = await get(async (...request) => {
      const reply = await tokens.service.fetch(...request);
      const ahead = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 600_000);
      const looked = vi.spyOn(credentials.store, 'refreshMark');
      other = get(tokens.service.fetch);
      await vi.waitFor(() => expect(looked.mock.calls.length).toBeGreaterThan(1), 20_000);
      for (const spy of [ahead, looked]) spy.mockRestore();
      return reply;
    });
    expect([first, await other, grants().length]).toEqual(['access-1', 'access-1', 1]);
  });

  test('a failed refresh overwrites nothing, holds the work and tells the owner', async () => {
    const { url, client, expired, state, grants } = await provider();
    const credential = await add('oauth2', { ...client, ...expired }, url);
    const before = await stored(credential);
    state.refusing = true;
    const running = run({ method: 'POST', url, credential, retry: { attempts: 1 } });
    const reason = expect.stringContaining('400 invalid_grant: [hidden] is spent');
    await eventually(() => expect(toldOf(credential)).toEqual([{ id: credential, owner: 'finance', reason }]));
    const after = await stored(credential);
    expect({ ...after, trouble: undefined }).toEqual(before);
    expect(viewOf(after).status).toEqual(reason);

    state.refusing = false;
    await updateCredential(masar.installation, credential, {});
    expect((await running).status).toBe('succeeded');
    expect(grants().at(-1).refresh_token).toBe('refresh-0');
    expect(toldOf(credential).map((each) => each.reason)).toEqual([reason, undefined]);
  });

  test('a 401 that a new token does not cure is an ordinary refusal', async () => {
    const { client, grants } = await provider();
    const { url, calls } = await startService((_call, response) => refuse(response, 401));
    const credential = await add('oauth2', { ...client, grant: 'client-credentials', scope: 'read' }, url);
    expect((await run({ url, credential })).error.message).toContain('answered 401');
    expect(calls.map(({ headers }) => headers.authorization)).toEqual(['Bearer access-1', 'Bearer access-2']);
    expect(grants()[0]).toEqual({ grant_type: 'client_credentials', scope: 'read' });
  });

  test('consent is asked with PKCE, and its answer works once', async () => {
    const { url, client, grants } = await provider();
    const { credentials, tokens } = masar.installation;
    const credential = await add('oauth2', { ...client, authorizationUrl: `${url}/ask?prompt=consent` }, url);
    expect(viewOf(await stored(credential)).status).toBe('not connected');
    const asked = Object.fromEntries((await beginConsent(credentials, credential, `${url}/back`)).url.searchParams);
    expect(asked).toMatchObject({ prompt: 'consent', response_type: 'code', code_challenge_method: 'S256' });
    const answer = async (state) =>
      (await finishConsent(credentials, tokens.service, new URLSearchParams({ state, code: 'c1' }))).status;
    expect([await answer(`${asked.state}x`), await answer(asked.state), await answer(asked.state)]).toEqual([
      400, 200, 400,
    ]);
    const [{ code_verifier, ...rest }] = grants();
    expect(rest).toEqual({ grant_type: 'authorization_code', code: 'c1', redirect_uri: `${url}/back` });
    expect(createHash('sha256').update(code_verifier).digest('base64url')).toBe(asked.code_challenge);
    expect((await run({ url, credential })).status).toBe('succeeded');
    expect(grants()).toHaveLength(1);
  });

  test('a Google service account signs its own assertion', async () => {
    const { url, client, grants } = await provider();
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
    const keyFile = {
      client_email: 'robot@example.com',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    };
    const written = { keyFile: JSON.stringify(keyFile), scope: 'sheets', tokenUrl: client.tokenUrl };
    expect((await run({ url, credential: await add('google-service-account', written, url) })).status).toBe(
      'succeeded',
    );
    const [head, claims, signature] = grants()[0].assertion.split('.');
    expect(verify('sha256', Buffer.from(`${head}.${claims}`), publicKey, Buffer.from(signature, 'base64url'))).toBe(
      true,
    );
    const expected = { iss: 'robot@example.com', scope: 'sheets', aud: client.tokenUrl };
    expect(JSON.parse(Buffer.from(claims, 'base64url'))).toMatchObject(expected);
  });
});
