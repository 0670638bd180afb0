// What a step does when Masar's own database or files are away for a read that is no action.

import type { Failure } from '../workflow/error.ts';
import { HOUR } from '../workflow/time.ts';
import type { StepRun } from './step-run.ts';
import { abandoned } from './waits.ts';

const PATIENCE_MS = HOUR;
/** It tries again after a quarter of the time that it has waited, within these bounds. */
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 30_000];

/** Has the step run again from its top after a pause. Resolves only once it has waited too long, with its failure. */
export async function waitOutOutage(run: StepRun, failure: Failure): Promise<Failure> {
  const { live } = run;
  const { goingSince, actions } = live.recorder.history;
  const now = run.now();
  // After a replay, or a further action, it is another outage.
  const since = run.remember(`outage/${goingSince}/${actions.size}`, () => {
    run.log('warn', `it waits, since ${failure.message}`);
    return now;
  });
  if (now - since >= PATIENCE_MS) return { ...failure, code: 'outage', message: `for an hour, ${failure.message}` };
  const pauseMs = Math.min(Math.max(Math.round((now - since) / 4), SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
  await live.wait(run, { reason: 'retry', until: now + pauseMs });
  // Something has kept it in memory, and a step starts over only from the journal.
  live.halt({ reason: 'requeue' });
  return abandoned();
}
