// Real servers on loopback, each with its files in a scratch folder.
import { execFileSync, spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, closeSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Below the ports that the system hands out, one of which any connection might take before the server is up. */
export async function freePort() {
  const port = randomInt(10_000, 32_768);
  const server = createServer().listen(port, '127.0.0.1');
  if (!(await once(server, 'listening').catch(() => false))) return freePort();
  await once(server.close(), 'close');
  return port;
}

/** Debian keeps PostgreSQL's programs off the path. */
function postgresProgram(name) {
  const versions = existsSync('/usr/lib/postgresql') ? readdirSync('/usr/lib/postgresql') : [];
  return versions.length > 0 ? `/usr/lib/postgresql/${Math.max(...versions.map(Number))}/bin/${name}` : name;
}

export function psql(url, statement) {
  return execFileSync(postgresProgram('psql'), ['-XAtq', '-c', statement, url], {
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** An empty database on that server. Without a server, nothing: the test then runs on SQLite. */
export function newDatabase(server = process.env.MASAR_TEST_POSTGRES) {
  if (!server) return undefined;
  const name = `masar_${randomUUID().slice(0, 8)}`;
  psql(`${server}/postgres`, `create database ${name}`);
  return `${server}/${name}`;
}

export function dumpOf(url) {
  return execFileSync(postgresProgram('pg_dump'), [url], { encoding: 'utf8', maxBuffer: 1 << 30 });
}

export class Postgres {
  folder = mkdtempSync(join(tmpdir(), 'masar-postgres-'));
  // It will not run as root.
  #user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  url = '';

  async start() {
    if (!this.url) {
      this.port = await freePort();
      this.url = `postgres://masar@127.0.0.1:${this.port}`;
      if (this.#user.uid) chownSync(this.folder, this.#user.uid, this.#user.gid);
      this.#run('initdb', '--username=masar', '--auth=trust', '--encoding=UTF8', '--locale=C.UTF-8', '--no-sync');
    }
    const options = `-p ${this.port} -h 127.0.0.1 -k '' -c max_connections=300`;
    this.#run('pg_ctl', 'start', '--wait', '-o', options, '-l', join(this.folder, 'log'));
    return this;
  }

  /** With no checkpoint and no goodbye, as in a crash. */
  crash() {
    this.#run('pg_ctl', 'stop', '--mode=immediate');
  }

  dispose() {
    if (existsSync(join(this.folder, 'data/postmaster.pid'))) this.crash();
    rmSync(this.folder, { recursive: true, force: true });
  }

  #run(program, ...args) {
    execFileSync(postgresProgram(program), [...args, '-D', join(this.folder, 'data')], {
      ...this.#user,
      cwd: this.folder,
      stdio: 'pipe',
    });
  }
}

/** Starts a program and waits until `ask` no longer throws. Gives the function that ends it. */
export async function startProgram(command, args, ask) {
  const folder = mkdtempSync(join(tmpdir(), 'masar-server-'));
  const log = openSync(join(folder, 'output'), 'w');
  const child = spawn(command, args, { cwd: folder, stdio: ['ignore', log, log] });
  closeSync(log);
  await once(child, 'spawn');
  const stop = async () => {
    if (child.kill('SIGKILL')) await once(child, 'exit');
    rmSync(folder, { recursive: true, force: true });
  };
  for (const giveUpAt = performance.now() + 100_000; child.exitCode === null && performance.now() < giveUpAt; ) {
    try {
      await ask();
      return stop;
    } catch {
      await sleep(100);
    }
  }
  const said = readFileSync(join(folder, 'output'), 'utf8').slice(-1000);
  await stop();
  throw new Error(`${command} did not start: ${said}`);
}

export async function startRedis(...options) {
  const port = String(await freePort());
  const command = (...words) =>
    execFileSync('redis-cli', ['-p', port, ...words], { encoding: 'utf8', stdio: 'pipe' }).trim();
  const stop = await startProgram(
    'redis-server',
    ['--port', port, '--bind', '127.0.0.1', '--save', '', ...options],
    () => command('ping'),
  );
  return { url: `redis://127.0.0.1:${port}`, command, stop };
}

/** With an empty database named `shop`, and the user `root` with no password. */
export async function startMariadb(...options) {
  const port = await freePort();
  const data = mkdtempSync(join(tmpdir(), 'masar-mariadb-'));
  const own = ['--no-defaults', `--datadir=${data}`, `--user=${userInfo().username}`];
  execFileSync('mariadb-install-db', [...own, '--auth-root-authentication-method=normal', '--skip-test-db'], {
    stdio: 'pipe',
  });
  const run = (...args) =>
    execFileSync('mariadb', ['--no-defaults', '-h127.0.0.1', `-P${port}`, '-uroot', '-N', ...args], {
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  const end = await startProgram(
    existsSync('/usr/sbin/mariadbd') ? '/usr/sbin/mariadbd' : 'mariadbd',
    [
      ...own,
      ...options,
      `--port=${port}`,
      '--bind-address=127.0.0.1',
      `--socket=${data}/socket`,
      '--character-set-server=utf8mb4',
    ],
    () => run('-e', 'create database shop'),
  );
  const stop = () => end().then(() => rmSync(data, { recursive: true, force: true }));
  return { port, sql: (statement) => run('-e', statement, 'shop'), stop };
}
