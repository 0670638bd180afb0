import { type Command, Option } from 'commander';
import { ROLES, type Role } from '../../access/roles.ts';
import type { OutputOf } from '../../api/v1/client.ts';
import { call, list } from '../api.ts';
import { type ListOptions, nameList, withListOptions } from '../options.ts';
import { print, printJson, printList, printTable, tell } from '../output.ts';

interface PersonOptions {
  name?: string;
  role?: Role;
  groups?: string[];
}

export function addUserCommands(program: Command): void {
  const users = program.command('users').description('people, their roles and their groups');
  const describing = (name: string, role: Option): Command =>
    users
      .command(`${name} <email>`)
      .addOption(role.choices(ROLES))
      .option('--name <name>')
      .option('--groups <names>', 'all the groups that they are in, with commas between', nameList);

  withListOptions(users.command('list'))
    .description('list people')
    .option('--group <name>', 'those in this group')
    .action(async ({ group, ...options }: ListOptions & { group?: string }, command: Command) =>
      printList(await list(command, 'GET /people', { group }), options, {
        EMAIL: ({ email }) => email,
        NAME: ({ name }) => name,
        ROLE: ({ role }) => role,
        GROUPS: ({ groups }) => groups.join(', '),
        STATUS: ({ status }) => status,
      }),
    );

  describing('invite', new Option('--role <role>').default('viewer'))
    .alias('add')
    .description('add a person, and print the link with which they come in')
    .action(async (email: string, options: PersonOptions & { role: Role }, command: Command) =>
      printLink(email, await call(command, 'POST /people', { email, ...options })),
    );

  users
    .command('link <email>')
    .description('print a new link, for a lost invitation or a forgotten password')
    .action(async (email: string, _options: unknown, command: Command) =>
      printLink(email, await call(command, 'POST /people/:email/link', { email })),
    );

  describing('update', new Option('--role <role>'))
    .description('change a person; what is not given stays')
    .option('--force', 'even if a workflow that they published loses a credential')
    .action(async (email: string, options: PersonOptions, command: Command) => {
      await call(command, 'PATCH /people/:email', { email, ...options });
      print(`Updated ${email}`);
    });

  users
    .command('disable <email>')
    .description('shut a person out, and hand what they own to the deputies; no workflow stops')
    .option('--to <email>', 'who gets what has no deputy; default: you, or else the longest-standing admin')
    .option('--dry-run', 'list what they own and who would get it, and change nothing')
    .option('--json', 'print JSON')
    .action(
      async (
        email: string,
        { to, dryRun, json }: { to?: string; dryRun?: boolean; json?: boolean },
        command: Command,
      ) => {
        const holdings = await call(command, dryRun ? 'GET /people/:email/holdings' : 'POST /people/:email/disable', {
          email,
          to,
        });
        if (json) return printJson(holdings);
        print(`${dryRun ? 'Would disable' : 'Disabled'} ${email}`);
        printHoldings(holdings);
      },
    );

  users
    .command('enable <email>')
    .description('let a disabled person in again')
    .action(async (email: string, _options: unknown, command: Command) => {
      await call(command, 'POST /people/:email/enable', { email });
      print(`Enabled ${email}`);
    });
}

function printHoldings({ workflows, deputyOf, credentials, tokens }: OutputOf<'GET /people/:email/holdings'>): void {
  printTable([
    ...workflows.map(({ id, to }) => ['workflow', id, `goes to ${to}, and needs a deputy`]),
    ...deputyOf.map(({ id }) => ['workflow', id, 'needs a new deputy']),
    ...credentials.map(({ id, to, personal }) => [
      'credential',
      id,
      `goes to ${to}${personal ? '; it is a personal login, so replace it' : ''}`,
    ]),
    ...tokens.map(({ name }) => ['token', name, 'ends; a script that uses it needs another']),
  ]);
}

function printLink(email: string, { link, expiresAt }: OutputOf<'POST /people/:email/link'>): void {
  tell(`Give ${email} this link. It works once, until ${expiresAt}.`);
  print(link);
}
