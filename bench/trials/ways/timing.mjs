import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 120_000;

export const spelled = (count) => count.toLocaleString('en');

/** The median of so many goes, in milliseconds. */
export async function timed(work, goes = 1) {
  const times = [];
  for (let go = 0; go < goes; go++) {
    const startedAt = performance.now();
    await work(go);
    times.push(performance.now() - startedAt);
  }
  return times.sort((a, b) => a - b)[goes >> 1];
}

/** Does the work `count` times, with so many callers at once. */
export async function perSecond(work, { count, callers = 64 }) {
  let begun = 0;
  const call = async () => {
    while (begun < count) await work(begun++);
  };
  return (count * 1000) / (await timed(() => Promise.all(Array.from({ length: callers }, call))));
}

/** Gives the first answer that is not empty. */
export async function until(what, look, everyMs = 5) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(everyMs)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting until ${what}`);
}

export function expectCount(what, { length }, expected) {
  if (length !== expected) throw new Error(`${length} ${what}, not ${expected}`);
}
