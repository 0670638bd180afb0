import { Readable } from 'node:stream';
import type { Caller } from '../../access/caller.ts';
import { callerNow } from '../../access/identify.ts';
import { type ExecutionSummary, summarize, withoutData } from '../../operations/executions/summary.ts';
import type { Server } from '../../server/server.ts';
import { changesSince, currentMark, type Mark } from '../../store/changes.ts';
import { listExecutions } from '../../store/record.ts';
import { MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';

/** The events by name. None carries data of an execution. */
export interface ServerEvents {
  /** Sent first on each connection. Nothing from before it is sent, so fetch what is shown. */
  ready: Record<string, never>;
  /** With `more`, others changed too. */
  executions: { changed: ExecutionSummary[]; more: boolean };
  /** Such as `workflow`, `credential` and `person`: the first parts of the audit log's actions. */
  change: { topics: string[] };
}

interface Listener {
  caller: Caller;
  stream: Readable;
}

const LOOK_EVERY_MS = 500;
/** Proxies drop a connection that stays silent. */
const LOOKS_PER_HEARTBEAT = 30;

const streams = new WeakMap<Server, EventStream>();

/** Looks at the database while anyone listens, once for them all. Executions never hear of it. */
export class EventStream {
  private readonly server: Server;
  private readonly listeners = new Set<Listener>();
  private mark: Mark | undefined;
  private looks = 0;

  private constructor(server: Server) {
    this.server = server;
  }

  static of(server: Server): EventStream {
    const stream = streams.get(server) ?? new EventStream(server);
    streams.set(server, stream);
    return stream;
  }

  async listen(caller: Caller): Promise<Readable> {
    const mark = await currentMark(this.server.installation.queries);
    const own = [...this.listeners].filter((listener) => listener.caller.name === caller.name);
    if (own.length >= limits.eventStreamsPerPerson)
      throw new MasarError('throttled', `one person may have ${limits.eventStreamsPerPerson} event streams open`);
    if (!this.mark) this.lookSoon();
    this.mark ??= mark;
    const listener = { caller, stream: new Readable({ read() {} }) };
    this.listeners.add(listener);
    listener.stream.on('close', () => this.listeners.delete(listener));
    this.send(listener, frame('ready', {}));
    return listener.stream;
  }

  private lookSoon(): void {
    setTimeout(async () => {
      if (this.server.engine.stopping) for (const listener of this.listeners) this.dismiss(listener);
      if (this.listeners.size === 0) {
        this.mark = undefined;
        return;
      }
      await this.look().catch((error: unknown) => this.server.monitor.trouble('following changes', error));
      this.lookSoon();
    }, LOOK_EVERY_MS).unref();
  }

  private async look(): Promise<void> {
    const { queries } = this.server.installation;
    const { mark, executionIds: ids, more, actions } = await changesSince(queries, this.mark as Mark);
    const changed = ids.length > 0 ? (await listExecutions(queries, { ids })).map(summarize).map(withoutData) : [];
    const executions = changed.length > 0 || more ? frame('executions', { changed, more }) : '';
    const topics = [...new Set(actions.map((action) => action.replace(/\..*/, '')))];
    const heartbeat = ++this.looks % LOOKS_PER_HEARTBEAT === 0 ? ':\n\n' : '';
    const forAll = topics.length > 0 ? frame('change', { topics }) : heartbeat;
    this.mark = mark;
    for (const listener of this.listeners) {
      const caller = forAll ? await callerNow(queries, listener.caller) : listener.caller;
      if (!caller) this.dismiss(listener);
      else {
        listener.caller = caller;
        this.send(listener, forAll + (caller.permissions.has('status:read') ? executions : ''));
      }
    }
  }

  private send({ stream }: Listener, text: string): void {
    if (stream.readableLength > limits.eventStreamUnreadBytes) stream.destroy();
    else if (text) stream.push(text);
  }

  private dismiss(listener: Listener): void {
    this.listeners.delete(listener);
    listener.stream.push(null);
  }
}

function frame<Name extends keyof ServerEvents>(name: Name, data: ServerEvents[Name]): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}
