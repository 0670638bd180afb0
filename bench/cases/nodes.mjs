// Writes n8n workflow files briefly, so that Masar and n8n can be given the same file.

/** A node follows the one before it, unless `after` lists a source for each input: a name, or [name, output]. */
export const node = (type, typeVersion, parameters, more) => ({
  type: type.includes('.') ? type : `n8n-nodes-base.${type}`,
  typeVersion,
  parameters,
  ...more,
});

export const aiNode = (type, ...rest) => node(`@n8n/n8n-nodes-langchain.${type}`, ...rest);

/** Sets each field to an expression, as a number if its name is `id` or `total`. */
export function set(fields, more, includeOtherFields = true) {
  const assignments = Object.entries(fields).map(([name, source]) => ({
    id: name,
    name,
    type: name === 'id' || name === 'total' ? 'number' : 'string',
    value: `={{ ${source} }}`,
  }));
  return node('set', 3.4, { assignments: { assignments }, includeOtherFields, options: {} }, more);
}

export const only = (fields, more) => set(fields, more, false);

export const code = (jsCode, mode = 'runOnceForAllItems') => node('code', 2, { mode, jsCode });

export const when = (source, operation, rightValue) => ({
  options: { caseSensitive: true, leftValue: '', typeValidation: 'strict', version: 2 },
  conditions: [{ id: 'only', leftValue: `={{ ${source} }}`, rightValue, operator: { type: 'number', operation } }],
  combinator: 'and',
});

/** Besides `after`, a node may lead its items `back` to an earlier one, or be part `of` another by its `port`. */
export function workflowOf(id, steps) {
  const nodes = steps.map(({ after, back, of, port, ...step }, at) => ({
    id: `${id}-${at}`,
    name: `Step ${at}`,
    position: [200 * at, 0],
    ...step,
  }));
  const connections = {};
  const connect = (from, output, to, index = 0, type = 'main') => {
    connections[from] ??= { [type]: [] };
    const outputs = connections[from][type];
    while (outputs.length <= output) outputs.push([]);
    outputs[output].push({ node: to, type, index });
  };
  let before;
  for (const [at, { after = before ? [before] : [], back, of, port }] of steps.entries()) {
    const { name } = nodes[at];
    if (of) {
      connect(name, 0, of, 0, port);
      continue;
    }
    for (const [input, source] of after.entries()) {
      const [from, output = 0] = [source].flat();
      connect(from, output, name, input);
    }
    if (back) connect(name, 0, back);
    before = name;
  }
  return { id, name: id, nodes, connections, active: false, settings: { executionOrder: 'v1' } };
}

/** Starts at the webhook of its id, and answers with the first item of its last node. */
export function webhookWorkflow(id, steps) {
  const hook = { httpMethod: 'POST', path: id, responseMode: 'lastNode', options: {} };
  return workflowOf(id, [node('webhook', 2, hook, { name: 'Hook', webhookId: id }), ...steps]);
}
