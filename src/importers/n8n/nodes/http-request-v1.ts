// Versions 1 and 2 of the HTTP Request node, whose parameters have little in common with later ones.
import { limits } from '../../../workflow/limits.ts';
import { isTemplate } from '../../../workflow/template.ts';
import { HOUR } from '../../../workflow/time.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf } from '../options.ts';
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

const CREDENTIAL_TYPES = {
  none: undefined,
  basicAuth: 'httpBasicAuth',
  digestAuth: 'httpDigestAuth',
  headerAuth: 'httpHeaderAuth',
  queryAuth: 'httpQueryAuth',
  oAuth1: 'oAuth1Api',
  oAuth2: 'oAuth2Api',
};
const DEFAULT_TIMEOUT_MS = HOUR;

export function earlyRequest(node: NodeReader): Options {
  node.ignore('queryParametersUi', 'headerParametersUi', 'bodyParametersUi', 'sendBinaryData', 'binaryPropertyName');
  node.ignore('queryParametersJson', 'headerParametersJson', 'bodyParametersJson');
  node.ignore('options.bodyContentType');
  const method = String(node.value('requestMethod', 'GET'));
  const reads = method === 'GET' || method === 'HEAD';
  const asJson = node.flag('jsonParameters');
  const headers = asJson ? [] : rowsOf(node, 'header').filter(({ name }) => name);
  const headersText = asJson ? node.value('headerParametersJson') : undefined;
  const followsWrites = node.flag('options.followAllRedirects') || isTemplate(method);
  const follows = node.flag('options.followRedirect', true) && (reads || followsWrites);
  const format = node.choice('responseFormat', ['json', 'string', 'file']);
  const query = asJson ? node.value('queryParametersJson') || undefined : fieldsOf(rowsOf(node, 'query'));
  const repeats = node.flag('options.useQueryString');
  const size = node.value('options.batchSize', -1);
  const pause = milliseconds(node.value('options.batchInterval', 1000));
  return {
    method,
    credential: node.version === 1 ? earlyCredential(node) : undefined,
    query,
    queryArrays: query && !repeats ? 'indices' : undefined,
    headers: headersText || fieldsOf(lastOfEachName(headers)),
    ...(!reads && method !== 'OPTIONS' && bodyOf(node, asJson, headers)),
    contentType: node.value('options.bodyContentCustomMimeType') || undefined,
    timeout: milliseconds(node.value('options.timeout') || DEFAULT_TIMEOUT_MS),
    redirects: follows ? limits.redirects : 0,
    skipTlsVerification: node.value('allowUnauthorizedCerts'),
    acceptAnyStatus: node.value('options.ignoreResponseCode'),
    batch: Number(size) < 0 ? undefined : { size: size || 1, pause },
    reply: {
      format: format === 'string' ? 'text' : format,
      field: node.value('dataPropertyName'),
      full: node.value('options.fullResponse'),
      split: node.value('options.splitIntoItems', false),
      bare: true,
      parseText: format === 'string' || undefined,
    },
  };
}

function earlyCredential(node: NodeReader): string | undefined {
  return credentialOf(node, node.pick('authentication', CREDENTIAL_TYPES));
}

function rowsOf(node: NodeReader, part: string): Row[] {
  return node.rows(`${part}ParametersUi.parameter`).map((path) => rowAt(node, path));
}

function bodyOf(node: NodeReader, asJson: boolean, headers: Row[]): Options {
  const chosen = node.choice('options.bodyContentType', ['json', 'raw', 'multipart-form-data', 'form-urlencoded']);
  const type = encodingFor(chosen, headers);
  if (asJson && node.flag('sendBinaryData')) return filesOf(node, type);
  if (asJson) {
    const text = node.value('bodyParametersJson');
    if (!text) return {};
    if (type === 'multipart-form-data') node.lacks('a multipart body written as JSON');
    if (type === 'form-urlencoded') return { form: text, formArrays: 'indices' };
    return type === 'raw' ? { body: text } : { jsonText: text };
  }
  const rows = lastOfEachName(rowsOf(node, 'body'));
  if (rows.length === 0) return {};
  if (type === 'form-urlencoded') return { form: fieldsOf(rows), formArrays: 'indices' };
  return type === 'multipart-form-data' ? { multipart: rows } : jsonBodyOf(rows, true);
}

/** For a multipart body, the parameter lists `part:file, part:file`. */
function filesOf(node: NodeReader, type: string): Options {
  const names = String(node.value('binaryPropertyName', 'data'));
  if (type === 'raw') return { file: names };
  if (type !== 'multipart-form-data') node.lacks(`a file sent as ${type}`);
  else if (isTemplate(names)) node.lacks('binaryPropertyName as an expression');
  return {
    multipart: names.split(',').map((entry) => {
      const [first = '', second] = entry.split(':').map((name) => name.trim());
      return second === undefined ? { name: 'file', file: first } : { name: first, file: second };
    }),
  };
}
