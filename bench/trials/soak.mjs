import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { kill, residentMegabytes } from '../processes.mjs';
import { faultOf, printHead, printRow, runAlone } from './alone.mjs';
import { Operator } from './operator.mjs';
import { Chance } from './soak/chance.mjs';
import { Destination } from './soak/destination.mjs';
import { publishFlows } from './soak/flows.mjs';
import { Senders } from './soak/senders.mjs';
import { sizesOf } from './soak/sizes.mjs';
import { judge } from './soak/verdict.mjs';

const RETENTION = '20s';
const SAMPLES = 20;
/** In this stretch of the run the server is left alive, since a restart would hide a leak. */
const SPARED = { from: 0.55, to: 0.9 };
const OPERATOR_EVERY_MS = 10_000;

const command = new Command('node bench/trials/soak.mjs')
  .description('Mixed load while the server is killed and its destination flaps. Nothing may be lost or doubled.')
  .option('--minutes <n>', 'how long the load lasts', Number, 20)
  .option('--rate <n>', 'events a second', Number, 60)
  .option('--seed <n>', 'decides the events, the kills and the faults', Number, 1);

await runAlone(command, async (stage, { minutes, rate, seed, postgres }) => {
  const destination = new Destination();
  await destination.open();
  await publishFlows(stage, destination.url, RETENTION);
  const operator = new Operator(stage.steadyPort, await stage.token());
  await stage.cli('channels', 'add', 'ops', '--kind', 'slack', '--endpoint', `${destination.url}/alerts`, '--no-test');
  await stage.start();

  const senders = new Senders(stage.port);
  const [began, spanMs] = [Date.now(), minutes * 60_000];
  const until = began + spanMs;
  const deaths = [];
  let kills = 0;

  async function killAtRandom(chance) {
    for (let at = began; ; ) {
      // Some come while the server is still recovering from the last.
      at += chance.happens(0.25) ? chance.between(500, 3000) : chance.between(3000, Math.min(40_000, spanMs / 4));
      if (at > until) return;
      if (at > began + SPARED.from * spanMs && at < began + SPARED.to * spanMs) continue;
      // On a busy machine a start can outlast the gap.
      if (at < Date.now()) continue;
      await sleep(at - Date.now());
      if (stage.server.child.exitCode !== null || stage.server.child.signalCode) deaths.push(stage.server.log());
      await kill(stage.server);
      kills++;
      await stage.start();
    }
  }

  // The last dead letters are left for the verdict to find.
  async function operate() {
    while (Date.now() + 3 * OPERATOR_EVERY_MS < until) {
      await sleep(OPERATOR_EVERY_MS);
      await operator
        .clearDeadLetters((path) => destination.applied.has(path))
        .catch((error) => {
          // A kill cuts the round short.
          if (!error.cause) throw error;
        });
    }
  }

  async function watch() {
    printHead(['Minute', 'Events', 'Kills', 'Memory, MB', 'Database', 'Of it event ids', 'WAL', 'Files']);
    const samples = [];
    for (let sample = 1; sample <= SAMPLES; sample++) {
      await sleep(Math.max(0, began + (spanMs * sample) / SAMPLES - Date.now()));
      const memory = await residentMegabytes(stage.server);
      const { database, log, files, tables } = await sizesOf(stage.processes, postgres);
      const minute = (minutes * sample) / SAMPLES;
      printRow([minute, senders.accepted.size, kills, memory, database, tables.deliveries, log, files]);
      samples.push(tables);
    }
    printGrowth(samples[SAMPLES / 2 - 1], samples.at(-1));
  }

  await Promise.all([
    senders.run(new Chance(seed, 'events'), { rate, until }),
    destination.flap(new Chance(seed, 'faults'), until),
    killAtRandom(new Chance(seed, 'kills')),
    operate(),
    watch(),
  ]);
  await stage.cli('unpublish', 'ticks');
  console.log();
  const faults = await judge({ senders, destination, operator, folder: stage.processes.folder });
  console.log(
    `${senders.accepted.size} events accepted, ${senders.secondDeliveries} of them twice; ${destination.applied.size} effects;`,
    `${kills} kills; ${destination.spells} spells of faults; ${operator.settled} doubts settled;`,
    `${operator.replayed} failures replayed; ${destination.alerts} alerts.`,
  );
  return [...faults, ...faultOf('deaths that were no kill', deaths)];
});

function printGrowth(halfway, atEnd) {
  printHead(['Table', 'Halfway, KB', 'At the end']);
  for (const [name, size] of Object.entries(atEnd))
    if (size > 0.1 || size !== halfway[name]) printRow([name, halfway[name] * 1024, size * 1024]);
}
