import { z } from 'zod';
import { commonSourceOf, type Item, type NewItem } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonValue, text } from '../../workflow/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { count, namedValues } from '../data/fields.ts';
import { defineStep } from '../define.ts';
import { putKey } from '../field-path.ts';
import { asInput, inputType } from './input-type.ts';

const typedField = z.strictObject({ name: text, value: jsonValue.optional(), type: inputType.optional() });

const options = z.strictObject({
  workflow: text.describe('The id of a published workflow with a `workflow-call` trigger.'),
  runs: z
    .enum(['once', 'for-each-item'])
    .default('once')
    .describe('One execution with all the items, or one for each.'),
  firstItemChooses: z
    .boolean()
    .default(false)
    .describe(
      "Under `once`, all items go to the first one's `workflow`. Otherwise the step fails if they name several.",
    ),
  concurrency: count
    .pipe(z.int().min(1).max(limits.subWorkflowsAtOnce))
    .default(1)
    .describe('How many items are worked on at a time.'),
  wait: z.boolean().default(true).describe('Go on with its result. Otherwise the items go on as soon as it is queued.'),
  fields: z
    .union([z.array(typedField), namedValues])
    .optional()
    .describe('Set on each item before it is sent. As a list, each may have a `type` that its value must be of.'),
  fieldsOnly: z.boolean().default(false).describe('Send the `fields` without those that the item has.'),
  convert: z.boolean().default(false).describe('Convert a field to its `type`, where that can be done.'),
});

type Options = z.output<typeof options>;
type Context = StepContext<Options>;

export const subWorkflow = defineStep({
  type: 'sub-workflow',
  summary: 'Runs another workflow with the items, and gives the items of its result. Its failure fails this step.',
  options,
  literal: ['runs', 'firstItemChooses', 'concurrency'],
  async run(context) {
    const { items, written } = context;
    if (written.runs === 'for-each-item')
      return context.each(
        (item, options, index) => call(context, String(index), options, [withFields(item, options)], [item]),
        Number(written.concurrency ?? 1),
      );
    const first = context.options();
    const sent = items.map((item, index) => {
      const options = context.options(index);
      if (options.workflow !== first.workflow && !first.firstItemChooses)
        throw new MasarError(
          'bad-option',
          `the items name both "${first.workflow}" and "${options.workflow}"; set \`runs: for-each-item\``,
          { field: 'workflow', item: index },
        );
      return withFields(item, options);
    });
    return [await call(context, 'all', first, sent, items)];
  },
});

async function call(
  context: Context,
  name: string,
  { workflow, wait }: Options,
  sent: NewItem[],
  sources: readonly Item[],
): Promise<NewItem[]> {
  const result = await context.call({ name, workflowId: workflow, items: sent, wait });
  if (!result) return sent;
  let common: Item | undefined;
  return result.items.map(({ json, files, from }) => {
    if (from !== undefined) return { json, files, from: sources[from] };
    common ??= commonSourceOf(sources);
    return { json, files, from: common };
  });
}

function withFields(item: Item, { fields, fieldsOnly, convert }: Options): NewItem {
  if (!fields) return item;
  const json: JsonObject = fieldsOnly ? {} : { ...item.json };
  const list: z.output<typeof typedField>[] = Array.isArray(fields)
    ? fields
    : Object.entries(fields).map(([name, value]) => ({ name, value }));
  for (const { name, value = null, type } of list)
    putKey(json, name, asInput(name, value, type, { convert, item: item.index }));
  return { json, files: item.files, from: item };
}
