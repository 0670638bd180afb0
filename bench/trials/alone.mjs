// What the trials that pass or fail share. They take long or load the machine hard, so each is a command of its own.
import { Option } from 'commander';
import { afresh } from '../measure.mjs';
import { installFromConda } from '../peers.mjs';
import { steadyPort } from '../processes.mjs';
import { installPostgres, startPostgres } from '../servers.mjs';
import { Stage } from './stage.mjs';

/** Reads the command line and runs the trial, which gives a list of what it found wrong. */
export async function runAlone(command, trial) {
  const options = command
    .addOption(new Option('--database <kind>').choices(['sqlite', 'postgres']).default('sqlite'))
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
  installFromConda('node24', 'nodejs=24', 'node');
  if (options.database === 'postgres') installPostgres();

  const faults = await afresh(async (processes) => {
    const stage = new Stage(processes);
    stage.steadyPort = await steadyPort();
    const postgres = options.database === 'postgres' ? await startPostgres(processes) : undefined;
    if (postgres) stage.settings = ['--database', postgres];
    return trial(stage, { ...options, postgres });
  });
  console.log(faults.length > 0 ? ['\nFailed:', ...faults].join('\n- ') : '\nPassed.');
  process.exit(faults.length > 0 ? 1 : 0);
}

/** One fault for a list of cases, or none if it is empty. */
export function faultOf(what, cases) {
  return cases.length > 0 ? [`${cases.length} ${what}: ${cases.slice(0, 5).join(', ')}`] : [];
}

export function printRow(cells) {
  const text = (cell) => (typeof cell === 'number' ? cell.toLocaleString('en', { maximumFractionDigits: 1 }) : cell);
  console.log(`| ${cells.map(text).join(' | ')} |`);
}

export function printHead(names) {
  console.log();
  printRow(names);
  printRow(names.map(() => '--:'));
}
