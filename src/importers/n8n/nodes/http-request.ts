import type { Json } from '../../../workflow/json.ts';
import { limits } from '../../../workflow/limits.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf } from '../options.ts';
import { retryOf } from '../step-settings.ts';
import type { Translator } from '../translator.ts';
import { pagesOf } from './http-pages.ts';
import { earlyRequest } from './http-request-v1.ts';
import {
  encodingFor,
  fieldsOf,
  jsonBodyOf,
  lastOfEachName,
  milliseconds,
  type Options,
  type Row,
  rowAt,
} from './http-shared.ts';

const DEFAULT_TIMEOUT_MS = 300_000;
/** n8n sends all its items at once. Writes go one by one here, so that a crash leaves at most one in doubt. */
const READS_AT_ONCE = 10;
const RESPONSE = 'options.response.response';

export const httpRequest: Translator = {
  nodeType: 'n8n-nodes-base.httpRequest',
  versions: [1, 2, 3, 4, 4.1, 4.2, 4.3, 4.4],
  kind: 'step',
  translate(node) {
    const { method, credential, redirects, ...options } = node.version < 3 ? earlyRequest(node) : request(node);
    if (method === 'POST' || method === 'PATCH')
      node.safer('a request whose reply is lost is sent again only if it has an idempotency key');
    return {
      type: 'http',
      method,
      url: node.value('url', ''),
      credential: node.version === 1 ? credential : chosenCredential(node),
      ...options,
      redirects: redirects === limits.redirects ? undefined : redirects,
      proxy: node.value('options.proxy') || undefined,
      concurrency: method === 'GET' && !options.pages ? READS_AT_ONCE : undefined,
      retry: options.acceptAnyStatus ? (retryOf(node.node, true) as Json) : undefined,
    };
  },
};

export function chosenCredential(node: NodeReader): string | undefined {
  const types = {
    none: undefined,
    genericCredentialType: node.raw('genericAuthType'),
    predefinedCredentialType: node.raw('nodeCredentialType'),
  };
  return credentialOf(
    node,
    types[node.choice('authentication', ['none', 'genericCredentialType', 'predefinedCredentialType'])],
  );
}

function request(node: NodeReader): Options {
  // The first few belong to the editor. The rest stay behind when their switch is turned off.
  node.ignore(
    '',
    'curlImport',
    'infoMessage',
    'httpVariantWarning',
    'preBuiltAgentsCalloutHttpRequest',
    'responseFormat',
  );
  node.ignore('specifyQuery', 'queryParameters', 'jsonQuery', 'specifyHeaders', 'headerParameters', 'jsonHeaders');
  node.ignore(
    'contentType',
    'specifyBody',
    'bodyParameters',
    'jsonBody',
    'body',
    'rawContentType',
    'inputDataFieldName',
  );
  // Header names have no case.
  node.ignore('options.lowercaseHeaders');
  if (node.flag('provideSslCertificates')) node.lacks('a client certificate');
  if (node.flag('options.sendCredentialsOnCrossOriginRedirect'))
    node.safer('keys and cookies do not follow a redirect to another origin');

  const query = node.flag('sendQuery') ? (jsonText(node, 'Query') ?? fieldsOf(rowsOf(node, 'query'))) : undefined;
  const queryArrays = node.value('options.queryParameterArrays', 'indices');
  const sendsHeaders = node.flag('sendHeaders');
  const headersText = sendsHeaders ? jsonText(node, 'Headers') : undefined;
  const headers = sendsHeaders && headersText === undefined ? rowsOf(node, 'header').filter(({ name }) => name) : [];
  const body = node.flag('sendBody') ? bodyOf(node, headers) : {};
  const pages = pagesOf(node);
  const format = node.choice(`${RESPONSE}.responseFormat`, ['autodetect', 'json', 'text', 'file']);
  const field = node.value(`${RESPONSE}.outputPropertyName`);
  return {
    method: node.value('method', 'GET'),
    query,
    queryArrays: query || pages ? queryArrays : undefined,
    headers: headersText ?? fieldsOf(headers),
    ...body,
    timeout: milliseconds(node.value('options.timeout') || DEFAULT_TIMEOUT_MS),
    redirects: redirectsOf(node),
    skipTlsVerification: node.value('options.allowUnauthorizedCerts'),
    acceptAnyStatus: node.value(`${RESPONSE}.neverError`),
    batch: batchOf(node),
    pages,
    reply: {
      format: format === 'autodetect' ? undefined : format,
      field: format === 'autodetect' ? undefined : field,
      full: node.value(`${RESPONSE}.fullResponse`),
      bare: true,
      plainJsonOnly: format === 'autodetect' || undefined,
    },
  };
}

function jsonText(node: NodeReader, part: 'Query' | 'Headers'): Json | undefined {
  return node.choice(`specify${part}`, ['keypair', 'json']) === 'json' ? node.value(`json${part}`, '') : undefined;
}

/** A list that was never touched holds one blank row, which the export leaves out. */
function pathsOf(node: NodeReader, part: string): string[] {
  const list = `${part}Parameters`;
  return node.raw(list) === undefined ? [`${list}.parameters.0`] : node.rows(`${list}.parameters`);
}

function rowsOf(node: NodeReader, part: string): Row[] {
  const rows = pathsOf(node, part).map((path) => rowAt(node, path));
  return node.version < 4.3 ? lastOfEachName(rows) : rows;
}

function bodyOf(node: NodeReader, headers: Row[]): Options {
  const type = node.choice('contentType', ['json', 'form-urlencoded', 'multipart-form-data', 'raw', 'binaryData']);
  if (type === 'binaryData') return { file: node.value('inputDataFieldName', '') };
  if (type === 'raw') return { body: node.value('body', ''), contentType: node.value('rawContentType') || undefined };
  if (type === 'multipart-form-data') return { multipart: partsOf(node) };
  const written = String(node.raw('specifyBody') ?? 'keypair').replace(/^=/, '');
  const encoding = encodingFor(type, headers);
  if (written === 'json' && type === 'json') {
    const text = node.value('jsonBody', '');
    if (encoding === 'multipart-form-data') node.lacks('a multipart body written as JSON');
    return encoding === 'json' ? { jsonText: text } : { form: text, formArrays: 'indices' };
  }
  if (written === 'string' && type !== 'json') return { form: node.value('body', '') };
  if (written.includes('{{')) node.lacks('specifyBody as an expression');
  // With any other choice n8n sends no body.
  if (written !== 'keypair') return {};
  if (encoding === 'multipart-form-data') return { multipart: partsOf(node) };
  if (encoding === 'json') return jsonBodyOf(lastOfEachName(rowsOf(node, 'body')), node.version < 4);
  return { form: fieldsOf(rowsOf(node, 'body')), formArrays: 'indices' };
}

function partsOf(node: NodeReader): Json[] {
  const parts = pathsOf(node, 'body').map((path) => {
    const { name, value } = rowAt(node, path);
    const isFile = node.choice(`${path}.parameterType`, ['formData', 'formBinaryData']) === 'formBinaryData';
    return { name, ...(isFile ? { file: node.value(`${path}.inputDataFieldName`, '') } : { value }) };
  });
  return node.version < 4.2 ? lastOfEachName(parts) : parts;
}

function redirectsOf(node: NodeReader): Json {
  const most = node.value('options.redirect.redirect.maxRedirects', limits.redirects);
  if (!node.flag('options.redirect.redirect.followRedirects', node.version >= 4)) return 0;
  return typeof most === 'number' ? Math.min(most, limits.redirects) : most;
}

function batchOf(node: NodeReader): Json | undefined {
  if (node.raw('options.batching.batch') === undefined) return undefined;
  const size = node.value('options.batching.batch.batchSize', 50);
  const pause = node.value('options.batching.batch.batchInterval', 1000);
  return Number(size) < 0 || !pause ? undefined : { size: size || 1, pause: milliseconds(pause) };
}
