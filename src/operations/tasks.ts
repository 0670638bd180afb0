// What people do with tasks, whether by a link, the API or a command.
import { findPerson, isAmong, listPeople, namesOf, type Person } from '../access/people.ts';
import { itemOf, passwordsIn } from '../steps/forms/sent.ts';
import { type Sent, type Submission, validate } from '../steps/forms/validate.ts';
import { ANYONE, type TaskLink } from '../steps/tasks/link.ts';
import { formOf } from '../steps/tasks/pages.ts';
import type { Queries } from '../store/database.ts';
import { findTasks, recordDecision, type TaskFilter } from '../store/tasks/records.ts';
import type { Task } from '../store/tasks/task.ts';
import { linkExpiry } from '../store/tasks/timetable.ts';
import { addTo } from '../workflow/collections.ts';
import { MasarError } from '../workflow/error.ts';
import type { Workplace } from './workplace.ts';

export type Verdict =
  /** `closed`: it was decided before, or can no longer be; the task says which. */
  { outcome: 'decided' | 'closed'; task: Task } | { outcome: 'invalid'; submission: Submission };

/** The newest first. With `person`, those assigned to them, their role or one of their groups. */
export function listTasks(
  { queries, cipher, ports }: Workplace,
  { person, ...filter }: TaskFilter & { person?: Person | undefined },
): Promise<Task[]> {
  return findTasks(queries, cipher, { ...filter, ...(person && { assignedTo: namesOf(person) }) }, ports.clock.now());
}

/** With `person`, a task that is not theirs is not found. */
export async function requireTask(workplace: Workplace, id: string, person?: Person): Promise<Task> {
  const [task] = await listTasks(workplace, { id, person, limit: 1 });
  if (task) return task;
  throw new MasarError('not-found', `there is no task ${id}${person ? ` for ${person.email}` : ''}`);
}

/** Of any number of decisions at once, one counts. The caller has checked that `by` may decide. */
export async function decideTask(
  workplace: Workplace,
  task: Task,
  { decision, answers, by }: { decision: string | undefined; answers: Sent; by: string },
): Promise<Verdict> {
  const { queries, cipher, blobs, ports } = workplace;
  if (task.status !== 'open') return { outcome: 'closed', task };
  const { decisions } = task;
  const choice = decisions.find(({ name }) => (decision === undefined ? decisions.length === 1 : name === decision));
  if (!choice) {
    const names = decisions.map(({ name }) => name).join(', ');
    throw new MasarError('bad-body', `the decision must be one of ${names}`, { field: 'decision' });
  }
  const asked = formOf(task);
  const form = choice.needsFields
    ? asked
    : { ...asked, fields: asked.fields.map((each) => ({ ...each, required: false })) };
  const submission = validate(form, answers);
  if (submission.errors.size > 0) return { outcome: 'invalid', submission };
  const item = await itemOf(form, submission, blobs);
  const decided = { ...item, secrets: passwordsIn(form, item.json), decision: choice.name, by, at: ports.clock.now() };
  const counted = await recordDecision(queries, cipher, task.id, decided);
  return { outcome: counted ? 'decided' : 'closed', task: await requireTask(workplace, task.id) };
}

/** A link stops working for someone who has been disabled, or has left the role or group that it was sent to them for. */
export async function mayUseLink(queries: Queries, { assignees }: Task, { to }: TaskLink): Promise<boolean> {
  const person = await findPerson(queries, to);
  if (!person) return to === ANYONE || assignees.includes(to);
  return person.status !== 'disabled' && isAmong(person, assignees);
}

/** A new link for each person who may decide. */
export async function linksTo({ queries, ports }: Workplace, task: Task): Promise<TaskLink[]> {
  const people = task.assignees.length > 0 ? task.assignees.flatMap(await directoryOf(queries)) : [ANYONE];
  return [...new Set(people)].map((to) => ({
    taskId: task.id,
    to,
    linkExpiresAt: linkExpiry(task, ports.clock.now()),
  }));
}

/** Gives the members of a role or a group. One that has none stands for itself, so that it is still told. */
export async function directoryOf(queries: Queries): Promise<(assignee: string) => string[]> {
  const members = new Map<string, string[]>();
  for (const person of await listPeople(queries))
    for (const name of person.status === 'disabled' ? [] : namesOf(person)) addTo(members, name, person.email);
  return (assignee) => members.get(assignee) ?? [assignee];
}
