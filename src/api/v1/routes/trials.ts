// Testing a draft.
import { z } from 'zod';
import { requireAllowed } from '../../../access/caller.ts';
import { listPins, pinData, unpinData } from '../../../operations/trials/pins.ts';
import { previewExpression } from '../../../operations/trials/preview.ts';
import { prepareTrial, startTrial, type Trial } from '../../../operations/trials/trial.ts';
import { requireDraft } from '../../../operations/workflows/drafts.ts';
import { Listeners } from '../../../server/listeners.ts';
import { jsonValue } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import { failure, nothing, objectOf } from '../fields.ts';
import { type Context, defineRoute } from '../route.ts';
import { visitOf } from '../visit.ts';
import { effect, written } from './drafts.ts';

const id = z.string();
const step = z.string().min(1);
const index = z.int().min(0);
const state = z.enum(['listening', 'heard', 'ended']);

const trial = written.extend({
  event: objectOf<JsonObject>().optional().describe('For a webhook, its body.'),
  trigger: z.string().optional().describe('Default: one that has data, or the manual trigger, or else the first.'),
  until: z.string().optional().describe('Run only what leads to this step, and the step itself.'),
  reuse: id
    .optional()
    .describe(
      'An execution whose event to take. With `until`, steps that are unchanged since give what they gave there.',
    ),
  pinned: z.boolean().default(false).describe('Steps with pinned data give that, and do not run.'),
});

async function trialOf(input: z.output<typeof trial>, { installation, caller }: Context): Promise<Trial> {
  requireAllowed(caller, 'workflows:write');
  if (input.reuse || input.pinned) requireAllowed(caller, 'data:read');
  return prepareTrial(installation, { ...input, workflow: await requireDraft(installation, input) });
}

const listenersOf = (context: Context): Listeners => Listeners.of(visitOf(context).server);

export const trialRoutes = [
  defineRoute({
    endpoint: 'POST /executions',
    summary: 'Start a test execution of the workflow given, with real actions; what is stored and published stays',
    permission: 'workflows:publish',
    input: trial,
    output: z.object({ id }),
    maxBody: limits.workflowFileBytes,
    audit: { action: 'execution.run', about: (_input, started) => ({ subject: started?.id }) },
    async handle(input, context) {
      const { installation, caller } = context;
      return {
        id: await startTrial(installation, visitOf(context).server.engine, await trialOf(input, context), caller.name),
      };
    },
  }),

  defineRoute({
    endpoint: 'POST /executions/foresee',
    summary: 'Say what `POST /executions` would do with the same input; does nothing',
    permission: 'workflows:publish',
    input: trial,
    output: z.object({
      trigger: z.string(),
      hasEvent: z.boolean().describe('Otherwise it would start from an empty one.'),
      given: z.array(z.string()).describe('The steps that would not run, since their output is known.'),
      actions: z.array(effect.omit({ ifReplyLost: true })).describe('The steps that may really change something.'),
    }),
    maxBody: limits.workflowFileBytes,
    audit: false,
    async handle(input, context) {
      const { event, hasEvent, actions } = await trialOf(input, context);
      return { trigger: event.trigger, hasEvent, given: event.given.map(({ step }) => step), actions };
    },
  }),

  defineRoute({
    endpoint: 'POST /listeners',
    summary: 'Get one test event for a trigger of the workflow given; it is stored as an execution, and no step runs',
    permission: 'workflows:publish',
    input: written.extend({ trigger: step }),
    output: z.object({
      id: id.describe('Also that of the execution, once the event is heard.'),
      state,
      addresses: z.array(z.object({ method: z.string(), url: z.string() })).describe('Open for five minutes.'),
    }),
    maxBody: limits.workflowFileBytes,
    audit: { action: 'execution.listen', about: (_input, listener) => ({ subject: listener?.id }) },
    async handle({ trigger, ...input }, context) {
      const { installation, caller } = context;
      requireAllowed(caller, 'workflows:write');
      const draft = await requireDraft(installation, input);
      const { routes, ...listener } = await listenersOf(context).listen(draft, trigger, caller.name);
      const base = visitOf(context).settings.baseUrl();
      return { ...listener, addresses: routes.map(({ method, path }) => ({ method, url: base + path })) };
    },
  }),

  defineRoute({
    endpoint: 'GET /listeners/:id',
    summary: 'Say whether the test event has come',
    permission: 'workflows:publish',
    input: z.strictObject({ id }),
    output: z.object({ state }),
    audit: false,
    handle: async ({ id }, context) => ({ state: await listenersOf(context).stateOf(id) }),
  }),

  defineRoute({
    endpoint: 'DELETE /listeners/:id',
    summary: 'Stop listening for a test event',
    permission: 'workflows:publish',
    input: z.strictObject({ id }),
    output: nothing,
    audit: { action: 'execution.stop-listening', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, context) {
      await listenersOf(context).end(id);
      return {};
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/pins',
    summary: 'List the sample data that is pinned to steps; `GET /executions/:id/items` gives the items',
    permission: 'workflows:read',
    input: z.strictObject({ id }),
    output: z.object({ pins: z.array(z.object({ step, executionId: id, output: index, items: index })) }),
    audit: false,
    handle: async ({ id }, { installation }) => ({
      pins: (await listPins(installation, id)).map(({ step, execution: { row, history } }) => ({
        step,
        executionId: row.id,
        output: history.start.output ?? 0,
        items: history.start.items.length,
      })),
    }),
  }),

  defineRoute({
    endpoint: 'POST /workflows/:id/pins',
    summary: 'Pin sample data to a step or trigger, for tests only',
    permission: 'workflows:write',
    input: z.strictObject({
      id,
      step,
      source: z.union([
        z.strictObject({ items: z.array(objectOf<JsonObject>()), output: index.optional() }),
        z.strictObject({ executionId: id, step, output: index.optional() }),
      ]),
    }),
    output: nothing,
    audit: { action: 'workflow.pin', about: ({ id, step }) => ({ subject: id, details: { step } }) },
    async handle({ id, ...pin }, context) {
      const { installation, caller } = context;
      requireAllowed(caller, 'data:read');
      await pinData(installation, visitOf(context).server.engine, { ...pin, workflowId: id, by: caller.name });
      return {};
    },
  }),

  defineRoute({
    endpoint: 'DELETE /workflows/:id/pins',
    summary: 'Take the pinned data off a step or trigger',
    permission: 'workflows:write',
    input: z.strictObject({ id, step }),
    output: nothing,
    audit: { action: 'workflow.unpin', about: ({ id, step }) => ({ subject: id, details: { step } }) },
    async handle({ id, step }, { installation }) {
      await unpinData(installation.queries, id, step);
      return {};
    },
  }),

  defineRoute({
    endpoint: 'GET /workflows/:id/preview',
    summary: 'Evaluate text with expressions on pinned data and that of an execution, with secrets masked',
    permission: 'workflows:write',
    input: z.strictObject({
      id,
      text: z.string(),
      executionId: id.optional(),
      after: z
        .strictObject({ step, output: index })
        .optional()
        .describe('What gives the input. Default: one empty item.'),
      item: index.default(0),
    }),
    output: z.object({ value: jsonValue.optional(), error: failure.optional() }),
    audit: { action: 'execution.view-data', about: ({ executionId }) => (executionId ? { subject: executionId } : []) },
    handle(input, { installation, caller }) {
      requireAllowed(caller, 'data:read');
      return previewExpression(installation, installation.services.expressions, input);
    },
  }),
];
