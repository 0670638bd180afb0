import type { Report } from '../engine/ending.ts';
import { lookUp, submit, type TriggerEvent } from '../engine/intake.ts';
import type { Plan } from '../engine/plan.ts';
import { addVersion } from '../store/workflows.ts';
import {
  idOf,
  optionsOf,
  settingsSchema,
  type TriggerDefinition,
  triggerFields,
  type Workflow,
} from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import type { JsonObject } from '../workflow/json.ts';
import { secretsIn } from '../workflow/secrets.ts';
import { changeCredentials } from './credentials/credentials.ts';
import { type Following, Foreground } from './foreground.ts';
import { moveInlineKeys } from './workflows/inline-keys.ts';
import { requireRunnable } from './workflows/validity.ts';
import type { Workplace } from './workplace.ts';

export interface Trial {
  workflow: Workflow;
  event: JsonObject;
  /** Default: the manual trigger, or else the first. */
  trigger?: string | undefined;
  /** It calls these in place of the published workflows with their ids. */
  callees?: Workflow[] | undefined;
  by: string;
}

/** Runs one execution in this process, on the record like any other, without touching what is published. */
export async function runOnce(workplace: Workplace, request: Trial & Following): Promise<Report> {
  const { rateLimits } = workplace;
  const { workflow, event, callees, by } = request;
  const { library } = workplace.ports;
  const published = (id: string): Promise<Plan | undefined> => {
    const callee = callees?.find((each) => idOf(each) === id);
    return callee ? planToTry(workplace, callee, by) : library.published(id);
  };
  const ports = { ...workplace.ports, library: { ...library, published } };
  requireRunnable(workflow, workplace.catalog);
  const trigger = triggerToTry(workflow, request.trigger);
  const submission = {
    plan: await planToTry(workplace, workflow, by),
    ...eventFor(workplace, workflow, trigger, event),
    mode: 'test' as const,
    executionId: ports.random.id(),
  };
  await rateLimits.load(request.workflow);
  const foreground = new Foreground(ports);
  try {
    await submit(foreground.engine, submission, 0);
    await foreground.follow(submission.executionId, request);
  } finally {
    await foreground.stop();
  }
  return lookUp(ports, submission.executionId);
}

/** A stored version of the workflow that is neither the newest nor published, with the rights of `by`. */
export async function planToTry(workplace: Workplace, workflow: Workflow, by: string): Promise<Plan> {
  const version = await changeCredentials(workplace, async (store, transaction) =>
    addVersion(transaction, idOf(workflow), { owner: by, ...(await moveInlineKeys(store, workflow, by)) }, by, {
      toRun: true,
    }),
  );
  return workplace.ports.library.version(version.id);
}

/** Default: the manual trigger, or else the first. */
export function triggerToTry(workflow: Workflow, name: string | undefined): TriggerDefinition {
  const enabled = workflow.triggers.filter(({ disabled }) => !disabled);
  const trigger = name
    ? enabled.find((each) => each.name === name)
    : (enabled.find(({ type }) => type === 'manual') ?? enabled[0]);
  if (!trigger) throw new MasarError('not-found', `"${workflow.name}" has no trigger${name ? ` named "${name}"` : ''}`);
  return trigger;
}

/** An event as a person gives it, such as a webhook's body, in the shape that the trigger puts out. */
export function eventFor(
  { catalog, ports }: Workplace,
  { settings }: Workflow,
  trigger: TriggerDefinition,
  event: JsonObject,
): Pick<TriggerEvent, 'trigger' | 'items' | 'output' | 'secrets'> {
  const context = { zone: settingsSchema.parse(settings ?? {}).timezone, now: ports.clock.now() };
  const json =
    catalog.triggers.get(trigger.type)?.itemFor?.(event, optionsOf(trigger, triggerFields), context) ?? event;
  const secrets = secretsIn((json.headers ?? {}) as Record<string, string>);
  return { trigger: trigger.name, items: [{ json }], secrets };
}
