import { randomUUID } from 'node:crypto';
import { submit } from '../../engine/intake.ts';
import type { VisitorReply } from '../../steps/forms/visitor.ts';
import { isRefusal, MasarError } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';
import { type Answer, type Call, jsonAnswer } from '../define.ts';
import { gateFor } from '../gate/index.ts';
import { matcherFor } from '../gate/method.ts';
import { Answerer } from '../webhook/answer.ts';
import { identify } from '../webhook/event-id.ts';
import { webhookOptions } from '../webhook/options.ts';
import type { ChatLooks, ChatOptions } from './chat.ts';
import { messageIn } from './chat-message.ts';
import { chatPage } from './chat-page.ts';
import { repliesIn } from './chat-replies.ts';
import { Desk } from './desk.ts';
import { reply, watch } from './visit.ts';

/**
 * Serves one published chat. Its page is sandboxed, so the browser sends no password along with its calls. Instead the
 * page is given a signed pass, for its one conversation, when it is let in.
 */
export class ChatDesk extends Desk<ChatOptions, ChatLooks> {
  /** What still applies to the holder of a pass. */
  private readonly addressGate = gateFor(
    { ...this.trigger, options: { ...this.trigger.options, auth: 'none' } },
    this.services.credentials,
  );
  private readonly answerer = new Answerer(
    { ...this.trigger, options: webhookOptions.parse({ path: 'chat', auth: 'none', respond: 'result' }) },
    this.services.blobs,
  );

  async receive(call: Call): Promise<Answer> {
    const { options, engine } = this.trigger;
    const isOurPage = call.method === 'POST' && call.query.pass !== undefined;
    const { answer } = (await (isOurPage ? this.addressGate : this.gate)?.admit(call)) ?? {};
    if (answer) return answer;
    if (call.method === 'POST') return isOurPage ? this.answerPage(call) : this.answerScript(call);
    if (!options.page) throw new MasarError('not-found', 'this chat has no page; POST messages to it');
    const pass = this.passFor(randomUUID(), String(engine.ports.clock.now() + limits.chatPassMs));
    return chatPage(await this.looks(call.query), pass, options.uploads);
  }

  private async answerScript(call: Call): Promise<Answer> {
    const { name, plan, options, engine } = this.trigger;
    const { origin, 'content-type': type = '' } = call.headers;
    // Any site can have a browser post a form, password and all. To post JSON, it needs leave.
    if (origin && !type.startsWith('application/json')) {
      const isAllowed = options.allowOrigins?.some(
        (each) => each === origin || (each === '*' && options.auth === 'none'),
      );
      if (!isAllowed) throw new MasarError('forbidden', `pages of ${origin} may not post here; see allowOrigins`);
    }
    const item = await messageIn(call, options.uploads, this.services.blobs);
    if (item.json.action === 'loadPreviousSession' && !options.history) return jsonAnswer(200, { data: [] });
    const identity = identify(call, { essence: JSON.stringify(item) }, { stated: undefined, known: undefined }, true);
    const event = { plan, trigger: name, items: [item], ...identity };
    return this.answerer.answer(await (this.trigger.submitTest ?? submit)(engine, event, limits.callerWaitMs));
  }

  /** A call says something, or asks what has been said since. Either can be repeated without harm. */
  private async answerPage(call: Call): Promise<Answer> {
    const [sessionId = '', until = ''] = String(call.query.pass).split('.');
    if (!matcherFor(this.passFor(sessionId, until))(String(call.query.pass)))
      throw new MasarError('forbidden', 'the pass is not valid; open the page again');
    // Only our page has the pass, so whoever shows it may read the answer.
    const headers = { 'access-control-allow-origin': '*', 'cache-control': 'no-store' };
    if (Number(until) < this.trigger.engine.ports.clock.now()) return jsonAnswer(200, { problem: 'expired' }, headers);
    try {
      const turn = call.body.length > 0 ? await this.hear(call, sessionId) : String(call.query.turn);
      const seen = turn === call.query.turn ? Number(call.query.seen) || 0 : 0;
      const visit = await watch(this.trigger, `${sessionId}/${turn}`, ({ shown }) => shown.length > seen);
      return jsonAnswer(200, { turn, ...(await repliesIn(visit, seen, this.trigger)) }, headers);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return jsonAnswer(200, { problem: error.code === 'bad-body' ? 'refused' : 'expired' }, headers);
    }
  }

  /** Takes a message as the answer that its turn awaits, or else as a new turn. Gives the turn. */
  private async hear(call: Call, sessionId: string): Promise<string> {
    const { name, plan, options, engine } = this.trigger;
    const [id = '', turn = '', answers] = [call.query.id, call.query.turn, call.query.answers].map((each) =>
      String(each ?? '').slice(0, 600),
    );
    const { json, files } = await messageIn(call, options.uploads, this.services.blobs);
    const said = {
      action: 'sendMessage',
      sessionId,
      chatInput: json.chatInput ?? '',
      ...(json.files && { files: json.files }),
    };
    const item: VisitorReply = { json: said, files };
    if (answers) {
      const visit = await watch(this.trigger, `${sessionId}/${turn}`);
      const isOpen = visit.open?.id === answers;
      if (visit.open && isOpen) await reply(this.trigger, visit, visit.open, item);
      if (isOpen || visit.shown.some((each) => each.id === answers && each.answered)) return turn;
    }
    const event = { plan, trigger: name, items: [item], delivery: { eventId: `${sessionId}/${id}` } };
    await (this.trigger.submitTest ?? submit)(engine, event, 0);
    return id;
  }

  private passFor(sessionId: string, until: string): string {
    const { plan, name } = this.trigger;
    return `${sessionId}.${until}.${this.services.sign('chat', plan.version.workflowId, name, sessionId, until)}`;
  }
}
