// The sender of an HTTP call, who knows the secret that the gate asks for.

import { stringify as toQuery } from 'node:querystring';
import { text } from 'node:stream/consumers';
import { basicAuthorization } from '../../credentials/kinds/http.ts';
import type { Installation } from '../../server/installation.ts';
import { sentAs } from '../../steps/forms/sent.ts';
import type { Answer, Call } from '../../triggers/define.ts';
import { signerFor } from '../../triggers/gate/hmac.ts';
import { proofOf } from '../../triggers/gate/index.ts';
import type { Auth, GateOptions } from '../../triggers/gate/options.ts';
import { senderOf } from '../../triggers/gate/senders.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { Heard } from '../run.ts';
import { bytesOf, type Delivery, type ScriptedFile } from '../script.ts';
import { typeOf } from '../stand-ins/files.ts';
import { readable } from '../stand-ins/http.ts';

export interface Calling extends Pick<Delivery, 'event' | 'files' | 'headers' | 'query' | 'params'> {
  method: string;
  path: string;
  gate: GateOptions;
  /** For a known sender, the id of its event. */
  id: string;
}

export const FORM = 'application/x-www-form-urlencoded';
const BROWSER = 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0';

export async function call(
  installation: Installation,
  { method, path, gate, id, event = {}, files, params = {}, ...given }: Calling,
  handle: (call: Call) => Promise<Answer>,
): Promise<Heard> {
  const isInQuery = (method === 'GET' || method === 'HEAD') && isObject(event);
  const query = { ...(isInQuery && event), ...given.query };
  const { id: idHeader, event: eventHeader } = senderOf(gate.auth)?.headers ?? {};
  const headers: Record<string, string> = {
    ...(!isInQuery && { 'content-type': typeof event === 'string' ? 'text/plain' : 'application/json' }),
    ...(gate.refuseBots && { 'user-agent': BROWSER }),
    ...(idHeader && { [idHeader]: id }),
    ...(eventHeader && gate.events?.[0] && { [eventHeader]: gate.events[0] }),
    ...given.headers,
  };
  const upload = files && (await multipartOf(event, files));
  if (upload) headers['content-type'] = upload.type;
  const search = toQuery(query as Record<string, string>);
  const made: Call = {
    method,
    url: search ? `${path}?${search}` : path,
    headers,
    params,
    query,
    body: upload?.body ?? Buffer.from(isInQuery ? '' : bodyOf(event, headers['content-type'])),
    maxBody: limits.webhookBodyBytes,
    address: () => gate.allowFrom?.[0]?.split('/')[0] ?? '127.0.0.1',
    baseUrl: installation.services.site.url,
  };
  if (gate.auth !== 'none') await prove(installation, gate.auth, made);

  try {
    const { status, headers = {}, body = '' } = await handle(made);
    const content = typeof body === 'string' ? body : await text(body);
    return { status, headers, body: readable(content, String(headers['content-type'])) };
  } catch (error) {
    if (!(error instanceof MasarError)) throw error;
    return { status: error.code === 'unavailable' ? 503 : 400, headers: {}, body: { message: error.message } };
  }
}

function bodyOf(event: Json, type = ''): string {
  if (typeof event === 'string') return event;
  return type.startsWith(FORM) ? toQuery(event as Record<string, string>) : JSON.stringify(event);
}

async function multipartOf(event: Json, files: Record<string, ScriptedFile>): Promise<{ type: string; body: Buffer }> {
  const form = new FormData();
  for (const [name, values] of sentAs(isObject(event) ? event : {}))
    for (const value of values) form.append(name, String(value));
  for (const [name, file] of Object.entries(files))
    form.append(name, new Blob([new Uint8Array(bytesOf(file))], { type: await typeOf(file) }), file.name ?? name);
  const encoded = new Response(form);
  return { type: String(encoded.headers.get('content-type')), body: Buffer.from(await encoded.arrayBuffer()) };
}

/** A header that the test gives is left as it is, so that a test can also be turned away. */
async function prove({ credentials, ports }: Installation, auth: Exclude<Auth, 'none'>, call: Call): Promise<void> {
  const { headers } = call;
  const [reference = ''] = listOf(auth.credential);
  const { user, password: secret } = (await credentials.get(reference, ['basic'])).values;
  if ('type' in auth) {
    if (auth.type === 'basic') headers.authorization ??= basicAuthorization(user, secret);
    else if (auth.type === 'token') headers[auth.header ?? 'authorization'] ??= secret;
    else {
      const { SignJWT } = await import('jose');
      const token = new SignJWT({ iss: auth.issuer, aud: auth.audience, sub: user } as JsonObject);
      headers[auth.header] ??= `Bearer ${await token.setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(secret))}`;
    }
    return;
  }

  const proof = proofOf(auth);
  if ('tokenHeader' in proof) {
    headers[proof.tokenHeader] ??= secret;
    return;
  }
  const [scheme] = proof.schemes;
  const { header, prefix = '', timestampHeader, timestampPrefix } = scheme;
  const timestamp = String(headers[timestampHeader ?? ''] ?? Math.floor(ports.clock.now() / 1000));
  if (timestampHeader) headers[timestampHeader] = timestamp;
  const signature = prefix + signerFor(scheme)(call, proof.keyOf?.(secret) ?? Buffer.from(secret), timestamp);
  headers[header] ??= timestampPrefix ? `${timestampPrefix}${timestamp},${signature}` : signature;
}
