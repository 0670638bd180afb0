import type { Plan } from '../engine/plan.ts';
import type { Channel, Observer, Outcome, Sending } from '../engine/ports.ts';
import type { HttpChannel } from '../outbound/http-channel.ts';
import type { HttpReply, HttpRequest } from '../outbound/http-message.ts';
import { unsent } from '../outbound/unsent.ts';
import { failureOf, MasarError } from '../workflow/error.ts';
import { listOf } from '../workflow/fields.ts';
import type { Json } from '../workflow/json.ts';
import { PATH_SECRET } from '../workflow/secrets.ts';
import type { Credential, CredentialFacts } from './credential.ts';
import type { ChannelCredentials } from './credentials.ts';
import { namesInFull, refuseDowngrade, requireCovered } from './hosts.ts';
import type { Attachment } from './kinds/define.ts';
import { HTTP_KINDS, type HttpKindName, kindNamed } from './kinds/index.ts';
import type { AccessTokens } from './oauth2/tokens.ts';
import { MARK_IN_PATH, Signature } from './signature.ts';

/** Held work looks again after a twentieth of the time that it has waited, within these bounds. */
const SHORTEST_HOLD_MS = 1000;
const LONGEST_HOLD_MS = 15_000;

interface Signing {
  credential: CredentialFacts;
  attachment: Attachment;
  /** An access token, which can be renewed. */
  token?: string;
}

/** HTTP with credentials: checks the host, gets the secrets at the last moment, and holds work that has none. */
export class Signer implements Channel {
  private readonly http: HttpChannel;
  private readonly credentials: ChannelCredentials;
  private readonly tokens: AccessTokens;
  private readonly observer: Observer;
  /** By credential and workflow: since when work has waited, of which the owner has been told. */
  private readonly heldSince = new Map<string, number>();

  constructor(http: HttpChannel, credentials: ChannelCredentials, tokens: AccessTokens, observer: Observer) {
    this.http = http;
    this.credentials = credentials;
    this.tokens = tokens;
    this.observer = observer;
  }

  send(stored: Json, sending: Sending): Promise<Outcome> {
    const request = stored as HttpRequest;
    return request.credential === undefined ? this.http.send(request, sending) : this.sendSigned(request, sending);
  }

  replyFrom(body: Json): Json {
    return this.http.replyFrom(body);
  }

  /** `rejected` have just been answered 401, which applies nothing: a token is then renewed, once. */
  private async sendSigned(request: HttpRequest, sending: Sending, rejected?: Signing[]): Promise<Outcome> {
    const { plan } = sending;
    const credentials = this.credentials.usedBy(plan.version.id);
    const url = new URL(request.url);
    const signings: Signing[] = [];
    for (const [index, reference] of listOf(request.credential).entries()) {
      let facts: CredentialFacts | undefined;
      try {
        facts = await credentials.stored(reference);
        for (const reader of readersOf(request, url)) requireCovered(facts, reader, plan);
        const credential = await credentials.get(reference, HTTP_KINDS);
        refuseDowngrade(credential, url, plan);
        signings.push(await this.signing(credential, url, request.scope, rejected?.[index]));
      } catch (error) {
        const { code, message } = failureOf(error);
        return facts && code === 'credential-unusable' ? this.hold(facts, plan, message) : unsent(error);
      }
    }
    const signature = new Signature(
      signings.map(({ attachment }) => attachment),
      signings.some(({ credential }) => namesInFull(credential.hosts, url)),
    );
    const outcome = await this.http.send(request, sending, signature);
    if (!isUnauthorized(outcome)) for (const { credential } of signings) this.release(credential, plan);
    else if (!rejected && signings.some(({ token }) => token)) return this.sendSigned(request, sending, signings);
    return outcome;
  }

  private async signing(
    credential: Credential<HttpKindName>,
    url: URL,
    scope?: string,
    rejected?: Signing,
  ): Promise<Signing> {
    const { defaultHeaders } = credential.values;
    if (credential.kind === 'oauth2' || credential.kind === 'google-service-account') {
      const token = await this.tokens.get(credential, rejected?.token, scope);
      return { credential, token, attachment: { defaultHeaders, headers: { authorization: `Bearer ${token}` } } };
    }
    const attachment = { defaultHeaders, ...(await kindNamed(credential.kind).attach?.(credential.values)) };
    if (attachment.path && !url.pathname.includes(MARK_IN_PATH))
      throw new MasarError(
        'wrong-credential',
        `credential "${credential.name}" goes in the path of the URL; write ${PATH_SECRET} there`,
      );
    return { credential, attachment };
  }

  /** To the engine this is a pause of the destination: all its work waits, and uses no attempt. */
  private hold({ id, name, owner }: CredentialFacts, plan: Plan, message: string): Outcome {
    const now = Date.now();
    const since = this.heldSince.get(holdOf(id, plan));
    if (since === undefined) {
      this.heldSince.set(holdOf(id, plan), now);
      this.observer.credential({ id, name, owner }, plan, message);
    }
    const gapMs = Math.round((now - (since ?? now)) / 20);
    return { kind: 'temporary', message, retryAfterMs: Math.min(Math.max(gapMs, SHORTEST_HOLD_MS), LONGEST_HOLD_MS) };
  }

  private release({ id, name, owner }: CredentialFacts, plan: Plan): void {
    if (this.heldSince.delete(holdOf(id, plan))) this.observer.credential({ id, name, owner }, plan, undefined);
  }
}

function holdOf(id: string, { version }: Plan): string {
  return `${version.workflowId} ${id}`;
}

function isUnauthorized({ kind, reply }: Outcome): boolean {
  return kind === 'permanent' && (reply as HttpReply | undefined)?.status === 401;
}

/** The secret is also seen by a host named in the Host header, and by a proxy that TLS does not keep out. */
function readersOf({ headers, proxy, skipTlsVerification }: HttpRequest, url: URL): URL[] {
  const readers = [url];
  if (headers.host) readers.push(URL.parse(`${url.protocol}//${headers.host}`) ?? url);
  if (proxy && (url.protocol === 'http:' || skipTlsVerification)) readers.push(new URL(proxy));
  return readers;
}
