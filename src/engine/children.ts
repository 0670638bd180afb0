// Sub-workflows. A child is created in the same transaction as the entry that says so, and it tells its parent of its
// end in the same transaction as that end, so neither can be lost or doubled.

import { optionsOf, triggerFields } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { weightOf } from '../workflow/size.ts';
import type { Actor } from './action.ts';
import { queueingFor } from './concurrency.ts';
import { tallyOf } from './ending.ts';
import type { Execution } from './execution.ts';
import { type Item, parentsOf } from './item.ts';
import { CHILD_SIGNAL, type ChildResult, type StartEntry } from './journal.ts';
import { bulkOf } from './room.ts';
import type { StepContext } from './step.ts';
import { abandoned } from './waits.ts';

type Request = Parameters<StepContext['call']>[0];

/** The type of trigger at which a sub-workflow begins. */
export const CALL_TRIGGER = 'workflow-call';

export async function callWorkflow(actor: Actor, request: Request): Promise<ChildResult | undefined> {
  const { live } = actor;
  const { history } = live.recorder;
  const child = history.children.get(request.name) ?? (await startChild(actor, request));
  if (!request.wait) return undefined;
  let result = history.resultOf(child);
  while (!result) {
    await live.wait(actor, { reason: 'sub-workflow', topic: CHILD_SIGNAL + child.executionId });
    result = history.resultOf(child);
  }
  if (result.status === 'succeeded') return result;
  const ending = result.status === 'canceled' ? 'was canceled' : `failed: ${result.message}`;
  throw new MasarError('sub-workflow-failed', `workflow ${request.workflowId} ${ending}`, {
    details: { executionId: child.executionId, reason: result.reason ?? ending },
  });
}

/** The items of the last step, which is what a parent goes on with. */
export function resultForParent({ walk, plan, recorder }: Execution): ChildResult['items'] {
  const { trigger, awaited } = recorder.history.start;
  if (!awaited) return [];
  const entrance = plan.version.workflow.triggers.find(({ name }) => name === trigger);
  const { last } = walk;
  const output = entrance?.firstOutputOnly ? 0 : last.outputs.findIndex(({ items }) => items.length > 0);
  const runs = (!entrance?.lastRunOnly && walk.runsOf(last.step)) || [last];
  const origins = new Map<Item, number | undefined>();
  // In the order of the runs, so that every parent is known before its children however long the chain.
  for (const run of walk.finished)
    for (const item of run.outputs.flatMap(({ items }) => items)) {
      const found = new Set(parentsOf(item).map((parent) => origins.get(parent)));
      origins.set(item, item.batch.position === 0 ? item.index : found.size === 1 ? [...found][0] : undefined);
    }
  return runs
    .flatMap(({ outputs }) => outputs[Math.max(output, 0)]?.items ?? [])
    .map((item) => {
      const from = origins.get(item);
      return { json: item.json, ...(item.files && { files: item.files }), ...(from !== undefined && { from }) };
    });
}

async function startChild(actor: Actor, { name, workflowId, items, wait }: Request) {
  const { live, planned, run } = actor;
  const { recorder, ports } = live;
  const { history } = recorder;
  const depth = (history.start.depth ?? 0) + 1;
  if (depth > limits.subWorkflowDepth)
    throw new MasarError('too-deep', `sub-workflows nest deeper than the limit of ${limits.subWorkflowDepth}`);
  const plan = await ports.library.published(workflowId);
  if (!plan) throw new MasarError('no-such-workflow', `no published workflow has the id "${workflowId}"`);
  const enabled = plan.version.workflow.triggers.filter(({ disabled }) => !disabled);
  const entrance = enabled.find(({ type }) => type === CALL_TRIGGER) ?? enabled.find(({ type }) => type === 'manual');
  if (!entrance) throw new MasarError('not-callable', `workflow ${workflowId} has no ${CALL_TRIGGER} trigger`);
  const trigger = entrance.name;
  const sent = items.map(({ json }) => json);
  const admitted = plan.catalog.triggers.get(entrance.type)?.admit?.(optionsOf(entrance, triggerFields), sent) ?? sent;
  const plain = admitted.map((json, index) => ({ json, files: items[index]?.files }));
  const holders = [...(history.start.within ?? []), ...(history.start.queueing ? [live.origin.workflowId] : [])];
  const within = wait && holders.length > 0 ? holders : undefined;
  // A workflow that calls itself would otherwise wait for the place that its caller holds.
  const queues = plan.settings.concurrency && !within?.includes(workflowId);
  const queueing = queues ? await queueingFor(ports, plan, { trigger, items: plain }) : undefined;
  if (live.halted || actor.interrupted) return abandoned();

  const [id, at] = [ports.random.id(), ports.clock.now()];
  const secrets = history.secrets.size > 0 ? [...history.secrets] : undefined;
  const masked = history.start.masked ? [...new Set([...history.start.masked, ...(plan.masked ?? [])])] : plan.masked;
  const start: StartEntry = {
    type: 'start',
    at,
    trigger,
    items: plain,
    mode: history.start.mode,
    secrets,
    masked,
    depth,
    awaited: wait,
    queueing,
    within,
  };
  const text = JSON.stringify(start);
  const weight = weightOf(text);
  const child = { type: 'child', at, name, step: planned.name, run, executionId: id, awaited: wait } as const;
  recorder.record(child);
  recorder.alongside.children ??= [];
  recorder.alongside.children.push({
    id,
    claim: 0,
    position: 0,
    entries: [text],
    weight: bulkOf(weight) > 0 ? weight : undefined,
    sealed: secrets !== undefined || masked !== undefined,
    create: {
      workflowId,
      versionId: plan.version.id,
      trigger,
      startedAt: at,
      parentId: live.id,
      rootId: live.origin.rootId ?? live.id,
    },
    standing: { status: 'queued', dueAt: at },
    tally: tallyOf(workflowId, start),
    queueing,
  });
  recorder.hurry();
  return child;
}
