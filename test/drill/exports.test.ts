// What running real exports against stand-ins has shown to be needed.
import { expect, test } from 'vitest';
import { runWorkflow } from '../../src/drill/testing.ts';
import { readDocument } from '../../src/importers/index.ts';
import { catalog } from '../../src/server/catalog.ts';

const flow = (...steps) => ({
  name: 'Flow',
  triggers: [{ name: 'Start', type: 'manual' }],
  steps: steps.map((step) => ({ name: step.type, ...step })),
});

test('an expression reads the content of a file', async () => {
  const json = { image: "{{ $('Start').item.binary.scan.data }}" };
  const { actions } = await runWorkflow(flow({ type: 'http', method: 'POST', url: 'https://ocr.example.com/', json }), {
    items: [{ json: {}, files: { scan: { name: 'scan.txt', text: 'hello' } } }],
  });
  expect(actions[0].body).toEqual({ image: btoa('hello') });
});

test('a step that reads before it writes gets by with no reply from the test', async () => {
  const { error, actions } = await runWorkflow(
    flow({ type: 'gmail.reply', credential: 'google', message: 'm1', text: 'Thanks' }),
  );
  expect(error).toBeUndefined();
  expect(actions.at(-1)).toMatchObject({ method: 'POST', effects: 1 });
});

test('asking what is no address fails with the cause', async () => {
  const { error } = await runWorkflow(flow({ type: 'gmail.ask', credential: 'google', to: 'nobody', message: 'Yes?' }));
  expect(error).toMatchObject({ code: 'bad-option', message: expect.stringMatching(/^who is asked: .*"nobody"/) });
});

test.each([
  ['httpRequest', 4.2, { url: '={{ $env.API }}/orders' }, ['$env']],
  ['httpRequest', 4.2, { url: '=https://example.com/$env.x/{{ $json.$env }}' }, []],
  ['code', 2, { jsCode: "const { key } = $secrets.vault; require('axios'); require('crypto')" }, ['$secrets', 'axios']],
  ['code', 2, { jsCode: "try { require('axios'); $env.A } catch {} // $secrets.a" }, []],
])('an import of %s %d with %j cannot run for want of %j', (type, typeVersion, parameters, lacked) => {
  const nodes = [{ name: 'Get', type: `n8n-nodes-base.${type}`, typeVersion, position: [0, 0], parameters }];
  const { unsupported, workflow } = readDocument({ nodes, connections: {} }, catalog);
  expect(unsupported).toMatchObject(lacked.map((name) => ({ step: 'Get', message: expect.stringContaining(name) })));
  expect(workflow.steps[0].type).not.toBe('placeholder');
});

test.each([
  [{ type: 'ai.prompt', prompt: 'Hi', model: { provider: 'ollama', name: 'qwen3' } }, 'ollama has no usual address'],
  [{ type: 'http', url: 'https://example.com', onError: 'branch' }, 'no step follows its output "error"'],
])('%j does not pass the check', async (step, message) => {
  await catalog.load([step.type]);
  const document = { name: 'Flow', triggers: [{ name: 'Start', type: 'manual' }], steps: [{ name: 'Step', ...step }] };
  expect(readDocument(document, catalog).findings).toMatchObject([
    { level: 'error', message: expect.stringContaining(message) },
  ]);
});
