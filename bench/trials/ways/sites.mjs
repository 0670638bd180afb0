import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Processes } from '../../processes.mjs';
import { addDatabase, startPostgres } from '../../servers.mjs';
import { ADMIN } from '../browser.mjs';
import { Stage } from '../stage.mjs';
import { ITEMS, numbered, order, range, writeWorkflows } from './samples.mjs';
import { expectCount, timed, until } from './timing.mjs';

/** An installation that is also asked through its API. */
class Site extends Stage {
  workflowCount = 0;

  get folder() {
    return this.processes.folder;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  async admit() {
    this.invitation ??= await this.cli('users', 'invite', ADMIN.email, '--role', 'admin');
    this.bearer ??= (await this.cli('tokens', 'create', 'bench')).trim();
  }

  async api(method, path, body) {
    const reply = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.bearer}`, ...(body && { 'content-type': 'application/json' }) },
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${method} ${path} answered ${reply.status} ${await reply.text()}`);
    return reply.json();
  }

  async all(path, query) {
    const entries = [];
    for (let cursor; cursor !== null; ) {
      const page = await this.api(
        'GET',
        `${path}?${new URLSearchParams({ ...query, limit: 1000, ...(cursor && { cursor }) })}`,
      );
      entries.push(...page.data);
      cursor = page.nextCursor;
    }
    return entries;
  }

  /** Waits until so many of a workflow's executions have the status, and gives them. */
  whenAll(workflowId, status, count) {
    const look = async () => {
      const found = await this.all('/executions', { workflowId, status });
      return found.length === count && found;
    };
    return until(`${count} of ${workflowId} are ${status}`, look, 100);
  }

  /** Publishes workflows until there are so many. Gives the milliseconds that each took. */
  async growTo(count, workflowOf = numbered) {
    const added = range(count - this.workflowCount, this.workflowCount).map(workflowOf);
    if (added.length === 0) return 0;
    const folder = writeWorkflows(this.folder, `up-to-${count}`, added);
    this.workflowCount = count;
    const publish = async () =>
      expectCount(
        'were published',
        (await this.cli('import', folder, '--publish')).match(/^Published/gm),
        added.length,
      );
    return (await timed(publish)) / added.length;
  }

  /** Runs a draft to its end, and gives the id of the execution. */
  async execute(workflow, event) {
    const { id } = await this.api('POST', '/executions', { workflow, event });
    const ended = async () => (await this.api('GET', `/executions?ids=["${id}"]`)).data.find(({ endedAt }) => endedAt);
    const { status } = await until('the execution has ended', ended);
    if (status !== 'succeeded') throw new Error(`the execution of ${workflow.name} is ${status}`);
    return id;
  }

  executeLarge() {
    const triggers = [{ name: 'Start', type: 'manual' }];
    const steps = [
      { name: 'Split', type: 'split-out', field: 'orders' },
      { name: 'Total', type: 'set', fields: { total: '{{ $json.amount * 2 }}' } },
    ];
    return this.execute({ name: 'Large', triggers, steps }, { orders: range(ITEMS).map(order) });
  }
}

/** The installations on one kind of database, each made when it is first asked for. */
export class Sites {
  #made = new Map();

  constructor(processes, postgres) {
    this.processes = processes;
    this.postgres = postgres;
  }

  static async open(processes, onPostgres) {
    return new Sites(processes, onPostgres ? await startPostgres(processes) : undefined);
  }

  async get(name) {
    if (this.#made.has(name)) return this.#made.get(name);
    const folder = join(this.processes.folder, name);
    mkdirSync(folder);
    const site = new Site(new Processes(folder));
    this.#made.set(name, site);
    if (this.postgres) {
      site.database = await addDatabase(this.processes, this.postgres, name);
      site.settings = ['--database', site.database];
    }
    return site;
  }

  async stop() {
    for (const site of this.#made.values()) await site.processes.stop();
  }
}
