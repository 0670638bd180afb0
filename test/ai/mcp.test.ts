// Both ends are tried against the protocol's own library.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { loadTypesIn } from '../../src/importers/index.ts';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { catalog } from '../../src/server/catalog.ts';
import { useFlows } from '../support/flows.ts';
import { eventually } from '../support/masar.ts';
import { use } from '../support/models.ts';
import { exported, model, node, told, useModels } from './support.ts';

const masar = useFlows();
const models = useModels(() => masar.server.installation);
await catalog.load(['ai', 'mcp']);

const TOKEN = 'mcp-token-0123456789';
const other = { url: '', calls: [], sessions: new Map() };

function toolServer() {
  const server = new McpServer({ name: 'shop', version: '1' });
  const tool = (name, annotations, content) =>
    server.registerTool(name, { inputSchema: { id: z.number() }, annotations }, ({ id }) => {
      other.calls.push(`${name} ${id}`);
      return content(id);
    });
  tool('look', { readOnlyHint: true }, (id) => ({
    content: [{ type: 'text', text: `{"id":${id},"key":"${TOKEN}"}` }],
  }));
  tool('draw', {}, () => ({ content: [{ type: 'image', mimeType: 'image/png', data: btoa('picture') }] }));
  tool('refuse', {}, () => ({ content: [{ type: 'text', text: 'Not today' }], isError: true }));
  tool('vanish', {}, () => new Promise(() => http.closeAllConnections()));
  return server;
}

const http = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
  const { pathname, searchParams } = new URL(request.url, other.url);
  const known = other.sessions.get(request.headers['mcp-session-id'] ?? searchParams.get('sessionId'));
  if (pathname === '/messages') return known.handlePostMessage(request, response);
  if (known) return known.handleRequest(request, response);
  const id = String(other.sessions.size);
  const transport =
    pathname === '/sse'
      ? new SSEServerTransport('/messages', response)
      : new StreamableHTTPServerTransport({ sessionIdGenerator: () => id, enableJsonResponse: pathname === '/json' });
  other.sessions.set(transport.sessionId ?? id, transport);
  await toolServer().connect(transport);
  await transport.handleRequest?.(request, response);
});

beforeAll(async () => {
  await once(http.listen(0, '127.0.0.1'), 'listening');
  other.url = `http://127.0.0.1:${http.address().port}`;
  const written = { token: TOKEN, baseUrl: other.url };
  await addCredential(masar.server.installation, { name: 'shop', kind: 'bearer', owner: 'test', written });
});
beforeEach(() => {
  other.calls.length = 0;
});
afterAll(() => {
  http.close();
  http.closeAllConnections();
});

const at = (path) => ({ url: `${other.url}/${path}`, transport: path === 'sse' ? 'sse' : 'http', credential: 'shop' });
const call = (path, name, more) => ({
  name: 'Call',
  type: 'mcp.call',
  ...at(path),
  call: name,
  arguments: { id: 1 },
  ...more,
});

async function connect(Transport, path, token) {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(
    new Transport(new URL(masar.url + path), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
  );
  return client;
}

test.each(['stream', 'json', 'sse'])('a tool is called over %s, and a lost reply is a doubt', async (path) => {
  const done = await masar.run([call(path, 'look', { parseText: true })]);
  expect(done.itemsOf('Call')).toMatchObject([{ content: [{ text: { id: 1 } }] }]);
  expect(JSON.stringify(done)).not.toContain(TOKEN);
  await (await masar.start([call(path, 'vanish')])).is('in-doubt');
  expect(other.calls).toEqual(['look 1', 'vanish 1']);
});

test('an image becomes a file, and a refusal is a plain failure', async () => {
  const { steps } = await masar.run([call('stream', 'draw')]);
  expect(steps.at(-1).outputs[0][0]).toMatchObject({
    json: { content: [{ file: 'data_0' }] },
    files: { data_0: { size: 7 } },
  });
  const errorOf = async (step) => (await (await masar.start([step])).is('failed')).error.message;
  expect(await errorOf(call('stream', 'refuse'))).toBe('Not today');
  expect(await errorOf(call('sse', 'look', { credential: undefined }))).toMatch(/401/);
});

test("an agent has a server's tools, and only those that change something wait", async () => {
  models.say(use(['look', { id: 1 }], ['refuse', { id: 2 }]), 'Done');
  const running = await masar.start([
    { name: 'Agent', type: 'ai.agent', model: model(), prompt: 'Help', tools: ['Shop'] },
    { name: 'Shop', type: 'mcp.tools', ...at('stream'), except: 'vanish, draw', tool: { fatal: false } },
  ]);
  await running.until(({ waitingFor }) => expect(waitingFor).toBe('signal'));
  expect([models.turns[0].tools.map(({ name }) => name), other.calls]).toEqual([['look', 'refuse'], ['look 1']]);
  const [task] = (await masar.local('GET /tasks', { for: 'anyone' })).data;
  await masar.local('POST /tasks/:id/decide', { id: task.id, decision: 'approved' });
  await running.is('succeeded');
  expect(told(models.turns[1])).toEqual([expect.stringContaining('\\"id\\":1'), 'Error: Not today']);
  expect(other.calls).toEqual(['look 1', 'refuse 2']);
});

test('a choice of tools that is missing does not offer them all', async () => {
  const running = await masar.start([
    { name: 'Agent', type: 'ai.agent', model: model(), prompt: 'Help', tools: ['Shop'] },
    { name: 'Shop', type: 'mcp.tools', ...at('stream'), only: '{{ $json.allowed }}', tool: {} },
  ]);
  const { error } = await running.until(({ status }) => expect(status).toMatch(/failed|succeeded/));
  expect(error).toMatchObject({ code: 'empty-option' });
});

test("n8n's MCP trigger serves its tools on both transports, to those with the token", async () => {
  const credentials = { httpBearerAuth: { id: 'shop' } };
  const server = {
    endpointUrl: `${other.url}/json`,
    authentication: 'bearerAuth',
    include: 'selected',
    includeTools: ['look'],
  };
  const tool = [node('Sum', 'toolCalculator', 1), { ...node('Shop', 'mcpClientTool', 1.2, server), credentials }];
  const document = exported({
    ...node('In', 'mcpTrigger', 2, { path: 'tools', authentication: 'bearerAuth' }, { tool }),
    credentials,
  });
  await loadTypesIn(document, catalog);
  await masar.publish(document);

  for (const [Transport, path] of [
    [StreamableHTTPClientTransport, '/mcp/tools'],
    [SSEClientTransport, '/mcp/tools/sse'],
  ]) {
    const client = await connect(Transport, path, TOKEN);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['Sum', 'look']);
    expect((await client.callTool({ name: 'Sum', arguments: { input: '6*7' } })).content[0].text).toBe('42');
    expect((await client.callTool({ name: 'Sum', arguments: { input: 6 } })).isError).toBe(true);
    await expect(connect(Transport, path, 'wrong')).rejects.toMatchObject({ code: 401 });
  }
});

test("an assistant checks, runs and inspects within its token's rights", async () => {
  const as = async (role) =>
    connect(StreamableHTTPClientTransport, '/api/v1/mcp', (await masar.person(`${role}@example.com`, role)).token);
  const [builder, viewer] = [await as('builder'), await as('viewer')];
  const ask = async (name, given) => JSON.parse((await builder.callTool({ name, arguments: given })).content[0].text);
  const workflow = {
    ...{ name: 'Tried', triggers: [{ name: 'In', type: 'manual' }] },
    steps: [
      { name: 'Agent', type: 'ai.agent', model: { name: 'small', url: models.url }, prompt: 'Help', tools: ['Sum'] },
      { name: 'Sum', type: 'ai.calculate', formula: "{{ $fromAI('formula') }}", tool: {} },
    ],
  };
  const wrong = { ...workflow, steps: workflow.steps.slice(0, 1) };
  expect((await ask('check_workflow', { workflow: wrong })).findings).toMatchObject([
    { level: 'error', field: 'tools' },
  ]);
  models.say(use(['Sum', { formula: '1+1' }]), (turn) => told(turn)[0]);
  const { id } = await ask('run_workflow', { workflow });
  await eventually(async () => expect((await ask('get_execution', { id })).status).toBe('succeeded'));
  expect((await ask('get_items', { id, step: 'Agent' })).data).toMatchObject([{ json: { output: '[{"result":2}]' } }]);
  expect((await masar.local('GET /audit', {})).data.map(({ action }) => action)).toContain('execution.run');

  expect((await viewer.listTools()).tools.map(({ name }) => name)).not.toContain('run_workflow');
  expect(await viewer.callTool({ name: 'get_items', arguments: { id, step: 'Agent' } })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('data:read') }],
  });
  expect((await masar.send('POST', '/api/v1/mcp', { body: {} })).status).toBe(401);
});
