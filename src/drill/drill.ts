// Runs a workflow once as it should go, and then once for each fault of each action.
import { isUnderWay } from '../engine/store.ts';
import { MasarError } from '../workflow/error.ts';
import type { Cast } from './cast.ts';
import { type Count, compare, kindOf, targetsIn } from './count.ts';
import { FAULT_NAMES, FAULTS, type FaultName } from './faults.ts';
import { notesOn, noteUnanswered } from './notes.ts';
import { rehearse } from './rehearse.ts';
import { remedyForFault, remedyForSecondDelivery, remedyForSharedKey } from './remedies.ts';
import type { DrillReport, Row } from './report.ts';
import type { Run } from './run.ts';
import type { Script } from './script.ts';
import type { Seen } from './stand-ins/outside.ts';
import { STATE } from './stand-ins/state.ts';
import { triggerFor, UNDELIVERED } from './world/deliver.ts';
import { stepOf } from './world/moves.ts';
import type { Played } from './world/result.ts';
import { World } from './world/world.ts';

export interface DrillOptions {
  /** The script is a test's, which may mean to leave a task unanswered. */
  exact?: boolean | undefined;
  /** The script is that of an execution, which may be of another version, with other steps. */
  recorded?: boolean | undefined;
  onProgress?(done: number, all: number): void;
}

/** Masar's own database refuses nothing and loses no reply. */
const OWN_FAULTS = FAULT_NAMES.filter((name) => 'crash' in FAULTS[name]);

export function drill(cast: Cast, given: Script, options: DrillOptions = {}): Promise<DrillReport> {
  // It is about one event.
  const later = given.later?.filter((move) => stepOf(move) !== undefined);
  return World.with(cast, async (world) => {
    const obliging = !options.exact && !options.recorded;
    const known = Object.entries(given.replies ?? {}).filter(([name]) => !options.recorded || world.hasStep(name));
    const usual = await rehearse(
      world,
      { now: Date.now(), ...given, replies: Object.fromEntries(known), later },
      obliging,
    );
    const { script } = usual;
    requireStarted(usual.run);
    const notes = notesOn(cast, usual);
    const targets = targetsIn(usual);

    const trigger = triggerFor(cast[0].workflow, script.trigger);
    const isDelivered = !UNDELIVERED.has(trigger.type) && !usual.listened && !(script.items && trigger.path);
    const twice = isDelivered ? await world.play(script, { obliging, deliverTwice: true }) : undefined;
    const doubled = twice ? compare(usual, twice, () => true) : [];
    if (!twice)
      notes.push({
        code: 'no-second-delivery',
        step: trigger.name,
        message: 'no sender delivers this event, so it was not delivered twice',
      });

    const rows: Row[] = [];
    for (const [index, target] of targets.entries()) {
      const isOwn = (action: Seen): boolean => targetOf(action, targets) === target;
      if (usual.seen.some((action) => action.mistaken && isOwn(action)))
        rows.push({
          ...rowOf('no-fault', target, usual, usual, []),
          lost: 1,
          outcome: 'lost',
          remedy: remedyForSharedKey(target),
        });
      for (const fault of target.channel === STATE ? OWN_FAULTS : FAULT_NAMES) {
        const played = await world.play(script, {
          obliging,
          injection: { fault, workflow: target.workflow, id: target.id },
        });
        rows.push(rowOfFault(cast, fault, target, usual, played));
        if (played.seen.some(({ unrecognised }) => unrecognised)) noteUnanswered(notes, target);
      }
      if (twice) {
        const row = rowOf(
          'second-delivery',
          target,
          usual,
          twice,
          doubled.filter(({ example }) => isOwn(example)),
        );
        rows.push({ ...row, remedy: row.duplicates > 0 ? remedyForSecondDelivery(cast, trigger, script.event) : null });
      }
      options.onProgress?.(index + 1, targets.length);
    }
    const passed =
      rows.every(({ duplicates, lost }) => duplicates + lost === 0) && notes[0]?.code !== 'fails-without-faults';
    return { passed, rows, notes };
  });
}

function rowOfFault(cast: Cast, fault: FaultName, target: Seen, usual: Played, played: Played): Row {
  const row = rowOf(
    fault,
    target,
    usual,
    played,
    compare(usual, played, (kind) => kind === kindOf(target)),
  );
  return { ...row, remedy: remedyForFault(cast, row, target, played) };
}

function rowOf(scenario: Row['scenario'], target: Seen, usual: Played, { run }: Played, counts: Count[]): Row {
  const { workflow, step, operation: action } = target;
  const duplicates = counts.reduce((sum, { duplicated }) => sum + duplicated, 0);
  const ending = endingOf(usual.run, run, counts);
  const held = run.executions.filter(({ deadLetter }) => deadLetter).length;
  const lost = ending === 'lost' || ending === 'endless' ? 1 : 0;
  const outcome = duplicates > 0 ? 'duplicated' : ending;
  return { scenario, workflow, step, action, duplicates, lost, held, outcome, alerted: run.alerted, remedy: null };
}

/** What is left undone is lost only if nobody holds it and nobody has been told. */
function endingOf(usual: Run, run: Run, counts: Count[]): Row['outcome'] {
  const held = run.executions.filter(({ deadLetter }) => deadLetter);
  const underWay = ({ executions }: Run): number => executions.filter(({ status }) => isUnderWay(status)).length;
  const wasRefused = ({ answer }: Run): boolean => (answer?.status ?? 0) >= 400;
  if (held.length > 0) return held.some(({ status }) => status === 'in-doubt') ? 'in-doubt' : 'failed';
  if (run.problems.some(({ code }) => code === 'endless')) return 'endless';
  if (counts.every(({ missing }) => missing === 0)) return 'done';
  if (underWay(run) > underWay(usual)) return 'waiting';
  if (wasRefused(run) && !wasRefused(usual)) return 'refused';
  return counts.some(({ isNew }) => isNew) ? 'handled' : 'lost';
}

/** The drilled action that stands for this one. */
function targetOf(action: Seen, targets: Seen[]): Seen | undefined {
  const ofStep = targets.filter(({ workflow, step }) => workflow === action.workflow && step === action.step);
  return (
    ofStep.find((each) => kindOf(each) === kindOf(action)) ??
    ofStep.find(({ safety }) => safety !== 'read') ??
    targets[0]
  );
}

function requireStarted({ status, answer, problems }: Run): void {
  // Another event than the test's may take another way.
  const problem = problems.find(({ code }) => code !== 'nothing-waits');
  if (problem) throw MasarError.from(problem);
  if (status !== 'not-started') return;
  const said = answer ? `; the trigger answered ${answer.status} ${JSON.stringify(answer.body).slice(0, 300)}` : '';
  throw new MasarError('not-started', `this event starts nothing${said}`);
}
