// Which workflows take part: the one under test, and those that it calls.
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { CALL_TRIGGER } from '../engine/children.ts';
import { type FileReadings, readFiles } from '../importers/code.ts';
import { filesAt, filesIn, isScript } from '../importers/files.ts';
import { NOT_A_WORKFLOW } from '../importers/index.ts';
import { refusalFor, requireRunnable } from '../operations/workflows/validity.ts';
import type { Code } from '../sdk/codebase.ts';
import { catalog } from '../server/catalog.ts';
import { idOf, type Workflow } from '../workflow/definition.ts';
import { describeFailure, failureOf, MasarError } from '../workflow/error.ts';
import { stringsIn } from '../workflow/json.ts';
import { unsupportedIn } from '../workflow/placeholder.ts';
import { isTemplate } from '../workflow/template.ts';

export interface Member {
  workflow: Workflow;
  code?: Code | undefined;
  /** Its code is known to call no other workflow. */
  callsNone?: boolean;
}

/** The workflow under test comes first. */
export type Cast = [Member, ...Member[]];

/** `candidates` are read only as far as needed. Of two with one id, the first counts. */
export async function gatherCast(main: Member, candidates: AsyncIterable<Member>): Promise<Cast> {
  requireRunnable(main.workflow, catalog);
  const source = candidates[Symbol.asyncIterator]();
  const known = new Map([[idOf(main.workflow), main]]);
  async function readOn(): Promise<boolean> {
    const { done, value } = await source.next();
    if (!done && !known.has(idOf(value.workflow))) known.set(idOf(value.workflow), value);
    return !done;
  }

  const cast = new Set([main]);
  for (const member of cast) {
    for (const id of calledBy(member)) {
      while ((id === undefined || !known.has(id)) && (await readOn()));
      const found = id === undefined ? [...known.values()].filter(isCallable) : [known.get(id) ?? []].flat();
      for (const each of found) cast.add(each);
    }
  }
  return [...cast] as Cast;
}

/** Those that it calls are looked for in its file and what that imports, in `given`, at `paths`, and beside it. */
export async function castOf(source: string | Member, paths: string[] = [], given: Member[] = []): Promise<Cast> {
  // First, since they may declare types of step.
  const named = await read(await filesAt(paths, { code: true }));
  for (const { file, readings } of named)
    for (const { workflow, findings } of readings)
      if (!workflow && findings[0] && findings[0].message !== NOT_A_WORKFLOW) naming(file)(refusalFor(findings));

  let own = typeof source === 'string' ? await read([source]) : [];
  let scripts: Promise<FileReadings[]> | undefined;
  const beside = async (which: (file: string) => boolean): Promise<FileReadings[]> => {
    const files = typeof source === 'string' ? await filesIn(dirname(source), { code: true, below: false }) : [];
    return read(files.filter((file) => which(file) && resolve(file) !== resolve(source as string)));
  };
  if (typeof source === 'string' && lacksStepType(own)) {
    scripts = beside(isScript);
    own = await scripts.then(() => read([source]));
  }

  async function* candidates(): AsyncGenerator<Member> {
    yield* [...(await membersIn(own)), ...given, ...(await membersIn(named))];
    yield* await membersIn(await beside((file) => !isScript(file)));
    // Last, since reading code runs it.
    yield* await membersIn(await (scripts ?? beside(isScript)));
  }
  return gatherCast(typeof source === 'string' ? await mainIn(own) : source, candidates());
}

export function naming(file: string): (error: unknown) => never {
  return (error) => {
    const failure = failureOf(error);
    throw new MasarError(failure.code, `${file}: ${describeFailure(failure)}`);
  };
}

async function read(files: string[]): Promise<FileReadings[]> {
  const all = [];
  for await (const each of readFiles(files, catalog)) all.push(each);
  return all;
}

function lacksStepType(files: FileReadings[]): boolean {
  return files.some(({ readings }) => readings.some(({ findings }) => findings.some(({ field }) => field === 'type')));
}

async function mainIn(files: FileReadings[]): Promise<Member> {
  const readings = files.find(({ imported }) => !imported)?.readings ?? [];
  const reading = readings.find(({ isDefault }) => isDefault) ?? readings[0];
  if (!reading || reading.credential) throw new MasarError('bad-file', 'this holds no workflow');
  if (!reading.workflow) throw refusalFor(reading.findings);
  return (await membersIn(files)).find(({ workflow }) => workflow === reading.workflow) as Member;
}

async function membersIn(files: FileReadings[]): Promise<Member[]> {
  const members: Member[] = [];
  for (const { sources, readings } of files) {
    const texts = await Promise.all(sources.filter(isScript).map((path) => readFile(path, 'utf8').catch(() => '')));
    const callsNone = !texts.some((text) => /\b(call|start)\s*[(<]/.test(text));
    for (const { workflow, code } of readings) if (workflow) members.push({ workflow, code, callsNone });
  }
  return members;
}

/** Undefined stands for an id that only the run can tell. */
function calledBy({ workflow: { steps, settings, code }, callsNone }: Member): (string | undefined)[] {
  const enabled = steps.filter(({ disabled }) => !disabled);
  const named = [...stringsIn(enabled)].filter(([, path]) => path.at(-1) === 'workflow').map(([id]) => id);
  if (settings?.errorWorkflow) named.push(settings.errorWorkflow);
  return [...named.map((id) => (isTemplate(id) ? undefined : id)), ...(code && !callsNone ? [undefined] : [])];
}

function isCallable({ workflow }: Member): boolean {
  return workflow.triggers.some(({ type }) => type === CALL_TRIGGER) && unsupportedIn(workflow, catalog).length === 0;
}
