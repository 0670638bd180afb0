import { submit, type TriggerEvent } from '../../engine/intake.ts';
import { LONG_TEXT } from '../../engine/turns.ts';
import type { Services } from '../../steps/define.ts';
import type { Blobs } from '../../store/blobs.ts';
import { optionsOf, triggerFields } from '../../workflow/definition.ts';
import { type Failure, failureOf, MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { secretsIn } from '../../workflow/secrets.ts';
import { requireRoomForItems } from '../../workflow/size.ts';
import { type ActiveTrigger, type Answer, type Call, jsonAnswer } from '../define.ts';
import { eventScope } from '../event-scope.ts';
import { type Gate, gateFor, type Pass } from '../gate/index.ts';
import { Answerer } from './answer.ts';
import { type Content, contentOf } from './body.ts';
import { identify } from './event-id.ts';
import { nested } from './nested-keys.ts';
import { type WebhookOptions, webhookOptions } from './options.ts';

interface Verdict {
  unwanted?: boolean;
  eventId?: Json | undefined;
  items?: TriggerEvent['items'];
  refusal?: Failure;
}

const OPEN: Pass = {};

/** Takes the calls of one published webhook: lets them in, reads them, stores them and answers. */
export class Receiver {
  private readonly trigger: ActiveTrigger<WebhookOptions>;
  private readonly blobs: Blobs;
  private readonly answerer: Answerer;
  private readonly gate: Gate | undefined;

  constructor(trigger: ActiveTrigger<WebhookOptions>, { blobs, credentials }: Services) {
    this.trigger = trigger;
    this.blobs = blobs;
    this.answerer = new Answerer(trigger, blobs);
    this.gate = gateFor(trigger, credentials);
  }

  async receive(call: Call, output: number | undefined): Promise<Answer> {
    const { name, plan, options, engine, expressions } = this.trigger;
    // Whatever decides who may call comes first, while the bytes are still unread.
    const pass = this.gate ? await this.gate.admit(call) : OPEN;
    if (pass.answer) return pass.answer;
    const content = await contentOf(call, options, this.blobs);
    const whole = [{ json: itemOfCall(call, content, pass, options), files: content.files }];

    const { written } = expressions;
    const verdict =
      (written.eventId ?? written.onlyIf ?? written.items) === undefined ? undefined : await this.judge(whole);
    if (verdict?.unwanted) return jsonAnswer(200, { message: 'Webhook call received' });
    const { waits, patienceMs } = this.answerer;
    const items = verdict?.items ?? whole;
    const { delivery, fingerprint } = identify(call, content, { stated: verdict?.eventId, known: pass.eventId }, waits);
    const secrets = secretsOfCall(call, pass);
    const isLong = call.body.length >= LONG_TEXT;
    const event = {
      isLong,
      plan,
      trigger: name,
      items,
      output,
      secrets,
      delivery,
      fingerprint,
      refusal: verdict?.refusal,
    };

    const report = await (this.trigger.submitTest ?? submit)(engine, event, waits ? patienceMs : 0);
    const { versionId = plan.version.id } = report;
    return (versionId === plan.version.id ? this.answerer : await this.answererOf(versionId)).answer(report);
  }

  private async judge(items: TriggerEvent['items']): Promise<Verdict> {
    const { name, expressions } = this.trigger;
    const scope = eventScope(this.trigger, items);
    try {
      if (expressions.written.onlyIf !== undefined && !(await expressions.evaluate('onlyIf', scope, 0)))
        return { unwanted: true };
      const eventId = await expressions.evaluate('eventId', scope, 0);
      if (expressions.written.items === undefined) return { eventId };
      const made = listOf<Json>((await expressions.evaluate('items', scope, 0)) ?? null);
      requireRoomForItems(made.length);
      if (!made.every(isObject))
        throw new MasarError('bad-option', 'expected an object or a list of objects', { field: 'items' });
      return { eventId, items: made.map((json) => ({ json, files: items[0]?.files })), unwanted: made.length === 0 };
    } catch (error) {
      // Running it could double an order, and refusing it could lose one, so a person decides.
      return { refusal: { ...failureOf(error), step: name } };
    }
  }

  /** A second delivery is answered by the rules of the version that took the first. */
  private async answererOf(versionId: string): Promise<Answerer> {
    const { name, engine } = this.trigger;
    const plan = await engine.ports.library.version(versionId);
    const earlier = plan.version.workflow.triggers.find((each) => each.name === name);
    const options = earlier && webhookOptions.safeParse(optionsOf(earlier, triggerFields)).data;
    return options ? new Answerer({ name, plan, options }, this.blobs) : this.answerer;
  }
}

export function itemOfCall(
  { headers, params, query, method, baseUrl }: Call,
  { body }: Content,
  { claims }: Pass,
  options: Omit<WebhookOptions, 'path' | 'outputPerMethod'> & Partial<WebhookOptions>,
): JsonObject {
  const json: JsonObject = {
    headers: headers as JsonObject,
    params,
    query: options.nestKeys === 'none' ? query : nested(query),
    body: body ?? {},
    ...(options.path !== undefined && { webhookUrl: `${baseUrl}/webhook/${options.path}` }),
    executionMode: 'production',
  };
  if (claims) json.jwtPayload = claims;
  if (body === undefined && options.omitEmptyBody) delete json.body;
  if (Array.isArray(options.method) && !options.outputPerMethod) json.method = method;
  return json;
}

export function secretsOfCall({ headers }: Call, { secrets }: Pass): string[] | undefined {
  return secrets ? [...secrets, ...(secretsIn(headers) ?? [])] : secretsIn(headers);
}
