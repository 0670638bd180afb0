// Masar's own database or files are away for a while, or the server stops at a bad moment.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSocketServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { submit } from '../src/engine/intake.ts';
import { startMasar } from '../src/index.ts';
import { saveWorkflow, unpublishWorkflow } from '../src/operations/workflows/versions.ts';
import { openServer } from '../src/server/server.ts';
import { openTracing } from '../src/server/tracing.ts';
import { WorkflowFolder } from '../src/server/workflow-folder.ts';
import { Blobs } from '../src/store/blobs.ts';
import { BucketShelf } from '../src/store/shelves/bucket.ts';
import { Ledger } from '../src/triggers/ledger.ts';
import { MasarError } from '../src/workflow/error.ts';
import { HOUR } from '../src/workflow/time.ts';
import { useFlows } from './support/flows.ts';
import { startService } from './support/service.ts';
import { soon } from './support/triggers.ts';

const masar = useFlows();
const away = new MasarError('unavailable', 'the database cannot be used: gone');
const toFile = { name: 'File', type: 'to-file', format: 'json' };
const webhook = (path, rest) => ({ name: 'In', type: 'webhook', path, auth: 'none', ...rest });

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'masar-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test('a watched folder is loaded again when its change met an outage', async () => {
  const [{ installation }, path] = [masar.server, newFolder()];
  const workflow = { name: 'Watched', owner: 'ops@example.com', triggers: [webhook('watched')], steps: [] };
  writeFileSync(join(path, 'watched.json'), JSON.stringify(workflow));
  vi.spyOn(installation.queries, 'transaction').mockImplementationOnce(() => {
    throw away;
  });
  const said = [];
  for await (const { message } of new WorkflowFolder(installation, path, 'test').watch(AbortSignal.timeout(60_000)))
    if (said.push(message) === 2) break;
  expect(said).toEqual([away.message, expect.stringContaining('as watched@1')]);
});

describe('a step', () => {
  test('waits for a credential that cannot be read, repeats nothing, and hands no error on', async () => {
    const api = await startService();
    await masar.local('POST /credentials', {
      name: 'bank',
      kind: 'bearer',
      values: { token: 'secret-1', baseUrl: api.url },
    });
    const credentials = Object.getPrototypeOf(masar.server.installation.credentials);
    const real = credentials.baseUrl;
    vi.spyOn(credentials, 'baseUrl').mockImplementationOnce(real).mockRejectedValueOnce(away);
    const pay = { type: 'http', method: 'POST', url: '/pay/{{ $json.n }}', credential: 'bank', onError: 'continue' };
    const { itemsOf } = await masar.run([{ name: 'Pay', ...pay }], [{ n: 1 }, { n: 2 }]);
    expect(api.calls.map(({ url }) => url)).toEqual(['/pay/1', '/pay/2']);
    expect(itemsOf('Pay')).toEqual([{ ok: true }, { ok: true }]);
  });

  test('runs again when it could not find its sub-workflow', async () => {
    await masar.publish({ name: 'child', triggers: [{ name: 'In', type: 'workflow-call' }], steps: [] });
    const { library } = masar.server.installation.ports;
    const real = library.published;
    const refusals = [away];
    vi.spyOn(library, 'published').mockImplementation(async (id) => {
      if (id === 'child' && refusals.length > 0) throw refusals.pop();
      return real(id);
    });
    const { itemsOf } = await masar.run([{ name: 'Call', type: 'sub-workflow', workflow: 'child' }], [{ n: 1 }]);
    expect([itemsOf('Call'), refusals]).toEqual([[{ n: 1 }], []]);
  });

  test('does not tell its code that a request failed, when only the reply cannot be read yet', async () => {
    const api = await startService((_, response) => void response.setHeader('content-type', 'image/png').end('png'));
    vi.spyOn(masar.server.installation.blobs, 'read').mockRejectedValueOnce(away);
    const request = `this.helpers.httpRequest({ method: 'POST', url: '${api.url}', encoding: 'arraybuffer' })`;
    const code = `return { got: await ${request}.then(String, (error) => error.message) }`;
    const { itemsOf } = await masar.run([{ name: 'Code', type: 'code', code }]);
    expect([itemsOf('Code'), api.calls.length]).toEqual([[{ got: 'png' }], 1]);
  });

  test('has no doubt about a send whose file could not be had', async () => {
    const api = await startService();
    const { shelf } = masar.server.installation.blobs;
    const has = vi.spyOn(shelf, 'has').mockRejectedValue(away);
    const stream = vi.spyOn(shelf, 'stream').mockImplementation(() => {
      throw away;
    });
    const send = { name: 'Send', type: 'http', method: 'POST', url: api.url, file: 'data' };
    const execution = await masar.start([toFile, send]);
    await execution.until(({ status }) => expect(['waiting', 'in-doubt']).toContain(status));
    has.mockRestore();
    stream.mockRestore();
    masar.skip(2000);
    await execution.is('succeeded');
    expect(api.calls).toHaveLength(1);
  });

  test('tries a write to a table again when the database refuses for now', async () => {
    await masar.local('POST /tables', { name: 'sums', columns: [{ name: 'n', type: 'number' }] });
    const { TableSession } = await import('../src/store/state/table-session.ts');
    vi.spyOn(TableSession.prototype, 'onRows').mockRejectedValueOnce(away);
    const insert = { type: 'table', table: 'sums', operation: 'insert', values: { n: 1 }, retry: { delay: '10ms' } };
    expect((await masar.run([{ name: 'Add', ...insert }])).itemsOf('Add')).toMatchObject([{ n: 1 }]);
  });

  test('fails after an hour, and says why', async () => {
    vi.spyOn(masar.server.installation.blobs, 'put').mockRejectedValue(away);
    const execution = await masar.start([toFile]);
    await execution.is('waiting');
    masar.skip(HOUR);
    expect((await execution.is('failed')).error).toMatchObject({ code: 'outage', step: 'File' });
  });
});

describe('a sender', () => {
  test('hears no error about an event that is stored', async () => {
    await masar.publish({ name: 'slow', triggers: [webhook('slow')], steps: [{ name: 'W', type: 'wait', for: '1d' }] });
    const { engine } = masar.server;
    const plan = await engine.ports.library.published('slow');
    vi.spyOn(engine.ports.store, 'load').mockRejectedValue(away);
    expect(await submit(engine, { plan, trigger: 'In', items: [{ json: {} }] }, 1)).toMatchObject({
      status: 'running',
    });
  });

  test('hears 503, not 404, while what is published cannot be read', async () => {
    const load = vi.spyOn(masar.server.installation.variables, 'load').mockRejectedValue(away);
    await masar.publish({ name: 'new', triggers: [webhook('new')], steps: [] });
    expect((await masar.post(`${masar.url}/webhook/new`)).status).toBe(503);
    load.mockRestore();
    expect((await masar.post(`${masar.url}/webhook/new`)).status).toBe(200);
    expect((await masar.post(`${masar.url}/webhook/none`)).status).toBe(404);
  });
});

test('an event that a trigger had stored starts after its workflow is unpublished', async () => {
  const { installation, engine, triggers } = masar.server;
  await masar.publish({ name: 'left', triggers: [{ name: 'In', type: 'schedule', cron: '0 0 1 1 *' }], steps: [] });
  await unpublishWorkflow(installation, 'left');
  await triggers.refresh();
  const ledger = await Ledger.read({ workflowId: 'left', name: 'In' }, installation.triggerStore, engine);
  vi.spyOn(engine.backlog, 'hasRoom').mockReturnValueOnce(false);
  const start = { versionId: 'left@1', events: [{ id: 'found', items: [{ json: {} }] }] };
  await expect(ledger.advance({ start })).rejects.toThrow('the queue is full');
  for await (const _ of triggers.chore.run());
  expect(await ledger.executionOf('found')).toBeDefined();
});

test('the last traces do not keep a server from closing', async () => {
  vi.stubEnv('OTEL_TRACES_EXPORTER', 'otlp');
  const [{ Traces }, monitor] = [await import('../src/server/traces.ts'), { trouble: vi.fn() }];
  const traces = { export: vi.fn().mockRejectedValue(away), close: async () => {} };
  vi.spyOn(Traces, 'open').mockResolvedValue(traces);
  const { chore, close } = await openTracing({ installation: masar.server.installation, monitor });
  for (const id of ['a', 'b']) monitor.onEnded(id);
  await expect(chore.run().next()).rejects.toBe(away);
  await close();
  expect([traces.export.mock.calls, monitor.trouble.mock.calls.length]).toEqual([[['a'], ['b']], 1]);
});

describe('a file', () => {
  const file = { blob: 'a'.repeat(64) };

  test('that is gone raises no error until it is read', async () => {
    const { blobs } = masar.server.installation;
    const early = blobs.stream(file);
    await expect(blobs.read(file)).rejects.toMatchObject({ code: 'no-such-file' });
    expect(early.errored).toBe(null);
  });

  test('in a bucket is told apart by whether it is gone or was cut short', async () => {
    const bucket = await startService(({ number }, response) => {
      if (number === 1) response.writeHead(404).end('<Code>NoSuchKey</Code>');
      else response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy());
    });
    for (const name of ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY']) vi.stubEnv(name, 'test');
    vi.stubEnv('AWS_ENDPOINT_URL', bucket.url);
    const blobs = new Blobs(newFolder(), new BucketShelf('s3://files'));
    await expect(blobs.read(file)).rejects.toMatchObject({ code: 'no-such-file' });
    await expect(blobs.read(file)).rejects.toMatchObject({ code: 'unavailable' });
  });
});

test('a server starts after a failed start, and its shutdown begins nothing while triggers and claims are slow', async () => {
  const data = newFolder();
  const open = (settings) => openServer({ data, notice() {}, ...settings }, pino({ enabled: false }));
  await expect(open({ keyFile: join(data, 'none') })).rejects.toThrow('key is missing');
  const server = await open();
  onTestFinished(server.close);
  const { installation, engine, triggers } = server;
  const publish = (workflow) => saveWorkflow(installation, workflow, { by: 'test', publish: true });
  const api = await startService(({ number }) => (number === 1 ? undefined : {}));
  const post = (name) => ({ name, type: 'http', method: 'POST', url: `${api.url}/${name}` });
  await publish({ name: 'pay', triggers: [webhook('pay')], steps: [post('first'), post('second')] });
  await server.start();
  const plan = await installation.ports.library.published('pay');
  const arrived = once(api.server, 'request');
  await submit(engine, { plan, trigger: 'In', items: [{ json: {} }] }, 0);
  const [, response] = await arrived;

  let goOn = () => {};
  const slow = new Promise((resolve) => {
    goOn = resolve;
  });
  const [stop, { store }] = [triggers.stop.bind(triggers), installation.ports];
  vi.spyOn(triggers, 'stop').mockImplementation(() => slow.then(stop));
  const outlook = vi.spyOn(store, 'outlook').mockImplementation(() => slow.then(() => ({ due: [], signals: [] })));
  engine.pollAt(0);
  await soon(() => expect(outlook).toHaveBeenCalled());
  const drained = server.drain(20_000);
  response.end('{}');
  await soon(() => expect(engine.running).toBe(0));
  goOn();
  await drained;
  expect(api.calls.map(({ url }) => url)).toEqual(['/first']);

  await publish({ name: 'late', triggers: [webhook('late')], steps: [] });
  await triggers.refresh();
  expect(triggers.router.find('POST', '/webhook/late')).toBeUndefined();
});

test('inside a program, the address of an MCP trigger is not passed on to the next middleware', async () => {
  const inside = await startMasar({ data: newFolder(), workflows: [], log: { write() {} } });
  onTestFinished(() => inside.stop());
  const server = createServer((request, response) => inside.handle(request, response, () => response.end('next')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  expect(await (await fetch(`http://127.0.0.1:${server.address().port}/mcp/a`)).text()).toContain('no published');
});

test('the test of a mailbox says that the login was refused', async () => {
  const server = createSocketServer((socket) => {
    socket.on('error', () => {}).write('* OK ready\r\n');
    socket.on('data', (line) => {
      const [tag, command] = String(line).trim().split(' ');
      socket.write(
        command === 'CAPABILITY' ? `* CAPABILITY IMAP4rev1\r\n${tag} OK\r\n` : `${tag} NO wrong password\r\n`,
      );
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const values = { host: '127.0.0.1', port: server.address().port, secure: false, user: 'ops', password: 'secret-2' };
  await masar.local('POST /credentials', { name: 'inbox', kind: 'imap', values });
  expect((await masar.local('POST /credentials/:id/test', { id: 'inbox' })).error).toContain(
    'refused the login of ops',
  );
});
