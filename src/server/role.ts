import { Engine } from '../engine/engine.ts';
import { MasarError } from '../workflow/error.ts';
import type { Installation } from './installation.ts';
import { requireSharedBlobs } from './storage.ts';

export interface RoleSettings {
  database?: string | undefined;
  role?: 'all' | 'intake' | 'worker' | undefined;
  queue?: string | undefined;
  /** How many executions this process runs at once. */
  concurrency?: number | undefined;
  /** In seconds. */
  lease?: number | undefined;
}

/** The engine of a server, alone on SQLite or one of several on PostgreSQL. */
export interface Role {
  engine: Engine;
  takesEvents: boolean;
  start(): Promise<void>;
  /** Gives how many executions still had sends in flight. */
  stop(graceMs: number): Promise<number>;
}

const USUAL_CONCURRENCY = 500;

export function checkRole({ database, role = 'all', queue, concurrency, lease }: RoleSettings): void {
  const [given] = Object.entries({ role: role !== 'all', queue, concurrency, lease }).find(([, value]) => value) ?? [];
  if (given && !database)
    throw new MasarError('bad-setting', `--${given} needs --database; on SQLite one process does everything`);
}

export async function openRole({ ports, database, blobs }: Installation, settings: RoleSettings): Promise<Role> {
  const { database: url, role = 'all', queue, concurrency, lease } = settings;
  if (!url) {
    // The folder's lock shows that no other process has this name, so what the last one was running can be taken at once.
    const engine = new Engine(ports, { worker: 'server' });
    return { engine, takesEvents: true, start: () => engine.start(), stop: (graceMs) => engine.stop(graceMs) };
  }
  await requireSharedBlobs(database.queries, blobs);
  const { ClusterNode } = await import('../cluster/node.ts');
  const places = role === 'intake' ? 0 : concurrency || USUAL_CONCURRENCY;
  const node = new ClusterNode(ports, database, {
    queue: queue ?? database.url ?? url,
    places,
    leaseMs: lease ? lease * 1000 : undefined,
  });
  return {
    engine: node.engine,
    takesEvents: role !== 'worker',
    start: async () => node.start(),
    stop: (graceMs) => node.stop(graceMs),
  };
}
