import type { Engine } from '../engine/engine.ts';
import { Options } from '../engine/options.ts';
import type { Plan } from '../engine/plan.ts';
import { currentRevision } from '../store/settings.ts';
import { type TriggerKey, triggersArePaused } from '../store/triggers/rows.ts';
import { listWorkflows, readVersions } from '../store/workflows.ts';
import type { Activation, Route } from '../triggers/define.ts';
import { Ledger } from '../triggers/ledger.ts';
import { Router } from '../triggers/router.ts';
import { reportTrouble } from '../triggers/routine.ts';
import { optionsOf, type TriggerDefinition, triggerFields } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { catalog } from './catalog.ts';
import type { Installation } from './installation.ts';
import { servicesFor } from './library.ts';
import type { Chore } from './upkeep.ts';

const LOOK_EVERY_MS = 200;

/** Keeps the triggers of the published workflows active, whichever process publishes them. */
export class PublishedTriggers {
  router: Router = new Router([]);
  /** The last look failed, so the router may lack what is published. */
  isBehind = false;
  /** An active trigger empties its own outbox. That of a withdrawn one would wait for the next start. */
  readonly chore: Chore = {
    doing: 'starting stored events',
    everyMs: 10_000,
    share: 0.5,
    run: () => this.emptyWithdrawn(),
  };
  private readonly installation: Installation;
  private readonly engine: Engine;
  private readonly takesEvents: boolean;
  private readonly active = new Map<string, Activation[]>();
  private revision: string | undefined;
  private paused: boolean | undefined;
  private stopped = false;
  private timer: NodeJS.Timeout | undefined;
  private refreshing: Promise<void> | undefined;

  /** Without `takesEvents` it only keeps up with what the installation has set. */
  constructor(installation: Installation, engine: Engine, takesEvents = true) {
    this.takesEvents = takesEvents;
    this.installation = installation;
    this.engine = engine;
  }

  async start(): Promise<void> {
    await this.refresh();
    this.timer = setInterval(() => void this.look(), LOOK_EVERY_MS);
  }

  /** A look that is under way may have begun before the latest change, so another follows it. */
  async refresh(): Promise<void> {
    await this.refreshing;
    await this.look();
  }

  private look(): Promise<void> {
    this.refreshing ??= this.load()
      .then(() => {
        this.isBehind = false;
      })
      .catch((error: unknown) => {
        if (!this.isBehind) this.installation.ports.observer.trouble('loading the published workflows', error);
        this.isBehind = true;
      })
      .finally(() => {
        this.refreshing = undefined;
      });
    return this.refreshing;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.timer);
    await this.refreshing;
    await this.deactivate([...this.active.keys()]);
  }

  private async load(): Promise<void> {
    // Calls still come during a shutdown, and must not bring the triggers back.
    if (this.stopped) return;
    const revision = await currentRevision(this.installation.queries);
    if (revision === this.revision) return;
    await this.installation.connectors.refresh();
    await this.installation.variables.load();
    await this.installation.rateLimits.load();
    if (this.takesEvents) await this.follow();
    this.revision = revision;
  }

  private async follow(): Promise<void> {
    const { queries, ports, connectors, triggerStore } = this.installation;
    const wanted = new Set((await listWorkflows(queries)).flatMap(({ publishedVersion }) => publishedVersion ?? []));
    const paused = await triggersArePaused(queries);
    await this.deactivate([...this.active.keys()].filter((id) => !wanted.has(id) || paused !== this.paused));
    if (!paused && this.paused !== false) await this.emptyOutboxes(await triggerStore.withOutbox());
    this.paused = paused;
    await connectors.refresh();
    for await (const version of readVersions(
      queries,
      [...wanted].filter((id) => !this.active.has(id)),
    )) {
      try {
        this.active.set(version.id, await this.activate(await ports.library.prepare(version)));
      } catch (error) {
        ports.observer.trouble(`starting the triggers of ${version.id}`, error);
      }
    }
    const routes = [...this.active.values()].flat().flatMap((activation) => activation.routes ?? []);
    this.router = new Router(paused ? routes.map(refusing) : routes);
  }

  private async activate(plan: Plan): Promise<Activation[]> {
    const { installation, engine } = this;
    const activations = [];
    for (const trigger of plan.version.workflow.triggers) {
      // Routes stay while triggers are paused, so that senders hear 503 and try again.
      if (trigger.disabled || (this.paused && !catalog.triggers.get(trigger.type)?.claims)) continue;
      try {
        activations.push(activateTrigger(installation, engine, plan, trigger));
      } catch (error) {
        await reportTrouble({ name: trigger.name, plan, engine, store: installation.triggerStore }, error);
      }
    }
    return activations;
  }

  private async deactivate(versionIds: string[]): Promise<void> {
    await Promise.all(versionIds.flatMap((id) => this.active.get(id) ?? []).map((activation) => activation.stop?.()));
    for (const id of versionIds) this.active.delete(id);
  }

  private async *emptyWithdrawn(): AsyncGenerator<void> {
    if (this.paused !== false) return;
    const stored = await this.installation.triggerStore.withOutbox();
    yield await this.emptyOutboxes(stored.filter(({ versionId }) => versionId === null));
  }

  /** Starts what triggers had stored when their process ended, even if they have been unpublished since. */
  private async emptyOutboxes(keys: TriggerKey[]): Promise<void> {
    const { triggerStore, ports } = this.installation;
    const opened = keys.map((key) =>
      Ledger.open(key, triggerStore, this.engine).catch((error: unknown) =>
        ports.observer.trouble(`starting the stored events of workflow ${key.workflowId}`, error),
      ),
    );
    await Promise.all(opened);
  }
}

export function activateTrigger(
  { triggerStore: store, services }: Installation,
  engine: Engine,
  plan: Plan,
  trigger: TriggerDefinition,
): Activation {
  const kind = catalog.triggers.get(trigger.type);
  if (!kind?.activate) return {};
  const expressions = new Options(optionsOf(trigger, triggerFields), kind, services.expressions, plan.settings);
  const active = { name: trigger.name, plan, engine, store, options: expressions.fixed, expressions };
  const activation = kind.activate(active, servicesFor(plan.version, services));
  for (const route of activation.routes ?? []) route.of = { workflow: plan.version.workflowId, trigger: trigger.name };
  return activation;
}

function refusing(route: Route): Route {
  return { ...route, handle: () => Promise.reject(new MasarError('unavailable', 'triggers are paused')) };
}
