// Getting a test event for a trigger of a draft. The event is stored as a test execution in which no step runs.
// Who listens is in the database, so the event may come to any process.
import { submit } from '../engine/intake.ts';
import { Options } from '../engine/options.ts';
import type { Plan } from '../engine/plan.ts';
import { planToTry } from '../operations/run-once.ts';
import { prepareTrial } from '../operations/trials/trial.ts';
import type { Services } from '../steps/define.ts';
import type { ActiveTrigger, Route, Trigger } from '../triggers/define.ts';
import { Router, routeName } from '../triggers/router.ts';
import { optionsOf, type TriggerDefinition, triggerFields, type Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { limits } from '../workflow/limits.ts';
import { servicesFor } from './library.ts';
import type { Server } from './server.ts';

export interface Listener {
  /** That of the execution, once it is heard. */
  id: string;
  state: 'listening' | 'heard' | 'ended';
  routes: Route[];
}

const everyServer = new WeakMap<Server, Listeners>();

export class Listeners {
  private readonly server: Server;
  /** The routes of each listener, as this process has activated them. */
  private readonly routes = new Map<string, Route[]>();

  private constructor(server: Server) {
    this.server = server;
  }

  static of(server: Server): Listeners {
    const listeners = everyServer.get(server) ?? new Listeners(server);
    everyServer.set(server, listeners);
    return listeners;
  }

  /** A trigger that is called gets test addresses; one that polls looks once; any other makes its event up. */
  async listen(draft: Workflow, name: string, by: string): Promise<Listener> {
    const { installation, engine } = this.server;
    const trial = await prepareTrial(installation, { workflow: draft, trigger: name, until: name });
    const plan = await planToTry(installation, trial.workflow, by);
    const id = installation.ports.random.id();
    const { kind, trigger, services, routes } = this.activate(id, plan, name);
    if (routes.length > 0) {
      await this.add(id, plan, name, routes);
      return { id, state: 'listening', routes };
    }
    const items = (await kind.sample?.(trigger, services)) ?? trial.event.items;
    if (items.length === 0) throw new MasarError('no-sample', 'its source has no entry to test with', { step: name });
    await submit(engine, { plan, trigger: name, items, mode: 'test', given: [], executionId: id }, 0);
    return { id, state: 'heard', routes };
  }

  async stateOf(id: string): Promise<Listener['state']> {
    if (await this.server.installation.ports.store.find(id)) return 'heard';
    return (await this.open()).has(id) ? 'listening' : 'ended';
  }

  async end(id: string): Promise<void> {
    await this.server.installation.queries.deleteFrom('listeners').where('id', '=', id).execute();
  }

  async router(): Promise<Router> {
    return new Router([...(await this.open()).values()].flat());
  }

  private async open(): Promise<ReadonlyMap<string, Route[]>> {
    const { queries, ports } = this.server.installation;
    const rows = await queries.selectFrom('listeners').selectAll().where('until', '>', ports.clock.now()).execute();
    const open = new Map<string, Route[]>();
    for (const { id, version_id, trigger_name } of rows) {
      const plan = await ports.library.version(version_id);
      const routes = this.routes.get(id) ?? this.activate(id, plan, trigger_name).routes;
      this.routes.set(id, routes);
      open.set(id, routes);
    }
    for (const id of this.routes.keys()) if (!open.has(id)) this.routes.delete(id);
    return open;
  }

  /** It takes its addresses from whoever had them. They stay after the event, for the page that a form then shows. */
  private async add(id: string, { version }: Plan, name: string, routes: Route[]): Promise<void> {
    const { queries, ports } = this.server.installation;
    const nameOf = ({ method, path }: Route): string => routeName(method, path);
    const wanted = new Set(routes.map(nameOf));
    for (const [other, held] of await this.open())
      if (held.some((each) => wanted.has(nameOf(each)))) await this.end(other);
    const now = ports.clock.now();
    await queries.deleteFrom('listeners').where('until', '<=', now).execute();
    const row = { id, version_id: version.id, trigger_name: name, heard: 0, until: now + limits.listeningMs };
    await queries.insertInto('listeners').values(row).execute();
  }

  private activate(
    id: string,
    plan: Plan,
    name: string,
  ): { kind: Trigger; trigger: ActiveTrigger<Options['fixed']>; services: Services; routes: Route[] } {
    const { installation, engine } = this.server;
    const { queries, triggerStore: store } = installation;
    const definition = plan.version.workflow.triggers.find((each) => each.name === name) as TriggerDefinition;
    const kind = installation.catalog.triggers.get(definition.type) as Trigger;
    const services = servicesFor(plan.version, installation.services);
    const expressions = new Options(optionsOf(definition, triggerFields), kind, services.expressions, plan.settings);
    const submitTest: typeof submit = async (_engine, event, waitMs) => {
      const unheard = queries.updateTable('listeners').where((row) => row.and({ id, heard: 0 }));
      if (!(await unheard.set({ heard: 1 }).returning('id').executeTakeFirst()))
        throw new MasarError('not-found', 'the test event has come; listen again');
      // A test must not use up an event's id. A page makes its own, by which it then finds its execution.
      const delivery = definition.type === 'webhook' ? undefined : event.delivery;
      return submit(
        engine,
        { ...event, delivery, fingerprint: undefined, mode: 'test', given: [], executionId: id },
        waitMs,
      );
    };
    const trigger = { name, plan, engine, store, options: expressions.fixed, expressions, submitTest };
    const routes = ((kind.claims && kind.activate?.(trigger, services).routes) ?? []).map(atTestAddress);
    return { kind, trigger, services, routes };
  }
}

function atTestAddress(route: Route): Route {
  return { ...route, path: route.path.replace(/^\/\w+/, '$&-test') };
}
