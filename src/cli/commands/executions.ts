import { type Command, Option } from 'commander';
import { type Api, type EntryOf, listAll, type OutputOf } from '../../api/v1/client.ts';
import { STATUSES, type Status } from '../../engine/store.ts';
import { inBatches } from '../../workflow/collections.ts';
import { describeFailure } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import { call, withApi } from '../api.ts';
import { jsonArgument, type ListOptions, notBlank, withListOptions } from '../options.ts';
import { complain, print, printJson, printList, tell } from '../output.ts';
import { replayGently } from './dead-letters.ts';
import { addUpkeepCommands } from './upkeep.ts';

interface Selection extends ListOptions {
  status?: Status;
  workflow?: string;
  deadLetters?: boolean;
  cause?: string;
  search?: string;
}

interface SettleOptions extends Selection {
  happened?: boolean;
  resend?: boolean;
  reply?: Json;
  always?: boolean;
  action?: string;
}

const LISTED_BY_DEFAULT = 50;
const APPLIED_AT_ONCE = 100;
/** More than this are replayed in the background, at a gentle pace. */
const REPLAYED_AT_ONCE = 25;

export function addExecutionCommands(program: Command): void {
  const executions = program.command('executions').description('the record and the dead letters');
  const selecting = (name: string, description: string): Command =>
    withListOptions(executions.command(name))
      .description(description)
      .argument('[ids...]')
      .addOption(new Option('--status <status>', 'those with this status').choices(STATUSES))
      .option('--workflow <id>', 'those of this workflow', notBlank)
      .option('--dead-letters', 'the failures and doubts that nobody has dealt with')
      .option('--cause <id>', 'the dead letters of this group', notBlank)
      .option('--search <value>', 'those with this value in their event, or as a label', notBlank);

  selecting(
    'list',
    `list executions, the newest first; a table shows ${LISTED_BY_DEFAULT} unless --limit says otherwise`,
  ).action(list);
  selecting('show', 'show the data of each step, and every attempt').action(show);

  selecting('replay', 'go on from where a dead letter stopped; nothing that is done is done again')
    .option('--newest', 'on the newest version of the workflow')
    .action(replay);

  selecting('dismiss', 'take dead letters off the list for good; one that is in doubt is canceled')
    .requiredOption('--reason <text>', 'why, for the record')
    .action((ids: string[], options: Selection & { reason: string }, command: Command) =>
      applyTo(ids, { ...options, deadLetters: true }, ['failed', 'in-doubt', 'canceled'], command, (api, ids) =>
        api('POST /executions/dismiss', { ids, reason: options.reason }),
      ),
    );

  selecting('settle', 'say what became of an action that is in doubt')
    .addOption(new Option('--happened', 'it happened: go on without sending it').conflicts('resend'))
    .addOption(
      new Option('--reply <json>', 'the reply that was lost, for the steps that follow')
        .argParser(jsonArgument)
        .implies({ happened: true })
        .conflicts('resend'),
    )
    .option('--resend', 'send it again')
    .addOption(new Option('--always', 'and from now on treat this step as repeatable').conflicts('happened'))
    .option('--action <id>', 'which action, or "all", when several are in doubt')
    .action(async (ids: string[], options: SettleOptions, command: Command) => {
      const { happened, resend, reply, always, action } = options;
      if (!happened && !resend) command.error('error: say --happened or --resend');
      const verdict = resend ? 'resend' : 'happened';
      await applyTo(ids, options, ['in-doubt'], command, (api, ids) =>
        api('POST /executions/settle', { ids, verdict, reply, always, action }),
      );
    });

  selecting('cancel', 'stop executions; a send that is in flight is waited for').action(
    (ids: string[], options: Selection, command: Command) =>
      applyTo(ids, options, ['queued', 'running', 'waiting'], command, (api, ids) =>
        api('POST /executions/cancel', { ids }),
      ),
  );
  executions
    .command('signal')
    .description('send a signal to an execution of a workflow in code')
    .argument('<id>')
    .argument('<name>')
    .option('--payload <json>', 'what the function gets', jsonArgument)
    .option('--key <key>', 'signals with one name and one key count once')
    .action(async (id: string, name: string, options: { payload?: Json; key?: string }, command: Command) => {
      await call(command, 'POST /executions/:id/signals', { id, name, ...options });
      print(`Sent "${name}" to ${id}`);
    });
  executions
    .command('save-test')
    .description('write an execution down as a test, with its secrets masked')
    .argument('<id>')
    .argument('[file]', 'the test file to make, or to add it to (default: standard output)')
    .option('--name <name>', 'what to call the test')
    .action(async (id, file, options, command) => (await import('../test.ts')).saveTest(id, file, options, command));
  addUpkeepCommands(executions);
}

async function list(ids: string[], selection: Selection, command: Command): Promise<void> {
  const limit = selection.limit ?? (selection.json ? undefined : LISTED_BY_DEFAULT);
  printList(await withApi(command, (api) => select(api, ids, { ...selection, limit })), selection, {
    ID: ({ id }) => id,
    WORKFLOW: ({ workflowId }) => workflowId,
    STARTED: ({ startedAt }) => startedAt,
    STATUS: standingOf,
    ERROR: ({ error }) => (error ? describeFailure(error) : ''),
  });
}

function standingOf({ status, deadLetter, waitingFor }: EntryOf<'GET /executions'>): string {
  if (deadLetter) return `${status} (dead letter)`;
  return waitingFor ? `${status} (${waitingFor === 'signal' ? 'a person or a call' : waitingFor})` : status;
}

async function replay(ids: string[], options: Selection & { newest?: boolean }, command: Command): Promise<void> {
  const { workflow: workflowId, cause, search, status = 'failed', limit, newest } = options;
  requireChoice(ids, command);
  const inBackground = await withApi(command, async (api) => {
    if (ids.length > 0 || (status !== 'failed' && status !== 'in-doubt')) return false;
    const isExact = search !== undefined || limit !== undefined;
    const found = await select(api, [], {
      ...options,
      status,
      deadLetters: true,
      limit: isExact ? limit : REPLAYED_AT_ONCE + 1,
    });
    if (found.length <= REPLAYED_AT_ONCE) return false;
    const choice = isExact ? { ids: found.map(({ id }) => id) } : { cause };
    await replayGently(api, { ...choice, workflowId, status, newest }, options);
    return true;
  });
  if (!inBackground)
    await applyTo(ids, { ...options, deadLetters: true }, ['failed'], command, async (api, ids) => {
      const replayed = await api('POST /executions/replay', { ids, newest });
      // A token may replay without the right to list.
      if (!newest) await tellOfChanges(api, ids).catch(() => {});
      return replayed;
    });
}

/** Whoever has just mended a workflow expects the replay to use it. */
async function tellOfChanges(api: Api, ids: string[]): Promise<void> {
  const versions = new Map((await select(api, ids, {})).map(({ version, workflowId }) => [version, workflowId]));
  for (const [version, id] of versions) {
    const { publishedVersion } = await api('GET /workflows/:id', { id });
    if (publishedVersion && publishedVersion !== version)
      tell(`A replay stays on ${version}. To move to the published ${publishedVersion}, give --newest.`);
  }
}

async function show(ids: string[], selection: Selection, command: Command): Promise<void> {
  requireChoice(ids, command);
  const { printExecution } = await import('../show-execution.ts');
  await withApi(command, async (api) => {
    const chosen = ids.length > 0 ? ids : (await select(api, ids, selection)).map(({ id }) => id);
    const details: OutputOf<'GET /executions/:id/record'>[] = [];
    for (const id of chosen) details.push(await api('GET /executions/:id/record', { id }));
    if (selection.json) printJson(ids.length === 1 ? details[0] : details);
    else details.forEach(printExecution);
  });
}

/** Works through the named executions, or those selected, the oldest first. `usual` stands in for --status. */
async function applyTo(
  ids: string[],
  selection: Selection,
  usual: Status[],
  command: Command,
  work: (api: Api, ids: string[]) => Promise<OutputOf<'POST /executions/replay'>>,
): Promise<void> {
  requireChoice(ids, command);
  await withApi(command, async (api) => {
    const chosen =
      ids.length > 0 ? ids : await oldestFirst(api, selection, selection.status ? [selection.status] : usual);
    const done: { id: string; result?: string }[] = [];
    for (const batch of inBatches(chosen, APPLIED_AT_ONCE)) {
      for (const { id, result, error } of (await work(api, batch)).results) {
        if (error) complain(error);
        else if (selection.json) done.push({ id, result });
        else print(`${id} ${result}`);
      }
    }
    if (selection.json) printJson(done);
    else if (chosen.length === 0) tell('Nothing found.');
  });
}

/** As in a list, --limit keeps the newest. */
async function oldestFirst(api: Api, selection: Selection, statuses: Status[]): Promise<string[]> {
  const found = await Promise.all(statuses.map((status) => select(api, [], { ...selection, status })));
  const ids = found.flat().map(({ id }) => id);
  return ids.sort().slice(-(selection.limit ?? ids.length));
}

function requireChoice(ids: string[], command: Command): void {
  const { status, workflow, deadLetters, cause, search } = command.opts<Selection>();
  if (ids.length === 0 && !status && !workflow && !deadLetters && !cause && !search)
    command.error('error: name executions by id, or choose them with --status, --workflow, --search or --dead-letters');
}

function select(
  api: Api,
  ids: string[],
  { status, workflow, deadLetters, cause, search, limit }: Selection,
): Promise<EntryOf<'GET /executions'>[]> {
  const filter = { ids: ids.length > 0 ? ids : undefined, status, workflowId: workflow, deadLetters, cause, search };
  return listAll(api, 'GET /executions', filter, limit);
}
