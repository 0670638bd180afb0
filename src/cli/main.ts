#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, Help } from 'commander';
import { failureOf } from '../workflow/error.ts';
import { addAdviseCommand } from './commands/advise.ts';
import { addAuditCommand } from './commands/audit.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addChannelCommands } from './commands/channels.ts';
import { addConnectorCommands } from './commands/connectors.ts';
import { addCredentialCommands } from './commands/credentials.ts';
import { addDeadLetterCommands } from './commands/dead-letters.ts';
import { addExecutionCommands } from './commands/executions.ts';
import { addFileCommands } from './commands/files.ts';
import { addLabCommands } from './commands/lab.ts';
import { addMessageCommand } from './commands/messages.ts';
import { addMonitoringCommands } from './commands/monitoring.ts';
import { addRegisterCommands } from './commands/register.ts';
import { addRunCommand } from './commands/run.ts';
import { addStartCommand } from './commands/start.ts';
import { addTableCommands } from './commands/tables.ts';
import { addTaskCommands } from './commands/tasks.ts';
import { addTestCommands } from './commands/test.ts';
import { addTokenCommands } from './commands/tokens.ts';
import { addTriggerCommands } from './commands/triggers.ts';
// Commands import what they need when they run, so that `--help` and small commands start fast.
import { addUserCommands } from './commands/users.ts';
import { addVariableCommands } from './commands/variables.ts';
import { addWorkflowCommands } from './commands/workflows.ts';
import { exitIfAsked } from './exit.ts';
import { addGlobalOptions } from './options.ts';
import { complain } from './output.ts';

const require = createRequire(import.meta.url);
const { version, description } = require('#package/package.json');

// Node prints a warning about its own SQLite module, which tells an operator nothing.
const [printWarning] = process.listeners('warning');
process.removeAllListeners('warning').on('warning', (warning) => {
  if (!warning.message.startsWith('SQLite')) printWarning?.(warning);
});
// A reader such as `head` may close the pipe early, and a server must outlive whoever reads its log.
process.stderr.on('error', () => {});
process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
  // Each further write fails too, and it is said once.
  if (code !== 'EPIPE' && !process.exitCode) complain({ message: `the output is cut short: ${message}` });
});

const program = new Command('masar')
  .description(description)
  .version(version)
  .exitOverride()
  .configureHelp({
    showGlobalOptions: true,
    // Aliases, such as n8n's spellings, would crowd the descriptions out.
    subcommandTerm: (command) => Help.prototype.subcommandTerm(command).replace(/\|\S+| \[options\]/g, ''),
  });
program.addHelpText(
  'after',
  () => `\nBegin with \`masar start --example\`. The manual's index is in ${require.resolve('#package/README.md')}`,
);
addGlobalOptions(program);
program.commandsGroup('Build and serve:');
addStartCommand(program);
addFileCommands(program);
addRunCommand(program);
addWorkflowCommands(program);
addTriggerCommands(program);
addAdviseCommand(program);
program.commandsGroup('Try against stand-ins:');
addTestCommands(program);
addLabCommands(program);
program.commandsGroup('What workflows use:');
addCredentialCommands(program);
addVariableCommands(program);
addTableCommands(program);
addConnectorCommands(program);
program.commandsGroup('What has run, and what waits:');
addExecutionCommands(program);
addDeadLetterCommands(program);
addTaskCommands(program);
addMessageCommand(program);
program.commandsGroup('Keep watch:');
addMonitoringCommands(program);
addChannelCommands(program);
addRegisterCommands(program);
program.commandsGroup('Look after the installation:');
addUserCommands(program);
addTokenCommands(program);
addAuditCommand(program);
addBackupCommands(program);
program.commandsGroup('Help:').helpCommand(true);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else complain(failureOf(error));
}
exitIfAsked();
