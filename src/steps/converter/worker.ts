import { Worker } from 'node:worker_threads';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { fitLimitsTo } from '../../workflow/limits.ts';
import { excessInData } from '../../workflow/size.ts';
import type { Answer, Order } from './converter.ts';
import { jobs } from './jobs.ts';

const workerData = { memoryBytes: Number(process.argv[2]), server: process.ppid };
new Worker(new URL('watchdog.worker.js', import.meta.url), { workerData }).unref();

// What is handed back must fit into the server's heap.
fitLimitsTo(Number(process.argv[3]));

// A terminal or a service manager signals every process of the server, which then finishes what it has begun.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

process.on('message', async (orders: Order[]) => {
  let answer: Answer;
  try {
    const results: unknown[] = [];
    for (const { job, input } of orders) results.push(await (await jobs[job]())(input as never));
    const excess = excessInData(results);
    if (excess) throw new MasarError('too-large', `the result of the conversion ${excess}`);
    answer = { results };
  } catch (error) {
    answer = { failure: failureOf(error) };
  }
  process.send?.(answer);
});
