// A test file: NAME.test.yaml, beside the workflow that it tests.
import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';
import { STATUSES } from '../../engine/store.ts';
import { parseDocuments, readText } from '../../importers/document.ts';
import { TEST_FILE } from '../../importers/files.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonObject, jsonValue, listOf, text } from '../../workflow/fields.ts';
import { isObject, type Json, valueAt } from '../../workflow/json.ts';
import { overlaid, readWith, type Script, scriptSchema, secondOf, surroundings, timeIn } from '../script.ts';

const WORKFLOW_FILE = /\.(json|ya?ml|m?ts)$/i;

const objects = z.array(jsonObject);
/** However it is spelled. What is no time stays, since it may hold `[any]`. */
const time = z
  .string()
  .transform((written) => {
    const ms = timeIn(written);
    return ms === undefined ? written : secondOf(ms);
  })
  .optional();
const timed = z.array(z.object({ at: time, startedAt: time, endedAt: time }).catchall(jsonValue));

const expectation = z.strictObject({
  status: z
    .string()
    .toLowerCase()
    .pipe(z.enum([...STATUSES, 'not-started']))
    .optional(),
  error: jsonObject.optional(),
  output: objects.optional(),
  steps: z.record(z.string(), objects).optional(),
  endedAt: time,
  answer: jsonObject.optional(),
  answers: z.array(jsonObject.nullable()).optional(),
  actions: timed.optional(),
  executions: z.union([z.int().min(0), timed]).optional(),
  tasks: objects.optional(),
  tables: z.record(z.string(), objects).optional(),
  alerted: objects.optional(),
});

export const testSchema = scriptSchema.extend({ name: text, expect: expectation.default({}) });

const fileSchema = surroundings.extend({
  workflow: z.string().optional(),
  workflows: z.union([z.string(), z.array(z.string())]).optional(),
  tests: z.array(testSchema).min(1, 'the file has no test'),
});

export type Expectation = z.output<typeof expectation>;

export interface Test {
  name: string;
  script: Script;
  expect: Expectation;
}

export interface TestFile {
  /** The file of the workflow, if it is named or lies beside this one. */
  workflow: string | undefined;
  /** Where else to look for the workflows that it calls. */
  workflows: string[];
  tests: Test[];
}

/** The files that the paths name: each test file itself, that of each workflow, and those below each folder. */
export async function testFilesAt(paths: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    const kind = await stat(path).catch(() => undefined);
    if (!kind) throw new MasarError('not-found', `${path}: there is no such file or folder`);
    const found = kind.isDirectory() ? await below(path) : listOf(TEST_FILE.test(path) ? path : testFileOf(path));
    if (found.length === 0)
      throw new MasarError('not-found', `${path}: no test file was found; one is named like NAME.test.yaml`);
    files.push(...found);
  }
  return [...new Set(files)];
}

export function testFileOf(workflowFile: string): string | undefined {
  return ['yaml', 'yml', 'json']
    .map((ending) => workflowFile.replace(/(\.\w+)?$/, `.test.${ending}`))
    .find((file) => existsSync(file));
}

export async function readTestFile(file: string): Promise<TestFile> {
  const [document = null, another] = (await parseDocuments(await readText(file), file)).documents;
  if (another !== undefined)
    throw new MasarError('bad-test', 'the file holds several documents; list the tests under one `tests`');
  if (!isObject(document)) throw new MasarError('bad-test', 'expected `tests`, with a list of tests');
  const near = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  await fetchFiles(document, near);

  const { workflow, workflows, tests, ...shared } = readWith(fileSchema, document);
  const stem = basename(file).replace(TEST_FILE, '');
  const beside = (await readdir(dirname(file))).filter(
    (name) => name !== stem && name.replace(WORKFLOW_FILE, '') === stem,
  );
  if (!workflow && beside.length > 1)
    throw new MasarError('bad-test', `both ${beside.join(' and ')} lie beside it; name one`, { field: 'workflow' });
  const named = workflow ?? beside[0];
  return {
    workflow: named && near(named),
    workflows: listOf(workflows).map(near),
    tests: tests.map(({ name, expect, ...own }) => ({ name, expect, script: overlaid(shared, own) })),
  };
}

/** Puts the content of each file that is given by `path` in its place. */
async function fetchFiles(document: Json, near: (path: string) => string): Promise<void> {
  const within = (holder: unknown, name: string): unknown[] => {
    const group = valueAt(holder, [name]);
    return typeof group === 'object' && group ? Object.values(group).flat() : [];
  };
  const tests = within(document, 'tests');
  const scripts = [document, ...tests, ...tests.flatMap((test) => within(test, 'later'))];
  const files = scripts.flatMap((script) => [
    ...within(script, 'replies').flatMap((reply) => listOf(valueAt(reply, ['file']))),
    ...within(script, 'files'),
    ...within(script, 'items').flatMap((item) => within(item, 'files')),
  ]);
  for (const file of files) {
    if (!isObject(file) || typeof file.path !== 'string') continue;
    const { path } = file;
    file.name ??= basename(path);
    file.base64 = await readFile(near(path), 'base64').catch(() => {
      throw new MasarError('bad-test', `the file ${near(path)} cannot be read`);
    });
    delete file.path;
  }
}

async function below(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) files.push(...(await below(join(folder, entry.name))));
    else if (TEST_FILE.test(entry.name)) files.push(join(folder, entry.name));
  }
  return files;
}
