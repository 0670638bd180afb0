import { z } from 'zod';
import type { FileHandle } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import { explain, fieldOf } from '../../workflow/issues.ts';
import type { Json } from '../../workflow/json.ts';
import { readUrl } from '../../workflow/typed.ts';
import { defineStep } from '../define.ts';
import { fileIn, parsed, replyOf } from '../respond/reply.ts';
import { type Field, formFields, formOptions, pageOptions } from './fields.ts';
import { stampFields } from './stamps.ts';
import { ask, outputsWithTimeout, patienceFields, replyTo, show } from './visitor.ts';

export const endingOptions = pageOptions.extend({
  redirect: z
    .string()
    .refine((url) => destinationOf(url) !== undefined, 'expected a web address, such as https://example.com/thanks')
    .optional()
    .describe('Send the person to this address instead.'),
});
export type Ending = Partial<z.output<typeof endingOptions>> & { file?: FileHandle | undefined };

/** People leave the scheme out. */
export function destinationOf(redirect: string): string | undefined {
  const url = /^https?:\/\//i.test(redirect.trim()) ? redirect : readUrl(redirect);
  return url && URL.canParse(url) ? new URL(url).href : undefined;
}

export const formPageStep = defineStep({
  type: 'form-page',
  summary:
    'Shows a further page to the person who sent the form, and waits. Its answers are the one item. ' +
    'It has the title and button of the first page unless it gives its own.',
  options: formOptions.extend({
    fieldsFrom: z
      .strictObject({
        data: jsonValue.describe('A value, or JSON text.'),
        by: jsonValue
          .optional()
          .describe('An expression that makes the list of fields of `$data`. Default: it is that list.'),
      })
      .optional()
      .describe('Makes the fields from data that describes them in another way.'),
    ...stampFields,
    ...patienceFields,
  }),
  deferred: ['fieldsFrom.by'],
  literal: ['onTimeout'],
  evaluates: 'first',
  needsTrigger: 'form',
  outputs: outputsWithTimeout,
  async run(context) {
    const { title, description, language, html, button, include, utc, fieldsFrom, fields } = context.options();
    const asked = fieldsFrom ? await fieldsMadeOf(fieldsFrom.data, context) : fields;
    const page = { title, description, language, html, button, include, utc, fields: asked };
    return replyTo(context, ask(context, { page }));
  },
});

export const formEndingStep = defineStep({
  type: 'form-ending',
  summary: 'Sets the last page that the person who sent the form sees, and passes its items on.',
  options: endingOptions.extend({
    file: z.string().optional().describe('Offer this file of the first item for download.'),
  }),
  evaluates: 'first',
  needsTrigger: 'form',
  run(context) {
    const { file: key, ...ending } = context.options();
    const file = key === undefined ? undefined : fileIn(context.items[0], key);
    if (key !== undefined && !file)
      throw new MasarError('no-file', `the first item has no file named "${key}"`, { field: 'file' });
    show(context, { ending: { ...ending, file } });
    return [context.items];
  },
});

export const chatMessageStep = defineStep({
  type: 'chat-message',
  summary: 'Writes to the person in the chat, in place of the reply that the last step would give.',
  options: z.strictObject({
    message: text.describe('What it says.'),
    awaitReply: z
      .boolean()
      .default(false)
      .describe("Wait for the person's next message and give it as the one item, instead of passing the items on."),
    ...patienceFields,
  }),
  literal: ['awaitReply', 'onTimeout'],
  evaluates: 'first',
  needsTrigger: 'chat',
  outputs: (written) => (written.awaitReply ? outputsWithTimeout(written) : ['main']),
  async run(context) {
    const { message, awaitReply } = context.options();
    const shown = (awaitReply ? ask : show)(context, { message });
    // A script that posts a message gets one reply, so it gets the first.
    await context.answer(replyOf({ json: { output: message }, html: false, download: false }, 'json', []));
    return awaitReply ? replyTo(context, shown) : [context.items];
  },
});

async function fieldsMadeOf(data: Json, context: StepContext<unknown>): Promise<Field[]> {
  const $data = parsed(data, 'fieldsFrom.data') ?? null;
  const list = (await context.evaluate('fieldsFrom.by', 0, { $data })) ?? $data;
  const { data: fields, error } = formFields.safeParse(list);
  if (fields) return fields;
  const [issue] = explain(error.issues, { fieldsFrom: list }, undefined, ['fieldsFrom']);
  throw new MasarError('bad-option', issue?.message ?? 'not a list of fields', { field: issue && fieldOf(issue) });
}
