// The nodes for one provider each. They put out that provider's own reply.
import type { Json } from '../../../workflow/json.ts';
import { optional, renamed, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { unlessEmpty } from '../options.ts';
import { connectionOf } from './models.ts';
import { toolsOf } from './parts.ts';
import { type Options, positive, type Translate, translator } from './shared.ts';

export const BODY = '{{ $response.body }}';

const ROLES: Record<string, string> = { user: 'user', system: 'system', assistant: 'assistant', model: 'assistant' };

export function byOperation(resources: Record<string, Record<string, Translate>>): Translate {
  return (node) => node.pick('operation', node.pick('resource', resources))(node);
}

export function messageAt(node: NodeReader, row: string): Options {
  return { role: node.pick(`${row}.role`, ROLES), text: node.value(`${row}.content`, '') };
}

/** With tools attached, such a node is an agent. */
export function asking(node: NodeReader): Options & { type: string } {
  const [tools, maxTurns] = [toolsOf(node), positive(node, 'options.maxToolsIterations') ?? 15];
  node.ignore('hideTools');
  const kind = tools ? { type: 'ai.agent', tools, maxTurns, maxTokens: 'none' } : { type: 'ai.prompt' };
  return { ...kind, acceptCutOff: true };
}

/** The files of a node that takes either addresses or files of the item. */
export function inputsOf(node: NodeReader, urls: string, choice = 'inputType'): Options {
  node.ignore(urls, 'binaryPropertyName');
  const byUrl = node.choice(choice, ['url', 'binary', 'base64']) === 'url';
  return byUrl ? { urls: required(node, urls) } : { files: node.value('binaryPropertyName', 'data') };
}

export function editedImages(node: NodeReader): Json[] {
  const keys = node.rows('images.values').map((row) => node.value(`${row}.binaryPropertyName`, 'data'));
  return keys.length > 0 ? keys : [node.value('binaryPropertyName', 'data')];
}

function geminiModel(node: NodeReader, newest?: string): Options {
  const name = optional(node, 'modelId') ?? (node.version >= 1.2 ? newest : undefined) ?? required(node, 'modelId');
  return connectionOf(node, 'gemini', 'googlePalmApi', name);
}

function geminiShape(node: NodeReader): string {
  const merges = node.flag('options.includeMergedResponse');
  if (!node.flag('simplify', true)) return BODY;
  return merges
    ? '{{ { ...$response.body.candidates[0], mergedResponse: $response.text } }}'
    : '{{ $response.body.candidates[0] }}';
}

const geminiMessage: Translate = (node) => {
  const thinkingBudget = optional(node, 'options.thinkingBudget');
  const generationConfig = unlessEmpty({
    responseMimeType: node.flag('jsonOutput') ? 'application/json' : undefined,
    thinkingConfig: unlessEmpty({ thinkingBudget }),
  });
  const common = asking(node);
  const builtIn = ['googleSearch', 'urlContext', 'codeExecution'].filter(
    (name) => node.flag(`builtInTools.${name}`) || node.flag(`options.${name}`),
  );
  if (builtIn.length > 0 && common.tools) node.lacks("Gemini's own tools together with others");
  const sampling = ['temperature', 'topP', 'topK', 'frequencyPenalty', 'presencePenalty'].map((name) => [name, name]);
  return {
    ...common,
    model: {
      ...geminiModel(node, 'gemini-3-flash-preview'),
      ...renamed(node, 'options', { ...Object.fromEntries(sampling), maxOutputTokens: 'maxTokens' }),
      extra: unlessEmpty({
        generationConfig,
        tools: builtIn.length > 0 ? builtIn.map((name) => ({ [name]: {} })) : undefined,
      }),
    },
    system: optional(node, 'options.systemMessage'),
    messages: node.rows('messages.values').map((row) => messageAt(node, row)),
    shape: geminiShape(node),
  };
};

const geminiAnalysis =
  (kind: string, fixedPrompt?: string): Translate =>
  (node) => ({
    ...asking(node),
    model: { ...geminiModel(node), maxTokens: positive(node, 'options.maxOutputTokens') },
    prompt: fixedPrompt ?? node.value('text', `What's in this ${kind}?`),
    ...inputsOf(node, `${kind}Urls`),
    shape: geminiShape(node),
  });

const geminiImage =
  (edits: boolean): Translate =>
  (node) => ({
    type: 'ai.image',
    model:
      edits && !optional(node, 'modelId')
        ? connectionOf(node, 'gemini', 'googlePalmApi', 'gemini-2.5-flash-image')
        : geminiModel(node, 'gemini-3.1-flash-image-preview'),
    prompt: required(node, 'prompt'),
    files: edits ? editedImages(node) : undefined,
    count: optional(node, 'options.sampleCount'),
    into: optional(node, 'options.binaryPropertyOutput') ?? (edits ? 'edited' : undefined),
  });

function claude(node: NodeReader): Options & { type: string } {
  const merged = node.flag('options.includeMergedResponse') ? '{{ $response.text }}' : undefined;
  const simple = { content: '{{ $response.body.content }}', merged_response: merged };
  return {
    ...asking(node),
    model: {
      ...connectionOf(node, 'anthropic', 'anthropicApi', required(node, 'modelId')),
      ...renamed(node, 'options', { temperature: 'temperature', topP: 'topP', topK: 'topK' }),
      maxTokens: positive(node, 'options.maxTokens') ?? 1024,
    },
    shape: node.flag('simplify', true) ? simple : BODY,
  };
}

const claudeMessage: Translate = (node) => {
  node.ignore('attachmentsInputType', 'attachmentsUrls', 'binaryPropertyName');
  for (const tool of ['webSearch', 'codeExecution']) if (node.flag(`options.${tool}`)) node.lacks(`the tool ${tool}`);
  return {
    ...claude(node),
    system: optional(node, 'options.system'),
    messages: node.rows('messages.values').map((row) => messageAt(node, row)),
    ...(node.flag('addAttachments') && inputsOf(node, 'attachmentsUrls', 'attachmentsInputType')),
  };
};

const claudeAnalysis =
  (kind: string): Translate =>
  (node) => ({
    ...claude(node),
    prompt: node.value('text', `What's in this ${kind}?`),
    ...inputsOf(node, `${kind}Urls`),
  });

export const vendors = [
  translator(
    'googleGemini',
    [1.2],
    byOperation({
      text: { message: geminiMessage },
      image: { generate: geminiImage(false), edit: geminiImage(true), analyze: geminiAnalysis('image') },
      audio: { transcribe: geminiAnalysis('audio', 'Write down what is said.'), analyze: geminiAnalysis('audio') },
      document: { analyze: geminiAnalysis('document') },
      video: {
        generate(node) {
          node.lacks('making a video');
          return { type: 'ai.prompt' };
        },
        analyze: geminiAnalysis('video'),
      },
    }),
  ),
  translator(
    'anthropic',
    [1],
    byOperation({
      text: { message: claudeMessage },
      image: { analyze: claudeAnalysis('image') },
      document: { analyze: claudeAnalysis('document') },
    }),
  ),
];
