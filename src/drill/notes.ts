// What a drill could not try, and why.
import { catalog } from '../server/catalog.ts';
import { idOf } from '../workflow/definition.ts';
import { effectsOf } from '../workflow/effect.ts';
import { describeFailure } from '../workflow/error.ts';
import type { Cast } from './cast.ts';
import type { Note } from './report.ts';
import type { Seen } from './stand-ins/outside.ts';
import type { Played } from './world/result.ts';

export function notesOn(cast: Cast, { run, seen, obliged }: Played): Note[] {
  const failure = run.executions.find(({ deadLetter }) => deadLetter)?.error;
  const reached = new Set(seen.map(({ workflow, step }) => `${workflow}/${step}`));
  const unreached = cast
    .map(({ workflow }) => workflow)
    .filter((workflow) => run.executions.some((execution) => execution.workflow === idOf(workflow)))
    .flatMap((workflow) =>
      effectsOf(workflow.steps, catalog).filter(({ step }) => !reached.has(`${idOf(workflow)}/${step}`)),
    );
  const note = (code: Note['code'], step: string | undefined, message: string): Note => ({ code, step, message });
  return [
    ...(failure
      ? [
          note(
            'fails-without-faults',
            failure.step,
            `it fails with no fault at all, so the drill stops here: ${describeFailure({ field: failure.field, message: failure.message })}`,
          ),
        ]
      : []),
    ...unreached.map(({ step }) =>
      note('not-reached', step, 'this event and these replies do not lead here, so it was not drilled'),
    ),
    ...obliged.map((step) => note('obliged', step, 'it was given the first decision, or an empty answer')),
  ];
}

export function noteUnanswered(notes: Note[], { step }: Seen): void {
  if (notes.some((note) => note.code === 'look-up-unanswered' && note.step === step)) return;
  const message =
    'its look-up knows no reply that a stand-in can make up, so it ended in doubt; give `lookUps` in a test';
  notes.push({ code: 'look-up-unanswered', step, message });
}
