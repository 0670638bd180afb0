// Servers inside the test's own process, on one database and on a clock that the test sets.
import { afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { Engine } from '../../src/engine/engine.ts';
import { History } from '../../src/engine/history.ts';
import { resumeTriggers, triggerHealth } from '../../src/operations/triggers.ts';
import { unpublishWorkflow } from '../../src/operations/workflows/versions.ts';
import { PublishedTriggers } from '../../src/server/published.ts';
import { clock } from '../../src/server/system.ts';
import { listExecutions } from '../../src/store/record.ts';
import { useInstallation } from './in-process.ts';

export const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

export function useTriggers() {
  const logged = [];
  const observer = new Proxy(
    { trouble: (doing, error) => logged.push(`${doing}: ${error.message}`) },
    {
      get: (known, name) => known[name] ?? (() => {}),
    },
  );
  const masar = useInstallation({ observer });
  let [now, count, servers] = [0, 0, []];

  const world = {
    masar,
    logged,
    /** Each test has a workflow of its own. */
    id: '',
    setTime(time) {
      now = new Date(time).getTime();
    },
    pass(ms) {
      now += ms;
    },
    publish: (trigger, rest = {}) =>
      masar.publish({ id: world.id, name: world.id, triggers: [{ name: 'Trigger', ...trigger }], steps: [], ...rest }),
    unpublish: () => unpublishWorkflow(masar.installation, world.id),
    /** Each call adds a server. */
    async start() {
      const engine = new Engine(masar.installation.ports, { worker: `server-${servers.length}` });
      const triggers = new PublishedTriggers(masar.installation, engine);
      servers.push({ engine, triggers });
      await engine.start();
      await triggers.start();
      return triggers;
    },
    async stop() {
      for (const { engine, triggers } of servers.splice(0)) await triggers.stop().then(() => engine.stop(0));
    },
    async health() {
      return (await triggerHealth(masar.installation.queries, now)).find(({ workflowId }) => workflowId === world.id);
    },
    /** Waits until the trigger has done all that is due, and its events are executions. */
    settled: () =>
      soon(async () => {
        const { dueAt, outbox, place } = await masar.installation.triggerStore.read({
          workflowId: world.id,
          name: 'Trigger',
        });
        expect(place && !outbox && dueAt > now, logged.at(-1)).toBe(true);
      }),
    /** Its executions in the order that they were stored, each with the items that it started from. */
    async executions() {
      const { queries, ports } = masar.installation;
      const order = (
        await queries.selectFrom('journal').select('execution_id').where('position', '=', 0).orderBy('number').execute()
      ).map((row) => row.execution_id);
      const rows = await listExecutions(queries, { workflowId: world.id });
      rows.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
      return Promise.all(
        rows.map(async (row) => ({
          ...row,
          items: History.read((await ports.store.load(row.id)).entries).start.items,
        })),
      );
    },
    async items() {
      return (await world.executions()).flatMap(({ items }) => items.map(({ json }) => json));
    },
  };

  beforeAll(() => {
    // Whoever sleeps reads the clock again on waking, so short naps are enough to follow its jumps.
    masar.installation.ports.clock = {
      ...clock,
      now: () => now,
      after: (ms, wake) => clock.after(Math.min(ms, 10), wake),
    };
  });
  beforeEach(() => {
    world.id = `workflow-${++count}`;
    world.setTime('2025-03-01T00:00:30Z');
    logged.length = 0;
    vi.spyOn(Date, 'now').mockImplementation(() => now);
  });
  afterEach(async () => {
    await world.stop();
    await world.unpublish().catch(() => {});
    await resumeTriggers(masar.installation);
    vi.restoreAllMocks();
  });
  return world;
}
