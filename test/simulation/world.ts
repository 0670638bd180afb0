// The real engine and the real HTTP step, on a fake clock, store and network.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { SkippingClock } from '../../src/drill/clock.ts';
import { Life } from '../../src/drill/life.ts';
import { Engine } from '../../src/engine/engine.ts';
import { History } from '../../src/engine/history.ts';
import { submit } from '../../src/engine/intake.ts';
import { Plan } from '../../src/engine/plan.ts';
import { createExpressions, createSandbox } from '../../src/expression/index.ts';
import { http } from '../../src/steps/http/index.ts';
import { MemoryStore } from './memory-store.ts';
import { Outside } from './outside.ts';
import { seeded } from './seeded.ts';

const options = z.looseObject({});
const STEPS = [
  { ...http, run: (context) => http.run(context, {}) },
  {
    type: 'lines',
    options,
    run: (step) => step.each(({ json }) => [1, 2, 3].map((line) => ({ json: { order: `${json.order}.${line}` } }))),
  },
  { type: 'join', options, inputs: () => 2, run: ({ inputs }) => [inputs.flatMap((batch) => batch?.items ?? [])] },
  {
    type: 'pause',
    options,
    async run(step) {
      await step.sleepUntil(step.remember('until', () => step.now() + step.written.ms));
      return [step.items];
    },
  },
  {
    type: 'call',
    options,
    run: async (step) => [
      (await step.call({ name: 'child', workflowId: step.written.workflow, items: step.items, wait: true })).items,
    ],
  },
];
const catalog = { steps: new Map(STEPS.map((step) => [step.type, step])), triggers: new Map() };
const expressions = createExpressions(createSandbox());

export function addStepType(type, run, rest) {
  catalog.steps.set(type, { type, options, run, ...rest });
}

export function planOf(workflowId, steps, { version = 1, ...settings } = {}) {
  const workflow = { name: workflowId, settings, triggers: [{ name: 'Start', type: 'workflow-call' }], steps };
  return new Plan({ id: `${workflowId}@${version}`, workflowId, workflow }, catalog, expressions);
}

/** A step that posts the order's id to `path`. */
export function post(path, rest = {}) {
  const [name, url] = [path, `http://outside.test/${path}`];
  return {
    name,
    type: 'http',
    method: 'POST',
    url,
    body: "{{ $('Start').first().json.order }}",
    timeout: '1s',
    ...rest,
  };
}

export class World {
  clock = new SkippingClock(1_000_000);
  store = new MemoryStore();
  ended = [];
  troubles = [];
  commits = 0;
  rateLimits = [];
  /** Names the fault for a request. */
  faultFor = () => 'none';
  /** How long a request takes to arrive. */
  delayFor = () => 0;
  /** Says what becomes of a commit: `crash-before`, `crash-after`, `disk-full`, or nothing special. */
  commitFate = () => undefined;
  afterCommit = () => {};
  outside = new Outside(this.clock, (request) => this.faultFor(request));

  constructor(plans, { seed = 1, ...engineOptions } = {}) {
    this.random = seeded(seed);
    this.engineOptions = engineOptions;
    const send = (request, sending) => {
      const ms = this.delayFor(request);
      const answer = () => this.outside.send(request, sending);
      return ms > 0 ? this.clock.sleep(ms).then(answer) : answer();
    };
    this.ports = {
      store: this.store,
      clock: this.clock,
      random: this.random,
      channels: new Map([['http', { send, replyFrom: (body) => this.outside.replyFrom(body) }]]),
      library: {
        version: async (id) => plans.find(({ version }) => version.id === id),
        published: async (id) => plans.findLast(({ version }) => version.workflowId === id),
      },
      observer: {
        ended: (id, _plan, standing) => this.ended.push({ id, ...standing }),
        breaker() {},
        trouble: (_doing, error) => this.troubles.push(error),
      },
      instance: { rateLimitsOn: () => this.rateLimits, variables: () => ({}), resumeUrl: () => '' },
    };
    this.boot();
  }

  /** Starts a process. Once it has crashed, nothing that it asks for happens and nothing that it awaits returns. */
  boot() {
    const life = new Life();
    this.life = life;
    const { clock, store } = this;
    const commit = async (writes) => {
      await clock.sleep(this.random.below(3));
      if (!life.alive) return;
      const fate = this.commitFate(++this.commits);
      if (fate === 'disk-full') throw new Error('disk full');
      if (fate === 'crash-before') return this.crash();
      const results = await store.commit(writes);
      this.afterCommit();
      return fate === 'crash-after' ? this.crash() : results;
    };
    const ports = life.limit({
      ...this.ports,
      store: new Proxy(store, { get: (_, name) => (name === 'commit' ? commit : store[name].bind(store)) }),
    });
    this.engine = new Engine(ports, { worker: 'server', pollMs: 20_000, leaseMs: 200_000, ...this.engineOptions });
    void this.engine.start();
  }

  crash(downMs = 100) {
    if (!this.life.alive) return;
    this.life.end();
    this.clock.after(downMs, () => this.boot());
  }

  async restart(graceMs) {
    const { life } = this;
    await Promise.race([life.over, this.engine.stop(graceMs)]);
    if (life === this.life) this.crash();
  }

  /** Gives what the sender hears, or undefined if that is no acknowledgement. */
  send(plan, order, { waitMs = 25_000, ...rest } = {}) {
    const sent = submit(this.engine, { plan, trigger: 'Start', items: [{ json: { order } }], ...rest }, waitMs);
    const unavailable = (error) => (error.code === 'unavailable' ? undefined : Promise.reject(error));
    return Promise.race([sent.catch(unavailable), this.life.over]);
  }

  /** Fires timers, letting all promises run after each, until `promise` settles. */
  async run(promise) {
    let settled = false;
    const stop = () => {
      settled = true;
    };
    promise.then(stop, stop);
    for (await nextTurn(); !settled; await nextTurn()) {
      if (!this.clock.skip()) throw new Error('nothing is left to happen');
      this.clock.fire();
    }
    return promise;
  }

  pass(ms) {
    return this.run(this.clock.sleep(ms));
  }

  get rows() {
    return [...this.store.executions.values()].map(({ row }) => row);
  }

  historyOf(id) {
    return History.read(this.store.executions.get(id).chunks.flat());
  }
}
