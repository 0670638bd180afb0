// "Send and wait": a human task whose link goes out through a connector.

import { z } from 'zod';
import { text, type Values } from '../../workflow/fields.ts';
import { htmlLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { limits } from '../../workflow/limits.ts';
import { askPeople, type Update } from '../tasks/ask.ts';
import { checkDecisions, decisionOutputs, outcomeOfTask } from '../tasks/outcome.ts';
import { type TaskRequest, taskRequest } from '../tasks/request.ts';
import { type Call, type Operation, operation, Routed } from './operation.ts';
import { checked } from './values.ts';

const asking = {
  ...taskRequest.pick({ fields: true, decisions: true, deadline: true, remindEvery: true, language: true }).shape,
  message: text.describe('What is sent with the link, and shown on the page that it opens.'),
  title: text.default('Your answer is needed').describe('The heading of the page, and the subject of a mail.'),
  html: z.boolean().default(false).describe('The message is HTML.'),
  linkLabel: text.default('Respond').describe('The words on the link.'),
  answersOnly: z
    .boolean()
    .default(false)
    .describe(
      'Have one output, whose `data` is the answers, or with no fields `approved`. A timeout passes the item on.',
    ),
};

type Asked<Shape extends z.ZodRawShape> = Values<Shape> & Values<typeof asking>;

export interface Asking<Shape extends z.ZodRawShape> {
  /** Where the message goes, such as a channel. Every such operation also has `message`, `title` and `linkLabel`. */
  options: Shape;
  /** Mail addresses, or names such as `slack:C123`. Each gets a link of its own. */
  assignees(options: Asked<Shape>): string[];
  /** Sends the message with `notice.url` to `notice.to`: at first, and on each reminder. */
  tell(notice: Update['notices'][number], options: Asked<Shape>, call: Call): Promise<unknown>;
}

export function askOperation<Shape extends z.ZodRawShape>({ options, assignees, tell }: Asking<Shape>): Operation {
  return operation({
    summary:
      'Sends a link to a task, waits until someone decides it, and sends the item to the output of the decision.',
    safety: 'once',
    options: { ...(options as object), ...asking },
    literal: ['decisions', 'answersOnly'],
    languageOf: optionIn('message', htmlLanguage, 'html'),
    atOnce: limits.tasksPerRun,
    outputs: (written) => (written.answersOnly ? ['main'] : decisionOutputs(written)),
    heededOutputs: (written) => (written.answersOnly || written.deadline === undefined ? [] : ['timeout']),
    check: (written, whole) => (written.answersOnly ? [] : checkDecisions(written, whole)),
    async run(values, call) {
      const { context, services, item, index } = call;
      const { message, fields, answersOnly } = values;
      const all = values as Asked<Shape>;
      const request = {
        ...values,
        description: message,
        assignees: checked(taskRequest.shape.assignees, assignees(all), 'who is asked'),
      };
      const place = { item: index, tell: (notice: Update['notices'][number]) => tell(notice, all, call) };
      const decided = await askPeople(context, services, request as TaskRequest, place);
      if (!decided) context.log('warn', 'nobody answered in time');
      const files = decided?.files ? { ...item.files, ...decided.files } : item.files;
      if (!answersOnly) {
        const output = decisionOutputs(context.written).indexOf(decided?.decision ?? 'timeout');
        return new Routed(output, { ...item.json, task: outcomeOfTask(decided, context.workflow.timezone) }, files);
      }
      if (!decided) return new Routed(0, item.json, files);
      const data = fields.length > 0 ? decided.json : { approved: decided.decision === 'approved' };
      return new Routed(0, { data }, decided.files);
    },
  });
}
