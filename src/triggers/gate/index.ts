// The one gate before whatever takes HTTP calls. It looks at the raw bytes, and lets nothing in that it cannot check.

import type { Credentials } from '../../credentials/credentials.ts';
import type { Ports } from '../../engine/ports.ts';
import { messageOf } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { type Json, readJson, valueAt } from '../../workflow/json.ts';
import { type ActiveTrigger, type Answer, type Call, jsonAnswer } from '../define.ts';
import { isInAnyOf } from './addresses.ts';
import { decoded, hmacMethod } from './hmac.ts';
import { jwtMethod } from './jwt.ts';
import { type Check, type Finder, type Method, matcherFor, type Proof, type Refusal } from './method.ts';
import type { Auth, GateOptions } from './options.ts';
import { ACKNOWLEDGED, type BodyReader, echo, type Sender, senderOf, senders } from './senders.ts';
import { basicMethod, tokenMethod } from './token.ts';

/** A call that may go on. Hand its `secrets` to the execution, so that they are encrypted and masked. */
export interface Pass extends Proof {
  answer?: undefined;
  /** By the convention of a known sender. */
  eventId?: Json | undefined;
}

/** What the gate guards, and what it works with. */
export interface Post extends Pick<Ports, 'clock' | 'observer'> {
  workflow: string;
  name: string;
  credentials: Credentials;
}

/** A secret may be in a file, which is too slow to read for each call. */
const KEYS_KEPT_MS = 250;
const STATUS = { missing: 401, bad: 401, stale: 401, address: 403, bot: 403, credential: 503 };

/** Undefined when the trigger is open to all. */
export function gateFor(
  trigger: Omit<ActiveTrigger<GateOptions>, 'expressions' | 'store'>,
  credentials: Credentials,
): Gate | undefined {
  const { name, plan, options, engine } = trigger;
  if (options.auth === 'none' && !options.allowFrom && !options.refuseBots) return undefined;
  const { clock, observer } = engine.ports;
  return new Gate(options, { workflow: plan.version.workflowId, name, credentials, clock, observer });
}

export class Gate {
  private readonly options: GateOptions;
  private readonly post: Post;
  private readonly allows: ((address: string) => boolean) | undefined;
  private readonly sender: Sender | undefined;
  private readonly method: Method | undefined;
  private prepared: { check: Promise<Check>; until: number } | undefined;

  constructor(options: GateOptions, post: Post) {
    this.options = options;
    this.post = post;
    this.allows = options.allowFrom && isInAnyOf(options.allowFrom);
    this.sender = senderOf(options.auth);
    this.method = options.auth === 'none' ? undefined : methodFor(options.auth);
  }

  /** With an `answer`, the call ends there: it was refused, was a handshake, or is an event that is not wanted. */
  async admit(call: Call): Promise<Pass | { answer: Answer }> {
    const { sender } = this;
    const { auth, events } = this.options;
    if (this.allows && !this.allows(call.address()))
      return this.refuse({ refused: 'address', message: `calls from ${call.address()} are not allowed` });
    if (this.options.refuseBots && (await import('isbot')).isbot(call.headers['user-agent']))
      return this.refuse({ refused: 'bot', message: 'calls from crawlers and tools are not allowed' });
    if (auth === 'none') return {};
    if ('verifyToken' in auth && call.method === 'GET') return this.confirmAddress(call, auth.verifyToken);
    if (sender?.isProbe?.(call)) return { answer: ACKNOWLEDGED };

    let proof: Proof | Refusal;
    try {
      proof = await (await this.checkWith(auth.credential))(call, this.post.clock.now());
    } catch (error) {
      // The fault is ours, and a 503 makes the sender try again.
      return this.refuse({ refused: 'credential', message: 'calls cannot be checked at the moment' }, messageOf(error));
    }
    if (proof.refused) return this.refuse(proof);
    if (!sender) return proof;

    const body = readerOf(call);
    const answer = sender.handshake?.(call, body);
    if (answer) return { answer };
    if (events && !isAnyOf(events, sender.eventNames(call, body))) return { answer: ACKNOWLEDGED };
    return { ...proof, eventId: sender.eventId(call, body) };
  }

  private checkWith(references: string | string[]): Promise<Check> {
    const now = performance.now();
    if (!this.prepared || now > this.prepared.until) {
      const find: Finder = (...kinds) =>
        Promise.all(listOf(references).map((each) => this.post.credentials.get(each, kinds)));
      this.prepared = { check: (this.method as Method).prepare(find), until: now + KEYS_KEPT_MS };
    }
    return this.prepared.check;
  }

  private confirmAddress({ query }: Call, verifyToken: string): { answer: Answer } {
    const given = query['hub.verify_token'];
    if (query['hub.mode'] !== 'subscribe' || typeof given !== 'string')
      return this.refuse({ refused: 'missing', message: 'a GET needs hub.mode=subscribe and hub.verify_token' });
    if (matcherFor(verifyToken)(given)) return { answer: echo(query['hub.challenge']) };
    return this.refuse({ refused: 'bad', message: 'hub.verify_token does not match' });
  }

  /** `cause` is for the operator alone. */
  private refuse({ refused, message }: Refusal, cause = message): { answer: Answer } {
    const { workflow, name, observer } = this.post;
    observer.refused?.({ workflow, trigger: name, reason: refused }, cause);
    const status = STATUS[refused];
    const challenge = status === 401 && this.method?.challenge;
    const headers = {
      ...(challenge && { 'www-authenticate': challenge }),
      ...(status === 503 && { 'retry-after': '5' }),
    };
    return { answer: jsonAnswer(status, { message }, headers) };
  }
}

function methodFor(auth: Exclude<Auth, 'none'>): Method {
  if ('type' in auth) {
    if (auth.type === 'basic') return basicMethod;
    return auth.type === 'jwt' ? jwtMethod(auth) : tokenMethod(auth.header);
  }
  const proof = proofOf(auth);
  return 'schemes' in proof
    ? hmacMethod(proof, 'tolerance' in auth ? auth.tolerance : 0)
    : tokenMethod(proof.tokenHeader);
}

export function proofOf(auth: Extract<Auth, { signature: string }>): Sender['proof'] {
  if (auth.signature !== 'hmac') return senders[auth.signature].proof;
  const { secretEncoding } = auth;
  const keyOf = (secret: string): Buffer | undefined =>
    secretEncoding === 'text' ? Buffer.from(secret) : decoded(secret, secretEncoding);
  return { schemes: [auth], keyOf };
}

function readerOf({ body }: Call): BodyReader {
  let parsed: Json | undefined;
  return (...path) => {
    // Slack's commands come as a form.
    parsed ??= readJson(body.toString()) ?? {};
    return valueAt(parsed, path) as Json | undefined;
  };
}

function isAnyOf(wanted: string[], names: unknown[]): boolean {
  return wanted.some((each) =>
    each.endsWith('*')
      ? each === '*' || names.some((name) => typeof name === 'string' && name.startsWith(each.slice(0, -1)))
      : names.includes(each),
  );
}
