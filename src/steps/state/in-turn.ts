// For a step that reads and then writes at a service that has no locks.
import type { StepContext } from '../../engine/step.ts';
import type { Result, StateRequest } from '../../store/state/channel.ts';
import { MINUTE } from '../../workflow/time.ts';
import { STATE_ACTION, valueIn } from './operate.ts';

/** One ahead that is canceled or held in doubt says nothing, so a run looks again, the later the further back it is. */
const LOOK_AGAIN = { firstMs: 500, latestMs: 10 * MINUTE };

/** Does an item's work while no other run is at work under that name. The turn is kept through waits and restarts. */
export async function inTurn<T>(context: StepContext, item: number, name: string, work: () => Promise<T>): Promise<T> {
  const { execution, workflow, step, run } = context;
  const topic = `turn/${step}/${run}/${item}`;
  const send = async (move: 'join' | 'leave', round = 0): Promise<number> => {
    const operations = [{ on: 'line', do: move, name, step, topic } as const];
    const request: StateRequest = {
      execution: execution.id,
      workflow: workflow.id,
      writes: false,
      goesOn: false,
      operations,
    };
    // As reads, these are done afresh on a replay, along with what the step read in its turn. As costly ones,
    // they wait for the disk: a line holds only stored executions, and a turn ends only once its writes are recorded.
    const action = {
      ...STATE_ACTION,
      name: `${move}-${round}`,
      aside: true,
      costly: true,
      safety: 'read',
      request,
    } as const;
    return Number(valueIn(((await context.act(item, action)) as Result[])[0]));
  };
  for (let round = 0, calls = 0; ; round++) {
    const ahead = await send('join', round);
    if (ahead === 0) break;
    const waitMs = Math.min(LOOK_AGAIN.firstMs * (ahead + 1) * (round + 1), LOOK_AGAIN.latestMs);
    const until = context.remember(`${topic}/${round}`, () => context.now() + waitMs);
    if (await context.signal(topic, until, calls)) calls++;
  }
  try {
    return await work();
  } finally {
    await send('leave');
  }
}
