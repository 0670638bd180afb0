import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { getHeapStatistics } from 'node:v8';
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { type Failure, MasarError, messageOf } from '../../workflow/error.ts';
import { fitLimitsTo, limits } from '../../workflow/limits.ts';
import type { Library } from '../protocol.ts';
import { answerWith } from '../thrown.ts';
import { Allowance, inMegabytes } from './allowance.ts';
import { callBridge } from './bridges/index.ts';
import { type Host, type Image, Machine } from './machine.ts';
import { type FromThread, type Outcome, signal, type ThreadData, type ToThread, type Turn } from './turn.ts';

const { signals, answers, libraries: expected } = workerData as ThreadData;
const libraries: readonly Library[] = ['luxon', 'jmespath', 'node', 'sql', 'feel'];
const keptMemoryBytes = 128 * 1024 * 1024;
const longestQuestion = 64 * 1024;

fitLimitsTo(getHeapStatistics().heap_size_limit);

let serve: Host = (name, text) => (name === 'bridge' ? JSON.stringify(answerWith(() => callBridge(text))) : '');
const serveBridges = serve;
const machine = await Machine.start((name, text, bytes) => serve(name, text, bytes));
load('main');
const images = new Map([['', machine.save()]]);
expected.forEach(imageWith);

function load(library: Library | 'main'): void {
  const file = createRequire(import.meta.url).resolve(`#dist/expression/guest/${library}.guest.js`);
  machine.evaluate(readFileSync(file, 'utf8'));
}

/** The image of a context that has loaded these libraries and run nothing else. */
function imageWith(wanted: Library[]): Image {
  const key = wanted.join();
  const known = images.get(key);
  if (known) return known;
  serve = serveBridges;
  machine.restore(imageWith([]));
  wanted.forEach(load);
  const image = machine.save();
  images.set(key, image);
  return image;
}

/** Blocks this thread until the server answers. */
function askServer(number: number, question: string): string {
  if (question.length > longestQuestion) throw new MasarError('result-too-large', 'a name or template is too long');
  Atomics.store(signals, signal.answered, 0);
  parentPort?.postMessage({ number, question } satisfies FromThread);
  Atomics.wait(signals, signal.answered, 0);
  return receiveMessageOnPort(answers)?.message;
}

function hostFor(number: number, turn: Turn, outcome: Outcome): Host {
  const allowance = new Allowance();
  return (name, text, bytes) => {
    switch (name) {
      case 'message':
        return turn.message;
      case 'ask':
        if (outcome.asked.length < 32) outcome.asked.push(text);
        return turn.given.get(text) ?? askServer(number, text);
      case 'toBytes':
        return Buffer.from(...(JSON.parse(text) as [string, BufferEncoding]));
      case 'toText':
        return JSON.stringify(Buffer.from(bytes().buffer).toString(text as BufferEncoding));
      case 'load':
        for (const library of libraries.filter((each) => each === text)) {
          load(library);
          outcome.loaded.push(library);
        }
        return '';
      case 'info':
      case 'warn':
      case 'error':
        if (outcome.logs.length <= limits.logLinesPerExecution)
          outcome.logs.push([name, text.slice(0, limits.logLineLength)]);
        return '';
      case 'call':
        outcome.calls.push(allowance.take(text));
        return '';
      case 'finish':
        outcome.result = allowance.take(text);
        return '';
      default:
        return serveBridges(name, text, bytes);
    }
  };
}

function run(number: number, turn: Turn): Outcome {
  const outcome: Outcome = { calls: [], logs: [], asked: [], loaded: [], elapsedMs: 0, spent: false };
  const started = performance.now();
  try {
    const { from } = turn;
    if (from !== 'here') machine.restore('image' in from ? from.image : imageWith(from.libraries));
    serve = hostFor(number, turn, outcome);
    let going = machine.evaluate('__main.receive()');
    while (going === 'true') {
      machine.runJobs();
      going = outcome.result === undefined ? machine.evaluate('__main.advance()') : 'false';
    }
    if (outcome.result === undefined && !turn.stay) outcome.image = machine.save();
  } catch (error) {
    // The error may have cut QuickJS off in the middle of a call, which no image undoes.
    outcome.failure =
      error instanceof MasarError ? error.failure : { code: 'sandbox-failed', message: messageOf(error) };
  }
  if (machine.exhausted) outcome.failure = outOfMemory;
  outcome.spent = outcome.failure !== undefined || machine.memoryBytes > keptMemoryBytes;
  outcome.elapsedMs = performance.now() - started;
  return outcome;
}

const outOfMemory: Failure = {
  code: 'memory-limit',
  message: `needed more than ${inMegabytes(limits.sandboxMemoryBytes)} of memory`,
};

let spent = false;

parentPort?.on('message', ({ number, turn }: ToThread) => {
  if (spent && turn.from !== 'here') return;
  if (Atomics.compareExchange(signals, signal.claimed, number - 1, number) !== number - 1) return;
  const outcome = run(number, turn);
  spent = outcome.spent;
  parentPort?.postMessage({ number, outcome } satisfies FromThread, outcome.image && [outcome.image.heap.buffer]);
});
