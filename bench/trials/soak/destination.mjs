import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyPort } from '../../processes.mjs';
import { documentFor } from './flows.mjs';

const FAULTS = ['refusing', 'unavailable', 'rate-limited', 'slow', 'resetting'];
const SLOW_MS = 6000;

/** The other system, which keeps the truth. It honours keys for invoices, and applies all else as often as it comes. */
export class Destination {
  /** How often each effect was applied, by its path: `/invoices/orders-7`. */
  applied = new Map();
  damagedFiles = [];
  alerts = 0;
  spells = 0;
  #keys = new Set();
  #fault;
  #server = createServer((request, response) => this.#answer(request, response));

  async open() {
    this.port ??= await steadyPort();
    this.url = `http://127.0.0.1:${this.port}`;
    await once(this.#server.listen(this.port, '127.0.0.1'), 'listening');
  }

  /** Goes wrong for a few seconds, in each way in turn, until the time. */
  async flap(chance, until) {
    for (;;) {
      const [wellMs, illMs] = [chance.between(5000, 30_000), chance.between(500, 4000)];
      if (Date.now() + wellMs + illMs > until) return;
      await sleep(wellMs);
      this.#fault = FAULTS[this.spells++ % FAULTS.length];
      if (this.#fault === 'refusing') this.#server.close().closeAllConnections();
      await sleep(illMs);
      if (this.#fault === 'refusing') await this.open();
      this.#fault = undefined;
    }
  }

  async #answer(request, response) {
    const chunks = await request.toArray().catch(() => undefined);
    if (!chunks) return;
    const fault = this.#fault;
    if (fault === 'unavailable') return response.writeHead(503).end();
    if (fault === 'rate-limited') return response.writeHead(429, { 'retry-after': '1' }).end();
    const ref = this.#apply(request, Buffer.concat(chunks));
    if (fault === 'resetting') return request.socket.resetAndDestroy();
    if (fault === 'slow') await sleep(SLOW_MS);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ ref }));
  }

  #apply({ url, headers }, body) {
    const [, effect, ref] = url.split('/');
    if (effect === 'alerts') return void this.alerts++;
    if (effect === 'invoices') {
      if (this.#keys.has(headers['idempotency-key'])) return ref;
      this.#keys.add(headers['idempotency-key']);
    }
    if (effect === 'archive' && !body.equals(documentFor(ref))) this.damagedFiles.push(ref);
    this.applied.set(url, (this.applied.get(url) ?? 0) + 1);
    return ref;
  }
}
