// How an event reaches a workflow: as a call to its trigger's own route, or else as the item of a trigger that has none.

import { submit, type TriggerEvent } from '../../engine/intake.ts';
import { eventFor, triggerToTry } from '../../operations/run-once.ts';
import { activateTrigger } from '../../server/published.ts';
import { MCP_TRIGGER } from '../../steps/mcp/answer.ts';
import type { Route } from '../../triggers/define.ts';
import { type GateOptions, gateFields } from '../../triggers/gate/options.ts';
import type { TriggerDefinition, Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import { isObject } from '../../workflow/json.ts';
import type { Heard } from '../run.ts';
import type { Delivery } from '../script.ts';
import { keepFile } from '../stand-ins/files.ts';
import { call, FORM } from './caller.ts';
import type { Play } from './play.ts';

/** No sender delivers to these, so none delivers twice. They start from their item. */
export const UNDELIVERED = new Set(['manual', 'workflow-call', 'error', MCP_TRIGGER]);

/** Default: the first that events come to. */
export function triggerFor(workflow: Workflow, name: string | undefined): TriggerDefinition {
  return triggerToTry(
    workflow,
    name ?? workflow.triggers.find(({ type, disabled }) => !disabled && !UNDELIVERED.has(type))?.name,
  );
}

/** Deliveries with one `number` are of one event. Gives null where nobody waits for an answer. */
export async function deliver(play: Play, delivery: Delivery, number: number): Promise<Heard | null> {
  const { engine, setting } = play;
  const { installation, plan } = setting;
  const trigger = triggerFor(plan.version.workflow, delivery.trigger);
  const kind = installation.catalog.triggers.get(trigger.type);
  const id = `event-${number + 1}`;

  const { routes = [] } =
    kind?.claims && !UNDELIVERED.has(trigger.type) && !delivery.items
      ? activateTrigger(installation, engine, plan, trigger)
      : {};
  if (routes.length > 0) return callRoute(play, trigger, routes, delivery, id);

  const { event = {} } = delivery;
  if (!isObject(event))
    throw new MasarError('bad-test', `a ${trigger.type} trigger starts from an object`, { field: 'event' });
  const items: TriggerEvent['items'] = delivery.items
    ? []
    : eventFor(installation, plan.version.workflow, trigger, event).items;
  for (const { json, files } of delivery.items ?? []) {
    const kept = await Promise.all(
      Object.entries(files ?? {}).map(async ([key, file]) => [key, await keepFile(file, installation.blobs)]),
    );
    items.push({ json, ...(files && { files: Object.fromEntries(kept) }) });
  }
  // A trigger that keeps its place gives each slot or entry an id.
  await submit(engine, { plan, trigger: trigger.name, items, delivery: kind?.timetable && { eventId: id } }, 0);
  return null;
}

function callRoute(
  play: Play,
  trigger: TriggerDefinition,
  routes: Route[],
  delivery: Delivery,
  id: string,
): Promise<Heard> {
  const route = routes.find(({ method }) => method === (delivery.method ?? 'POST')) ?? (!delivery.method && routes[0]);
  if (!route)
    throw new MasarError('bad-test', `"${trigger.name}" does not answer ${delivery.method}`, { field: 'method' });
  const params = { ...delivery.params };
  const path = route.path.replace(/(?<=\/):([^/]+)/g, (_, name: string) => {
    params[name] ??= id;
    return encodeURIComponent(params[name]);
  });
  const idsIn = (part: string): Record<string, string> =>
    Object.fromEntries(namesReadFrom(part, String(trigger.eventId)).map((name) => [name, id]));
  const headers = {
    // A page of Masar's own gives each thing that it sends an id.
    ...(trigger.type !== 'webhook' && { 'idempotency-key': id }),
    ...(trigger.type === 'form' && { 'content-type': FORM }),
    ...idsIn('headers'),
    ...delivery.headers,
  };
  const gate = { ...trigger, auth: gateFields.auth.parse(trigger.auth) } as GateOptions;
  const query = { ...idsIn('query'), ...delivery.query };
  const calling = { ...delivery, method: route.method, path, params, query, headers, gate, id };
  return call(play.setting.installation, calling, route.handle);
}

/** The `x-id` of `$json.headers['x-id']`. */
function namesReadFrom(part: string, expression: string): string[] {
  const reads = expression.matchAll(new RegExp(`\\.${part}\\??(?:\\.?\\[\\s*['"\`]([^'"\`]+)|\\.([\\w$]+))`, 'g'));
  return Array.from(reads, ([, quoted, bare]) => String(quoted ?? bare));
}
