// Options that the steps for models share.

import { z } from 'zod';
import { HTTP_KINDS } from '../../credentials/kinds/index.ts';
import type { FileHandle, Item, NewItem } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import { binaryFieldsOf } from '../../expression/binary.ts';
import type { Problem } from '../../workflow/declaration.ts';
import type { Effect } from '../../workflow/effect.ts';
import { codeIn, duration, jsonObject, jsonValue, text, type Values } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject, plainJson, spelled } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { asBadReply } from '../connectors/service.ts';
import { convert } from '../data/convert.ts';
import { setField } from '../field-path.ts';
import { httpEffect } from '../http/effect.ts';
import { PROVIDERS, type Provider } from './providers.ts';

export const number = z.coerce.number<number>('expected a number');

/** Text for a model, for which any JSON will do. */
export const content = jsonValue.transform((value) => spelled(value ?? ''));

/** An object, also as JSON text. */
export const objectOrText = z.union(
  [
    jsonObject,
    z
      .string()
      .transform((written) => convert(written, 'object'))
      .pipe(jsonObject),
  ],
  'expected a JSON object',
);

export const connection = z.strictObject({
  provider: codeIn(PROVIDERS)
    .default('openai')
    .describe("`compatible` is any other server with OpenAI's protocol, such as llama.cpp or vLLM."),
  name: text.describe('As the provider names the model. For Azure, the deployment.'),
  credential: z
    .string()
    .min(1)
    .optional()
    .meta({ description: 'The stored credential with the key.', credentialKinds: HTTP_KINDS }),
  url: z.string().optional().describe("Where the server is. Default: the credential's `baseUrl`, or the provider's."),
  timeout: duration.prefault('5m').describe('How long to wait for one reply.'),
  extra: jsonObject.optional().describe("Merged into the body of each request, in the provider's own terms."),
});

export const chatModel = connection.extend({
  temperature: number.optional().describe('Higher is more varied.'),
  topP: number.optional().describe('Chooses among the likeliest tokens that add up to this share.'),
  topK: number.optional().describe('Chooses among this many tokens. For Anthropic and Gemini.'),
  maxTokens: number.int().min(1).optional().describe('The most in one reply.'),
  frequencyPenalty: number.optional().describe('Discourages tokens by how often they came.'),
  presencePenalty: number.optional().describe('Discourages tokens that came at all.'),
  imageDetail: z.enum(['auto', 'low', 'high']).optional().describe('How closely OpenAI looks at images.'),
});

export type Connection = z.output<typeof connection>;
export type ChatModel = z.output<typeof chatModel>;

export const concurrency = z
  .int()
  .min(1)
  .max(limits.modelCallsAtOnce)
  .default(1)
  .describe('How many items are worked on at a time.');

export const askingOptions = {
  model: chatModel.describe('Which model is asked, and how.'),
  fallback: chatModel.optional().describe('Takes over for an item once `model` has failed all its attempts.'),
  acceptCutOff: z
    .boolean()
    .default(false)
    .describe("Take an answer that a limit on tokens or the provider's filter has cut off. Otherwise the item fails."),
  concurrency,
};

export type AskingOptions = Values<typeof askingOptions>;

export const repairOptions = {
  repairs: z.int().min(0).max(10).default(1).describe('How often an answer that does not fit is sent back.'),
  repairModel: chatModel.optional().describe('Mends such an answer. Default: the model that gave it.'),
};

export const resultOptions = {
  into: z.string().min(1).default('output').describe('The field that gets the answer.'),
  shape: jsonValue
    .optional()
    .describe(
      "What to put out in place of the item, made from `$response`: its `text`, its `json`, the `usage` of tokens, the `toolUses`, and the provider's last `body`.",
    ),
};

export const LITERAL = ['concurrency', 'repairs', 'into'];

export function eachItem<Options>(
  context: StepContext<Options>,
  work: Parameters<StepContext<Options>['each']>[0],
): ReturnType<StepContext['each']> {
  const misread = asBadReply('A model or a store');
  const { concurrency } = context.written as { concurrency?: number };
  return context.each((...given) => Promise.resolve(work(...given)).catch(misread), concurrency);
}

export async function resultFor(
  context: StepContext<unknown>,
  item: Item,
  answer: Json,
  $response: JsonObject,
): Promise<NewItem> {
  const { into = 'output', shape } = context.written;
  if (shape === undefined) return { json: setField(item.json, String(into), answer), files: item.files };
  const shaped = plainJson<Json>((await context.evaluate('shape', item.index, { $response })) ?? {});
  return { json: isObject(shaped) ? shaped : { [String(into)]: shaped } };
}

const MODEL_FIELDS = ['model', 'fallback', 'repairModel', 'embeddings'];

const providerNamed = (name: Json): Provider | undefined => (PROVIDERS as Record<string, Provider>)[String(name)];

export function noAddress(provider: Json): string {
  return `${provider} has no usual address; give its \`url\`, or a credential with a \`baseUrl\``;
}

export function checkAddresses(written: JsonObject): Problem[] {
  return MODEL_FIELDS.flatMap((field) => {
    const model = written[field];
    const { provider = 'openai', url, credential } = isObject(model) ? model : ({} as JsonObject);
    const known = providerNamed(provider);
    return known && !(known.origin || url || credential) ? { field: `${field}.url`, message: noAddress(provider) } : [];
  });
}

/** Asking a model costs money, and changes nothing. */
export function modelEffect(written: JsonObject): Effect {
  const systems = MODEL_FIELDS.map((field) => written[field])
    .filter(isObject)
    .flatMap(({ provider = 'openai', url }) => {
      return httpEffect({ url: url ?? providerNamed(provider)?.origin ?? '' }).systems;
    });
  return { safety: 'read', systems };
}

export function fileItem(key: string, file: FileHandle): NewItem {
  return { json: plainJson(binaryFieldsOf(file)), files: { [key]: file } };
}
