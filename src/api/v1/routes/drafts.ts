// Writing workflows.

import { z } from 'zod';
import type { Version } from '../../../engine/plan.ts';
import {
  createWorkflow,
  readDraft,
  requireDraft,
  reviewDraft,
  saveDraft,
} from '../../../operations/workflows/drafts.ts';
import { deleteWorkflow } from '../../../operations/workflows/versions.ts';
import { checkNode } from '../../../workflow/check.ts';
import { effectsOf, LOST_REPLY } from '../../../workflow/effect.ts';
import { codeIn } from '../../../workflow/fields.ts';
import { limits } from '../../../workflow/limits.ts';
import { outlineOf } from '../../../workflow/outline.ts';
import { toYaml } from '../../../workflow/yaml.ts';
import { byId, definition, finding, nothing, outline } from '../fields.ts';
import { type Context, defineRoute } from '../route.ts';

export const written = z.strictObject({
  workflow: definition.optional().describe('As `GET /catalog/workflow` describes it, or an n8n export.'),
  text: z.string().optional().describe('Instead: the text of a YAML or JSON file of any known format.'),
});

const findings = z.array(finding).describe('An `error` keeps it from being published.');

export const effect = z.object({
  step: z.string(),
  safety: z.enum(['read', 'repeatable', 'keyed', 'once']),
  systems: z.array(z.string().nullable()).describe('Null is one that only its credential or its data names.'),
  ifReplyLost: codeIn(LOST_REPLY),
});

const saved = z.object({
  id: z.string(),
  version: z.string(),
  workflow: definition.describe('As it was stored: with an owner, and with typed keys moved to credentials.'),
  graph: outline,
  findings,
});

async function described(
  { id, workflowId, workflow }: Version,
  { installation, caller }: Context,
): Promise<z.input<typeof saved>> {
  const graph = await outlineOf(workflow, installation.catalog);
  return {
    id: workflowId,
    version: id,
    workflow,
    graph,
    findings: await reviewDraft(installation, workflow, caller.name),
  };
}

export const draftRoutes = [
  defineRoute({
    endpoint: 'POST /workflows',
    summary: 'Make a workflow, as a draft',
    permission: 'workflows:write',
    input: written,
    output: saved,
    maxBody: limits.workflowFileBytes,
    audit: {
      action: 'workflow.create',
      about: (_input, made) => ({ subject: made?.id, details: { version: made?.version } }),
    },
    async handle(input, context) {
      const { installation, caller } = context;
      return described(
        await createWorkflow(installation, await requireDraft(installation, input), caller.name),
        context,
      );
    },
  }),

  defineRoute({
    endpoint: 'PUT /workflows/:id',
    summary: 'Save a draft, which may have mistakes; refused with `conflict` if someone else has saved meanwhile',
    permission: 'workflows:write',
    input: written.extend({ id: z.string(), basedOn: z.string().describe('The `latestVersion` that was edited.') }),
    output: saved,
    maxBody: limits.workflowFileBytes,
    audit: { action: 'workflow.save', about: ({ id }, made) => ({ subject: id, details: { version: made?.version } }) },
    async handle({ id, basedOn, ...input }, context) {
      const { installation, caller } = context;
      const workflow = await requireDraft(installation, input);
      return described(await saveDraft(installation, workflow, { id, basedOn, by: caller.name }), context);
    },
  }),

  defineRoute({
    endpoint: 'DELETE /workflows/:id',
    summary: 'Delete a workflow that is not published and has nothing open; its record stays',
    permission: 'workflows:write',
    input: byId,
    output: nothing,
    audit: { action: 'workflow.delete', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, { installation }) {
      await deleteWorkflow(installation, id);
      return {};
    },
  }),

  defineRoute({
    endpoint: 'POST /workflows/check',
    summary: 'Check a workflow, and give it as JSON and as YAML; stores nothing',
    permission: 'workflows:read',
    input: written,
    output: z.object({
      workflow: definition
        .optional()
        .describe("Absent, with `yaml` and `graph`, when it lacks a workflow's outer shape."),
      yaml: z.string().optional(),
      graph: outline.optional(),
      effects: z.array(effect).optional().describe('For each step that acts and whose options are right.'),
      findings,
    }),
    maxBody: limits.workflowFileBytes,
    audit: false,
    async handle(input, { installation, caller }) {
      const { workflow, findings } = await readDraft(installation, input);
      if (!workflow) return { findings };
      return {
        workflow,
        yaml: await toYaml(workflow),
        graph: await outlineOf(workflow, installation.catalog),
        effects: effectsOf(
          workflow.steps.filter((step) => checkNode(step, 'step', installation.catalog).length === 0),
          installation.catalog,
        ),
        findings: await reviewDraft(installation, workflow, caller.name, findings),
      };
    },
  }),
];
