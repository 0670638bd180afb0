import { type Command, Option } from 'commander';
import type { OutputOf } from '../../api/v1/client.ts';
import { TASK_STATUSES, type TaskStatus } from '../../store/tasks/task.ts';
import { asText, isObject, type Json } from '../../workflow/json.ts';
import { call, list } from '../api.ts';
import { jsonArgument, type ListOptions, withListOptions } from '../options.ts';
import { print, printJson, printList, printTable } from '../output.ts';

type ListFlags = ListOptions & { status: TaskStatus | 'any'; for?: string; workflow?: string; execution?: string };

export function addTaskCommands(program: Command): void {
  const group = program.command('tasks').description('the approvals and forms that executions wait for');

  withListOptions(group.command('list'), 100)
    .description('list tasks, the newest first')
    .addOption(new Option('--status <status>').choices([...TASK_STATUSES, 'any']).default('open'))
    .option('--for <assignee>', 'a person, with their role and groups, or `anyone`; with --url, the default is you')
    .option('--workflow <id>')
    .option('--execution <id>')
    .action(async (flags: ListFlags, command: Command) => {
      const status = flags.status === 'any' ? undefined : flags.status;
      const input = { status, for: flags.for, workflowId: flags.workflow, executionId: flags.execution };
      printList(await list(command, 'GET /tasks', input), flags, {
        ID: ({ id }) => id,
        STATUS: ({ status, decided }) => decided?.decision ?? status,
        DEADLINE: ({ deadline }) => deadline ?? '',
        ASSIGNEES: ({ assignees }) => assignees.join(', '),
        TITLE: ({ title }) => title,
      });
    });

  group
    .command('show <id>')
    .description('show what a task asks, and how it was decided')
    .option('--json', 'print it as JSON')
    .option('--links', 'also make a new link for each person who may decide')
    .action(async (id: string, flags: { json?: boolean; links?: boolean }, command: Command) => {
      const task = await call(command, 'GET /tasks/:id', { id });
      const { links } = flags.links ? await call(command, 'POST /tasks/:id/links', { id }) : { links: undefined };
      if (flags.json) printJson({ ...task, links });
      else printTable([...rowsOf(task), ...(links ?? []).map(({ to, url }) => [`Link for ${to}`, url])]);
    });

  group
    .command('decide <id> [decision]')
    .description('decide a task, such as `approved` or `rejected`')
    .option('--answers <json>', 'the values of its fields, by name', jsonArgument, {})
    .action(async (id: string, decision: string | undefined, { answers }: { answers: Json }, command: Command) => {
      if (!isObject(answers)) return command.error('error: --answers must be a JSON object');
      const { title, decided } = await call(command, 'POST /tasks/:id/decide', { id, decision, answers });
      print(`${title}: ${decided?.decision}`);
    });
}

function rowsOf(task: OutputOf<'GET /tasks/:id'>): string[][] {
  const { decided, form, decisions } = task;
  const fields = [form.fields]
    .flat()
    .filter(isObject)
    .filter(({ type }) => type !== 'note');
  const rows: [string, Json | undefined][] = [
    ['Task', task.title],
    ['Description', form.description],
    ...Object.entries(task.details ?? {}),
    ['Status', decided ? `${decided.decision} by ${decided.by} at ${decided.at}` : task.status],
    ['Assignees', task.assignees.join(', ')],
    ['Opened', task.createdAt],
    ['Deadline', task.deadline],
    ['Execution', `${task.executionId} of ${task.workflowId}, step "${task.step}"`],
    ['Decisions', decisions.map(({ name }) => name).join(', ')],
    ['Fields', fields.map(({ name, type, required }) => `${name} (${type}${required ? ', required' : ''})`).join(', ')],
    ['Answers', fields.length > 0 ? task.answers : undefined],
  ];
  return rows.flatMap(([name, value]) => (value === undefined || value === '' ? [] : [[name, asText(value)]]));
}
