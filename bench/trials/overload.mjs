import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Argument, Command } from 'commander';
import { kill, residentMegabytes } from '../processes.mjs';
import { faultOf, printHead, printRow, runAlone } from './alone.mjs';
import { Operator } from './operator.mjs';
import { Crowd } from './overload/crowd.mjs';
import { publishFlows, ROWS_REPLY, SCENES, SLOW_MS } from './overload/scenes.mjs';

const MOST = { megabytes: 1536, answerMs: 5000, recoveryMs: 180_000 };

const command = new Command('node bench/trials/overload.mjs')
  .description('More load than the server can take. It must shed, keep answering others, lose nothing and recover.')
  .addArgument(new Argument('[scenes...]', 'default: all').choices(Object.keys(SCENES)));

/** How often each call's effect was applied. */
const applied = new Map();
let isSlow = false;
const destination = createServer(async (request, response) => {
  if (request.url === '/rows') {
    // All that asked within a stretch are answered together.
    if (isSlow) await sleep(SLOW_MS - (Date.now() % SLOW_MS));
    return response.setHeader('content-type', 'application/json').end(ROWS_REPLY);
  }
  const ref = await text(request).catch(() => '');
  if (isSlow && request.url === '/down') return response.writeHead(503).end();
  applied.set(ref, (applied.get(ref) ?? 0) + 1);
  if (isSlow && request.url === '/slow') await sleep(SLOW_MS);
  response.end();
});

await runAlone(command, async (stage) => {
  await once(destination.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  await publishFlows(stage, `http://127.0.0.1:${destination.address().port}`);
  const operator = new Operator(stage.steadyPort, await stage.token());
  const times = ['503, median ms', '/healthz, median and worst', 'Other workflow'];
  printHead(['Load', 'Seconds', 'Taken', 'Shed', ...times, 'Peak MB', 'Recovered, s']);
  const faults = [];
  for (const name of command.args.length > 0 ? command.args : Object.keys(SCENES)) {
    await stage.start();
    const found = await perform(SCENES[name], stage, operator).catch((error) => [`${error}\n${stage.server.log()}`]);
    faults.push(...found.map((fault) => `${name}: ${fault}`));
    await kill(stage.server);
  }
  return faults;
});

async function perform({ title, play, sheds, takesAll }, stage, operator) {
  const crowd = new Crowd(stage.port);
  const bystander = new Worker(new URL('overload/bystander.mjs', import.meta.url), {
    workerData: { port: stage.port },
  });
  let peak = 0;
  const weighing = setInterval(async () => {
    peak = Math.max(await residentMegabytes(stage.server), peak);
  }, 250);

  isSlow = true;
  const began = Date.now();
  const { answered, faults = [] } = (await play(crowd)) ?? {};
  const ended = Date.now();
  isSlow = false;
  bystander.postMessage('stop');
  const [[{ health, other }]] = await Promise.all([once(bystander, 'message'), answered]);
  crowd.leave();
  const stuck = await operator.awaitRest(MOST.recoveryMs).finally(() => clearInterval(weighing));
  const recoveredMs = Date.now() - ended;
  const after = await new Crowd(stage.port, { keepAlive: false }).call('/webhook/slow-result');

  const taken = crowd.answers.filter(({ status }) => status === 200 || status === 202);
  const shed = crowd.answers.filter(({ status, retryAfter }) => status === 503 && retryAfter);
  const times = [msOf(shed, 0.5), ...[health, other].map((answers) => `${msOf(answers, 0.5)}, ${msOf(answers, 1)}`)];
  printRow([title, (ended - began) / 1000, taken.length, shed.length, ...times, Math.round(peak), recoveredMs / 1000]);

  const refs = (answers, isWrong) => answers.filter(isWrong).map(({ ref, status }) => `${ref} (${status})`);
  const unanswered = crowd.answers.length - taken.length - shed.length;
  return [
    ...faults,
    ...faultOf(
      'not applied exactly once',
      refs(taken, ({ ref }) => applied.get(ref) !== 1),
    ),
    ...faultOf(
      'applied though refused',
      refs(shed, ({ ref }) => applied.has(ref)),
    ),
    ...faultOf(
      'bystanders failed or late',
      refs([...health, ...other], ({ status, ms }) => status !== 200 || ms > MOST.answerMs),
    ),
    ...faultOf('stuck', stuck),
    unanswered > 0 && `${unanswered} calls had neither 2xx nor 503 with Retry-After`,
    sheds && shed.length === 0 && 'nothing was shed',
    takesAll && shed.length > 0 && 'some were shed',
    peak > MOST.megabytes && `memory went over ${MOST.megabytes} MB`,
    after.status !== 200 && `afterwards, a call was answered ${after.status}`,
  ].filter(Boolean);
}

function msOf(answers, share) {
  const sorted = Float64Array.from(answers, ({ ms }) => ms).sort();
  return answers.length > 0 ? Math.round(sorted[Math.floor(share * (sorted.length - 1))]) : '';
}
