import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { documentFor, WEBHOOKS } from './flows.mjs';

const MIX = Object.entries(WEBHOOKS).flatMap(([path, { weight }]) => Array(weight).fill(path));
const AGAIN = { share: 0.1, withinMs: 60_000 };
const MOST_TRIES = 20;

/** Sends events at a fixed rate, whatever the server does. One with an id is sent until it is taken, and some twice. */
export class Senders {
  /** The events that were answered 2xx. */
  accepted = new Set();
  secondDeliveries = 0;
  wrongAnswers = [];
  #sending = new Set();
  #agent = new Agent({ keepAlive: true });

  constructor(port) {
    this.port = port;
  }

  async run(chance, { rate, until }) {
    const began = Date.now();
    for (let number = 0, at = began; at < until; at = began + (++number * 1000) / rate) {
      if (at > Date.now()) await sleep(at - Date.now());
      const path = chance.oneOf(MIX);
      // Cubed, so that many second deliveries come while the first is still under way.
      const againAt = at + chance.between(0, 1) ** 3 * AGAIN.withinMs;
      const comesAgain = chance.happens(AGAIN.share) && !WEBHOOKS[path].hasNoId && againAt < until;
      this.#track(this.#deliver(path, number));
      if (comesAgain) this.#track(sleep(againAt - at).then(() => this.#deliver(path, number)));
    }
    await Promise.all(this.#sending);
  }

  #track(delivery) {
    this.#sending.add(delivery);
    delivery.then(() => this.#sending.delete(delivery));
  }

  async #deliver(path, number) {
    const ref = `${path}-${number}`;
    const { hasNoId } = WEBHOOKS[path];
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const reply = await this.#post(path, ref, hasNoId ? {} : { 'idempotency-key': ref }).catch(() => undefined);
      if (reply && reply.status !== 503) return this.#note(path, ref, reply);
      if (hasNoId) return;
      await sleep(1000 * Math.min(2 ** tries, 8));
    }
    this.wrongAnswers.push(`${ref} was not taken in ${MOST_TRIES} tries`);
  }

  async #post(path, ref, headers) {
    const [type, body] =
      path === 'documents'
        ? ['application/pdf', documentFor(ref)]
        : ['application/json', JSON.stringify({ customer: `${ref}@example.com`, amount: 120 })];
    const url = `http://127.0.0.1:${this.port}/webhook/${path}?ref=${ref}`;
    const options = { method: 'POST', headers: { 'content-type': type, ...headers }, agent: this.#agent };
    const reply = await new Promise((resolve, reject) => request(url, options, resolve).on('error', reject).end(body));
    return { status: reply.statusCode, text: Buffer.concat(await reply.toArray()).toString() };
  }

  #note(path, ref, { status, text }) {
    const isResult = path === 'orders' && status === 200;
    if (status >= 300 || (isResult && JSON.parse(text).ref !== ref)) this.wrongAnswers.push(`${ref} ${status} ${text}`);
    if (status >= 300) return;
    if (this.accepted.has(ref)) this.secondDeliveries++;
    this.accepted.add(ref);
  }
}
