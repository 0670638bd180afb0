// A request and a reply as the journal keeps them.
import { hash } from 'node:crypto';
import { unescape as percentDecoded } from 'node:querystring';
import type { FileHandle } from '../engine/item.ts';
import { isSecretHeader } from '../workflow/secrets.ts';
import type { Dialect } from './http-dialect.ts';

/** Stands in the URL or body of a request for 24 hex digits that are made from the action's key. */
export const ACTION_KEY = 'masaractionkeygoesinhere';

export type HttpRequest = {
  method: string;
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Text, or pieces that are sent one after another. */
  body?: string | (string | FileHandle)[];
  /** The header that carries the action's automatic key. */
  keyHeader?: string;
  /** The request carries an idempotency key of the step's own. */
  ownKey?: boolean;
  /** How many redirects to follow. */
  redirects: number;
  /** The stored credentials that join the request as it is sent. */
  credential?: string | string[];
  proxy?: string;
  skipTlsVerification?: boolean;
  /** How to keep the body of the reply. Default: by its content type. */
  keep?: 'text' | 'file';
  /** It holds `ACTION_KEY`. */
  holdsKey?: boolean;
  /** What a Google service account asks for, unless it names a scope of its own. */
  scope?: string;
  dialect?: Dialect;
};

/** What goes to one server: the request itself, or what a redirect made of it. */
export interface Hop {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: HttpRequest['body'];
}

export type HttpReply = {
  status: number;
  statusText: string;
  headers: Record<string, string | string[]>;
  /** Empty when the body was kept as a file. */
  body: string;
  file?: FileHandle;
  /** Why the body was not kept. */
  unreadable?: string;
};

export function isWebUrl(url: URL | null): url is URL {
  return url?.protocol === 'http:' || url?.protocol === 'https:';
}

/** The header value for the user and password in a URL. */
export function basicAuthOf({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}`;
}

/** The headers that may follow a request to an origin that the other side chose. */
export function forOtherOrigin(headers: HttpRequest['headers']): HttpRequest['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => name !== 'host' && !isSecretHeader(name)));
}

/** What `ACTION_KEY` becomes. */
export function digitsOf(key: string): string {
  return hash('sha256', key).slice(0, ACTION_KEY.length);
}

export function withKey(request: HttpRequest, key: string): HttpRequest {
  const digits = digitsOf(key);
  const filled = <Piece>(piece: Piece): Piece | string =>
    typeof piece === 'string' ? piece.replaceAll(ACTION_KEY, digits) : piece;
  const { url, body } = request;
  return { ...request, url: filled(url), body: Array.isArray(body) ? body.map(filled) : filled(body) };
}

/** Many proxies open tunnels for TLS only, so plain HTTP is handed to them to pass on wherever that is safe. */
export function isForwarded(protocol: string, spelledOut: boolean): boolean {
  return protocol === 'http:' && spelledOut;
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const authorization = basicAuthOf(proxy);
  return authorization ? { 'proxy-authorization': authorization } : {};
}
