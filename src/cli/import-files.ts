import type { Api } from '../api/v1/client.ts';
import { readText } from '../importers/document.ts';
import { filesAt, filesBeside } from '../importers/files.ts';
import { describeFailure, failureOf } from '../workflow/error.ts';
import { complain, print, tell } from './output.ts';
import { tellOfSetup } from './setup.ts';

export async function importFiles(api: Api, paths: string[], publish: boolean, name?: string): Promise<void> {
  const files: { name: string; text: string }[] = [];
  for (const name of (await filesAt(paths)).flatMap((file) => [file, ...filesBeside(file)]))
    await readText(name).then(
      (text) => files.push({ name, text }),
      (error) => complain(failureOf(error), name),
    );

  for (const { file, stored, unsupported, findings } of (await api('POST /imports', { files, publish, name }))
    .results) {
    if (stored?.kind === 'credential') print(`Imported credential "${stored.name}" as ${stored.id}`);
    else if (stored?.kind === 'connector')
      print(
        `Imported "${stored.name}" as the connector ${stored.id}; \`masar connectors show ${stored.id}\` lists its steps`,
      );
    else if (stored)
      print(
        `${stored.published ? 'Published' : 'Imported'} "${stored.name}" as ${stored.id} (version ${stored.version?.split('@').at(-1)})`,
      );
    for (const problem of unsupported) tell(`${file}: unsupported: ${describeFailure(problem)}`);
    for (const finding of findings) {
      if (finding.level === 'error') complain(finding, file);
      else if (finding.level === 'warning') tell(`${file}: warning: ${describeFailure(finding)}`);
      else if (finding.code === 'key-moved') tell(`${file}: ${describeFailure(finding)}`);
      else if (finding.code === 'setup' && stored?.published) tellOfSetup(finding);
    }
  }
}
