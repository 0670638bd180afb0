import { hash } from 'node:crypto';
import type { Catalog } from '../../workflow/declaration.ts';
import { type Workflow, workflowSchema } from '../../workflow/definition.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Finding } from '../../workflow/finding.ts';
import { graphOf, inputCountOf } from '../../workflow/graph.ts';
import { isObject, type Json, type JsonObject, plainJson, stringOf } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { reconcileAnswers } from './answering.ts';
import { Attachments } from './attachments.ts';
import { type N8nNode, readNodes } from './file.ts';
import { type Link, linksBy, MAIN, readLinks, sourcesOf } from './links.ts';
import { addMcpAnswers } from './mcp-server.ts';
import { placeholderFor, type Surroundings, type Translated, translateNode } from './node.ts';
import { inRunningOrder } from './order.ts';
import { Report } from './report.ts';
import { splitSequels } from './sequels.ts';
import { settingsOf } from './settings.ts';

const UNUSED = 'no node that Masar runs uses this sub-node';

export function isN8nWorkflow(document: Json): document is JsonObject {
  return isObject(document) && 'nodes' in document && !('steps' in document);
}

/** `fallbackName` is for an export that has no name, such as one copied from the canvas. */
export function translateN8n(
  document: JsonObject,
  catalog: Catalog,
  fallbackName: string,
): { workflow: Workflow; findings: Finding[] } {
  const { name, description, nodes: entries } = document;
  if (!Array.isArray(entries)) throw new MasarError('bad-file', 'expected a list of nodes', { field: 'nodes' });
  if (entries.length > limits.stepsPerWorkflow)
    throw new MasarError('bad-file', `there are more than the limit of ${limits.stepsPerWorkflow}`, { field: 'nodes' });
  const report = new Report();
  const { nodes, notes } = readNodes(entries, report);
  const links = readLinks(document.connections, nodes, report);
  reconcileAnswers(nodes, links, report);
  addMcpAnswers(nodes, links);

  const workflow: Workflow = {
    id: idOf(document, report),
    name: stringOf(name ?? '').trim() || fallbackName,
    description: (typeof description === 'string' && description) || undefined,
    settings: settingsOf(document, report),
    triggers: [],
    steps: [],
    canvas: {
      positions: Object.fromEntries(nodes.map(({ name, position }) => [name, position])),
      notes: notes.length > 0 ? notes : undefined,
    },
  };
  addNodes(workflow, nodes, links, catalog, report);
  connect(workflow, links, catalog, report);
  splitSequels(workflow, report);
  reportOnWhole(workflow, nodes, report);
  return { workflow: plainJson(workflow), findings: report.findings };
}

function addNodes(workflow: Workflow, nodes: N8nNode[], links: Link[], catalog: Catalog, report: Report): void {
  const [arriving, leaving] = [linksBy('to', links), linksBy('from', links)];
  const attachments = new Attachments(nodes, links);
  const around = ({ name }: N8nNode): Surroundings => ({
    attachments,
    catalog,
    report,
    arriving: arriving(name),
    leaving: leaving(name),
  });
  const add = (node: N8nNode, { kind, definition }: Translated, disabled: boolean | undefined): void => {
    const common = { name: node.name, type: definition.type, note: node.notes || undefined, disabled };
    if (kind === 'trigger') workflow.triggers.push({ ...common, ...definition });
    else workflow.steps.push({ ...common, after: [], ...definition });
  };
  const ordered = inRunningOrder(nodes, links, workflow.settings?.order === 'breadth-first');
  const isPart = (node: N8nNode): boolean => attachments.isSubNode(node) && !attachments.isTool(node);
  const folded = new Set<string>();
  for (const node of ordered.filter((each) => !isPart(each))) {
    const translated = translateNode(node, around(node));
    add(node, translated, attachments.isReached(node) ? node.disabled : true);
    for (const name of translated.folded ?? []) folded.add(name);
  }
  // What lacks support is said by the node that it is attached to.
  for (const node of ordered.filter(isPart)) {
    if (folded.has(node.name)) delete workflow.canvas?.positions?.[node.name];
    else add(node, { kind: 'step', definition: placeholderFor(node, [UNUSED], around(node)) }, true);
  }
}

/** Without an id of its own, only the very same export is the same workflow: names repeat, and must not overwrite. */
function idOf(document: JsonObject, report: Report): string {
  const given = stringOf(document.id ?? '');
  if (workflowSchema.shape.id.safeParse(given).success) return given;
  const made = hash('sha256', JSON.stringify(document)).slice(0, 16);
  if (given) report.warn('bad-id', `"${given}" cannot be an id, so the workflow has the id ${made}`, undefined, 'id');
  return made;
}

/** Exports keep links to outputs and inputs that a later change of settings took away. */
function connect(workflow: Workflow, links: Link[], catalog: Catalog, report: Report): void {
  const { outputs } = graphOf(workflow, catalog);
  const inputs = new Map(workflow.steps.map((step) => [step.name, inputCountOf(step, catalog)]));
  const usable = links.filter(({ kind, from, output, to, input }) => {
    if (kind !== MAIN) return false;
    const hasOutput = output < (outputs.get(from)?.length ?? 0);
    if (hasOutput && input < (inputs.get(to) ?? 0)) return true;
    const absent = hasOutput ? `input ${input} of "${to}"` : `output ${output} of "${from}"`;
    const message = `the connection to "${to}" needs ${absent}, which does not exist; it was left out`;
    report.warn('dangling-edge', message, from, 'connections');
    return false;
  });
  const arriving = linksBy('to', usable);
  for (const step of workflow.steps) step.after = sourcesOf(arriving(step.name));
}

function reportOnWhole({ triggers, steps, settings }: Workflow, nodes: N8nNode[], report: Report): void {
  if (triggers.every(({ disabled }) => disabled))
    report.warn('no-trigger', 'the workflow has no trigger, so nothing starts it; add one');
  const timed = triggers.find(({ cron, also, disabled }) => (cron || also) && !disabled);
  if (timed && !settings?.timezone) {
    const message =
      'the export names no time zone, so its times are in UTC; for that of the n8n server, import it with GENERIC_TIMEZONE set';
    report.warn('no-timezone', message, timed.name);
  }
  const allBlank = nodes.every(({ parameters }) => Object.keys(parameters).length === 0);
  if (allBlank && steps.some(({ type }) => type !== 'no-op'))
    report.warn('blank-parameters', 'the parameters of every node are blank; the export seems to have been stripped');
  report.note('safer', 'an execution goes on after a crash, and one that fails is kept as a dead letter to replay');
}
