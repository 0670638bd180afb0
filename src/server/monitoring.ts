import { statfs } from 'node:fs/promises';
import { hostname } from 'node:os';
import type { Lookout, Monitors } from '../operations/monitoring/monitors.ts';
import type { Sighting } from '../operations/monitoring/sightings.ts';
import type { Queries } from '../store/database.ts';
import { countOpenExecutions } from '../store/record.ts';
import { HOUR } from '../workflow/time.ts';
import type { Server } from './server.ts';
import type { Chore } from './upkeep.ts';

type Parts = Pick<Server, 'installation' | 'engine' | 'monitor' | 'log'>;

const GB = 1024 ** 3;
/** A disk is low under the smaller of these. */
const LOW_DISK = { share: 0.1, bytes: 5 * GB };

/** Their code is loaded for the first round, which is no part of starting up. */
export function monitoringChores(parts: Parts): Chore[] {
  const { installation, engine } = parts;
  let loading: Promise<Monitors> | undefined;
  const doing = (work: 'check' | 'study' | 'deliver' | 'startErrorWorkflows' | 'prune') =>
    async function* (): AsyncGenerator<void> {
      loading ??= import('../operations/monitoring/monitors.ts').then(
        ({ Monitors }) => new Monitors(installation, engine, lookoutOf(parts)),
      );
      yield* (await loading)[work]();
    };
  async function* replay(): AsyncGenerator<void> {
    yield* (await import('../operations/executions/replays.ts')).advanceReplays(installation);
  }
  return [
    { doing: 'running the monitors', everyMs: 5000, share: 0.1, run: doing('check') },
    { doing: 'studying histories', everyMs: 10_000, share: 0.05, run: doing('study') },
    { doing: 'sending notices', everyMs: 500, share: 0.5, run: doing('deliver') },
    { doing: 'starting error workflows', everyMs: 500, share: 0.5, run: doing('startErrorWorkflows') },
    { doing: 'replaying dead letters', everyMs: 250, share: 0.5, run: replay },
    { doing: 'pruning statistics', everyMs: 6 * HOUR, share: 0.02, run: doing('prune') },
  ];
}

export function lookoutOf({ installation, engine, monitor, log }: Parts): Lookout {
  return {
    async sightings() {
      const since = installation.ports.clock.now() - HOUR;
      const seen = await stillTrue(monitor.sightings(since), installation.queries);
      return [...lowDisk(await statfs(installation.folder)), ...seen, ...breakerSightings(engine)];
    },
    changed({ id, kind, workflowId, title, summary, line, closedAt }) {
      const facts = { alert: id, kind, workflow: workflowId, owner: line[0] };
      if (closedAt) log.info(facts, `all clear: ${title}: ${summary}`);
      else log.warn(facts, `alert: ${title}: ${summary}`);
    },
  };
}

/** Work that was canceled or gave up waits no more, though its credential has never worked again. */
async function stillTrue(sightings: Sighting[], queries: Queries): Promise<Sighting[]> {
  if (sightings.every(({ kind }) => kind !== 'held-work')) return sightings;
  const { underWay } = await countOpenExecutions(queries);
  return sightings.filter(({ kind, workflowId }) => kind !== 'held-work' || underWay.has(workflowId));
}

export function breakerSightings({ destinations, ports }: Server['engine']): Sighting[] {
  return [...destinations.openBreakers(ports.clock.now() - HOUR)].map(({ workflowId, destination }) => ({
    kind: 'breaker',
    workflowId,
    subject: destination,
    message: destination,
  }));
}

export function lowDisk({ bavail, blocks, bsize }: { bavail: number; blocks: number; bsize: number }): Sighting[] {
  if (bavail >= Math.min(blocks * LOW_DISK.share, LOW_DISK.bytes / bsize)) return [];
  const message = `${((bavail * bsize) / GB).toFixed(1)} GB are left; when it is full, events get 503`;
  return [{ kind: 'disk', workflowId: '', subject: hostname(), message }];
}
