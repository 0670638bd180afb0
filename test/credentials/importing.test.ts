import { describe, expect, test } from 'vitest';
import { readDocument } from '../../src/importers/index.ts';
import { importCredential } from '../../src/operations/credentials/credentials.ts';
import { useInstallation } from '../support/in-process.ts';

const masar = useInstallation();
const stored = (id) => masar.installation.credentials.store.require(id);
const read = (type, data, id = 'c1') => readDocument({ id, name: 'Key', type, data }, masar.installation.catalog);
const publish = (name, ...steps) =>
  masar.publish({
    name,
    triggers: [{ name: 'Start', type: 'manual' }],
    steps: steps.map((step, index) => ({ name: `Call ${index}`, type: 'http', ...step })),
  });

describe("n8n's credentials", () => {
  const tokens = { access_token: 'a', refresh_token: 'r' };
  test.each([
    ['httpHeaderAuth', { name: 'X-Key', value: '={{ $env.KEY }}' }, 'header', { value: { $env: 'KEY' } }, []],
    ['httpCustomAuth', { json: '{"qs": {"id": 7}}' }, 'custom', { query: { id: '7' } }, []],
    [
      'httpBearerAuth',
      { token: 't', allowedHttpRequestDomains: 'domains', allowedDomains: 'a.test, b.test' },
      'bearer',
      {},
      ['a.test', 'b.test'],
    ],
    ['telegramApi', { accessToken: '1:a' }, 'path', { token: '1:a' }, ['api.telegram.org']],
    ['openAiApi', { apiKey: 'k', url: 'http://llm.test/v1' }, 'bearer', { baseUrl: 'http://llm.test/v1' }, []],
    [
      'gmailOAuth2',
      { clientId: 'i', oauthTokenData: tokens },
      'oauth2',
      { refreshToken: 'r', authorizationUrl: expect.stringContaining('access_type=offline') },
      ['*.googleapis.com'],
    ],
    [
      'oAuth2Api',
      { grantType: 'clientCredentials', accessTokenUrl: 'https://a.test', clientId: 'i', clientSecret: 's' },
      'oauth2',
      { grant: 'client-credentials' },
      [],
    ],
  ])('%s', (type, data, kind, written, hosts) => {
    expect(read(type, data).credential).toMatchObject({ id: 'c1', name: 'Key', kind, written, hosts });
  });

  test.each([
    ['httpHeaderAuth', 'U2FsdGVkX1planted', 'export it again with --decrypted'],
    ['httpHeaderAuth', { name: 'X-Key', value: '={{ "planted" }}' }, 'holds an expression'],
    ['httpCustomAuth', { json: '{planted' }, 'not a JSON object'],
    ['ftp', { password: 'planted' }, 'the type ftp is not supported'],
  ])('%s %j is refused without quoting a value', (type, data, message) => {
    const { findings } = read(type, data);
    expect(findings).toMatchObject([{ level: 'error', message: expect.stringContaining(message) }]);
    expect(JSON.stringify(findings)).not.toContain('planted');
  });

  test.each(['before', 'after'])('imported %s its workflow is published, one is bound once', async (id) => {
    const { credential } = read('httpBearerAuth', { token: 't' }, id);
    const actions = [
      () => importCredential(masar.installation, credential, { by: 'ops', alongside: [] }),
      () => publish(id, { url: 'https://erp.test/{{ $json.id }}', credential: id }, { url: 'https://chat.test' }),
    ];
    for (const action of id === 'before' ? actions : actions.toReversed()) await action();
    await publish(`${id} later`, { url: 'https://later.test', credential: id });
    await actions[0]();
    expect(await stored(id)).toMatchObject({ hosts: ['erp.test'], awaitsHosts: false });
  });
});

describe('a key typed into a step moves to the store', () => {
  const KEY = 'planted-4f9a2c-0001';
  test.each([
    [
      { headers: { Authorization: `Bearer ${KEY}`, 'X-Id': '7' } },
      { headers: { 'X-Id': '7' } },
      { name: 'Authorization', value: `Bearer ${KEY}` },
    ],
    [
      { headers: `{"x-api-key": "${KEY}", "n": {{ 1 }} }` },
      { headers: '{"x-api-key": null, "n": {{ 1 }} }' },
      { value: KEY },
    ],
    [
      { url: `https://a.test/?key=${KEY}&q={{ $json.a ? 1 : 2 }}` },
      { url: 'https://a.test/?q={{ $json.a ? 1 : 2 }}' },
      { name: 'key', value: KEY },
    ],
    [{ url: `https://erp:${KEY}@a.test/` }, { url: 'https://a.test/' }, { value: `Basic ${btoa(`erp:${KEY}`)}` }],
    [
      { url: `https://api.telegram.org/bot7:${KEY}/getMe` },
      { url: 'https://api.telegram.org/bot{credential}/getMe' },
      { token: `7:${KEY}` },
    ],
    [
      { credential: 'own', query: [{ name: 'api_key', value: KEY }] },
      { credential: ['own', expect.any(String)], query: [] },
      { value: KEY },
    ],
  ])('%j', async (options, left, written) => {
    const { workflow } = await publish('Inline', { url: 'https://a.test', ...options });
    const [step] = workflow.steps;
    expect(step).toMatchObject(left);
    expect(JSON.stringify(workflow)).not.toContain(KEY);
    expect(await stored([step.credential].flat().at(-1))).toMatchObject({ written, hosts: [new URL(step.url).host] });
  });

  test('the same file again is the same version, and what is no key stays', async () => {
    const plain = { url: 'https://a.test/?key=name&pageToken=abc', headers: { authorization: '{{ $json.token }}' } };
    const steps = [{ url: `https://a.test/?token=${KEY}` }, plain];
    const [first, second] = [await publish('Twice', ...steps), await publish('Twice', ...steps)];
    expect(second.id).toBe(first.id);
    expect(first.workflow.steps[1]).toEqual({ name: 'Call 1', type: 'http', ...plain });
  });
});
