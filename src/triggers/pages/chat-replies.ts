import { resultOf } from '../../engine/ending.ts';
import { lookUp } from '../../engine/intake.ts';
import { html } from '../../steps/forms/html.ts';
import { JSON_TYPE } from '../../steps/respond/reply.ts';
import { isObject, type Json, jsonOrText } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import type { ActiveTrigger } from '../define.ts';
import type { ChatOptions } from './chat.ts';
import type { Visit } from './visit.ts';

interface Replies {
  /** Those that the page has not seen, as safe markup. */
  messages: string[];
  /** Whether to ask again. */
  more: boolean;
  /** What the next message will answer. */
  asks: string | undefined;
  problem: 'failed' | undefined;
}

export async function repliesIn(visit: Visit, seen: number, trigger: ActiveTrigger<ChatOptions>): Promise<Replies> {
  const said = visit.shown.flatMap(({ message }) => message ?? []);
  const final = said.length === 0 ? await finalReplyOf(visit, trigger) : undefined;
  const unseen = (final === undefined ? said : [final]).slice(seen);
  return {
    messages: await Promise.all(unseen.map(trigger.options.markdown ? formatted : plain)),
    more: visit.underWay && !visit.open && final === undefined,
    asks: visit.open?.id,
    problem: visit.underWay || visit.status === 'succeeded' || final !== undefined ? undefined : 'failed',
  };
}

async function finalReplyOf(
  { answer, status, executionId }: Visit,
  { engine }: ActiveTrigger<unknown>,
): Promise<string | undefined> {
  if (answer?.body) return answer.headers['content-type'] === JSON_TYPE ? textOf(jsonOrText(answer.body)) : answer.body;
  if (status !== 'succeeded') return undefined;
  const [item] = resultOf((await lookUp(engine.ports, executionId)).last);
  return item && textOf(item.json);
}

function textOf(result: Json): string {
  const reply = isObject(result) ? (result.output ?? result.text ?? result.message ?? result) : result;
  return typeof reply === 'string' ? reply : JSON.stringify(reply, null, 2);
}

async function plain(text: string): Promise<string> {
  return html`<p class="plain">${text}</p>`.markup;
}

/** A picture would have the browser call whatever address a reply names, with whatever the reply put in it. */
async function formatted(text: string): Promise<string> {
  if (text.length > limits.inlineLength) return plain(text);
  const { default: markdownIt } = await import('markdown-it');
  const markup = markdownIt({ linkify: true, breaks: true }).disable('image').render(text);
  return markup.replaceAll('<a href=', '<a target="_blank" rel="noopener noreferrer" href=');
}
