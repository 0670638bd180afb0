import { isIP } from 'node:net';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';

export interface GlobalOptions {
  data: string;
  database?: string;
  blobs?: string;
  keyFile?: string;
  files?: string;
  allowHost?: string[];
  chromium?: string;
  url?: string;
  token?: string;
}

export interface ListOptions {
  json?: boolean;
  limit?: number;
}

/** An option that can also be set in the environment: `--max-body` as `MASAR_MAX_BODY`. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`MASAR_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

export function addGlobalOptions(program: Command): void {
  program
    .addOption(setting('--data <dir>', 'the folder for the key, the files and the database').default('./.masar'))
    .addOption(setting('--url <url>', 'work on this server, instead of on a data folder').argParser(serverUrl))
    .addOption(setting('--token <token>', 'the API token for --url'))
    .addOption(setting('--key-file <path>', 'the file with the encryption key, if it is not in the data folder'))
    .addOption(setting('--files <dir>', 'the one folder in which workflows may read and write files'))
    .addOption(setting('--chromium <path>', 'the program for browser steps, if it is not on the PATH'))
    .addOption(setting('--database <url>', 'a PostgreSQL database, in place of SQLite in the data folder'))
    .addOption(
      setting('--blobs <place>', 'a folder or s3://bucket for the files of executions, in place of the data folder'),
    )
    .addOption(
      setting(
        '--allow-host <hosts>',
        'private hosts or networks that addresses from data may reach, with commas between',
      ).argParser(commaList),
    );
}

export function workflowsOption(description: string): Option {
  return setting('--workflows <dir>', description);
}

export function withListOptions(command: Command, limit?: number): Command {
  return command
    .option('--json', 'print a JSON array')
    .option('--limit <count>', 'list at most this many', wholeNumber, limit);
}

/** For a filter. An empty one, as from a variable that is not set, would choose everything. */
export function notBlank(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Expected a value.');
  return text;
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

export function byteSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+) ?([kmg]?)b?$/i.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Expected a size such as 500KB or 64MB.');
  return Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase());
}

export function jsonArgument(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`Expected JSON: ${messageOf(error)}`);
  }
}

export function networkList(text: string, earlier?: string[]): string[] {
  const networks = commaList(text, earlier);
  for (const network of networks) {
    const [, address = '', bits = 1] = /^([^/]*)(?:\/([1-9]\d*))?$/.exec(network) ?? [];
    if (!isIP(address) || Number(bits) > (isIP(address) === 4 ? 32 : 128))
      throw new InvalidArgumentError('Expected addresses or ranges, such as 127.0.0.1,10.0.0.0/8.');
  }
  return networks;
}

export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...(text.match(/[^,\s]+/g) ?? [])];
}

/** For names that may have spaces, as those of groups do. */
export function nameList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').flatMap((name) => name.trim() || [])];
}

/** The server that a command works on, if any. A folder or database on the command line goes before one in the environment. */
export function remoteUrl(command: Command): string | undefined {
  const isTyped = (name: string): boolean => command.getOptionValueSourceWithGlobals(name) === 'cli';
  const local = ['data', 'database'].find(isTyped);
  if (local && isTyped('url')) command.error(`error: give either --url or --${local}`);
  return local ? undefined : command.optsWithGlobals<GlobalOptions>().url;
}

export function requireDataFolder(command: Command): void {
  if (remoteUrl(command))
    command.error(`error: ${command.name()} works only on a data folder; give --data, and not --url`);
}

export function serverUrl(text: string): string {
  const url = URL.parse(text);
  if (text && (!/^https?:$/.test(url?.protocol ?? '') || url?.username))
    throw new InvalidArgumentError('Expected a URL such as https://masar.example.com.');
  return text.replace(/(\/api\/v1)?\/*$/, '');
}

export function expiry(text: string): string {
  const time = Date.parse(text);
  // Date.parse takes 30 February for 2 March.
  if (text === 'never' || (!Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === text)) return text;
  throw new InvalidArgumentError('Expected a date such as 2030-06-30, or never.');
}

/** `errorCost` is given as `--error-cost`. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}
