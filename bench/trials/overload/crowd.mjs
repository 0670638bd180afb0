import { Agent, request } from 'node:http';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** With the server's, these must fit in the files that a process may have open. */
const MOST_CONNECTIONS = 12_000;
const PATIENCE_MS = 60_000;
/** Well before `Retry-After` allows. */
const IMPATIENT_MS = 500;

/** Callers of one server, who note what they were told and how soon. */
export class Crowd {
  /** Each has `ref`, `ms`, and `status`, which is 0 if no answer came. */
  answers = [];
  #sockets = new Set();
  #agent;
  static #sent = 0;

  constructor(port, { keepAlive = true } = {}) {
    this.target = { host: '127.0.0.1', port };
    this.#agent = new Agent({ keepAlive, maxSockets: MOST_CONNECTIONS, maxFreeSockets: MOST_CONNECTIONS });
  }

  get stalled() {
    return this.#sockets.size;
  }

  /** `body` is bytes, or a function that writes them to the request. */
  call(path, { method = 'POST', body, headers } = {}) {
    const [ref, began] = [String(++Crowd.#sent), performance.now()];
    const options = { method, path: `${path}?ref=${ref}`, agent: this.#agent, timeout: PATIENCE_MS };
    return new Promise((resolve) => {
      const sending = request({
        ...this.target,
        ...options,
        headers: { 'content-type': 'application/json', ...headers },
      })
        .on('response', (reply) =>
          resolve({ status: reply.resume().statusCode, retryAfter: reply.headers['retry-after'] }),
        )
        .on('timeout', () => sending.destroy())
        .on('error', () => resolve({ status: 0 }));
      if (typeof body === 'function') body(sending);
      else sending.end(body);
    }).then((answer) => {
      this.answers.push({ ...answer, ref, ms: performance.now() - began });
      return answer;
    });
  }

  /** Calls at this rate whatever the answers. Resolves when the last has been sent, with a promise of the answers. */
  async flood(path, { rate, seconds, ...options }) {
    const [calls, began] = [[], performance.now()];
    for (let ms = 0; calls.length < rate * seconds; ms = performance.now() - began) {
      const due = Math.min((rate * ms) / 1000, rate * seconds, calls.length + 500);
      while (calls.length < due) calls.push(this.call(path, options));
      await sleep(5);
    }
    return { answered: Promise.all(calls) };
  }

  /** Each of the callers calls again once it is answered, while `goesOn`. */
  repeat(path, callers, goesOn, options) {
    const caller = async () => {
      while (goesOn()) if ((await this.call(path, options)).status === 503) await sleep(IMPATIENT_MS);
    };
    return Promise.all(Array.from({ length: callers }, caller));
  }

  /** Connects, sends the text and then nothing more. Unless it `reads`, it does not even notice being hung up on. */
  stall(text, { reads = true } = {}) {
    const socket = connect(this.target).on('error', () => {});
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    if (reads) socket.resume();
    else socket.pause();
    socket.write(text);
    return new Promise((resolve) => socket.on('connect', resolve).on('close', resolve));
  }

  leave() {
    this.#agent.destroy();
    for (const socket of this.#sockets) socket.destroy();
  }
}
