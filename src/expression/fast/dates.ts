// The usual chains of Luxon calls, such as `$now.minus(7, 'days').toISODate()`, which QuickJS takes twenty times as long
// over. A date lives only inside its chain: no other closure ever holds one.
import type { AnyNode } from 'acorn';
import { DateTime, type DateTimeUnit, type DurationLike } from 'luxon';
import type { Scope } from '../../engine/expressions.ts';
import { isVariable, propertyNamedBy } from '../../workflow/template.ts';
import { duration } from '../duration.ts';
import { handOver, short } from './values.ts';
import type { Closure } from './variables.ts';

type CompileList = (nodes: readonly AnyNode[]) => Closure<unknown[]>;
type Method<Result> = (date: DateTime, first: unknown, second: unknown) => Result;

const settingsOf = ({ workflow }: Scope): { zone: string; locale: string } => ({
  zone: workflow.timezone,
  locale: 'en-US',
});

const now: Closure<DateTime> = (scope, _index, given) => DateTime.fromMillis(given.now, settingsOf(scope));

const changes = new Map<string, Method<DateTime>>([
  ['plus', (date, amount, unit) => date.plus(duration(amount as DurationLike, unit as string))],
  ['minus', (date, amount, unit) => date.minus(duration(amount as DurationLike, unit as string))],
  ['startOf', (date, unit, options) => date.startOf(unit as DateTimeUnit, options as object)],
  ['endOf', (date, unit, options) => date.endOf(unit as DateTimeUnit, options as object)],
]);

const toFormat: Method<string> = (date, format, options) =>
  typeof format === 'string' && options === undefined ? date.toFormat(short(format) as string) : handOver();

const endings = new Map<string, Method<unknown>>([
  ['format', toFormat],
  ['toFormat', toFormat],
  ['toISO', (date, options) => date.toISO(options as object)],
  ['toISODate', (date, options) => date.toISODate(options as object)],
  ['toMillis', (date) => date.toMillis()],
  ['toUnixInteger', (date) => date.toUnixInteger()],
]);

/** The closure for a call that ends a chain in text or a number. */
export function compileDateEnding(node: AnyNode, compileList: CompileList): Closure | undefined {
  return compileLink(node, endings, compileList);
}

/** The closure for a chain that ends in a valid date. */
export function compileDate(node: AnyNode, compileList: CompileList): Closure<DateTime> | undefined {
  const date = compileStart(node, compileList) ?? compileLink(node, changes, compileList);
  return (
    date &&
    ((scope, index, given) => {
      const made = date(scope, index, given);
      return made.isValid ? made : handOver();
    })
  );
}

function compileStart(node: AnyNode, compileList: CompileList): Closure<DateTime> | undefined {
  if (isVariable(node, '$now')) return now;
  if (isVariable(node, '$today')) return (scope, index, given) => now(scope, index, given).startOf('day');
  const call = methodCallIn(node);
  if (!call || !isVariable(call.target, 'DateTime')) return undefined;
  if (call.name === 'now' && call.args.length === 0) return now;
  if (call.name !== 'fromISO' || call.args.length !== 1) return undefined;
  const args = compileList(call.args);
  return (scope, index, given) => fromIso(short(args(scope, index, given)[0]), scope);
}

/** Luxon goes by the real clock for a text without a day, and for an hour that comes twice. */
function fromIso(text: unknown, scope: Scope): DateTime {
  if (typeof text !== 'string' || !/^\d{4}-\d\d-\d\d/.test(text)) return handOver();
  const date = DateTime.fromISO(text, settingsOf(scope));
  return date.getPossibleOffsets().length === 1 ? date : handOver();
}

function compileLink<Result>(
  node: AnyNode,
  methods: Map<string, Method<Result>>,
  compileList: CompileList,
): Closure<Result> | undefined {
  const call = methodCallIn(node);
  const method = call && methods.get(call.name);
  const before = method && compileDate(call.target, compileList);
  if (!before) return undefined;
  const args = compileList(call.args);
  return (scope, index, given) => {
    const date = before(scope, index, given);
    const [first, second] = args(scope, index, given);
    try {
      return method(date, first, second);
    } catch {
      // The sandbox words the error.
      return handOver();
    }
  };
}

function methodCallIn(node: AnyNode): { target: AnyNode; name: string; args: AnyNode[] } | undefined {
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return undefined;
  return { target: node.callee.object, name: propertyNamedBy(node.callee) ?? '', args: node.arguments };
}
