// Runs the steps that an execution's walk asks for, and journals what each gives.
import { failureOf } from '../workflow/error.ts';
import { Performance } from './action.ts';
import type { Execution } from './execution.ts';
import { isSendingFor, recordInterruption, SEND_ENDED, stoppedBy, wasCalledOff } from './interrupts.ts';
import type { StepEntry } from './journal.ts';
import { runId } from './named-runs.ts';
import { FUNCTION_STEP, type PlannedStep } from './plan.ts';
import { storeOutputs } from './runs.ts';
import { StepRun } from './step-run.ts';
import { jsonInTurns, SHORT_LIST } from './turns.ts';
import { sourcesOf, type Task } from './walk.ts';

export function launch(live: Execution, tasks: Task[]): void {
  if (live.halted) return;
  // All are counted as active before any runs, or the first to wait would find the execution idle.
  const runs = tasks.map((task) => new StepRun(live, task));
  for (const run of runs) live.enlist(run);
  for (const [index, run] of runs.entries()) void perform(live, run, tasks[index] as Task);
  if (live.walk.running.size === 0) void finish(live);
  else if (tasks.length === 0) live.parkIfIdle();
}

async function perform(live: Execution, run: StepRun, task: Task): Promise<void> {
  const { clock } = live.ports;
  const startedAt = clock.now();
  let entry: StepEntry;
  let losers: Task[] | undefined;
  try {
    const hasBegun = live.walk.finished.length > 1;
    if (!live.host.floor.mayBegin(live.id, live.origin.workflowId, hasBegun) && live.staysInMemory())
      await live.giveWay(hasBegun);
    if (!live.staysInMemory()) return;
    live.requireRoomForRun(run.items.length);
    const stored = storeOutputs(await run.execute(), task.inputs);
    const outputs = stored instanceof Promise ? await stored : stored;
    const isStopped = task.step.interrupts && stoppedBy(task.step, { outputs, again: run.again });
    // What has been sent cannot be called back, so its reply is recorded first.
    while (isStopped && live.isSending && isSendingFor(live, isStopped))
      await live.wait(run, { reason: 'signal', topic: SEND_ENDED });
    entry = {
      type: 'step',
      at: clock.now(),
      startedAt,
      step: run.step,
      run: run.run,
      inputs: sourcesOf(task),
      outputs,
      state: run.state,
      again: run.again,
      passedOver: run.passedOver,
    };
    const isLong = run.items.length > SHORT_LIST || outputs.some(({ length }) => length > SHORT_LIST);
    const text = isLong && !isStopped ? await jsonInTurns(entry) : undefined;
    if (live.closed || run.stopped) return;
    if (isStopped)
      losers = [...live.walk.running.values()].filter((each) => each !== task && isStopped(each.step.name));
    live.recorder.record(entry, text);
  } catch (error) {
    if (!run.stopped) live.halt({ reason: 'failure', failure: { ...failureOf(error), step: run.step } });
    return;
  }
  live.active.delete(run);
  const next = live.walk.finish(entry);
  if (losers) for (const loser of losers) next.push(...interrupt(live, loser, run.step));
  launch(live, next);
}

/** Ends a run with no items, in the same commit as the run that stops it. Gives the runs that start because of that. */
function interrupt(live: Execution, task: Task, by: string): Task[] {
  for (const run of live.active) if (run instanceof StepRun && run.step === task.step.name) run.stopped = true;
  for (const run of live.active) if (run.interrupted) live.dismiss(run);
  return live.walk.finish(
    recordInterruption(live, { step: task.step.name, run: task.run, inputs: sourcesOf(task) }, by),
  );
}

/** Every step has run. What is left is any doubt that was handed on, and that a person has said to send again. */
async function finish(live: Execution): Promise<void> {
  const { actions, named } = live.recorder.history;
  for (const action of actions.values()) {
    if (action.result || action.failure) continue;
    if (wasCalledOff(live.recorder.history, action)) continue;
    // What changed code no longer asks for is not sent.
    if (named && !named.all.get(runId(action.plan))?.ending) continue;
    const planned = live.plan.steps.get(named ? FUNCTION_STEP.name : action.plan.step) as PlannedStep;
    const actor = { live, planned, run: action.plan.run, handlesErrors: false, lanes: 1, waiting: 0 };
    live.enlist(actor);
    try {
      await new Performance(actor, action, false).perform();
    } catch (error) {
      live.halt({ reason: 'failure', failure: failureOf(error) });
    }
    live.active.delete(actor);
  }
  live.complete();
}
