import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installOnce, NODE_24, NODE_24_HOME, npmInstall, PEERS, runInstaller, versionOf } from '../peers.mjs';
import { freePort, whenReady } from '../processes.mjs';
import { installPostgres, installRedis, startPostgres, startRedis } from '../servers.mjs';

export const N8N = join(PEERS, 'n8n/node_modules/n8n/bin/n8n');
const NODE_GYP = join(NODE_24_HOME, 'lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js');

// The only departures from its defaults: it stays on loopback and calls nobody.
const OFFLINE = {
  N8N_LISTEN_ADDRESS: '127.0.0.1',
  N8N_DIAGNOSTICS_ENABLED: 'false',
  N8N_VERSION_NOTIFICATIONS_ENABLED: 'false',
  N8N_TEMPLATES_ENABLED: 'false',
  N8N_COMMUNITY_PACKAGES_ENABLED: 'false',
  N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
  N8N_DISABLED_MODULES: 'mcp-registry,community-packages',
};

export async function n8nEnvironment(port, settings) {
  return { ...OFFLINE, ...settings, N8N_PORT: port, N8N_RUNNERS_BROKER_PORT: await freePort() };
}

export const n8n = {
  name: () => `n8n ${versionOf('n8n', 'n8n')}`,
  install() {
    installOnce('n8n', 'node_modules/sqlite3/build/Release/node_sqlite3.node', (folder) => {
      npmInstall(folder, '--legacy-peer-deps', 'n8n@2.41.1', 'date-fns@2');
      runInstaller(NODE_24, [NODE_GYP, 'rebuild'], {
        cwd: join(folder, 'node_modules/sqlite3'),
        env: { npm_config_nodedir: NODE_24_HOME, CPATH: join(NODE_24_HOME, 'include') },
      });
    });
  },
  async prepare({ processes, file, port }, settings) {
    const env = await n8nEnvironment(port, settings);
    const { id } = JSON.parse(readFileSync(file, 'utf8'));
    await processes.run(NODE_24, [N8N, 'import:workflow', `--input=${file}`], { env });
    await processes.run(NODE_24, [N8N, 'publish:workflow', `--id=${id}`], { env });
    return { args: [N8N, 'start'], env };
  },
};

/** Publishes through the editor's API, since n8n's command takes seconds for each workflow. */
export async function startWithWorkflows(processes, files) {
  const port = await freePort();
  const env = await n8nEnvironment(port);
  await processes.run(NODE_24, [N8N, 'import:credentials', `--input=${files.credentials}`], { env });
  await processes.run(NODE_24, [N8N, 'import:workflow', `--input=${files.workflows}`], { env });
  const server = processes.start(NODE_24, [N8N, 'start'], { env });
  const headers = { 'content-type': 'application/json' };
  const rest = async (path, body) => {
    const options = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    const reply = await fetch(`http://127.0.0.1:${port}/rest/${path}`, options);
    if (!reply.ok) throw new Error(`n8n answered ${path} with ${reply.status} ${await reply.text()}`);
    headers.cookie ??= reply.headers.getSetCookie()[0]?.split(';')[0];
    return (await reply.json()).data;
  };
  const owner = { email: 'bench@example.com', firstName: 'Bench', lastName: 'Bench', password: `A1${randomUUID()}` };
  await whenReady(server, async () => {
    if (!(await fetch(`http://127.0.0.1:${port}/healthz/readiness`)).ok) throw new Error('it is starting');
    await rest('owner/setup', owner);
  });
  for (const { id } of JSON.parse(readFileSync(files.workflows, 'utf8')))
    await rest(`workflows/${id}/activate`, { versionId: (await rest(`workflows/${id}`)).versionId });
  return { port, server };
}

export const n8nInQueueMode = {
  name: () => `${n8n.name()} in queue mode, with one worker`,
  install() {
    for (const install of [n8n.install, installPostgres, installRedis]) install();
  },
  async prepare(place) {
    const { processes } = place;
    const database = new URL(await startPostgres(processes));
    const main = await n8n.prepare(place, {
      EXECUTIONS_MODE: 'queue',
      DB_TYPE: 'postgresdb',
      DB_POSTGRESDB_HOST: database.hostname,
      DB_POSTGRESDB_PORT: database.port,
      DB_POSTGRESDB_USER: database.username,
      DB_POSTGRESDB_DATABASE: database.pathname.slice(1),
      QUEUE_BULL_REDIS_HOST: '127.0.0.1',
      QUEUE_BULL_REDIS_PORT: await startRedis(processes),
    });
    processes.start(NODE_24, [N8N, 'worker'], { env: { ...main.env, N8N_RUNNERS_BROKER_PORT: await freePort() } });
    return main;
  },
};
