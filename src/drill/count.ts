// What a fault did, found by holding its run against the run that had none.

import { groupBy } from '../workflow/collections.ts';
import type { Seen } from './stand-ins/outside.ts';
import { STATE } from './stand-ins/state.ts';
import type { Played } from './world/result.ts';

/** One step asking one thing of one system. Parts of a path that hold a digit are ids, which may differ between runs. */
export function kindOf({ workflow, step, operation }: Seen): string {
  return JSON.stringify([workflow, step, operation.replace(/(?<!\/)\/[^/]*\d[^/]*/g, '/*')]);
}

/** The first action of each kind. A step that does the same for many items, pages or ids is drilled once. */
export function targetsIn({ seen }: Played): Seen[] {
  const met = new Set<string>();
  return seen.filter((action) => {
    if (!action.id || (action.channel === STATE && action.safety === 'read')) return false;
    const marks = [
      kindOf(action),
      JSON.stringify([action.workflow, action.step, action.safety, action.id.split('-').slice(3)]),
    ];
    const isNew = marks.every((mark) => !met.has(mark));
    for (const mark of marks) met.add(mark);
    return isNew;
  });
}

export interface Count {
  /** An action of this kind. */
  example: Seen;
  duplicated: number;
  missing: number;
  /** It happens only in this run. */
  isNew: boolean;
}

/**
 * Effects of the `suspect` kinds are duplicates as soon as there are more than there should be. The others may have
 * come by another branch, so they must also be the same request.
 */
export function compare(usual: Played, played: Played, suspect: (kind: string) => boolean): Count[] {
  const [before, now] = [effectsIn(usual), effectsIn(played)];
  return [...new Set([...before.keys(), ...now.keys()])].map((kind) => {
    const [due = [], done = []] = [before.get(kind), now.get(kind)];
    const excess = Math.max(0, total(done) - total(due));
    const repeated = total(done) - new Set(done.map(({ item, stored }) => JSON.stringify([item, stored]))).size;
    const duplicated = due.length > 0 && suspect(kind) ? excess : Math.min(excess, repeated);
    return {
      example: (due[0] ?? done[0]) as Seen,
      duplicated: Math.max(duplicated, total(done) - done.length),
      missing: Math.max(0, due.length - done.length),
      isNew: due.length === 0,
    };
  });
}

function effectsIn({ seen }: Played): Map<string, Seen[]> {
  const applied = seen.filter(({ effects }) => effects > 0);
  return groupBy(applied, kindOf);
}

const total = (actions: Seen[]): number => actions.reduce((sum, { effects }) => sum + effects, 0);
