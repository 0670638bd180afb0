import type { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { type JsonObject, valueAt } from '../../workflow/json.ts';
import { askPeople } from '../tasks/ask.ts';
import { taskRequest } from '../tasks/request.ts';
import type { Work } from './endpoint.ts';

export const approval = taskRequest
  .pick({ assignees: true, deadline: true, remindEvery: true, escalate: true, language: true })
  .prefault({})
  .describe("Who approves the tools that wait for it, and by when. Default: the workflow's owner and deputy.");

export type Approval = z.output<typeof approval>;

const ASKING = taskRequest.parse({ title: '', fields: [{ name: 'comment', label: 'Comment', type: 'textarea' }] });

/** Waits for a person to approve one use of a tool. Gives what the model is told if nobody does. */
export async function refusalOf(
  { context, services, index }: Work,
  settings: Approval,
  use: { name: string; title: string; arguments: JsonObject },
): Promise<string | undefined> {
  if (!settings.assignees && valueAt(context.written, ['approval', 'assignees']) !== undefined)
    throw new MasarError('bad-option', 'nobody is named', { field: 'approval.assignees' });
  const owners = context.owners().filter((person) => person.includes('@'));
  const request = {
    ...ASKING,
    ...settings,
    assignees: settings.assignees ?? (owners.length > 0 ? owners.map((each) => each.toLowerCase()) : ['role:admin']),
    title: `${context.workflow.name}: may "${context.step}" use "${use.title}"?`,
    description: 'A model chose these arguments. The tool runs with exactly these, and only if you approve.',
    details: use.arguments,
  };
  const decided = await askPeople(context, services, request, { item: index, name: `approval-${use.name}` });
  if (!decided) return 'Nobody approved this in time, so it was not done.';
  if (decided.decision === 'approved') return undefined;
  const { comment } = decided.json;
  return `A person rejected this, so it was not done.${comment ? ` They said: ${comment}` : ''}`;
}
