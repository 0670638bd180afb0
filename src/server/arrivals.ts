// Node accepts one connection in each turn of its event loop. If every turn also waited for the disk, callers that each
// open a connection would get in at one for each fsync, and share no commit. So the engine's turns give way to them.

/** It ends when both have passed, so that some get in even while turns are long. */
const GIVE_WAY = { ms: 50, turns: 8 };

let arrivals = 0;
/** Set while each turn brings a connection. */
let held: (() => void)[] | undefined;

export function soon(callback: () => void): void {
  setImmediate(() => (held ? held.push(callback) : callback()));
}

export function noteConnection(): void {
  arrivals++;
  if (held) return;
  held = [];
  setImmediate(giveWay, arrivals - 1, arrivals + GIVE_WAY.turns, performance.now() + GIVE_WAY.ms);
}

function giveWay(seen: number, atLeast: number, until: number): void {
  if (arrivals > seen && (arrivals < atLeast || performance.now() < until))
    return void setImmediate(giveWay, arrivals, atLeast, until);
  for (const callback of held ?? []) setImmediate(callback);
  held = undefined;
}
