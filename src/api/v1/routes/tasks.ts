import { z } from 'zod';
import { type Caller, requireAllowed } from '../../../access/caller.ts';
import { findPerson, type Person } from '../../../access/people.ts';
import type { Permission } from '../../../access/roles.ts';
import { decideTask, linksTo, listTasks, requireTask } from '../../../operations/tasks.ts';
import { sentAs } from '../../../steps/forms/sent.ts';
import { taskLink } from '../../../steps/tasks/link.ts';
import { formOf } from '../../../steps/tasks/pages.ts';
import { TASK_STATUSES, type Task } from '../../../store/tasks/task.ts';
import { addTo } from '../../../workflow/collections.ts';
import { MasarError } from '../../../workflow/error.ts';
import { jsonObject } from '../../../workflow/fields.ts';
import { limits } from '../../../workflow/limits.ts';
import { masker } from '../../../workflow/secrets.ts';
import { byId, time } from '../fields.ts';
import { pageOf, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const summary = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(TASK_STATUSES),
  assignees: z.array(z.string()).describe('With those that it has been escalated to.'),
  workflowId: z.string(),
  executionId: z.string(),
  step: z.string(),
  createdAt: time,
  deadline: time.optional(),
  decided: z.object({ decision: z.string(), by: z.string(), at: time }).optional(),
});

const detail = summary.extend({
  details: jsonObject.optional(),
  form: jsonObject.describe('The `description`, `language` and `fields` of its page.'),
  decisions: z.array(z.object({ name: z.string(), label: z.string().optional(), needsFields: z.boolean() })),
  answers: jsonObject.optional(),
});

const detailed = (task: Task): z.input<typeof detail> => ({
  ...task,
  answers: masker(task.decided?.secrets ?? [], [])(task.decided?.json),
});

/** Undefined for a caller who is not held to their own tasks. */
function heldTo(caller: Caller, unless: Permission): Person | undefined {
  if (caller.person && !caller.permissions.has(unless)) return caller.person;
  requireAllowed(caller, unless);
  return undefined;
}

export const taskRoutes = [
  defineRoute({
    endpoint: 'GET /tasks',
    summary: "List the caller's tasks, the newest first",
    permission: 'tasks:answer',
    input: z.strictObject({
      status: z.enum(TASK_STATUSES).optional(),
      for: z
        .string()
        .optional()
        .describe('An assignee whose tasks to list instead, or `anyone`. It needs `data:read`.'),
      workflowId: z.string().optional(),
      executionId: z.string().optional(),
      ...paging,
    }),
    output: pageSchema(summary),
    audit: false,
    async handle({ cursor, limit, for: given, ...filter }, { installation, caller }) {
      const whose = given ?? caller.person?.email ?? 'anyone';
      if (whose !== caller.person?.email) requireAllowed(caller, 'data:read');
      const person = await findPerson(installation.queries, whose);
      const assignedTo = whose === 'anyone' ? undefined : [whose, whose.toLowerCase()];
      const found = await listTasks(installation, { ...filter, person, assignedTo, before: cursor, limit: limit + 1 });
      return pageOf(found, limit, ({ id }) => id);
    },
  }),

  defineRoute({
    endpoint: 'GET /tasks/:id',
    summary: "Read a task; another person's needs `data:read`",
    permission: 'tasks:answer',
    input: byId,
    output: detail,
    audit: { action: 'task.view', about: ({ id }) => ({ subject: id }) },
    handle: async ({ id }, { installation, caller }) =>
      detailed(await requireTask(installation, id, heldTo(caller, 'data:read'))),
  }),

  defineRoute({
    endpoint: 'POST /tasks/:id/decide',
    summary: "Decide a task; another person's needs `instance:manage`",
    permission: 'tasks:answer',
    input: byId.extend({
      decision: z.string().optional().describe('It may be left out when there is only one.'),
      answers: jsonObject.default({}).describe('The values of its fields, by name.'),
      files: z
        .array(z.strictObject({ field: z.string(), name: z.string(), type: z.string(), base64: z.base64() }))
        .max(limits.filesPerCall)
        .default([]),
    }),
    output: detail,
    maxBody: limits.webhookBodyBytes,
    audit: { action: 'task.decide', about: ({ id, decision }) => ({ subject: id, details: { decision } }) },
    async handle({ id, decision, answers, files }, { installation, caller }) {
      const task = await requireTask(installation, id, heldTo(caller, 'instance:manage'));
      const known = formOf(task).fields.map(({ name }) => name);
      const sent = sentAs(answers);
      for (const { field, name, type, base64 } of files)
        addTo(sent, field, new File([Buffer.from(base64, 'base64')], name, { type }));
      const unknown = [...sent.keys()].find((name) => !known.includes(name));
      if (unknown !== undefined)
        throw new MasarError('bad-option', `the task has no such field; it has ${known.join(', ') || 'none'}`, {
          field: unknown,
        });
      const verdict = await decideTask(installation, task, { decision, answers: sent, by: caller.name });
      if (verdict.outcome === 'invalid') {
        const [[field, message] = ['', '']] = verdict.submission.errors;
        throw new MasarError('bad-option', message, { field, details: Object.fromEntries(verdict.submission.errors) });
      }
      if (verdict.outcome === 'decided') return detailed(verdict.task);
      const { decided, status } = verdict.task;
      const fate =
        decided &&
        `was already decided: ${decided.decision}, by ${decided.by} at ${new Date(decided.at).toISOString()}`;
      throw new MasarError('conflict', `task ${id} ${fate ?? `is ${status}`}`);
    },
  }),

  defineRoute({
    endpoint: 'POST /tasks/:id/links',
    summary: 'Make a new link for each person who may decide a task',
    permission: 'instance:manage',
    input: byId,
    output: z.object({ links: z.array(z.object({ to: z.string(), url: z.string(), expiresAt: time })) }),
    audit: { action: 'task.link', about: ({ id }) => ({ subject: id }) },
    async handle({ id }, { installation }) {
      const links = await linksTo(installation, await requireTask(installation, id));
      return {
        links: links.map((link) => ({
          to: link.to,
          url: taskLink(installation.services, link),
          expiresAt: link.linkExpiresAt,
        })),
      };
    },
  }),
];
