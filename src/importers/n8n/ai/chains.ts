// The agent and the chains.
import { type Json, valueAt } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import { optional, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { loaderOf, splitterOf } from './documents.ts';
import { modelsOf } from './models.ts';
import { memoryOf, parsedAnswer, parserOf, repairsOf, toolsOf } from './parts.ts';
import { chosenSchema, USUAL_EXAMPLE } from './schemas.ts';
import { concurrencyOf, type Options, type Translate, translator } from './shared.ts';

const STEPS =
  '{{ $response.toolUses.map((use) => ({ action: { tool: use.tool, toolInput: use.arguments }, observation: use.reply })) }}';
const ROLES = {
  SystemMessagePromptTemplate: 'system',
  AIMessagePromptTemplate: 'assistant',
  HumanMessagePromptTemplate: 'user',
};

export const agent: Translate = (node) => {
  const { version } = node;
  const older = ['conversationalAgent', 'openAiFunctionsAgent', 'reActAgent', 'planAndExecuteAgent'] as const;
  const kind = node.choice('agent', version < 1.6 ? [...older, 'toolsAgent'] : ['toolsAgent', ...older]);
  if (kind !== 'toolsAgent' && kind !== 'openAiFunctionsAgent')
    node.differs("the model uses tools by its provider's own calls, not by text that it writes");
  // These are about n8n's editor and its tracing.
  node.ignore('options.autoSaveHighlightedData', 'options.tracingMetadata', 'options.enableStreaming');
  const parser = parserOf(node, version <= 1.2);
  const types = [
    ...(node.flag('options.passthroughBinaryImages', kind === 'toolsAgent') ? ['image/'] : []),
    ...(node.flag('options.passthroughBinaryPdfs') ? ['application/pdf'] : []),
  ];
  const isTool = node.neighbours.users.length > 0;
  return {
    type: 'ai.agent',
    ...modelsOf(node),
    system: optional(node, 'options.systemMessage') ?? optional(node, 'options.prefix'),
    prompt: isTool
      ? required(node, 'text')
      : promptOf(node, 'text', { 1: 'input', 1.1: 'chat_input', 1.2: 'chatInput' }),
    filesOfType: types.length > 0 ? types : undefined,
    memory: memoryOf(node),
    tools: toolsOf(node),
    ...parser,
    answerTool: parser && 'format_final_json_response',
    maxTurns: optional(node, 'options.maxIterations'),
    maxTokens: 'none',
    answerAtLimit: version < 3 && !parser ? 'Agent stopped due to max iterations.' : undefined,
    concurrency: concurrencyOf(node, 'options.batching', 1),
    shape: {
      output: parser ? parsedAnswer(parser.schema) : '{{ $response.text }}',
      intermediateSteps: node.flag('options.returnIntermediateSteps') ? STEPS : undefined,
    },
  };
};

/** `early` gives, for each version that has no `promptType`, the field that its prompt reads by default. */
export function promptOf(node: NodeReader, earlyName: string, early: Record<number, string>): Json {
  node.ignore('text', 'promptType', earlyName);
  const field = early[node.version];
  if (field) return node.value(earlyName, `{{ $json.${field} }}`);
  const type = node.choice('promptType', ['auto', 'define', 'guardrails']);
  return type === 'define'
    ? required(node, 'text')
    : `{{ $json.${type === 'auto' ? 'chatInput' : 'guardrailsInput'} }}`;
}

const chain: Translate = (node) => {
  const { version } = node;
  const models = modelsOf(node);
  const parser = parserOf(node, [1, 1.1, 1.3].includes(version));
  const givesJson = version >= 1.6 && valueAt(models, ['model', 'extra', 'response_format', 'type']) === 'json_object';
  const unparsed = givesJson ? '{{ $response.json }}' : { text: '{{ $response.text.trim() }}' };
  return {
    type: 'ai.prompt',
    ...models,
    ...chainMessages(node),
    prompt: promptOf(node, 'prompt', { 1: 'input', 1.1: 'chat_input', 1.2: 'chat_input', 1.3: 'chatInput' }),
    ...parser,
    concurrency: concurrencyOf(node, 'batching', version >= 1.7 ? 5 : 1),
    shape: parser ? { output: parsedAnswer(parser.schema) } : unparsed,
  };
};

function chainMessages(node: NodeReader): Options {
  const [messages, files, urls]: [Json[], Json[], Json[]] = [[], [], []];
  for (const row of node.rows('messages.messageValues')) {
    const role = node.pick(`${row}.type`, ROLES);
    const kind = node.choice(`${row}.messageType`, ['text', 'imageBinary', 'imageUrl']);
    if (kind === 'text') messages.push({ role, text: node.value(`${row}.message`, '') });
    else if (kind === 'imageUrl') urls.push(node.value(`${row}.imageUrl`, ''));
    else files.push(node.value(`${row}.binaryImageDataKey`, 'data'));
    if (node.choice(`${row}.imageDetail`, ['auto', 'low', 'high']) !== 'auto')
      node.differs('the provider chooses how closely the model looks at the image');
    node.ignore(`${row}.message`, `${row}.imageUrl`, `${row}.binaryImageDataKey`);
  }
  return Object.fromEntries(Object.entries({ messages, files, urls }).filter(([, list]) => list.length > 0));
}

function reading(node: NodeReader, text: string, fixes: boolean): Options {
  return {
    ...modelsOf(node),
    text: required(node, text),
    instructions: optional(node, 'options.systemPromptTemplate'),
    enforceSchema: false,
    repairs: repairsOf(node, fixes),
    concurrency: concurrencyOf(node, 'options.batching', node.version >= 1.1 ? 5 : 1),
  };
}

const extractor: Translate = (node) => {
  const byAttributes = (node.raw('schemaType') ?? 'fromAttributes') === 'fromAttributes';
  const fields = node.rows('attributes.attributes').map((row) => ({
    name: node.value(`${row}.name`, ''),
    ...Object.fromEntries(['type', 'description', 'required'].map((name) => [name, optional(node, `${row}.${name}`)])),
  }));
  node.ignore('inputSchema', 'jsonSchemaExample');
  return {
    type: 'ai.extract',
    ...reading(node, 'text', true),
    ...(byAttributes ? { fields } : { schema: chosenSchema(node, USUAL_EXAMPLE, node.version >= 1.2) }),
    shape: { output: '{{ $response.json }}' },
  };
};

const classifier: Translate = (node) => ({
  type: 'ai.classify',
  ...reading(node, 'inputText', node.flag('options.enableAutoFixing', true)),
  categories: node.rows('categories.categories').map((row) => ({
    name: node.value(`${row}.category`, ''),
    description: optional(node, `${row}.description`),
  })),
  several: node.flag('options.multiClass') || undefined,
  whenNone: node.choice('options.fallback', ['discard', 'other']) === 'discard' ? 'drop' : undefined,
});

const sentiment: Translate = (node) => {
  const common = reading(node, 'inputText', node.flag('options.enableAutoFixing', true));
  const names = String(node.value('options.categories', 'Positive, Neutral, Negative'));
  if (isTemplate(names)) node.lacks('categories that come from an expression');
  return {
    type: 'ai.classify',
    ...common,
    instructions: common.instructions ?? 'Judge the sentiment of the text.',
    categories: names.split(',').flatMap((name) => name.trim() || []),
    whenNone: 'choose',
    into: 'sentimentAnalysis',
    scores: node.flag('options.includeDetailedResults') || undefined,
  };
};

const summarizer: Translate = (node) => {
  const isFirst = node.version === 1;
  const path = isFirst ? 'options' : 'options.summarizationMethodAndPrompts.values';
  const method = node.choice(isFirst ? 'type' : `${path}.summarizationMethod`, ['map_reduce', 'refine', 'stuff']);
  const [prompt, partPrompt, firstPrompt, refinePrompt] = [
    'prompt',
    'combineMapPrompt',
    'refineQuestionPrompt',
    'refinePrompt',
  ].map((name) => optional(node, `${path}.${name}`));
  const answer = { [method === 'refine' ? 'output_text' : 'text']: '{{ $response.text }}' };
  return {
    type: 'ai.summarize',
    ...modelsOf(node),
    ...summarized(node),
    ...{
      map_reduce: { prompt, partPrompt },
      stuff: { method: 'whole', prompt },
      refine: {
        method,
        prompt: firstPrompt,
        refinePrompt: refinePrompt?.toString().replaceAll('{existing_answer}', '{summary}'),
      },
    }[method],
    concurrency: concurrencyOf(node, 'options.batching', node.version >= 2.1 ? 5 : 1),
    shape: { [node.version >= 2.1 ? 'output' : 'response']: answer },
  };
};

function summarized(node: NodeReader): Options {
  const from = node.choice('operationMode', ['nodeInputJson', 'nodeInputBinary', 'documentLoader']);
  const isSimple = node.choice('chunkingMode', ['simple', 'advanced']) === 'simple';
  const simple = { chunkSize: node.value('chunkSize', 1000), chunkOverlap: node.value('chunkOverlap', 200) };
  const file = node.value('options.binaryDataKey', 'data');
  if (node.version === 1 || from === 'documentLoader') return { ...loaderOf(node), metadata: undefined };
  return {
    ...(from === 'nodeInputJson' ? { stringsOnly: true } : { files: [file] }),
    ...(isSimple ? simple : splitterOf(node)),
  };
}

export const chains = [
  translator('agent', [1.9, 2.3, 3.1], agent),
  translator('chainLlm', [1.9], chain),
  translator('informationExtractor', [1.2], extractor),
  translator('textClassifier', [1.1], classifier),
  translator('sentimentAnalysis', [1.1], sentiment),
  translator('chainSummarization', [1, 2.1], summarizer),
];
