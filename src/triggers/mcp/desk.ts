import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import type { Report } from '../../engine/ending.ts';
import { submit } from '../../engine/intake.ts';
import type { Services } from '../../steps/define.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { ActiveTrigger, Answer, Call } from '../define.ts';
import { type Gate, gateFor } from '../gate/index.ts';
import type { McpOptions } from './index.ts';

const KEEP_ALIVE_MS = 25_000;

/** Takes the calls of one published MCP server. */
export class McpDesk {
  private readonly trigger: ActiveTrigger<McpOptions>;
  private readonly gate: Gate | undefined;
  /** For the older transport, in which answers go down a stream that the client holds open. */
  private readonly streams = new Map<string, PassThrough>();

  constructor(trigger: ActiveTrigger<McpOptions>, { credentials }: Services) {
    this.trigger = trigger;
    this.gate = gateFor(trigger, credentials);
  }

  async refusalOf(call: Call): Promise<Answer | undefined> {
    const { origin } = call.headers;
    // A page whose name is made to point here would otherwise be taken for one of our own.
    if (origin && origin !== new URL(call.baseUrl).origin)
      throw new MasarError('forbidden', `pages of ${origin} may not call this`);
    return (await this.gate?.admit(call))?.answer;
  }

  async receive({ headers, body }: Call): Promise<Answer> {
    const { answerMcp } = await import('./serve.ts');
    const { plan, options } = this.trigger;
    const offering = {
      name: plan.facts.name,
      instructions: options.instructions,
      list: async (): Promise<JsonObject> => {
        const { id, status, answer } = await this.start({});
        if (isObject(answer)) return answer;
        throw new Error(`execution ${id} listed no tools, and is ${status}`);
      },
      call: async (name: string, given: JsonObject) => resultOf(await this.start({ name, arguments: given })),
    };
    return answerMcp(offering, headers, body);
  }

  listen({ headers, baseUrl }: Call): Answer {
    // A client of the newer transport asks whether there is a stream of news.
    if (headers['mcp-protocol-version']) return { status: 405, headers: { allow: 'POST' } };
    if (this.streams.size >= limits.mcpStreams)
      throw new MasarError('unavailable', `${limits.mcpStreams} clients are connected, which is the limit`);
    const [id, stream] = [randomUUID(), new PassThrough()];
    const timer = setInterval(() => stream.writable && stream.write(':\n\n'), KEEP_ALIVE_MS).unref();
    this.streams.set(id, stream);
    stream.once('close', () => {
      clearInterval(timer);
      this.streams.delete(id);
    });
    const { pathname } = new URL(`${baseUrl}/mcp/${this.trigger.options.path}/messages`);
    stream.write(`event: endpoint\ndata: ${pathname}?sessionId=${id}\n\n`);
    return { status: 200, headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store' }, body: stream };
  }

  async relay(call: Call): Promise<Answer> {
    const stream = this.streams.get(String(call.query.sessionId));
    if (!stream) throw new MasarError('not-found', 'the session has ended; connect again');
    const answer = await this.receive(call);
    if (answer.status !== 200) return answer;
    if (stream.writable) stream.write(`event: message\ndata: ${answer.body}\n\n`);
    return { status: 202 };
  }

  stop(): void {
    for (const stream of this.streams.values()) stream.end();
  }

  private start(json: JsonObject): Promise<Report> {
    const { name, plan, engine } = this.trigger;
    const event = { plan, trigger: name, items: [{ json }] };
    return (this.trigger.submitTest ?? submit)(engine, event, limits.callerWaitMs);
  }
}

/** A model that hears of an error calls again, so only a failure that changed nothing is one. */
function resultOf({ id, status, answer, failedCleanly = false }: Report): JsonObject {
  if (isObject(answer)) return answer;
  const text = failedCleanly
    ? `Execution ${id} failed, and changed nothing.`
    : `The call was taken as execution ${id}, which has no result yet (${status}). Do not make the call again.`;
  return { content: [{ type: 'text', text }], isError: failedCleanly };
}
