import type { AnyNode, CallExpression, MemberExpression } from 'acorn';
import { full } from 'acorn-walk';
import { type ExpressionPart, isVariable, propertyNamedBy } from '../workflow/template.ts';
import { changingMethods, methodNames } from './method-names.ts';
import { isPassedOn } from './passed-on.ts';

const routedMethods = new Set<string>([...Object.values(methodNames).flat(), ...changingMethods]);

/**
 * The body of the function that evaluates an expression in the sandbox. Four things cannot be left to plain JavaScript:
 * - the added methods, which work on null, and must not hide a field of the same name, go through `__method`;
 * - whatever is about to be changed goes through `__changing`, so that the change is undone afterwards;
 * - a field whose spelling is checked is read by `__field`;
 * - `$if` evaluates only the value that it chooses.
 */
export function rewrite({ source, tree }: ExpressionPart): string {
  const edits = new Edits();
  const flags = new Map<AnyNode, string>();

  /** Code that says whether a `?.` has cut short the chain that ends in `member`. */
  function wasCut(member: MemberExpression): string | undefined {
    let link: AnyNode = member;
    while ((link.type === 'MemberExpression' || link.type === 'CallExpression') && !link.optional)
      link = link.type === 'MemberExpression' ? link.object : link.callee;
    if (link.type === 'CallExpression') return 'null';
    if (link.type !== 'MemberExpression') return undefined;
    if (!flags.has(link)) {
      flags.set(link, `__before${flags.size}`);
      edits.wrap(link.object, `(${flags.get(link)} = `, ')');
    }
    return `${flags.get(link)} == null`;
  }

  function rewriteCall(call: CallExpression): void {
    const { callee, arguments: args } = call;
    const [first, yes, no] = args;
    if (isVariable(callee, '$if') && first && yes && args.every(({ type }) => type !== 'SpreadElement')) {
      edits.replace(call.start, first.start, '((');
      edits.replace(first.end, yes.start, ') ? (');
      if (no) edits.replace(yes.end, no.start, ') : (');
      edits.replace((no ?? yes).end, call.end, no ? '))' : ') : false)');
    }
    if (callee.type !== 'MemberExpression' || callee.object.type === 'Super') return;
    const name = propertyNamedBy(callee) ?? '';
    if (isVariable(callee.object, 'Object') && name === 'assign' && first && first.type !== 'SpreadElement')
      edits.wrap(first, '__changing(', ')');
    if (!routedMethods.has(name) || call.optional) return;
    const cut = wasCut(callee);
    edits.wrap(callee.object, '__method(', '');
    edits.replace(callee.object.end, callee.end, cut ? `, '${name}', ${cut})?.` : `, '${name}')`);
  }

  function rewriteRead(node: MemberExpression): void {
    edits.wrap(node.object, '__field(', '');
    edits.replace(node.object.end, node.end, `, ${JSON.stringify(propertyNamedBy(node))})`);
  }

  full(tree, (node) => {
    if (node.type === 'MemberExpression' && isPassedOn(node)) rewriteRead(node);
    if (node.type === 'CallExpression') rewriteCall(node);
    const target = changedBy(node);
    if (target?.type === 'MemberExpression' && target.object.type !== 'Super')
      edits.wrap(target.object, '__changing(', ')');
  });
  const declarations = flags.size > 0 ? `let ${[...flags.values()].join()}; ` : '';
  return `${declarations}return (${edits.applyTo(source.slice(0, tree.end))});`;
}

function changedBy(node: AnyNode): AnyNode | undefined {
  if (node.type === 'AssignmentExpression') return node.left;
  const changes = node.type === 'UpdateExpression' || (node.type === 'UnaryExpression' && node.operator === 'delete');
  return changes ? node.argument : undefined;
}

/** Changes to a text, made from the inside of its syntax tree outwards. */
class Edits {
  readonly #places = new Map<number, { closing: string; opening: string; text: string; end: number }>();

  wrap({ start, end }: AnyNode, opening: string, closing: string): void {
    this.#at(start).opening = opening + this.#at(start).opening;
    this.#at(end).closing += closing;
  }

  replace(start: number, end: number, text: string): void {
    Object.assign(this.#at(start), { text, end });
  }

  applyTo(source: string): string {
    let result = '';
    let done = 0;
    for (const [start, { closing, opening, text, end }] of [...this.#places].sort(([a], [b]) => a - b)) {
      if (start < done) continue;
      // The space keeps a keyword apart from what follows it, as in `return[1].sum()`.
      result += `${source.slice(done, start)}${closing}${opening && ` ${opening}`}${text}`;
      done = end;
    }
    return result + source.slice(done);
  }

  #at(position: number): { closing: string; opening: string; text: string; end: number } {
    const place = this.#places.get(position) ?? { closing: '', opening: '', text: '', end: position };
    this.#places.set(position, place);
    return place;
  }
}
