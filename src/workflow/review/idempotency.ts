// A key protects against a second delivery only if that delivery comes to the same key, and another event does not.
import type { AnyNode } from 'acorn';
import { full } from 'acorn-walk';
import { addTo } from '../collections.ts';
import type { Catalog } from '../declaration.ts';
import { optionsOf, stepFields, type Workflow } from '../definition.ts';
import type { StepEffect } from '../effect.ts';
import { graphOf } from '../graph.ts';
import { type Formula, formulaOf, isVariable, literalText, propertyNamedBy, stepNamedBy } from '../template.ts';
import type { Advice } from './advice.ts';

const CAUSES = {
  clock: 'the time',
  chance: 'a random value',
  execution: "the execution's id",
  header: 'a header that is new in each delivery',
};

type Cause = keyof typeof CAUSES;

const BY_CHANCE = /^(?:random(?:UUID|Bytes|Int|Item)?|getRandomValues)$/;
const DELIVERY_HEADER =
  /timestamp|signature$|^date$|^x-request-id$|^cf-ray$|trace|retry-num|attempt|^x-wc-webhook-delivery-id$/i;
export const FROM_EVENT_ID = `make it from the event's own id, such as "{{ $json.body.order_id }}"`;

export function* reviewIdempotency(workflow: Workflow, effects: StepEffect[], catalog: Catalog): Generator<Advice> {
  let tracer: Tracer | undefined;
  const triggerKeys = workflow.triggers
    .filter(({ eventId }) => eventId)
    .map(({ name, eventId }) => ({ step: name, keys: [{ field: 'eventId', formula: formulaOf(eventId) }] }));
  for (const { step, keys = [] } of [...triggerKeys, ...effects])
    for (const { field, formula } of keys) {
      const place = { step, field, fix: FROM_EVENT_ID };
      const what = field === 'eventId' ? 'the event id' : 'the idempotency key';
      tracer ??= new Tracer(workflow, effects, catalog);
      const cause = tracer.causeOfChange(step, formula);
      if (cause) {
        const message = `${what} is made from ${CAUSES[cause]}, so a second delivery of one event is applied again`;
        yield { code: 'changing-key', message, ...place };
      } else if (formula.length === 0) {
        const message = `${what} is the same for every event, so all after the first are taken for repeats`;
        yield { code: 'constant-key', message, ...place };
      }
    }
}

/** A field of a step's items, with the field whose formula reads it. */
interface Asked {
  id: string;
  step: string;
  field: string;
  by: Asked | undefined;
}

/** Follows the fields that a formula reads back to the steps that set them. */
class Tracer {
  readonly #parents = new Map<string, string[]>();
  readonly #formulas = new Map<string, (field: string) => Formula | undefined>();
  /** By the id of what was asked, so that many keys with one source cost no more than one. */
  readonly #answers = new Map<string, Cause | undefined>();
  /** A timetable starts each period once, so there the period is the event's id. */
  readonly #keepsTime: boolean;

  constructor(workflow: Workflow, effects: StepEffect[], catalog: Catalog) {
    for (const { from, to } of graphOf(workflow, catalog).edges) addTo(this.#parents, to, from);
    const acting = new Set(effects.map(({ step }) => step));
    for (const step of workflow.steps) {
      const formulaFor = catalog.steps.get(step.type)?.formulaFor;
      if (formulaFor) this.#formulas.set(step.name, (field) => formulaFor(optionsOf(step, stepFields), field));
      // Its items are the other system's reply.
      else if (acting.has(step.name)) this.#formulas.set(step.name, () => []);
    }
    this.#keepsTime = workflow.triggers.every(({ type }) => type === 'schedule' || type === 'manual');
  }

  causeOfChange(start: string, formula: Formula): Cause | undefined {
    const queue = new Map<string, Asked>();
    const ask = (steps: string[] | undefined, field: string, by: Asked | undefined): void => {
      for (const step of steps ?? []) {
        const id = JSON.stringify([step, field]);
        if (!queue.has(id)) queue.set(id, { id, step, field, by });
      }
    };
    const examine = (step: string, formula: Formula, by?: Asked): Cause | undefined => {
      if (typeof formula === 'string') return formula;
      const nodes: AnyNode[] = [];
      for (const tree of formula) full(tree, (node) => nodes.push(node));
      for (const read of nodes.flatMap((node) => fieldReadBy(node) ?? []))
        ask(read.step === undefined ? this.#parents.get(step) : [read.step], read.field, by);
      const namesPeriod = this.#keepsTime && nodes.some(roundsTime);
      return nodes.map(causeIn).find((cause) => cause && !(cause === 'clock' && namesPeriod));
    };
    const answer = (asked: Asked): Cause | undefined => {
      const { id, step, field } = asked;
      if (this.#answers.has(id)) return this.#answers.get(id);
      const own = this.#formulas.get(step)?.(field);
      return own ? examine(step, own, asked) : void ask(this.#parents.get(step), field, asked);
    };

    const direct = examine(start, formula);
    if (direct) return direct;
    for (const asked of queue.values()) {
      const cause = answer(asked);
      if (!cause) continue;
      for (let each: Asked | undefined = asked; each; each = each.by) this.#answers.set(each.id, cause);
      return cause;
    }
    for (const id of queue.keys()) this.#answers.set(id, undefined);
    return undefined;
  }
}

function causeIn(node: AnyNode): Cause | undefined {
  if (isVariable(node, '$now') || isVariable(node, '$today')) return 'clock';
  if (isVariable(node, '$executionId')) return 'execution';
  if (node.type === 'NewExpression' || node.type === 'CallExpression') {
    const { callee, arguments: given } = node;
    const name = callee.type === 'Identifier' ? callee.name : (propertyNamedBy(callee) ?? '');
    if (BY_CHANCE.test(name)) return 'chance';
    const isDateTime = callee.type === 'MemberExpression' && isVariable(callee.object, 'DateTime');
    const readsClock = name === 'Date' || name === 'now' || (isDateTime && (name === 'local' || name === 'utc'));
    return readsClock && given.length === 0 ? 'clock' : undefined;
  }
  if (node.type !== 'MemberExpression') return undefined;
  const name = propertyNamedBy(node) ?? '';
  if (isVariable(node.object, '$execution') && (name === 'id' || name.startsWith('resume'))) return 'execution';
  return propertyNamedBy(node.object) === 'headers' && DELIVERY_HEADER.test(name) ? 'header' : undefined;
}

function roundsTime(node: AnyNode): boolean {
  if (node.type !== 'CallExpression') return isVariable(node, '$today');
  const name = propertyNamedBy(node.callee) ?? '';
  if (/^(?:toFormat|format)$/.test(name)) return !/[sSxX]/.test(literalText(node.arguments[0]) ?? 's');
  return /^(?:toISODate|toISOWeekDate|toDateString|startOf|beginningOf|slice|split|substring)$/.test(name);
}

/** The `id` of `$json.id`, `item.json.id` or `$('Step').item.json.id`, with the step if one is named. */
function fieldReadBy(node: AnyNode): { step: string | undefined; field: string } | undefined {
  const field = propertyNamedBy(node);
  if (field === undefined || node.type !== 'MemberExpression') return undefined;
  if (!isVariable(node.object, '$json') && propertyNamedBy(node.object) !== 'json') return undefined;
  let step: string | undefined;
  full(node.object, (inner) => {
    step ??= stepNamedBy(inner);
  });
  return { step, field };
}
