import { once } from 'node:events';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { NODE_24 } from '../peers.mjs';
import { freePort, whenReady } from '../processes.mjs';
import { CALLED, CASES, CREDENTIALS, rowAt, STAND_IN } from './cases.mjs';
import { node, webhookWorkflow } from './nodes.mjs';

const SILENCE_MS = 300_000;

/** Throws unless the answer holds each of the expected fields. Gives the milliseconds that it took. */
export async function post(port, path, body, expected) {
  const sentAt = performance.now();
  const reply = await new Promise((resolve, reject) => {
    const options = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      signal: AbortSignal.timeout(SILENCE_MS),
    };
    request(`http://127.0.0.1:${port}/webhook/${path}`, options, resolve).on('error', reject).end(body);
  });
  const answer = await text(reply);
  const ms = performance.now() - sentAt;
  const fields = reply.statusCode === 200 ? JSON.parse(answer) : {};
  if (Object.entries(expected).every(([name, value]) => fields[name] === value)) return ms;
  throw new Error(`${path} answered ${reply.statusCode} ${answer.slice(0, 200)}`);
}

export class Case {
  constructor(name) {
    Object.assign(this, { name, n: 10_000, of: 'items', gives: ({ id }) => ({ id }) }, CASES[name]);
    /** To warm up with, the smaller and the larger. */
    this.sizes = [this.n / 10, this.n, this.n * 10];
  }

  static chosen(names = Object.keys(CASES)) {
    const unknown = names.find((name) => !(name in CASES));
    if (unknown) throw new Error(`there is no case ${unknown}; choose from ${Object.keys(CASES)}`);
    return names.map((name) => new Case(name));
  }

  /** A function that runs it once at this size, checks the answer, and gives the milliseconds. */
  sender(size) {
    const rows = this.of === 'items' ? Array.from({ length: size }, (_, id) => rowAt(id)) : undefined;
    const body = Buffer.from(JSON.stringify({ last: size - 1, rows }));
    return (port) => post(port, this.#pathAt(size), body, this.gives(rowAt(size - 1), size));
  }

  /** As n8n files. */
  workflows() {
    const { nodes, of, sizes } = this;
    if (!nodes) return [];
    const rows =
      of === 'items' ? [node('splitOut', 1, { fieldToSplitOut: 'body.rows', options: {} }, { name: 'Rows' })] : [];
    const last = node('limit', 1, { keep: 'lastItems' });
    const at = (size) =>
      webhookWorkflow(this.#pathAt(size), [...rows, ...(Array.isArray(nodes) ? nodes : nodes(size)), last]);
    return Array.isArray(nodes) ? [at()] : sizes.map(at);
  }

  #pathAt(size) {
    return typeof this.nodes === 'function' ? `${this.name}-${size}` : this.name;
  }
}

/** Starts the stand-in, and publishes the cases in Masar. Gives the n8n files that it imported. */
export async function publishCases(stage, cases, others = []) {
  const { processes } = stage;
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const program = fileURLToPath(new URL('../apps/stand-in.mjs', import.meta.url));
  await whenReady(processes.start(NODE_24, [program, String(port)]), () => fetch(url));

  const lists = {
    credentials: CREDENTIALS,
    workflows: [CALLED, ...cases.flatMap((each) => each.workflows()), ...others],
  };
  const files = {};
  for (const [name, list] of Object.entries(lists)) {
    files[name] = join(processes.folder, `${name}.json`);
    writeFileSync(files[name], JSON.stringify(list).replaceAll(STAND_IN, url));
    await stage.cli('import', files[name], '--publish');
  }
  for (const { name, steps, file } of cases) {
    if (file) await stage.cli('import', fileURLToPath(file), '--publish');
    if (!steps) continue;
    const all = [{ type: 'split-out', field: 'body.rows' }, ...steps, { type: 'limit', count: 1, from: 'end' }];
    await stage.publish(
      name,
      all.map((step, at) => ({ name: `Step ${at}`, ...step })),
      { respond: 'result' },
    );
  }
  return files;
}

/** Gives the work a server of its own on a copy of the data, so that no case pays for the one before. Gives a failure as text. */
export async function withOwnServer(stage, work) {
  const data = join(stage.processes.folder, 'copy');
  cpSync(join(stage.processes.folder, '.masar'), data, { recursive: true });
  await stage.start('--data', data);
  const { child } = stage.server;
  const ended = once(child, 'exit');
  try {
    return await work();
  } catch (error) {
    process.exitCode = 1;
    return `failed: ${error.message}`;
  } finally {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    await ended;
    rmSync(data, { recursive: true });
  }
}
