import type { Command } from 'commander';
import { castOf } from '../drill/cast.ts';
import { drill } from '../drill/drill.ts';
import { type DrillReport, OUTCOMES, type Row } from '../drill/report.ts';
import { overlaid, scriptOf } from '../drill/script.ts';
import { readTestFile, type TestFile, testFileOf } from '../drill/tests/test-file.ts';
import { NOBODY } from '../drill/world/alerts.ts';
import { counted, spokenSpan } from '../operations/monitoring/words.ts';
import { groupBy } from '../workflow/collections.ts';
import { idOf } from '../workflow/definition.ts';
import { describeFailure, failureOf, MasarError } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import { MINUTE } from '../workflow/time.ts';
import { call } from './api.ts';
import { exitWhenDone } from './exit.ts';
import { complain, exitOnSignal, print, printJson, printTable, tell } from './output.ts';
import { named } from './test.ts';

interface DrillOptions {
  event?: Json;
  trigger?: string;
  header?: Record<string, string>;
  test?: string;
  name?: string;
  execution?: string;
  workflows?: string[];
  json?: boolean;
}

const PROGRESS_EVERY_MS = 2000;

export async function drillFile(file: string, options: DrillOptions, command: Command): Promise<void> {
  const { event, trigger, header: headers, execution, workflows = [] } = options;
  if (execution && options.test) command.error('error: give either --test or --execution');
  exitOnSignal();
  exitWhenDone();
  const testPath = execution ? undefined : (options.test ?? testFileOf(file));
  let subject = testPath;
  try {
    const testFile: TestFile | undefined = testPath ? await readTestFile(testPath) : undefined;
    const tests = named(testFile?.tests ?? [], options.name);
    const test =
      tests.find(({ expect }) => !expect.error && (expect.status ?? 'succeeded') === 'succeeded') ?? tests[0];
    if (!test && options.name) throw new MasarError('not-found', `no test has "${options.name}" in its name`);
    if (test) tell(`With the test "${test.name}" of ${testPath}`);

    subject = file;
    const cast = await castOf(file, [...workflows, ...(testFile?.workflows ?? [])]);
    const recorded = execution ? (await call(command, 'GET /executions/:id/test', { id: execution })).test : {};
    const script = overlaid(test?.script ?? scriptOf(recorded), scriptOf({ event, trigger, headers }));
    const report = await drill(cast, script, {
      exact: test !== undefined,
      recorded: execution !== undefined,
      onProgress: progress(),
    });
    if (options.json) printJson(report.rows);
    else printReport(report, idOf(cast[0].workflow));
    for (const note of report.notes) tell(`note: ${describeFailure(note)}`);
    if (report.notes[0]?.code === 'fails-without-faults')
      tell('Give the replies that it needs in a test file, or with --execution.');
    if (!report.passed) process.exitCode = 1;
  } catch (error) {
    if (!(error instanceof MasarError)) throw error;
    complain(failureOf(error), subject);
  }
}

function progress(): (done: number, all: number) => void {
  let toldAt = performance.now();
  return (done, all) => {
    if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    tell(`${done} of ${all} actions drilled`);
  };
}

function printReport({ rows }: DrillReport, main: string): void {
  const tables = groupBy(rows, (row) => `${row.workflow === main ? '' : `${row.workflow}/`}${row.step}: ${row.action}`);
  for (const [title, own] of tables) {
    const fixes = [...new Set(own.map(fixOf).filter(Boolean))];
    print(title);
    printTable([
      ['  SCENARIO', 'DUPLICATED', 'LOST', 'HELD', 'OUTCOME', 'FIX', 'ALERTED'],
      ...own.map((row) => [
        `  ${row.scenario}`,
        ...[row.duplicates, row.lost, row.held].map(String),
        OUTCOMES[row.outcome],
        row.remedy ? `[${fixes.indexOf(fixOf(row)) + 1}]` : '',
        alertedIn(row),
      ]),
    ]);
    for (const [index, fix] of fixes.entries()) print(`  [${index + 1}] ${fix}`);
    print('');
  }
  const among = (figure: 'duplicates' | 'lost' | 'held'): number => rows.filter((row) => row[figure] > 0).length;
  print(
    `${counted(tables.size, 'action')}, ${counted(rows.length, 'scenario')}: ` +
      `${among('duplicates')} with duplicates, ${among('lost')} with a loss, ${among('held')} held for a person`,
  );
}

function fixOf({ remedy }: Row): string {
  return remedy ? describeFailure({ step: remedy.step, message: remedy.fix }) : '';
}

function alertedIn({ alerted }: Row): string {
  const names = alerted.map(({ person, afterMs }) => {
    const name = person ?? `the owner (${NOBODY})`;
    return afterMs < MINUTE ? name : `${name} after ${spokenSpan(Math.round(afterMs / MINUTE) * MINUTE)}`;
  });
  return names.join(', ') || 'nobody';
}
