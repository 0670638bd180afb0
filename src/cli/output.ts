import { describeFailure, type Failure } from '../workflow/error.ts';
import type { ListOptions } from './options.ts';

/** Text from events and replies must not steer the terminal. */
const plain = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, ' ');

export function print(line: string): void {
  process.stdout.write(`${plain(line)}\n`);
}

/** For what is not the command's result: progress, advice and errors. */
export function tell(line: string): void {
  process.stderr.write(`${plain(line)}\n`);
}

export function printJson(value: unknown): void {
  // JSON itself leaves the control characters above ASCII as they are.
  const json = JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f]/g,
    (each) => `\\u00${each.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${json}\n`);
}

/** Says what went wrong, and makes the command exit with 1. */
export function complain(failure: Omit<Failure, 'code'>, subject = 'masar'): void {
  tell(`${subject}: ${describeFailure(failure)}`);
  process.exitCode = 1;
}

export function printTable(rows: string[][]): void {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.replaceAll('\n', ' ').padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

export function printList<T>(
  entries: T[],
  { json, limit }: ListOptions,
  columns: Record<string, (entry: T) => string>,
): void {
  const shown = entries.slice(0, limit);
  if (json) printJson(shown);
  else if (shown.length === 0) tell('Nothing found.');
  else printTable([Object.keys(columns), ...shown.map((entry) => Object.values(columns).map((cell) => cell(entry)))]);
}

/** Exiting, unlike dying of the signal, removes scratch folders and servers. */
export function exitOnSignal(): void {
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
}
