// What n8n's expressions and code mean that native ones do not, written out as plain native ones.
import type { AnyNode } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import {
  escapePiece,
  isVariable,
  parseCode,
  propertyNamedBy,
  splitTemplate,
  stepNamedBy,
} from '../../workflow/template.ts';
import type { N8nNode } from './file.ts';

/** A node in its workflow. */
export interface Place {
  node: N8nNode;
  nodes: readonly N8nNode[];
  /** The name of the node that feeds it. */
  previous: string | undefined;
}

const CODE_PARAMETERS = new Set(['jsCode', 'functionCode']);
const ABOUT_THE_FILE = /\$(?:mode|nodeVersion|nodeId|parameter)\b|\.param(?:s|eter)\b/;

/** What `$mode` says after each kind of trigger; after any other, it says `trigger`. */
const MODES = new Map([
  ['n8n-nodes-base.webhook', 'webhook'],
  ['n8n-nodes-base.formTrigger', 'webhook'],
  ['n8n-nodes-base.errorTrigger', 'error'],
  ['n8n-nodes-base.executeWorkflowTrigger', 'integrated'],
]);

/** The node's parameters, with a leading `=` still marking each template. */
export function parametersOf(place: Place): JsonObject {
  const convert = (value: Json, key?: string): Json => {
    if (Array.isArray(value)) return value.map((each) => convert(each));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, convert(each, name)]));
    if (typeof value !== 'string') return value;
    if (CODE_PARAMETERS.has(key ?? '')) return codeFor(value, place);
    return value.startsWith('=') ? `=${templateFor(value.slice(1), place)}` : value;
  };
  return convert(place.node.parameters) as JsonObject;
}

/** n8n reads `\{{` as text, halves the backslashes before an expression, and closes one that was left open. */
function templateFor(text: string, place: Place): string {
  let done = '';
  let rest = text;
  for (;;) {
    const opening = /(?<!\\)(?:\\\\)*\{\{/.exec(rest);
    if (!opening) return done + escapePiece(rest);
    const start = opening.index + opening[0].length - 2;
    const open = rest.slice(start);
    const [part] = splitTemplate(open.includes('}}') ? open : `${open}}}`);
    if (part?.kind !== 'expression') return done + rest;
    done += `${escapePiece(rest.slice(0, start).replaceAll('\\\\', '\\'))}{{${withFacts(part.source, part.tree, place)}}}`;
    rest = open.slice(part.source.length + 4);
  }
}

function codeFor(source: string, place: Place): string {
  const tree = ABOUT_THE_FILE.test(source) ? parseCode(source) : undefined;
  return typeof tree === 'object' ? withFacts(source, tree, place) : source;
}

/** Writes in what only the n8n file knows, such as the parameters of a node. */
function withFacts(source: string, tree: AnyNode, place: Place): string {
  if (!ABOUT_THE_FILE.test(source)) return source;
  const edits: { at: AnyNode; code: string }[] = [];
  fullAncestor(tree, (node, _state, ancestors) => {
    let value = factOf(node, place);
    let at = node;
    // Only the part that is read is written in.
    for (const outer of ancestors.toReversed().slice(1)) {
      if (typeof value !== 'object' || outer.type !== 'MemberExpression' || outer.object !== at) break;
      const key =
        propertyNamedBy(outer) ?? (outer.property.type === 'Literal' ? String(outer.property.value) : undefined);
      if (key === undefined || (Array.isArray(value) && !Object.hasOwn(value, key))) break;
      [value, at] = [valueAt(value, [key]) as Json | undefined, outer];
    }
    if (isVariable(node, '$mode')) edits.push({ at, code: modeOf(place) });
    else if (value !== undefined) edits.push({ at, code: codeOf(value) });
  });
  return edits
    .sort((a, b) => b.at.start - a.at.start)
    .reduce((text, { at, code }) => `${text.slice(0, at.start)}(${code})${text.slice(at.end)}`, source);
}

function factOf(reference: AnyNode, { node, nodes, previous }: Place): Json | undefined {
  if (isVariable(reference, '$nodeVersion')) return node.typeVersion;
  if (isVariable(reference, '$nodeId')) return valueAt(node.original, ['id']) as Json | undefined;
  if (isVariable(reference, '$parameter')) return node.parameters;
  if (reference.type !== 'MemberExpression' || !/^param(s|eter)$/.test(propertyNamedBy(reference) ?? ''))
    return undefined;
  const owner = isVariable(reference.object, '$input') ? previous : stepNamedBy(reference.object);
  return nodes.find(({ name }) => name === owner)?.parameters;
}

/** A parameter that is itself a template is evaluated where it is read. */
function codeOf(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(codeOf)}]`;
  if (isObject(value))
    return `{ ${Object.entries(value).map(([key, each]) => `[${JSON.stringify(key)}]: ${codeOf(each)}`)} }`;
  return typeof value === 'string' && value.startsWith('=')
    ? `$evaluateExpression(${JSON.stringify(value)})`
    : JSON.stringify(value);
}

function modeOf({ nodes }: Place): string {
  const choices = nodes.flatMap(({ name, type }) =>
    MODES.has(type) ? [`$(${JSON.stringify(name)}).isExecuted ? '${MODES.get(type)}' : `] : [],
  );
  return `$execution.mode === 'test' ? 'manual' : ${choices.join('')}'trigger'`;
}
