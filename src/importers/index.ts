import { basename, parse } from 'node:path';
import type { Description } from '../steps/connectors/described/description.ts';
import { checkWorkflow } from '../workflow/check.ts';
import { type Catalog, typesIn } from '../workflow/declaration.ts';
import type { Workflow } from '../workflow/definition.ts';
import { failureOf, MasarError } from '../workflow/error.ts';
import type { Finding } from '../workflow/finding.ts';
import { isObject, type Json, valueAt } from '../workflow/json.ts';
import { limits } from '../workflow/limits.ts';
import { type Unsupported, unsupportedIn } from '../workflow/placeholder.ts';
import { setupTasks } from '../workflow/setup.ts';
import { DIAGRAM, isBindings, parseDocuments, readText } from './document.ts';
import { filesBeside, isScript } from './files.ts';
import { type ImportedCredential, isN8nCredential, translateN8nCredential } from './n8n/credentials/index.ts';
import { withSigningSecret } from './n8n/credentials/signing.ts';
import { isN8nWorkflow, translateN8n } from './n8n/index.ts';
import { loadTranslators } from './n8n/translators.ts';
import { workflowsIn } from './unwrap.ts';

/** One workflow or credential of a file. Both are absent when there is an error. */
export interface Reading {
  workflow?: Workflow;
  credential?: ImportedCredential;
  connector?: Description;
  /** Which one, in a file that holds several. */
  label?: string;
  unsupported: Unsupported[];
  findings: Finding[];
}

export const NOT_A_WORKFLOW = 'this is not a workflow: it has neither `triggers` and `steps` nor `nodes`';

/** Code comes only from the operator's folder, and what is stored of it is changed only there. */
function refuseCode(document: Json, file = ''): void {
  if (isScript(file) || (valueAt(document, ['code']) && valueAt(document, ['triggers'])))
    throw new MasarError(
      'in-code',
      'a workflow in code is neither imported nor edited; change its file, in the folder of `masar start --workflows DIR`',
    );
}

/** Reads a file of any known format. Whatever is wrong with it, or with one workflow in it, comes back as a finding. */
export function readWorkflows(file: string, catalog: Catalog): Promise<Reading[]> {
  return Promise.all([file, ...filesBeside(file)].map(readText)).then(
    ([text = '', bindings]) => readWorkflowText(file, text, catalog, bindings),
    (error) => [unreadable(error)],
  );
}

async function readDiagram(file: string, text: string, catalog: Catalog, bindings?: string): Promise<Reading[]> {
  const { translateBpmn } = await import('./bpmn/index.ts');
  const translations = await translateBpmn(text, basename(file).replace(/(\.bpmn20)?\.\w+$/i, ''), bindings);
  await catalog.load(typesIn(translations));
  return translations.map(({ workflow, findings }, index) => {
    const reading = checked(workflow, catalog, findings);
    return translations.length > 1 ? labelled(reading, workflow as Json, index) : reading;
  });
}

export async function readWorkflowText(
  file: string,
  text: string,
  catalog: Catalog,
  bindings?: string,
): Promise<Reading[]> {
  try {
    refuseCode(null, file);
    if (isBindings(file)) throw new MasarError('bad-file', 'bindings are read with their diagram; name the .bpmn file');
    if (DIAGRAM.test(file) || (/^\s*</.test(text) && text.includes('omg.org/spec/BPMN/')))
      return await readDiagram(file, text, catalog, bindings);
    const { documents, leftOutFrom } = await parseDocuments(text, file);
    const [first] = documents;
    if (isObject(first) && (first.openapi || first.swagger)) {
      const { translateOpenApi } = await import('./openapi/index.ts');
      return [{ ...translateOpenApi(first, parse(file).name), unsupported: [] }];
    }
    const entries = workflowsIn(documents).flatMap((entry): Json[] =>
      isN8nCredential(entry) ? withSigningSecret(entry) : [entry],
    );
    if (entries.length === 0) throw new MasarError('bad-file', 'the file holds no workflow');
    if (entries.length > limits.workflowsPerFile)
      throw new MasarError('bad-file', `the file holds more workflows than the limit of ${limits.workflowsPerFile}`);
    await loadTypesIn(entries, catalog);
    const { name } = parse(file);
    const readings = entries.map((entry, index) =>
      entries.length === 1 || isN8nCredential(entry)
        ? readDocument(entry, catalog, name)
        : labelled(readDocument(entry, catalog, `${name} ${index + 1}`), entry, index),
    );
    if (leftOutFrom) {
      const message = `the text after the JSON, from line ${leftOutFrom}, was left out`;
      readings.at(-1)?.findings.push({ level: 'warning', code: 'trailing-text', message });
    }
    return readings;
  } catch (error) {
    return [unreadable(error)];
  }
}

/** Loads the connectors and translators that a document needs. */
export async function loadTypesIn(document: Json, catalog: Catalog): Promise<void> {
  const types = typesIn(document);
  await catalog.load(types);
  await loadTranslators(types, catalog);
}

/** Call `loadTypesIn` first. */
export function readDocument(document: Json, catalog: Catalog, fallbackName = 'Imported workflow'): Reading {
  try {
    if (isN8nCredential(document))
      return { credential: translateN8nCredential(document), unsupported: [], findings: [] };
    if (!isObject(document) || !['nodes', 'steps', 'triggers'].some((key) => key in document))
      throw new MasarError('bad-file', NOT_A_WORKFLOW);
    refuseCode(document);
    const { workflow, findings } = isN8nWorkflow(document)
      ? translateN8n(document, catalog, fallbackName)
      : { workflow: document as unknown as Workflow, findings: [] };
    return checked(workflow, catalog, findings);
  } catch (error) {
    return unreadable(error);
  }
}

export function checked(workflow: Workflow, catalog: Catalog, findings: Finding[] = []): Reading {
  findings.push(...checkWorkflow(workflow as Json, catalog));
  if (findings.some(({ level }) => level === 'error')) return { unsupported: [], findings };
  for (const task of setupTasks(workflow, catalog)) findings.push({ level: 'note', code: 'setup', ...task });
  return { workflow, unsupported: unsupportedIn(workflow, catalog), findings };
}

export function unreadable(error: unknown): Reading {
  return { unsupported: [], findings: [{ level: 'error', ...failureOf(error) }] };
}

function labelled(reading: Reading, entry: Json, index: number): Reading {
  const name = valueAt(entry, ['name']);
  const workflow = `${index + 1}${typeof name === 'string' ? ` "${name}"` : ''}`;
  return {
    ...reading,
    label: workflow,
    unsupported: reading.unsupported.map((problem) => ({ workflow, ...problem })),
    findings: reading.findings.map((finding) => ({ workflow, ...finding })),
  };
}
