import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type FileReadings, readFiles } from '../importers/code.ts';
import { filesIn, sourcesIn } from '../importers/files.ts';
import { NOT_A_WORKFLOW } from '../importers/index.ts';
import { deploy, type Remark } from '../operations/workflows/deploy.ts';
import { isUnavailable, MasarError, messageOf } from '../workflow/error.ts';
import { catalog } from './catalog.ts';
import type { Installation } from './installation.ts';

const LOOK_EVERY_MS = 300;

/** The workflows of a folder, without its other files, such as those that hold data or settings. */
export async function readFolder(path: string): Promise<FileReadings[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory())
    throw new MasarError('not-found', `there is no folder ${path} to load workflows from`);
  const files: FileReadings[] = [];
  for await (const file of readFiles(await filesIn(path, { code: true }), catalog)) {
    const readings = file.readings.filter(({ findings }) => findings[0]?.message !== NOT_A_WORKFLOW);
    files.push({ ...file, readings });
  }
  return files;
}

/** The operator's folder of workflows, drawn and in code. */
export class WorkflowFolder {
  private readonly installation: Installation;
  private readonly path: string;
  private readonly by: string;
  /** When each file had last changed, of the folder and of what it imports. */
  private stamps = new Map<string, number>();

  constructor(installation: Installation, path: string, by: string) {
    this.installation = installation;
    this.path = path;
    this.by = by;
  }

  async load(): Promise<Remark[]> {
    const { installation, path, by } = this;
    installation.workflowFolder = resolve(path);
    // Taken first, so that a file which is saved meanwhile is loaded again.
    const before = await stampsOf(await sourcesIn(path).catch(() => []));
    this.stamps = before;
    const files = await readFolder(path);
    this.stamps = new Map([...(await stampsOf(files.flatMap(({ sources }) => sources))), ...before]);
    return deploy(installation, { source: resolve(path), files, by, prune: true });
  }

  /** Loads it again after each change. It looks instead of listening, which also works across a container's mounts. */
  async *watch(signal: AbortSignal): AsyncGenerator<Remark> {
    let lastTrouble = '';
    while (await sleep(LOOK_EVERY_MS, true, { signal }).catch(() => false)) {
      try {
        if (await this.hasChanged()) yield* await this.load();
        lastTrouble = '';
      } catch (error) {
        // So that the next look loads it again.
        if (isUnavailable(error)) for (const file of this.stamps.keys()) this.stamps.set(file, Number.NaN);
        if (messageOf(error) !== lastTrouble) yield { level: 'error', message: messageOf(error) };
        lastTrouble = messageOf(error);
      }
    }
  }

  private async hasChanged(): Promise<boolean> {
    const now = await stampsOf([...(await sourcesIn(this.path)), ...this.stamps.keys()]);
    return [...now].some(([file, stamp]) => this.stamps.get(file) !== stamp);
  }
}

async function stampsOf(files: string[]): Promise<Map<string, number>> {
  const stampOf = async (file: string): Promise<number> => (await stat(file).catch(() => undefined))?.ctimeMs ?? 0;
  return new Map(await Promise.all(files.map(async (file) => [file, await stampOf(file)] as const)));
}
