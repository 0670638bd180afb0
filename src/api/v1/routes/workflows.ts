// Reading workflows.

import { z } from 'zod';
import { STATUSES } from '../../../engine/store.ts';
import { reviewDraft } from '../../../operations/workflows/drafts.ts';
import { matching, type WorkflowStatus, withStatus } from '../../../operations/workflows/status.ts';
import { requireVersion, requireWorkflow } from '../../../operations/workflows/versions.ts';
import { attachmentOf } from '../../../steps/respond/reply.ts';
import { listVersions, listWorkflows, type WorkflowRow } from '../../../store/workflows.ts';
import { type Difference, differenceOf } from '../../../workflow/difference.ts';
import { outlineOf } from '../../../workflow/outline.ts';
import { toYaml } from '../../../workflow/yaml.ts';
import { definition, finding, nothing, objectOf, outline, time } from '../fields.ts';
import { byName, inOrder, numberPaging, pageIn, pageOf, pageSchema, paging } from '../paging.ts';
import { type Context, defineRoute } from '../route.ts';
import { healthFor, triggerHealthSchema } from './triggers.ts';

const id = z.string();
const version = z.string().describe('Such as `orders@3`, or `latest`, or `published`.');

const status = z.object({
  id,
  name: z.string(),
  description: z.string().optional(),
  owner: z.string().optional(),
  deputy: z.string().optional(),
  latestVersion: z.string().describe('It is a draft when it is not the published one. A save names it as `basedOn`.'),
  publishedVersion: z.string().nullable(),
  updatedAt: time,
  triggers: z.array(triggerHealthSchema).describe('Those that are published, the worst first.'),
  monitored: z.boolean().describe('An alert about it would reach someone through a channel that works.'),
  deadLetters: z.int(),
  underWay: z.int().describe('Executions that are queued, running or waiting.'),
  lastStartedAt: time.optional(),
  recent: z.array(z.enum(STATUSES)).describe('Of its last 20 executions, the newest first.'),
});

async function statusesFor({ installation, caller }: Context, rows: WorkflowRow[]): Promise<WorkflowStatus[]> {
  return (await withStatus(installation, rows)).map((row) => ({ ...row, triggers: healthFor(caller, row.triggers) }));
}

export const workflowRoutes = [
  defineRoute({
    endpoint: 'GET /workflows',
    summary: 'List workflows by name, with how each is doing',
    permission: 'status:read',
    input: z.strictObject({
      name: z.string().toLowerCase().default('').describe('A part of the name.'),
      search: z.string().trim().toLowerCase().optional().describe('A part of the name or of the owner.'),
      published: z.boolean().optional(),
      ...paging,
    }),
    output: pageSchema(status),
    audit: false,
    async handle({ name, search, published, ...page }, context) {
      const { queries } = context.installation;
      const rows = (await listWorkflows(queries)).filter(
        (row) =>
          row.name.toLowerCase().includes(name) && (published === undefined || published === !!row.publishedVersion),
      );
      const chosen = search ? await matching(queries, rows, search) : rows;
      const { data, nextCursor } = pageIn(chosen, page, byName);
      return { data: await statusesFor(context, data), nextCursor };
    },
  }),

  defineRoute({
    endpoint: 'GET /workflow-names',
    summary: 'Give the id and the name of every workflow at once',
    permission: 'status:read',
    input: nothing,
    output: z.object({ workflows: z.array(status.pick({ id: true, name: true })) }),
    audit: false,
    handle: async (_input, { installation }) => ({
      workflows: inOrder(await listWorkflows(installation.queries), byName),
    }),
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id',
    summary: 'Show a workflow: how it is doing, and its newest version',
    permission: 'status:read',
    input: z.strictObject({ id }),
    output: status.extend({
      graph: outline,
      workflow: definition.optional().describe('Only with workflows:read.'),
      findings: z.array(finding).optional().describe('Only with workflows:read.'),
    }),
    audit: false,
    async handle({ id }, context) {
      const { installation, caller } = context;
      const { queries, catalog } = installation;
      const row = await requireWorkflow(queries, id);
      const { workflow } = await requireVersion(queries, id, row.latestVersion);
      const [standing] = await statusesFor(context, [row]);
      return {
        ...(standing as WorkflowStatus),
        graph: await outlineOf(workflow, catalog),
        ...(caller.permissions.has('workflows:read') && {
          workflow,
          findings: await reviewDraft(installation, workflow, caller.name),
        }),
      };
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/versions',
    summary: "List a workflow's versions, the newest first",
    permission: 'status:read',
    input: z.strictObject({
      id,
      published: z.boolean().optional().describe('Only those that were ever published.'),
      ...numberPaging,
    }),
    output: pageSchema(
      z.object({
        id,
        number: z.int(),
        createdAt: time,
        createdBy: z.string(),
        publishedAt: time.optional().describe('When it was last published.'),
        runsAs: z.string().describe('Whose rights to credentials it has.'),
      }),
    ),
    audit: false,
    async handle({ id, published, cursor: before, limit }, { installation: { queries } }) {
      await requireWorkflow(queries, id);
      return pageOf(
        await listVersions(queries, id, { published, before, limit: limit + 1 }),
        limit,
        ({ number }) => number,
      );
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/versions/:version',
    summary: 'Give one version of a workflow',
    permission: 'workflows:read',
    input: z.strictObject({ id, version }),
    output: z.object({ id, workflow: definition }),
    audit: false,
    handle: ({ id, version }, { installation }) => requireVersion(installation.queries, id, version),
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/difference',
    summary: 'Say what changed from one version to another, step by step',
    permission: 'workflows:read',
    input: z.strictObject({ id, from: version.default('published'), to: version.default('latest') }),
    output: objectOf<Difference>(),
    audit: false,
    async handle({ id, from, to }, { installation: { queries, catalog } }) {
      const [before, after] = [await requireVersion(queries, id, from), await requireVersion(queries, id, to)];
      return differenceOf(before.workflow, after.workflow, catalog);
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/export',
    summary: 'Give one version of a workflow as a YAML file',
    permission: 'workflows:read',
    input: z.strictObject({ id, version: version.default('latest') }),
    output: 'application/yaml',
    audit: false,
    handle: async ({ id, version }, { installation }) => ({
      status: 200,
      body: await toYaml((await requireVersion(installation.queries, id, version)).workflow),
      headers: { 'content-type': 'application/yaml', 'content-disposition': attachmentOf({ fileName: `${id}.yaml` }) },
    }),
  }),
];
