// The step that runs the function of a workflow in code: its input, its result, and its compensations.
import { Conductor, type Settled } from '../engine/conductor.ts';
import { ROLLED_BACK } from '../engine/ending.ts';
import { FUNCTION_STEP } from '../engine/plan.ts';
import type { Outputs, StepType } from '../engine/step.ts';
import type { StepRun } from '../engine/step-run.ts';
import { abandoned } from '../engine/waits.ts';
import { JSON_TYPE } from '../steps/respond/reply.ts';
import { describeFailure, type Failure, failureOf, MasarError } from '../workflow/error.ts';
import type { Planner } from './built-in.ts';
import { awaitCode, type Codebase, codeFor } from './codebase.ts';
import { BARE } from './planning.ts';
import { StepMaker } from './step-maker.ts';
import type { Steps } from './steps.ts';
import { asItem, type Schema, stored, validated } from './values.ts';
import type { CodedWorkflow } from './workflow.ts';

export function functionStep(codebase: Codebase, planner: Planner): StepType {
  return { ...BARE, type: FUNCTION_STEP.type, run: (context) => runFunction(context as StepRun, codebase, planner) };
}

async function runFunction(root: StepRun, codebase: Codebase, planner: Planner): Promise<Outputs> {
  const { live } = root;
  const { version } = live.plan;
  const { coded, workflow } = await awaitCode(root, `the code of ${version.id}`, () => codeFor(codebase, version));
  if (workflow.code.digest !== version.workflow.code?.digest) live.plan.trustHostsOf(workflow);
  // What is done with a step that has ended can depend on its type, such as on the names of its outputs.
  if (live.recorder.history.named) await planner.catalog.load(kindsIn(root));

  const conductor = new Conductor(root, workflow.code.digest);
  const steps = new StepMaker(root, conductor, planner);
  const conduct = async (part: () => unknown): Promise<Settled<unknown>> => {
    const settled = await conductor.conduct(part);
    const unheeded = steps.takeUnheeded();
    return unheeded && 'value' in settled ? { error: unheeded } : settled;
  };

  const undo = async (cause: Failure): Promise<void> => {
    let stuck: Failure | undefined;
    while (!stuck && steps.compensations.length > 0) {
      const undone = await conduct(steps.compensations.pop() as () => unknown);
      if ('error' in undone) stuck = failureIn(root, undone.error);
    }
    await conductor.conclude(cause);
    if (!stuck) return;
    const message = `undoing stopped here: ${stuck.message}. A replay goes on undoing. It began with: ${describeFailure(cause)}`;
    live.hold({ ...stuck, code: 'undo-failed', message });
    return abandoned();
  };
  const body = (): Promise<unknown> => callBody(coded, root, steps as unknown as Steps);

  // A cancel may come between the first step and the line that registers its compensation.
  if (String(coded.body).includes('.compensate(')) steps.noteCompensations();
  const { isUndoing, canceledBy: by = '' } = live.recorder.history;
  if (isUndoing) {
    await conductor.retrace(body);
    steps.takeUnheeded();
    await undo({ code: 'canceled', message: `${by} canceled it` });
    live.halt({ reason: 'cancel', by, undone: true });
    return abandoned();
  }

  const settled = await conduct(body);
  if ('value' in settled) {
    await conductor.conclude(undefined);
    return [[{ json: asItem(stored(settled.value)), from: root.items }]];
  }

  const cause = failureIn(root, settled.error);
  const stepsBefore = conductor.count;
  await undo(cause);
  if (cause.code === 'bad-input' && conductor.count === 0) await refuseInput(root, cause);
  const undone = { code: ROLLED_BACK, message: `${cause.message}; the steps before it were undone` };
  live.halt({ reason: 'failure', failure: conductor.count > stepsBefore ? { ...cause, ...undone } : cause });
  return abandoned();
}

function kindsIn({ live }: StepRun): string[] {
  return [...live.recorder.history.namedRuns().all.values()].map(({ begin }) => begin.kind);
}

async function callBody({ options, body }: CodedWorkflow, root: StepRun, step: Steps): Promise<unknown> {
  const { trigger, items } = root.live.recorder.history.start;
  const values = items.map(({ json }) => (isBareCall(root) ? json.body : json));
  const input = (await inputFrom(values, options.input)) as never;
  return body({ input, step, event: items[0]?.json ?? {}, items, trigger, executionId: root.live.id });
}

/** A schema for a list also takes a list of one. */
async function inputFrom(values: unknown[], schema: Schema | undefined): Promise<unknown> {
  if (!schema) return values.length === 1 ? values[0] : values;
  if (values.length !== 1) return validated(schema, values, `the input, a list of ${values.length} items,`);
  return validated(schema, values[0], 'the input').catch((error: unknown) =>
    validated(schema, values, '').catch(() => Promise.reject(error)),
  );
}

function triggerOf({ live }: StepRun): Record<string, unknown> | undefined {
  return live.plan.version.workflow.triggers.find(({ name }) => name === live.recorder.history.start.trigger);
}

function isBareCall(root: StepRun): boolean {
  const trigger = triggerOf(root);
  return trigger?.type === 'webhook' && trigger.items === undefined;
}

/** A 500 would ask the sender to send the same again. */
async function refuseInput(root: StepRun, { message }: Failure): Promise<void> {
  if (triggerOf(root)?.type !== 'webhook') return;
  const body = JSON.stringify({ id: root.live.id, status: 'failed', message });
  await root.answer({ status: 422, headers: { 'content-type': JSON_TYPE }, body });
}

function failureIn(root: StepRun, error: unknown): Failure {
  if (error instanceof Error && !(error instanceof MasarError)) root.log('error', error.stack ?? error.message);
  const failure = failureOf(error);
  return { ...failure, step: failure.step ?? root.step };
}
