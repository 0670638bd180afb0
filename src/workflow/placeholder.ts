import { z } from 'zod';
import type { Catalog, Declaration, Problem } from './declaration.ts';
import type { TriggerDefinition, Workflow } from './definition.ts';
import { lackedBy } from './environment.ts';
import { jsonValue } from './fields.ts';
import { formatPath, type JsonObject, stringsIn, valueAt } from './json.ts';
import { limits } from './limits.ts';
import { isTemplate, splitTemplate } from './template.ts';

export const PLACEHOLDER = 'placeholder';

/** `type` is that of the imported node. */
export type Unsupported = Problem & { type?: string };

/** Serves as a step and as a trigger. */
export const placeholderDeclaration = {
  type: PLACEHOLDER,
  summary:
    'Stands for something in an imported file that Masar cannot run. A workflow that has one cannot be published.',
  options: z.strictObject({
    missing: z.array(z.string()).min(1).describe('What is not supported.'),
    original: jsonValue.describe('The node as it was imported.'),
    attachments: z.array(jsonValue).optional().describe('Its connections that carry no items, such as to a tool.'),
    inputs: z.int().min(1).max(limits.portsPerStep).default(1),
    outputs: z.int().min(1).max(limits.portsPerStep).default(1),
  }),
  literal: ['missing', 'original', 'attachments', 'inputs', 'outputs'],
  inputs: (written: JsonObject): number => Number(written.inputs ?? 1),
  outputs: (written: JsonObject): string[] =>
    Array.from({ length: Number(written.outputs ?? 1) }, (_, index) => String(index)),
};

/** What keeps a workflow from running. What is disabled does nothing, so it lacks nothing. */
export function unsupportedIn({ triggers, steps }: Workflow, catalog: Catalog): Unsupported[] {
  const inEach = (nodes: TriggerDefinition[], types: ReadonlyMap<string, Declaration>): Unsupported[] =>
    nodes
      .filter(({ disabled }) => !disabled)
      .flatMap((node) => lackOf(node, types.get(node.type)).map((each) => ({ step: node.name, ...each })));
  return [...inEach(triggers, catalog.triggers), ...inEach(steps, catalog.steps)];
}

function lackOf(node: TriggerDefinition, declaration: Declaration | undefined): Unsupported[] {
  if (node.type === PLACEHOLDER) {
    const type = valueAt(node.original, ['type']);
    return (node.missing as string[]).map((message) => ({ ...(typeof type === 'string' && { type }), message }));
  }
  const { note: _, ...written } = node as JsonObject;
  const inTemplates = [...stringsIn(written)]
    .filter(([text, path]) => isTemplate(text) && !declaration?.literal?.includes(String(path[0])))
    .flatMap(([text, path]) =>
      splitTemplate(text)
        .flatMap((part) => ('tree' in part ? lackedBy(part.tree) : []))
        .map((message) => ({ field: formatPath(path), message })),
    );
  return [...(declaration?.lacks?.(written) ?? []), ...inTemplates];
}
