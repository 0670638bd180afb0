import { addAbortListener } from 'node:events';
import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { FileHandle } from '../engine/item.ts';
import type { Sending } from '../engine/ports.ts';
import { fileIsGone } from '../store/shelves/folder.ts';
import { isRefusal, MasarError } from '../workflow/error.ts';
import { limitOf, limits } from '../workflow/limits.ts';
import { charsetOf, contentTypeOf, isFile, textOf } from './http-content.ts';
import type { Download } from './http-download.ts';
import type { HttpReply } from './http-message.ts';

/** A reply, or the error that came instead and whether any of the request had left by then. */
export type Exchanged = { reply: HttpReply } | { error: Error; sent: boolean };

/** Hears a stream of server-sent events, in whole lines, as it comes and until its signal. */
export interface Listening {
  signal: AbortSignal;
  hear(text: string, reply: HttpReply): void;
}

export interface Patience {
  listening?: Listening | undefined;
  connectWithinMs: number;
  replyWithinMs: number;
  mayLeave?(): boolean;
  turnToRead?: Sending['turnToRead'];
}

/** Each time this much has moved, the wait for the reply starts afresh: a long transfer lives, and a trickle does not. */
const PROGRESS_BYTES = 1024;

/** One request and its reply, on undici's lowest interface: the only one that tells when the first byte leaves. */
export class Exchange implements Dispatcher.DispatchHandler {
  private readonly patience: Patience;
  private readonly target: Download;
  private readonly resolve: (result: Exchanged) => void;
  private progressAt = performance.now();
  private moved = 0;
  private timer: NodeJS.Timeout;
  private controller: Dispatcher.DispatchController | undefined;
  private readonly reply: HttpReply = { status: 0, statusText: '', headers: {}, body: '' };
  private readonly chunks: Buffer[] = [];
  private size = 0;
  /** Takes the place of `chunks` for a body that is not plain UTF-8 text. */
  private stream: Readable | undefined;
  private over = false;

  constructor(patience: Patience, target: Download, resolve: (result: Exchanged) => void) {
    this.patience = patience;
    this.target = target;
    this.resolve = resolve;
    this.timer = setTimeout(() => this.onTimeout(), patience.connectWithinMs);
  }

  /** The body to send, read only as fast as the other side takes it. */
  async *upload(pieces: readonly (string | FileHandle)[]): AsyncGenerator<Buffer> {
    // Nothing leaves before the first chunk, so a file that cannot be had yet causes no doubt.
    await this.requireFiles(pieces).catch((error: Error) => {
      this.finish({ error, sent: false });
      throw error;
    });
    for (const piece of pieces) {
      for await (const chunk of typeof piece === 'string' ? [Buffer.from(piece)] : this.target.blobs.stream(piece)) {
        yield chunk;
        this.progress(chunk.length);
      }
    }
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    // It has been reported as not sent, so it must not be.
    if (this.over) controller.abort(new Error('connected too late'));
    else if (this.patience.mayLeave?.() === false) controller.abort(new Error('the server was held up before sending'));
    else this.controller = controller;
  }

  onResponseStart(_controller: Dispatcher.DispatchController, status: number, headers: object, statusText = ''): void {
    Object.assign(this.reply, { status, statusText, headers });
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (chunk.length === 0) return;
    const { listening } = this.patience;
    if (listening && this.reply.status === 200 && contentTypeOf(this.reply).startsWith('text/event-stream')) {
      this.hear(listening, controller, chunk);
      return;
    }
    if (this.size === 0 && !this.isPlainText()) this.stream = this.startDownload(controller);
    this.size += chunk.length;
    this.progress(chunk.length);
    if (this.stream) {
      if (!this.stream.push(chunk)) controller.pause();
    } else if (this.size <= limits.replyBytes) this.chunks.push(chunk);
    else this.abandon(new MasarError('bad-reply', `the reply is over ${limitOf('replyBytes', 'bytes')}`));
  }

  onResponseEnd(): void {
    clearTimeout(this.timer);
    if (this.stream) {
      this.stream.push(null);
      return;
    }
    const turn = this.patience.turnToRead?.(this.size);
    if (turn) void turn.then(() => this.finishWithText());
    else this.finishWithText();
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    this.finish({ error, sent: this.controller !== undefined });
    this.stream?.destroy();
  }

  private async requireFiles(pieces: readonly (string | FileHandle)[]): Promise<void> {
    for (const piece of pieces)
      if (typeof piece !== 'string' && !(await this.target.blobs.has(piece.blob))) throw fileIsGone();
  }

  /** The part of a line that has come waits in `chunks`, so that no character and no secret is cut in two. */
  private hear({ signal, hear }: Listening, controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.size === 0) addAbortListener(signal, () => controller.abort(signal.reason));
    this.size += chunk.length;
    this.progress(chunk.length);
    const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1;
    if (end > 0) {
      const text = Buffer.concat([...this.chunks.splice(0), chunk.subarray(0, end)]).toString();
      hear(this.target.scrubber?.scrub(text) ?? text, this.reply);
    }
    this.chunks.push(chunk.subarray(end));
    if (this.size > limits.replyBytes) this.abandon(new Error(`the reply is over ${limitOf('replyBytes', 'bytes')}`));
  }

  private finishWithText(): void {
    const { chunks, reply } = this;
    reply.body = textOf(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks), reply);
    this.finish({ reply });
  }

  private isPlainText(): boolean {
    const { reply } = this;
    return !reply.headers['content-encoding'] && !isFile(reply, this.target.keep) && !charsetOf(reply);
  }

  private startDownload(controller: Dispatcher.DispatchController): Readable {
    const stream = new Readable({ read: () => controller.resume(), highWaterMark: 1 << 20 });
    import('./http-download.ts')
      .then(({ download }) => download(stream, this.reply, this.target, this.patience.turnToRead))
      .then(
        (reply) => this.finish({ reply }),
        (error) => this.abandon(error),
      );
    return stream;
  }

  /** The status of a reply stands even when its body is unreadable. A failure of our own storage may pass. */
  private abandon(error: Error): void {
    this.finish(isRefusal(error) ? { reply: { ...this.reply, unreadable: error.message } } : { error, sent: true });
    this.controller?.abort(error);
  }

  private progress(bytes: number): void {
    this.moved += bytes;
    if (this.moved < PROGRESS_BYTES) return;
    this.moved = 0;
    this.progressAt = performance.now();
  }

  private onTimeout(): void {
    const { connectWithinMs, replyWithinMs } = this.patience;
    const leftMs = replyWithinMs - (performance.now() - this.progressAt);
    if (!this.controller) this.finish({ error: new Error(`no connection within ${connectWithinMs} ms`), sent: false });
    else if (leftMs > 1) this.timer = setTimeout(() => this.onTimeout(), leftMs);
    else this.controller.abort(new Error(`no reply within ${replyWithinMs} ms`));
  }

  private finish(result: Exchanged): void {
    this.over = true;
    clearTimeout(this.timer);
    this.resolve(result);
  }
}
