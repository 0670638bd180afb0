import type { Command } from 'commander';
import type { Api } from '../../api/v1/client.ts';
import { groupBy, inBatches } from '../../workflow/collections.ts';
import { limits } from '../../workflow/limits.ts';
import { call, withApi } from '../api.ts';
import { notBlank } from '../options.ts';
import { complain, print, tell } from '../output.ts';

const MOST_NAMED = 100;

export function addUpkeepCommands(executions: Command): void {
  executions
    .command('erase')
    .description("remove executions for good: those named, or all that hold one person's data")
    .argument('[ids...]')
    .option('--search <value>', 'every execution, row, value and chat that holds this, such as an e-mail address')
    .option('--yes', 'erase what --search finds, instead of listing it')
    .action(async (named: string[], { search, yes }: { search?: string; yes?: boolean }, command: Command) => {
      if (named.length > 0 === (search !== undefined)) command.error('error: give either ids or --search');
      await withApi(command, async (api) => {
        if (search === undefined) return erase(api, named);
        const ids = await scan(api, search);
        const { places } = await api('POST /state/erase', { value: search, dryRun: !yes });
        if (ids.length + places.length === 0) return tell('Nothing found.');
        for (const { place, count } of places) tell(`${count} in ${place}${yes ? ' erased' : ''}`);
        if (yes) return erase(api, ids);
        for (const id of ids) print(id);
        tell(`${ids.length} execution(s) hold it. Nothing has been erased; add --yes.`);
      });
    });

  executions
    .command('release')
    .description('let the executions that a restore holds go on: those named, or all')
    .argument('[ids...]')
    .option('--workflow <id>', 'those of this workflow', notBlank)
    .action(async (named: string[], { workflow }: { workflow?: string }, command: Command) => {
      const which = { ids: named.length > 0 ? named : undefined, workflowId: workflow };
      const { ids } = await call(command, 'POST /executions/release', which);
      print(`Released ${ids.length} execution(s)`);
      for (const id of named.filter((each) => !ids.includes(each)))
        complain({ message: `execution ${id} is not held` });
    });
}

async function scan(api: Api, value: string): Promise<string[]> {
  const found = new Set<string>();
  const unseen = new Map<string, string>();
  for (let from: number | undefined; ; ) {
    const { ids, unread, next, share } = await api('POST /executions/scan', { value, from });
    for (const id of ids) found.add(id);
    for (const { id, kind } of unread) unseen.set(id, kind);
    if (next === null) break;
    tell(`Read ${Math.floor(share * 100)}% of the record`);
    from = next;
  }
  for (const [kind, all] of groupBy(
    [...unseen].filter(([id]) => !found.has(id)),
    ([, kind]) => kind,
  )) {
    const named = all.slice(0, MOST_NAMED).map(([id]) => id);
    tell(
      `Not looked into: ${kind} in ${all.length} execution(s): ${named.join(' ')}${all.length > MOST_NAMED ? ' …' : ''}`,
    );
  }
  tell('Not looked into: backups, the --files folder, and other systems. After a restore, erase again.');
  return [...found];
}

async function erase(api: Api, chosen: string[]): Promise<void> {
  for (const ids of inBatches(chosen, limits.apiPageEntries)) {
    const erased = new Set((await api('POST /executions/erase', { ids })).ids);
    for (const id of ids) {
      if (erased.has(id)) print(`${id} erased`);
      else complain({ message: `execution ${id} is under way or unknown, and was not erased` });
    }
  }
}
