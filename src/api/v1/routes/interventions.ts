// Replay, settle, dismiss and cancel. A bulk call names its executions, so it acts on exactly what the caller has seen.
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import type { About } from '../../../access/audit.ts';
import { cancel, dismiss } from '../../../engine/interventions.ts';
import { replayExecution, settleExecution } from '../../../operations/executions/dead-letters.ts';
import { MasarError } from '../../../workflow/error.ts';
import { jsonValue } from '../../../workflow/fields.ts';
import { limits } from '../../../workflow/limits.ts';
import { byId, failure } from '../fields.ts';
import { type Context, defineRoute } from '../route.ts';

const many = z.strictObject({ ids: z.array(z.string()).max(limits.apiPageEntries) });

const result = z.enum(['queued', 'settled', 'dismissed', 'canceled', 'asked to stop']);
const done = z.object({ id: z.string(), result });
const report = z.object({
  results: z.array(z.object({ id: z.string(), result: result.optional(), error: failure.optional() })),
});
type Done = z.input<typeof done>;
type Report = z.input<typeof report>;

const replaying = z.object({ newest: z.boolean().optional().describe('On the newest version of the workflow.') });
const settling = z.object({
  verdict: z.enum(['happened', 'resend']),
  reply: jsonValue.optional().describe('With `happened`: the reply that was lost, for the steps that follow.'),
  always: z.boolean().optional().describe('With `resend`: treat the step as repeatable from now on.'),
  action: z.string().optional().describe('Which action, or `all`, when several are in doubt.'),
});

const dismissing = z.object({ reason: z.string().trim().min(1, 'say why').max(limits.noteLength) });

async function replay(
  id: string,
  { newest }: z.output<typeof replaying>,
  { installation, caller }: Context,
): Promise<Done> {
  await replayExecution(installation, id, { by: caller.name, newest });
  return { id, result: 'queued' };
}

async function settle(id: string, said: z.output<typeof settling>, { installation, caller }: Context): Promise<Done> {
  const stray = said.verdict === 'happened' ? said.always && 'always' : said.reply !== undefined && 'reply';
  if (stray) throw new MasarError('bad-input', `it does not go with the verdict "${said.verdict}"`, { field: stray });
  await settleExecution(installation, id, { ...said, by: caller.name });
  return { id, result: 'settled' };
}

async function giveUp(id: string, reason: string, { installation, caller }: Context): Promise<Done> {
  await dismiss(installation.ports, id, { by: caller.name, reason });
  return { id, result: 'dismissed' };
}

async function stop(id: string, { installation, caller }: Context): Promise<Done> {
  return {
    id,
    result: (await cancel(installation.ports, id, caller.name)) === 'canceled' ? 'canceled' : 'asked to stop',
  };
}

/** One that is refused does not stop the rest. */
async function forEach(ids: string[], work: (id: string) => Promise<Done>): Promise<Report> {
  const results: Report['results'] = [];
  for (const id of ids) {
    try {
      results.push(await work(id));
    } catch (error) {
      if (!(error instanceof MasarError)) throw error;
      results.push({ id, error: error.failure });
    }
    // The database answers without leaving the thread, so events get their turn here.
    await setImmediate();
  }
  return { results };
}

/** An entry for each execution. The lost reply is data, and stays out of the log. */
function aboutEach(input: ({ id: string } | { ids: string[] }) & { reply?: unknown }, output?: Done | Report): About[] {
  const { id, ids = [id], reply: _, ...choices } = input as { id: string; ids?: string[]; reply?: unknown };
  const details = Object.keys(choices).length > 0 ? choices : undefined;
  const results = output && 'results' in output ? output.results : [];
  return ids.map((subject, index) => ({ subject, details, outcome: results[index]?.error?.code }));
}

export const interventionRoutes = [
  defineRoute({
    endpoint: 'POST /executions/:id/replay',
    summary: 'Let a dead letter go on from where it stopped; nothing that is done is done again',
    permission: 'executions:operate',
    input: byId.extend(replaying.shape),
    output: done,
    audit: { action: 'execution.replay', about: aboutEach },
    handle: (input, context) => replay(input.id, input, context),
  }),

  defineRoute({
    endpoint: 'POST /executions/replay',
    summary: 'Replay several dead letters, in the order given',
    permission: 'executions:operate',
    input: many.extend(replaying.shape),
    output: report,
    audit: { action: 'execution.replay', about: aboutEach },
    handle: (input, context) => forEach(input.ids, (id) => replay(id, input, context)),
  }),

  defineRoute({
    endpoint: 'POST /executions/:id/settle',
    summary: 'Say what became of an action that is in doubt',
    permission: 'executions:operate',
    input: byId.extend(settling.shape),
    output: done,
    audit: { action: 'execution.settle', about: aboutEach },
    handle: (input, context) => settle(input.id, input, context),
  }),

  defineRoute({
    endpoint: 'POST /executions/settle',
    summary: 'Settle several executions with one verdict',
    permission: 'executions:operate',
    input: many.extend(settling.shape),
    output: report,
    audit: { action: 'execution.settle', about: aboutEach },
    handle: (input, context) => forEach(input.ids, (id) => settle(id, input, context)),
  }),

  defineRoute({
    endpoint: 'POST /executions/:id/dismiss',
    summary: 'Take a dead letter off the list for good, and say why',
    permission: 'executions:operate',
    input: byId.extend(dismissing.shape),
    output: done,
    audit: { action: 'execution.dismiss', about: aboutEach },
    handle: ({ id, reason }, context) => giveUp(id, reason, context),
  }),

  defineRoute({
    endpoint: 'POST /executions/dismiss',
    summary: 'Dismiss several dead letters for one reason',
    permission: 'executions:operate',
    input: many.extend(dismissing.shape),
    output: report,
    audit: { action: 'execution.dismiss', about: aboutEach },
    handle: ({ ids, reason }, context) => forEach(ids, (id) => giveUp(id, reason, context)),
  }),

  defineRoute({
    endpoint: 'POST /executions/:id/cancel',
    summary: 'Stop an execution; a send that is in flight is waited for',
    permission: 'executions:operate',
    input: byId,
    output: done,
    audit: { action: 'execution.cancel', about: aboutEach },
    handle: ({ id }, context) => stop(id, context),
  }),

  defineRoute({
    endpoint: 'POST /executions/cancel',
    summary: 'Stop several executions',
    permission: 'executions:operate',
    input: many,
    output: report,
    audit: { action: 'execution.cancel', about: aboutEach },
    handle: ({ ids }, context) => forEach(ids, (id) => stop(id, context)),
  }),
];
