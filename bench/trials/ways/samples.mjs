// The workflows and events that the ways are timed with.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { branch } from '../../workloads/branch.mjs';

/** How many workflows, executions or tasks "many" are. */
export const MANY = 1000;
export const ITEMS = 20_000;
export const OK = { response: { json: { ok: true } } };

export const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
export const order = (number) => ({ order_id: `W-${number}`, amount: 100 + (number % 900) });
export const orderText = (number) => JSON.stringify(order(number));

const BRANCH = JSON.parse(readFileSync(branch.file, 'utf8'));

/** A webhook, a set and an if, in n8n's format, which both read. */
export function numbered(number) {
  const path = `flow-${number}`;
  const nodes = BRANCH.nodes.map((node) =>
    node.webhookId ? { ...node, webhookId: path, parameters: { ...node.parameters, path } } : node,
  );
  return { ...BRANCH, id: `flow${number}`, name: `Flow ${number}`, nodes };
}

/** The same steps after a manual trigger, which `n8n execute` needs. */
export function manual() {
  const given = JSON.stringify(BRANCH.nodes).replaceAll('$json.body', "({ order_id: 'W-1', price: 25, quantity: 5 })");
  const nodes = JSON.parse(given).map(({ webhookId, ...node }) =>
    webhookId ? { ...node, type: 'n8n-nodes-base.manualTrigger', typeVersion: 1, parameters: {} } : node,
  );
  return { ...BRANCH, id: 'manual', name: 'Manual', nodes };
}

export function chain(id, length) {
  const steps = range(length).map((index) => ({
    name: `Step ${index}`,
    type: 'set',
    fields: { [`field${index % 10}`]: `{{ $json.body.amount + ${index} }}` },
  }));
  return { id, name: id, triggers: [{ name: 'Event', type: 'webhook', path: id, auth: 'none' }], steps };
}

export const FAILING = [{ name: 'Refuse', type: 'stop', message: 'no such customer' }];

/** Gives the new folder, with a file for each. */
export function writeWorkflows(parent, name, workflows) {
  const folder = join(parent, name);
  mkdirSync(folder);
  for (const workflow of workflows) writeFileSync(join(folder, `${workflow.id}.json`), JSON.stringify(workflow));
  return folder;
}
