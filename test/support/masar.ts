// Drives the built program as a user does: real processes on a scratch folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { newDatabase } from './servers.ts';

const BIN = resolve('dist/cli/main.js');

export class Masar {
  folder = mkdtempSync(join(tmpdir(), 'masar-test-'));
  data = join(this.folder, 'data');
  /** How commands are told what to work on. */
  where = ['--data', this.data];
  // On PostgreSQL, what a killed server was running goes on when its lease has run out.
  env = process.env.MASAR_TEST_POSTGRES ? { MASAR_DATABASE: newDatabase(), MASAR_LEASE: '4' } : {};
  url = '';
  log = '';
  server;
  #files = 0;

  /** One that is cleaned up when the running test ends. */
  static forTest() {
    const masar = new Masar();
    onTestFinished(() => masar.dispose());
    return masar;
  }

  /** Writes text as it is, and anything else as JSON. */
  write(content, name = `workflow-${++this.#files}.json`) {
    const path = join(this.folder, name);
    writeFileSync(
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path;
  }

  cli(...args) {
    const options = {
      env: { ...process.env, ...this.env },
      maxBuffer: 1 << 30,
      timeout: 110_000,
      killSignal: 'SIGKILL',
    };
    return new Promise((done) =>
      execFile(process.execPath, [BIN, ...args, ...this.where], options, (error, stdout, stderr) =>
        done({ code: error?.signal ?? error?.code ?? 0, stdout, stderr }),
      ),
    );
  }

  /** Runs a command that must succeed, and gives its standard output. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.cli(...args);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  async json(...args) {
    return JSON.parse(await this.ok(...args, '--json'));
  }

  publish(...workflows) {
    return this.ok('import', ...workflows.map((workflow) => this.write(workflow)), '--publish');
  }

  async start(...args) {
    const options = { env: { ...process.env, ...this.env } };
    this.server = spawn(process.execPath, [BIN, 'start', '--port', '0', '--data', this.data, ...args], options);
    let said = '';
    this.url = await new Promise((ready, failed) => {
      const hear = (chunk) => {
        this.log += chunk;
        said += chunk;
        const [, url] = /ready at (\S+)\n/.exec(said) ?? [];
        if (url) ready(url);
      };
      this.server.stdout.on('data', hear);
      this.server.stderr.on('data', hear);
      this.server.on('close', () => failed(new Error(`the server ended: ${said}`)));
    });
  }

  /** Gives the exit status. */
  async stop(signal = 'SIGTERM') {
    const { server } = this;
    if (!server || server.exitCode !== null || server.signalCode !== null) return server?.exitCode;
    server.kill(signal);
    return (await once(server, 'exit'))[0];
  }

  /** Posts JSON to a webhook. */
  async post(path, body, headers = {}) {
    const reply = await fetch(`${this.url}/webhook/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    const isJson = reply.headers.get('content-type')?.includes('json');
    return { status: reply.status, headers: reply.headers, body: isJson && text ? JSON.parse(text) : text };
  }

  async dispose() {
    await this.stop('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Waits until `check` stops throwing. */
export function eventually(check, timeout = 60_000) {
  return vi.waitFor(check, { timeout, interval: 50 });
}
