import { parseDamaged } from '../../../steps/data/convert.ts';
import { inputType, typeOf } from '../../../steps/flow/input-type.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../../workflow/json.ts';
import { isTemplate } from '../../../workflow/template.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Translator } from '../translator.ts';

const EXAMPLE = '{"aField": "", "aNumber": 0, "thisFieldAcceptsAnyType": null, "anArray": []}';

export const executeWorkflow: Translator = {
  nodeType: 'n8n-nodes-base.executeWorkflow',
  versions: [1, 1.1, 1.2, 1.3, 1.4],
  kind: 'step',
  translate(node) {
    node.choice('source', ['database']);
    node.ignore('operation', 'workflowPath', 'workflowJson', 'workflowUrl');
    const id = node.value('workflowId', '');
    const workflow = isObject(id) ? (id.value ?? '') : id;
    const eachItem = node.choice('mode', ['once', 'each']) === 'each';
    const waits = node.value('options.waitForSubWorkflow', true);
    return {
      type: 'sub-workflow',
      workflow,
      runs: eachItem ? 'for-each-item' : undefined,
      firstItemChooses: (!eachItem && isTemplate(String(workflow))) || undefined,
      wait: waits === true ? undefined : waits,
      ...mappedInputs(node),
    };
  },
};

/** The values of a mapping, with the types that its copy of the sub-workflow's inputs gives them. */
export function mappedInputs(node: NodeReader): { fields?: JsonObject[]; convert?: boolean } {
  const mapping = node.value('workflowInputs');
  if (isTemplate(String(isObject(mapping) ? mapping.value : mapping)))
    node.lacks('an expression in place of workflowInputs');
  if (!isObject(mapping) || !isObject(mapping.value)) return {};
  const schema = Array.isArray(mapping.schema) ? mapping.schema : [];
  const fields = Object.entries(mapping.value).map(([name, value]) => {
    const declared = valueAt(
      schema.find((each) => valueAt(each, ['id']) === name),
      ['type'],
    );
    const type =
      declared === 'string' && !mapping.convertFieldsToString ? undefined : inputType.safeParse(declared).data;
    return { name, value, ...(type && { type }) };
  });
  return fields.length > 0 ? { fields, convert: mapping.attemptToConvertTypes === true } : {};
}

export const executeWorkflowTrigger: Translator = {
  nodeType: 'n8n-nodes-base.executeWorkflowTrigger',
  versions: [1, 1.1, 1.2],
  kind: 'trigger',
  translate(node) {
    node.ignore('events', 'inputSource', 'jsonExample', 'workflowInputs');
    const inputs = node.version === 1 ? undefined : inputsOf(node);
    return {
      type: 'workflow-call',
      inputs,
      checkTypes: inputs && false,
      lastRunOnly: node.choice('returnOutput', ['lastRunOnly', 'allRuns']) === 'lastRunOnly' && node.version < 1.2,
      firstOutputOnly: true,
    };
  },
};

function inputsOf(node: NodeReader): Json[] | undefined {
  const source = node.choice('inputSource', ['workflowInputs', 'jsonExample', 'passthrough']);
  if (source === 'passthrough') return undefined;
  if (source === 'workflowInputs')
    return node
      .rows('workflowInputs.values')
      .map((row) => ({ name: node.raw(`${row}.name`) ?? '', type: node.raw(`${row}.type`) ?? 'string' }))
      .filter(({ name }) => name);
  const written = node.raw('jsonExample') ?? EXAMPLE;
  const example = typeof written === 'string' ? parseDamaged(written.replace(/^=/, '')) : written;
  if (isObject(example)) return Object.entries(example).map(([name, value]) => ({ name, type: typeOf(value) }));
  node.lacks('a jsonExample that is not a JSON object');
  return undefined;
}
