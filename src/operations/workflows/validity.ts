// What keeps a workflow from being published or run.
import { checkWorkflow } from '../../workflow/check.ts';
import { type Catalog, typesIn } from '../../workflow/declaration.ts';
import type { Workflow } from '../../workflow/definition.ts';
import { describeFailure, MasarError } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import type { Json } from '../../workflow/json.ts';
import { plainJson } from '../../workflow/json.ts';
import { unsupportedIn } from '../../workflow/placeholder.ts';

/** A saved draft may have mistakes. */
export async function requireValid(workflow: Workflow, catalog: Catalog): Promise<void> {
  await catalog.load(typesIn(workflow));
  const errors = checkWorkflow(workflow as Json, catalog).filter(({ level }) => level === 'error');
  if (errors.length > 0) throw refusalFor(errors);
}

/** Names the first error, and carries all the findings. */
export function refusalFor(findings: Finding[]): MasarError {
  const {
    code = 'invalid',
    message = 'not a workflow',
    step,
    field,
  } = findings.find(({ level }) => level === 'error') ?? {};
  return new MasarError(code, message, { step, field, details: plainJson({ findings }) });
}

export function requireRunnable(workflow: Workflow, catalog: Catalog): void {
  const unsupported = unsupportedIn(workflow, catalog);
  if (unsupported.length > 0)
    throw new MasarError(
      'unsupported',
      `"${workflow.name}" cannot run: ${unsupported.map(describeFailure).join('; ')}`,
    );
}
