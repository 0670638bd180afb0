// The sub-nodes for output parsers and memories.
import { type Json, valueAt } from '../../../workflow/json.ts';
import { required } from '../apps/app.ts';
import { TOOL } from '../attachments.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf } from '../options.ts';
import { attachedModel } from './models.ts';
import { chosenSchema, schemaIn, USUAL_EXAMPLE } from './schemas.ts';
import { type Options, PACKAGE, type Parts, positive, readPart } from './shared.ts';

const PARSERS: Parts<Options> = {
  outputParserStructured: [1.3, structured],
  outputParserAutofixing: [1, autofixing],
};

const MEMORIES: Parts<Options> = {
  memoryBufferWindow: [1.4, windowMemory],
  memoryPostgresChat: [1.4, postgresMemory],
  memoryRedisChat: [1.6, redisMemory],
};

/** Stands for the whole conversation, which early versions give the model. */
const ALL_EXCHANGES = 1000;

/** `always` is for versions that have no switch for it. */
export function parserOf(node: NodeReader, always: boolean): Options | undefined {
  const isOn = node.flag('hasOutputParser') || always;
  const parser = isOn ? readPart(node.fold('ai_outputParser')[0], PARSERS) : void node.take('ai_outputParser');
  return parser && { ...parser, enforceSchema: false, repairs: repairsOf(node, parser.repairs === 1) };
}

/** Where n8n would try the whole node again, the model is asked to mend its answer. */
export function repairsOf({ node }: NodeReader, fixes: boolean): number {
  return Math.min(10, Number(fixes) + (node.retryOnFail ? Math.max(0, Math.round(node.maxTries) - 1) : 0));
}

/** n8n puts the answer in `output`, but does not wrap one twice. */
export function parsedAnswer(schema: Json | Options | Options[] | undefined): string {
  const fields = Object.keys(valueAt(schema, ['properties']) ?? {});
  return fields.join() === 'output' ? '{{ $response.json.output }}' : '{{ $response.json }}';
}

export function memoryOf(node: NodeReader): Options | undefined {
  return readPart(node.fold('ai_memory')[0], MEMORIES);
}

export function toolsOf(node: NodeReader): string[] | undefined {
  const names = node.take(TOOL).map(({ from }) => from);
  return names.length > 0 ? names : undefined;
}

function structured(node: NodeReader): Options {
  node.ignore('jsonSchema', 'prompt');
  const schema =
    node.version < 1.2
      ? schemaIn(node, 'jsonSchema', USUAL_EXAMPLE)
      : chosenSchema(node, USUAL_EXAMPLE, node.version >= 1.3);
  const ownPrompt = node.flag('customizeRetryPrompt');
  if (node.flag('autoFix')) return { schema, ...fixing(node, ownPrompt) };
  node.take('ai_languageModel');
  return { schema };
}

function autofixing(node: NodeReader): Options {
  const inner = readPart(node.fold('ai_outputParser')[0], PARSERS);
  if (!inner) node.isIncomplete('no parser that it can mend is attached to it');
  return { ...inner, ...fixing(node, node.raw('options.prompt') !== undefined) };
}

function fixing(node: NodeReader, ownPrompt: boolean): Options {
  if (ownPrompt) node.differs("an answer that does not fit is sent back in Masar's words, not with this node's prompt");
  return { repairs: 1, repairModel: attachedModel(node) };
}

function windowMemory(node: NodeReader): Options {
  node.safer('the conversation is kept on disk, and outlasts a restart');
  return { session: earlySessionOf(node) ?? sessionOf(node, 1.4), exchanges: node.value('contextWindowLength', 5) };
}

function postgresMemory(node: NodeReader): Options {
  return {
    session: sessionOf(node, 1.4),
    exchanges: node.value('contextWindowLength', node.version < 1.1 ? ALL_EXCHANGES : 5),
    in: 'postgres',
    credential: credentialOf(node, 'postgres'),
    table: node.value('tableName', 'n8n_chat_histories'),
  };
}

function redisMemory(node: NodeReader): Options {
  const seconds = positive(node, 'sessionTTL');
  return {
    session: earlySessionOf(node) ?? sessionOf(node, 1.6),
    exchanges: node.value('contextWindowLength', node.version < 1.3 ? ALL_EXCHANGES : 5),
    in: 'redis',
    credential: credentialOf(node, 'redis'),
    expire: seconds && `${seconds}s`,
  };
}

function earlySessionOf(node: NodeReader): Json | undefined {
  if (node.version >= 1.2) return undefined;
  return node.value('sessionKey', node.version === 1 ? 'chat_history' : '{{ $json.sessionId }}');
}

/** From the version `ownSince` on, each memory has the session to itself. */
function sessionOf(node: NodeReader, ownSince: number): Json {
  if (node.choice('sessionIdType', ['fromInput', 'customKey']) === 'customKey') return required(node, 'sessionKey');
  node.ignore('sessionKey');
  const chat = node.neighbours.nodes.find(({ type }) => type === `${PACKAGE}chatTrigger`);
  const session = `$json.sessionId${chat ? ` ?? $(${JSON.stringify(chat.name)}).first().json.sessionId` : ''}`;
  if (node.version >= ownSince)
    return `{{ (${session})?.toString().concat(${JSON.stringify(`__${node.node.name.replace(/[^\w-]/g, '_')}`)}) }}`;
  return `{{ ${session} }}`;
}
