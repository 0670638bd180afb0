import { type Command, Option } from 'commander';
import type { EntryOf, InputOf } from '../../api/v1/client.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { asText } from '../../workflow/json.ts';
import { call, changeLocally, list, withApi } from '../api.ts';
import type { ValueOptions } from '../credential-values.ts';
import { commaList, expiry, type ListOptions, remoteUrl, serverUrl, setting, withListOptions } from '../options.ts';
import { print, printJson, printList, printTable, tell } from '../output.ts';

interface CredentialOptions extends ValueOptions {
  host?: string[];
  account?: 'service' | 'person';
  owner?: string;
  expires?: string;
  rate?: string;
  atOnce?: string;
}

export function addCredentialCommands(program: Command): void {
  const group = program.command('credentials').description('the keys and logins that workflows use');

  withCredentialOptions(group.command('add <name>'))
    .description('store a credential; `masar credentials kinds` lists the fields of each kind')
    .requiredOption('--kind <kind>', 'such as bearer, header, basic or oauth2')
    .option('--id <id>', 'default: the name')
    .action(add);

  withCredentialOptions(group.command('update <credential>'))
    .description('change a credential; what is not given stays')
    .option('--name <name>')
    .option('--add-host <hosts>', 'more hosts, beside those that it has', commaList)
    .option('--unset <fields>', 'take fields away', commaList)
    .option('--force', 'even if a published workflow loses the right to it')
    .action(update);

  group
    .command('share <credential> <who...>')
    .description('let people publish workflows that use it; each is an address, group:NAME or role:NAME')
    .option('--remove', 'take the right away')
    .option('--force', 'even from a published workflow')
    .action(
      async (id: string, who: string[], { remove, force }: { remove?: boolean; force?: boolean }, command: Command) => {
        const { sharedWith } = await call(command, 'PATCH /credentials/:id', {
          id,
          force,
          [remove ? 'unshare' : 'share']: who,
        });
        print(`Shared with ${sharedWith.join(', ') || 'nobody'}`);
      },
    );

  withListOptions(group.command('list'))
    .description('list the credentials')
    .action(async (options: ListOptions, command: Command) =>
      printList(await list(command, 'GET /credentials', {}), options, COLUMNS),
    );

  group
    .command('show <credential>')
    .description('show a credential, without its secrets')
    .option('--json', 'print JSON')
    .action(show);

  group
    .command('remove <credential>')
    .description('remove a credential')
    .option('--force', 'even if a published workflow uses it')
    .action(async (reference: string, { force }: { force?: boolean }, command: Command) => {
      await call(command, 'DELETE /credentials/:id', { id: reference, force });
      print(`Removed ${reference}`);
    });

  group
    .command('connect <credential>')
    .description("have a person grant an OAuth2 credential access, at the service's own page")
    .addOption(
      setting(
        '--public-url <url>',
        "where a browser reaches Masar; default: http://localhost:5678, or with --url the server's own",
      ).argParser(serverUrl),
    )
    .action(async (reference: string, { publicUrl }: { publicUrl?: string }, command: Command) => {
      const { connect } = await import('../connect.ts');
      const isLocal = !remoteUrl(command);
      await withApi(command, (api) =>
        connect(api, reference, publicUrl ?? (isLocal ? 'http://localhost:5678' : undefined)),
      );
    });

  group
    .command('rotate-key')
    .description('change the encryption key; a running server goes on undisturbed')
    .option('--new-key-file <path>', 'holds the new key, as MASAR_NEW_KEY may; default: one is made')
    .action(rotateKey);

  group.command('kinds').description('list the kinds of credential and their fields').action(listKinds);
}

const COLUMNS: Record<string, (credential: EntryOf<'GET /credentials'>) => string> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  KIND: ({ kind }) => kind,
  HOSTS: ({ hosts, awaitsHosts }) => [...hosts, ...(awaitsHosts ? ['(set on publishing)'] : [])].join(', ') || 'none',
  ACCOUNT: ({ account }) => account,
  OWNER: ({ owner }) => owner,
  SHARED: ({ sharedWith }) => sharedWith.join(', '),
  EXPIRES: ({ expiresAt }) => expiresAt?.slice(0, 10) ?? 'never',
  LIMIT: ({ rateLimit }) =>
    [rateLimit?.rate, rateLimit?.atOnce && `${rateLimit.atOnce} at once`].filter(Boolean).join(', ') || 'none',
  STATUS: ({ status }) => status,
};

function withCredentialOptions(command: Command): Command {
  const each = (pair: string, earlier: string[] = []): string[] => [...earlier, pair];
  return command
    .option('--host <hosts>', 'where it may be sent, with commas between', commaList)
    .option('--set <field=value>', 'a value; other users of this machine can see a command line', each)
    .option('--stdin <field>', 'a value from standard input')
    .option('--from-env <field=name>', 'a value copied from an environment variable', each)
    .option('--from-file <field=path>', 'a value copied from a file', each)
    .option('--link-env <field=name>', "a value read from the server's environment at each use", each)
    .option('--link-file <field=path>', 'a value read from a file at each use', each)
    .addOption(new Option('--account <type>', 'whose access it is; default: service').choices(['service', 'person']))
    .option('--owner <who>', 'whose it is, or who answers for it; default: you')
    .option('--rate <rate>', 'the most sends, by all executions together, such as 20/s or 100/15m, or none')
    .option('--at-once <count>', 'the most sends in flight, or none')
    .option('--expires <date>', 'when it stops working, such as 2030-06-30, or never', expiry);
}

async function settingsOf(
  options: CredentialOptions,
  command: Command,
): Promise<Omit<InputOf<'POST /credentials'>, 'name' | 'kind'>> {
  const { host: hosts, account, owner, expires, rate, atOnce } = options;
  if (atOnce !== undefined && !/^(none|\d+)$/.test(atOnce))
    command.error('error: --at-once takes a whole number, or none');
  return {
    hosts,
    account,
    owner,
    expiresAt: expires === 'never' ? null : expires,
    rateLimit: {
      rate: rate === 'none' ? null : rate,
      atOnce: atOnce === 'none' ? null : atOnce === undefined ? undefined : Number(atOnce),
    },
    values: await (await import('../credential-values.ts')).valuesGiven(options, command),
  };
}

async function add(
  name: string,
  options: CredentialOptions & { kind: string; id?: string },
  command: Command,
): Promise<void> {
  const { kind, id } = options;
  const settings = await settingsOf(options, command);
  const added = await call(command, 'POST /credentials', { ...settings, name, kind, id }).catch((error: unknown) => {
    const [, field] = /field (\w+): a value is required$/.exec(messageOf(error)) ?? [];
    if (!field) throw error;
    throw new MasarError(
      'bad-credential',
      `${messageOf(error)}; give it with --stdin ${field} or --set ${field}=VALUE`,
    );
  });
  print(`Added ${added.id}`);
  const { HTTP_KINDS } = await import('../../credentials/kinds/index.ts');
  if (added.hosts.length === 0 && HTTP_KINDS.some((each) => each === kind))
    tell('It has no --host, so it is sent nowhere until it is given one.');
  if (added.status === 'not connected') tell(`Next: masar credentials connect "${added.id}"`);
}

async function update(
  reference: string,
  options: CredentialOptions & { name?: string; addHost?: string[]; force?: boolean },
  command: Command,
): Promise<void> {
  const { name, addHost: addHosts, force } = options;
  const change = { ...(await settingsOf(options, command)), id: reference, name, addHosts, force };
  const { id } = await call(command, 'PATCH /credentials/:id', change);
  print(`Updated ${id}`);
}

async function show(reference: string, { json }: ListOptions, command: Command): Promise<void> {
  const view = await call(command, 'GET /credentials/:id', { id: reference });
  if (json) return printJson(view);
  printTable([
    ...Object.entries(COLUMNS).map(([title, cell]) => [title, cell(view)]),
    ['USED BY', view.usedBy.join(', ')],
    ...Object.entries(view.values).map(([field, value]) => [field, asText(value)]),
  ]);
}

async function rotateKey({ newKeyFile }: { newKeyFile?: string }, command: Command): Promise<void> {
  const { readPointer } = await import('../../credentials/values.ts');
  const given = newKeyFile ? await readPointer({ $file: newKeyFile }) : process.env.MASAR_NEW_KEY?.trim() || undefined;
  const file = await changeLocally(command, { action: 'instance.rotate-key' }, (installation) =>
    installation.rotateKey(given),
  );
  print(file ? `The new key is in ${file}. Back it up.` : 'The key is changed. Give Masar the new one from now on.');
  tell('Backups made before now still need the old key.');
}

async function listKinds(): Promise<void> {
  for (const { kind, summary, fields } of (await import('../../credentials/kinds/index.ts')).kinds) {
    print(`${kind}: ${summary}`);
    printTable(
      Object.entries(fields.shape).map(([name, field]) => {
        const { success, data } = field.safeParse(undefined);
        const need = success ? (data ? `default ${data}` : 'optional') : 'required';
        return ['', name, need, field.description ?? ''];
      }),
    );
  }
}
