// A provider's API, reached by actions.
import { HTTP_KINDS } from '../../credentials/kinds/index.ts';
import type { StepContext } from '../../engine/step.ts';
import type { Dialect } from '../../outbound/http-dialect.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { Client, type Reply } from '../connectors/client.ts';
import type { Request } from '../connectors/service.ts';
import type { Services } from '../define.ts';
import { parseJson } from '../http/fields.ts';
import { webUrl } from '../http/request.ts';
import { readText } from '../item-files.ts';
import type { Context as StateContext } from '../state/operate.ts';
import { type Connection, noAddress } from './options.ts';
import { PROVIDERS, type Provider } from './providers.ts';

/** One item of one run. */
export interface Work {
  context: StepContext<unknown>;
  services: Services;
  index: number;
}

const ERRORS: Dialect = {
  messages: ['error.message', 'error', 'message'],
  rules: [
    // OpenAI answers 429 to an account with no money left, which no waiting mends.
    { field: 'error.code', is: ['insufficient_quota'], means: 'permanent' },
    // OpenRouter has sent 200 by the time that the model behind it fails.
    { status: [200], field: 'error.code', is: [400, 401, 402, 403, 404], means: 'permanent' },
    { status: [200], field: 'error', means: 'unknown' },
  ],
};

export class Endpoint {
  readonly provider: Provider;
  readonly url: string;
  private readonly work: Work;
  private readonly model: Connection;

  private constructor(work: Work, model: Connection, url: string) {
    this.provider = PROVIDERS[model.provider];
    this.url = url;
    this.work = work;
    this.model = model;
  }

  static async of(work: Work, model: Connection): Promise<Endpoint> {
    const { origin, path }: Provider = PROVIDERS[model.provider];
    const given =
      model.url ?? (model.credential && (await work.services.credentials.baseUrl(model.credential, origin)));
    const base = given || origin;
    if (!base) throw new MasarError('bad-option', noAddress(model.provider), { field: 'model.url' });
    if (!model.name) throw new MasarError('bad-option', 'no model is named', { field: 'model.name' });
    const url = webUrl(base, 'model.url');
    return new Endpoint(work, model, url.origin + (url.pathname.replace(/\/+$/, '') || path));
  }

  /** The address of one of Gemini's methods for this model. */
  geminiMethod(method: string): string {
    return `${this.url}/models/${encodeURIComponent(this.model.name.replace(/^models\//, ''))}:${method}`;
  }

  withExtra(body: object): JsonObject {
    return merged(body as JsonObject, this.model.extra ?? {}) as JsonObject;
  }

  /** `name` tells it from the item's other requests. One that has a stand-by does not wait for an open breaker. */
  post<Body = JsonObject>(name: string, request: Request, hasStandBy = false): Promise<Reply<Body>> {
    const { context, services, index } = this.work;
    const { provider, credential, timeout } = this.model;
    const api = new Client({
      service: { name: provider, title: provider, credentials: HTTP_KINDS, errors: ERRORS },
      credentials: services.credentials,
      sender: {
        items: context.items,
        act: (item, action) => context.act(item, { ...action, name, costly: true, acceptsAnyReply: hasStandBy }),
      },
      credential,
      timeout,
      index,
      safety: 'read',
    });
    return api.exchange<Body>({ method: 'POST', ...request });
  }

  /** For JSON that holds images or vectors: it is kept as a file, outside the journal. */
  async postForBulk<Body>(name: string, request: Request): Promise<Body> {
    const { file } = await this.post(name, { ...request, reply: 'file' });
    if (!file) throw new MasarError('bad-reply', 'the reply is empty');
    return parseJson(await readText(this.work.services.blobs, file, 'utf-8'), 'model') as Body;
  }
}

export function merged(base: Json | undefined, over: Json): Json {
  if (!isObject(base) || !isObject(over)) return over;
  const changes = Object.entries(over).map(([key, value]) => [key, merged(valueAt(base, [key]) as Json, value)]);
  return { ...base, ...Object.fromEntries(changes) };
}

/** For `operate`, whose actions would all be the first item's. */
export function stateOf({ context, index }: Work): StateContext {
  const { execution, workflow, step } = context;
  return { execution, workflow, step, act: (_, action) => context.act(index, action) };
}
