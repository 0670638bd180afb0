// The nodes for the Model Context Protocol.
import { type Json, valueAt } from '../../../workflow/json.ts';
import { optional, required } from '../apps/app.ts';
import { MCP_ANSWER } from '../mcp-server.ts';
import type { NodeReader } from '../node-reader.ts';
import { milliseconds } from '../nodes/http-shared.ts';
import { credentialOf } from '../options.ts';
import { toolsOf } from './parts.ts';
import { type Options, positive, type Translate, translator } from './shared.ts';
import { toolTranslator } from './tools.ts';

const families = ['mcp'];

const CREDENTIALS = {
  none: undefined,
  bearerAuth: 'httpBearerAuth',
  headerAuth: 'httpHeaderAuth',
  multipleHeadersAuth: 'httpMultipleHeadersAuth',
  mcpOAuth2Api: 'mcpOAuth2Api',
};

function serverOf(node: NodeReader, address: string, usuallySse: boolean): Options {
  node.ignore('sseEndpoint', 'endpointUrl');
  const transport = node.choice('serverTransport', usuallySse ? ['sse', 'httpStreamable'] : ['httpStreamable', 'sse']);
  const timeout = positive(node, 'options.timeout');
  return {
    url: required(node, address),
    transport: transport === 'sse' ? transport : undefined,
    credential: credentialOf(node, node.pick('authentication', CREDENTIALS)),
    timeout: timeout && milliseconds(timeout),
  };
}

const clientTool: Translate = (node) => {
  const include = node.choice('include', ['all', 'selected', 'except']);
  const [only, except] = [node.value('includeTools', []), node.value('excludeTools', [])];
  return {
    type: 'mcp.tools',
    ...serverOf(node, node.version === 1 ? 'sseEndpoint' : 'endpointUrl', node.version < 1.2),
    only: include === 'selected' && String(only) ? only : undefined,
    except: include === 'except' ? except : undefined,
  };
};

const client: Translate = (node) => {
  const [mapped, written] = [valueAt(node.value('parameters'), ['value']) as Json, optional(node, 'jsonInput')];
  if (!node.flag('options.convertToBinary', true)) node.lacks('keeping images and audio as text');
  return {
    type: 'mcp.call',
    ...serverOf(node, 'endpointUrl', false),
    call: required(node, 'tool'),
    arguments: (node.choice('inputMode', ['manual', 'json']) === 'json' ? written : mapped) ?? undefined,
    parseText: true,
  };
};

const trigger: Translate = (node) => {
  const { bearerAuth, headerAuth } = CREDENTIALS;
  const credential = credentialOf(node, node.pick('authentication', { none: undefined, bearerAuth, headerAuth }));
  return {
    type: 'mcp.server',
    path: String(optional(node, 'path') ?? node.node.webhookId ?? node.fallbackPath).replace(/^\/+/, ''),
    auth: credential ? { type: 'token', credential } : 'none',
    instructions: optional(node, 'instructions'),
  };
};

export const mcpNodes = [
  toolTranslator('mcpClientTool', [1.4], clientTool, families),
  translator('mcpClient', [1.1], client, { families }),
  translator('mcpTrigger', [1.1, 2.1], trigger, { kind: 'trigger', families }),
  translator(MCP_ANSWER, [1], (node) => ({ type: 'mcp.answer', tools: toolsOf(node) }), { families }),
];
