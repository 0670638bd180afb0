// What people are shown of the monitors' work.
import type { Queries } from '../../store/database.ts';
import { addCounts, noCounts, SLOT_MS } from '../../store/monitoring/counts.ts';
import { ALL, readPeriods } from '../../store/monitoring/statistics.ts';
import type { Counts } from '../../store/monitoring/tables.ts';
import { MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { HOUR } from '../../workflow/time.ts';
import { Recipients } from '../channels/recipients.ts';
import type { Workplace } from '../workplace.ts';
import type { AlertKind } from './alert.ts';
import { listAlerts } from './alerts.ts';
import { countOf, reviewDueAt, reviewerOf } from './checks/dead-letters.ts';
import { survey } from './survey.ts';

export interface Standing {
  workflowId: string;
  name: string;
  owner: string | undefined;
  deputy: string | undefined;
  published: boolean;
  monitored: boolean;
  alerts: AlertKind[];
  lastStartedAt: number | undefined;
  deadLetters: number;
  reviewer: string | undefined;
  reviewedAt: number | undefined;
  reviewedBy: string | undefined;
  reviewDueAt: number | undefined;
}

export interface Point {
  at: number;
  started: number;
  succeeded: number;
  failed: number;
  canceled: number;
  failureRate: number | null;
  meanMs: number | null;
  longestMs: number | null;
}

/** Every workflow that is published or has dead letters. */
export async function standings(workplace: Workplace): Promise<Standing[]> {
  const { queries } = workplace;
  const recipients = await Recipients.load(workplace);
  const alerts = (await listAlerts(queries)).filter(({ clearedAt }) => !clearedAt);
  const watched = (await survey(workplace)).filter(({ published, groups }) => published || groups.length > 0);
  return watched.map((each) => {
    const { workflowId, workflow, published, watch } = each;
    return {
      workflowId,
      name: workflow.name,
      owner: workflow.owner,
      deputy: workflow.deputy,
      published,
      monitored: recipients.isMonitored(workflow),
      alerts: alerts.filter((alert) => alert.workflowId === workflowId).map(({ kind }) => kind),
      lastStartedAt: watch.started_at || undefined,
      deadLetters: countOf(each),
      reviewer: reviewerOf(each),
      reviewedAt: watch.reviewed_at ?? undefined,
      reviewedBy: watch.reviewed_by ?? undefined,
      reviewDueAt: reviewDueAt(each),
    };
  });
}

/** A point for each step, empty ones too. Steps begin at `from`, so a day can be one in any time zone. */
export async function timeSeries(
  queries: Queries,
  { workflowId = ALL, from, to, step }: { workflowId?: string | undefined; from: number; to: number; step: number },
): Promise<{ points: Point[]; total: Point }> {
  const span = step % HOUR === 0 ? HOUR : SLOT_MS;
  const first = from - (from % span);
  const count = Math.ceil((to - first) / step);
  if (step % span !== 0 || step === 0)
    throw new MasarError('bad-input', 'expected a multiple of 5m', { field: 'step' });
  if (from >= to) throw new MasarError('bad-input', 'it is not before `to`', { field: 'from' });
  if (count > limits.seriesPoints)
    throw new MasarError('bad-input', `that makes ${count} points, over the limit of ${limits.seriesPoints}`, {
      field: 'step',
    });
  const sums = Array.from({ length: count }, noCounts);
  for (const period of await readPeriods(queries, workflowId, span, first, to))
    addCounts(sums[Math.floor((period.at - first) / step)] as Counts, period);
  return {
    points: sums.map((sum, index) => pointOf(first + index * step, sum)),
    total: pointOf(first, sums.reduce(addCounts, noCounts())),
  };
}

function pointOf(at: number, { total_ms, longest_ms, ...counts }: Counts): Point {
  const { succeeded, failed } = counts;
  return {
    at,
    ...counts,
    failureRate: succeeded + failed > 0 ? failed / (succeeded + failed) : null,
    meanMs: succeeded > 0 ? Math.round(total_ms / succeeded) : null,
    longestMs: succeeded > 0 ? longest_ms : null,
  };
}
