// A cURL command as the options of an HTTP step.
import { type ParseArgsOptionsConfig, parseArgs } from 'node:util';
import { basicAuthorization } from '../credentials/kinds/http.ts';
import { MasarError } from '../workflow/error.ts';
import type { Json, JsonObject } from '../workflow/json.ts';
import { readJson } from '../workflow/json.ts';
import { escapeTemplate } from '../workflow/template.ts';
import { wordsOf } from './shell-words.ts';

/** Each is `name` or `name:letter`. */
const WITH_VALUE =
  'request:X url url-query header:H user-agent:A referer:e cookie:b user:u oauth2-bearer data:d data-raw data-ascii ' +
  'data-binary data-urlencode json form:F form-string upload-file:T max-time:m max-redirs proxy:x ' +
  // These concern the terminal, or what Masar decides for every action.
  'output:o write-out:w dump-header:D connect-timeout retry retry-delay';
const SWITCHES =
  'get:G head:I insecure:k location:L compressed basic globoff:g silent:s show-error:S verbose:v include:i fail:f ' +
  'fail-with-body no-buffer:N remote-name:O progress-bar:# no-progress-meter http1.1 http2';
/** The client works these out from what it sends and can read. */
const AUTOMATIC_HEADERS = /^(content-length|accept-encoding|connection)$/i;
const HEADER_OPTIONS: Record<string, string> = { 'user-agent': 'User-Agent', referer: 'Referer', cookie: 'Cookie' };

type Given = [name: string, value: string];

export function stepFromCurl(command: string): JsonObject {
  const given = optionsIn(command);
  const all = (pattern: RegExp): Given[] => given.filter(([name]) => pattern.test(name));
  const last = (name: string): string | undefined => given.findLast((each) => each[0] === name)?.[1];
  const [[, address] = [], another] = all(/^url$/);
  if (!address || another)
    throw new MasarError('bad-input', `expected one URL, and found ${another ? 'more' : 'none'}`);

  const headers = headersIn(given);
  const data = all(/^(data|json)/);
  const inUrl = [...all(/^url-query$/), ...(last('get') === undefined ? [] : data.splice(0))].map(encoded).join('&');
  const url = /^\w+:\/\//.test(address) ? address : `http://${address}`;
  const parts = all(/^form/).map(partOf);
  const upload = last('upload-file') !== undefined;
  const body = parts.length > 0 ? { multipart: parts } : upload ? { file: 'data' } : bodyOf(data, headers);
  const implied = last('head') !== undefined ? 'HEAD' : upload ? 'PUT' : Object.keys(body).length > 0 ? 'POST' : 'GET';
  const step = {
    method: last('request')?.toUpperCase() ?? implied,
    url: inUrl ? `${url}${url.includes('?') ? '&' : '?'}${inUrl}` : url,
    headers: headers.size > 0 ? Object.fromEntries(headers.values()) : undefined,
    ...body,
    timeout: last('max-time')?.concat('s'),
    redirects: last('max-redirs') === undefined ? undefined : Number(last('max-redirs')),
    proxy: last('proxy')?.replace(/^(?!\w+:\/\/)/, 'http://'),
    skipTlsVerification: last('insecure') !== undefined || undefined,
  };
  return JSON.parse(JSON.stringify(step), (_key, value) => (typeof value === 'string' ? escapeTemplate(value) : value));
}

function optionsIn(command: string): Given[] {
  const [program = '', ...args] = wordsOf(command.trim().replace(/^[$>]\s+/, ''));
  if (!/^curl(\.exe)?$/i.test(program)) throw new MasarError('bad-input', 'expected a command that starts with curl');
  const options: ParseArgsOptionsConfig = {};
  for (const [type, list] of [
    ['string', WITH_VALUE],
    ['boolean', SWITCHES],
  ] as const)
    for (const [name = '', short] of list.split(' ').map((each) => each.split(':')))
      options[name] = { type, ...(short && { short }) };
  return parseArgs({ args, options, strict: false, tokens: true }).tokens.flatMap((token): Given[] => {
    if (token.kind !== 'option') return token.kind === 'positional' ? [['url', token.value]] : [];
    const type = options[token.name]?.type;
    if (!type) throw new MasarError('unsupported', `the option ${token.rawName} is not supported; leave it out`);
    if (type === 'string' && token.value === undefined)
      throw new MasarError('bad-input', `${token.rawName} lacks its value`);
    return [[token.name, token.value ?? '']];
  });
}

/** By name in lower case. */
function headersIn(given: Given[]): Map<string, Given> {
  const headers = new Map<string, Given>();
  const add = (name: string, value: string): void => {
    const key = name.toLowerCase();
    const earlier = headers.get(key)?.[1];
    if (value && !AUTOMATIC_HEADERS.test(name))
      headers.set(key, [name, earlier ? `${earlier}${key === 'cookie' ? '; ' : ', '}${value}` : value]);
  };
  for (const [option, value] of given) {
    const [name = '', rest = ''] = value.split(/:(.*)/s);
    if ((option === 'cookie' && !value.includes('=')) || (option === 'header' && value.startsWith('@')))
      throw new MasarError('unsupported', `--${option} names the file ${value}; paste what it holds instead`);
    if (option === 'header') add(name.trim(), rest.trim());
    else if (option === 'user') add('Authorization', basicAuthorization(name, rest));
    else if (option === 'oauth2-bearer') add('Authorization', `Bearer ${value}`);
    else if (HEADER_OPTIONS[option]) add(HEADER_OPTIONS[option], value);
  }
  return headers;
}

function encoded([option, value]: Given): string {
  if (!/urlencode|query/.test(option)) return value;
  const at = value.indexOf('=');
  if (at < 0 && value.includes('@'))
    throw new MasarError('unsupported', `--${option} ${value} names a file; paste what it holds instead`);
  return (at > 0 ? value.slice(0, at + 1) : '') + encodeURIComponent(value.slice(at + 1));
}

/** Takes `Content-Type` out of the headers where the kind of body says the same. */
function bodyOf(data: Given[], headers: Map<string, Given>): JsonObject {
  if (data.length === 0) return {};
  const isJson = data.some(([option]) => option === 'json');
  const [, type = isJson ? 'application/json' : 'application/x-www-form-urlencoded'] =
    headers.get('content-type') ?? [];
  const text = data.map(encoded).join(isJson ? '' : '&');
  headers.delete('content-type');
  // A workflow has no files of its own, so the item's stands in.
  if (data.some(([option, value]) => option !== 'data-raw' && value.startsWith('@')))
    return { file: 'data', contentType: type };
  const json = /^application\/json\s*(;|$)/i.test(type) ? exactJson(text) : undefined;
  if (json !== undefined) return { json };
  const pairs = [...new URLSearchParams(text)];
  const isForm =
    /^application\/x-www-form-urlencoded/i.test(type) && text.split('&').every((pair) => /^[^{="]+=/.test(pair));
  if (!isForm) return { body: text, contentType: type };
  const form = Object.fromEntries(pairs);
  return { form: Object.keys(form).length === pairs.length ? form : pairs.map(([name, value]) => ({ name, value })) };
}

/** Nothing for text that parsing would change, as it does a number of twenty digits. */
function exactJson(text: string): Json | undefined {
  return /\d{16}/.test(text.replace(/"(?:[^"\\]|\\.)*"/g, '')) ? undefined : readJson(text);
}

function partOf([option, written]: Given): JsonObject {
  const [name = '', value = ''] = written.split(/=(.*)/s);
  if (option === 'form-string') return { name, value };
  const [content = '', contentType] = value.split(/;type=([^;]*)/);
  const bare = content.replace(/^"(.*)"$/s, (_, inside: string) => inside.replace(/\\(["\\])/g, '$1'));
  return { name, ...(/^[@<]/.test(content) ? { file: 'data' } : { value: bare }), ...(contentType && { contentType }) };
}
