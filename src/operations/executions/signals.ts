import { SENT_SIGNAL } from '../../engine/journal.ts';
import type { Ports } from '../../engine/ports.ts';
import { stored } from '../../sdk/values.ts';
import type { Sent } from '../../sdk/waits.ts';
import { MasarError } from '../../workflow/error.ts';
import { nestsDeeperThan } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { requireExecution } from './summary.ts';

/** Stores a signal for an execution of a workflow in code. It is kept until the function waits for it. */
export async function sendSignal({ store, library }: Ports, id: string, name: string, sent: Sent): Promise<void> {
  const row = await requireExecution({ store }, id);
  if (!(await library.version(row.versionId)).version.workflow.code)
    throw new MasarError(
      'refused',
      `execution ${id} is of a drawn workflow, which takes calls to its resume URL instead`,
    );
  if (row.status === 'succeeded' || row.status === 'canceled')
    throw new MasarError('refused', `execution ${id} has already ended: it is ${row.status}`);
  if (nestsDeeperThan(sent.payload, limits.nesting))
    throw new MasarError('too-large', `the payload nests deeper than the limit of ${limits.nesting}`);
  await store.signal({ executionId: id, name: SENT_SIGNAL + name, payload: stored(sent) });
}
