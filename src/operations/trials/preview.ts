// What an expression gives on sample data. It sees the data as a person would, so that it can unmask nothing.
import type { Expressions, Scope } from '../../engine/expressions.ts';
import { History } from '../../engine/history.ts';
import { ancestorsIn, type FinishedRun } from '../../engine/item.ts';
import type { StepEntry } from '../../engine/journal.ts';
import { isStoredList, spelledOut, triggerRun } from '../../engine/runs.ts';
import { Walk } from '../../engine/walk.ts';
import { settingsSchema } from '../../workflow/definition.ts';
import { type Failure, failureOf, MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import type { OpenedExecution } from '../executions/opened.ts';
import { requireVersion } from '../workflows/versions.ts';
import type { Workplace } from '../workplace.ts';
import { listPins, openOwn } from './pins.ts';

export interface PreviewRequest {
  id: string;
  text: string;
  executionId?: string | undefined;
  after?: { step: string; output: number } | undefined;
  item: number;
}

/** For as long as a large execution is kept open, since a preview follows each pause in typing. */
const shownWalks = new WeakMap<History, Walk>();

export async function previewExpression(
  workplace: Workplace,
  expressions: Expressions,
  request: PreviewRequest,
): Promise<{ value?: Json | undefined; error?: Failure }> {
  const scope = await scopeFor(workplace, request);
  try {
    const item = Math.min(request.item, scope.items.length - 1);
    const [filled] = await expressions.compile({ value: request.text }).fill(scope, [item]);
    return filled instanceof MasarError ? { error: filled.failure } : { value: filled?.value };
  } catch (error) {
    return { error: failureOf(error) };
  }
}

async function scopeFor(workplace: Workplace, { id, executionId, after, item }: PreviewRequest): Promise<Scope> {
  const { clock, instance } = workplace.ports;
  const { name, settings } = (await requireVersion(workplace.queries, id, 'latest')).workflow;
  const walk = executionId ? shownWalkOf(await openOwn(workplace, id, executionId)) : undefined;
  const pins = new Map((await listPins(workplace, id)).map(({ step, execution }) => [step, execution]));

  const runsOf = (step: string): readonly FinishedRun[] => {
    const ran = walk?.runsOf(step) ?? [];
    const pinned = pins.get(step);
    if (!pinned) return ran;
    const run = triggerRun({ ...pinned.shown(pinned.history.start), trigger: step });
    // Where the step has also run, its pinned items descend from what its own did.
    for (const { output, items } of run.outputs)
      for (const each of items) Object.assign(each, { from: ran.at(-1)?.outputs[output]?.items[each.index]?.from });
    return [run];
  };
  const fed = after && runsOf(after.step).findLast(({ outputs }) => outputs[after.output]?.items.length);
  const input = fed?.outputs[after?.output ?? 0] ?? triggerRun({ trigger: '', items: [{ json: {} }] }).outputs[0];
  const items = input?.items ?? [];
  return {
    workflow: { id, name, timezone: settingsSchema.parse(settings ?? {}).timezone, swallowExpressionErrors: false },
    execution: { id: executionId ?? '', mode: 'test' },
    step: '',
    run: 0,
    inputs: [input],
    items,
    runsOf: (step) => (step === after?.step && fed ? [fed] : runsOf(step)),
    outputLeadingHere: (step) => (items[item] && ancestorsIn(items[item], step)[0]?.batch.output) ?? 0,
    variables: () => instance.variables(),
    resumeUrl: () => '',
    now: () => clock.now(),
    log: () => {},
  };
}

function shownWalkOf({ history, plan, shown, walk: { finished } }: OpenedExecution): Walk {
  // A list may be masked as a whole, and its items would then be gone.
  const outputsOf = ({ outputs }: StepEntry, position: number): StepEntry['outputs'] =>
    outputs.some((stored) => stored.some(isStoredList))
      ? (finished[position] as FinishedRun).outputs.map(({ items }) => items.map((item) => spelledOut(item)))
      : outputs;
  const walk =
    shownWalks.get(history) ??
    Walk.resume(
      plan,
      History.of([
        { ...history.start, items: shown(history.start.items) },
        ...history.steps.map((entry, at) => ({ ...entry, outputs: shown(outputsOf(entry, at + 1)) })),
      ]),
    );
  shownWalks.set(history, walk);
  return walk;
}
