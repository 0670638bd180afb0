// The OpenAI nodes.
import type { Json } from '../../../workflow/json.ts';
import { optional, renamed, required } from '../apps/app.ts';
import type { NodeReader } from '../node-reader.ts';
import { unlessEmpty } from '../options.ts';
import { connectionOf, openAiExtras } from './models.ts';
import { type Options, positive, type Translate, translator } from './shared.ts';
import { asking, BODY, byOperation, editedImages, inputsOf, messageAt } from './vendors.ts';

const CHOICE = '$response.body.choices[0]';
const SAMPLING = {
  temperature: 'temperature',
  topP: 'topP',
  frequency_penalty: 'frequencyPenalty',
  presence_penalty: 'presencePenalty',
};

function modelOf(node: NodeReader, name: Json, extra: Options = {}): Options {
  return { ...connectionOf(node, 'openai', 'openAiApi', name), extra: unlessEmpty(extra) };
}

function chatModelOf(node: NodeReader, name: Json, extra?: Options): Options {
  if ((node.raw('options.n') ?? 1) !== 1) node.lacks('more than one answer');
  const maxTokens = positive(node, 'options.maxTokens');
  return { ...modelOf(node, name, extra), ...renamed(node, 'options', SAMPLING), maxTokens };
}

const message: Translate = (node) => {
  const isJson = node.flag('jsonOutput');
  const parsed = `{ ...${CHOICE}, message: { ...${CHOICE}.message, content: $response.json } }`;
  const whole = isJson ? `{{ { ...$response.body, choices: [${parsed}] } }}` : BODY;
  return {
    ...asking(node),
    model: chatModelOf(node, required(node, 'modelId'), {
      response_format: isJson ? { type: 'json_object' } : undefined,
      reasoning_effort: optional(node, 'options.reasoning_effort'),
    }),
    // OpenAI refuses to give JSON unless a message asks for it.
    system: isJson ? 'Answer in JSON.' : undefined,
    messages: node.rows('messages.values').map((row) => messageAt(node, row)),
    shape: node.flag('simplify', true) ? `{{ ${isJson ? parsed : CHOICE} }}` : whole,
  };
};

/** A message as the Responses API gives it. */
function responseMessage(node: NodeReader, field: 'text' | 'json'): Json {
  node.differs("the model is asked through OpenAI's Chat Completions, and its answer is put in the form of a response");
  const content = [{ type: 'output_text', annotations: [], logprobs: [], text: `{{ $response.${field} }}` }];
  return { id: '{{ $response.body.id }}', type: 'message', status: 'completed', content, role: 'assistant' };
}

function wholeResponse(output: Json): Json {
  const usage = ['input', 'output', 'total'].map((kind) => [`${kind}_tokens`, `{{ $response.usage.${kind}Tokens }}`]);
  const about = {
    id: '{{ $response.body.id }}',
    object: 'response',
    status: 'completed',
    model: '{{ $response.body.model }}',
  };
  return { ...about, output: [output], usage: Object.fromEntries(usage) };
}

const response: Translate = (node) => {
  const [messages, files, urls]: [Options[], Json[], Json[]] = [[], [], []];
  for (const row of node.rows('responses.values')) {
    const type = node.choice(`${row}.type`, ['text', 'image', 'file']);
    if (type === 'text') messages.push(messageAt(node, row));
    else if (node.choice(`${row}.${type}Type`, ['url', 'base64']) === 'url')
      urls.push(required(node, `${row}.${type}Url`));
    else files.push(node.value(`${row}.binaryPropertyName`, 'data'));
    node.ignore(`${row}.role`, `${row}.content`, `${row}.fileName`);
  }
  const reasoning = node.rows('options.reasoning.reasoningOptions')[0] ?? 'options.reasoning.reasoningOptions';
  node.ignore(`${reasoning}.summary`, 'options.store');
  const extra: Options = { ...openAiExtras(node), reasoning_effort: optional(node, `${reasoning}.effort`) };
  const output = responseMessage(node, extra.response_format ? 'json' : 'text');
  if (extra.response_format) messages.unshift({ role: 'system', text: 'Answer in JSON.' });
  return {
    ...asking(node),
    model: chatModelOf(node, required(node, 'modelId'), extra),
    system: optional(node, 'options.instructions'),
    messages,
    files: files.length > 0 ? files : undefined,
    urls: urls.length > 0 ? urls : undefined,
    shape: node.flag('simplify', true) ? { output: [output] } : wholeResponse(output),
  };
};

const analyze: Translate = (node) => {
  const name = node.version < 1.4 ? (optional(node, 'modelId') ?? 'gpt-4-vision-preview') : required(node, 'modelId');
  const output = node.version >= 2 ? responseMessage(node, 'text') : undefined;
  const [simple, whole] = output ? [{ 0: output }, wholeResponse(output)] : [{ content: '{{ $response.text }}' }, BODY];
  return {
    ...asking(node),
    model: {
      ...modelOf(node, name),
      maxTokens: positive(node, 'options.maxTokens') ?? 300,
      imageDetail: optional(node, 'options.detail'),
    },
    prompt: node.value('text', "What's in this image?"),
    ...inputsOf(node, 'imageUrls'),
    shape: node.flag('simplify', true) ? simple : whole,
  };
};

const draw: Translate = (node) => {
  const name =
    optional(node, 'modelId') ?? optional(node, 'model') ?? (node.version >= 2.2 ? 'gpt-image-1-mini' : 'dall-e-3');
  node.ignore('model');
  const quality = optional(node, name === 'dall-e-3' ? 'options.dalleQuality' : 'options.quality');
  node.ignore('options.dalleQuality', 'options.quality');
  return {
    type: 'ai.image',
    model: modelOf(node, name, { quality, style: optional(node, 'options.style') }),
    prompt: required(node, 'prompt'),
    ...renamed(node, 'options', { n: 'count', size: 'size', returnImageUrls: 'links', binaryPropertyOutput: 'into' }),
  };
};

const edit: Translate = (node) => {
  const name = optional(node, 'modelId') ?? optional(node, 'model') ?? 'gpt-image-1';
  return {
    type: 'ai.image',
    model: modelOf(node, name, {
      ...renamed(node, '', {
        quality: 'quality',
        outputFormat: 'output_format',
        outputCompression: 'output_compression',
      }),
      ...renamed(node, 'options', { user: 'user', background: 'background', inputFidelity: 'input_fidelity' }),
    }),
    prompt: required(node, 'prompt'),
    files: editedImages(node),
    mask: optional(node, 'options.imageMask'),
    count: optional(node, 'n'),
    size: node.value('size', '1024x1024'),
    links: node.choice('responseFormat', ['url', 'b64_json']) === 'url' && name === 'dall-e-2',
  };
};

const speak: Translate = (node) => ({
  type: 'ai.speak',
  model: modelOf(node, node.value('model', 'tts-1')),
  text: required(node, 'input'),
  voice: optional(node, 'voice'),
  ...renamed(node, 'options', { response_format: 'format', speed: 'speed', binaryPropertyOutput: 'into' }),
});

const listen =
  (toEnglish?: true): Translate =>
  (node) => ({
    type: 'ai.transcribe',
    model: modelOf(node, 'whisper-1', { temperature: optional(node, 'options.temperature') }),
    file: node.value('binaryPropertyName', 'data'),
    language: optional(node, 'options.language'),
    toEnglish,
    shape: BODY,
  });

const operations = (text: Record<string, Translate>): Translate =>
  byOperation({
    text,
    image: { generate: draw, analyze, edit },
    audio: { generate: speak, transcribe: listen(), translate: listen(true) },
  });

/** The node that n8n had before its nodes for models. */
const early: Translate = (node) => {
  if (node.raw('resource') !== 'chat') node.lacks(`resource set to ${JSON.stringify(node.raw('resource') ?? 'text')}`);
  node.choice('operation', ['complete']);
  return {
    ...asking(node),
    model: chatModelOf(node, node.value(node.version === 1 ? 'model' : 'chatModel', 'gpt-3.5-turbo')),
    messages: node.rows('prompt.messages').map((row) => messageAt(node, row)),
    shape: node.flag('simplifyOutput', true) ? `{{ ${CHOICE} }}` : BODY,
  };
};

export const openAiNodes = [
  translator('openAi', [1.8], operations({ message })),
  translator('openAi', [2.3], operations({ response })),
  translator('n8n-nodes-base.openAi', [1.1], early),
];
