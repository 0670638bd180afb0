// Which of the flows that leave an element are taken.
import type { Draft, Port, Step } from './draft.ts';
import { conditionOf, template } from './formulas.ts';
import { type Element, labelOf, titleOf } from './model.ts';
import { ask } from './people.ts';

/** For each flow, the outputs that lead to it. */
export type Ways = Map<Element, Port[]>;

const NONE = 'no way';
const ASK = 'ask';

function branchesOf(draft: Draft, element: Element): { flow: Element; name: string; condition: string | undefined }[] {
  const names = new Set([NONE, ASK, 'timeout', 'notify', 'error']);
  return (draft.diagram.outgoing.get(element) ?? []).map((flow) => {
    const wanted = (labelOf(flow) || titleOf(flow.targetRef?.id ? flow.targetRef : flow)).replaceAll('{{', '{');
    const name = names.has(wanted) ? `${wanted} (${flow.id})` : wanted;
    names.add(name);
    const condition = flow === element.default ? undefined : conditionOf(draft, flow, flow.conditionExpression);
    return { flow, name, condition };
  });
}

function failWithNoWay(draft: Draft, element: Element, { name }: Step): void {
  const message = `no condition after ${element.id} is true, and it has no default flow`;
  draft.link({ step: name, output: NONE }, draft.add(element, { type: 'stop', message }, NONE));
}

/** The first flow whose condition holds. Where several have none, a person chooses. */
export function exclusiveWays(draft: Draft, element: Element): { entry: Step; ways: Ways } {
  const branches = branchesOf(draft, element);
  const tested = branches.filter(({ condition }) => condition);
  const open = branches.filter(({ condition }) => !condition);
  const ways: Ways = new Map();
  const leaveBy = (step: Step, some: typeof branches): Step => {
    for (const { flow, name } of some) ways.set(flow, [{ step: step.name, output: name }]);
    return step;
  };
  const question = (role?: string): Step => {
    draft.tell('note', 'by-hand', element, 'several of its flows have no condition, so a person chooses');
    return leaveBy(
      ask(
        draft,
        element,
        open.map(({ name }) => name),
        role,
      ),
      open,
    );
  };
  if (tested.length === 0) {
    if (open.length > 1) return { entry: question(), ways };
    const entry = draft.add(element, { type: 'no-op' });
    return { entry, ways: new Map(open.map(({ flow }) => [flow, [{ step: entry.name }]])) };
  }
  const otherwise = open.length > 1 ? ASK : (open[0]?.name ?? NONE);
  const tests = tested.map(({ condition, name }) => `${condition} ? ${JSON.stringify(name)} : `).join('');
  const outputs = [...tested.map(({ name }) => name), otherwise];
  const entry = draft.add(element, { type: 'switch', outputs, to: template(tests + JSON.stringify(otherwise)) });
  leaveBy(entry, branches);
  if (otherwise === ASK) draft.link({ step: entry.name, output: ASK }, question('choice'));
  if (otherwise === NONE) failWithNoWay(draft, element, entry);
  return { entry, ways };
}

/** Every flow that has no condition or a true one, or else the default flow. */
export function inclusiveWays(draft: Draft, element: Element, exit: Port): Ways {
  const branches = branchesOf(draft, element);
  const tested = branches.filter(({ condition }) => condition);
  const always = branches.filter(({ flow, condition }) => !condition && flow !== element.default);
  const fallback = always.length === 0 ? branches.find(({ flow }) => flow === element.default) : undefined;
  const ways: Ways = new Map(always.map(({ flow }) => [flow, [exit]]));
  if (tested.length === 0) return fallback ? ways.set(fallback.flow, [exit]) : ways;
  const cases = tested.map(({ condition, name }) => ({ when: template(String(condition)), to: name }));
  const otherwise = always.length > 0 ? undefined : (fallback?.name ?? NONE);
  const step = draft.add(element, { type: 'switch', everyMatch: true, cases, otherwise }, 'conditions');
  draft.link(exit, step);
  for (const { flow, name } of fallback ? [...tested, fallback] : tested)
    ways.set(flow, [{ step: step.name, output: name }]);
  if (otherwise === NONE) failWithNoWay(draft, element, step);
  return ways;
}
