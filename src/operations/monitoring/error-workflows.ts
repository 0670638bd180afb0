// Starts error workflows from what is stored. Each start has an event id, so any process may try it any number of times.

import type { Selectable } from 'kysely';
import { publicUrl } from '../../access/links.ts';
import type { Engine } from '../../engine/engine.ts';
import { submit } from '../../engine/intake.ts';
import type { Queries } from '../../store/database.ts';
import type { Tables } from '../../store/tables.ts';
import { type TriggerRow, triggersArePaused } from '../../store/triggers/rows.ts';
import { errorTrigger, errorTriggerOf, type Incident, itemOfIncident } from '../../triggers/error.ts';
import type { Workflow } from '../../workflow/definition.ts';
import { isRefusal } from '../../workflow/error.ts';
import { Definitions } from './definitions.ts';

type FailureRow = Selectable<Tables['failures']>;

const FAILURES_AT_ONCE = 100;

function mayPass(result: PromiseSettledResult<void> | undefined): boolean {
  return result?.status === 'rejected' && !isRefusal(result.reason);
}

function errorWorkflowOf(id: string, workflow: Workflow): string | undefined {
  return workflow.settings?.errorWorkflow ?? (errorTriggerOf(workflow) && id);
}

export class ErrorWorkflows {
  private readonly queries: Queries;
  private readonly engine: Engine;
  private readonly definitions: Definitions;

  constructor(queries: Queries, engine: Engine) {
    this.queries = queries;
    this.engine = engine;
    this.definitions = Definitions.in(queries);
  }

  /** Deals with some of the failures that executions have left. Says whether there may be more. */
  async startForExecutions(): Promise<boolean> {
    const { queries } = this;
    const failures = await queries
      .selectFrom('failures')
      .selectAll()
      .orderBy('execution_id')
      .limit(FAILURES_AT_ONCE)
      .execute();
    if (failures.length === 0 || (await triggersArePaused(queries))) return false;
    const url = await publicUrl(queries);
    const results = await Promise.allSettled(failures.map((failure) => this.startFor(failure, url)));
    // One that can never be started must not hold up the rest. Its dead letter still reaches the owner.
    const done = failures.filter((_, index) => !mayPass(results[index]));
    await queries
      .deleteFrom('failures')
      .where((row) => row.or(done.map(({ execution_id, position }) => row.and({ execution_id, position }))))
      .execute();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    return failures.length === FAILURES_AT_ONCE;
  }

  /** Once for each time that a trigger stops working. */
  async startForTrigger({ versionId, name, type, trouble, troubledAt }: TriggerRow): Promise<void> {
    if (!versionId || !trouble || troubledAt === null) return;
    const failure = { code: 'trigger-failed', message: trouble, step: name };
    await this.start(versionId, `${versionId}/${name}/${troubledAt}`, {
      trigger: { name, type },
      failure,
      at: troubledAt,
    });
  }

  private async startFor(row: FailureRow, url: string): Promise<void> {
    const { execution_id: id, version_id: versionId, trigger_name: name, status, at } = row;
    const type = await this.typeOf(versionId, name);
    const root = row.root_id ? await this.engine.ports.store.find(row.root_id) : undefined;
    // What an error workflow does, itself or through sub-workflows, starts no other: that is the only way to a loop.
    if ([type, root && (await this.typeOf(root.versionId, root.trigger))].includes(errorTrigger.type)) return;
    const execution = { id, url: `${url}/executions/${id}`, status };
    const failure = JSON.parse(row.failure);
    await this.start(versionId, `${id}/${row.position}`, { trigger: { name, type }, execution, failure, at });
  }

  private async start(versionId: string, eventId: string, facts: Omit<Incident, 'workflow'>): Promise<void> {
    const { library, store } = this.engine.ports;
    const { workflowId: id, workflow } = await this.definitions.of(versionId);
    const handlerId = errorWorkflowOf(id, workflow);
    const plan = handlerId ? await library.published(handlerId) : undefined;
    const trigger = plan && errorTriggerOf(plan.version.workflow);
    // A second delivery would resume one that has failed since.
    if (!trigger || (await store.findDelivery(plan.version.workflowId, trigger.name, eventId))) return;
    const { name, owner, deputy } = workflow;
    const json = itemOfIncident({ workflow: { id, name, owner, deputy }, ...facts }, trigger);
    await submit(this.engine, { plan, trigger: trigger.name, items: [{ json }], delivery: { eventId } }, 0);
  }

  private async typeOf(versionId: string, trigger: string): Promise<string> {
    const { workflow } = await this.definitions.of(versionId);
    return workflow.triggers.find(({ name }) => name === trigger)?.type ?? '';
  }
}
