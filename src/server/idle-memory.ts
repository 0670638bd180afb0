import { performance } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const LOOK_MS = 10_000;
/** The share of the time that the thread works, above which it is busy. With thousands of workflows it never quite rests. */
const BUSY = 0.1;
/** A burst is over when the work has fallen to this part of it. */
const OVER = 0.3;

/** V8 grows its young heap by over 100 MB in a burst, and keeps that for good unless it is asked to give it back. */
export function returnMemoryWhenIdle(): void {
  let last = performance.eventLoopUtilization();
  // Starting up is a burst too.
  let peak = 1;
  setInterval(() => {
    const now = performance.eventLoopUtilization();
    const { utilization } = performance.eventLoopUtilization(now, last);
    last = now;
    peak = Math.max(peak, utilization);
    if (peak <= BUSY || utilization > Math.min(BUSY, peak * OVER)) return;
    peak = 0;
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')({ type: 'major', flavor: 'last-resort' });
  }, LOOK_MS).unref();
}
