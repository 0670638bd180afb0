// A test from the editor: all of a draft or the way to one step, on pinned and earlier data.
import type { Engine } from '../../engine/engine.ts';
import { submit, type TriggerEvent } from '../../engine/intake.ts';
import type { GivenStep } from '../../engine/journal.ts';
import { idOf, type TriggerDefinition, type Workflow } from '../../workflow/definition.ts';
import { effectsOf, type Safety } from '../../workflow/effect.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Edge } from '../../workflow/graph.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { outlineOf } from '../../workflow/outline.ts';
import type { OpenedExecution } from '../executions/opened.ts';
import { eventFor, planToTry, triggerToTry } from '../run-once.ts';
import { requireRunnable, requireValid } from '../workflows/validity.ts';
import type { Workplace } from '../workplace.ts';
import { leadingTo, namesOnWay, partOf, reachedFrom } from './part.ts';
import { concealedIn, concealing, listPins, openOwn, type Pin, runOfEvent } from './pins.ts';
import { standingSteps } from './reuse.ts';

export interface TrialRequest {
  workflow: Workflow;
  trigger?: string | undefined;
  event?: JsonObject | undefined;
  /** The step or trigger to stop after. */
  until?: string | undefined;
  /** An earlier execution, for its event and, with `until`, for what the steps before that gave. */
  reuse?: string | undefined;
  pinned?: boolean | undefined;
}

export interface Trial {
  workflow: Workflow;
  event: Omit<TriggerEvent, 'plan'> & { given: GivenStep[] };
  /** False when the event is an empty one, for lack of any other. */
  hasEvent: boolean;
  /** The steps that will really run, if items reach them, and may change something. */
  actions: { step: string; safety: Safety; systems: (string | null)[] }[];
}

/** Stores nothing. Throws if the part that would run has a mistake. */
export async function prepareTrial(workplace: Workplace, request: TrialRequest): Promise<Trial> {
  const { catalog } = workplace;
  const { workflow: whole, until } = request;
  const { edges: allEdges, nodes } = await outlineOf(whole, catalog);
  const earlier = request.reuse ? await openOwn(workplace, idOf(whole), request.reuse) : undefined;
  const allPins = request.pinned ? await listPins(workplace, idOf(whole)) : [];
  const trigger = triggerFor(request, allEdges, [earlier?.row.trigger, ...allPins.map(({ step }) => step)]);
  const uses = nodes.flatMap(({ name: from, tools = [] }) => tools.map((to) => ({ from, to })));
  const onWay = namesOnWay(trigger.name, until, allEdges);
  const kept = reachedFrom(onWay, uses);
  const pins = allPins.filter(({ step }) => kept.has(step) && step !== until);
  const given = pins
    .filter(({ step }) => step !== trigger.name)
    .map(({ step, execution }): GivenStep => ({ step, pinned: true, runs: [runOfEvent(execution.history.start)] }));

  const fixed = new Map(given.flatMap(({ step, runs }) => runs.map((run) => [step, run] as const)));
  const workflow = partOf(whole, allEdges, kept, new Set(fixed.keys()));
  await requireValid(workflow, { ...catalog, looseEnds: true });
  requireRunnable(workflow, catalog);

  const source = request.event ? undefined : holderOfEvent(whole, trigger, pins, earlier);
  const { items, output, secrets } = source?.history.start ?? eventFor(workplace, whole, trigger, request.event ?? {});
  fixed.set(trigger.name, runOfEvent({ items, output }));
  const edges = allEdges.filter(({ from, to }) => kept.has(from) && kept.has(to));
  if (earlier && until) given.push(...standingSteps(earlier, { workflow: whole, edges, uses, until, fixed }));

  const used = [...pins.map(({ execution }) => execution), ...(earlier ? [earlier] : [])];
  const running = reachedFrom(
    [...onWay].filter((name) => !given.some(({ step }) => step === name)),
    uses,
  );
  const real = workflow.steps.filter(({ name, disabled }) => !disabled && running.has(name));
  return {
    workflow,
    event: { trigger: trigger.name, items, output, given, ...concealing([{ secrets }, ...used.map(concealedIn)]) },
    hasEvent: Boolean(source ?? request.event),
    actions: [
      ...effectsOf(real, catalog).filter(({ safety }) => safety !== 'read'),
      ...real.flatMap(({ name, type }) =>
        ACTING_THROUGH_OTHERS.has(type) ? { step: name, safety: 'once' as const, systems: [] } : [],
      ),
    ],
  };
}

/** They declare no effect of their own, yet one runs a published workflow and the other calls on people. */
const ACTING_THROUGH_OTHERS = new Set(['sub-workflow', 'task']);

/** Gives the execution's id at once. */
export async function startTrial(workplace: Workplace, engine: Engine, trial: Trial, by: string): Promise<string> {
  const plan = await planToTry(workplace, trial.workflow, by);
  return (await submit(engine, { ...trial.event, ...concealing([trial.event, plan]), plan, mode: 'test' }, 0)).id;
}

/** Unless one is named: of those that lead to the step, the first with data, or else the usual one. */
function triggerFor(
  { workflow, trigger, until }: TrialRequest,
  edges: Edge[],
  withData: (string | undefined)[],
): TriggerDefinition {
  if (trigger) return triggerToTry(workflow, trigger);
  const leading = until === undefined ? undefined : leadingTo(until, edges);
  const triggers = workflow.triggers.filter(({ name, disabled }) => !disabled && (leading?.has(name) ?? true));
  if (until && triggers.length === 0) throw new MasarError('not-connected', 'no trigger leads to it', { step: until });
  return triggerToTry(
    { ...workflow, triggers },
    withData.find((name) => triggers.some((each) => each.name === name)),
  );
}

function holderOfEvent(
  workflow: Workflow,
  trigger: TriggerDefinition,
  pins: Pin[],
  earlier: OpenedExecution | undefined,
): OpenedExecution | undefined {
  const fired = earlier?.plan.version.workflow.triggers.find(({ name }) => name === earlier.row.trigger);
  const isRenamed = fired?.type === trigger.type && !workflow.triggers.some(({ name }) => name === fired.name);
  const pinned = pins.find(({ step }) => step === trigger.name)?.execution;
  return pinned ?? (fired?.name === trigger.name || isRenamed ? earlier : undefined);
}
