// A diagram as bpmn-moddle reads it. Vendors' extensions come as plain elements, and are known by their local names.
/// <reference path="./bpmn-moddle.d.ts" />
import BpmnModdle from 'bpmn-moddle';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { limits } from '../../workflow/limits.ts';

type Some<Keys extends string, Value> = { [Key in Keys]?: Value };
type Texts = 'name' | 'body' | 'text' | 'language' | 'expressionLanguage' | 'script' | 'scriptFormat';
type Flags =
  'isExecutable' | 'cancelActivity' | 'triggeredByEvent' | 'isForCompensation' | 'isSequential' | 'testBefore';
type Ends = 'sourceRef' | 'targetRef' | 'default' | 'attachedToRef' | 'messageRef' | 'errorRef' | 'processRef';
type Timers = 'timeDate' | 'timeDuration' | 'timeCycle';
type Loops = 'loopCharacteristics' | 'loopCondition' | 'loopCardinality' | 'completionCondition' | 'loopDataInputRef';
type Parts = 'conditionExpression' | 'inputDataItem' | 'transformation' | 'childLaneSet' | 'plane' | 'bpmnElement';
type People = 'resourceRef' | 'resourceAssignmentExpression' | 'expression';
type Contents = 'rootElements' | 'flowElements' | 'laneSets' | 'lanes' | 'flowNodeRef' | 'participants' | 'diagrams';
type Lists = 'eventDefinitions' | 'eventDefinitionRef' | 'documentation' | 'resources' | 'planeElement' | 'assignment';

export interface Element
  extends Some<Texts | 'calledElement' | 'errorCode', string>,
    Some<Flags | 'parallelMultiple' | 'instantiate', boolean>,
    Some<Ends | Timers | Loops | Parts | People | '$parent', Element>,
    Some<Contents | Lists | 'dataInputAssociations' | 'dataOutputAssociations', Element[]> {
  $type: string;
  id: string;
  $attrs?: Record<string, string>;
  $instanceOf(type: string): boolean;
  extensionElements?: { values?: Extension[] };
  bounds?: { x: number; y: number };
  loopMaximum?: number;
}

export type Extension = Record<string, string | undefined> & { $type: string; $children?: Extension[] };

const localName = (name: string): string => name.replace(/.*:/, '');
export const kindOf = ({ $type = '' }: { $type?: string }): string =>
  localName($type).replace(/^./, (first) => first.toLowerCase());
export const labelOf = ({ name }: Element): string => (name ?? '').replace(/\s+/g, ' ').trim().slice(0, 200);
export const titleOf = (element: Element): string => labelOf(element) || element.id;

export function documentationOf({ documentation = [] }: Element): string | undefined {
  return (
    documentation
      .map(({ text = '' }) => text.trim())
      .join('\n')
      .trim() || undefined
  );
}

/** A vendor's attribute, such as `camunda:assignee`. */
export function attributeOf({ $attrs = {} }: Element, name: string): string | undefined {
  return (
    Object.entries($attrs)
      .find(([key]) => localName(key) === name)?.[1]
      .trim() || undefined
  );
}

/** The extensions at a path of local names, such as `ioMapping`, `input`. */
export function extensionsOf(element: Element | undefined, first: string, ...rest: string[]): Extension[] {
  const top = (element?.extensionElements?.values ?? []).filter((each) => kindOf(each) === first);
  return rest.reduce((found, name) => found.flatMap((each) => childrenOf(each, name)), top);
}

export function childrenOf({ $children = [] }: Extension, name: string): Extension[] {
  return $children.filter((each) => kindOf(each) === name);
}

export function definitionsOf({ eventDefinitions = [], eventDefinitionRef = [] }: Element): Element[] {
  return [...eventDefinitions, ...eventDefinitionRef];
}

/** `none`, `timer`, `message` and so on, or `multiple`. */
export function causeOf(event: Element): string {
  const [first, second] = definitionsOf(event);
  return second ? 'multiple' : first ? kindOf(first).replace('EventDefinition', '') : 'none';
}

/** `unread` is what the parser could not place, such as an unknown element or an id that is used twice. */
export async function parseDiagram(xml: string): Promise<{ definitions: Element; unread: string[] }> {
  if (xml.length > limits.bpmnFileBytes)
    throw new MasarError('bad-file', `the diagram is over the limit of ${limits.bpmnFileBytes} bytes`);
  if (/<!ENTITY|<!DOCTYPE\s+(?!html)/i.test(xml))
    throw new MasarError('bad-file', 'a diagram may have no DOCTYPE and declare no XML entity');
  const oneLine = (message: string): string => message.replace(/\s+/g, ' ').slice(0, 400);
  try {
    const { rootElement, warnings } = await new BpmnModdle().fromXML(xml.trimStart());
    const unread = warnings.map(({ message }) => oneLine(message)).filter((each) => each.startsWith('unparsable'));
    return { definitions: rootElement as Element, unread };
  } catch (error) {
    throw new MasarError('bad-file', `this is not a BPMN 2.0 diagram: ${oneLine(messageOf(error))}`);
  }
}
