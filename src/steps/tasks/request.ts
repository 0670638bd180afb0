// What a task asks. Any step that asks people can spread `taskRequest` into its options.
import { z } from 'zod';
import type { StepContext } from '../../engine/step.ts';
import type { TaskContent } from '../../store/tasks/task.ts';
import { duration, listOf, text } from '../../workflow/fields.ts';
import { plainJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { fieldNames, namedValues } from '../data/fields.ts';
import { moment, timeAt } from '../flow/wait.ts';
import { formOptions } from '../forms/fields.ts';
import { endingOptions } from '../forms/steps.ts';

const ASSIGNEE = /^(?=.{1,254}$)([^\s@:]+@[^\s@:]+|[a-z]+:\S.*)$/i;

const assignees = fieldNames
  .refine((names) => names.length > 0, 'nobody is named')
  .refine(
    (names) => names.length <= limits.assigneesPerTask,
    `there are more than the limit of ${limits.assigneesPerTask}`,
  )
  .refine(
    (names) => names.every((name) => ASSIGNEE.test(name.trim())),
    'expected email addresses, role:NAME, group:NAME, or names such as slack:U123',
  )
  // Names in other systems may tell capitals apart.
  .transform((names) =>
    names.map((name) => (/^\s*(role:|group:|[^:]*$)/i.test(name) ? name.toLowerCase() : name).trim()),
  );

const decision = z.union([
  z
    .string()
    .min(1)
    .transform((name) => ({ name })),
  z.strictObject({
    name: z.string().min(1).describe('Also the name of its output.'),
    label: text.optional().describe('The words on its button.'),
    needsFields: z
      .boolean()
      .optional()
      .describe('Whether required fields must be filled in. Default: unless it is `rejected`.'),
  }),
]);

const escalation = z.strictObject({
  after: moment.describe('A duration from the start of the task, or a time.'),
  to: assignees.describe('They are added: the first assignees can still decide.'),
});

export const DEFAULT_DECISIONS = ['approved', 'rejected'];

export const taskRequest = formOptions.omit({ button: true }).extend({
  title: text.describe('What is to be decided.'),
  details: namedValues.optional().describe('Names with their values, shown as a table.'),
  assignees: assignees
    .optional()
    .describe(
      'Email addresses, `role:NAME`, `group:NAME`, or names in other systems, such as `slack:U123`. The first to decide counts.',
    ),
  decisions: z
    .array(decision)
    .min(1)
    .max(20)
    .prefault(DEFAULT_DECISIONS)
    .describe('One button for each. For a plain form, `[submitted]`.'),
  deadline: moment.optional().describe('A duration or a time, after which the task can no longer be decided.'),
  remindEvery: duration
    .refine((ms) => ms >= limits.shortestReminderMs, `it is under the limit of ${limits.shortestReminderMs / 1000}s`)
    .optional()
    .describe('How often the assignees are told again.'),
  escalate: z
    .union([escalation, z.array(escalation).max(20)])
    .optional()
    .describe('Who else is asked, and when.'),
  linksLast: duration
    .optional()
    .describe('How long each link works. Default: until 30 days after the deadline, or after it is made.'),
  thanks: text.optional().describe('Shown to the person once they have decided.'),
  redirect: endingOptions.shape.redirect,
});

export type TaskRequest = z.output<typeof taskRequest>;

/** Fixes the times of a request. */
export function contentOf(context: Pick<StepContext, 'now' | 'workflow'>, request: TaskRequest): TaskContent {
  const { title, description, language, html, fields, thanks, redirect, details, deadline, escalate } = request;
  const content = {
    title,
    form: { description, language, html, fields, thanks, redirect },
    details,
    decisions: request.decisions.map((each) => ({
      ...each,
      needsFields: ('needsFields' in each ? each.needsFields : undefined) ?? each.name !== 'rejected',
    })),
    timezone: context.workflow.timezone,
    assignees: request.assignees ?? [],
    deadline: deadline && timeAt(context, deadline, 'deadline'),
    remindEveryMs: request.remindEvery,
    escalations: listOf(escalate).map(({ after, to }) => ({ at: timeAt(context, after, 'escalate'), assignees: to })),
    linksLastMs: request.linksLast,
  };
  return plainJson(content);
}
