import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { startModels } from '../support/models.ts';

export const KEY = 'model-key-0123456789';

/** The stand-in for all the tests of a file, with a credential named `models`. Each scripted move must be asked for. */
export function useModels(installation) {
  const models = {};
  beforeAll(async () => {
    Object.assign(models, await startModels());
    const written = { token: KEY, baseUrl: models.url };
    await addCredential(installation(), { name: 'models', kind: 'bearer', owner: 'test', written });
  });
  afterEach(() => {
    models.turns.length = models.others.length = 0;
    expect([models.violations.splice(0), models.moves.splice(0)]).toEqual([[], []]);
  });
  afterAll(() => models.close());
  return models;
}

export const model = (provider = 'openai', more = {}) => ({ provider, name: 'small', credential: 'models', ...more });

export const told = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
export const said = ({ messages }) => messages.map(({ role, text }) => `${role}: ${text}`);

/** A step that gives the item a file named `data`. */
export const withFile = (mimeType, content) => ({
  name: 'File',
  type: 'code',
  code: `return [{ json: $json, binary: { data: { data: '${btoa(content)}', mimeType: '${mimeType}' } } }];`,
});

/** An n8n node. A type that starts with a dot is of n8n's base package. `attached` has its sub-nodes by their kind. */
export const node = (name, type, typeVersion, parameters = {}, attached = {}) => ({
  name,
  type,
  typeVersion,
  parameters,
  attached,
});

const CREDENTIALS = [
  'openAi',
  'openRouter',
  'azureOpenAi',
  'groq',
  'mistralCloud',
  'deepSeek',
  'xAi',
  'ollama',
  'anthropic',
  'googlePalm',
];

/** An export in which the nodes follow a manual trigger, and then one another. */
export function exported(...roots) {
  const credentials = Object.fromEntries(CREDENTIALS.map((name) => [`${name}Api`, { id: 'models' }]));
  const [nodes, connections] = [[], {}];
  const link = (from, type, to) => Object.assign(connections, { [from]: { [type]: [[{ node: to, type, index: 0 }]] } });
  const add = ({ type, attached, ...rest }) => {
    const whole = type.startsWith('.') ? `n8n-nodes-base${type}` : `@n8n/n8n-nodes-langchain.${type}`;
    nodes.push({ ...rest, type: whole, credentials: { ...credentials, ...rest.credentials } });
    for (const [kind, parts] of Object.entries(attached))
      for (const part of parts) {
        add(part);
        link(part.name, `ai_${kind}`, rest.name);
      }
  };
  const line = roots[0].type.endsWith('Trigger') ? roots : [node('Start', '.manualTrigger', 1), ...roots];
  for (const [place, each] of line.entries()) {
    add(each);
    if (place > 0) link(line[place - 1].name, 'main', each.name);
  }
  return { name: 'Imported', nodes, connections, settings: { executionOrder: 'v1' } };
}
