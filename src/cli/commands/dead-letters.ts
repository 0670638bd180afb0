import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Api, InputOf, OutputOf } from '../../api/v1/client.ts';
import { call, list, withApi } from '../api.ts';
import { type ListOptions, wholeNumber, withListOptions } from '../options.ts';
import { print, printJson, printList, tell } from '../output.ts';
import { shortTime } from './monitoring.ts';

type Replay = OutputOf<'GET /replays/:id'>;

interface ReplayOptions extends ListOptions {
  workflow?: string;
  cause?: string;
  all?: boolean;
  newest?: boolean;
  rate?: number;
  wait?: boolean;
}

/** A server that is running takes a replay up well within this time. */
const PATIENCE_MS = 4000;

export function addDeadLetterCommands(program: Command): void {
  const group = program
    .command('dead-letters')
    .description('the failures and doubts that nobody has dealt with, in groups');
  withListOptions(group.command('list', { isDefault: true }))
    .description('list them by workflow, step and cause')
    .option('--workflow <id>', 'those of this workflow')
    .action(async (options: ListOptions & { workflow?: string }, command: Command) =>
      printList(await list(command, 'GET /dead-letters', { workflowId: options.workflow }), options, {
        CAUSE: ({ cause }) => cause,
        WORKFLOW: ({ workflowId }) => workflowId,
        COUNT: ({ count }) => String(count),
        FIRST: ({ firstAt }) => shortTime(firstAt),
        LAST: ({ lastAt }) => shortTime(lastAt),
        STEP: ({ step = '' }) => step,
        ERROR: ({ message, code = '' }) => message ?? code,
      }),
    );

  group
    .command('replay')
    .description('replay the failed ones at a gentle pace; the server goes on with it when this command ends')
    .option('--workflow <id>', 'those of this workflow')
    .option('--cause <id>', 'those of this group')
    .option('--all', 'those of every workflow')
    .option('--limit <count>', 'only the oldest so many', wholeNumber)
    .option('--newest', 'on the newest version of the workflow')
    .option('--rate <number>', 'executions a second (default: 5, rising to 50 as they succeed)', Number)
    .option('--no-wait', 'do not follow its progress')
    .option('--json', 'print a JSON array')
    .action((options: ReplayOptions, command: Command) => {
      const { workflow: workflowId, cause, all, limit: most, newest, rate } = options;
      if (!workflowId && !cause && !all) command.error('error: choose them with --workflow, --cause or --all');
      return withApi(command, (api) => replayGently(api, { workflowId, cause, most, newest, rate }, options));
    });

  group
    .command('review <workflow>')
    .description('record that you have gone through its dead letters, which starts the next interval')
    .action(async (id: string, _options: unknown, command: Command) => {
      await call(command, 'POST /workflows/:id/dead-letters/review', { id });
      print(`Recorded the review of ${id}`);
    });

  const replays = program.command('replays').description('the bulk replays of the last 30 days');
  withListOptions(replays.command('list', { isDefault: true }))
    .description('show how far each has come')
    .action(async (options: ListOptions, command: Command) =>
      printList(await list(command, 'GET /replays', {}), options, {
        ID: ({ id }) => id,
        STARTED: ({ startedAt }) => shortTime(startedAt),
        BY: ({ by }) => by,
        STATUS: ({ status }) => status,
        PROGRESS: progressOf,
      }),
    );
  replays
    .command('stop <id>')
    .description('stop one; those that it has not begun stay dead letters')
    .action(async (id: string, _options: unknown, command: Command) =>
      print(progressOf(await call(command, 'POST /replays/:id/stop', { id }))),
    );
}

export async function replayGently(
  api: Api,
  choice: InputOf<'POST /replays'>,
  { wait = true, json }: Pick<ReplayOptions, 'wait' | 'json'>,
): Promise<void> {
  let replay = await api('POST /replays', choice);
  const { id, total } = replay;
  tell(
    `Replay ${id} takes ${total} dead letter(s), and goes on without this command. To stop it: masar replays stop ${id}`,
  );
  for (const giveUpAt = Date.now() + PATIENCE_MS; wait && replay.status === 'running'; ) {
    await sleep(500);
    const before = replay.left;
    replay = await api('GET /replays/:id', { id });
    if (replay.left !== before && replay.status === 'running') tell(progressOf(replay));
    if (replay.begun || Date.now() < giveUpAt) continue;
    tell('It has not begun: it waits for a server, or for an earlier replay. `masar replays` shows its progress.');
    break;
  }
  if (json) printJson([replay]);
  else print(progressOf(replay));
  if (replay.failed > 0 && !choice.newest) tell('If you mended the workflow itself, give --newest.');
  if (replay.failed > 0 || replay.status === 'stopped') process.exitCode = 1;
}

function progressOf({ total, left, succeeded, failed, waiting, skipped, note }: Replay): string {
  const counts = Object.entries({ succeeded, 'failed again': failed, waiting, skipped }).filter(
    ([, count]) => count > 0,
  );
  return [
    `${total - left} of ${total}`,
    ...counts.map(([how, count]) => `${count} ${how}`),
    ...(note ? [note] : []),
  ].join('; ');
}
