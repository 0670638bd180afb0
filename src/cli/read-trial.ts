import { type FileReadings, readFiles } from '../importers/code.ts';
import { isScript } from '../importers/files.ts';
import { takeIn } from '../operations/workflows/deploy.ts';
import type { Codebase } from '../sdk/codebase.ts';
import { catalog } from '../server/catalog.ts';
import { readFolder } from '../server/workflow-folder.ts';
import type { Workflow } from '../workflow/definition.ts';
import { MasarError } from '../workflow/error.ts';
import { exitWhenDone } from './exit.ts';
import { complain } from './output.ts';

export interface ReadTrial {
  workflow: Workflow;
  /** Itself, and those of the files that it imports and of the folder. */
  callees: Workflow[];
  codebase: Codebase;
}

/** The workflow of a file in any format, for a command that runs it. With a mistake, it complains and gives nothing. */
export async function readTrial(file: string, folder: string | undefined): Promise<ReadTrial | undefined> {
  if (folder || isScript(file)) exitWhenDone();
  const others = folder ? await readFolder(folder) : [];
  const files: FileReadings[] = [];
  for await (const each of readFiles([file], catalog)) files.push(each);
  const readings = files.find(({ imported }) => !imported)?.readings ?? [];
  const [reading, another] = [readings.find(({ isDefault }) => isDefault) ?? readings].flat();
  if (!reading) throw new MasarError('bad-file', `${file} exports no workflow of its own`);
  if (reading.credential) throw new MasarError('bad-file', `${file} holds credentials, which are imported, not run`);
  if (reading.connector) throw new MasarError('bad-file', `${file} describes an API, which is imported, not run`);
  if (another) {
    const hint = isScript(file) ? '; make that one its default export' : '';
    throw new MasarError('bad-file', `${file} holds several workflows, and only one can be run${hint}`);
  }
  for (const finding of reading.findings) if (finding.level === 'error') complain(finding, file);
  if (!reading.workflow) return undefined;

  const codebase: Codebase = new Map();
  const callees = [...takeIn({ codebase }, [...files, ...others], []).values()].map(({ workflow }) => workflow);
  return { workflow: reading.workflow, callees, codebase };
}
