// How an event becomes an execution: stored before anyone is told, and only once for each event id.

import { type Failure, MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { queueingFor } from './concurrency.ts';
import { type Report, reportOf, tallyOf } from './ending.ts';
import type { Engine } from './engine.ts';
import { History } from './history.ts';
import { replay } from './interventions.ts';
import type { StartEntry } from './journal.ts';
import type { Plan } from './plan.ts';
import type { Ports } from './ports.ts';
import { type Loss, Recorder } from './recorder.ts';

import type { Delivery, Origin, Standing, StoredExecution } from './store.ts';
import { CRASH_LOOP } from './suspects.ts';
import { jsonInTurns } from './turns.ts';

import { Walk } from './walk.ts';

export interface TriggerEvent
  extends Pick<StartEntry, 'trigger' | 'items' | 'output' | 'secrets' | 'masked' | 'fingerprint' | 'given'> {
  plan: Plan;
  mode?: StartEntry['mode'];
  delivery?: Delivery | undefined;
  /** It may hold long lists. */
  isLong?: boolean;
  /** Chosen by the engine unless given. */
  executionId?: string;
  /** Keeps the event as a dead letter with this failure, without running it. */
  refusal?: Failure | undefined;
}

/**
 * Resolves once the event is on disk and, for up to `waitMs`, once there is a result or an answer.
 * Throws `unavailable` when the event could not be taken; the sender must then try again.
 */
export async function submit(engine: Engine, event: TriggerEvent, waitMs: number): Promise<Report> {
  const { clock, random } = engine.ports;
  const queueing = event.plan.settings.concurrency && (await queueingFor(engine.ports, event.plan, event));
  const {
    plan,
    trigger,
    items,
    output,
    secrets,
    fingerprint,
    delivery,
    mode = 'production',
    executionId: id = random.id(),
  } = event;
  const at = clock.now();
  const start: StartEntry = {
    type: 'start',
    at,
    trigger,
    items,
    output,
    mode,
    secrets,
    given: event.given,
    masked: event.masked ?? plan.masked,
    fingerprint,
    queueing,
  };
  const text = event.isLong ? await jsonInTurns(start) : undefined;
  if (engine.stopping) throw new MasarError('unavailable', 'the server is stopping');
  const { workflowId } = event.plan.version;
  // Also when it could run at once, since it may only join those that wait for a destination.
  if (!engine.backlog.hasRoom(workflowId)) {
    const message = `the queue is full, at ${limits.queuedExecutions} executions`;
    engine.ports.observer.refused?.({ workflow: workflowId, trigger: event.trigger, reason: 'overload' }, message);
    throw new MasarError('unavailable', message);
  }
  const runsNow = !queueing && !event.refusal && engine.hasRoom(workflowId);
  const origin: Origin = { workflowId, versionId: plan.version.id, trigger, startedAt: at };
  const told = waitMs > 0 && !event.refusal ? engine.callers.wait(id, waitMs, 0) : undefined;

  let standing: Standing;
  let accepted: Promise<Loss | undefined>;
  if (runsNow) {
    const history = new History(start);
    const [execution, written] = engine.adopt({
      id,
      claim: 0,
      position: 0,
      origin,
      plan,
      history,
      hasEventId: delivery !== undefined,
    });
    standing = { status: 'running', dueAt: at + engine.leaseMs };
    begin(execution.recorder, { ...origin, worker: engine.worker, delivery }, standing, text);
    if (!told) execution.recorder.hurry();
    execution.start();
    accepted = written;
  } else {
    standing = event.refusal
      ? { status: 'failed', endedAt: at, deadLetter: !event.given, failure: event.refusal }
      : { status: 'queued', dueAt: at };
    accepted = storeForLater(engine, id, start, { ...origin, delivery }, standing);
  }

  const loss = await accepted;
  if (loss) {
    engine.callers.dismiss(id);
    if (loss === 'repeat' && delivery) return answerRepeat(engine, event, delivery, waitMs);
    throw new MasarError('unavailable', 'the event could not be stored');
  }
  if (event.refusal) engine.ports.observer.ended(id, plan, standing);
  if (!told) return { id, status: standing.status, failure: standing.failure };
  // The event is stored, so its sender must hear no error from here on: it would send it again.
  const stillGoing = (): Report => ({ id, status: standing.status });
  return (await told) ?? { ...(await lookUp(engine.ports, id).catch(stillGoing)), failedCleanly: false };
}

function begin(
  recorder: Recorder,
  create: Origin & { worker?: string; delivery: Delivery | undefined },
  standing: Standing,
  text?: string,
): void {
  recorder.record(recorder.history.start, text);
  recorder.alongside.create = create;
  recorder.alongside.tally = tallyOf(create.workflowId, recorder.history.start);
  recorder.alongside.standing = standing;
}

function storeForLater(
  engine: Engine,
  id: string,
  start: StartEntry,
  create: Parameters<typeof begin>[1],
  standing: Standing,
): Promise<Loss | undefined> {
  return new Promise((resolve) => {
    const stored = (): void => {
      if (standing.dueAt !== undefined) engine.backlog.change(create.workflowId, 1);
      engine.pollAt(0);
      resolve(undefined);
    };
    const recorder = new Recorder({ id, claim: 0, position: 0 }, new History(start), engine.commits, {
      stored,
      lost: resolve,
    });
    begin(recorder, create, standing);
    recorder.hurry();
  });
}

async function answerRepeat(engine: Engine, event: TriggerEvent, delivery: Delivery, waitMs: number): Promise<Report> {
  const { ports } = engine;
  const first = await ports.store.findDelivery(event.plan.version.workflowId, event.trigger, delivery.eventId);
  if (!first) return submit(engine, event, waitMs);
  const { executionId: id } = first;
  if (delivery.bodyHash && first.bodyHash && delivery.bodyHash !== first.bodyHash) {
    const message = `the event id "${delivery.eventId}" came before with another body, in execution ${id}; replay this one if it is a new event`;
    const refusal = { code: 'event-id-reused', message, step: event.trigger };
    return submit(
      engine,
      { ...event, refusal, delivery: { eventId: `${delivery.eventId}\n${delivery.bodyHash}` } },
      waitMs,
    );
  }

  const told = waitMs > 0 ? engine.callers.wait(id, waitMs) : undefined;
  let report = await lookUp(ports, id);
  // What has brought the server down is tried again only when a person says so.
  const mayResume = report.deadLetter && !event.refusal && report.failure?.code !== CRASH_LOOP.code;
  if (report.status === 'failed' && mayResume && (await resume(ports, id))) {
    engine.pollAt(0);
    report = { ...report, status: 'queued', failure: undefined };
  }
  const underWay = report.status === 'queued' || report.status === 'running' || report.status === 'waiting';
  // A refused event is kept, so its sender must not hear 500.
  if (!underWay || report.answer !== undefined) engine.callers.tell({ ...report, failedCleanly: false });
  const outcome = (await told) ?? { ...(told ? await lookUp(ports, id) : report), failedCleanly: false };
  return { ...outcome, versionId: report.versionId };
}

/** Whether the failed execution is under way again. Two repeats may race to resume it; either will do. */
async function resume(ports: Ports, id: string): Promise<boolean> {
  try {
    await replay(ports, id, { by: 'a second delivery' });
    return true;
  } catch (error) {
    if (!(error instanceof MasarError))
      throw new MasarError('unavailable', 'the event could not be stored', {}, { cause: error });
    return (await ports.store.find(id))?.status !== 'failed';
  }
}

/** What the store has on an execution. One that retention has removed had ended well. */
export async function lookUp(
  { store, library }: Pick<Ports, 'store' | 'library'>,
  id: string,
): Promise<Report & { deadLetter?: boolean | undefined }> {
  const stored = await store.load(id);
  return stored ? reportOn(library, stored) : { id, status: 'succeeded' };
}

export async function reportOn(
  library: Ports['library'],
  { row, entries }: StoredExecution,
): Promise<Report & { deadLetter?: boolean | undefined }> {
  const history = History.read(entries);
  const ranThrough = row.status === 'succeeded' || row.status === 'in-doubt';
  const walk = ranThrough ? Walk.resume(await library.version(row.versionId), history) : undefined;
  return {
    ...reportOf(row.id, row, history, walk?.running.size === 0 ? walk.last : undefined),
    deadLetter: row.deadLetter,
    versionId: row.versionId,
  };
}
