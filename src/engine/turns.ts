// All executions share one thread, so work on a long list stops every few milliseconds to let the others have it.
// That changes when work is done and never what comes of it, so it goes by real time even where the clock is a stand-in.
import { isObject, type Json } from '../workflow/json.ts';

const TURN_MS = 5;
const LONG_LINE = 4;
const EMPTY_ROUND_MS = 0.05;
/** The time is read once for this many pieces of work. */
const PIECES_PER_LOOK = 32;
/** A list of up to this length is done at once. */
export const SHORT_LIST = 512;
export const LONG_TEXT = 1_000_000;
/** How deep in a value a long list is looked for. */
const DEEPEST_LIST = 8;

let untilLook = PIECES_PER_LOOK;
let turnStartedAt: number | undefined;
let inLine = 0;
let lastInLine = Promise.resolve();

/** Call it for each small piece of work, and await `nextTurn` when it says so. */
export function isTurnOver(pieces = 1): boolean {
  untilLook -= pieces;
  if (untilLook > 0) return false;
  untilLook = PIECES_PER_LOOK;
  if (turnStartedAt === undefined) setImmediate(endTurn);
  turnStartedAt ??= performance.now();
  return performance.now() - turnStartedAt > TURN_MS;
}

/** Those that wait go on one at a time, so that a round of the loop is as short with many of them as with one. */
export function nextTurn(): Promise<void> {
  inLine++;
  lastInLine = lastInLine.then(letOthersRun);
  return lastInLine;
}

/** So much long work is half done that more of it would only take memory. */
export const isLineLong = (): boolean => inLine >= LONG_LINE;

/** For work that cannot stop part-way. What came in meanwhile needs several rounds to be answered, so a rest follows. */
export function inOwnTurn<T>(work: () => T): Promise<T> {
  let startedAt = 0;
  const done = nextTurn().then(() => {
    startedAt = performance.now();
    return work();
  });
  const rest = async (): Promise<void> => {
    const ms = performance.now() - startedAt;
    if (ms > 2 * TURN_MS) await new Promise((resolve) => setTimeout(resolve, Math.min(ms / 4, 2 * TURN_MS)));
  };
  lastInLine = done.then(rest, rest);
  return lastInLine.then(() => done);
}

/** Waits while other work keeps coming, for up to a turn. Node takes only one new connection in each round of its loop. */
async function letOthersRun(): Promise<void> {
  const askedAt = performance.now();
  for (let before = askedAt, isOver = false; !isOver; ) {
    await new Promise((resolve) => setImmediate(resolve));
    const now = performance.now();
    isOver = now - before < EMPTY_ROUND_MS || now - askedAt > TURN_MS;
    before = now;
  }
  inLine--;
  endTurn();
}

function endTurn(): void {
  turnStartedAt = undefined;
}

export async function eachInTurns<T>(list: Iterable<T>, work: (each: T, index: number) => unknown): Promise<void> {
  let index = 0;
  for (const each of list) {
    work(each, index++);
    if (isTurnOver()) await nextTurn();
  }
}

/** Gives no promise for a short list. */
export function mapInTurns<T, Made>(
  list: readonly T[],
  make: (each: T, index: number) => Made,
): Made[] | Promise<Made[]> {
  if (list.length <= SHORT_LIST) return list.map(make);
  const made: Made[] = [];
  return eachInTurns(list, (each, index) => made.push(make(each, index))).then(() => made);
}

/** Those that compare equal keep their order. */
export async function sortInTurns<T>(list: readonly T[], compare: (a: T, b: T) => number): Promise<T[]> {
  if (list.length <= SHORT_LIST) return list.toSorted(compare);
  const left = await sortInTurns(list.slice(0, list.length >> 1), compare);
  const right = await sortInTurns(list.slice(list.length >> 1), compare);
  let [l, r] = [0, 0];
  const isLeftNext = (): boolean =>
    r === right.length || (l < left.length && !(compare(left[l] as T, right[r] as T) > 0));
  return mapInTurns(list, () => (isLeftNext() ? left[l++] : right[r++]) as T);
}

/** The same text as `JSON.stringify` gives. Gives no promise for a value that holds no long list. */
export function jsonInTurns(value: unknown): string | Promise<string> {
  if (!holdsLongList(value, DEEPEST_LIST)) return JSON.stringify(value);
  const pieces: string[] = [];
  return writeJson(value, DEEPEST_LIST, pieces).then(() => inOwnTurn(() => pieces.join('')));
}

export async function parseInTurn(text: string): Promise<Json> {
  return text.length < LONG_TEXT ? JSON.parse(text) : inOwnTurn(() => JSON.parse(text));
}

function holdsLongList(value: unknown, depth: number): boolean {
  if (depth === 0) return false;
  if (Array.isArray(value)) return value.length > SHORT_LIST || value.some((each) => holdsLongList(each, depth - 1));
  if (isObject(value)) for (const name in value) if (holdsLongList(value[name], depth - 1)) return true;
  return false;
}

async function writeJson(value: unknown, depth: number, pieces: string[]): Promise<void> {
  if (!holdsLongList(value, depth)) pieces.push(JSON.stringify(value) ?? 'null');
  else if (Array.isArray(value)) {
    const stride = value.length > SHORT_LIST ? SHORT_LIST : 1;
    for (let at = 0; at < value.length; at += stride) {
      pieces.push(at === 0 ? '[' : ',');
      if (stride === 1) await writeJson(value[at], depth - 1, pieces);
      else pieces.push(JSON.stringify(value.slice(at, at + stride)).slice(1, -1));
      if (isTurnOver(stride)) await nextTurn();
    }
    pieces.push(']');
  } else {
    const fields = Object.entries(value as object).filter(([, field]) => field !== undefined);
    for (const [at, [name, field]] of fields.entries()) {
      pieces.push(`${at === 0 ? '{' : ','}${JSON.stringify(name)}:`);
      await writeJson(field, depth - 1, pieces);
    }
    pieces.push('}');
  }
}
