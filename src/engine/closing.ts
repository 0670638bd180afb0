import { resultForParent } from './children.ts';
import { type Halt, type Report, reportOf, signalsAtEnd, tallyOf } from './ending.ts';
import type { Execution } from './execution.ts';
import type { Standing } from './store.ts';

/** Adds to the last write all that follows from the end. `halting` is absent when every step has run. */
export function recordEnd(live: Execution, standing: Standing, halting: Halt | undefined): Report {
  const { recorder, id } = live;
  const { history, alongside } = recorder;
  const { status, failure, endedAt = 0 } = standing;
  recorder.record({
    type: 'end',
    at: endedAt,
    status,
    failure,
    by: halting?.reason === 'cancel' ? halting.by : undefined,
  });
  const report = reportOf(id, standing, history, halting ? undefined : live.walk.last);
  if (live.origin.parentId || status === 'canceled')
    alongside.signals = [
      ...(alongside.signals ?? []),
      ...signalsAtEnd(report, live.origin.parentId, history, halting ? [] : resultForParent(live)),
    ];
  alongside.tally = tallyOf(live.origin.workflowId, history.start, history.goingSince);
  if (status === 'succeeded') alongside.supersedes = history.start.fingerprint;
  if (report.failedCleanly && history.answer === undefined && live.host.hasCaller(live))
    standing.fingerprint = history.start.fingerprint;
  return report;
}
