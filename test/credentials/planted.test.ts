import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PERMISSION_NAMES } from '../../src/access/roles.ts';
import { urlOf } from '../../src/api/v1/client.ts';
import { n8nRoutes } from '../../src/api/v1/n8n/index.ts';
import { routes } from '../../src/api/v1/routes/index.ts';
import { Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const node = (name, type, typeVersion, parameters, rest) => ({
  name,
  type: `n8n-nodes-base.${type}`,
  typeVersion,
  position: [0, 0],
  parameters,
  ...rest,
});

/** What each route of the API that only reads gives an administrator, for every id that it might take. */
async function readAll(masar, executions) {
  await masar.ok('users', 'invite', 'ops@example.com', '--role', 'admin');
  const scopes = PERMISSION_NAMES.join();
  const token = (await masar.ok('tokens', 'create', 'all', '--for', 'ops@example.com', '--scopes', scopes)).trim();
  const ids = ['key', 'login', ...executions.map(({ id }) => id)];
  const answers = {};
  for (const [all, headers] of [
    [routes, { authorization: `Bearer ${token}` }],
    [n8nRoutes, { 'x-n8n-api-key': token }],
  ])
    for (const { endpoint, input } of all.filter(({ endpoint }) =>
      /^GET (?!.(events|catalog|openapi|examples))/.test(endpoint),
    ))
      for (const id of endpoint.includes(':id') ? ids : ['']) {
        const given = { id, version: 'latest', step: 'Call', includeData: true };
        const wanted = Object.fromEntries(Object.entries(given).filter(([name]) => name in input.shape));
        const reply = await fetch(masar.url + urlOf(endpoint, wanted), { headers });
        const place = reply.ok ? endpoint : 'refusals';
        answers[place] = [answers[place], await reply.text()].join();
      }
  return answers;
}

test('planted secrets reach their service, which echoes them, and turn up nowhere else', async () => {
  const masar = Masar.forTest();
  const service = await startService((call, response) => {
    if (call.url === '/token') return { access_token: 'planted-access-1', refresh_token: 'planted-refresh-2' };
    response.setHeader('x-echo', call.url).statusCode = Number(
      new URL(call.url, service.url).searchParams.get('status'),
    );
    // The message of a failure quotes only the start of a reply, which must not end on half a secret.
    return { filler: 'x'.repeat(168), key: call.headers['x-key'], call };
  });
  const calling = (id, type) => ({
    id,
    name: id,
    nodes: [
      node('In', 'webhook', 2, { path: id, httpMethod: 'POST', responseMode: 'lastNode' }),
      node(
        'Call',
        'httpRequest',
        4.2,
        {
          method: 'POST',
          url: `=${service.url}/?api_key=planted-inline-3&status={{ $json.body.status }}`,
          authentication: 'genericCredentialType',
          genericAuthType: type,
          options: { response: { response: { fullResponse: true } } },
        },
        { credentials: { [type]: { id, name: 'Its name' } } },
      ),
    ],
    connections: { In: { main: [[{ node: 'Call', type: 'main', index: 0 }]] } },
  });
  const oauth2 = {
    authUrl: service.url,
    accessTokenUrl: `${service.url}/token`,
    clientId: 'app',
    clientSecret: 'planted-client-4',
  };
  const credentials = [
    { id: 'key', name: 'Key', type: 'httpHeaderAuth', data: { name: 'X-Key', value: 'planted-header-5' } },
    {
      id: 'login',
      name: 'Login',
      type: 'oAuth2Api',
      data: { ...oauth2, oauthTokenData: { refresh_token: 'planted-refresh-6' } },
    },
  ];
  const files = [calling('key', 'httpHeaderAuth'), calling('login', 'oAuth2Api'), credentials, '[{"data": planted-7}]'];
  const imported = await masar.cli('import', ...files.map((file) => masar.write(file)), '--publish');
  await masar.start();
  const replies = [];
  for (const path of ['key', 'login'])
    for (const status of [200, 400, 500]) replies.push(await masar.post(path, { status }));
  expect(replies.map(({ status }) => status)).toEqual([200, 500, 202, 200, 500, 202]);
  expect(replies[0].body.body.key).toBe('[hidden]');
  expect(service.callsTo('/?')).toMatchObject([
    ...Array(3).fill({ url: expect.stringContaining('planted-inline-3'), headers: { 'x-key': 'planted-header-5' } }),
    ...Array(3).fill({ headers: { authorization: 'Bearer planted-access-1' } }),
  ]);

  const executions = await masar.json('executions', 'list');
  const printed = await Promise.all([
    masar.ok('executions', 'show', ...executions.map(({ id }) => id), '--json'),
    masar.ok('credentials', 'list', '--json'),
    masar.ok('export', '--all'),
    fetch(`${masar.url}/metrics`).then((reply) => reply.text()),
  ]);
  const fromApi = await readAll(masar, executions);
  expect(Object.keys(fromApi)).toEqual(
    expect.arrayContaining([
      'GET /executions/:id/items',
      'GET /credentials/:id',
      'GET /workflows/:id/export',
      'GET /audit',
    ]),
  );
  // A kill leaves the write-ahead log to be searched too.
  await masar.stop('SIGKILL');
  const onDisk = readdirSync(masar.data, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
  const places = { imported, replies, executions, printed, log: masar.log, onDisk, ...fromApi };
  expect(Object.keys(places).filter((place) => JSON.stringify(places[place]).includes('planted'))).toEqual([]);
  expect(masar.log).toContain('dead letter');
  expect(onDisk.join()).toContain('[hidden]');
});
