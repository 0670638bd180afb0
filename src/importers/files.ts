// Which files may hold workflows.
import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { SCRIPT } from '../sdk/codebase.ts';
import { MasarError } from '../workflow/error.ts';
import { bindingsFileOf, DIAGRAM, isBindings } from './document.ts';

const OF_NO_CONCERN = /^(\.|node_modules$|(package|package-lock|tsconfig.*)\.json$)|\.(test|spec|d)\.\w+$/;

export const TEST_FILE = /\.test\.(json|ya?ml)$/i;

const isTestFile = (file: string): boolean => TEST_FILE.test(file);

export const isScript = (file: string): boolean => SCRIPT.test(file);

/** The files that the paths name: each file itself, and those below each folder that may hold workflows. */
export async function filesAt(paths: string[], which: { code?: boolean } = {}): Promise<string[]> {
  const files: string[] = [];
  // A shell's `*.yaml` brings the tests along.
  for (const path of paths.every(isTestFile) ? paths : paths.filter((each) => !isTestFile(each))) {
    const inside = (await stat(path).catch(() => undefined))?.isDirectory() ? await filesIn(path, which) : [path];
    if (inside.length === 0) throw new MasarError('not-found', `${path}: the folder holds no .yaml or .json file`);
    files.push(...inside);
  }
  return files.filter((file) => !isBindings(file) || files.length === 1);
}

/** YAML and JSON and, with `code`, the TypeScript that imports Masar. Any other script may not be meant to run. */
export async function filesIn(folder: string, { code = false, below = true }): Promise<string[]> {
  const files: string[] = [];
  for (const path of await sourcesIn(folder, below))
    if (!isScript(path) || (code && (await declaresWorkflows(path)))) files.push(path);
  return files;
}

/** Every script, YAML and JSON file below the folder, but for tests, packages and what is hidden. */
export async function sourcesIn(folder: string, below = true): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (OF_NO_CONCERN.test(entry.name) || isBindings(entry.name)) continue;
    if (entry.isDirectory()) files.push(...(below ? await sourcesIn(path) : []));
    else if (/\.(json|ya?ml)$/i.test(path) || DIAGRAM.test(path) || isScript(path)) files.push(path);
  }
  return files.sort();
}

async function declaresWorkflows(path: string): Promise<boolean> {
  const text = /\.m?ts$/.test(path) ? await readFile(path, 'utf8').catch(() => '') : '';
  return /from\s*['"]masar['"]/.test(text) && !/\bstartMasar\(/.test(text);
}

/** The bindings of a diagram, if it has any. */
export function filesBeside(file: string): string[] {
  const bindings = bindingsFileOf(file);
  return bindings && existsSync(bindings) ? [bindings] : [];
}
