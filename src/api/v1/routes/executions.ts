// The record. Whoever lacks `data:read` gets the same routes' outline, and none of their data.

import { z } from 'zod';
import { type Caller, requireAllowed } from '../../../access/caller.ts';
import type { Entry } from '../../../engine/journal.ts';
import { STATUSES, type WaitReason } from '../../../engine/store.ts';
import { graphOfExecution } from '../../../operations/executions/graph.ts';
import { openExecution } from '../../../operations/executions/opened.ts';
import { momentsOf, stepTotalsOf } from '../../../operations/executions/parts.ts';
import { type Progress, progressOf } from '../../../operations/executions/progress.ts';
import { searchExecutions } from '../../../operations/executions/search.ts';
import { doubtsOf, type ExecutionSummary, summarize, withoutData } from '../../../operations/executions/summary.ts';
import { jsonValue } from '../../../workflow/fields.ts';
import { limits } from '../../../workflow/limits.ts';
import { byId, failure, givenTime, isoTime, objectOf, outline, time } from '../fields.ts';
import { numberPaging, pageOf, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const execution = z.object({
  id: z.string(),
  workflowId: z.string(),
  version: z.string(),
  trigger: z.string(),
  status: z.enum(STATUSES),
  deadLetter: z.boolean(),
  startedAt: isoTime,
  endedAt: isoTime.optional(),
  waitingFor: (z.string() as z.ZodType<WaitReason>).optional(),
  dueAt: isoTime.optional(),
  parentId: z.string().optional(),
  error: failure.optional(),
});

const doubt = z.object({
  action: z.string(),
  step: z.string(),
  item: z.int(),
  sentAt: isoTime.optional(),
  key: z.string().optional(),
  request: jsonValue.optional(),
});

const moment = z.object({
  index: z.int(),
  at: time,
  type: z.string() as z.ZodType<Entry['type']>,
  step: z.string().optional(),
  run: z.int().optional(),
  item: z.int().optional(),
  action: z.string().optional(),
  startedAt: time.optional(),
  outcome: z.string().optional(),
  retryAt: time.optional().describe('When the wait for the next attempt ends.'),
  executionId: z.string().optional().describe('A sub-workflow.'),
  status: z.enum(STATUSES).optional(),
  by: z.string().optional(),
  key: z.string().optional().describe('Only with data:read.'),
  screenshot: z
    .string()
    .optional()
    .describe('The blob that shows the page at which a browser step failed. Only with data:read.'),
  entry: objectOf<Entry>().optional().describe('The whole entry, but for items. Only with data:read.'),
});

const seesData = ({ permissions }: Caller): boolean => permissions.has('data:read');

function summaryFor(caller: Caller, summary: ExecutionSummary): ExecutionSummary {
  return seesData(caller) ? summary : withoutData(summary);
}

export const executionRoutes = [
  defineRoute({
    endpoint: 'GET /executions',
    summary: 'List executions, the newest first',
    permission: 'status:read',
    input: z.strictObject({
      status: z.enum(STATUSES).optional(),
      workflowId: z.string().optional(),
      deadLetters: z.boolean().optional(),
      cause: z.string().optional().describe('The dead letters of this group.'),
      search: z
        .string()
        .max(limits.searchLength)
        .optional()
        .describe('A value in the event, or a label. Needs data:read.'),
      ids: z.array(z.string()).optional(),
      from: givenTime.optional().describe('Those that started at or after this time.'),
      to: givenTime.optional().describe('Those that started before this time.'),
      ...paging,
    }),
    output: pageSchema(execution),
    // A failure's message can quote data.
    audit: {
      action: 'execution.list',
      about: ({ search }, page) => (search || page?.data.some(({ error }) => error) ? {} : []),
    },
    async handle({ cursor: before, limit, ...filter }, { installation, caller }) {
      // Whether a value is found is itself data.
      if (filter.search) requireAllowed(caller, 'data:read');
      const rows = await searchExecutions(installation, { ...filter, before, limit: limit + 1 });
      return pageOf(
        rows.map((row) => summaryFor(caller, summarize(row))),
        limit,
        ({ id }) => id,
      );
    },
  }),

  defineRoute({
    endpoint: 'GET /executions/:id',
    summary: 'Show an execution on its graph: what each step did, and what is in doubt',
    permission: 'status:read',
    input: byId,
    output: execution.extend({
      workflowName: z.string(),
      mode: z.enum(['production', 'test']),
      graph: outline,
      steps: z.array(
        z.object({
          step: z.string(),
          runs: z.int().describe('How many have finished.'),
          unfinished: z.boolean().describe('A further run is under way, or the execution stopped in it.'),
          items: z.array(z.int()).describe('How many it put out, by output.'),
          ms: z.number(),
        }),
      ),
      progress: z.array(objectOf<Progress>()).describe("Where each item's action stands, in each step's last run."),
      doubts: z.array(doubt).describe('The key and the request are given only with data:read.'),
    }),
    audit: { action: 'execution.view', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, { installation, caller }) {
      const opened = await openExecution(installation, id);
      const { workflow } = opened.plan.version;
      return {
        ...summaryFor(caller, summarize(opened.row)),
        workflowName: workflow.name,
        mode: opened.history.start.mode,
        graph: await graphOfExecution(opened, installation.catalog),
        steps: stepTotalsOf(opened),
        progress: [...new Map(progressOf(opened.history, opened.walk).map((each) => [each.step, each])).values()],
        doubts: doubtsOf(opened).map(({ key, request, ...facts }) =>
          seesData(caller) ? { ...facts, ...opened.shown({ key, request }) } : facts,
        ),
      };
    },
  }),

  defineRoute({
    endpoint: 'GET /executions/:id/timeline',
    summary: 'List every run, attempt, wait and decision of an execution, in order',
    permission: 'status:read',
    input: z.strictObject({ id: z.string(), step: z.string().optional(), ...numberPaging }),
    output: pageSchema(moment),
    audit: { action: 'execution.view', about: ({ id }) => ({ subject: id }) },
    async handle({ id, step, cursor = -1, limit }, { installation, caller }) {
      const choice = { from: cursor + 1, count: limit + 1, step, withData: seesData(caller) };
      return pageOf(momentsOf(await openExecution(installation, id), choice), limit, ({ index }) => index);
    },
  }),
];
