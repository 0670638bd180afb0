import { type AnyNode, type Expression, type Options, type Program, parse, parseExpressionAt } from 'acorn';
import { full } from 'acorn-walk';
import { messageOf } from './error.ts';
import { shortened } from './text.ts';

export interface LiteralPart {
  kind: 'literal';
  text: string;
}

export interface ExpressionPart {
  kind: 'expression';
  /** What stands between the braces; the positions in `tree` count from its start. */
  source: string;
  tree: Expression;
}

/** An expression that does not parse. Nothing after it is read, because its end is not known. */
export interface BrokenPart {
  kind: 'broken';
  syntaxError: string;
}

export type TemplatePart = LiteralPart | ExpressionPart | BrokenPart;

/** What a value is worked out from: expressions, of which a constant has none, or the clock or chance itself. */
export type Formula = AnyNode[] | 'clock' | 'chance';

const syntax: Options = { ecmaVersion: 2024, preserveParens: true };
const closing = /(?:[\s;]|\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/(?:(?!\}\}).)*(?=\}\}|\r|\n))*(?=\}\})/y;

export function isTemplate(text: string): boolean {
  const open = text.indexOf('{{');
  return open >= 0 && text.includes('}}', open + 2);
}

/** A template that yields exactly this text. */
export function escapeTemplate(text: string): string {
  return isTemplate(text) ? escapePiece(text) : text;
}

/** The same for text that expressions will stand beside, whose braces must not join its own. */
export function escapePiece(text: string): string {
  return text.replace(/\{{2,}|\{$/g, "{{ '$&' }}");
}

export function splitTemplate(text: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let rest = text;
  while (isTemplate(rest)) {
    const open = rest.indexOf('{{');
    if (open > 0) parts.push({ kind: 'literal', text: rest.slice(0, open) });
    const part = readExpression(rest.slice(open + 2));
    parts.push(part);
    if (part.kind === 'broken') return parts;
    rest = rest.slice(open + part.source.length + 4);
  }
  if (rest) parts.push({ kind: 'literal', text: rest });
  return parts;
}

/** Reads the expression at the start of `text`, up to the `}}` that closes it. */
function readExpression(text: string): ExpressionPart | BrokenPart {
  const nearest = text.slice(0, text.indexOf('}}') + 2);
  // The nearest braces come first, so that a line comment cannot hide them.
  const part = parseUpToBraces(nearest);
  return part.kind === 'expression' || nearest === text ? part : parseUpToBraces(text);
}

function parseUpToBraces(text: string): ExpressionPart | BrokenPart {
  let problem = 'expected }} after one expression';
  try {
    const tree = parseExpressionAt(text, 0, syntax);
    closing.lastIndex = tree.end;
    if (closing.test(text)) return { kind: 'expression', source: text.slice(0, closing.lastIndex), tree };
  } catch (error) {
    problem = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
  }
  return { kind: 'broken', syntaxError: `${problem} in ${quoteExpression(text.slice(0, text.indexOf('}}')))}` };
}

/** What is inside `raw()`, by which an author says that a value is markup; undefined for any other expression. */
export function insideRaw({ source, tree }: ExpressionPart): ExpressionPart | undefined {
  if (tree.type !== 'CallExpression' || !isVariable(tree.callee, 'raw')) return undefined;
  const part = parseUpToBraces(`${source.slice(0, tree.callee.start)}${source.slice(tree.callee.end)}}}`);
  return part.kind === 'expression' ? part : undefined;
}

export function formulaOf(value: unknown): Formula {
  return splitTemplate(String(value)).flatMap((part) => (part.kind === 'expression' ? [part.tree] : []));
}

/** The tree of the body of an async function, or its syntax error. */
export function parseCode(source: string): Program | string {
  try {
    return parse(source, { ...syntax, allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true });
  } catch (error) {
    return messageOf(error).replace(/\((\d+):\d+\)$/, '[line $1]');
  }
}

/** An expression as messages show it: on one line, and cut short when long. */
export function quoteExpression(source: string): string {
  const line = source.trim().replace(/\s+/g, ' ');
  return `{{ ${shortened(line, 80)} }}`;
}

/** The steps that a template names literally, and its syntax error if it has one. */
export function inspectTemplate(text: string): { steps: string[]; syntaxError?: string } {
  const steps = new Set<string>();
  for (const part of splitTemplate(text)) {
    if (part.kind === 'broken') return { steps: [...steps], syntaxError: part.syntaxError };
    if (part.kind === 'literal') continue;
    full(part.tree, (node) => {
      const step = stepNamedBy(node);
      if (step !== undefined) steps.add(step);
    });
  }
  return { steps: [...steps] };
}

/** The X of `$('X')`, `$items('X')`, `$node['X']` or `$node.X`. */
export function stepNamedBy(node: AnyNode): string | undefined {
  if (node.type === 'MemberExpression') return isVariable(node.object, '$node') ? propertyNamedBy(node) : undefined;
  if (node.type !== 'CallExpression') return undefined;
  return isVariable(node.callee, '$') || isVariable(node.callee, '$items') ? literalText(node.arguments[0]) : undefined;
}

/** The key of `a.key` or `a['key']`. */
export function propertyNamedBy(node: AnyNode): string | undefined {
  if (node.type !== 'MemberExpression') return undefined;
  return !node.computed && node.property.type === 'Identifier' ? node.property.name : literalText(node.property);
}

/** The f of `f()` or `a.f()`; empty for anything else. */
export function calleeOf(node: AnyNode): string {
  if (node.type !== 'CallExpression') return '';
  return node.callee.type === 'Identifier' ? node.callee.name : (propertyNamedBy(node.callee) ?? '');
}

export function isVariable(node: AnyNode, name: string): boolean {
  return node.type === 'Identifier' && node.name === name;
}

export function literalText(node: AnyNode | undefined): string | undefined {
  if (node?.type === 'Literal' && typeof node.value === 'string') return node.value;
  if (node?.type === 'TemplateLiteral' && node.quasis.length === 1) return node.quasis[0]?.value.cooked ?? undefined;
  return undefined;
}
