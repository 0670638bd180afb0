// What a person who started an execution from a page may know of it, read from the store alone.
import { setTimeout as pause } from 'node:timers/promises';
import { History } from '../../engine/history.ts';
import type { Status } from '../../engine/store.ts';
import { isUnderWay } from '../../engine/store.ts';
import { SHOWN_NOTE, type Shown, type VisitorReply } from '../../steps/forms/visitor.ts';
import type { Reply } from '../../steps/respond/reply.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import type { ActiveTrigger } from '../define.ts';

export interface Visit {
  executionId: string;
  status: Status;
  underWay: boolean;
  /** It is at work, so more may show in a moment. */
  busy: boolean;
  shown: (Shown & { answered: boolean })[];
  /** What awaits the person's answer now. */
  open: Shown | undefined;
  /** What a respond step gave. */
  answer: Reply | undefined;
  changedOutside: boolean;
}

/** Together about as long as a person waits before wondering whether anything is happening. */
const PAUSES_MS = [30, 50, 100, 200, 400, 800, 1000];

/** Looks, for a few seconds, until there is `enough` to tell. `key` is the event id, which only that person knows. */
export async function watch(
  trigger: ActiveTrigger<unknown>,
  key: string,
  enough: (visit: Visit) => boolean = () => true,
): Promise<Visit> {
  let visit = await look(trigger, key);
  for (const ms of PAUSES_MS) {
    if (!visit.underWay || enough(visit) || trigger.engine.stopping) break;
    await pause(ms);
    visit = await look(trigger, key);
  }
  return visit;
}

/** Resolves once the reply is on disk. */
export async function reply(
  { engine }: ActiveTrigger<unknown>,
  { executionId }: Visit,
  { id }: Shown,
  payload: VisitorReply,
): Promise<void> {
  await engine.ports.store.signal({ executionId, name: id, payload: payload as Json }).catch((cause: unknown) => {
    throw new MasarError('unavailable', 'the answer could not be stored', {}, { cause });
  });
  engine.pollAt(0);
}

async function look({ engine, plan, name }: ActiveTrigger<unknown>, key: string): Promise<Visit> {
  const { store, clock } = engine.ports;
  const delivery = await store.findDelivery(plan.version.workflowId, name, key);
  const stored = delivery && (await store.load(delivery.executionId));
  if (!stored) throw new MasarError('not-found', 'this link has expired, or is not complete');
  const { id: executionId, status } = stored.row;
  const history = History.read(stored.entries);
  const signals = new Set([...history.signals.keys(), ...stored.signals.map((signal) => signal.name)]);
  const shown = [...history.notes]
    .filter(([note]) => note.endsWith(`/${SHOWN_NOTE}`))
    .map(([, value]) => value as unknown as Shown)
    .map((each) => ({ ...each, answered: signals.has(each.id) }));
  const underWay = isUnderWay(status);
  return {
    executionId,
    status,
    underWay,
    busy: underWay && (status !== 'waiting' || stored.signals.length > 0),
    shown,
    open: underWay ? shown.find(({ until = 0, answered }) => !answered && until > clock.now()) : undefined,
    answer: history.answer as Reply | undefined,
    changedOutside: history.runsWithEffects().length > 0,
  };
}
