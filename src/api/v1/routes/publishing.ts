import { z } from 'zod';
import type { Version } from '../../../engine/plan.ts';
import {
  claimsOf,
  publishWorkflow,
  rollBackWorkflow,
  unpublishWorkflow,
} from '../../../operations/workflows/versions.ts';
import { setupTasks } from '../../../workflow/setup.ts';
import { byId, nothing, problem } from '../fields.ts';
import { type Context, defineRoute } from '../route.ts';
import { publicUrlOf } from '../visit.ts';

const published = z.object({
  version: z.string(),
  addresses: z.array(z.string()).describe('Where its triggers are called.'),
  setup: z.array(problem).describe('What a person must do at other services before events can come.'),
});

function described({ id, workflow }: Version, context: Context): z.input<typeof published> {
  const paths = claimsOf(workflow, context.installation.catalog).flatMap(
    ({ claim }) => /^\w+ (\/.*)/.exec(claim)?.[1] ?? [],
  );
  const addresses = [...new Set(paths)].map((path) => (publicUrlOf(context) ?? '') + path);
  return { version: id, addresses, setup: setupTasks(workflow, context.installation.catalog, publicUrlOf(context)) };
}

export const publishingRoutes = [
  defineRoute({
    endpoint: 'POST /workflows/:id/publish',
    summary: 'Serve a version of a workflow; executions under way stay on theirs',
    permission: 'workflows:publish',
    input: byId.extend({
      version: z
        .string()
        .optional()
        .describe('Name the one that was looked at. Default: the newest, whoever saved it.'),
    }),
    output: published,
    audit: {
      action: 'workflow.publish',
      about: ({ id }, done) => ({ subject: id, details: { version: done?.version } }),
    },
    handle: async ({ id, version }, context) =>
      described(await publishWorkflow(context.installation, id, { version, by: context.caller.name }), context),
  }),

  defineRoute({
    endpoint: 'POST /workflows/:id/roll-back',
    summary: 'Serve the version that was published before this one; the newest stays, as a draft',
    permission: 'workflows:publish',
    input: byId,
    output: published,
    audit: {
      action: 'workflow.roll-back',
      about: ({ id }, done) => ({ subject: id, details: { version: done?.version } }),
    },
    handle: async ({ id }, context) =>
      described(await rollBackWorkflow(context.installation, id, context.caller.name), context),
  }),

  defineRoute({
    endpoint: 'POST /workflows/:id/unpublish',
    summary: "Stop a workflow's triggers; executions under way go on",
    permission: 'workflows:publish',
    input: byId,
    output: nothing,
    audit: { action: 'workflow.unpublish', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, { installation }) {
      await unpublishWorkflow(installation, id);
      return {};
    },
  }),
];
