import type { Command } from 'commander';
import type { Api, InputOf } from '../../api/v1/client.ts';
import { call, list, withApi } from '../api.ts';
import { type ListOptions, nameList, withListOptions } from '../options.ts';
import { complain, print, printList } from '../output.ts';

type Settings = Omit<InputOf<'PUT /channels/:name'>, 'name'>;

export function addChannelCommands(program: Command): void {
  const group = program.command('channels').description('how alerts and the notices of tasks reach people');
  withListOptions(group.command('list', { isDefault: true }))
    .description('list the channels, and whether each works')
    .action(async (options: ListOptions, command: Command) =>
      printList(await list(command, 'GET /channels', {}), options, {
        NAME: ({ name }) => name,
        KIND: ({ kind }) => kind,
        TO: ({ to, endpoint }) => to ?? endpoint ?? 'each person',
        FOR: (channel) => (channel.kind === 'heartbeat' ? '' : channel.for.join(', ') || 'everyone'),
        WAITING: ({ waiting }) => String(waiting),
        STATUS: ({ status, troubles }) =>
          [status, ...troubles.map(({ address, message }) => `${address} ${message}`.trim())].join('; '),
      }),
    );

  group
    .command('set <name>')
    .alias('add')
    .description('add a channel or replace its settings, and send a test through it')
    .requiredOption('--kind <kind>', 'mail, slack, telegram, webhook or heartbeat')
    .option(
      '--credential <name>',
      "for mail an smtp one, for Slack and Telegram the bot's, for a webhook a signing-secret",
    )
    .option('--endpoint <url>', "the URL of a webhook, of Slack's incoming webhook, or of a heartbeat")
    .option(
      '--to <place>',
      "the conversation in Slack, the chat in Telegram, or one mailbox in place of each person's own",
    )
    .option('--from <address>', 'the sender of mail')
    .option('--every <duration>', 'how often a heartbeat is sent (default: 1m)')
    .option('--for <people>', 'addresses, group:NAME or role:NAME, with commas between (default: everyone)', nameList)
    .option('--no-test', 'send no test')
    .action((name: string, { test: tests, ...settings }: Settings & { test: boolean }, command: Command) =>
      withApi(command, async (api) => {
        await api('PUT /channels/:name', { name, ...settings });
        print(`Set channel ${name}`);
        if (tests) await test(api, name);
      }),
    );

  group
    .command('test <name>')
    .description('send a message through it now; if that arrives, it counts as working')
    .option('--to <address>', 'for mail (default: you, or else the sender)')
    .action((name: string, { to }: { to?: string }, command: Command) =>
      withApi(command, (api) => test(api, name, to)),
    );

  group
    .command('remove <name>')
    .description('remove a channel, with the notices that wait for it')
    .action(async (name: string, _options: unknown, command: Command) => {
      await call(command, 'DELETE /channels/:name', { name });
      print(`Removed channel ${name}`);
    });
}

async function test(api: Api, name: string, to?: string): Promise<void> {
  const { error } = await api('POST /channels/:name/test', { name, to });
  if (error) complain({ message: `the test did not arrive: ${error}` }, `channel ${name}`);
  else print('The test was delivered');
}
