import type { Json, JsonObject } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf, type Options } from '../options.ts';
import type { Translator } from '../translator.ts';
import { responseHeaders } from './respond-to-webhook.ts';

const MODES = { onReceived: 'immediately', lastNode: 'result', responseNode: 'step' } as const;
const AUTH = {
  basicAuth: ['basic', 'httpBasicAuth'],
  headerAuth: ['token', 'httpHeaderAuth'],
  jwtAuth: ['jwt', 'jwtAuth'],
} as const;

type Mode = keyof typeof MODES;

export const webhook: Translator = {
  nodeType: 'n8n-nodes-base.webhook',
  versions: [1, 1.1, 2, 2.1],
  kind: 'trigger',
  translate(node) {
    const mode = node.choice('responseMode', ['onReceived', 'lastNode', 'responseNode']);
    const several = node.flag('multipleMethods');
    const method = node.value('httpMethod', several ? ['GET', 'POST'] : 'GET');
    // Later versions keep this switch in their files, and no longer obey it.
    const unparsed = node.flag('options.binaryData') && node.version === 1;
    node.safer(
      'the call is on disk before it is answered, and a second delivery with the same event id starts nothing',
    );
    if (mode !== 'onReceived')
      node.safer('a failure after something outside was changed is answered 202, not 500, so no sender repeats it');
    return {
      type: 'webhook',
      method,
      outputPerMethod: Array.isArray(method) || undefined,
      path: pathOf(node),
      auth: authOf(node),
      allowFrom: listIn(node.value('options.ipWhitelist')),
      allowOrigins: originsOf(node),
      onlyIf: node.value('options.onlyRunIf') || undefined,
      parse: unparsed ? 'none' : 'basic',
      nestKeys: 'query',
      refuseBots: node.flag('options.ignoreBots') || undefined,
      keepRaw: (node.flag('options.rawBody') && !unparsed) || undefined,
      fileKey: node.value('options.binaryPropertyName') || undefined,
      omitEmptyBody: (node.version === 1 && !unparsed) || undefined,
      respond: MODES[mode],
      response: responseOf(node, mode),
    };
  },
};

export function authOf(node: NodeReader, path = 'authentication'): Json | Options {
  const chosen = node.choice(path, ['none', 'basicAuth', 'headerAuth', 'jwtAuth']);
  node.ignore('requireExecuteAccess');
  if (chosen === 'none') return chosen;
  const [type, credentialType] = AUTH[chosen];
  return { type, credential: credentialOf(node, credentialType) };
}

export function originsOf(node: NodeReader): string[] {
  return listIn(node.value('options.allowedOrigins'))?.map((each) => each.replace(/\/$/, '')) ?? ['*'];
}

function pathOf(node: NodeReader): string | undefined {
  const { webhookId } = node.node;
  const path = String(node.value('path') ?? '')
    .trim()
    .replace(/^\/+/, '');
  if (!path) return webhookId;
  return webhookId && !isTemplate(path) && /(^|\/):/.test(path) ? `${webhookId}/${path}` : path;
}

export function listIn(text: Json | undefined): string[] | undefined {
  const entries = String(text ?? '')
    .split(/[\s,]+/)
    .filter(Boolean);
  return entries.length > 0 ? entries : undefined;
}

function responseOf(node: NodeReader, mode: Mode): Options {
  const [status, headers] = [statusOf(node), responseHeaders(node)];
  // Each mode leaves the settings of the others in the file.
  node.ignore('responseData', 'responseBinaryPropertyName', 'options.noResponseBody', 'options.responseData');
  node.ignore('options.responsePropertyName', 'options.responseContentType');
  if (mode === 'responseNode') return { headers };
  return { status, headers, ...(mode === 'lastNode' ? resultOf(node, headers) : receiptOf(node)) };
}

function statusOf(node: NodeReader): Json | undefined {
  const old = node.value('responseCode');
  const chosen = node.value('options.responseCode.values.responseCode');
  const custom = node.value('options.responseCode.values.customCode');
  if (node.version < 2) return old;
  return chosen === 'customCode' ? custom : chosen;
}

function receiptOf(node: NodeReader): Options {
  const body = node.value('options.responseData');
  if (body) return { body, html: true };
  return node.flag('options.noResponseBody') ? { items: 'none' } : { json: { message: 'Workflow was started' } };
}

function resultOf(node: NodeReader, headers: JsonObject | undefined): Options {
  const data = node.choice('responseData', ['firstEntryJson', 'allEntries', 'firstEntryBinary', 'noData']);
  if (data === 'noData') return { items: 'none' };
  if (data === 'allEntries') return { items: 'all', firstOutputOnly: true };
  if (data === 'firstEntryBinary')
    return { file: node.value('responseBinaryPropertyName', 'data'), download: false, firstOutputOnly: true };
  const field = node.value('options.responsePropertyName') || undefined;
  const type = node.value('options.responseContentType');
  return {
    ...(field && { field, html: true }),
    ...(type && { headers: { ...headers, 'content-type': type } }),
    firstOutputOnly: true,
    requireItem: true,
  };
}
