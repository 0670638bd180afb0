// How a step reaches the person who started the execution from a page: it leaves a note in the journal, where that
// person's browser looks, and the reply comes back as a signal. So a visit outlasts restarts and costs nothing meanwhile.
import { z } from 'zod';
import type { Files } from '../../engine/item.ts';
import { VISITOR_SIGNAL } from '../../engine/journal.ts';
import type { Outputs, StepContext } from '../../engine/step.ts';
import type { Values } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { moment, timeAt } from '../flow/wait.ts';
import type { Form } from './fields.ts';
import type { Stamps } from './stamps.ts';
import type { Ending } from './steps.ts';

export const SHOWN_NOTE = 'shown-to-visitor';

export interface Shown {
  /** Also the name of the signal that answers it. */
  id: string;
  /** Present when it awaits an answer. */
  until?: number;
  page?: Form & Stamps;
  ending?: Ending;
  message?: string;
}

export type VisitorReply = { json: JsonObject; files?: Files | undefined; secrets?: string[] | undefined };

export const patienceFields = {
  timeout: moment
    .prefault('7d')
    .describe('How long the person may take, or until when. The link to a visit lasts 30 days.'),
  onTimeout: z
    .enum(['branch', 'continue'])
    .default('branch')
    .describe('With no answer by then, the items that came in leave by an output named `timeout`, or go on.'),
};
type Patience = Values<typeof patienceFields>;

export function outputsWithTimeout({ onTimeout }: JsonObject): string[] {
  return onTimeout === 'continue' ? ['main'] : ['main', 'timeout'];
}

export function show(context: StepContext<unknown>, content: Omit<Shown, 'id'>): Shown {
  const shown = { id: `${VISITOR_SIGNAL}${context.step}/${context.run}`, ...content };
  return context.remember(SHOWN_NOTE, () => shown as unknown as Json) as unknown as Shown;
}

export function ask(context: StepContext<Patience>, content: Omit<Shown, 'id'>): Shown {
  return show(context, { ...content, until: timeAt(context, context.options().timeout, 'timeout') });
}

/** Waits for the person's reply, and gives it as the one item. */
export async function replyTo(context: StepContext<Patience>, { id, until }: Shown): Promise<Outputs> {
  const { items } = context;
  const signal = await context.signal(id, until);
  if (signal) {
    const { json, files } = signal.payload as VisitorReply;
    return [[{ json, files, from: items[0] }]];
  }
  context.log('warn', 'nobody answered in time');
  return context.options().onTimeout === 'continue' ? [items] : [[], items];
}
