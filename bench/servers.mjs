import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { IS_ROOT, installFromConda, PEERS } from './peers.mjs';
import { freePort, whenReady } from './processes.mjs';

const NOBODY = 65534;
const program = (name) => join(PEERS, 'postgresql/bin', name);

export const installPostgres = () => installFromConda('postgresql', 'postgresql', 'postgres');
export const installRedis = () => installFromConda('redis', 'redis-server', 'redis-server');

/** With its default settings. Gives the URL of an empty database. */
export async function startPostgres(processes) {
  const data = join(processes.folder, 'postgresql');
  const port = String(await freePort());
  const user = IS_ROOT ? { uid: NOBODY, gid: NOBODY } : {};
  mkdirSync(data);
  if (IS_ROOT) chownSync(data, NOBODY, NOBODY);
  await processes.run(program('initdb'), ['-D', data, '-U', 'bench', '-E', 'UTF8'], user);
  const server = processes.start(program('postgres'), ['-D', data, '-h', '127.0.0.1', '-p', port, '-k', ''], user);
  await whenReady(server, () =>
    processes.run(program('createdb'), ['-h', '127.0.0.1', '-p', port, '-U', 'bench', 'bench']),
  );
  return `postgresql://bench@127.0.0.1:${port}/bench`;
}

/** Gives the one number, or the JSON, that a query selects. */
export async function askPostgres(processes, database, query) {
  return JSON.parse(await processes.run(program('psql'), ['-XAtc', query, database]));
}

/** Gives the URL of another empty database on the same server. */
export async function addDatabase(processes, database, name) {
  await processes.run(program('createdb'), ['--maintenance-db', database, name]);
  return new URL(name, database).href;
}

/** Gives its port. */
export async function startRedis(processes) {
  const port = String(await freePort());
  const server = processes.start(join(PEERS, 'redis/bin/redis-server'), ['--port', port, '--bind', '127.0.0.1']);
  await whenReady(server, () => processes.run(join(PEERS, 'redis/bin/redis-cli'), ['-p', port, 'ping']));
  return port;
}
