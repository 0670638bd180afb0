// n8n's public API for executions. A retry is a replay, so it keeps its id and does nothing twice.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { requireAllowed } from '../../../access/caller.ts';
import { cancel } from '../../../engine/interventions.ts';
import { type ExecutionRow, STATUSES, type Status } from '../../../engine/store.ts';
import { replayExecution } from '../../../operations/executions/dead-letters.ts';
import { openExecution } from '../../../operations/executions/opened.ts';
import { requireExecution } from '../../../operations/executions/summary.ts';
import { listExecutions } from '../../../store/record.ts';
import { addTo } from '../../../workflow/collections.ts';
import { limits } from '../../../workflow/limits.ts';
import { byId, objectOf, time } from '../fields.ts';
import { pageOf, pageSchema, paging } from '../paging.ts';
import { type Context, defineRoute, type Route } from '../route.ts';
import { lacking } from './fields.ts';

const N8N_STATUSES = ['new', 'running', 'waiting', 'success', 'error', 'canceled', 'crashed', 'unknown'] as const;

/** A doubt is an error here, so that a script that watches for errors hears of it. */
const N8N_STATUS: Record<Status, (typeof N8N_STATUSES)[number]> = {
  queued: 'new',
  running: 'running',
  waiting: 'waiting',
  succeeded: 'success',
  failed: 'error',
  'in-doubt': 'error',
  canceled: 'canceled',
};
const LOOK_EVERY_MS = 100;

const includeData = z.boolean().default(false);

const execution = z.object({
  id: z.string(),
  workflowId: z.string(),
  status: z.enum(N8N_STATUSES),
  finished: z.boolean(),
  mode: z.string(),
  retryOf: z.string().nullable().default(null),
  retrySuccessId: z.null().default(null),
  startedAt: time,
  stoppedAt: time.nullable(),
  waitTill: time.nullable(),
  data: objectOf<object>().optional(),
});

async function described(row: ExecutionRow, context: Context, withData = false): Promise<z.input<typeof execution>> {
  const { id, workflowId, status, startedAt, endedAt = null, dueAt = null } = row;
  const { triggers } = (await context.installation.ports.library.version(row.versionId)).version.workflow;
  const type = triggers.find(({ name }) => name === row.trigger)?.type;
  return {
    id,
    workflowId,
    status: N8N_STATUS[status],
    finished: status === 'succeeded',
    mode: row.parentId ? 'integrated' : type === 'webhook' || type === 'manual' ? type : 'trigger',
    startedAt,
    stoppedAt: endedAt,
    waitTill: status === 'waiting' ? dueAt : null,
    data: withData ? await dataOf(id, context) : undefined,
  };
}

async function dataOf(id: string, { installation, caller }: Context): Promise<object> {
  requireAllowed(caller, 'data:read');
  const { row, walk, history, shown } = await openExecution(installation, id);
  const runData = new Map<string, object[]>();
  for (const [position, { step, outputs }] of walk.finished.entries()) {
    const { at = row.startedAt, startedAt = at } = history.steps[position - 1] ?? {};
    const main = outputs.map(({ items }) => items.map(({ json }) => ({ json })));
    addTo(runData, step, {
      startTime: startedAt,
      executionTime: at - startedAt,
      executionStatus: 'success',
      data: { main },
    });
  }
  const { failure } = row;
  const error = failure && { message: failure.message, node: { name: failure.step } };
  return shown({
    resultData: { runData: Object.fromEntries(runData), lastNodeExecuted: failure?.step ?? walk.last.step, error },
  });
}

export const n8nExecutionRoutes: Route[] = [
  defineRoute({
    endpoint: 'GET /executions',
    summary: 'List executions, the newest first',
    permission: 'status:read',
    input: z.strictObject({
      status: z.enum(N8N_STATUSES).optional(),
      workflowId: z.string().optional(),
      projectId: lacking('projects'),
      includeData,
      ...paging,
    }),
    output: pageSchema(execution),
    audit: {
      action: 'execution.view-data',
      about: (_input, page) => page?.data.flatMap(({ id, data }) => (data ? { subject: id } : [])) ?? [],
    },
    async handle({ status: wanted, workflowId, includeData, cursor: before, limit }, context) {
      const statuses = wanted ? STATUSES.filter((status) => N8N_STATUS[status] === wanted) : [undefined];
      const lists = statuses.map((status) =>
        listExecutions(context.installation.queries, { status, workflowId, before, limit: limit + 1 }),
      );
      const rows = (await Promise.all(lists)).flat().sort((a, b) => (a.id < b.id ? 1 : -1));
      const page = pageOf(rows, limit, ({ id }) => id);
      const data = [];
      for (const row of page.data) data.push(await described(row, context, includeData));
      return { ...page, data };
    },
  }),

  defineRoute({
    endpoint: 'GET /executions/:id',
    summary: 'Show an execution',
    permission: 'status:read',
    input: byId.extend({ includeData }),
    output: execution,
    audit: { action: 'execution.view-data', about: ({ id, includeData }) => (includeData ? { subject: id } : []) },
    handle: async ({ id, includeData }, context) =>
      described(await requireExecution(context.installation.ports, id), context, includeData),
  }),

  defineRoute({
    endpoint: 'POST /executions/:id/retry',
    summary: 'Replay an execution, and answer when it ends or waits',
    permission: 'executions:operate',
    input: byId.extend({ loadWorkflow: z.boolean().optional() }),
    output: execution,
    audit: {
      action: 'execution.replay',
      about: ({ id, loadWorkflow }) => ({ subject: id, details: { newest: loadWorkflow } }),
    },
    async handle({ id, loadWorkflow }, context) {
      await replayExecution(context.installation, id, { by: context.caller.name, newest: loadWorkflow });
      for (const until = Date.now() + limits.callerWaitMs; ; await sleep(LOOK_EVERY_MS)) {
        const row = await requireExecution(context.installation.ports, id);
        if ((row.status !== 'queued' && row.status !== 'running') || Date.now() > until)
          return { ...(await described(row, context)), mode: 'retry', retryOf: id };
      }
    },
  }),

  defineRoute({
    endpoint: 'POST /executions/:id/stop',
    summary: 'Cancel an execution',
    permission: 'executions:operate',
    input: byId,
    output: execution,
    audit: { action: 'execution.cancel', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, context) {
      await cancel(context.installation.ports, id, context.caller.name);
      return described(await requireExecution(context.installation.ports, id), context);
    },
  }),
];
