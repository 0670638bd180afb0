// The real monitors, engine and database on a clock that the test sets. A test runs the rounds itself.
import { pino } from 'pino';
import { Webhook } from 'standardwebhooks';
import { afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { localCaller } from '../../src/access/caller.ts';
import { createLocalClient } from '../../src/api/v1/local.ts';
import { Engine } from '../../src/engine/engine.ts';
import { submit } from '../../src/engine/intake.ts';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { advanceReplays } from '../../src/operations/executions/replays.ts';
import { Monitors } from '../../src/operations/monitoring/monitors.ts';
import { Monitor } from '../../src/server/monitor.ts';
import { lookoutOf } from '../../src/server/monitoring.ts';
import { clock } from '../../src/server/system.ts';
import { useInstallation } from '../support/in-process.ts';
import { startService } from '../support/service.ts';
import { soon } from '../support/triggers.ts';

const SECRET = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
const CLEARED = [
  'channels',
  'alerts',
  'sightings',
  'workflows',
  'executions',
  'tallies',
  'failures',
  'replays',
  'people',
  'credentials',
  'messages',
];

async function exhaust(pieces) {
  for await (const _ of pieces);
}

export function useWorld() {
  const log = pino({ level: 'silent' });
  const monitor = new Monitor(log);
  const masar = useInstallation({ observer: monitor });
  let [now, count] = [Date.parse('2030-01-07T09:00:00Z'), 0];

  const world = {
    masar,
    id: '',
    /** Two, as on two nodes: whatever a test sees once has been tried by both. */
    nodes: [],
    /** What this machine's disk would add is left out. */
    disk: [],
    now: () => now,
    pass(ms) {
      now += ms;
    },
    publish: (rest = {}) =>
      masar.publish({
        id: world.id,
        name: 'Orders',
        owner: 'owner@example.com',
        deputy: 'deputy@example.com',
        triggers: [{ name: 'Start', type: 'manual' }],
        steps: [
          { name: 'Check', type: 'filter', when: '{{ $json.error !== undefined }}' },
          { name: 'Invoice', type: 'stop', message: '{{ $json.error }}' },
        ],
        ...rest,
      }),
    /** Runs events as a trigger would, and gives their reports. */
    async run(events, { id = world.id, waitMs = 1e9 } = {}) {
      const plan = await masar.installation.ports.library.published(id);
      const trigger = plan.version.workflow.triggers[0].name;
      return Promise.all(events.map((json) => submit(world.engine, { plan, trigger, items: [{ json }] }, waitMs)));
    },
    together: (work) => Promise.all(world.nodes.map((node) => exhaust(node[work]()))),
    replayRound: () => Promise.all(world.nodes.map(() => exhaust(advanceReplays(masar.installation)))),
    /** Lets time pass, runs the monitors, and tries every notice that is due. */
    async round(ms = 0) {
      world.pass(ms);
      for (const work of ['check', 'study', 'check']) await world.together(work);
      await world.deliver();
    },
    async deliver() {
      const first = (rows) =>
        rows.filter(
          (row, at) => rows.findIndex((each) => each.channel === row.channel && each.address === row.address) === at,
        );
      await soon(async () => {
        await world.together('deliver');
        const rows = await masar.installation.queries.selectFrom('notices').selectAll().orderBy('number').execute();
        expect(first(rows).filter((row) => row.execution_id || row.due_at <= now)).toEqual([]);
      });
    },
    credential: (name, kind, written, rest = {}) =>
      addCredential(masar.installation, { name, kind, written, owner: 'it@example.com', ...rest }),
    /** A signed webhook as a channel. `heard` gives what has come since it was last asked, each checked as a receiver would. */
    async listen(name = 'hook', rest = {}, answer = undefined) {
      const service = await startService(answer);
      await world.credential(`${name}-secret`, 'signing-secret', { secret: SECRET });
      await world.api('PUT /channels/:name', {
        name,
        kind: 'webhook',
        endpoint: `${service.url}/in/private-path`,
        credential: `${name}-secret`,
        ...rest,
      });
      return {
        ...service,
        heard: () =>
          service.calls.splice(0).map(({ body, headers }) => {
            expect(
              new Webhook(SECRET).sign(headers['webhook-id'], new Date(headers['webhook-timestamp'] * 1000), body),
            ).toBe(headers['webhook-signature']);
            return JSON.parse(body).data;
          }),
      };
    },
    open: async () => (await world.api('GET /attention', {})).alerts.map(({ kind }) => kind).sort(),
  };

  beforeAll(() => {
    masar.installation.ports.clock = {
      ...clock,
      now: () => now,
      after: (ms, wake) => clock.after(ms < 1e8 ? Math.min(ms, 20) : ms, wake),
    };
    world.api = createLocalClient({ installation: masar.installation, caller: localCaller('tester') });
  });
  beforeEach(async () => {
    const { installation } = masar;
    vi.spyOn(Date, 'now').mockImplementation(() => now);
    vi.spyOn(clock, 'now').mockImplementation(() => now);
    world.id = `orders-${++count}`;
    world.disk = [];
    world.engine = new Engine(installation.ports, { worker: 'server', leaseMs: 1e12 });
    const lookout = lookoutOf({ installation, engine: world.engine, monitor, log });
    const sightings = async () => [...(await lookout.sightings()).filter(({ kind }) => kind !== 'disk'), ...world.disk];
    world.nodes = [1, 2].map(() => new Monitors(installation, world.engine, { ...lookout, sightings }));
    await world.engine.start();
  });
  afterEach(async () => {
    await world.engine.stop(0);
    for (const table of CLEARED) await masar.installation.queries.deleteFrom(table).execute();
    masar.installation.credentials.forget();
    vi.restoreAllMocks();
  });
  return world;
}
