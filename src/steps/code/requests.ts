import { hash } from 'node:crypto';
import type { Item } from '../../engine/item.ts';
import type { StepContext } from '../../engine/step.ts';
import type { Answer, CodeReply, CodeRequest, Thrown } from '../../expression/protocol.ts';
import type { HttpReply } from '../../outbound/http-message.ts';
import type { Blobs } from '../../store/blobs.ts';
import { type Failure, failureOf, isUnavailable } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { bodyOf, headersOf } from '../http/reply.ts';
import { sendRequest } from '../http/send.ts';
import { contentOf } from './content.ts';
import { describe, unknownOptionsIn } from './request-options.ts';

type Context = Pick<StepContext, 'act' | 'items' | 'log' | 'now' | 'recall' | 'remember'>;

const READS = /^(GET|HEAD|OPTIONS)$/;

/**
 * The requests of one run of a Code step, each an action. One is known by its method, its path and how many like it came
 * before, so it finds its record even when a replay of newer code makes other calls around it.
 */
export class Requests {
  readonly #context: Context;
  readonly #blobs: Blobs;
  readonly #credential: string | undefined;
  readonly #counts = new Map<string, number>();
  /** Requests take turns in these, which bounds how many are in flight. */
  readonly #lanes: Promise<unknown>[] = [];
  /** Failures that a replay would try again, by the number of their request. */
  readonly #failures = new Map<number, { note: string; error: Thrown }>();
  readonly #ignored = new Set<string>();
  #made = 0;

  constructor(context: Context, blobs: Blobs, credential: string | undefined) {
    this.#context = context;
    this.#blobs = blobs;
    this.#credential = credential;
  }

  send({ options, item: reached, heard }: CodeRequest): Promise<Answer> {
    const number = this.#made++;
    const item = this.#context.items[Number(reached)] ? Number(reached) : 0;
    const method = String(options.method ?? 'GET').toUpperCase();
    const target = `${item} ${method} ${options.baseURL ?? ''}${String(options.url).split('?')[0]}`;
    const count = this.#counts.get(target) ?? 0;
    this.#counts.set(target, count + 1);
    const name = digest(`${count} ${target}`);
    if (!READS.test(method)) this.#keepFailures(heard);
    this.#warnOfIgnored(options);

    const lane = number % limits.sandboxRequestsAtOnce;
    const answer = Promise.resolve(this.#lanes[lane]).then(async () => {
      const outcome = await this.#outcome(number, item, name, options);
      return { ...outcome, at: this.#context.remember(`ended/${name}`, () => this.#context.now()) };
    });
    this.#lanes[lane] = answer;
    return answer;
  }

  async #outcome(number: number, item: number, name: string, options: JsonObject): Promise<Answer> {
    const note = `failed/${name}`;
    const kept = this.#context.recall(note) as Thrown | undefined;
    if (kept) return { error: kept };
    try {
      return { value: await this.#exchange(item, name, options) };
    } catch (thrown) {
      // The code would take it for a request that failed, which it may well not be.
      if (isUnavailable(thrown)) throw thrown;
      const failure = failureOf(thrown);
      const error = errorOf(failure);
      if (!failure.inDoubt) this.#failures.set(number, { note, error });
      return { error };
    }
  }

  async #exchange(item: number, name: string, options: JsonObject): Promise<CodeReply> {
    const { description, files } = await describe(options, this.#blobs, this.#credential);
    const reply = await sendRequest(
      { items: [{ files } as Item], act: (_, action) => this.#context.act(item, { ...action, name }) },
      0,
      description,
    );
    const { file, headers, status: statusCode, statusText: statusMessage } = reply;
    const text = typeof reply.body === 'string' ? reply.body : '';
    const asked = options.encoding === 'arraybuffer' ? Buffer.from(text).toString('base64') : text;
    return { body: file ? await contentOf(file, this.#blobs) : asked, headers, statusCode, statusMessage };
  }

  /**
   * Code that hears of a failure and then writes may be making up for it, by a second try or another way. If a replay
   * sent the failed request again, the work would be done twice, so that failure is made final.
   */
  #keepFailures(heard: number): void {
    for (const [number, { note, error }] of this.#failures) {
      if (number >= heard) continue;
      this.#context.remember(note, () => ({ ...error }));
      this.#failures.delete(number);
    }
  }

  #warnOfIgnored(options: JsonObject): void {
    for (const name of unknownOptionsIn(options).filter((each) => !this.#ignored.has(each))) {
      this.#ignored.add(name);
      this.#context.log('warn', `a request has no option "${name}", so it had no effect`);
    }
  }
}

function digest(text: string): string {
  return hash('sha256', text).slice(0, 16);
}

/** A refusal has the message and fields that code is used to catching; if nothing does, `description` is reported. */
function errorOf({ code, message, inDoubt = false, details }: Failure): Thrown {
  const reply = details as HttpReply | undefined;
  if (!reply?.status) return { name: 'Error', code, message, fields: { inDoubt } };
  const { status } = reply;
  const data = reply.body && bodyOf({ ...reply, unreadable: '' }, { format: 'text', parseText: true });
  const response = { status, headers: headersOf(reply), data };
  const fields = { inDoubt, description: message, status, statusCode: status, response };
  return { name: 'Error', code, message: `Request failed with status code ${status}`, fields };
}
