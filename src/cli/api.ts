// A command calls routes: in its own process on the data folder, or over HTTP with --url.

import type { Command } from 'commander';
import type { About } from '../access/audit.ts';
import { localCaller, localUser } from '../access/caller.ts';
import {
  type Api,
  createClient,
  type Endpoint,
  type EntryOf,
  type InputOf,
  listAll,
  type OutputOf,
  type Paged,
} from '../api/v1/client.ts';
import type { Installation } from '../server/installation.ts';
import { withInstallation } from './installation.ts';
import { type GlobalOptions, type ListOptions, remoteUrl } from './options.ts';

export function withApi<T>(command: Command, work: (api: Api) => Promise<T>): Promise<T> {
  const url = remoteUrl(command);
  if (!url)
    return withInstallation(command, async (installation) => {
      const { createLocalClient } = await import('../api/v1/local.ts');
      return work(createLocalClient({ installation, caller: localCaller(localUser()) }));
    });
  const token = command.optsWithGlobals<GlobalOptions>().token?.trim();
  // Checked here, since the error of a bad header would quote it.
  if (!token || !/^[\w.-]+$/.test(token))
    command.error('error: --url needs a token from `masar tokens create`, in MASAR_TOKEN or --token');
  return work(createClient(url, token));
}

export function call<Name extends Endpoint>(
  command: Command,
  endpoint: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  return withApi(command, (api) => api(endpoint, input));
}

/** Every page, up to the command's --limit. */
export function list<Name extends Paged>(
  command: Command,
  endpoint: Name,
  input: InputOf<Name>,
): Promise<EntryOf<Name>[]> {
  return withApi(command, (api) => listAll(api, endpoint, input, command.opts<ListOptions>().limit));
}

/** For a change that is made only on the data folder, and so has no route. It is in the audit log like any other. */
export function changeLocally<T>(
  command: Command,
  { action, about }: { action: string; about?(result?: T): About },
  change: (installation: Installation) => Promise<T>,
): Promise<T> {
  return withInstallation(command, async (installation) => {
    const { auditedChange } = await import('../access/audit.ts');
    const entry = { action, about: (result?: T): About[] => [about?.(result) ?? {}] };
    return auditedChange(installation.queries, localCaller(localUser()), entry, () => change(installation));
  });
}
