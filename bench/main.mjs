import { availableParallelism, cpus } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { afresh, measure } from './measure.mjs';
import { installFromConda, PEERS } from './peers.mjs';
import { report, reportTrial } from './report.mjs';
import { dbos } from './systems/dbos.mjs';
import { masar, masarFunction, masarOnHost } from './systems/masar.mjs';
import { masarFunctionOnPostgres, masarOnPostgres, masarWithWorker } from './systems/masar-postgres.mjs';
import { n8n, n8nInQueueMode } from './systems/n8n.mjs';
import { nodeRed } from './systems/node-red.mjs';
import { script } from './systems/script.mjs';
import { editor } from './trials/editor.mjs';
import { fairness } from './trials/fairness.mjs';
import { growth } from './trials/growth.mjs';
import { record } from './trials/record.mjs';
import { Stage } from './trials/stage.mjs';
import { waiting } from './trials/waiting.mjs';
import { COLUMNS, WAYS, ways } from './trials/ways.mjs';
import { workers } from './trials/workers.mjs';
import { branch } from './workloads/branch.mjs';
import { code } from './workloads/code.mjs';
import { items } from './workloads/items.mjs';
import { order } from './workloads/order.mjs';
import { scale } from './workloads/scale.mjs';
import { plain, signed } from './workloads/signed.mjs';

const SYSTEMS = {
  masar,
  'masar-host': masarOnHost,
  'masar-function': masarFunction,
  n8n,
  'node-red': nodeRed,
  dbos,
  script,
  'masar-postgres': masarOnPostgres,
  'masar-postgres-function': masarFunctionOnPostgres,
  'masar-worker': masarWithWorker,
  'n8n-queue': n8nInQueueMode,
};
const WORKLOADS = { order, branch, plain, signed, code, items, scale };
/** What has no counterpart in the peers. */
const TRIALS = { waiting, record, workers, editor, ways, growth, fairness };

function listOf(known) {
  const names = Object.keys(known);
  const parse = (text) => {
    const chosen = text.split(',');
    if (!chosen.every((name) => names.includes(name))) throw new InvalidArgumentError(`Choose from ${names}.`);
    return chosen;
  };
  return ['separated by commas', parse, names];
}

function duration(text) {
  const seconds = Number(text);
  if (!(seconds > 0 && seconds <= 600)) throw new InvalidArgumentError('Give seconds, above 0 and at most 600.');
  return seconds;
}

function count(text) {
  if (!/^[1-9]$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 9.');
  return Number(text);
}

const command = new Command('npm run bench --')
  .description(`Measures Masar beside its peers, which are installed into ${PEERS} (set by MASAR_BENCH_PEERS).`)
  .option('--systems <names>', ...listOf(SYSTEMS))
  .option('--workloads <names>', ...listOf({ ...WORKLOADS, ...TRIALS }))
  .option('--ways <names>', ...listOf(WAYS))
  .option('--on <names>', ...listOf(COLUMNS))
  .option('--seconds <n>', 'how long each measurement lasts', duration, 15)
  .option('--warmup <n>', 'seconds of the same load before it', duration, 5)
  .option('--rounds <n>', 'how often each system is measured; the median run is shown', count, 1)
  .option('--only <names>', 'the cases of growth and fairness to run, separated by commas', (text) => text.split(','))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
const options = command.parse().opts();
const { systems, workloads, seconds, warmup, rounds } = options;

const trials = systems.includes('masar') ? workloads.filter((name) => name in TRIALS) : [];
const plan = workloads
  .filter((name) => name in WORKLOADS)
  .map((name) => ({ name, ids: WORKLOADS[name].systems.filter((id) => systems.includes(id)) }))
  .filter(({ ids }) => ids.length > 0);
if (plan.length + trials.length === 0) command.error('None of these systems runs any of these workloads.');

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));

try {
  installFromConda('node24', 'nodejs=24', 'node');
  for (const id of new Set(plan.flatMap(({ ids }) => ids))) SYSTEMS[id].install?.();
  for (const name of trials) TRIALS[name].install?.(options);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

const reports = [];
for (const { name, ids } of plan) {
  const workload = WORKLOADS[name];
  const results = ids.map((id) => ({ id, name: SYSTEMS[id].name(), runs: [] }));
  // The systems take turns, so that a machine whose speed drifts treats them alike.
  for (let round = 0; round < rounds; round++) {
    for (const result of results.filter(({ error }) => !error)) {
      const progress = (text) => console.error(`${name}, ${result.name}: ${text}`);
      try {
        result.runs.push(await measure({ system: SYSTEMS[result.id], workload, seconds, warmup, progress }));
        progress(`${result.runs.at(-1).perSecond.toFixed(1)} a second`);
      } catch (error) {
        result.error = error.message;
        progress(`failed: ${error.message}`);
        process.exitCode = 1;
      }
    }
  }
  for (const result of results.filter(({ error }) => !error))
    result.figures = result.runs.toSorted((a, b) => a.perSecond - b.perSecond)[(rounds - 1) >> 1];
  reports.push(report(workload, results));
}

for (const name of trials) {
  const progress = (text) => console.error(`${name}: ${text}`);
  try {
    reports.push(
      reportTrial(
        TRIALS[name],
        await afresh((processes) => TRIALS[name].run(new Stage(processes), progress, seconds, options)),
      ),
    );
  } catch (error) {
    progress(`failed: ${error.message}`);
    process.exitCode = 1;
  }
}

const method = `${availableParallelism()} cores (${cpus()[0].model}); Node 24 unless named; ${seconds} s after a warm-up of ${warmup} s${rounds > 1 ? `, the median of ${rounds} runs` : ''}.`;
console.log(['', ...reports, method].join('\n\n'));
