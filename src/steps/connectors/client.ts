import type { Credentials } from '../../credentials/credentials.ts';
import type { Safety } from '../../engine/journal.ts';
import type { LookUp } from '../../engine/step.ts';
import { ACTION_KEY, digitsOf, type HttpReply } from '../../outbound/http-message.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import type { Described } from '../http/options.ts';
import { bodyOf } from '../http/reply.ts';
import { type Prepared, prepare } from '../http/request.ts';
import { actionFor, type Sender } from '../http/send.ts';
import { shownBy } from '../http/verify.ts';
import { type Listing, pagesOf } from './paging.ts';
import type { Request, Service } from './service.ts';

export interface Connection {
  service: Service;
  credentials: Credentials;
  /** A step's context, or a polling trigger's sender. */
  sender: Sender;
  credential: string | undefined;
  timeout: number;
  /** The item whose actions these are. */
  index: number;
  /** Of requests that are no GET and do not say. */
  safety: Safety;
}

export type Reply<Body = JsonObject> = Omit<HttpReply, 'body'> & { body: Body };

/** Sends requests to one service, each as an action. A refusal throws. */
export class Client {
  private readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  async send<Body = JsonObject>(request: Request): Promise<Body> {
    return (await this.exchange<Body>(request)).body;
  }

  /** Like `send`, with the status, the headers and any file. */
  async exchange<Body = JsonObject>(request: Request): Promise<Reply<Body>> {
    const { sender, index, timeout } = this.connection;
    const verify = request.verify && (await this.lookUp(request.verify));
    const reply = (await sender.act(index, {
      ...actionFor(await this.prepare(request), timeout),
      verify,
      sample: request.sample,
    })) as HttpReply;
    return { ...reply, body: bodyOf(reply, { format: request.reply ?? 'json' }) as Body };
  }

  /** The entries of a list, page by page. */
  pages<Entry = JsonObject>(request: Request, listing: Listing): AsyncGenerator<Entry[]> {
    const { paging = this.connection.service.paging } = listing;
    return pagesOf((page) => this.exchange<Json>(page), request, { ...listing, paging }) as AsyncGenerator<Entry[]>;
  }

  async list<Entry = JsonObject>(request: Request, listing: Listing): Promise<Entry[]> {
    const pages: Entry[][] = [];
    for await (const page of this.pages<Entry>(request, listing)) pages.push(page);
    return pages.flat();
  }

  private async prepare(request: Request): Promise<Prepared> {
    const { service, sender, index, credential } = this.connection;
    const { method = 'GET', query, json, form, multipart, content, contentType, reply, rules = [] } = request;
    const described = {
      method,
      query,
      json,
      form,
      multipart,
      contentType,
      url: request.path.startsWith('/') ? (await this.baseUrl(request)) + request.path : request.path,
      headers: { ...service.headers, ...request.headers },
      credential: request.unsigned ? undefined : credential,
      queryArrays: service.arrays,
      formArrays: service.arrays,
      idempotencyHeader: service.keyHeader ?? 'Idempotency-Key',
    };
    const prepared = prepare(described as Described, { ...sender.items[index]?.files, ...request.files });
    const sent = prepared.request;
    if (content) sent.body = content;
    if (service.scope) sent.scope = service.scope;
    if (JSON.stringify([sent.url, sent.body]).includes(ACTION_KEY)) sent.holdsKey = true;
    sent.keep = reply ?? 'text';
    sent.dialect = { ...service.errors, rules: [...rules, ...(service.errors?.rules ?? [])] };
    return { ...prepared, safety: request.safety ?? (method === 'GET' ? 'read' : this.connection.safety) };
  }

  private async baseUrl(request: Request): Promise<string> {
    const { service, credentials, credential } = this.connection;
    if (credential) await credentials.stored(credential, service.credentials);
    const usual = request.baseUrl ?? service.baseUrl;
    const url = credential ? await credentials.baseUrl(credential, usual) : usual;
    if (url) return url;
    const message = `${service.title} has no usual address, so the credential must give its baseUrl`;
    throw new MasarError('bad-credential', message, { field: 'credential' });
  }

  private async lookUp({ found, provesPresenceOnly, ...read }: NonNullable<Request['verify']>): Promise<LookUp> {
    return {
      request: (await this.prepare(read)).request,
      builtIn: true,
      async judge(outcome, key) {
        const reply = shownBy(outcome);
        const shown = reply && bodyOf(reply, { format: 'json' });
        const isVouched = outcome.kind === 'done' && outcome.vouched;
        const body = reply && found && !isVouched ? found(shown as never, digitsOf(key)) : shown;
        if (body !== undefined) return { body: body as Json };
        if (provesPresenceOnly) throw new MasarError('look-up-failed', 'it was not found, which proves nothing here');
        return undefined;
      },
    };
  }
}
