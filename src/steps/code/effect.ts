// What code does, read from its syntax tree. A value is followed through the variables that are set to it.
import type { AnyNode, CallExpression } from 'acorn';
import { full } from 'acorn-walk';
import { addTo } from '../../workflow/collections.ts';
import type { Effect, Safety } from '../../workflow/effect.ts';
import { type Formula, literalText, parseCode, propertyNamedBy } from '../../workflow/template.ts';
import { isKeyHeader, requestEffect, UNKNOWN } from '../http/effect.ts';

const REQUESTS = ['httpRequest', 'httpRequestWithAuthentication', 'request'];
const RISKIEST_FIRST: Safety[] = ['once', 'keyed', 'repeatable', 'read'];
/** How many variables a value is followed through. */
const HOPS = 8;
const MOST_VALUES = 50;

export function codeEffect(source: string): Effect | undefined {
  if (!source.includes('helpers')) return undefined;
  const code = new Code(source);
  const effects = code.requests.map((call) => effectOfCall(code, call));
  const safety = RISKIEST_FIRST.find((each) => effects.some((effect) => effect.safety === each));
  if (!safety) return undefined;
  return {
    safety,
    systems: effects.flatMap(({ systems }) => systems),
    keys: effects.flatMap(({ keys = [] }) => keys),
    remedy: {
      field: 'code',
      fix: 'give the request an `idempotencyKey` if the service honours keys, or move it to an `http` step with `verify`',
    },
  };
}

/** What the code gives to any property of this name. */
export function formulaInCode(source: string, field: string): Formula | undefined {
  const code = new Code(source);
  const values = code.properties.get(field);
  return values && code.formulaOf(values);
}

function effectOfCall(code: Code, call: CallExpression): Effect {
  const [first] = call.arguments;
  const options = code.entriesOf(call.arguments.at(-1));
  const named = (name: string): AnyNode | undefined => options.get(name);
  const address = named('baseURL') ?? named('url') ?? named('uri') ?? first;
  const isBareUrl = call.arguments.length === 1 && /^https?:/.test(code.outlineOf(first));
  const method = named('method') ?? (isBareUrl ? undefined : named(OTHERS));
  const headers = [...code.entriesOf(named('headers'))];
  const ownHeader = literalText(named('idempotencyHeader'));
  const keys = [named('idempotencyKey'), ...headers.map(([name, value]) => isKeyHeader(name, ownHeader) && value)]
    .filter((value): value is AnyNode => Boolean(value) && !(value && value.type === 'Literal' && !value.value))
    .map((value) => ({ field: 'code', formula: literalText(value) === undefined ? code.formulaOf([value]) : [] }));
  return requestEffect(method ? code.outlineOf(method) : 'GET', code.outlineOf(address), keys);
}

/** Names the part of an object whose entries cannot be told. */
const OTHERS = '...';

class Code {
  readonly requests: CallExpression[] = [];
  readonly properties = new Map<string, AnyNode[]>();
  readonly #variables = new Map<string, AnyNode[]>();

  constructor(source: string) {
    const tree = parseCode(source);
    if (typeof tree === 'string') return;
    full(tree, (node) => {
      if (node.type === 'VariableDeclarator' && node.init) this.#assign(node.id, node.init);
      else if (node.type === 'AssignmentExpression') this.#assign(node.left, node.right);
      else if (node.type === 'Property') addTo(this.properties, nameOf(node.key), node.value);
      else if (node.type === 'CallExpression' && isRequest(node)) this.requests.push(node);
    });
  }

  /** The values, and those of all the variables that they use. */
  formulaOf(values: AnyNode[]): Formula {
    const reached = new Set(values);
    const reach = (node: AnyNode): void => {
      if (node.type === 'Identifier') for (const each of this.#variables.get(node.name) ?? []) reached.add(each);
    };
    for (const value of reached) if (reached.size < MOST_VALUES) full(value, reach);
    return [...reached];
  }

  /** A text, with `UNKNOWN` for each part that is worked out. */
  outlineOf(node: AnyNode | undefined, hops = HOPS): string {
    const value = node && this.#valueOf(node);
    const part = (each: AnyNode | undefined): string => (each ? this.outlineOf(each, hops - 1) : '');
    if (hops > 0 && value?.type === 'BinaryExpression') return part(value.left) + part(value.right);
    if (hops > 0 && value?.type === 'TemplateLiteral')
      return value.quasis.map((text, at) => text.value.cooked + (at < 3 ? part(value.expressions[at]) : '')).join('');
    return literalText(value) ?? UNKNOWN;
  }

  entriesOf(node: AnyNode | undefined): Map<string, AnyNode> {
    const value = node && this.#valueOf(node);
    if (value?.type !== 'ObjectExpression') return new Map(value && [[OTHERS, value]]);
    return new Map<string, AnyNode>(
      value.properties.map((each) => (each.type === 'Property' ? [nameOf(each.key), each.value] : [OTHERS, each])),
    );
  }

  #assign(target: AnyNode, value: AnyNode): void {
    if (target.type === 'Identifier') addTo(this.#variables, target.name, value);
    else addTo(this.properties, propertyNamedBy(target) ?? OTHERS, value);
  }

  /** A variable that is set once stands for its value. */
  #valueOf(node: AnyNode, hops = HOPS): AnyNode {
    const [value, another] = (node.type === 'Identifier' && this.#variables.get(node.name)) || [];
    return value && !another && hops > 0 ? this.#valueOf(value, hops - 1) : node;
  }
}

function isRequest({ callee }: CallExpression): boolean {
  // `helpers.httpRequestWithAuthentication.call(this, …)` is a usual way to write one.
  const method = callee.type === 'MemberExpression' && propertyNamedBy(callee) === 'call' ? callee.object : callee;
  if (method.type === 'Identifier') return method.name.startsWith('httpRequest') && REQUESTS.includes(method.name);
  return (
    method.type === 'MemberExpression' &&
    REQUESTS.includes(propertyNamedBy(method) ?? '') &&
    (propertyNamedBy(method.object) ?? nameOf(method.object)) === 'helpers'
  );
}

function nameOf(node: AnyNode): string {
  return node.type === 'Identifier' ? node.name : (literalText(node) ?? OTHERS);
}
