// `masar/testing`: workflows under Vitest, `node:test` or any other runner.

import { AssertionError } from 'node:assert';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isStepType, isWorkflow, readCoded } from '../importers/code.ts';
import { loadTypesIn, type Reading, readDocument } from '../importers/index.ts';
import { refusalFor } from '../operations/workflows/validity.ts';
import { declareStepType } from '../sdk/custom.ts';
import { stored } from '../sdk/values.ts';
import { catalog } from '../server/catalog.ts';
import { describeFailure, MasarError } from '../workflow/error.ts';
import type { Json } from '../workflow/json.ts';
import type { Cast } from './cast.ts';
import { castOf, type Member, naming } from './cast.ts';
import { drill } from './drill.ts';
import type { DrillReport } from './report.ts';
import type { Run } from './run.ts';
import { readWith, type Script, scriptSchema, type WrittenScript } from './script.ts';
import { castFor, runTest } from './tests/judge.ts';
import { readTestFile, testFilesAt } from './tests/test-file.ts';
import { World } from './world/world.ts';

export type { Row as DrillRow } from './report.ts';
export type { DrillReport, Run };

/** A file of any known format, or the workflow itself: what `workflow()` gives, or a drawn one as an object. */
export type Source = string | URL | object;

/** The fields of a test in a test file, without `name` and `expect`. */
export interface Rehearsal extends WrittenScript {
  /** The workflows that it calls and the types of step that it uses, unless they lie beside its file. */
  workflows?: Source[];
}

/** Runs the workflow against stand-ins until nothing more will happen. A failed execution is a result, not an error. */
export function runWorkflow(source: Source, rehearsal: Rehearsal = {}): Promise<Run> {
  return withScript(source, rehearsal, async (cast, script) => {
    const { run } = await World.with(cast, (world) => world.play(script));
    const problem = run.problems.find(({ code }) => code !== 'call-refused');
    if (problem) throw MasarError.from(problem);
    return run;
  });
}

export function drillWorkflow(source: Source, rehearsal: Rehearsal = {}): Promise<DrillReport> {
  return withScript(source, rehearsal, drill);
}

/** The tests of these test files, or of those below these folders, to hand to a runner's `test`. */
export async function testsIn(...paths: (string | URL)[]): Promise<{ name: string; run(): Promise<void> }[]> {
  const all = [];
  for (const file of await testFilesAt(paths.map(pathOf))) {
    const testFile = await readTestFile(file).catch(naming(file));
    const cast = await castFor(testFile);
    for (const test of testFile.tests) {
      const run = async (): Promise<void> => {
        const failures = await World.with(cast, (world) => runTest(world, test));
        if (failures.length > 0) throw new AssertionError({ message: failures.join('\n') });
      };
      all.push({ name: `${cast[0].workflow.name}: ${test.name}`, run });
    }
  }
  return all;
}

const isPath = (source: Source): source is string | URL => typeof source === 'string' || source instanceof URL;
const pathOf = (path: string | URL): string => (path instanceof URL ? fileURLToPath(path) : resolve(path));

async function withScript<T>(
  source: Source,
  { workflows = [], ...written }: Rehearsal,
  work: (cast: Cast, script: Script) => Promise<T>,
): Promise<T> {
  try {
    for (const custom of workflows.filter(isStepType)) declareStepType(custom, catalog);
    const given = await Promise.all(
      workflows.flatMap((each) => (isPath(each) || isStepType(each) ? [] : memberOf(each))),
    );
    const paths = workflows.filter(isPath).map(pathOf);
    const cast = await castOf(isPath(source) ? pathOf(source) : await memberOf(source), paths, given);
    return await work(cast, readWith(scriptSchema, written));
  } catch (error) {
    // A runner shows only the message.
    if (error instanceof MasarError) error.message = describeFailure(error.failure);
    throw error;
  }
}

async function memberOf(source: object): Promise<Member> {
  const reading = isWorkflow(source)
    ? await readCoded(source, String(source.body), catalog)
    : await readDrawn(stored(source));
  if (!reading.workflow) throw refusalFor(reading.findings);
  return { ...reading, workflow: reading.workflow };
}

async function readDrawn(document: Json): Promise<Reading> {
  await loadTypesIn(document, catalog);
  return readDocument(document, catalog);
}
