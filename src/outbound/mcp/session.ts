// Greets an MCP server, makes one call, and says whether that call may have been applied.

import { PassThrough, Readable } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema, ErrorCode, ListToolsResultSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { Channel, Outcome, Sending } from '../../engine/ports.ts';
import type { Blobs } from '../../store/blobs.ts';
import { messageOf } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { excessInJson } from '../../workflow/size.ts';
import type { Listening } from '../http-exchange.ts';
import type { HttpReply, HttpRequest } from '../http-message.ts';
import { within } from '../within.ts';
import type { McpRequest } from './channel.ts';

type Setback = Exclude<Outcome, { kind: 'done' }>;

/** With these a server says that it did not take the call. */
const REFUSALS: number[] = [
  ErrorCode.ParseError,
  ErrorCode.InvalidRequest,
  ErrorCode.MethodNotFound,
  ErrorCode.InvalidParams,
];
const LOST: number[] = [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed];

export class Session {
  private readonly http: Channel;
  private readonly blobs: Blobs;
  private readonly request: McpRequest;
  private readonly sending: Sending;
  private readonly client = new Client({ name: 'Masar', version: '1' });
  private readonly ending = new AbortController();
  private callHasLeft = false;
  private setback: Setback | undefined;
  /** Why a reply was not read. */
  private excess: string | undefined;

  constructor(http: Channel, blobs: Blobs, request: McpRequest, sending: Sending) {
    this.http = http;
    this.blobs = blobs;
    this.request = request;
    this.sending = sending;
  }

  async run(): Promise<Outcome> {
    const { server, transport: kind, call } = this.request;
    const settings = { fetch: (url: string | URL, init?: RequestInit) => this.fetch(String(url), init ?? {}) };
    const url = new URL(server.url);
    const transport =
      kind === 'sse' ? new SSEClientTransport(url, settings) : new StreamableHTTPClientTransport(url, settings);
    try {
      const ms = this.sending.connectWithinMs;
      const late = (): Error => new McpError(ErrorCode.RequestTimeout, `no greeting within ${ms} ms`);
      await within(ms, this.client.connect(transport), late);
      return { kind: 'done', reply: await (call ? this.call(call) : this.list()) };
    } catch (error) {
      return this.setback ?? this.outcomeOf(error);
    } finally {
      const farewell = transport instanceof StreamableHTTPClientTransport ? transport.terminateSession() : undefined;
      void Promise.allSettled([farewell]).then(() => {
        this.ending.abort();
        return this.client.close();
      });
    }
  }

  private outcomeOf(error: unknown): Setback {
    const code = error instanceof McpError ? error.code : 0;
    const message = `${new URL(this.request.server.url).host}: ${this.excess ?? messageOf(error)}`;
    if (this.callHasLeft) return { kind: REFUSALS.includes(code) ? 'permanent' : 'unknown', message };
    return { kind: LOST.includes(code) && !this.excess ? 'temporary' : 'permanent', message };
  }

  private async list(): Promise<Json> {
    const tools: unknown[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || cursor; pages++) {
      if (Math.max(pages, tools.length) > limits.toolsPerAgent)
        throw new Error(`it lists more than the limit of ${limits.toolsPerAgent} tools`);
      const page = await this.client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema, {
        timeout: this.sending.replyWithinMs,
      });
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    return tools as Json;
  }

  private async call(params: NonNullable<McpRequest['call']>): Promise<Json> {
    const result = await this.client.request({ method: 'tools/call', params }, CallToolResultSchema, {
      timeout: this.sending.replyWithinMs,
    });
    const content = result.content.map(async (part) => {
      if (part.type !== 'image' && part.type !== 'audio') return part;
      return {
        type: part.type,
        file: await this.blobs.put(Buffer.from(part.data, 'base64'), { mimeType: part.mimeType }),
      };
    });
    return { ...result, content: await Promise.all(content) } as JsonObject;
  }

  private fetch(url: string, { method = 'GET', headers, body }: RequestInit): Promise<Response> {
    const { server, transport } = this.request;
    // That would be a stream of news from the server, which one call has no use for.
    if (method === 'GET' && transport === 'http') return Promise.resolve(new Response(null, { status: 405 }));
    const isCall = typeof body === 'string' && JSON.parse(body).method === 'tools/call';
    this.callHasLeft ||= isCall;
    const request: HttpRequest = {
      ...server,
      method,
      url,
      keep: 'text',
      headers: { ...server.headers, ...Object.fromEntries(new Headers(headers)), 'accept-encoding': 'identity' },
      ...(typeof body === 'string' && { body }),
    };
    return new Promise((resolve, reject) => {
      let events: PassThrough | undefined;
      const listening: Listening = {
        signal: this.ending.signal,
        hear: (text, reply) => {
          if (!events) {
            events = new PassThrough();
            resolve(responseOf(reply, Readable.toWeb(events) as ReadableStream));
          }
          if (this.canRead(text)) events.write(text);
        },
      };
      const sending = { ...this.sending, listening };
      this.http.send(request, sending).then((outcome) => {
        if (events) return this.afterStream(events, isCall || method === 'GET');
        if (outcome.kind === 'done') {
          const reply = outcome.reply as HttpReply;
          return this.canRead(reply.body, reply.unreadable)
            ? resolve(responseOf(reply))
            : reject(new Error(this.excess));
        }
        // Whatever became of a greeting, the call has not been made.
        const isHarmless = outcome.kind === 'unknown' && !this.callHasLeft;
        if (isCall || !this.callHasLeft)
          this.setback ??= isHarmless ? { kind: 'temporary', message: outcome.message } : outcome;
        reject(new Error(outcome.message));
      }, reject);
    });
  }

  /** Ends the session at a reply that is over a limit. */
  private canRead(text: string, unreadable?: string): boolean {
    const excess = excessInJson(text);
    this.excess ??= unreadable ?? (excess && `the reply ${excess}`);
    if (this.excess) void this.client.close();
    return !this.excess;
  }

  /** Once the stream that would carry the result has been read to its end, no result can come. */
  private afterStream(events: PassThrough, carriesResult: boolean): void {
    if (carriesResult) events.once('close', () => setImmediate(() => void this.client.close()));
    events.end();
  }
}

function responseOf({ status, headers, body }: HttpReply, stream?: ReadableStream): Response {
  const named = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response(stream ?? (body || null), { status, headers: named });
}
