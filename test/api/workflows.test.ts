import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { listAll } from '../../src/api/v1/client.ts';
import { useApi } from '../support/api.ts';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { startSmtp } from '../support/smtp.ts';

const masar = useApi();
const as = {};
beforeAll(async () => {
  const roles = { admin: 'admin', first: 'builder', second: 'builder', operator: 'operator', viewer: 'viewer' };
  for (const [name, role] of Object.entries(roles)) as[name] = await masar.person(`${name}@example.com`, role, [name]);
});

const refused = (promise, failure) => expect(promise).rejects.toMatchObject({ failure });
const hook = (path) => [{ name: 'Event', type: 'webhook', path, auth: 'none' }];
const saying = (id, text) => ({
  id,
  name: id,
  triggers: hook(id),
  steps: [{ name: 'Say', type: 'set', fields: { text } }],
});
const calling = (id, url, credential) => ({
  id,
  name: id,
  triggers: hook(id),
  steps: [{ name: 'Call', type: 'http', method: 'POST', url, credential }],
});
const call = (path, body = {}) =>
  masar.send('POST', `/webhook/${path}`, { body, headers: { 'content-type': 'application/json' } });

async function publish(api, workflow) {
  const { id } = await api('POST /workflows', { workflow });
  return api('POST /workflows/:id/publish', { id });
}

/** Calls the webhook, and gives the execution once it has ended. */
async function run(workflowId, body) {
  await call(workflowId, body);
  return eventually(async () => {
    const [newest] = (await masar.local('GET /executions', { workflowId, limit: 1 })).data;
    expect(newest.endedAt).toBeDefined();
    return newest;
  });
}

describe('editing', () => {
  test('of two saves from one version the second is refused, as is one after an import', async () => {
    const { id, version: basedOn } = await as.first('POST /workflows', { workflow: saying('shared', 'one') });
    const saves = await Promise.allSettled(
      [as.first, as.second].map((api) => api('PUT /workflows/:id', { id, basedOn, workflow: saying(id, api.email) })),
    );
    const { workflow, latestVersion } = await as.operator('GET /workflows/:id', { id });
    expect(saves.flatMap(({ reason }) => reason?.failure ?? [])).toMatchObject([
      { code: 'conflict', details: { latestVersion: 'shared@2', savedBy: workflow.steps[0].fields.text } },
    ]);
    await masar.local('POST /imports', { files: [{ name: 'a.json', text: JSON.stringify(saying(id, 'from git')) }] });
    await refused(as.first('PUT /workflows/:id', { id, basedOn: latestVersion, workflow }), { code: 'conflict' });
    await refused(as.first('POST /workflows', { workflow }), { code: 'id-taken' });
  });

  test('of workflows imported together, one that is refused leaves nothing and holds up no other', async () => {
    const workflows = [saying('early', 'a'), { ...saying('rival', 'b'), triggers: hook('early') }, saying('late', 'c')];
    const importing = async (list) => {
      const files = list.map((workflow, at) => ({ name: `${at}.json`, text: JSON.stringify(workflow) }));
      const { results } = await masar.local('POST /imports', { files, publish: true });
      return results.map(({ stored, findings }) => stored?.version ?? findings.at(-1).code);
    };
    expect(await importing(workflows)).toEqual(['early@1', 'path-taken', 'late@1']);
    await refused(as.first('GET /workflows/:id', { id: 'rival' }), { code: 'not-found' });
    expect(await importing([saying('early', 'd'), saying('early', 'e')])).toEqual(['early@2', 'id-taken']);
    expect(await importing([saying('early', 'f'), saying('late', 'g')])).toEqual(['early@3', 'late@2']);
  });

  test('a draft with mistakes is kept and drawn, and what is published goes on until it is mended', async () => {
    const id = 'drafts';
    await publish(as.first, saying(id, 'one'));
    const steps = [
      { name: 'Route', type: 'switch', outputs: 1e9 },
      { name: 'Call', type: 'http' },
    ];
    const saved = await as.first('PUT /workflows/:id', { id, basedOn: 'drafts@1', workflow: { ...saying(id), steps } });
    expect(saved.findings).toContainEqual(expect.objectContaining({ level: 'error', step: 'Call', field: 'url' }));
    expect(saved.graph.nodes.map(({ name }) => name)).toEqual(['Event', 'Route', 'Call']);
    await refused(as.first('POST /workflows/:id/publish', { id }), { code: 'invalid', step: 'Route' });
    expect((await run(id)).version).toBe('drafts@1');

    const { yaml } = await as.first('POST /workflows/check', { workflow: saying(id, 'two') });
    await as.first('PUT /workflows/:id', { id, basedOn: saved.version, text: yaml });
    await as.first('POST /workflows/:id/publish', { id });
    expect((await run(id)).version).toBe('drafts@3');
    expect(parse(await (await as.operator('GET /workflows/:id/export', { id })).text())).toMatchObject(
      saying(id, 'two'),
    );

    expect(await as.second('POST /workflows/:id/roll-back', { id })).toMatchObject({ version: 'drafts@1' });
    expect((await run(id)).version).toBe('drafts@1');
    const seen = await as.viewer('GET /workflows/:id', { id });
    expect([seen.workflow, seen.latestVersion, seen.recent]).toEqual([
      undefined,
      'drafts@3',
      Array(3).fill('succeeded'),
    ]);
  });

  test('a test execution leaves the versions alone', async () => {
    const { id } = await as.first('POST /executions', {
      workflow: saying('drafts', '{{ $json.body.n }}'),
      event: { n: 7 },
    });
    await eventually(async () =>
      expect((await as.first('GET /executions/:id/items', { id, step: 'Say' })).data[0].json.text).toBe(7),
    );
    expect(
      (await listAll(as.viewer, 'GET /workflows/:id/versions', { id: 'drafts' })).map(({ number }) => number),
    ).toEqual([3, 2, 1]);
  });

  test('a workflow is deleted only when nothing of it is open, and its id is not handed out again', async () => {
    const [id, workflow] = [
      'doomed',
      { name: 'Doomed', triggers: hook('doomed'), steps: [{ name: 'Stop', type: 'stop', message: 'no' }] },
    ];
    await publish(as.first, workflow);
    await expect(as.first('DELETE /workflows/:id', { id })).rejects.toThrow('unpublish it first');
    await run(id);
    await as.first('POST /workflows/:id/unpublish', { id });
    expect((await as.viewer('GET /workflows', { name: 'DOOM' })).data).toMatchObject([{ deadLetters: 1, underWay: 0 }]);
    const found = async (search) => (await as.viewer('GET /workflows', { name: 'doom', search })).data;
    expect(await found(as.first.email.toUpperCase())).toMatchObject([{ id, recent: ['failed'] }]);
    expect(await found('nobody')).toEqual([]);
    expect((await as.viewer('GET /workflow-names', {})).workflows).toContainEqual({ id, name: workflow.name });
    await expect(as.first('DELETE /workflows/:id', { id })).rejects.toThrow('1 dead letter');

    const spare = await as.first('POST /workflows', { workflow });
    await as.first('DELETE /workflows/:id', { id: spare.id });
    expect([spare.id, (await as.first('POST /workflows', { workflow })).id]).toEqual(['doomed-2', 'doomed-3']);
  });

  test('every example and every type in the catalog can be started from', async () => {
    const { examples } = await as.first('GET /examples', {});
    expect(examples.map(({ file }) => file)).toContain('hello.yaml');
    for (const { workflow } of examples)
      expect((await as.first('POST /workflows', { workflow })).workflow.owner).toBe(as.first.email);
    const { steps, credentials } = await as.viewer('GET /catalog', {});
    expect(steps.find(({ type }) => type === 'if').outputs).toEqual(['true', 'false']);
    expect(credentials.find(({ kind }) => kind === 'bearer').fields.required).toEqual(['token']);
    const bare = { name: 'Bare', triggers: [], steps: steps.map(({ type }) => ({ name: type, type })) };
    expect((await as.first('POST /workflows', { workflow: bare })).graph.nodes).toHaveLength(steps.length);
  });
});

describe('a credential', () => {
  const SECRET = 'planted-secret-value';
  const add = (api, name, url, rest) =>
    api('POST /credentials', { name, kind: 'bearer', hosts: [url], values: { token: SECRET }, ...rest });

  test('serves only those it is shared with: at publishing, and again at each use', async () => {
    const { url, calls } = await startService();
    await add(as.first, 'ledger', url);
    await refused(publish(as.second, calling('named', url, 'ledger')), { code: 'credential-refused', step: 'Call' });
    await publish(as.second, calling('computed', url, '{{ $json.body.use }}'));
    expect((await run('computed', { use: 'ledger' })).error.message).toContain('second@example.com may not use');

    // A draft of someone who has the right lends it to nobody who tries the same draft out.
    const { workflow } = await as.first('POST /workflows', { workflow: calling('draft', url, 'ledger') });
    const { id } = await as.second('POST /executions', { workflow });
    await eventually(async () => expect((await as.second('GET /executions/:id', { id })).status).toBe('failed'));
    expect(calls).toEqual([]);

    await as.first('PATCH /credentials/:id', { id: 'ledger', share: ['group:Second'] });
    await as.second('POST /workflows/:id/publish', { id: 'named' });
    expect((await run('named')).status).toBe('succeeded');
    await refused(masar.local('PATCH /people/:email', { email: as.second.email, groups: [] }), {
      details: { workflows: ['named'] },
    });
    await refused(as.first('PATCH /credentials/:id', { id: 'ledger', sharedWith: [] }), { code: 'would-stop' });
    await as.first('PATCH /credentials/:id', { id: 'ledger', sharedWith: [], force: true });
    expect([(await run('named')).status, calls.length]).toEqual(['failed', 1]);
  });

  test('is changed only by its owner or an admin, and its secret is never given back', async () => {
    const { url, calls } = await startService();
    const { values } = await add(as.first, 'crm', url, { sharedWith: ['role:builder'] });
    const forbidden = { code: 'forbidden' };
    await refused(as.second('PATCH /credentials/:id', { id: 'crm', addHosts: ['other.example'] }), forbidden);
    await refused(as.second('DELETE /credentials/:id', { id: 'crm' }), forbidden);
    await refused(add(as.second, 'reader', url, { values: { token: { $env: 'HOME' } } }), forbidden);
    const text = JSON.stringify([{ id: 'crm', name: 'crm', type: 'httpBearerAuth', data: { token: 'mine' } }]);
    expect((await as.second('POST /imports', { files: [{ name: 'c.json', text }] })).results).toMatchObject([
      { findings: [forbidden] },
    ]);

    await as.admin('PATCH /credentials/:id', { id: 'crm', values, expiresAt: '2099-01-01' });
    await publish(as.second, calling('crm-user', url, 'crm'));
    await run('crm-user');
    expect(calls[0].headers.authorization).toBe(`Bearer ${SECRET}`);
    const shown = await as.operator('GET /credentials/:id', { id: 'crm' });
    expect(shown).toMatchObject({ usedBy: ['crm-user'], mayUse: false, mayChange: false });
    expect(JSON.stringify([shown, await as.admin('GET /audit', {})])).not.toContain(SECRET);
  });

  test('stays with a workflow that an operator marks repeatable', async () => {
    let status = 500;
    const { url } = await startService((_call, response) => void response.writeHead(status).end());
    await add(as.first, 'mail', url);
    await publish(as.first, calling('always', url, 'mail'));
    const { id } = await run('always');
    status = 200;
    await as.operator('POST /executions/:id/settle', { id, verdict: 'resend', always: true });
    expect(await run('always')).toMatchObject({ version: 'always@2', status: 'succeeded' });
  });

  test('and its workflows go to the deputy when their owner is disabled, and nothing stops', async () => {
    const { url } = await startService();
    const leaver = await masar.person('leaver@example.com', 'builder');
    const { email } = leaver;
    await add(leaver, 'personal', url, { account: 'person' });
    await publish(leaver, { ...calling('handed', url, 'personal'), deputy: as.second.email });
    const draft = { ...calling('handed', `${url}/draft`, 'personal'), deputy: as.second.email };
    await leaver('PUT /workflows/:id', { id: 'handed', basedOn: 'handed@1', workflow: draft });
    await publish(leaver, saying('orphan', 'still here'));
    await publish(as.first, { ...saying('deputised', ''), deputy: 'Leaver@example.com' });

    const preview = await as.admin('GET /people/:email/holdings', { email });
    expect(preview).toMatchObject({
      workflows: [
        { id: 'handed', to: as.second.email },
        { id: 'orphan', to: as.admin.email },
      ],
      deputyOf: [{ id: 'deputised' }],
      credentials: [{ id: 'personal', to: as.second.email, personal: true }],
      tokens: [{ name: 'test' }],
    });
    expect(await as.admin('POST /people/:email/disable', { email })).toEqual(preview);
    await refused(leaver('GET /workflows', {}), { code: 'unauthenticated' });
    expect(await run('handed')).toMatchObject({ version: 'handed@3', status: 'succeeded' });
    const handed = await as.second('GET /workflows/:id', { id: 'handed' });
    expect(handed).toMatchObject({ owner: as.second.email, workflow: { owner: as.second.email, steps: draft.steps } });
    expect([handed.deputy, (await as.first('GET /workflows/:id', { id: 'deputised' })).deputy]).toEqual([
      undefined,
      undefined,
    ]);
    await refused(as.second('POST /workflows/:id/roll-back', { id: 'handed' }), { field: 'owner' });
    await as.second('POST /workflows/:id/publish', { id: 'handed' });
  });
});

test('a script written for n8n creates, activates, lists, retries and deactivates', async () => {
  let status = 400;
  const { url, calls } = await startService((_call, response) => void response.writeHead(status).end());
  const n8n = (method, path, body, { token } = as.first) =>
    masar.send(method, `/api/v1${path}`, { body, headers: { 'X-N8N-API-KEY': token } });
  const nodes = [
    {
      name: 'Hook',
      type: 'n8n-nodes-base.webhook',
      typeVersion: 2,
      parameters: { path: 'from-n8n', httpMethod: 'POST' },
    },
    { name: 'Send', type: 'n8n-nodes-base.httpRequest', typeVersion: 4.2, parameters: { method: 'POST', url } },
  ];
  const document = {
    name: 'From n8n',
    nodes,
    connections: { Hook: { main: [[{ node: 'Send', type: 'main', index: 0 }]] } },
    settings: {},
  };
  const [made, twin] = [await n8n('POST', '/workflows', document), await n8n('POST', '/workflows', document)];
  const { id } = made.body;
  expect(made).toMatchObject({ status: 200, body: { ...document, active: false, tags: [] } });
  expect((await n8n('POST', `/workflows/${id}/activate`)).body).toMatchObject({ id, active: true });
  expect((await n8n('GET', '/workflows?active=true&name=From n8n')).body).toMatchObject({
    data: [{ id }],
    nextCursor: null,
  });
  expect((await n8n('GET', '/workflows?tags=billing')).body.message).toContain('no tags');
  expect((await n8n('DELETE', `/workflows/${twin.body.id}`)).status).toBe(200);

  await call('from-n8n', { order: 7 });
  const failed = await eventually(async () => {
    const [found] = (await n8n('GET', `/executions?status=error&workflowId=${id}&includeData=true`)).body.data;
    expect(found).toMatchObject({ status: 'error', finished: false, mode: 'webhook', retryOf: null });
    return found;
  });
  expect(failed.data.resultData).toMatchObject({
    lastNodeExecuted: 'Send',
    runData: { Hook: [{ data: { main: [[{ json: { body: { order: 7 } } }]] } }] },
  });
  expect((await n8n('GET', `/executions/${failed.id}?includeData=true`, undefined, as.viewer)).status).toBe(403);

  status = 200;
  nodes[1].parameters.url = `${url}/mended`;
  await n8n('PUT', `/workflows/${id}`, document);
  expect((await n8n('POST', `/executions/${failed.id}/retry`, { loadWorkflow: true })).body).toMatchObject({
    status: 'success',
    finished: true,
  });
  expect(calls.map((each) => each.url)).toEqual(['/', '/mended']);
  expect((await n8n('POST', `/workflows/${id}/deactivate`)).body.active).toBe(false);
  expect((await call('from-n8n')).status).toBe(404);
});

test('commands reach a server with --url, and never fall back on a folder', async () => {
  const remote = Masar.forTest();
  remote.where = [];
  remote.env = { MASAR_URL: `${masar.url}/`, MASAR_TOKEN: as.first.token };
  const files = [remote.write(saying('remote', 'from afar')), remote.write('name: [', 'bad.yaml')];
  const [imported, forbidden, local] = await Promise.all([
    remote.cli('import', ...files, '--publish'),
    remote.cli('audit'),
    remote.cli('credentials', 'rotate-key'),
  ]);
  expect(imported).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Published "remote"'),
    stderr: expect.stringContaining('bad.yaml'),
  });
  expect((await run('remote')).status).toBe('succeeded');
  expect(forbidden).toMatchObject({ code: 1, stderr: expect.stringContaining('audit:read') });
  expect(local).toMatchObject({ code: 2, stderr: expect.stringContaining('only on a data folder') });
});

test('a credential is tried by its owner, goes only to its hosts, and leaves no execution', async () => {
  const [own, other, smtp] = await Promise.all([startService(), startService(), startSmtp()]);
  const add = (name, kind, values, hosts) => as.first('POST /credentials', { name, kind, values, hosts });
  await add('tried', 'bearer', { token: 'tried-token' }, [own.url]);
  await add('tried-mail', 'smtp', smtp.login);
  await add('tried-key', 'key', { secret: 'tried-secret' });
  const tried = (id, target, caller = as.first) => caller('POST /credentials/:id/test', { id, target });

  expect(await tried('tried', `${own.url}/me`)).toEqual({});
  expect(own.calls).toMatchObject([{ method: 'GET', headers: { authorization: 'Bearer tried-token' } }]);
  expect((await tried('tried', other.url)).error).toContain('127.0.0.1');
  expect(other.calls).toEqual([]);
  expect(await tried('tried-mail', 'ops@example.com')).toEqual({});
  expect(smtp.mails).toMatchObject([{ recipients: ['ops@example.com'] }]);
  await refused(tried('tried', own.url, as.second), { code: 'forbidden' });
  await refused(tried('tried-key'), { code: 'unsupported' });
  expect((await as.admin('GET /executions', { workflowId: 'masar-credential-trial' })).data).toEqual([]);
});
