import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PATH_24 } from './peers.mjs';

const run = promisify(execFile);
const running = new Set();

// A signal to the negative id reaches the helpers that a server started, too.
function signalGroup(child, signal) {
  if (running.has(child)) process.kill(-child.pid, signal);
}

process.on('exit', () => {
  for (const child of running) signalGroup(child, 'SIGKILL');
});

export async function freePort(wanted = 0) {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** For a server that comes and goes. The system hands out no port this low, so no other program gets it meanwhile. */
export function steadyPort() {
  return freePort(randomInt(20_000, 30_000)).catch(steadyPort);
}

/** The processes of one measurement. They share a folder and inherit no settings, so each runs on its defaults. */
export class Processes {
  #started = [];

  constructor(folder) {
    this.folder = folder;
  }

  /** Runs a command to its end and returns its output. */
  async run(command, args, options) {
    return (await run(command, args, { maxBuffer: 2 ** 29, ...this.#options(options) })).stdout;
  }

  /** Starts a server, with its output going to a file. */
  start(command, args, options) {
    const logFile = join(this.folder, `${this.#started.length}.log`);
    const log = openSync(logFile, 'w');
    const child = spawn(command, args, { detached: true, stdio: ['ignore', log, log], ...this.#options(options) });
    closeSync(log);
    running.add(child.once('exit', () => running.delete(child)));
    this.#started.push(child);
    return { child, log: () => readFileSync(logFile, 'utf8').slice(-1000).trim() };
  }

  async stop() {
    for (const child of this.#started.toReversed().filter((started) => running.has(started))) {
      const impatient = setTimeout(signalGroup, 10_000, child, 'SIGKILL');
      signalGroup(child, 'SIGINT');
      await once(child, 'exit');
      clearTimeout(impatient);
    }
  }

  #options({ env, ...rest } = {}) {
    return { cwd: this.folder, env: { PATH: PATH_24, HOME: this.folder, ...env }, ...rest };
  }
}

/** Repeats `attempt` until it stops throwing, for as long as the server lives and two minutes at most. */
export async function whenReady(server, attempt) {
  const deadline = performance.now() + 120_000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!running.has(server.child) || performance.now() > deadline) {
        throw new Error(`never became ready: ${error.message}\n${server.log()}`);
      }
      await sleep(10);
    }
  }
}

export async function kill({ child }) {
  signalGroup(child, 'SIGKILL');
  if (running.has(child)) await once(child, 'exit');
}

/** Resident memory of a server together with the helpers that it started. */
export async function residentMegabytes({ child }) {
  const { stdout } = await run('ps', ['-A', '-o', 'pgid=,rss=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  return rows.filter(([group]) => group === child.pid).reduce((sum, [, kilobytes]) => sum + kilobytes, 0) / 1024;
}
