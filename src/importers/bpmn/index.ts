// BPMN 2.0 diagrams in, native workflows out: one for each process.

import { addTo } from '../../workflow/collections.ts';
import type { Workflow } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import { plainJson } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { Bindings } from './bindings.ts';
import { type Diagram, Draft } from './draft.ts';
import { translateProcess } from './flow.ts';
import { documentationOf, type Element, kindOf, labelOf, parseDiagram } from './model.ts';

export interface Translation {
  workflow: Workflow;
  findings: Finding[];
}

export async function translateBpmn(xml: string, fileName: string, bindingsText?: string): Promise<Translation[]> {
  const { definitions, unread } = await parseDiagram(xml);
  const processes = (definitions.rootElements ?? []).filter(
    (each) => kindOf(each) === 'process' && each.flowElements?.length,
  );
  if (processes.length === 0)
    throw new MasarError(
      'bad-file',
      ['the diagram has no process with anything in it', ...unread.slice(0, 1)].join(': '),
    );
  const diagram = surveyed(definitions, await Bindings.read(bindingsText));
  for (const process of processes) diagram.workflowIds.set(process.id, workflowIdOf(process, fileName));
  for (const process of processes) translateProcess(new Draft(diagram, workflowIdOf(process, fileName), process));

  const [first] = diagram.drafts as [Draft];
  for (const what of unread.slice(0, 20)) first.refuse(first.source, `what could not be read (${what})`, 'unread');
  for (const key of diagram.bindings.unused())
    first.findings.push({
      level: 'error',
      code: 'invalid',
      message: `the bindings file names "${key}", which is no task or start of the diagram`,
    });
  return diagram.drafts.map((draft) => ({ workflow: workflowOf(draft, fileName), findings: draft.findings }));
}

/** Modelling tools give the same few ids to every sketch, so those would replace one another. */
function workflowIdOf({ id, isExecutable }: Element, fileName: string): string {
  const unique = isExecutable && !/^process_?\d?$/i.test(id) ? id : `${fileName}.${id}`;
  return unique
    .replace(/[^\p{L}\p{N}_.-]/gu, '-')
    .slice(-128)
    .replace(/^\./, '-');
}

function workflowOf({ diagram, id, source, triggers, steps, positions }: Draft, fileName: string): Workflow {
  const pool = diagram.definitions.rootElements
    ?.flatMap((each) => each.participants ?? [])
    .find((each) => each.processRef === source);
  const workflow = {
    id,
    name: labelOf(source) || (pool && labelOf(pool)) || (diagram.drafts.length > 1 ? id : fileName),
    description: documentationOf(source),
    ...diagram.bindings.workflow,
    triggers,
    steps,
    canvas: { positions: Object.fromEntries(positions) },
  };
  return plainJson(workflow);
}

/** Not every tool writes `incoming` and `outgoing`, so they are worked out from the flows. */
function surveyed(definitions: Element, bindings: Bindings): Diagram {
  const diagram: Diagram = {
    definitions,
    bindings,
    drafts: [],
    workflowIds: new Map(),
    elements: new Map(),
    places: new Map(),
    lanes: new Map(),
    incoming: new Map(),
    outgoing: new Map(),
    boundaries: new Map(),
  };
  const list = (lists: Diagram['incoming'], key: Element | undefined, element: Element): void => {
    if (key) addTo(lists, key, element);
  };
  const visit = (element: Element, depth: number): void => {
    if (depth > limits.bpmnNesting)
      throw new MasarError('bad-file', `the diagram nests deeper than the limit of ${limits.bpmnNesting}`);
    element.id ??= `${kindOf(element)}-${diagram.elements.size}`;
    diagram.elements.set(element.id, element);
    list(diagram.outgoing, element.sourceRef, element);
    list(diagram.incoming, element.targetRef, element);
    list(diagram.boundaries, element.attachedToRef, element);
    if (labelOf(element)) for (const node of element.flowNodeRef ?? []) diagram.lanes.set(node, labelOf(element));
    const { flowElements = [], laneSets = [], childLaneSet } = element;
    const lanes = [...laneSets, childLaneSet].flatMap((set) => set?.lanes ?? []);
    for (const inner of [...flowElements, ...lanes]) visit(inner, depth + 1);
  };
  for (const element of definitions.rootElements ?? []) visit(element, 0);
  for (const { plane } of definitions.diagrams ?? [])
    for (const { bpmnElement, bounds } of plane?.planeElement ?? [])
      if (bpmnElement && bounds) diagram.places.set(bpmnElement, bounds);
  return diagram;
}
