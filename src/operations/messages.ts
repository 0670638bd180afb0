import { hash } from 'node:crypto';
import type { Engine } from '../engine/engine.ts';
import { submit } from '../engine/intake.ts';
import type { Plan } from '../engine/plan.ts';
import { type Message, PostOffice } from '../store/messages.ts';
import { claimOnMessage, MESSAGE_TRIGGER } from '../triggers/message.ts';
import { MasarError } from '../workflow/error.ts';
import { nestsDeeperThan } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { DAY } from '../workflow/time.ts';
import type { Workplace } from './workplace.ts';

type Sent = Omit<Message, 'id' | 'key'> & { id?: string | undefined; key?: string | undefined };
type Result = { status: 'delivered' | 'started' | 'kept' | 'repeat'; executionIds: string[] };

/** A waiting execution comes first, then a workflow that the message starts. With neither, it is kept. */
export async function sendMessage(workplace: Workplace, engine: Engine | undefined, sent: Sent): Promise<Result> {
  const { queries, cipher, ports } = workplace;
  const { name, key, payload, id = ports.random.id() } = sent;
  if (nestsDeeperThan(payload, limits.nesting))
    throw new MasarError('too-large', `the payload nests deeper than the limit of ${limits.nesting}`);
  if (sent.keepForMs > limits.messageKeptMs)
    throw new MasarError('too-large', `it is over the limit of ${limits.messageKeptMs / DAY}d`, {
      field: 'keepFor',
    });
  const start = await startedBy(workplace, name);
  if (start && (await ports.store.findDelivery(start.plan.version.workflowId, start.trigger, id)))
    return { status: 'repeat', executionIds: [] };

  if (key !== undefined) {
    const message = { name, key, payload, id, keepForMs: start ? 0 : sent.keepForMs };
    const { status, executionIds } = await new PostOffice(cipher, ports.clock).send(queries, message);
    engine?.pollAt(0);
    if (status !== 'unwanted') return { status, executionIds };
  }
  if (!start)
    throw new MasarError(
      'not-found',
      `the message "${name}" starts no published workflow, and ${key === undefined ? 'has no `key` to find an execution by' : 'no execution waits for it with this key'}`,
    );
  if (!engine) throw new MasarError('refused', 'only a running server can start a workflow on a message');
  const json = key === undefined ? payload : { businessKey: key, ...payload };
  const delivery = sent.id === undefined ? undefined : { eventId: id, bodyHash: hash('sha256', JSON.stringify(json)) };
  const report = await submit(engine, { ...start, items: [{ json }], delivery }, 0);
  return { status: 'started', executionIds: [report.id] };
}

async function startedBy(
  { queries, ports }: Workplace,
  name: string,
): Promise<{ plan: Plan; trigger: string } | undefined> {
  const holder = await queries
    .selectFrom('trigger_claims')
    .select('workflow_id')
    .where('claim', '=', claimOnMessage(name))
    .executeTakeFirst();
  const plan = holder && (await ports.library.published(holder.workflow_id));
  const trigger = plan?.version.workflow.triggers.find(
    ({ type, message, disabled }) => type === MESSAGE_TRIGGER && message === name && !disabled,
  );
  return plan && trigger && { plan, trigger: trigger.name };
}
