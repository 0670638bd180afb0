import type { ModelMessage } from 'ai';
import { z } from 'zod';
import type { Item, NewItem } from '../../engine/item.ts';
import type { Problem } from '../../workflow/declaration.ts';
import type { Effect } from '../../workflow/effect.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { isObject, type JsonObject, spelled, valueAt } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { defineStep } from '../define.ts';
import { approval } from './approval.ts';
import { attachOptions } from './attachments.ts';
import { Conversation, type Rules } from './conversation.ts';
import type { Work } from './endpoint.ts';
import { memorize, memory, recall } from './memory.ts';
import {
  askingOptions,
  content,
  eachItem,
  LITERAL,
  modelEffect,
  number,
  objectOrText,
  repairOptions,
  resultFor,
  resultOptions,
} from './options.ts';
import { PROVIDERS } from './providers.ts';
import { validatorOf } from './schema.ts';
import { Toolkit } from './toolkit.ts';

export const schema = objectOrText.optional();

export const toolNames = z
  .array(z.string())
  .default([])
  .describe('The names of the steps that may be used. Each has the field `tool`.');

export function toolsIn({ tools }: JsonObject): string[] {
  return Array.isArray(tools) ? tools.map(String) : [];
}

const message = z.strictObject({
  role: z.enum(['system', 'user', 'assistant']).default('user').describe('Who says it.'),
  text: content.describe('What is said.'),
});

const promptOptions = z.strictObject({
  ...askingOptions,
  system: content.optional().describe('Standing instructions.'),
  messages: z.array(message).default([]).describe('What comes before the prompt, such as examples.'),
  prompt: content.optional().describe('What the model is asked.'),
  ...attachOptions,
  memory: memory.optional().describe('Shows the model what was said earlier in the same session.'),
  schema: schema.describe('A JSON Schema. With it the answer is JSON that fits, and not text.'),
  enforceSchema: z.boolean().default(true).describe('Also have the provider hold the model to it, where it can.'),
  ...repairOptions,
  ...resultOptions,
});

const agentOptions = promptOptions.extend({
  tools: toolNames,
  approval,
  maxTurns: number
    .int()
    .min(1)
    .max(limits.agentTurns)
    .default(10)
    .describe('How often the model is asked for one item.'),
  maxTokens: z
    .union([z.literal('none'), number.int().min(1)])
    .default(1_000_000)
    .describe('No turn begins once the turns for one item have used this many, in and out together.'),
  answerAtLimit: z.string().optional().describe('The answer when a limit is reached. Default: the item fails.'),
  answerTool: z.string().optional().describe('With a `schema`: the model answers by calling a tool of this name.'),
});

const common = { deferred: ['shape'], effect, check };

export const prompt = defineStep({
  ...common,
  type: 'ai.prompt',
  summary: 'Asks a model about each item, with images, audio or documents if need be, and gives text or JSON.',
  options: promptOptions,
  literal: LITERAL,
  run: (context, services) =>
    eachItem(context, (item, options, index) => answer({ context, services, index }, item, options)),
});

export const agent = defineStep({
  ...common,
  type: 'ai.agent',
  summary:
    'Lets a model use other steps as tools until it has an answer. A tool that changes something waits for approval.',
  options: agentOptions,
  literal: [...LITERAL, 'tools'],
  tools: toolsIn,
  run: (context, services) =>
    eachItem(context, async (item, options, index) => {
      const work = { context, services, index };
      return answer(work, item, options, await Toolkit.open(work, options.tools, options.approval));
    }),
});

function effect(written: JsonObject): Effect {
  const asking = modelEffect(written);
  const keeper = valueAt(written, ['memory', 'in']) ?? 'built-in';
  return keeper === 'built-in' ? asking : { safety: 'once', systems: [...asking.systems, String(keeper)] };
}

function check(written: JsonObject): Problem[] {
  if (written.prompt === undefined && written.messages === undefined)
    return [{ field: 'prompt', message: 'say what the model is asked' }];
  return checkSchema(written);
}

export function checkSchema(written: JsonObject): Problem[] {
  try {
    if (isObject(written.schema)) validatorOf(written.schema, 'schema');
    return [];
  } catch (error) {
    return [{ field: 'schema', message: failureOf(error).message }];
  }
}

async function answer(
  work: Work,
  item: Item,
  options: z.output<typeof promptOptions> & Rules,
  toolkit?: Toolkit,
): Promise<NewItem> {
  const { system, prompt: asked = '', memory: kept, model } = options;
  const conversation = new Conversation(work, options, toolkit);
  const parts = await conversation.attachments.partsFor(item, options, PROVIDERS[model.provider]);
  const given = [{ role: 'system' as const, text: system }, ...options.messages].filter(({ text }) => text);
  const isEmpty = !asked.trim() && parts.length === 0;
  if (isEmpty && ('prompt' in work.context.written || given.length === 0))
    throw new MasarError('empty-option', 'the prompt is empty', { field: 'prompt' });

  const messages: ModelMessage[] = given.map(({ role, text = '' }) => ({ role, content: text }));
  if (kept) messages.push(...(await recall(work, kept)));
  if (!isEmpty)
    messages.push({ role: 'user', content: [...(asked ? [{ type: 'text' as const, text: asked }] : []), ...parts] });
  const answered = await conversation.answer(messages);
  const value = options.schema ? answered.json : answered.text;
  const result = await resultFor(work.context, item, value, answered);
  if (kept) await memorize(work, kept, asked || (options.messages.at(-1)?.text ?? ''), spelled(value));
  return result;
}
