// Workflows in code on the real server, inside the test's own process.
import { expect, vi } from 'vitest';
import { submit } from '../../src/engine/intake.ts';
import { readCoded } from '../../src/importers/code.ts';
import { checked } from '../../src/importers/index.ts';
import { workflow } from '../../src/index.ts';
import { deploy } from '../../src/operations/workflows/deploy.ts';
import { idOf } from '../../src/workflow/definition.ts';
import { useApi } from '../support/api.ts';

const WAITING = { timeout: 20_000, interval: 5 };

export function useCode() {
  const masar = useApi();
  let count = 0;
  return Object.assign(masar, {
    /** Publishes a workflow, drawn or in code. A second one with the same name is a change of its code. */
    async load(given) {
      const { installation, triggers } = masar.server;
      const { catalog } = installation;
      const reading = given.kind ? await readCoded(given, String(given.body), catalog) : checked(given, catalog);
      const files = [{ file: 'test', sources: [], readings: [reading] }];
      const remarks = await deploy(installation, { source: 'test', files, by: 'tester', prune: false });
      expect(remarks.filter(({ level }) => level === 'error')).toEqual([]);
      await triggers.refresh();
      return reading.workflow;
    },

    async begin(given, event = {}) {
      const loaded = await masar.load(typeof given === 'function' ? workflow({ name: `w${++count}` }, given) : given);
      return masar.trial(loaded, event);
    },

    async trial(loaded, json) {
      const { installation, engine } = masar.server;
      const plan = await installation.ports.library.published(idOf(loaded));
      return (await submit(engine, { plan, trigger: loaded.triggers[0].name, items: [{ json }] }, 0)).id;
    },

    /** The record, once the execution has this status, or else any in which it has stopped. */
    async reach(id, ...statuses) {
      const wanted = statuses.length > 0 ? statuses : ['succeeded', 'failed', 'in-doubt'];
      masar.server.engine.pollAt(0);
      const { store } = masar.server.installation.ports;
      await vi.waitFor(async () => expect(wanted).toContain((await store.find(id)).status), WAITING);
      const record = await masar.local('GET /executions/:id/record', { id });
      const last = record.steps.at(-1);
      return { ...record, output: last.step === 'Function' ? last.outputs[0][0].json : undefined };
    },

    run: async (given, event) => masar.reach(await masar.begin(given, event)),

    async replay(id, newest) {
      await masar.local('POST /executions/:id/replay', { id, newest });
      return masar.reach(id);
    },

    async signal(id, name, payload, key) {
      await masar.local('POST /executions/:id/signals', { id, name, payload, key });
      masar.server.engine.pollAt(0);
    },
  });
}

/** `did(name)` is an action that notes its name in `done`. */
export function ledger() {
  const done = [];
  return { done, did: (name, result) => () => (done.push(name) ? result : undefined) };
}
