import { Readable } from 'node:stream';
import { z } from 'zod';
import { type Entry, entriesFor, recordReview } from '../../../operations/workflows/register.ts';
import { requireWorkflow } from '../../../operations/workflows/versions.ts';
import type { Queries } from '../../../store/database.ts';
import { listWorkflows, type WorkflowRow } from '../../../store/workflows.ts';
import { limits } from '../../../workflow/limits.ts';
import { shortened } from '../../../workflow/text.ts';
import { finding, isoTime, time } from '../fields.ts';
import { byName, pageIn, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const stated = z.string().nullable();

/** In the order of the columns. */
const entry = z.object({
  id: z.string(),
  name: z.string(),
  version: z.string().describe('The one that the entry describes: the published one, or else the newest.'),
  published: z.boolean(),
  purpose: stated,
  owner: stated,
  deputy: stated,
  costOfFailure: stated,
  systems: z.array(z.string()),
  credentials: z.array(z.string()),
  expectedFrequency: stated,
  monitored: z.boolean().describe('Whether an alert about it would reach anyone.'),
  deadLetterReviewer: stated,
  deadLetterReviewEvery: z.string(),
  whenDown: stated,
  personalData: stated,
  retention: z.string(),
  lastReview: isoTime.nullable(),
  reviewedBy: stated,
  reviewedVersion: stated.describe('When it is not `version`, the workflow has changed since.'),
  reviewNote: stated,
  findings: z.array(finding),
});

const workflow = z.string().optional().describe('Only the workflow with this id.');

async function rowsFor(queries: Queries, id: string | undefined): Promise<WorkflowRow[]> {
  return id === undefined ? listWorkflows(queries) : [await requireWorkflow(queries, id)];
}

/** A spreadsheet's cell holds 32,767 characters, and what is over would spill into the next row. */
function cellOf(value: Entry[keyof Entry]): string | boolean | null {
  if (value === null || typeof value === 'boolean') return value;
  const text = [value]
    .flat()
    .map((each) => (typeof each === 'string' ? each : each.code + (each.step ? ` (${each.step})` : '')))
    .join('; ');
  return shortened(text, 32_000);
}

export const registerRoutes = [
  defineRoute({
    endpoint: 'GET /register',
    summary: 'List the register: who answers for each workflow, what it touches, and what the review finds',
    permission: 'workflows:read',
    input: z.strictObject({ workflow, ...paging }),
    output: pageSchema(entry),
    audit: false,
    async handle({ workflow, ...page }, { installation }) {
      const rows = await rowsFor(installation.queries, workflow);
      const { data, nextCursor } = pageIn(rows, page, byName);
      return { data: await entriesFor(installation, data), nextCursor };
    },
  }),

  defineRoute({
    endpoint: 'GET /register/export',
    summary: 'Give the register as a CSV file for a spreadsheet',
    permission: 'workflows:read',
    input: z.strictObject({ workflow, delimiter: z.enum([',', ';']).default(',') }),
    output: 'text/csv',
    audit: false,
    async handle({ workflow, delimiter }, { installation }) {
      const { writeCsv } = await import('../../../steps/files/csv.ts');
      const columns = entry.keyof().options;
      const entries = await entriesFor(installation, await rowsFor(installation.queries, workflow));
      const rows = [columns, ...entries.map((each) => columns.map((column) => cellOf(each[column])))];
      return {
        status: 200,
        body: Readable.from(writeCsv(rows, { delimiter, byteOrderMark: true, finalLineBreak: true })),
        headers: {
          'content-type': 'text/csv; charset=utf-8',
          'content-disposition': 'attachment; filename="register.csv"',
        },
      };
    },
  }),

  defineRoute({
    endpoint: 'POST /register/:id/review',
    summary: "Record that a workflow's entry has been gone through, and is right",
    permission: 'workflows:write',
    input: z.strictObject({ id: z.string(), note: z.string().trim().max(limits.noteLength).optional() }),
    output: z.object({ version: z.string(), at: time, by: z.string() }),
    audit: {
      action: 'workflow.review',
      about: ({ id, note }, done) => ({ subject: id, details: { version: done?.version, note } }),
    },
    handle: ({ id, note }, { installation, caller }) =>
      recordReview(installation, id, { by: caller.name, note: note || null }),
  }),
];
