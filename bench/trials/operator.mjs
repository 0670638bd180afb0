import { setTimeout as sleep } from 'node:timers/promises';

/** A person at the API. */
export class Operator {
  settled = 0;
  replayed = 0;

  constructor(port, token) {
    this.root = `http://127.0.0.1:${port}/api/v1/executions`;
    this.headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  }

  async list(filter) {
    const found = [];
    for (let page; page?.nextCursor !== null; found.push(...page.data)) {
      const cursor = page && { cursor: page.nextCursor };
      page = await this.#ask(`?${new URLSearchParams({ limit: 1000, ...filter, ...cursor })}`);
    }
    return found;
  }

  /** Waits until no execution is under way but those that are `excused`. Gives the others, if the time runs out. */
  async awaitRest(withinMs, excused = async () => new Set()) {
    for (const deadline = Date.now() + withinMs; ; await sleep(1000)) {
      const underWay = [];
      // Twice over, since an execution can move from a status not yet listed to one that has been.
      for (const status of ['queued', 'running', 'waiting', 'queued', 'running'])
        underWay.push(...(await this.#ask(`?status=${status}&limit=1000`)).data);
      const others = await excused();
      const left = underWay.filter(({ id }) => !others.has(id));
      if (left.length === 0 || Date.now() > deadline)
        return left.map(({ workflowId, status, waitingFor = '' }) => `${workflowId} ${status} ${waitingFor}`);
    }
  }

  /** Looks each doubt up in the other system and says what is true, and replays each failure. */
  async clearDeadLetters(wasApplied) {
    for (const { id, status } of await this.list({ deadLetters: true })) {
      if (status === 'failed') {
        await this.#ask(`/${id}/replay`, {});
        this.replayed++;
        continue;
      }
      for (const { action, request } of (await this.#ask(`/${id}`)).doubts) {
        const path = new URL(request.url).pathname;
        const said = wasApplied(path) ? { verdict: 'happened', reply: { ref: path.split('/')[2] } } : {};
        await this.#ask(`/${id}/settle`, { action, verdict: 'resend', ...said });
        this.settled++;
      }
    }
  }

  async #ask(path, body) {
    const request = { method: body ? 'POST' : 'GET', headers: this.headers, body: JSON.stringify(body) };
    const reply = await fetch(this.root + path, request);
    if (!reply.ok) throw new Error(`${path} answered ${reply.status} ${await reply.text()}`);
    return reply.json();
  }
}
