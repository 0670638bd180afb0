import type { Files } from '../../engine/item.ts';
import type { Safety } from '../../engine/journal.ts';
import { basicAuthOf, type HttpRequest, isWebUrl } from '../../outbound/http-message.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { asText } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { addBody } from './body.ts';
import { isEffectFree } from './effect-free.ts';
import { pairsOf, urlEncoded } from './fields.ts';
import type { Described } from './options.ts';

export interface Prepared {
  request: HttpRequest;
  origin: string;
  safety: Safety;
}

/** Headers by which a step sets its own key, beside the one that it names. */
export const KEY_HEADERS = ['idempotency-key', 'x-idempotency-key', 'paypal-request-id'];
/** These describe one connection or one body, so any that were copied from another request would be wrong. */
const FRAMING_HEADERS = new Set(['content-length', 'transfer-encoding', 'connection', 'keep-alive', 'expect']);

export function prepare(options: Described, files?: Files): Prepared {
  const { method, idempotencyKey, credential, proxy, reply, redirects = limits.redirects } = options;
  const url = webUrl(options.url, 'url');
  if (options.query) {
    const added = urlEncoded(pairsOf(options.query, 'query'), options.queryArrays);
    url.search = [url.search.slice(1), added].filter(Boolean).join('&');
  }
  const headers: Record<string, string> = {};
  const authorization = basicAuthOf(url);
  if (authorization) {
    headers.authorization = authorization;
    url.username = url.password = '';
  }
  if (options.headers) for (const [name, value] of pairsOf(options.headers, 'headers')) setHeader(headers, name, value);
  const request: HttpRequest = { method, url: url.href, headers, redirects };
  setHeader(headers, 'content-type', options.contentType);
  addBody(request, options, files);
  if (credential) request.credential = credential;
  if (proxy) request.proxy = webUrl(proxy, 'proxy').href;
  if (options.skipTlsVerification) request.skipTlsVerification = true;
  if (reply && reply.format !== 'auto') request.keep = reply.format === 'file' ? 'file' : 'text';

  const keyHeader = options.idempotencyHeader?.toLowerCase();
  // Percent-encoded where need be, since an id such as an Arabic invoice number cannot travel in a header.
  if (keyHeader && idempotencyKey)
    setHeader(headers, keyHeader, idempotencyKey.replace(/[^ -~]+/g, encodeURIComponent));
  if ((keyHeader && headers[keyHeader]) || KEY_HEADERS.some((name) => headers[name])) request.ownKey = true;
  else if (keyHeader && idempotencyKey !== false && (method === 'POST' || method === 'PATCH'))
    request.keyHeader = keyHeader;
  return { request, origin: url.origin, safety: safetyOf(request, url) };
}

export function webUrl(written: string, field: string, base?: string): URL {
  const url = URL.parse(written, base);
  if (isWebUrl(url)) return url;
  const shown = written.slice(0, 200).replace(/[^/]*@/, '');
  throw new MasarError('bad-url', `"${shown}" is not a URL that starts with http:// or https://`, { field });
}

function setHeader(headers: Record<string, string>, name: string, value: Json | undefined): void {
  if (value === null || value === undefined) return;
  try {
    // An `import` of this module would make Node load its whole `fetch` too, at every start.
    process.getBuiltinModule('node:http').validateHeaderName(name);
  } catch {
    throw new MasarError('bad-header', `"${name}" is not a valid header name`, { field: 'headers' });
  }
  const text = (Array.isArray(value) ? value.map(asText).join(', ') : asText(value)).trim();
  if (/[^\t -~\x80-\xff]/.test(text))
    throw new MasarError('bad-header', 'a header cannot hold a line break or text outside Latin-1', {
      field: `headers.${name}`,
    });
  const key = name.toLowerCase();
  if (!FRAMING_HEADERS.has(key)) headers[key] = text;
}

export function safetyOf(
  { method, ownKey }: { method: string; ownKey?: boolean },
  url: Pick<URL, 'hostname' | 'pathname'>,
): Safety {
  if (method === 'PUT' || method === 'DELETE') return 'repeatable';
  if (method !== 'POST' && method !== 'PATCH') return 'read';
  if (method === 'POST' && isEffectFree(url)) return 'read';
  return ownKey ? 'keyed' : 'once';
}
