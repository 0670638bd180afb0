// The monitors' background work. Every process may run all of it at once: the database decides who does what.
import type { Engine } from '../../engine/engine.ts';
import { foldTallies, pruneStatistics } from '../../store/monitoring/statistics.ts';
import { triggersArePaused } from '../../store/triggers/rows.ts';
import { postHeartbeats } from '../channels/heartbeats.ts';
import { deliverNotices } from '../channels/outbox.ts';
import { Recipients } from '../channels/recipients.ts';
import type { Workplace } from '../workplace.ts';
import type { Alert, AlertKind, Condition } from './alert.ts';
import { listAlerts, pruneAlerts } from './alerts.ts';
import { checkDeadLetters, checkReview } from './checks/dead-letters.ts';
import { HistoryChecks } from './checks/history.ts';
import { checkMessages } from './checks/messages.ts';
import { checkCredentials, checkErrorWorkflow, checkInstallation, checkSightings } from './checks/surroundings.ts';
import { ErrorWorkflows } from './error-workflows.ts';
import { type Sighting, shareSightings } from './sightings.ts';
import { byWorkflow, survey, updateWatches, type Watched } from './survey.ts';
import { keyOf, reconcile } from './telling.ts';

/** What the monitors have from the process that runs them. */
export interface Lookout {
  sightings(): Promise<Sighting[]>;
  /** An alert was opened or closed. */
  changed(alert: Alert): void;
}

const STUDIED: AlertKind[] = ['absence', 'failure-rate', 'duration'];

export class Monitors {
  private readonly workplace: Workplace;
  private readonly engine: Engine;
  private readonly lookout: Lookout;
  private readonly history: HistoryChecks;
  private readonly errorWorkflows: ErrorWorkflows;
  private lastSeen: { workflows: Watched[]; open: Set<string>; paused: boolean; at: number } | undefined;
  private studied: (Condition | undefined)[] | undefined;

  constructor(workplace: Workplace, engine: Engine, lookout: Lookout) {
    this.workplace = workplace;
    this.engine = engine;
    this.lookout = lookout;
    this.history = new HistoryChecks(workplace.queries);
    this.errorWorkflows = new ErrorWorkflows(workplace.queries, engine);
  }

  async *startErrorWorkflows(): AsyncGenerator<void> {
    while (await this.errorWorkflows.startForExecutions()) yield;
  }

  deliver(): AsyncGenerator<void> {
    return deliverNotices(this.workplace, this.engine);
  }

  async *check(): AsyncGenerator<void> {
    const { workplace } = this;
    const { queries, ports } = workplace;
    yield* foldTallies(queries);
    // Read first: should another process change an alert meanwhile, this one's older view of it is then refused.
    const live = await listAlerts(queries);
    const workflows = await survey(workplace);
    await updateWatches(workplace, workflows);
    yield;

    const now = ports.clock.now();
    const sightings = byWorkflow(await shareSightings(queries, await this.lookout.sightings(), now));
    const paused = await triggersArePaused(queries);
    const published = new Map(workflows.filter((each) => each.published).map((each) => [each.workflowId, each]));
    const found: (Condition | undefined)[] = await checkCredentials(queries, now);
    found.push(...(await checkMessages(queries, workflows, live, now)));
    this.lastSeen = {
      workflows: [...published.values()],
      open: new Set(live.filter(({ telling, quietUntil }) => telling || !quietUntil).map(keyOf)),
      paused,
      at: now,
    };
    for (const watched of workflows) {
      found.push(await checkDeadLetters(queries, watched), checkReview(watched, now));
      found.push(...checkSightings(watched, sightings.get(watched.workflowId) ?? []));
      if (watched.published) found.push(checkErrorWorkflow(watched, published));
      yield;
    }
    // Until the histories have been studied, what was found in them before stands.
    found.push(...(this.studied ?? live.filter(({ kind, clearedAt }) => STUDIED.includes(kind) && !clearedAt)));
    const recipients = await Recipients.load(workplace);
    found.push(...checkInstallation(recipients.channels, sightings.get('') ?? [], paused));
    const conditions = found.filter((each) => each !== undefined);
    for (const alert of await reconcile(workplace, recipients, live, conditions)) this.lookout.changed(alert);
    // Only after a whole round, so that the heartbeat also stops when the monitors or the disk do.
    await postHeartbeats(workplace, recipients.channels);
    for (const trigger of workflows.flatMap(({ triggers }) => triggers))
      if (trigger.status === 'unhealthy') yield await this.errorWorkflows.startForTrigger(trigger);
  }

  /** Histories are long, so they are read apart from `check`, and never hold up the news of a failure. */
  async *study(): AsyncGenerator<void> {
    if (!this.lastSeen) return;
    const { workflows, open, paused, at } = this.lastSeen;
    const found: (Condition | undefined)[] = [];
    for (const watched of workflows) {
      const { off } = watched.alerts;
      const isOpen = (kind: AlertKind): boolean => open.has(keyOf({ kind, subject: watched.workflowId }));
      if (!off.includes('absence') && (!paused || isOpen('absence')))
        found.push(await this.history.absence(watched, at));
      if (!off.includes('failure-rate'))
        found.push(await this.history.failureRate(watched, at, isOpen('failure-rate')));
      if (!off.includes('duration')) found.push(await this.history.duration(watched));
      yield;
    }
    this.studied = found;
  }

  async *prune(): AsyncGenerator<void> {
    const { queries, ports } = this.workplace;
    await pruneAlerts(queries, ports.clock.now());
    yield* pruneStatistics(queries, ports.clock.now());
  }
}
