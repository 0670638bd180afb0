import { type Command, Option } from 'commander';
import { withApi } from '../api.ts';
import type { CheckOptions } from '../check-files.ts';
import { tellIfUnserved } from '../installation.ts';
import { withListOptions, workflowsOption } from '../options.ts';

export function addFileCommands(program: Command): void {
  program
    .command('import')
    .aliases(['import:workflow', 'import:credentials'])
    .description(
      "store workflows from Masar or n8n files, n8n's credentials, and OpenAPI files as connectors; a known id gets a new version",
    )
    .argument('[paths...]', 'files and folders')
    .option('--publish', 'publish them too')
    .option('--name <name>', 'of the connector that an OpenAPI file becomes')
    .option('--input <path>', 'a file or folder, as n8n spells it')
    .addOption(new Option('--separate').hideHelp())
    .action(
      async (given: string[], options: { publish?: boolean; input?: string; name?: string }, command: Command) => {
        const paths = options.input ? [...given, options.input] : given;
        if (paths.length === 0) command.error('error: name a file or a folder');
        const { importFiles } = await import('../import-files.ts');
        await withApi(command, (api) => importFiles(api, paths, options.publish === true, options.name));
        if (options.publish) await tellIfUnserved(command);
      },
    );

  withListOptions(program.command('check'))
    .description('say whether workflow files can run, and what to look at; stores nothing')
    .argument('<paths...>', 'files and folders')
    .addOption(workflowsOption('a folder whose step types the files may use'))
    .option('--strict', "exit with 1 for the review's advice too")
    .action(async (paths: string[], options: CheckOptions, command: Command) => {
      const { checkFiles } = await import('../check-files.ts');
      await checkFiles(paths, options, command);
    });
}
