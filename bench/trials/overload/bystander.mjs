// Runs as a thread of its own, so that the time which the crowd takes to send is not counted against the server.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { Crowd } from './crowd.mjs';

const [health, other] = [0, 1].map(() => new Crowd(workerData.port, { keepAlive: false }));
const calls = [];
let watching = true;
parentPort.once('message', () => {
  watching = false;
});
while (watching) {
  calls.push(health.call('/healthz', { method: 'GET' }), other.call('/webhook/other'));
  await sleep(100);
}
await Promise.all(calls);
parentPort.postMessage({ health: health.answers, other: other.answers });
