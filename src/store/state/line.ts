// Runs that must have something to themselves stand in a line for it, whatever their workflow or process.
import type { Queries } from '../database.ts';

/** `join` gives how far the run is from the front, where the turn is its own. On getting there it has the signal `topic`. */
export type LineOperation = { on: 'line'; do: 'join' | 'leave'; name: string; step: string; topic: string };

export async function applyLine(
  transaction: Queries,
  execution_id: string,
  { do: move, name, step, topic }: LineOperation,
  signal: (executionId: string, topic: string) => Promise<void>,
): Promise<number> {
  const line = transaction.selectFrom('turns').where('turns.name', '=', name);
  const remove = (place: number): Promise<unknown> =>
    transaction.deleteFrom('turns').where('name', '=', name).where('place', '=', place).execute();
  const first = line
    .innerJoin('executions', 'executions.id', 'turns.execution_id')
    .select(['place', 'execution_id', 'topic', 'ended_at', 'waiting_for'])
    .orderBy('place')
    .limit(1);

  const before = await first.executeTakeFirst();
  const own = await transaction
    .selectFrom('turns')
    .select('place')
    .where((row) => row.and({ execution_id, topic }))
    .executeTakeFirst();
  let place = own?.place ?? 0;
  if (move === 'leave') await remove(place);
  else if (!own) {
    place = ((await line.select('place').orderBy('place', 'desc').limit(1).executeTakeFirst())?.place ?? 0) + 1;
    await transaction.insertInto('turns').values({ name, place, execution_id, step, topic }).execute();
  }

  let front = await first.executeTakeFirst();
  // An execution that has ended, or that a restore holds back, keeps nobody waiting.
  while (front && (front.ended_at !== null || front.waiting_for === 'release')) {
    await remove(front.place);
    front = await first.executeTakeFirst();
  }
  if (front && front.place !== before?.place && front.place !== place) await signal(front.execution_id, front.topic);
  return place - (front?.place ?? place);
}
