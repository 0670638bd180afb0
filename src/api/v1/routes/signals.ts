import { z } from 'zod';
import { sendSignal } from '../../../operations/executions/signals.ts';
import { sendMessage } from '../../../operations/messages.ts';
import { duration, jsonObject, jsonValue, text } from '../../../workflow/fields.ts';
import { limits } from '../../../workflow/limits.ts';
import { nothing } from '../fields.ts';
import { defineRoute } from '../route.ts';

export const signalRoutes = [
  defineRoute({
    endpoint: 'POST /executions/:id/signals',
    summary: 'Send a signal to an execution of a workflow in code; it is kept until the function waits for it',
    permission: 'executions:operate',
    input: z.strictObject({
      id: z.string(),
      name: z.string().min(1).max(limits.nameLength),
      payload: jsonValue.default(null),
      key: z
        .string()
        .min(1)
        .max(limits.nameLength)
        .optional()
        .describe('Signals with one name and one key count once.'),
    }),
    output: nothing,
    audit: { action: 'execution.signal', about: ({ id, name }) => ({ subject: id, details: { name } }) },
    async handle({ id, name, payload, key }, { installation, visit }) {
      await sendSignal(installation.ports, id, name, { payload, id: key });
      visit?.server.engine.pollAt(0);
      return {};
    },
  }),

  defineRoute({
    endpoint: 'POST /messages',
    summary:
      'Send a message to the execution that waits for its name and key, or else start the workflow that it starts',
    permission: 'executions:operate',
    input: z.strictObject({
      name: z.string().min(1).max(limits.nameLength),
      key: text
        .optional()
        .describe("The correlation key, or an execution's id. A message that starts a workflow needs none."),
      payload: jsonObject.default({}).describe('Its fields are set on the items that wait.'),
      id: z.string().min(1).max(limits.nameLength).optional().describe('Messages with one name and one id count once.'),
      keepFor: duration
        .prefault('7d')
        .describe('How long it is kept if nothing waits for it yet. With `0s` it is refused.'),
    }),
    output: z.object({
      status: z.enum(['delivered', 'started', 'kept', 'repeat']),
      executionIds: z.array(z.string()),
    }),
    audit: { action: 'message.send', about: ({ name }) => ({ details: { name } }) },
    handle: ({ keepFor, ...message }, { installation, visit }) =>
      sendMessage(installation, visit?.server.engine, { ...message, keepForMs: keepFor }),
  }),
];
