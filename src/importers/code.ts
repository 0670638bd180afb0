// Workflows and types of step from code. Reading such a file runs it, so only the operator's own paths ever come here.
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import { FUNCTION_STEP } from '../engine/plan.ts';
import { type Code, describeCode } from '../sdk/codebase.ts';
import type { Module } from '../sdk/compile.ts';
import { declareStepType, type OpenCatalog } from '../sdk/custom.ts';
import type { StepType } from '../sdk/step-type.ts';
import type { CodedWorkflow } from '../sdk/workflow.ts';
import { addNew } from '../workflow/collections.ts';
import { typesIn } from '../workflow/declaration.ts';
import { failureOf, MasarError } from '../workflow/error.ts';
import type { Finding } from '../workflow/finding.ts';
import { valueAt } from '../workflow/json.ts';
import { isScript } from './files.ts';
import { checked, type Reading, readWorkflows, unreadable } from './index.ts';

export interface FileReadings {
  file: string;
  /** It was not named, and came in because another file imports it. */
  imported?: boolean;
  /** The files on which what it holds depends. */
  sources: string[];
  readings: (Reading & { code?: Code; isDefault?: boolean })[];
}

const hasKind = (value: unknown, kind: string): boolean => valueAt(value, ['kind']) === kind;
export const isWorkflow = (value: unknown): value is CodedWorkflow => hasKind(value, 'masar.workflow');
export const isStepType = (value: unknown): value is StepType => hasKind(value, 'masar.step-type');

/** Files of any format. The code comes first, since drawn workflows may use the types of step that it declares. */
export async function* readFiles(files: string[], catalog: OpenCatalog): AsyncGenerator<FileReadings> {
  const scripts = files.filter((file) => isScript(file) && existsSync(file));
  if (scripts.length > 0) yield* await readScripts(scripts, catalog);
  for (const file of files)
    if (!scripts.includes(file)) yield { file, sources: [file], readings: await readWorkflows(file, catalog) };
}

export async function readCoded(
  coded: CodedWorkflow,
  source: string,
  catalog: OpenCatalog,
  file?: string,
): Promise<FileReadings['readings'][number]> {
  try {
    const code = describeCode(coded, source, catalog, file);
    if (code.workflow.triggers.some(({ name }) => name === FUNCTION_STEP.name))
      throw new MasarError('invalid', 'the function itself has this name', { step: FUNCTION_STEP.name });
    await catalog.load(typesIn(code.workflow));
    const reading = checked(code.workflow, catalog);
    return reading.workflow ? { ...reading, code } : reading;
  } catch (error) {
    return unreadable(error);
  }
}

async function readScripts(files: string[], catalog: OpenCatalog): Promise<FileReadings[]> {
  const { compile } = await import('../sdk/compile.ts');
  const names = new Map<string, string>();
  for (const file of files) names.set(await realpath(file), file);
  const modules = await compile([...names.keys()]);
  const loaded: [Module, FileReadings, CodedWorkflow[], unknown?][] = [];
  const seen = new Set<unknown>();
  const typeFiles = new Map<string, string>();
  // What several files export belongs to the one that imports least, which is where it was written.
  for (const module of modules.toSorted((a, b) => a.files.length - b.files.length)) {
    const named = names.get(module.path);
    const entry: FileReadings = {
      file: named ?? relative('.', module.path),
      imported: named === undefined,
      sources: module.files,
      readings: [],
    };
    try {
      const exports = await module.load();
      const exported = Object.values(exports).flat();
      const fresh = exported.filter((value) => addNew(seen, value));
      for (const custom of fresh.filter(isStepType)) {
        const twin = typeFiles.get(custom.type);
        if (twin) throw new MasarError('bad-step-type', `${twin} declares the step type "${custom.type}" too`);
        declareStepType(custom, catalog);
        typeFiles.set(custom.type, entry.file);
      }
      if (named && !exported.some((value) => isWorkflow(value) || isStepType(value)))
        entry.readings.push(...(await forgottenExport(module.path)));
      loaded.push([module, entry, fresh.filter(isWorkflow), exports.default]);
    } catch (error) {
      entry.readings.push({ unsupported: [], findings: [thrownBy(error)] });
      loaded.push([module, entry, []]);
    }
  }
  for (const [{ path, source }, { readings }, workflows, main] of loaded)
    for (const coded of workflows)
      readings.push({ ...(await readCoded(coded, source, catalog, basename(path))), isDefault: coded === main });
  return loaded.map(([, entry]) => entry).sort((a, b) => a.file.localeCompare(b.file));
}

async function forgottenExport(path: string): Promise<Reading[]> {
  if (!/^(const \w+ = )?(workflow|stepType)\(/m.test(await readFile(path, 'utf8'))) return [];
  return [unreadable(new MasarError('bad-file', 'it declares a workflow or a step type, and does not export it'))];
}

function thrownBy(error: unknown): Finding {
  const failure = failureOf(error);
  if (error instanceof MasarError) return { level: 'error', ...failure };
  const [, place] = /([^\s(/\\]+:\d+):\d+\)?$/m.exec(String((error as Error | undefined)?.stack)) ?? [];
  return { level: 'error', code: 'bad-file', message: `it threw${place ? ` at ${place}` : ''}: ${failure.message}` };
}
