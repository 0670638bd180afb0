// The same jobs on n8n, with its default database.
import { join } from 'node:path';
import { Load } from '../../load.mjs';
import { NODE_24 } from '../../peers.mjs';
import { freePort, whenReady } from '../../processes.mjs';
import { N8N, n8nEnvironment } from '../../systems/n8n.mjs';
import { branch } from '../../workloads/branch.mjs';
import { ADMIN } from '../browser.mjs';
import { sharedCommands } from './cli.mjs';
import { MANY, numbered, range, writeWorkflows } from './samples.mjs';
import { expectCount, spelled, timed } from './timing.mjs';

/** Sets up the owner as its first screen does, and gives a function that calls the public API. */
async function connect(server, url) {
  const call = async (method, path, headers, body) => {
    const reply = await fetch(url + path, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${path} answered ${reply.status} ${await reply.text()}`);
    return { headers: reply.headers, ...(await reply.json()) };
  };
  const owner = { ...ADMIN, firstName: ADMIN.name, lastName: ADMIN.name };
  const { headers } = await whenReady(server, () => call('POST', '/rest/owner/setup', {}, owner));
  const session = { cookie: headers.get('set-cookie').split(';')[0] };
  const { data: scopes } = await call('GET', '/rest/api-keys/scopes', session);
  const { data } = await call('POST', '/rest/api-keys', session, { label: 'bench', scopes, expiresAt: null });
  return (method, path, body) => call(method, `/api/v1${path}`, { 'x-n8n-api-key': data.rawApiKey }, body);
}

export async function onN8n(processes, chosen, noteFor) {
  const port = await freePort();
  const env = await n8nEnvironment(port);
  const run = (...args) => processes.run(NODE_24, [N8N, ...args], { env });
  const isAsked = chosen.includes('api') || chosen.includes('workflows');
  if (chosen.includes('cli')) {
    await sharedCommands(run, processes.folder, noteFor('cli'));
    noteFor('cli')('run a workflow', await timed(() => run('execute', '--id=manual')), 'ms');
  } else if (isAsked) {
    writeWorkflows(processes.folder, 'many', range(MANY).map(numbered));
    await run('import:workflow', '--separate', `--input=${join(processes.folder, 'many')}`);
  }
  if (!isAsked) return;

  const server = processes.start(NODE_24, [N8N, 'start'], { env });
  const api = await connect(server, `http://127.0.0.1:${port}`);
  if (chosen.includes('workflows')) {
    const time = async (what, ...work) =>
      noteFor('workflows')(`${what} (${spelled(MANY)})`, await timed(...work), 'ms');
    await time('list 100', () => api('GET', '/workflows?limit=100'), 5);
    await time('list all', async () => {
      const all = [];
      for (let cursor = ''; cursor !== null; ) {
        const { data, nextCursor } = await api('GET', `/workflows?limit=250${cursor && `&cursor=${cursor}`}`);
        all.push(...data);
        cursor = nextCursor;
      }
      expectCount('listed', all, MANY);
    });
    await time('open one', (go) => api('GET', `/workflows/flow${go}`), 5);
  }
  if (!chosen.includes('api')) return;
  await api('POST', '/workflows/flow0/activate', {});
  const load = new Load(port, { ...branch, path: 'flow-0' });
  await whenReady(server, () => load.run({ callers: 1, count: 1 }));
  await load.run({ callers: 8, count: 110 });
  const list = async () => expectCount('listed', (await api('GET', '/executions?limit=100')).data, 100);
  noteFor('api')('list 100 executions', await timed(list, 9), 'ms');
}
