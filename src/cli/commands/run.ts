import type { Command } from 'commander';
import { localUser } from '../../access/caller.ts';
import type { Report } from '../../engine/ending.ts';
import { isObject, type Json } from '../../workflow/json.ts';
import { changeLocally } from '../api.ts';
import { following } from '../following.ts';
import { hasInstallation, withInstallation } from '../installation.ts';
import { jsonArgument, workflowsOption } from '../options.ts';
import { complain, printJson } from '../output.ts';

interface RunOptions {
  event: Json;
  trigger?: string;
  workflows?: string;
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('run a workflow file once, with real actions, and print the items of its result')
    .argument('<file>')
    .option('--event <json>', 'the event; for a webhook, its body', jsonArgument, {})
    .option('--trigger <name>', 'the trigger to start from')
    .addOption(workflowsOption('a folder whose workflows it may call, and whose step types it may use'))
    .action(run);
}

async function run(file: string, { event, trigger, workflows }: RunOptions, command: Command): Promise<void> {
  if (!isObject(event)) command.error('error: --event must be a JSON object');
  const [{ readTrial }, { runOnce }, { resultOf }] = await Promise.all([
    import('../read-trial.ts'),
    import('../../operations/run-once.ts'),
    import('../../engine/ending.ts'),
  ]);
  if (hasInstallation(command)) await withInstallation(command, ({ connectors }) => connectors.loadAll());
  const trial = await readTrial(file, workflows);
  if (!trial) return;

  const request = { ...trial, event, trigger, by: localUser(), ...following() };
  const { id, status, last, failure } = await changeLocally<Report>(
    command,
    { action: 'execution.run', about: (report) => ({ subject: report?.id, details: { file } }) },
    (installation) => {
      for (const [id, code] of trial.codebase) installation.codebase.set(id, code);
      return runOnce(installation, request);
    },
  );
  if (last) printJson(resultOf(last).map(({ json }) => json));
  if (status !== 'succeeded')
    complain(
      failure ?? { message: 'it has not ended; a server on this folder takes it up' },
      `execution ${id} is ${status}`,
    );
}
