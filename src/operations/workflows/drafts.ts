// Editing. Every save is a version, so nothing that anyone saved is ever lost; one with mistakes just cannot be published.

import { refusedCredentials } from '../../access/credential-rights.ts';
import type { Version } from '../../engine/plan.ts';
import { parseDocuments } from '../../importers/document.ts';
import { loadTypesIn, readDocument } from '../../importers/index.ts';
import { workflowsIn } from '../../importers/unwrap.ts';
import type { Queries } from '../../store/database.ts';
import { listVersions } from '../../store/workflows.ts';
import { checkWorkflow } from '../../workflow/check.ts';
import { type Problem, typesIn } from '../../workflow/declaration.ts';
import { idOf, type Workflow, workflowSchema } from '../../workflow/definition.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import type { Json } from '../../workflow/json.ts';
import { unsupportedIn } from '../../workflow/placeholder.ts';
import { reviewWorkflow } from '../../workflow/review/index.ts';
import { credentialProblems } from '../credentials/use.ts';
import type { Workplace } from '../workplace.ts';
import { loadFacts } from './review-facts.ts';
import { refusalFor } from './validity.ts';
import { saveWorkflow } from './versions.ts';

/** One workflow in any known format, as JSON or as the text of a file. */
export interface Written {
  workflow?: object | undefined;
  text?: string | undefined;
}

/** `workflow` is there whenever it has a workflow's outer shape, whatever is wrong with its steps. */
export async function readDraft(
  { catalog }: Workplace,
  { workflow, text }: Written,
): Promise<{ workflow?: Workflow; findings: Finding[] }> {
  if ((workflow === undefined) === (text === undefined))
    throw new MasarError('bad-input', 'give either `workflow` or `text`');
  try {
    const [document = null, another] = workflowsIn(
      text === undefined ? (workflow as Json) : (await parseDocuments(text)).documents,
    );
    if (another) throw new MasarError('bad-file', 'this holds several workflows; import it instead');
    await loadTypesIn(document, catalog);
    const reading = readDocument(document, catalog);
    if (reading.credential) throw new MasarError('bad-file', 'this is a credential; import it instead');
    const shaped = workflowSchema.safeParse(document).success ? (document as unknown as Workflow) : undefined;
    return { workflow: reading.workflow ?? shaped, findings: reading.findings };
  } catch (error) {
    return { findings: [{ level: 'error', ...failureOf(error) }] };
  }
}

export async function requireDraft(workplace: Workplace, written: Written): Promise<Workflow> {
  const { workflow, findings } = await readDraft(workplace, written);
  if (!workflow) throw refusalFor(findings);
  return workflow;
}

/** Everything to tell `by` before they publish: the workflow's own findings, and those of this installation. */
export async function reviewDraft(
  workplace: Workplace,
  workflow: Workflow,
  by: string,
  known?: Finding[],
): Promise<Finding[]> {
  const { catalog, credentials, queries } = workplace;
  await catalog.load(typesIn(workflow));
  const own = known ?? checkWorkflow(workflow as Json, catalog);
  const as = (level: Finding['level'], code: string, problems: Problem[]): Finding[] =>
    problems.map((problem) => ({ ...problem, level, code }));
  const isValid = own.every(({ level }) => level !== 'error');
  return [
    ...own,
    ...as('error', 'unsupported', isValid ? unsupportedIn(workflow, catalog) : []),
    ...as('error', 'credential-refused', await refusedCredentials(credentials.store, queries, workflow, by)),
    ...as('warning', 'credential', await credentialProblems(credentials.store, workflow)),
    ...(isValid ? reviewWorkflow(workflow, catalog, await loadFacts(workplace)) : []),
  ];
}

export async function createWorkflow(workplace: Workplace, workflow: Workflow, by: string): Promise<Version> {
  const id = workflow.id ?? (await unusedId(workplace.queries, idOf(workflow)));
  return saveWorkflow(workplace, { ...workflow, id }, { by, publish: false, basedOn: null });
}

/** Refused unless `basedOn` is still the newest version. */
export function saveDraft(
  workplace: Workplace,
  workflow: Workflow,
  { id, basedOn, by }: { id: string; basedOn: string; by: string },
): Promise<Version> {
  if (workflow.id !== undefined && workflow.id !== id)
    throw new MasarError('bad-input', `the id of a workflow cannot change; it is "${id}"`, { field: 'id' });
  return saveWorkflow(workplace, { ...workflow, id }, { by, publish: false, basedOn });
}

/** Not even that of a deleted workflow, whose record and state the new one would take over. */
async function unusedId(queries: Queries, wanted: string): Promise<string> {
  for (let number = 1; ; number++) {
    const id = number === 1 ? wanted : `${wanted.slice(0, 120)}-${number}`;
    if ((await listVersions(queries, id, { limit: 1 })).length === 0) return id;
  }
}
