// One turn of a model. The AI SDK speaks each provider's protocol, and an action carries what it says.
import type { AssistantModelMessage, LanguageModel, ModelMessage, ToolSet } from 'ai';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import type { Attachments } from './attachments.ts';
import { Endpoint, merged, type Work } from './endpoint.ts';
import type { ChatModel } from './options.ts';
import type { Protocol } from './providers.ts';
import type * as Sdk from './sdk.ts';

export interface ToolOffer {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface Question {
  /** Tells it from the item's other turns. */
  name: string;
  model: ChatModel;
  hasStandBy: boolean;
  messages: ModelMessage[];
  attachments: Attachments;
  tools: readonly ToolOffer[];
  /** The schema that the provider should hold the answer to, if it can. */
  enforce?: JsonObject | undefined;
  /** What a stand-in for the model `says`, or `calls`. */
  sample(): Json;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Text where the model wrote no JSON. */
  input: Json;
}

export interface Turn {
  text: string;
  calls: ToolCall[];
  /** What the model said, as the next turn must repeat it. */
  said: AssistantModelMessage[];
  /** What ended it early, if anything did. */
  cutOffBy: string | undefined;
  usage: { inputTokens: number; outputTokens: number };
  body: Json;
}

type Settings = { baseURL: string; apiKey: string; fetch: typeof fetch; generateId(): string };

const MODELS: Record<Protocol, (sdk: typeof Sdk, name: string, settings: Settings) => LanguageModel> = {
  openai: (sdk, name, settings) => sdk.createOpenAICompatible({ ...settings, name: 'masar' })(name),
  anthropic: (sdk, name, settings) => sdk.createAnthropic(settings)(name),
  gemini: (sdk, name, settings) =>
    sdk.createGoogleGenerativeAI(settings)(encodeURIComponent(name.replace(/^models\//, ''))),
};

const CUT_OFF_BY: Record<string, string> = { length: 'the limit on tokens', 'content-filter': "the provider's filter" };

// The SDK would print its warnings among the lines of the log, which are JSON.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

export async function takeTurn(work: Work, question: Question): Promise<Turn> {
  const sdk = await import('./sdk.ts');
  const { generateText, jsonSchema } = sdk;
  const { name, model, messages } = question;
  const { temperature, topP, topK, frequencyPenalty, presencePenalty, maxTokens: maxOutputTokens } = model;
  const endpoint = await Endpoint.of(work, model);
  const { protocol } = endpoint.provider;
  let ids = 0;
  const settings: Settings = {
    baseURL: endpoint.url,
    // The credential joins the request as it is sent.
    apiKey: 'none',
    fetch: (url, init) => send(endpoint, question, String(url), init ?? {}),
    generateId: () => `call-${name}-${ids++}`,
  };
  const tools = question.tools.map(({ name, description, inputSchema }) => [
    name,
    { description, inputSchema: jsonSchema(inputSchema) },
  ]);
  const result = await generateText({
    temperature,
    topP,
    topK,
    frequencyPenalty,
    presencePenalty,
    maxOutputTokens,
    model: MODELS[protocol](sdk, model.name, settings),
    messages:
      protocol === 'openai' ? messages : messages.toSorted((a, b) => +(b.role === 'system') - +(a.role === 'system')),
    allowSystemInMessages: true,
    tools: tools.length > 0 ? (Object.fromEntries(tools) as ToolSet) : undefined,
    maxRetries: 0,
    // It must fetch nothing by itself.
    experimental_download: async (wanted) => wanted.map(() => null),
  }).catch((error: unknown) => {
    throw error instanceof MasarError
      ? error
      : new MasarError('model-failed', `${model.provider}: ${messageOf(error)}`);
  });
  const { inputTokens = 0, outputTokens = 0 } = result.usage;
  return {
    text: result.text,
    calls: result.toolCalls
      .filter(({ providerExecuted }) => !providerExecuted)
      .map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input: input as Json })),
    said: result.response.messages.filter((message) => message.role === 'assistant'),
    cutOffBy: CUT_OFF_BY[result.finishReason],
    usage: { inputTokens, outputTokens },
    body: result.response.body as Json,
  };
}

async function send(endpoint: Endpoint, question: Question, url: string, init: RequestInit): Promise<Response> {
  const { name, attachments, hasStandBy, sample } = question;
  const body = endpoint.withExtra(adapted(JSON.parse(String(init.body)), endpoint, question));
  const headers = Object.fromEntries([...new Headers(init.headers)].filter(([key]) => key.startsWith('anthropic-')));
  const reply = await endpoint.post(name, { path: url, headers, sample, ...attachments.bodyOf(body) }, hasStandBy);
  return Response.json(reply.body);
}

/** What the SDK has no setting for. */
function adapted(body: JsonObject, { provider }: Endpoint, { model, enforce, tools }: Question): JsonObject {
  const schema = provider.enforcesSchemas && tools.length === 0 && enforce?.type === 'object' ? enforce : undefined;
  if (provider.protocol === 'gemini' && schema)
    return merged(body, {
      generationConfig: { responseMimeType: 'application/json', responseJsonSchema: schema },
    }) as JsonObject;
  if (provider.protocol !== 'openai') return body;

  if (schema) body.response_format = { type: 'json_schema', json_schema: { name: 'answer', schema } };
  if (model.imageDetail)
    for (const part of (body.messages as JsonObject[]).flatMap(({ content }) => content))
      if (isObject(part) && isObject(part.image_url)) part.image_url.detail = model.imageDetail;
  // OpenAI's newer models refuse the older name, and some other servers know only that.
  const { max_tokens, ...rest } = body;
  const renames = max_tokens && (model.provider === 'openai' || model.provider === 'azure');
  return renames ? { ...rest, max_completion_tokens: max_tokens } : body;
}
