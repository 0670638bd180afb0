// The register: for each workflow, what a team must know to answer for it.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Version } from '../../engine/plan.ts';
import { lastReviews, type Review, saveReview } from '../../store/reviews.ts';
import { readVersions, type WorkflowRow } from '../../store/workflows.ts';
import { checkWorkflow } from '../../workflow/check.ts';
import { inBatches } from '../../workflow/collections.ts';
import { typesIn } from '../../workflow/declaration.ts';
import { type Workflow, workflowSchema } from '../../workflow/definition.ts';
import { listOf } from '../../workflow/fields.ts';
import type { Finding } from '../../workflow/finding.ts';
import type { Json } from '../../workflow/json.ts';
import { reachOf } from '../../workflow/reach.ts';
import { reviewWorkflow } from '../../workflow/review/index.ts';
import type { Facts } from '../../workflow/review/people.ts';
import { DAY } from '../../workflow/time.ts';
import type { Workplace } from '../workplace.ts';
import { loadFacts } from './review-facts.ts';
import { requireWorkflow, versionInForce } from './versions.ts';

const ENTRIES_AT_ONCE = 25;
const USUAL = workflowSchema.parse({ name: 'Usual', triggers: [], steps: [] });

/** What the workflow does not say is null. */
export interface Entry {
  id: string;
  name: string;
  version: string;
  published: boolean;
  purpose: string | null;
  owner: string | null;
  deputy: string | null;
  costOfFailure: string | null;
  systems: string[];
  credentials: string[];
  expectedFrequency: string | null;
  monitored: boolean;
  deadLetterReviewer: string | null;
  deadLetterReviewEvery: string;
  whenDown: string | null;
  personalData: string | null;
  retention: string;
  lastReview: string | null;
  reviewedBy: string | null;
  reviewedVersion: string | null;
  reviewNote: string | null;
  findings: Finding[];
}

export async function entriesFor(workplace: Workplace, rows: WorkflowRow[]): Promise<Entry[]> {
  const facts = await loadFacts(workplace);
  const entries: Entry[] = [];
  for (const batch of inBatches(rows, ENTRIES_AT_ONCE)) {
    const versions = new Map<string, Version>();
    for await (const version of readVersions(workplace.queries, batch.map(versionInForce)))
      versions.set(version.workflowId, version);
    const reviews = await lastReviews(
      workplace.queries,
      batch.map(({ id }) => id),
    );
    for (const row of batch)
      entries.push(await entryFor(workplace, row, versions.get(row.id) as Version, reviews.get(row.id), facts));
    // A long register must not hold up events.
    await nextTurn();
  }
  return entries;
}

/** Records that someone has gone through the entry, for the version that it shows. */
export async function recordReview(
  { queries }: Workplace,
  id: string,
  { by, note }: Pick<Review, 'by' | 'note'>,
): Promise<Review> {
  const review = { version: versionInForce(await requireWorkflow(queries, id)), at: Date.now(), by, note };
  await saveReview(queries, id, review);
  return review;
}

async function entryFor(
  { catalog }: Workplace,
  row: WorkflowRow,
  { id: version, workflow }: Version,
  review: Review | undefined,
  facts: Facts,
): Promise<Entry> {
  await catalog.load(typesIn(workflow));
  const published = row.publishedVersion !== null;
  const errors = published ? [] : checkWorkflow(workflow as Json, catalog).filter(({ level }) => level === 'error');
  // The steps of a draft with mistakes cannot be read, but who answers for it can.
  const readable = errors.length > 0 ? { ...workflow, triggers: [], steps: [] } : workflow;
  return {
    id: row.id,
    name: workflow.name,
    version,
    published,
    purpose: workflow.description ?? null,
    owner: workflow.owner ?? null,
    deputy: workflow.deputy ?? null,
    costOfFailure: workflow.costOfFailure?.toString() ?? null,
    ...reachOf(readable, catalog, facts),
    expectedFrequency: frequencyOf(readable),
    monitored: facts.isMonitored(workflow),
    deadLetterReviewer: workflow.deadLetters?.reviewer ?? workflow.owner ?? null,
    deadLetterReviewEvery: workflow.deadLetters?.reviewEvery ?? `${USUAL.deadLetters.reviewEvery / DAY}d`,
    whenDown: workflow.whenDown ?? null,
    personalData: workflow.personalData === undefined ? null : listOf(workflow.personalData).join(', ') || 'none',
    retention: workflow.settings?.retention ?? `${USUAL.settings.retention / DAY}d`,
    lastReview: review ? new Date(review.at).toISOString() : null,
    reviewedBy: review?.by ?? null,
    reviewedVersion: review?.version ?? null,
    reviewNote: review?.note ?? null,
    findings: [...errors, ...reviewWorkflow(readable, catalog, facts)],
  };
}

/** What `expect` says or, failing that, the times of the schedules. */
function frequencyOf({ expect, triggers, settings }: Workflow): string | null {
  if (expect) return `every ${expect.every}`;
  const times = triggers
    .filter(({ type, disabled }) => type === 'schedule' && !disabled)
    .flatMap((trigger) =>
      [trigger, ...(listOf(trigger.also) as Record<string, unknown>[])].map(({ cron, every, onlyEvery }) => {
        if (!cron) return `every ${every}`;
        const zone = trigger.timezone ?? settings?.timezone ?? 'UTC';
        return `cron ${cron} (${zone})${onlyEvery ? `, every ${onlyEvery}` : ''}`;
      }),
    );
  return times.join('; ') || null;
}
