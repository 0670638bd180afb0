import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import type { Api, OutputOf } from '../../api/v1/client.ts';
import { toYaml } from '../../workflow/yaml.ts';
import { list, withApi } from '../api.ts';
import { tellIfUnserved } from '../installation.ts';
import { type ListOptions, withListOptions } from '../options.ts';
import { print, printList } from '../output.ts';
import { tellOfSetup } from '../setup.ts';

interface Choice {
  id?: string;
  all?: boolean;
}

interface ExportOptions extends Choice {
  json?: boolean;
  output?: string;
  separate?: boolean;
  backup?: boolean;
}

export function addWorkflowCommands(program: Command): void {
  const onWorkflows = (name: string, description: string): Command =>
    program
      .command(name)
      .alias(`${name}:workflow`)
      .description(description)
      .argument('[ids...]')
      .option('--id <id>', 'the workflow, as n8n spells it');

  onWorkflows('publish', 'start serving the newest version of a workflow')
    .option('--versionId <version>', 'an earlier version instead, such as orders@3')
    .action(async (ids: string[], options: Choice & { versionId?: string }, command: Command) => {
      await forEachChosen(ids, options, command, (api, id) => publish(api, id, options.versionId));
      await tellIfUnserved(command);
    });

  onWorkflows('unpublish', 'stop its triggers; executions under way go on')
    .option('--all', 'every workflow')
    .action((ids: string[], options: Choice, command: Command) => forEachChosen(ids, options, command, unpublish));

  onWorkflows('roll-back', 'serve the version that was published before this one').action(
    (ids: string[], options: Choice, command: Command) =>
      forEachChosen(ids, options, command, async (api, id) =>
        printPublished(await api('POST /workflows/:id/roll-back', { id })),
      ),
  );

  onWorkflows('delete', 'delete a workflow that is not published; its record stays').action(
    (ids: string[], options: Choice, command: Command) =>
      forEachChosen(ids, options, command, async (api, id) => {
        await api('DELETE /workflows/:id', { id });
        print(`Deleted ${id}`);
      }),
  );

  program
    .command('update:workflow', { hidden: true })
    .option('--id <id>')
    .option('--all')
    .addOption(new Option('--active <state>').choices(['true', 'false']).makeOptionMandatory())
    .action((options: Choice & { active: string }, command: Command) =>
      forEachChosen([], options, command, options.active === 'true' ? publish : unpublish),
    );

  onWorkflows('export', 'print the newest version of a workflow as YAML')
    .option('--all', 'every workflow')
    .option('--json', 'as JSON')
    .option('--output <path>', 'write to this file')
    .option('--separate', 'write a file for each into the --output folder')
    .addOption(new Option('--backup').implies({ all: true, separate: true }).hideHelp())
    .addOption(new Option('--pretty').hideHelp())
    .action(exportWorkflows);

  withListOptions(program.command('workflows'))
    .alias('list:workflow')
    .description('list the stored workflows')
    .action(async (options: ListOptions, command: Command) =>
      printList(await list(command, 'GET /workflows', {}), options, {
        ID: ({ id }) => id,
        NAME: ({ name }) => name,
        NEWEST: ({ latestVersion }) => latestVersion,
        PUBLISHED: ({ publishedVersion }) => publishedVersion ?? 'no',
        MONITORED: ({ publishedVersion, monitored }) => (monitored ? 'yes' : publishedVersion ? 'unmonitored' : ''),
        TRIGGERS: ({ triggers: [worst] }) =>
          worst?.trouble ? `${worst.status}: ${worst.trouble}` : (worst?.status ?? ''),
      }),
    );
}

async function forEachChosen(
  ids: string[],
  { id, all }: Choice,
  command: Command,
  work: (api: Api, id: string) => Promise<void>,
): Promise<void> {
  const named = id === undefined ? ids : [...ids, id];
  if (named.length === 0 && !all) command.error('error: name a workflow by its id');
  await withApi(command, async (api) => {
    for (const each of all ? (await api('GET /workflow-names', {})).workflows.map((row) => row.id) : named)
      await work(api, each);
  });
}

async function publish(api: Api, id: string, version?: string): Promise<void> {
  printPublished(await api('POST /workflows/:id/publish', { id, version }));
}

function printPublished({ version, setup }: OutputOf<'POST /workflows/:id/publish'>): void {
  print(`Published ${version}`);
  setup.forEach(tellOfSetup);
}

async function unpublish(api: Api, id: string): Promise<void> {
  await api('POST /workflows/:id/unpublish', { id });
  print(`Unpublished ${id}`);
}

async function exportWorkflows(ids: string[], options: ExportOptions, command: Command): Promise<void> {
  const { output, separate } = options;
  if (separate && !output) command.error('error: --separate needs --output');
  // Scripts written for n8n expect JSON, and a list even for one workflow.
  const n8nSpelling = command.parent?.args[0] === 'export:workflow';
  const json = options.json || n8nSpelling || output?.endsWith('.json');
  const render = async (value: unknown): Promise<string> =>
    json ? `${JSON.stringify(value, null, 2)}\n` : toYaml(value);

  const workflows = new Map<string, unknown>();
  await forEachChosen(ids, options, command, async (api, id) => {
    workflows.set(id, (await api('GET /workflows/:id/versions/:version', { id, version: 'latest' })).workflow);
  });
  if (separate && output) {
    mkdirSync(output, { recursive: true });
    for (const [id, workflow] of workflows)
      writeFileSync(join(output, `${id}.${json ? 'json' : 'yaml'}`), await render(workflow));
    return;
  }
  const all = [...workflows.values()];
  const text = await render(all.length === 1 && !options.all && !n8nSpelling ? all[0] : all);
  if (output) writeFileSync(output, text);
  else process.stdout.write(text);
}
