import { STATUS_CODES } from 'node:http';
import { parse as parseQuery } from 'node:querystring';
import type { Sending } from '../../engine/ports.ts';
import { aboutFile, isFile } from '../../outbound/http-content.ts';
import { type HttpReply, type HttpRequest, withKey } from '../../outbound/http-message.ts';
import { outcomeOf } from '../../outbound/http-outcome.ts';
import { isKeyHeader } from '../../steps/http/effect.ts';
import type { Blobs } from '../../store/blobs.ts';
import { listOf } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { jsonOrText } from '../../workflow/json.ts';
import { bytesOf, type ScriptedReply } from '../script.ts';
import { typeOf } from './files.ts';
import { modelReply } from './models.ts';
import type { StandIn } from './stand-in.ts';

const JSON_TYPE = 'application/json';
/** They describe one connection or one moment, and would only clutter a saved test. */
const PASSING_HEADER =
  /^(date|connection|keep-alive|content-length|transfer-encoding|server|vary|via|alt-svc|nel|report-to|cf-.*|strict-transport-security|content-security-policy|access-control-.*)$/;

export function httpStandIn(blobs: () => Blobs, now: () => number): StandIn {
  return {
    show(stored, sending) {
      const { method, url, headers, keyHeader, body, credential } = sent(stored, sending);
      return {
        method,
        url,
        query: { ...(parseQuery(new URL(url).search.slice(1)) as JsonObject) },
        headers: { ...headers, ...(keyHeader && { [keyHeader]: sending.key }) },
        ...(body !== undefined && { body: readable(body, headers['content-type']) }),
        ...(credential && { credential }),
      };
    },
    operation(stored, sending) {
      const { method, url } = sent(stored, sending);
      const { origin, pathname } = new URL(url);
      return `${method} ${origin}${pathname}`;
    },
    system: (stored) => new URL((stored as HttpRequest).url).origin,
    ownKey(stored, { plan, action }) {
      const { ownKey, headers } = stored as HttpRequest;
      if (!ownKey) return undefined;
      const named = plan.steps.get(action?.step ?? '')?.options.written.idempotencyHeader;
      const keys = Object.entries(headers).filter(([name]) => isKeyHeader(name, named));
      return JSON.stringify(keys.length > 0 ? keys : headers);
    },
    async answer(stored, scripted, sending) {
      const { method, url, headers, body = '', keep, ownKey, keyHeader, dialect } = stored as HttpRequest;
      const isPlain = scripted.body === undefined && (scripted.status ?? 200) < 300 && !scripted.error;
      const made = isPlain
        ? (modelReply(url, readable(body, headers['content-type']), scripted, sending) ?? sending.sample?.())
        : undefined;
      const { reply, content } = await replyOf(made === undefined ? scripted : { ...scripted, body: made });
      if (content.length > 0 && isFile(reply, keep))
        reply.file = await blobs().put(content, aboutFile(reply, new URL(url)));
      else reply.body = content.toString();
      const keyed = ownKey === true || (keyHeader !== undefined && sending.mayBeRepeat);
      return outcomeOf(reply, keyed, now(), method !== 'GET' && method !== 'HEAD', dialect);
    },
    scripted(reply) {
      const { status, headers, body, file } = reply as HttpReply;
      const content = file ? { file: file as never } : { body: readable(body, String(headers['content-type'])) };
      const kept = lasting(headers, typeof content.body === 'object');
      return { ...(status !== 200 && { status }), ...(Object.keys(kept).length > 0 && { headers: kept }), ...content };
    },
  };
}

/** Without the headers that a stand-in would not be missed for. */
export function lasting(headers: HttpReply['headers'], isJson: boolean): Record<string, string> {
  const isPlain = (name: string): boolean => isJson && name === 'content-type';
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      PASSING_HEADER.test(name) || isPlain(name) ? [] : [[name, listOf(value).join(', ')]],
    ),
  );
}

/** JSON and forms as their values, and anything else as it is. */
export function readable(body: NonNullable<HttpRequest['body']>, type = ''): Json {
  if (typeof body !== 'string')
    return readable(
      body.map((piece) => (typeof piece === 'string' ? piece : `[${piece.fileName ?? 'file'}]`)).join(''),
      type,
    );
  if (type.includes('urlencoded')) return { ...(parseQuery(body) as JsonObject) };
  return type.includes('json') ? jsonOrText(body) : body;
}

function sent(stored: Json, { key }: Sending): HttpRequest {
  const request = stored as HttpRequest;
  return request.holdsKey ? withKey(request, key) : request;
}

async function replyOf(scripted: ScriptedReply): Promise<{ reply: HttpReply; content: Buffer }> {
  const { error, status = error ? 400 : 200, body = error ?? (status === 204 ? '' : {}) } = scripted;
  const [file] = listOf(scripted.file);
  const isText = typeof body === 'string';
  const headers = {
    'content-type': file ? await typeOf(file) : isText ? 'text/plain' : JSON_TYPE,
    ...(file?.name && { 'content-disposition': `attachment; filename*=utf-8''${encodeURIComponent(file.name)}` }),
    ...scripted.headers,
  };
  return {
    reply: { status, statusText: STATUS_CODES[status] ?? '', headers, body: '' },
    content: file ? bytesOf(file) : Buffer.from(isText ? body : JSON.stringify(body)),
  };
}
