import { IANAZone } from 'luxon';
import { z } from 'zod';
import { duration, jsonObject, jsonValue, text } from './fields.ts';
import type { JsonObject } from './json.ts';
import { limits } from './limits.ts';
import { rateLimitFields } from './rate-limit.ts';
import { RISKS } from './review/advice.ts';
import { inspectTemplate, isTemplate } from './template.ts';

const name = z.string().min(1).max(limits.nameLength);

const source = z.union([
  name,
  z.strictObject({
    step: name,
    output: z
      .union([z.string(), z.int().min(0)])
      .optional()
      .describe('The output, by name or number. Default: the first.'),
    input: z.int().min(0).optional().describe('The input of this step that it feeds. Default: the first.'),
  }),
]);

const retry = z.strictObject({
  attempts: z.int().min(1).max(limits.retryAttempts).default(5),
  delay: duration.prefault('1s').describe('The wait before the second attempt.'),
  backoff: z.number().min(1).default(2).describe('What each further wait is multiplied by.'),
  within: duration.prefault('1h').describe('When all waiting ends in failure.'),
  resendUnanswered: z.boolean().default(true).describe('Send a repeatable action again after a timeout or a 500.'),
  countRateLimits: z.boolean().default(false).describe('A reply with Retry-After uses an attempt too.'),
  waitOutOutages: z
    .boolean()
    .optional()
    .describe('Wait for an open breaker even with `onError`, which otherwise hands the item on sooner.'),
});

const failedItems = z.strictObject({
  error: z.enum(['object', 'text']).default('object').describe('With `text`, the field `error` is only the message.'),
  bare: z
    .boolean()
    .default(false)
    .describe('`continue` keeps no other field, and `branch` takes any item that is only an `error` for a failed one.'),
  itemByItem: z.boolean().default(true).describe('Otherwise one item that fails makes the whole step fail.'),
  wholeStep: z
    .enum(['each', 'first', 'error-only', 'unchanged'])
    .default('each')
    .describe(
      'When the whole step fails: each item with the error, the first with it, the error alone, or the items as they came.',
    ),
  droppable: z.boolean().default(false).describe('No step need follow the output `error`. Failures then end unseen.'),
});

const tool = z.strictObject({
  description: z.string().optional().describe('Tells the model what it is for. Default: the summary of its type.'),
  name: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'expected up to 64 Latin letters, digits, dashes and underscores')
    .optional()
    .describe("What the model calls it. Default: made from the step's name."),
  arguments: jsonObject
    .optional()
    .describe('A JSON Schema of what the model passes. Default: what the options ask for with `$fromAI`.'),
  approval: z
    .boolean()
    .optional()
    .describe('Whether each use waits for a person. Default: if the step may change something.'),
  item: z
    .enum(['arguments', 'agent', 'both'])
    .default('arguments')
    .describe("What `$json` is: the arguments, the agent's item, or that item with the arguments set on it."),
  reply: jsonValue
    .optional()
    .describe('What the model is told, made from `$response`: the list of items. Default: that.'),
  fatal: z
    .boolean()
    .optional()
    .describe('Whether its failure fails the agent, or is told to the model. Default: if it may change something.'),
});

const nodeFields = {
  name: name.describe('Unique within the workflow; expressions and `after` refer to it.'),
  type: z.string(),
  note: z.string().optional(),
  disabled: z.boolean().optional(),
};

/** What every trigger has, beside the options of its type. */
export const triggerFields = z.object(nodeFields);

/** What every step has, beside the options of its type. */
export const stepFields = z.object({
  ...nodeFields,
  after: z
    .union([source, z.array(source)])
    .optional()
    .describe('What feeds this step. Default: the step before it; for the first step, every trigger.'),
  onError: z.enum(['fail', 'continue', 'branch']).default('fail').describe('`branch` adds an output named `error`.'),
  failedItems: failedItems.optional().describe('What `onError` hands on. Default: each item, with its `error`.'),
  retry: z.union([z.literal('none'), retry]).prefault({}),
  repeatable: z.boolean().optional().describe('Whether a second send of its actions is harmless.'),
  settleWithin: duration.prefault('2m').describe('How long after sending a late reply is still awaited.'),
  once: z.boolean().default(false).describe('Work on the first item only.'),
  alwaysOutput: z.boolean().default(false).describe('Put out one empty item when there is none.'),
  interrupts: z
    .union([z.literal('all'), z.array(name)])
    .optional()
    .describe('The steps to stop when this one ends with items: their waits end, and their tasks are canceled.'),
  tool: tool.optional().describe('Makes it a tool, which runs only when an agent that lists it uses it.'),
});

const concurrency = z.strictObject({
  atOnce: z.int().min(1).optional().describe('How many executions may be under way, running or waiting.'),
  key: z
    .string()
    .refine(isTemplate, 'expected an expression, such as {{ $json.body.customer_id }}')
    .refine((key) => !inspectTemplate(key).syntaxError, 'the expression is not valid JavaScript')
    .optional()
    .describe('An expression on the event. Executions with the same value go one at a time.'),
});

const origin = z
  .url('expected a scheme and a host, such as https://api.example.com')
  .transform((written) => new URL(written))
  .refine(({ pathname }) => pathname.length <= 1, 'a limit holds for a whole host, so leave the path out')
  .transform(({ protocol, host }) => `${protocol}//${host}`)
  .describe('Such as `https://api.example.com`.');

export const settingsSchema = z.strictObject({
  timezone: z
    .string()
    .refine((name) => IANAZone.create(name).isValid, 'expected a time zone such as Asia/Riyadh')
    .default('UTC'),
  order: z
    .enum(['parallel', 'depth-first', 'breadth-first'])
    .default('parallel')
    .describe('`parallel` runs branches side by side; the others run one step at a time, in the order of the file.'),
  pullInputs: z
    .boolean()
    .default(false)
    .describe(
      'A step with several inputs never goes ahead without one: a branch that leads to it and was not taken is run with one empty item.',
    ),
  swallowExpressionErrors: z
    .boolean()
    .default(false)
    .describe('Most errors in expressions give an empty value and a line in the log.'),
  monthFirst: z
    .boolean()
    .default(false)
    .describe(
      'Where a date is compared or waited for, read it as JavaScript does: `01/02/2024` is in January, and a number is milliseconds.',
    ),
  verbatimValues: z
    .boolean()
    .default(false)
    .describe(
      'A value among the text of a URL, a page, JSON or a query is put in as it is, and so can change its meaning.',
    ),
  optionalFilters: z
    .boolean()
    .default(false)
    .describe('A filter of a search is left out when its expression gives nothing, instead of failing the step.'),
  retention: duration
    .prefault('30d')
    .describe('How long an execution is kept after its end. Dead letters are never removed.'),
  mask: z
    .array(z.string().min(1))
    .default([])
    .describe('Names of fields, at any depth, whose values are stored encrypted, never shown and not searchable.'),
  errorWorkflow: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The id of the workflow that is started for each failure. Default: this one, if it has an `error` trigger.',
    ),
  concurrency: concurrency.optional().describe('Further executions queue, in the order in which they came.'),
  rateLimits: z
    .array(z.strictObject({ origin, ...rateLimitFields }))
    .default([])
    .describe('While this workflow is published, these hold for every workflow that sends there.'),
});

const person = z.string().regex(/\S/, 'expected an email address or a name');

const acceptedRisk = z.strictObject({
  code: z.enum(RISKS),
  step: name.optional().describe('Default: wherever it is found.'),
  why: z.string().min(1),
});

const deadLetters = z.strictObject({
  reviewer: person.optional().describe('Who goes through them. Default: the owner.'),
  reviewEvery: duration.prefault('7d').describe('A list that is left for longer goes to the deputy too.'),
});

const alerts = z.strictObject({
  escalateAfter: duration.prefault('30m').describe('When the deputy hears of an alert that nobody has acknowledged.'),
  failureRate: z.number().gt(0).max(1).default(0.2).describe('The share of failed executions that raises an alert.'),
  off: z
    .array(z.enum(['absence', 'duration', 'failure-rate']))
    .default([])
    .describe('Monitors that do not suit this workflow.'),
});

const point = z.tuple([z.number(), z.number()]);

export const workflowSchema = z.strictObject({
  $schema: z.string().optional(),
  id: z
    .string()
    .regex(
      /^[\p{L}\p{N}_-][\p{L}\p{N}_.-]{0,127}$/u,
      'expected up to 128 letters, digits, dots, dashes and underscores',
    )
    .optional()
    .describe('Default: made from the name.'),
  name,
  description: z.string().optional().describe('What it is for: its purpose in the register.'),
  owner: person.optional().describe('Who answers for the workflow. Default: whoever imports it.'),
  deputy: person.optional().describe('Who steps in when the owner is away, and takes over when they leave.'),
  costOfFailure: text.optional().describe('What it costs when it goes wrong or stops.'),
  whenDown: z.string().optional().describe('What to do by hand while it is down.'),
  personalData: z
    .union([text, z.array(text)])
    .optional()
    .describe('Which personal data it handles, or `none`.'),
  acceptedRisks: z.array(acceptedRisk).optional().describe('Advice of the review that was weighed and is not taken.'),
  expect: z.strictObject({ every: duration }).optional().describe('How often the workflow should run.'),
  deadLetters: deadLetters.prefault({}).describe('Who reviews the dead letters, and how often.'),
  alerts: alerts.prefault({}).describe('How the monitors treat this workflow.'),
  settings: settingsSchema.prefault({}),
  triggers: z.array(triggerFields.catchall(jsonValue)),
  steps: z.array(stepFields.catchall(jsonValue)).max(limits.stepsPerWorkflow),
  canvas: z
    .strictObject({
      positions: z.record(z.string(), point).optional(),
      notes: z
        .array(z.strictObject({ text: z.string(), position: point, size: point.optional(), color: z.int().optional() }))
        .optional(),
    })
    .optional(),
});

export type Source = z.input<typeof source>;
export type RetryPolicy = z.output<typeof retry>;
export type Settings = z.output<typeof settingsSchema>;
export type StepSettings = z.output<typeof stepFields>;

/** A trigger, a step and a workflow as they are written, stored and exported. */
export type TriggerDefinition = z.input<typeof triggerFields> & Record<string, unknown>;
export type StepDefinition = z.input<typeof stepFields> & Record<string, unknown>;
export type Workflow = Omit<z.input<typeof workflowSchema>, 'triggers' | 'steps'> & {
  triggers: TriggerDefinition[];
  steps: StepDefinition[];
  code?: CodeFacts;
};

/** What is stored of a workflow in code, which has no `steps`. The code itself is only ever in a process. */
export type CodeFacts = {
  file?: string;
  digest: string;
  /** The starts of the URLs that it spells out, and the credentials and types of step that it names. */
  origins: string[];
  credentials: string[];
  types: string[];
};

/** The fields of a step or trigger that belong to its type. */
export function optionsOf(definition: Record<string, unknown>, common: z.ZodObject): JsonObject {
  return Object.fromEntries(
    Object.entries(definition).filter(([key]) => !Object.hasOwn(common.shape, key)),
  ) as JsonObject;
}

/** The ids of the workflows that Masar makes for its own work begin with this, which no other id can. */
export const BUILT_IN = 'masar:';

export function isBuiltIn(workflowId: string): boolean {
  return workflowId.startsWith(BUILT_IN);
}

export function idOf(workflow: Workflow): string {
  const words = workflow.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['workflow'];
  return workflow.id ?? words.join('-').slice(0, 128);
}
