import type { Engine } from '../engine/engine.ts';
import { reportOn } from '../engine/intake.ts';
import type { Database } from '../store/database.ts';
import { AMONG, rows } from '../store/work.ts';

const TOLD = `select id, greatest(ended_at, answered_at) as at from executions
  where id ${AMONG} and coalesce(ended_at, answered_at) is not null`;

/** Tells the callers who wait here what has become of their executions elsewhere. */
export async function passAnswersOn(database: Database, engine: Engine): Promise<void> {
  const waiting = new Map(engine.callers.list().filter(([id]) => !engine.holds(id)));
  if (waiting.size === 0) return;
  const told = await database.read(rows<{ id: string; at: number }>(TOLD, JSON.stringify([...waiting.keys()])));
  const news = told.filter(({ id, at }) => at >= (waiting.get(id) ?? 0));
  if (news.length === 0) return;
  const { store, library } = engine.ports;
  const ended = await store.loadAll(news.map(({ id }) => id));
  await Promise.all(ended.map(async (stored) => engine.callers.tell(await reportOn(library, stored))));
}
