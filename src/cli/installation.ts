import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Observer } from '../engine/ports.ts';
import type { Installation } from '../server/installation.ts';
import { DATABASE_FILE } from '../store/database.ts';
import { MasarError, messageOf } from '../workflow/error.ts';
import { type GlobalOptions, remoteUrl, requireDataFolder } from './options.ts';
import { tell } from './output.ts';

const observer: Observer = {
  ended: () => {},
  breaker: (destination, open) =>
    tell(open ? `${destination} keeps failing; waiting for it to answer` : `${destination} answers again`),
  credential: ({ name }, _plan, reason) => tell(reason ? `Waiting for ${reason}` : `Credential "${name}" works again`),
  trouble: (doing, error) => tell(`Trouble ${doing}: ${messageOf(error)}`),
};

export function hasInstallation(command: Command): boolean {
  const { data, database } = command.optsWithGlobals<GlobalOptions>();
  return Boolean(database) || existsSync(join(data, DATABASE_FILE));
}

/** The commands with which an installation may begin. */
const MAKERS = ['import', 'run', 'add', 'set', 'create', 'invite'];

/** Nobody named the data folder, so it depends on where the command is typed. */
function isByDefault(command: Command): boolean {
  return (
    command.getOptionValueSourceWithGlobals('data') === 'default' && !command.optsWithGlobals<GlobalOptions>().database
  );
}

/** Publishing in the wrong folder would otherwise look like success. */
export async function tellIfUnserved(command: Command): Promise<void> {
  if (remoteUrl(command) || !isByDefault(command) || !hasInstallation(command)) return;
  const folder = resolve(command.optsWithGlobals<GlobalOptions>().data);
  const { hasServer } = await import('../store/sqlite/server-lock.ts');
  if (!hasServer(folder))
    tell(`No server is running on ${folder}. Run \`masar start\` here, or name your server's folder with --data.`);
}

/** Opens the data folder for the length of one command. */
export async function withInstallation<T>(
  command: Command,
  work: (installation: Installation) => Promise<T>,
): Promise<T> {
  requireDataFolder(command);
  if (isByDefault(command) && !hasInstallation(command) && !MAKERS.includes(command.name()))
    throw new MasarError(
      'no-installation',
      `there is no data folder in ${process.cwd()}; go to where \`masar start\` runs, or give --data or --url`,
    );
  const { openInstallation } = await import('../server/installation.ts');
  const installation = await openInstallation({ ...command.optsWithGlobals<GlobalOptions>(), observer, notice: tell });
  try {
    return await work(installation);
  } finally {
    await installation.close();
  }
}
