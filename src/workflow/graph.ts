import type { Catalog, Problem } from './declaration.ts';
import { optionsOf, type Source, type StepDefinition, stepFields, triggerFields, type Workflow } from './definition.ts';
import { listOf } from './fields.ts';
import { didYouMean } from './spelling.ts';

export interface Edge {
  from: string;
  output: number;
  to: string;
  input: number;
}

export interface Graph {
  /** In the order of the steps that they lead to. */
  edges: Edge[];
  /** The names of the outputs of every trigger and step. */
  outputs: Map<string, string[]>;
  problems: Problem[];
}

/** Turns each step's `after`, written or implied, into edges. */
export function graphOf(workflow: Workflow, catalog: Catalog): Graph {
  const graph: Graph = { edges: [], outputs: new Map(), problems: [] };
  for (const trigger of workflow.triggers) {
    graph.outputs.set(
      trigger.name,
      catalog.triggers.get(trigger.type)?.outputs?.(optionsOf(trigger, triggerFields)) ?? ['main'],
    );
  }
  for (const step of workflow.steps) {
    const own = catalog.steps.get(step.type)?.outputs?.(optionsOf(step, stepFields)) ?? ['main'];
    graph.outputs.set(step.name, step.onError === 'branch' ? [...own, 'error'] : own);
    if (step.tool) graph.outputs.set(step.name, []);
  }
  let before: Source[] = workflow.triggers.map((trigger) => trigger.name);
  for (const step of workflow.steps) {
    if (step.tool) continue;
    for (const source of step.after === undefined ? before : listOf(step.after)) {
      const edge = edgeTo(step, source, graph, catalog);
      if (typeof edge === 'string') graph.problems.push({ step: step.name, field: 'after', message: edge });
      else graph.edges.push(edge);
    }
    before = [step.name];
  }
  for (const step of workflow.steps) if (!step.disabled) graph.problems.push(...unheeded(step, graph, catalog));
  for (const step of workflow.steps) graph.problems.push(...checkNamedSteps(step, workflow, graph, catalog));
  return graph;
}

function checkNamedSteps(
  step: StepDefinition,
  { settings }: Workflow,
  { outputs }: Graph,
  catalog: Catalog,
): Problem[] {
  const body = catalog.steps.get(step.type)?.body?.(optionsOf(step, stepFields));
  return Object.entries({ interrupts: step.interrupts, steps: body }).flatMap(([field, names]) => {
    if (!names) return [];
    const unknown = names === 'all' ? [] : names.filter((name) => !outputs.has(name));
    const messages = unknown.map((name) => `there is no step named "${name}"${didYouMean(name, outputs.keys())}`);
    if ((settings?.order ?? 'parallel') !== 'parallel') messages.push('this needs the setting `order: parallel`');
    return messages.map((message) => ({ step: step.name, field, message }));
  });
}

function unheeded(step: StepDefinition, { edges, outputs }: Graph, catalog: Catalog): Problem[] {
  if (catalog.looseEnds) return [];
  const own = catalog.steps.get(step.type)?.heededOutputs?.(optionsOf(step, stepFields)) ?? [];
  const branches = step.onError === 'branch' && !step.failedItems?.droppable && !step.tool;
  return (branches ? [...own, 'error'] : own)
    .filter((name) => !edges.some(({ from, output }) => from === step.name && outputs.get(from)?.[output] === name))
    .map((name) => ({
      step: step.name,
      message: `no step follows its output "${name}"; add one, such as \`stop\` to fail or \`no-op\` to let it pass`,
    }));
}

export function inputCountOf(step: StepDefinition, catalog: Catalog): number {
  return catalog.steps.get(step.type)?.inputs?.(optionsOf(step, stepFields)) ?? 1;
}

function edgeTo(step: StepDefinition, source: Source, graph: Graph, catalog: Catalog): Edge | string {
  const { step: from, output: wanted = 0, input = 0 } = typeof source === 'string' ? { step: source } : source;
  const outputs = graph.outputs.get(from);
  if (!outputs) return `there is no step or trigger named "${from}"${didYouMean(from, graph.outputs.keys())}`;
  const output = typeof wanted === 'number' ? wanted : outputs.indexOf(wanted);
  if (outputs[output] === undefined)
    return `"${from}" has no output ${JSON.stringify(wanted)}; it has ${outputs.join(', ') || 'none'}`;
  const inputs = inputCountOf(step, catalog);
  if (input >= inputs) return `there is no input ${input}; inputs are numbered from 0 to ${inputs - 1}`;
  return { from, output, to: step.name, input };
}
