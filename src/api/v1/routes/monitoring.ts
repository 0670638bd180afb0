import { z } from 'zod';
import { listReplays } from '../../../operations/executions/replays.ts';
import { ALERT_KINDS } from '../../../operations/monitoring/alert.ts';
import { acknowledgeAlert, listAlerts } from '../../../operations/monitoring/alerts.ts';
import { standings, timeSeries } from '../../../operations/monitoring/overview.ts';
import { countDoubts } from '../../../store/monitoring/dead-letters.ts';
import { duration } from '../../../workflow/fields.ts';
import { DAY } from '../../../workflow/time.ts';
import { byId, givenTime, nothing, time } from '../fields.ts';
import { pageIn, pageOf, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';
import { replay, viewOfReplay } from './dead-letters.ts';

const alert = z.object({
  id: z.string(),
  kind: z.enum(ALERT_KINDS),
  subject: z.string().describe('The id of a workflow or a credential, or the name of a channel or a machine.'),
  workflowId: z.string().optional(),
  title: z.string(),
  summary: z.string(),
  openedAt: time,
  clearedAt: time.optional(),
  acknowledged: z.object({ by: z.string(), at: time }).optional(),
  told: z.array(z.object({ person: z.string(), channel: z.string() })),
});

const standing = z.object({
  workflowId: z.string(),
  name: z.string(),
  owner: z.string().optional(),
  deputy: z.string().optional(),
  published: z.boolean(),
  monitored: z.boolean().describe('An alert about it would reach someone through a channel that works.'),
  alerts: z.array(z.enum(ALERT_KINDS)),
  lastStartedAt: time.optional(),
  deadLetters: z.int(),
  reviewer: z.string().optional(),
  reviewedAt: time.optional(),
  reviewedBy: z.string().optional(),
  reviewDueAt: time.optional(),
});

const point = z.object({
  at: time,
  started: z.int(),
  succeeded: z.int(),
  failed: z.int().describe('With those that ended in doubt.'),
  canceled: z.int(),
  failureRate: z.number().nullable(),
  meanMs: z.number().nullable().describe('Of those that succeeded, as is `longestMs`.'),
  longestMs: z.number().nullable(),
});

export const monitoringRoutes = [
  defineRoute({
    endpoint: 'GET /attention',
    summary: 'Say what needs a person now',
    permission: 'status:read',
    input: nothing,
    output: z.object({
      deadLetters: z.int(),
      doubts: z.int().describe('Those of the dead letters that wait to be settled.'),
      workflows: z.array(standing).describe('Those with dead letters or alerts.'),
      alerts: z.array(alert).describe('Those that are open, the newest first.'),
      unmonitored: z.array(z.string()).describe('The ids of the published workflows that no alert would be heard of.'),
      replays: z.array(replay).describe('Those that are running.'),
    }),
    audit: false,
    async handle(_input, { installation }) {
      const { queries } = installation;
      const all = await standings(installation);
      return {
        deadLetters: all.reduce((sum, { deadLetters }) => sum + deadLetters, 0),
        doubts: await countDoubts(queries),
        workflows: all.filter(({ deadLetters, alerts }) => deadLetters > 0 || alerts.length > 0),
        alerts: (await listAlerts(queries)).filter(({ clearedAt }) => !clearedAt),
        unmonitored: all
          .filter(({ published, monitored }) => published && !monitored)
          .map(({ workflowId }) => workflowId),
        replays: (await listReplays(queries, { running: true, limit: 100 })).map(viewOfReplay),
      };
    },
  }),

  defineRoute({
    endpoint: 'GET /monitors',
    summary: 'List the workflows that are published or have dead letters, as the monitors see them',
    permission: 'status:read',
    input: z.strictObject(paging),
    output: pageSchema(standing),
    audit: false,
    handle: async (page, { installation }) =>
      pageIn(await standings(installation), page, ({ workflowId }) => workflowId),
  }),

  defineRoute({
    endpoint: 'GET /statistics',
    summary: 'Give volume, failure rate and duration over time, of one workflow or of all',
    permission: 'status:read',
    input: z.strictObject({
      workflowId: z.string().optional(),
      from: givenTime.optional().describe('Default: a day before `to`.'),
      to: givenTime.optional().describe('Default: now.'),
      step: duration.prefault('1h').describe('Whole hours reach back 92 days, and other multiples of 5m two days.'),
    }),
    output: z.object({ points: z.array(point), total: point }),
    audit: false,
    handle: ({ workflowId, step, from, to = Date.now() }, { installation }) =>
      timeSeries(installation.queries, { workflowId, step, from: from ?? to - DAY, to }),
  }),

  defineRoute({
    endpoint: 'GET /alerts',
    summary: 'List the alerts that are open, the newest first',
    permission: 'status:read',
    input: z.strictObject({
      all: z.boolean().optional().describe('Also those that are over.'),
      subject: z.string().optional().describe('Such as the id of a workflow.'),
      ...paging,
    }),
    output: pageSchema(alert.extend({ details: z.array(z.string()).optional().describe('Only with data:read.') })),
    audit: { action: 'alert.list', about: (_input, page) => (page?.data.some(({ details }) => details) ? {} : []) },
    async handle({ cursor: before, limit, ...filter }, { installation, caller }) {
      const alerts = await listAlerts(installation.queries, { ...filter, before, limit: limit + 1 });
      const shown = caller.permissions.has('data:read')
        ? alerts
        : alerts.map((each) => ({ ...each, details: undefined }));
      return pageOf(shown, limit, ({ id }) => id);
    },
  }),

  defineRoute({
    endpoint: 'POST /alerts/:id/acknowledge',
    summary: 'Say that you are on it, so that the alert does not go to the deputy',
    permission: 'executions:operate',
    input: byId,
    output: alert,
    audit: { action: 'alert.acknowledge', about: ({ id }) => ({ subject: id }) },
    handle: ({ id }, { installation: { queries, ports }, caller }) =>
      acknowledgeAlert(queries, id, caller.name, ports.clock.now()),
  }),
];
