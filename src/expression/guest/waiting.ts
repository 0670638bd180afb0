import type { JsonObject } from '../../workflow/json.ts';
import type { Answer, Call, CodeReply } from '../protocol.ts';
import { tell, unwrap } from './host.ts';
import { job, now, reachTime, realTime } from './job.ts';

// The event loop. Answers are taken in the order of their calls, and a timer fires only while no call is open, so the
// order of everything that code does is the same on every run.

const open: ((answer: Answer) => void)[] = [];
let answers: Answer[] = [];
let answered = 0;
let heard = 0;

function call<Value>(what: Call): Promise<Value> {
  tell('call', JSON.stringify(what));
  return new Promise<Answer>((resolve) => open.push(resolve)).then((answer) => unwrap(answer as Answer<Value>));
}

export function request(options: JsonObject): Promise<CodeReply> {
  return call<CodeReply>({ request: { options, item: job.index, heard } });
}

export function receiveAnswers(received: Answer[]): void {
  answers = received.reverse();
}

interface Timer {
  id: number;
  /** Orders timers, on a clock that only they move. */
  due: number;
  /** When it may really fire. */
  notBefore: number;
  /** Its delay, and how many calls had been answered when it was set. */
  delayMs: number;
  answered: number;
  /** What the job's clock says when it fires. */
  time: number;
  fire(): void;
}

const timers: Timer[] = [];
const cleared = new Set<number>();
let nextTimer = 0;
let clock = 0;
let lastId = 0;
let sleptUntil = 0;

/** The server has the last word on how long it slept, since in a test its clock skips. */
const serverTime = (): number => Math.max(realTime(), sleptUntil);

function schedule(id: number, delay: unknown, fire: () => void): number {
  const delayMs = Math.max(Number(delay) || 0, 0);
  const time = now() + delayMs;
  // Code that runs again does not wait a second time for what is already past.
  const notBefore = time < job.setting.startedAt ? 0 : serverTime() + delayMs;
  const timer = { id, due: clock + delayMs, notBefore, delayMs, answered, time, fire };
  let low = nextTimer;
  for (let high = timers.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((timers[middle] as Timer).due <= timer.due) low = middle + 1;
    else high = middle;
  }
  timers.splice(low, 0, timer);
  return id;
}

type Callback = (...args: unknown[]) => void;

function setTimeout(callback: Callback, delay?: unknown, ...args: unknown[]): number {
  return schedule(++lastId, delay, () => callback(...args));
}

function setInterval(callback: Callback, delay?: unknown, ...args: unknown[]): number {
  const id = ++lastId;
  const again = (): number =>
    schedule(id, delay, () => {
      again();
      callback(...args);
    });
  return again();
}

function clear(id: number): void {
  cleared.add(id);
}

export const timerFunctions = {
  setTimeout,
  setInterval,
  setImmediate: (callback: Callback, ...args: unknown[]): number => setTimeout(callback, 0, ...args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
  queueMicrotask: (callback: () => void): void => void Promise.resolve().then(callback),
};

/** Lets one thing happen; false when the job must wait for the server. */
export function advanceLoop(): boolean {
  const answer = answers.pop();
  if (answer) {
    if (answer.at !== undefined) heard++;
    reachTime(answer.at ?? 0);
    open[answered]?.(answer);
    delete open[answered++];
    return true;
  }
  const timer = timers[nextTimer];
  if (answered < open.length || !timer) return false;
  const live = !cleared.has(timer.id);
  if (live && timer.notBefore > serverTime()) {
    // Time spent computing is not taken off, since in a test the server's clock stood still meanwhile.
    call({ sleep: timer.answered === answered ? timer.delayMs : timer.notBefore - serverTime() });
    sleptUntil = timer.notBefore;
    return false;
  }
  nextTimer++;
  if (live) {
    clock = timer.due;
    reachTime(timer.time);
    timer.fire();
  }
  return true;
}
