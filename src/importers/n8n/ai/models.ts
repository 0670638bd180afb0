// The sub-nodes for chat models.
import { convert } from '../../../steps/data/convert.ts';
import { isObject, type Json } from '../../../workflow/json.ts';
import { optional, renamed, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { milliseconds } from '../nodes/http-shared.ts';
import { credentialOf, unlessEmpty } from '../options.ts';
import { handlesErrors } from '../step-settings.ts';
import { schemaIn } from './schemas.ts';
import { type Options, type Parts, positive, readPart } from './shared.ts';

const SAMPLING = Object.fromEntries(
  ['temperature', 'topP', 'frequencyPenalty', 'presencePenalty'].map((name) => [name, name]),
);
const CLAUDE: Record<number, string> = {
  1: 'claude-2',
  1.1: 'claude-3-sonnet-20240229',
  1.2: 'claude-3-5-sonnet-20240620',
  1.3: 'claude-sonnet-4-5-20250929',
  1.6: 'claude-sonnet-5',
};
const JSON_MODE = { type: 'json_object' };

const MODELS: Parts<Options> = {
  lmChatOpenAi: [1.3, openAi],
  lmChatAzureOpenAi: [1, azure],
  lmChatOpenRouter: [1, (node) => usual(node, 'openrouter', 'openRouterApi', 'openai/gpt-4.1-mini')],
  lmChatGroq: [1, (node) => usual(node, 'groq', 'groqApi', 'llama3-8b-8192')],
  lmChatDeepSeek: [1, (node) => usual(node, 'deepseek', 'deepSeekApi', 'deepseek-chat')],
  lmChatXAiGrok: [1, (node) => usual(node, 'xai', 'xAiApi', 'grok-2-vision-1212')],
  lmChatMistralCloud: [
    1,
    (node) =>
      usual(node, 'mistral', 'mistralCloudApi', 'mistral-small', {
        ...renamed(node, 'options', { safeMode: 'safe_prompt', randomSeed: 'random_seed' }),
      }),
  ],
  lmChatOllama: [1, ollama],
  lmOllama: [1, ollama],
  lmChatAnthropic: [1.6, anthropic],
  lmChatGoogleGemini: [1.2, gemini],
};

/** The model of a node and its stand-by, with the attempts that n8n would make. */
export function modelsOf(node: NodeReader): Options {
  const parts = node.fold('ai_languageModel');
  if (parts.length === 0) node.isIncomplete('no model is attached to it');
  const [model, second] = parts.map((part) => readPart(part, MODELS));
  const { retryOnFail, maxTries } = node.node;
  const retries = Number(parts[0]?.raw('options.maxRetries') ?? 2) || 0;
  return {
    model,
    fallback: node.flag('needsFallback') ? second : undefined,
    acceptCutOff: true,
    // n8n's models ask again by themselves, whatever the node is set to.
    retry: {
      attempts: Math.max(1, Math.round((retries + 1) * (retryOnFail ? maxTries : 1))),
      countRateLimits: handlesErrors(node.node) || undefined,
    },
  };
}

export function attachedModel(node: NodeReader): Options | undefined {
  return readPart(node.fold('ai_languageModel')[0], MODELS);
}

export function connectionOf(node: NodeReader, provider: string, credential: string, name: Json): Options {
  const timeout = positive(node, 'options.timeout');
  return { provider, name, credential: credentialOf(node, credential), timeout: timeout && milliseconds(timeout) };
}

function usual(node: NodeReader, provider: string, credential: string, name: Json, extra: Options = {}): Options {
  node.ignore('options.maxRetries');
  const isJson = node.choice('options.responseFormat', ['text', 'json_object']) === 'json_object';
  return {
    ...connectionOf(node, provider, credential, optional(node, 'model') ?? name),
    ...renamed(node, 'options', SAMPLING),
    maxTokens: positive(node, 'options.maxTokens') ?? positive(node, 'options.maxTokensToSample'),
    extra: unlessEmpty({ response_format: isJson ? JSON_MODE : undefined, ...unlessEmpty(extra) }),
  };
}

function openAi(node: NodeReader): Options {
  node.ignore('responsesApiEnabled');
  const body = convert(node.value('options.extraBody', '{}'), 'object');
  if (!isObject(body)) node.lacks('an extraBody that is not a JSON object');
  const extra = {
    ...openAiExtras(node),
    reasoning_effort: optional(node, 'options.reasoningEffort'),
    ...(body as Options),
  };
  return { ...usual(node, 'openai', 'openAiApi', 'gpt-5-mini', extra), url: optional(node, 'options.baseURL') };
}

/** The options for OpenAI's Responses API, in the terms of its Chat Completions. */
export function openAiExtras(node: NodeReader): Options {
  const path = node.rows('options.textFormat.textOptions')[0] ?? 'options.textFormat.textOptions';
  const type = node.choice(`${path}.type`, ['text', 'json_object', 'json_schema', '']);
  const about = renamed(node, path, { name: 'name', description: 'description', strict: 'strict' });
  node.ignore(`${path}.schema`);
  const schema = type === 'json_schema' ? schemaIn(node, `${path}.schema`, { message: '' }) : undefined;
  const bySchema = schema && { type, json_schema: { ...about, name: about.name ?? 'my_schema', schema } };
  return {
    response_format: type === 'json_object' ? JSON_MODE : bySchema,
    verbosity: optional(node, `${path}.verbosity`),
    ...renamed(node, 'options', {
      serviceTier: 'service_tier',
      promptCacheKey: 'prompt_cache_key',
      safetyIdentifier: 'safety_identifier',
    }),
  };
}

function azure(node: NodeReader): Options {
  node.choice('authentication', ['azureOpenAiApi']);
  return usual(node, 'azure', 'azureOpenAiApi', required(node, 'model'));
}

function ollama(node: NodeReader): Options {
  const isJson = node.choice('options.format', ['default', 'json']) === 'json';
  if (node.raw('options.keepAlive')) node.differs('Ollama keeps the model loaded for as long as it is set to itself');
  const extra = {
    response_format: isJson ? JSON_MODE : undefined,
    reasoning_effort: node.flag('options.think', true) ? undefined : 'none',
  };
  return { ...usual(node, 'ollama', 'ollamaApi', 'llama3.2', extra), maxTokens: positive(node, 'options.numPredict') };
}

function anthropic(node: NodeReader): Options {
  node.ignore('options.streaming');
  const mode = node.flag('options.thinking')
    ? 'manual'
    : node.choice('options.thinkingMode', ['disabled', 'manual', 'adaptive']);
  const [budget_tokens, effort] = [node.value('options.thinkingBudget', 1024), node.value('options.effort', 'medium')];
  const caching = node.choice('options.promptCaching', ['disabled', '5m', '1h']);
  const sampling = { ...renamed(node, 'options', SAMPLING), topK: positive(node, 'options.topK') };
  const name = optional(node, 'model') ?? CLAUDE[node.version] ?? 'claude-sonnet-4-6';
  return {
    ...connectionOf(node, 'anthropic', 'anthropicApi', name),
    ...(mode === 'disabled' && sampling),
    maxTokens: positive(node, 'options.maxTokensToSample') ?? 4096,
    extra: unlessEmpty({
      ...(mode === 'manual' && { thinking: { type: 'enabled', budget_tokens } }),
      ...(mode === 'adaptive' && { thinking: { type: 'adaptive' }, output_config: { effort } }),
      ...(caching !== 'disabled' && { cache_control: { type: 'ephemeral', ttl: caching } }),
    }),
  };
}

function gemini(node: NodeReader): Options {
  const name = optional(node, 'modelName') ?? (node.version === 1 ? 'gemini-2.5-flash' : 'gemini-3-flash-preview');
  const safetySettings = node.rows('options.safetySettings.values').map((row) => ({
    category: node.value(`${row}.category`, 'HARM_CATEGORY_UNSPECIFIED'),
    threshold: node.value(`${row}.threshold`, 'HARM_BLOCK_THRESHOLD_UNSPECIFIED'),
  }));
  return {
    ...connectionOf(node, 'gemini', 'googlePalmApi', name),
    ...renamed(node, 'options', { ...SAMPLING, topK: 'topK' }),
    maxTokens: positive(node, 'options.maxOutputTokens'),
    extra: safetySettings.length > 0 ? { safetySettings } : undefined,
  };
}
