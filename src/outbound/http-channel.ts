import type { Dispatcher } from 'undici';
import type { Signature } from '../credentials/signature.ts';
import type { Channel, Outcome, Sending } from '../engine/ports.ts';
import type { Blobs } from '../store/blobs.ts';
import { isSpelledOut } from '../workflow/hosts.ts';
import type { Json } from '../workflow/json.ts';
import type { AddressRules } from './address-rules.ts';
import { type Network, realNetwork } from './connector.ts';
import { atFirst } from './http-dialect.ts';
import { Exchange, type Exchanged } from './http-exchange.ts';
import {
  forOtherOrigin,
  type Hop,
  type HttpReply,
  type HttpRequest,
  isForwarded,
  isWebUrl,
  proxyHeaders,
  withKey,
} from './http-message.ts';
import { outcomeOf, outcomeOfError } from './http-outcome.ts';
import type { Pools } from './http-pools.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

const USUAL_HEADERS = {
  accept: 'application/json, text/html, */*;q=0.9',
  'accept-encoding': 'gzip, br',
  'user-agent': 'Masar',
};

export class HttpChannel implements Channel {
  private readonly rules: AddressRules;
  private readonly blobs: Blobs;
  private readonly network: Network;
  private pools: Pools | undefined;

  constructor(rules: AddressRules, blobs: Blobs, network: Network = realNetwork) {
    this.rules = rules;
    this.blobs = blobs;
    this.network = network;
  }

  async send(stored: Json, sending: Sending, signature?: Signature): Promise<Outcome> {
    const planned = stored as HttpRequest;
    const request = planned.holdsKey ? withKey(planned, sending.key) : planned;
    const { method, body, keyHeader } = request;
    const headers: Record<string, string> = { ...request.headers };
    if (keyHeader) headers[keyHeader] = sending.key;
    // Under a key that the service may never have heard of, a first 409 is an ordinary conflict.
    const keyed = request.ownKey === true || (keyHeader !== undefined && sending.mayBeRepeat);
    const writes = method !== 'GET' && method !== 'HEAD';
    const dialect = request.dialect && (sending.mayBeRepeat ? request.dialect : atFirst(request.dialect));
    let hop: Hop = { method, url: new URL(request.url), headers, body };
    let signed = true;
    const pools = this.pools ?? (await this.openPools());
    for (let followed = 0; ; followed++) {
      const exchanged = await this.exchange(pools, hop, request, sending, signature, signed);
      const next = 'reply' in exchanged && request.redirects > 0 ? redirected(hop, exchanged.reply) : undefined;
      if (next && followed < request.redirects) {
        signed &&= staysWithHost(hop.url, next.url);
        // Many a redirect repeats the path and query that it was asked for, secret and all.
        if (signature && !signed) {
          next.url.pathname = signature.scrub(next.url.pathname);
          next.url.search = signature.scrub(next.url.search);
        }
        hop = next;
        continue;
      }
      if (signature && 'reply' in exchanged) exchanged.reply = signature.scrub(exchanged.reply);
      let outcome: Outcome;
      if (next) outcome = { kind: 'permanent', message: `there were more than ${request.redirects} redirects` };
      else if ('reply' in exchanged) outcome = outcomeOf(exchanged.reply, keyed, Date.now(), writes, dialect);
      else outcome = outcomeOfError(exchanged, hop.url);
      // The server that redirected a write may have applied it, whatever the next one says.
      return followed > 0 && writes && outcome.kind !== 'done'
        ? { ...outcome, kind: 'unknown', message: `after a redirect, ${outcome.message}` }
        : outcome;
    }
  }

  replyFrom(body: Json): Json {
    return {
      status: 200,
      statusText: 'OK',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    } satisfies HttpReply;
  }

  /** For a library that calls a URL which the operator wrote. */
  readonly fetch = async (url: string, options: object): Promise<Response> =>
    (await this.openPools()).fetch(url, options);

  async close(): Promise<void> {
    await this.pools?.close();
  }

  /** They bring undici, the largest library, which most commands never need. */
  private async openPools(): Promise<Pools> {
    const { Pools } = await import('./http-pools.ts');
    this.pools ??= new Pools(this.rules, this.network);
    return this.pools;
  }

  private exchange(
    pools: Pools,
    hop: Hop,
    request: HttpRequest,
    sending: Sending,
    signature: Signature | undefined,
    signed: boolean,
  ): Promise<Exchanged> {
    const { method, url, headers: own, body } = signature && signed ? signature.sign(hop) : hop;
    let headers: Record<string, string> = { ...USUAL_HEADERS, ...own };
    const { hosts } = sending.plan;
    const spelledOut = isSpelledOut(hosts, url) || (signed && signature?.spellsOutHost === true);
    const via = request.proxy === undefined ? undefined : new URL(request.proxy);
    const proxy = via && { url: via, spelledOut: isSpelledOut(hosts, via) };
    const agent = pools.get(spelledOut, !request.skipTlsVerification, proxy);
    let path = url.pathname + url.search;
    if (via && isForwarded(url.protocol, spelledOut)) {
      path = url.origin + path;
      headers = { ...headers, ...proxyHeaders(via) };
    }
    if (Array.isArray(body)) {
      const size = body.reduce(
        (sum, piece) => sum + (typeof piece === 'string' ? Buffer.byteLength(piece) : piece.size),
        0,
      );
      headers = { ...headers, 'content-length': String(size) };
    }
    return new Promise((resolve) => {
      const exchange = new Exchange(
        sending,
        { url: hop.url, keep: request.keep, blobs: this.blobs, scrubber: signature },
        resolve,
      );
      const content = Array.isArray(body) ? exchange.upload(body) : body;
      // `idempotent: false` keeps undici from ever sending a request again by itself.
      const options = { origin: url.origin, path, method, headers, body: content, idempotent: false };
      agent.dispatch(options as Dispatcher.DispatchOptions, exchange);
    });
  }
}

/** A move up to TLS stays with the host; a move down from it does not. */
function staysWithHost(from: URL, to: URL): boolean {
  return from.host === to.host && (to.protocol === 'https:' || from.protocol === 'http:');
}

function redirected(hop: Hop, { status, headers: { location } }: HttpReply): Hop | undefined {
  const url = REDIRECTS.has(status) && typeof location === 'string' ? URL.parse(location, hop.url.href) : null;
  if (!isWebUrl(url)) return undefined;
  const headers = url.origin === hop.url.origin ? hop.headers : forOtherOrigin(hop.headers);
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  if (!becomesGet) return { ...hop, url, headers };
  const bodiless = Object.entries(headers).filter(([name]) => !name.startsWith('content-'));
  return { method: 'GET', url, headers: Object.fromEntries(bodiless), body: undefined };
}
