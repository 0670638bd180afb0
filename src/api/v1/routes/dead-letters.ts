import { z } from 'zod';
import { reviewDeadLetters } from '../../../operations/executions/dead-letters.ts';
import {
  listReplays,
  type Replay,
  requireReplay,
  startReplay,
  stopReplay,
} from '../../../operations/executions/replays.ts';
import { listGroups, newestIn } from '../../../store/monitoring/dead-letters.ts';
import { causeOf } from '../../../workflow/cause.ts';
import { limits } from '../../../workflow/limits.ts';
import { byId, time } from '../fields.ts';
import { pageIn, pageOf, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const group = z.object({
  workflowId: z.string(),
  cause: z.string().describe('Names the group in `GET /executions` and `POST /replays`.'),
  step: z.string().optional(),
  code: z.string().optional(),
  inDoubt: z.boolean().describe('These are settled, not replayed.'),
  message: z.string().optional().describe('What their messages have in common. Only with data:read.'),
  count: z.int(),
  firstAt: time,
  lastAt: time,
  newestId: z.string().optional(),
});

export const replay = z.object({
  id: z.string(),
  workflowId: z.string().optional(),
  status: z.enum(['running', 'done', 'stopped']),
  note: z.string().optional().describe('Why it stopped, or why the last one was skipped.'),
  by: z.string(),
  startedAt: time,
  endedAt: time.optional(),
  begun: z.boolean().describe('A server has taken it up.'),
  total: z.int(),
  left: z.int().describe('Not begun, or under way.'),
  succeeded: z.int(),
  failed: z.int().describe('They are dead letters again.'),
  waiting: z.int().describe('They went on, and wait for a time, a person or a sub-workflow.'),
  skipped: z.int().describe('Dealt with otherwise meanwhile, or refused.'),
});

export function viewOfReplay(row: Replay): z.input<typeof replay> {
  const { total, succeeded, failed, waiting, skipped } = row;
  return {
    ...row,
    workflowId: row.workflow_id ?? undefined,
    note: row.note ?? undefined,
    by: row.started_by,
    begun: row.due_at > row.started_at,
    startedAt: row.started_at,
    endedAt: row.ended_at ?? undefined,
    left: total - succeeded - failed - waiting - skipped,
  };
}

export const deadLetterRoutes = [
  defineRoute({
    endpoint: 'GET /dead-letters',
    summary: 'List the dead letters in groups of one workflow, step and cause, the oldest trouble first',
    permission: 'status:read',
    input: z.strictObject({ workflowId: z.string().optional(), ...paging }),
    output: pageSchema(group),
    audit: { action: 'execution.list', about: (_input, page) => (page?.data.some(({ message }) => message) ? {} : []) },
    async handle({ workflowId, ...page }, { installation: { queries }, caller }) {
      const { data, nextCursor } = pageIn(
        await listGroups(queries, workflowId),
        page,
        (each) => `${each.firstAt} ${each.workflowId} ${each.cause}`,
      );
      const described = data.map(async (each) => {
        const { id: newestId, failure } = (await newestIn(queries, each)) ?? {};
        const message = failure && caller.permissions.has('data:read') ? causeOf(failure) : undefined;
        return {
          ...each,
          newestId,
          message,
          step: failure?.step,
          code: failure?.code,
          inDoubt: failure?.inDoubt ?? false,
        };
      });
      return { data: await Promise.all(described), nextCursor };
    },
  }),

  defineRoute({
    endpoint: 'POST /workflows/:id/dead-letters/review',
    summary: "Record that you have gone through a workflow's dead letters, which starts the next interval",
    permission: 'executions:operate',
    input: byId,
    output: z.object({ reviewedAt: time }),
    audit: { action: 'dead-letters.review', about: ({ id }) => ({ subject: id }) },
    handle: async ({ id }, { installation, caller }) => ({
      reviewedAt: await reviewDeadLetters(installation, id, caller.name),
    }),
  }),

  defineRoute({
    endpoint: 'POST /replays',
    summary: 'Replay many dead letters in the background, the oldest first and at a gentle pace',
    permission: 'executions:operate',
    input: z.strictObject({
      workflowId: z.string().min(1).optional(),
      cause: z.string().min(1).optional(),
      ids: z.array(z.string()).max(limits.replayedById).optional(),
      status: z.enum(['failed', 'in-doubt']).default('failed'),
      most: z.int().min(1).optional().describe('Only the oldest so many.'),
      newest: z.boolean().optional().describe('On the newest version of the workflow.'),
      rate: z
        .number()
        .min(0.001)
        .max(limits.replayRate)
        .optional()
        .describe('Executions a second. Default: 5, rising to 50 as they succeed.'),
    }),
    output: replay,
    audit: {
      action: 'replay.start',
      about: ({ ids, ...choice }, started) => ({
        subject: started?.id,
        details: { ...choice, named: ids?.length, total: started?.total },
      }),
    },
    handle: async (input, { installation, caller }) =>
      viewOfReplay(await startReplay(installation, { ...input, by: caller.name })),
  }),

  defineRoute({
    endpoint: 'GET /replays',
    summary: 'List the bulk replays of the last 30 days, the newest first',
    permission: 'status:read',
    input: z.strictObject({ running: z.boolean().optional(), ...paging }),
    output: pageSchema(replay),
    audit: false,
    async handle({ running, cursor: before, limit }, { installation }) {
      const rows = await listReplays(installation.queries, { running, before, limit: limit + 1 });
      return pageOf(rows.map(viewOfReplay), limit, ({ id }) => id);
    },
  }),

  defineRoute({
    endpoint: 'GET /replays/:id',
    summary: 'Show how far a bulk replay has come',
    permission: 'status:read',
    input: byId,
    output: replay,
    audit: false,
    handle: async ({ id }, { installation }) => viewOfReplay(await requireReplay(installation.queries, id)),
  }),

  defineRoute({
    endpoint: 'POST /replays/:id/stop',
    summary: 'Stop a bulk replay; those that it has not begun stay dead letters',
    permission: 'executions:operate',
    input: byId,
    output: replay,
    audit: { action: 'replay.stop', about: ({ id }) => ({ subject: id }) },
    handle: async ({ id }, { installation, caller }) =>
      viewOfReplay(await stopReplay(installation, id, `stopped by ${caller.name}`)),
  }),
];
