// n8n's public API for workflows, as far as scripts need it. A workflow comes back in Masar's format, under `workflow`.

import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { requireAllowed } from '../../../access/caller.ts';
import { createWorkflow, requireDraft } from '../../../operations/workflows/drafts.ts';
import { requireValid } from '../../../operations/workflows/validity.ts';
import {
  deleteWorkflow,
  publishWorkflow,
  requireWorkflow,
  saveWorkflow,
  unpublishWorkflow,
} from '../../../operations/workflows/versions.ts';
import { firstSavedAt, listWorkflows, readVersion } from '../../../store/workflows.ts';
import type { Workflow } from '../../../workflow/definition.ts';
import { limits } from '../../../workflow/limits.ts';
import { byId, definition, time } from '../fields.ts';
import { pageIn, pageSchema, paging } from '../paging.ts';
import { type Context, defineRoute, type Route } from '../route.ts';
import { lacking } from './fields.ts';

const excludePinnedData = z.boolean().optional();
const nodes = z.array(z.unknown());
const sent = z.looseObject({
  name: z.string(),
  nodes,
  connections: z.unknown().optional(),
  settings: z.unknown().optional(),
});

const workflow = z.object({
  id: z.string(),
  name: z.string(),
  active: z.boolean(),
  isArchived: z.boolean().default(false),
  createdAt: time,
  updatedAt: time,
  versionId: z.string(),
  activeVersionId: z.string().nullable(),
  tags: z.array(z.never()).default([]),
  workflow: definition.optional(),
});

/** A script that has just sent the nodes may read them back. */
const echoed = workflow.extend(sent.shape);

async function described(
  id: string,
  { installation: { queries }, caller }: Context,
): Promise<z.input<typeof workflow>> {
  const { name, updatedAt, latestVersion, publishedVersion } = await requireWorkflow(queries, id);
  return {
    id,
    name,
    active: publishedVersion !== null,
    createdAt: await firstSavedAt(queries, id),
    updatedAt,
    versionId: latestVersion,
    activeVersionId: publishedVersion,
    workflow: caller.permissions.has('workflows:read')
      ? (await readVersion(queries, latestVersion)).workflow
      : undefined,
  };
}

async function translated(document: object, id: string, { installation }: Context): Promise<Workflow> {
  const native = await requireDraft(installation, { workflow: { ...document, id } });
  await requireValid(native, installation.catalog);
  return native;
}

const activating = (verb: string): Route =>
  defineRoute({
    endpoint: `POST /workflows/:id/${verb}`,
    summary: 'Publish a workflow',
    permission: 'workflows:publish',
    input: byId.extend({
      versionId: z.string().optional(),
      name: z.string().optional(),
      description: z.string().optional(),
    }),
    output: workflow,
    audit: {
      action: 'workflow.publish',
      about: ({ id }, done) => ({ subject: id, details: { version: done?.activeVersionId } }),
    },
    async handle({ id, versionId }, context) {
      await publishWorkflow(context.installation, id, { version: versionId || undefined, by: context.caller.name });
      return described(id, context);
    },
  });

const deactivating = (verb: string): Route =>
  defineRoute({
    endpoint: `POST /workflows/:id/${verb}`,
    summary: 'Unpublish a workflow',
    permission: 'workflows:publish',
    input: byId,
    output: workflow,
    audit: { action: 'workflow.unpublish', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, context) {
      await unpublishWorkflow(context.installation, id);
      return described(id, context);
    },
  });

export const n8nWorkflowRoutes: Route[] = [
  ...['activate', 'publish'].map(activating),
  ...['deactivate', 'unpublish'].map(deactivating),

  defineRoute({
    endpoint: 'GET /workflows',
    summary: 'List workflows',
    permission: 'status:read',
    input: z.strictObject({
      active: z.boolean().optional(),
      name: z.string().default(''),
      tags: lacking('tags'),
      projectId: lacking('projects'),
      excludePinnedData,
      ...paging,
    }),
    output: pageSchema(workflow),
    audit: false,
    async handle({ active, name, ...page }, context) {
      const chosen = (await listWorkflows(context.installation.queries)).filter(
        (row) =>
          row.name.toLowerCase().includes(name.toLowerCase()) &&
          (active === undefined || active === !!row.publishedVersion),
      );
      const { data, nextCursor } = pageIn(chosen, page, ({ id }) => id);
      return { data: await Promise.all(data.map(({ id }) => described(id, context))), nextCursor };
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id',
    summary: 'Show a workflow',
    permission: 'status:read',
    input: byId.extend({ excludePinnedData }),
    output: workflow,
    audit: false,
    handle: ({ id }, context) => described(id, context),
  }),

  defineRoute({
    endpoint: 'POST /workflows',
    summary: 'Make a workflow, always with a new id',
    permission: 'workflows:write',
    input: sent,
    output: echoed,
    maxBody: limits.workflowFileBytes,
    audit: {
      action: 'workflow.create',
      about: (_input, made) => ({ subject: made?.id, details: { version: made?.versionId } }),
    },
    async handle(document, context) {
      const id = randomBytes(8).toString('hex');
      await createWorkflow(context.installation, await translated(document, id, context), context.caller.name);
      return { ...document, tags: [], ...(await described(id, context)) };
    },
  }),

  defineRoute({
    endpoint: 'PUT /workflows/:id',
    summary: 'Replace a workflow; one that is published is published again',
    permission: 'workflows:write',
    input: sent.extend(byId.shape),
    output: echoed,
    maxBody: limits.workflowFileBytes,
    audit: {
      action: 'workflow.save',
      about: ({ id }, made) => ({ subject: id, details: { version: made?.versionId, published: made?.active } }),
    },
    async handle(document, context) {
      const { installation, caller } = context;
      const { id, publishedVersion } = await requireWorkflow(installation.queries, document.id);
      if (publishedVersion) requireAllowed(caller, 'workflows:publish');
      await saveWorkflow(installation, await translated(document, id, context), {
        by: caller.name,
        publish: !!publishedVersion,
      });
      return { ...document, tags: [], ...(await described(id, context)) };
    },
  }),

  defineRoute({
    endpoint: 'DELETE /workflows/:id',
    summary: 'Delete a workflow that is not published',
    permission: 'workflows:write',
    input: byId,
    output: workflow,
    audit: { action: 'workflow.delete', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, context) {
      const before = await described(id, context);
      await deleteWorkflow(context.installation, id);
      return before;
    },
  }),
];
