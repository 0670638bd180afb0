import { z } from 'zod';
import { text } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { defineStep } from '../define.ts';
import { setField } from '../field-path.ts';
import { Conversation } from './conversation.ts';
import { readingOptions, requiredText } from './extract.ts';
import { eachItem, LITERAL, modelEffect } from './options.ts';
import { objectSchema } from './schema.ts';

const category = z.union([
  text.transform((name) => ({ name, description: undefined })),
  z.strictObject({
    name: text.describe('Also the name of its output.'),
    description: text.optional().describe('Tells the model what belongs in it.'),
  }),
]);

const options = z.strictObject({
  ...readingOptions,
  categories: z.array(category).min(1).max(limits.portsPerStep).describe('Each has an output.'),
  several: z.boolean().default(false).describe('An item may belong to several, and then leaves by each.'),
  whenNone: z
    .enum(['other', 'drop', 'choose'])
    .default('other')
    .describe('An item that fits none leaves by the output `other`, or is dropped; or the model must choose one.'),
  into: z
    .string()
    .min(1)
    .optional()
    .describe('A field that gets the `category`. Default: the item goes on as it came.'),
  scores: z.boolean().default(false).describe("Add the model's own `strength` and `confidence` there, from 0 to 1."),
});

type Options = z.output<typeof options>;

const SCORE = { type: 'number', minimum: 0, maximum: 1 };

export const classify = defineStep({
  type: 'ai.classify',
  summary: 'Has a model choose a category for each item, and sends the item to the output of that category.',
  options,
  literal: [...LITERAL, 'whenNone'],
  effect: modelEffect,
  check: ({ categories }) =>
    Array.isArray(categories) ? [] : [{ field: 'categories', message: 'they are outputs, so they must be listed' }],
  outputs: ({ categories, whenNone = 'other' }) => [
    ...(Array.isArray(categories) ? categories : []).map((each) => String(isObject(each) ? each.name : each)),
    ...(whenNone === 'other' ? ['other'] : []),
  ],
  run: (context, services) =>
    eachItem(context, async (item, settings, index) => {
      const { categories, whenNone, into } = settings;
      const conversation = new Conversation({ context, services, index }, { ...settings, schema: schemaOf(settings) });
      const { json } = await conversation.ask(instructionsOf(settings), requiredText(settings.text));
      const { categories: chosen, ...scores } = json as { categories: string[] } & JsonObject;
      const outputs = categories.flatMap(({ name }, output) => (chosen.includes(name) ? output : []));
      if (outputs.length === 0 && whenNone === 'other') outputs.push(categories.length);
      return outputs.map((to) => {
        const found: Json = { category: categories[to]?.name ?? null, ...scores };
        return { to, item: into ? { json: setField(item.json, into, found), files: item.files } : item };
      });
    }),
});

function instructionsOf({ instructions, categories, several, whenNone }: Options): string {
  return [
    instructions ?? 'Say which category the text belongs to.',
    ...categories.map(({ name, description }) => `- ${name}${description ? `: ${description}` : ''}`),
    several ? 'List every category that fits.' : 'List only the one category that fits best.',
    ...(whenNone === 'choose' ? [] : ['If none fits, leave the list empty.']),
  ].join('\n');
}

function schemaOf({ categories, several, whenNone, scores }: Options): JsonObject {
  const list = {
    type: 'array',
    items: { type: 'string', enum: categories.map(({ name }) => name) },
    ...(whenNone === 'choose' && { minItems: 1 }),
    ...(!several && { maxItems: 1 }),
  };
  const fields = { categories: list, ...(scores && { strength: SCORE, confidence: SCORE }) };
  return objectSchema(Object.entries(fields).map(([name, schema]) => ({ name, schema, required: true })));
}
