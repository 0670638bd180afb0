import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Load } from '../load.mjs';
import { NODE_24 } from '../peers.mjs';
import { freePort, whenReady } from '../processes.mjs';
import { MASAR } from '../systems/masar.mjs';

/** One Masar installation that a trial fills, restarts and questions. */
export class Stage {
  /** Given to every command. */
  settings = [];
  /** Where the server listens at every start, if its callers must find it again. */
  steadyPort;

  constructor(processes) {
    this.processes = processes;
  }

  cli(...args) {
    return this.processes.run(NODE_24, [MASAR, ...args, ...this.settings]);
  }

  /** Publishes a workflow that starts at the webhook of its name. */
  publish(name, steps, { settings, ...trigger } = {}) {
    const triggers = [{ name: 'Event', type: 'webhook', path: name, auth: 'none', ...trigger }];
    return this.publishWhole({ name, settings, triggers, steps });
  }

  publishWhole(workflow) {
    const file = join(this.processes.folder, `${workflow.name}.json`);
    writeFileSync(file, JSON.stringify(workflow));
    return this.cli('import', file, '--publish');
  }

  async token() {
    await this.cli('users', 'invite', 'operator@example.com', '--role', 'operator');
    return (await this.cli('tokens', 'create', 'bench')).trim();
  }

  /** Starts the server afresh, and gives the milliseconds until it is ready. */
  async restart() {
    await this.processes.stop();
    return this.start();
  }

  async start(...args) {
    this.port = this.steadyPort ?? (await freePort());
    const startedAt = performance.now();
    this.server = this.processes.start(NODE_24, [
      MASAR,
      'start',
      '--port',
      String(this.port),
      ...args,
      ...this.settings,
    ]);
    await whenReady(this.server, () => this.get('/readyz'));
    return performance.now() - startedAt;
  }

  async get(path, headers) {
    const reply = await fetch(`http://127.0.0.1:${this.port}${path}`, { headers });
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
    return reply.text();
  }

  /** Every event is answered `{ "ok": true }`, so give the trigger that response. */
  load(path, request) {
    return new Load(this.port, { path, request, reply: () => ({ ok: true }) });
  }
}
