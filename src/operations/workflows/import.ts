import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Caller, requireAllowed } from '../../access/caller.ts';
import { requireMayWrite } from '../../access/credential-rights.ts';
import type { Version } from '../../engine/plan.ts';
import { bindingsFileOf } from '../../importers/document.ts';
import { type Reading, readWorkflowText } from '../../importers/index.ts';
import type { ImportedCredential } from '../../importers/n8n/credentials/index.ts';
import type { Description } from '../../steps/connectors/described/description.ts';
import { inBatches } from '../../workflow/collections.ts';
import { credentialsNamedIn } from '../../workflow/credentials.ts';
import { idOf, type Workflow } from '../../workflow/definition.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import type { Unsupported } from '../../workflow/placeholder.ts';
import { setupTasks } from '../../workflow/setup.ts';
import { saveConnector } from '../connectors.ts';
import { importCredential } from '../credentials/credentials.ts';
import { credentialProblems } from '../credentials/use.ts';
import type { Workplace } from '../workplace.ts';
import { type Saving, saveWorkflow, saveWorkflows } from './versions.ts';

export interface ImportRequest {
  files: { name: string; text: string }[];
  publish: boolean;
  /** For the connector, where one file describes an API. */
  name?: string | undefined;
  caller: Caller;
  publicUrl: string | undefined;
}

/** What became of one workflow or credential. `stored` is absent when it did not go in, and a finding says why. */
export interface Imported {
  file: string;
  stored?: {
    kind: 'workflow' | 'credential' | 'connector';
    id: string;
    name: string;
    version?: string;
    published?: boolean;
  };
  unsupported: Unsupported[];
  findings: Finding[];
}

const SAVED_TOGETHER = 25;
const MAY_DESCRIBE_AN_API = /\b(openapi|swagger)["']?\s*:/;

/** Connectors and credentials go in first, so that workflows find them. A bad file is named, and the others still go in. */
export async function importFiles(workplace: Workplace, request: ImportRequest): Promise<Imported[]> {
  if (request.publish) requireAllowed(request.caller, 'workflows:publish');
  const readings: (Reading & { file: string })[] = [];
  const report: Imported[] = [];
  const described = request.files.filter(({ text }) => MAY_DESCRIBE_AN_API.test(text));
  const texts = new Map<string | undefined, string>(request.files.map(({ name, text }) => [name, text]));
  const bindings = new Set(request.files.map(({ name }) => bindingsFileOf(name)));
  for (const { name: file, text } of new Set([...described, ...request.files])) {
    if (bindings.has(file)) continue;
    for (const reading of await readWorkflowText(file, text, workplace.catalog, texts.get(bindingsFileOf(file))))
      if (reading.connector) report.push(await storeConnector(reading.connector, { ...reading, file }));
      else readings.push({ ...reading, file });
    await nextTurn();
  }
  const alongside = readings.flatMap(({ workflow }) => workflow ?? []);
  const fileById = new Map<string, string>();

  async function storeConnector(connector: Description, { file, findings }: Imported): Promise<Imported> {
    const entry: Imported = { file, unsupported: [], findings };
    try {
      const twin = report.find(({ stored }) => request.name || stored?.name === connector.title);
      if (twin) throw new MasarError('id-taken', `${twin.file} gets the same name; import each with its own --name`);
      const saved = await saveConnector(workplace, connector, request);
      findings.push(...saved.findings);
      entry.stored = { kind: 'connector', id: saved.name, name: connector.title, version: connector.version };
    } catch (error) {
      findings.push({ level: 'error', ...failureOf(error) });
    }
    return entry;
  }

  async function storeCredential(credential: ImportedCredential, entry: Imported): Promise<void> {
    const { caller } = request;
    requireAllowed(caller, 'credentials:write');
    requireMayWrite(caller, await workplace.credentials.store.byId(credential.id), credential.written);
    const { id, name } = await importCredential(workplace, credential, { by: caller.name, alongside });
    entry.stored = { kind: 'credential', id, name };
  }

  function savingOf({ unsupported }: Pick<Reading, 'unsupported'>): Saving {
    return { by: request.caller.name, alongside, publish: request.publish && unsupported.length === 0 };
  }

  /** Saves none if anything is wrong with one. Each is then tried alone, which says what it is. */
  async function saveTogether(batch: Reading[]): Promise<Map<string, Version>> {
    const list = batch.flatMap((each): [Workflow, Saving][] =>
      each.workflow ? [[each.workflow, savingOf(each)]] : [],
    );
    const freeIds = new Set(list.map(([workflow]) => idOf(workflow)).filter((id) => !fileById.has(id)));
    const versions =
      list.length > 1 && freeIds.size === list.length ? await saveWorkflows(workplace, list).catch(() => []) : [];
    return new Map(versions.map((version) => [version.workflowId, version]));
  }

  async function storeWorkflow(workflow: Workflow, entry: Imported, saved: Map<string, Version>): Promise<void> {
    const id = idOf(workflow);
    const twin = fileById.get(id);
    if (twin) throw new MasarError('id-taken', `${twin} has the same id, "${id}"; give each its own`, { field: 'id' });
    const saving = savingOf(entry);
    const { publish } = saving;
    const version = saved.get(id) ?? (await saveWorkflow(workplace, workflow, saving));
    fileById.set(id, entry.file);
    entry.stored = { kind: 'workflow', id, name: workflow.name, version: version.id, published: publish };
    entry.findings.push(...(await findingsAfterStoring(workplace, workflow, version.workflow, request.publicUrl)));
    if (request.publish && !publish)
      throw new MasarError(
        'unsupported',
        'stored as a draft, which cannot be published until its placeholders are replaced',
      );
  }

  const credentials = readings.filter(({ credential }) => credential);
  const others = readings.filter(({ credential }) => !credential);
  for (const batch of [credentials, ...inBatches(others, SAVED_TOGETHER)]) {
    const saved = await saveTogether(batch);
    for (const { file, workflow, credential, unsupported, findings } of batch) {
      // What to set up is said again once it is stored, with this server's address.
      const entry: Imported = { file, unsupported, findings: findings.filter(({ code }) => code !== 'setup') };
      try {
        if (credential) await storeCredential(credential, entry);
        if (workflow) await storeWorkflow(workflow, entry, saved);
      } catch (error) {
        entry.findings.push({ level: 'error', ...failureOf(error) });
      }
      report.push(entry);
      await nextTurn();
    }
  }
  return report;
}

async function findingsAfterStoring(
  { credentials, catalog }: Workplace,
  written: Workflow,
  stored: Workflow,
  publicUrl: string | undefined,
): Promise<Finding[]> {
  const named = new Set(credentialsNamedIn(written).map(({ reference }) => reference));
  return [
    ...credentialsNamedIn(stored)
      .filter(({ reference }) => !named.has(reference))
      .map(
        ({ reference, step }): Finding => ({
          level: 'note',
          code: 'key-moved',
          step,
          message: `its key is now in credential ${reference}`,
        }),
      ),
    ...(await credentialProblems(credentials.store, stored)).map(
      (problem): Finding => ({ level: 'warning', code: 'credential', ...problem }),
    ),
    ...setupTasks(stored, catalog, publicUrl).map((task): Finding => ({ level: 'note', code: 'setup', ...task })),
  ];
}
