import { hash, randomUUID } from 'node:crypto';
import { submit } from '../../engine/intake.ts';
import { type Form, offered } from '../../steps/forms/fields.ts';
import { formPage } from '../../steps/forms/form-page.ts';
import { itemOf, passwordsIn, sentIn } from '../../steps/forms/sent.ts';
import { type Stamps, stamped } from '../../steps/forms/stamps.ts';
import { formEndingStep, formPageStep } from '../../steps/forms/steps.ts';
import { type Sent, type Submission, validate } from '../../steps/forms/validate.ts';
import type { VisitorReply } from '../../steps/forms/visitor.ts';
import { localeOf } from '../../steps/forms/words.ts';
import { RESPOND } from '../../steps/respond/index.ts';
import type { Reply } from '../../steps/respond/reply.ts';
import { MasarError } from '../../workflow/error.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { secretsIn } from '../../workflow/secrets.ts';
import { type Answer, type Call, jsonAnswer } from '../define.ts';
import type { Pass } from '../gate/index.ts';
import { matcherFor } from '../gate/method.ts';
import { leadsTo, sendable, unanswered } from '../webhook/answer.ts';
import { nested } from '../webhook/nested-keys.ts';
import { wantsPage } from './address.ts';
import { Desk } from './desk.ts';
import type { FormLooks, FormTriggerOptions } from './form.ts';
import { lastPage } from './last-page.ts';
import { noticePage } from './notices.ts';
import { reply, watch } from './visit.ts';

/** In the query: which execution the person has started. */
const VISIT = 'masar-visit';
/** In the form: which showing of which page was filled in. */
const TOKEN = 'masar-token';

/** Serves one published form: its first page, what is sent from it, and the pages that follow. */
export class FormDesk extends Desk<FormTriggerOptions, FormLooks> {
  private readonly waits =
    this.trigger.options.wait || leadsTo(this.trigger, formPageStep.type, formEndingStep.type, RESPOND);

  async receive(whole: Call): Promise<Answer> {
    const pass = (await this.gate?.admit(whole)) ?? {};
    if (pass.answer) return pass.answer;
    const { [VISIT]: key, ...query } = whole.query;
    const call = { ...whole, query };
    const first = await this.looks(query);
    if (call.method === 'GET') {
      if (key !== undefined) return this.nextPage(call, first, String(key));
      return formPage(first, {
        entered: offered(first.fields, query),
        hidden: { [TOKEN]: this.tokenOf(randomUUID()) },
      });
    }
    const sent = await sentIn(call.body, call.headers['content-type']);
    return key === undefined ? this.start(call, first, sent, pass) : this.goOn(call, first, sent, String(key));
  }

  private async start(call: Call, form: Form, sent: Sent, pass: Pass): Promise<Answer> {
    const { name, plan, options, engine } = this.trigger;
    const token = tokenIn(sent);
    // A browser adds its password, and its place on the network, to a form that any other site posts here.
    const guarded = options.auth !== 'none' || options.allowFrom;
    if (guarded && call.headers.origin && !matcherFor(this.tokenOf(token?.split('.')[0] ?? ''))(token ?? ''))
      throw new MasarError('forbidden', "this was not sent from the form's own page");
    const submission = validate(form, sent);
    if (submission.errors.size > 0) return refusal(call, form, submission, token ?? this.tokenOf(randomUUID()));

    const answers = await itemOf(form, submission, this.services.blobs);
    // A page that was changed and sent again is a new event.
    const sending = token ?? call.headers['idempotency-key'] ?? randomUUID();
    const eventId = hash('sha256', JSON.stringify([sending, answers]), 'base64url');
    const { secrets = [], ...item } = this.replyOf(call, { ...options, fields: form.fields }, answers);
    secrets.push(...(pass.secrets ?? []));
    const event = {
      plan,
      trigger: name,
      items: [item],
      delivery: { eventId },
      secrets: secrets.length > 0 ? secrets : undefined,
    };
    const scriptWaits = !wantsPage(call) && this.waits && !leadsTo(this.trigger, formPageStep.type);
    const report = await (this.trigger.submitTest ?? submit)(engine, event, scriptWaits ? limits.callerWaitMs : 0);
    const location = `?${[call.url.split(/\?(.*)/)[1], `${VISIT}=${eventId}`].filter(Boolean).join('&')}`;
    if (wantsPage(call)) return { status: 303, headers: { location } };
    if (report.answer !== undefined) return sendable(report.answer as Reply, this.services.blobs);
    if (scriptWaits && !report.last) return unanswered(report);
    return jsonAnswer(200, { id: report.id }, { location });
  }

  private async goOn(call: Call, first: Form, sent: Sent, key: string): Promise<Answer> {
    const visit = await watch(this.trigger, key);
    const id = tokenIn(sent) ?? visit.open?.id;
    const onward = { status: 303, headers: { location: call.url.slice(call.url.indexOf('?')) } };
    // A second press, or a page from the browser's history: the first answer stands.
    if (visit.shown.some((each) => each.id === id && each.answered)) return onward;
    const { open } = visit;
    if (!open?.page || open.id !== id) return noticePage('closed', localeOf(first), 410);
    const form = following(first, open.page);
    const submission = validate(form, sent);
    if (submission.errors.size > 0) return refusal(call, form, submission, open.id);
    const answers = await itemOf(form, submission, this.services.blobs);
    await reply(this.trigger, visit, open, this.replyOf(call, open.page, answers));
    return onward;
  }

  private async nextPage(call: Call, first: FormLooks, key: string): Promise<Answer> {
    const visit = await watch(this.trigger, key, ({ open, busy, answer, shown }) => {
      const hasEnding = answer !== undefined || shown.some(({ ending }) => ending);
      return !this.waits || open !== undefined || (hasEnding && !busy);
    });
    const { open } = visit;
    if (!open?.page) return lastPage(call, first, this.waits ? visit : undefined, this.services.blobs);
    const form = following(first, open.page);
    return formPage(form, { entered: offered(form.fields, call.query), hidden: { [TOKEN]: open.id } });
  }

  private replyOf(call: Call, form: Pick<Form, 'fields'> & Stamps, { json, files }: VisitorReply): VisitorReply {
    const { plan, engine } = this.trigger;
    const headers = call.headers as JsonObject;
    const circumstances = {
      at: engine.ports.clock.now(),
      timezone: plan.facts.timezone,
      query: nested(call.query),
      headers,
    };
    const secrets = [
      ...passwordsIn(form, json),
      ...((form.include.includes('headers') && secretsIn(call.headers)) || []),
    ];
    return { json: stamped(json, form, circumstances), files, ...(secrets.length > 0 && { secrets }) };
  }

  private tokenOf(nonce: string): string {
    return `${nonce}.${this.services.sign('form', this.trigger.plan.version.workflowId, nonce)}`;
  }
}

function tokenIn(sent: Sent): string | undefined {
  return sent.get(TOKEN)?.find((part) => typeof part === 'string');
}

function following({ title, button, language }: Form, page: Form): Form {
  return { ...page, title: page.title || title, button: page.button || button, language: page.language ?? language };
}

function refusal(call: Call, form: Form, submission: Submission, token: string): Answer {
  if (wantsPage(call)) return formPage(form, { ...submission, hidden: { [TOKEN]: token } });
  return jsonAnswer(422, { message: 'some answers are not valid', errors: Object.fromEntries(submission.errors) });
}
