import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { catalog } from '../server/catalog.ts';
import { describeFailure } from '../workflow/error.ts';
import { readDocument, readWorkflows } from './index.ts';
import { webhook } from './n8n/nodes/webhook.ts';

const folder = mkdtempSync(join(tmpdir(), 'masar-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function readFile(content, name = 'orders.json') {
  const isText = typeof content === 'string' || content instanceof Uint8Array;
  writeFileSync(join(folder, name), isText ? content : JSON.stringify(content, null, 2));
  return readWorkflows(join(folder, name), catalog);
}
const read = (document) => readDocument(JSON.parse(JSON.stringify(document)), catalog);
const codesOf = ({ findings }) => findings.map(({ code }) => code).filter((code) => code !== 'safer');

const node = (name, type, more) => ({
  name,
  type: `n8n-nodes-base.${type}`,
  typeVersion: 1,
  position: [0, 0],
  ...more,
});
const to = (name, index = 0) => ({ node: name, type: 'main', index });
const hook = (parameters, more) => node('In', 'webhook', { parameters: { path: 'in', ...parameters }, ...more });
const simple = { nodes: [hook(), node('Next', 'noOp')], connections: { In: { main: [[to('Next')]] } } };

describe('a file', () => {
  test.each([
    ['bare', simple],
    ['in a list', [simple]],
    ["in an API's reply", { data: [simple], nextCursor: null }],
    ['in a template', { workflow: { nodes: [{ id: 1 }], workflow: simple } }],
    ['in a Markdown fence', `\`\`\`json\n${JSON.stringify(simple)}\n\`\`\`\n`],
    ['with a byte-order mark', `\uFEFF${JSON.stringify(simple)}`],
  ])('holds a workflow %s', async (_, content) => {
    const [{ workflow, ...rest }] = await readFile(content);
    expect(workflow).toEqual({ ...read(simple).workflow, name: 'orders' });
    expect(codesOf(rest)).toEqual([]);
  });

  test.each(['}', '\n\nSee "the guide" for more.'])('may have %j after the JSON', async (after) => {
    const [reading] = await readFile(JSON.stringify(simple) + after);
    expect([reading.workflow.steps.length, codesOf(reading)]).toEqual([1, ['trailing-text']]);
  });

  test('keeps its good workflows when one is bad, each under its own id', async () => {
    const other = { ...simple, id: null, nodes: [hook({ path: 'other' })] };
    const readings = await readFile(`${JSON.stringify([simple, { name: 'Bad', nodes: 1 }])}\n${JSON.stringify(other)}`);
    expect(readings.map(({ workflow }) => workflow?.name)).toEqual(['orders 1', undefined, 'orders 3']);
    expect(describeFailure(readings[1].findings[0])).toBe('workflow 2 "Bad", field nodes: expected a list of nodes');
    expect(readings[0].workflow.id).not.toBe(readings[2].workflow.id);
  });

  const bomb = ['a0: &a0 [x, x]', ...Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)];
  test.each([
    ['a.json', ' \n', 'the file is empty'],
    ['a.json', '{"package": 1}', 'this is not a workflow'],
    ['a.json', '{\n "nodes": [1,\n ]}', 'not valid JSON at line 3, column 2: there is a comma before the ]'],
    ['a.json', '{\n "a": secret}', 'not valid JSON at line 2, column 7: unexpected "s"'],
    ['a.json', '{\n "a": "x\ny"}', 'line 2, column 9: a line break or a tab inside quotes'],
    ['a.json', '{\n "nodes": [', 'line 2, column 12: the file ends before the JSON does'],
    ['a.json', '{"nodes": []},\n"connections": {}}', 'line 1, column 14: a bracket before this closes the whole'],
    ['a.json', `${'['.repeat(5000)}${']'.repeat(5000)}`, 'nests deeper than the limit of 200'],
    ['a.json', Buffer.from('{"name": "café"}', 'latin1'), 'save it as UTF-8'],
    ['a.yaml', 'name: a\nname: b', 'not valid YAML at line 2, column 1: this key is there twice'],
    ['a.yaml', 'name: a\nurl: {{ $json.a }}', 'line 2, column 7: put quotes around'],
    ['a.yaml', 'name: a\nurl: "{{ $("Start").item }}"', 'inside a value in double quotes'],
    ['a.yaml', 'name: a\nurl: {{ $json.a }}/b', 'line 2, column 19: put quotes around'],
    ['a.yaml', '#\rname: a\rname: b', 'line 3, column 1: this key is there twice'],
    ['a.yaml', 'name:\u00a0a\nsteps: []', 'there is a no-break space'],
    ['a.yaml', 'name: a\nwhen: */5', 'line 2, column 7: there is no anchor'],
    ['a.yaml', bomb.join('\n'), 'its aliases stand for more than the limit'],
    ['a.yaml', 'a: &a [*a]', 'line 1, column 8: its aliases stand for more than the limit'],
  ])('is refused with its cause: %s, case %#', async (name, content, message) => {
    const [{ workflow, findings }] = await readFile(content, name);
    expect([workflow, findings[0].message]).toEqual([undefined, expect.stringContaining(message)]);
  });

  test.each([
    ['{{ $jsno.a }}', ['there is no variable $jsno; did you mean "$json"?']],
    ['{{ $json.a }', [expect.stringContaining('is plain text')]],
    ['{{ 1 }} { $json.a }}', [expect.stringContaining('is plain text')]],
    ['={{ $json.a }}', [expect.stringContaining('leave it out')]],
    ['{ "a": {{ $json.a }}, "b": "{$5}" } {{ $vars.b + $max(1, 2) + $now }}', []],
  ])('is warned of a slip in %s', async (a, messages) => {
    const steps = [{ name: 's', type: 'set', fields: { a } }];
    const [{ findings }] = await readFile(JSON.stringify({ name: 'a', triggers: [], steps }), 'a.json');
    expect(findings.filter(({ code }) => code === 'slip').map(({ message }) => message)).toEqual(messages);
  });

  test('keeps as text the digits that a number would change', async () => {
    const fields = '{ a: 0042, b: 12345678901234567890, c: +966501234567, d: 0.5 }';
    const text = `name: a\ntriggers: []\nsteps: [{ name: s, type: set, fields: ${fields} }]`;
    const [{ workflow }] = await readFile(text, 'a.yaml');
    expect(workflow.steps[0].fields).toEqual({ a: '0042', b: '12345678901234567890', c: '+966501234567', d: 0.5 });
  });
});

describe('an n8n export', () => {
  test('may leave out almost everything', () => {
    const nodes = [
      { type: 'n8n-nodes-base.start' },
      node('A', 'noOp', { typeVersion: '1', position: null, credentials: 'x' }),
    ];
    const reading = read({ nodes });
    expect(reading.workflow.triggers).toEqual([{ name: 'start', type: 'manual' }]);
    expect([reading.unsupported, codesOf(reading)]).toEqual([[], ['no-name', 'no-version', 'bad-credentials']]);
  });

  test.each([[[[to('Next'), null], null]], [[to('Next')]], [to('Next')]])('may list its links as %j', (main) => {
    expect(read({ ...simple, connections: { In: { main } } }).workflow.steps[0].after).toBe('In');
  });

  test('has links to nowhere reported', () => {
    const reading = read({
      ...simple,
      connections: { In: { main: [[to('Gone')], [to('Next')]] }, Next: { main: [[to('In')]] } },
    });
    expect([reading.workflow.steps[0].after, codesOf(reading)]).toEqual([[], Array(3).fill('dangling-edge')]);
  });

  test('runs the last of two nodes with one name, and keeps the other', () => {
    const { workflow } = read({ ...simple, nodes: [node('Next', 'slack'), ...simple.nodes] });
    expect(workflow.steps).toMatchObject([
      { name: 'Next 2', disabled: true, after: [] },
      { name: 'Next', type: 'no-op', after: 'In' },
    ]);
  });

  test('keeps its notes, positions and time zone, and has the other settings reported', async () => {
    const sticky = node('Note', 'stickyNote', { position: [5, 6], parameters: { content: '{{ hi }}', width: 300 } });
    const reading = read({
      nodes: [sticky, node('A', 'noOp', { notes: '007', position: [1, 2] })],
      settings: { timezone: 'Asia/Riyadh', errorWorkflow: 'x', executionTimeout: 60, callerPolicy: 'any', novel: 1 },
      pinData: { A: [{ json: {} }] },
    });
    expect(reading.workflow).toMatchObject({
      settings: { timezone: 'Asia/Riyadh', errorWorkflow: 'x' },
      steps: [{ note: '007' }],
      canvas: { positions: { A: [1, 2] }, notes: [{ text: '{{ hi }}', position: [5, 6], size: [300, 160] }] },
    });
    expect(codesOf(reading)).toEqual([...Array(2).fill('setting-not-carried'), 'pinned-data', 'no-trigger']);
    expect((await readFile(stringify(reading.workflow), 'a.yaml'))[0].workflow).toEqual(reading.workflow);
  });

  test.each([
    [node('X', 'novel', { parameters: { a: 1 } }), 'n8n-nodes-base.novel is not supported'],
    [hook({}, { typeVersion: 99 }), 'version 99 is not supported'],
    [hook({ options: { novel: true } }), 'the option options.novel is not supported'],
    [hook({ responseMode: 'novel' }), 'responseMode set to "novel" is not supported'],
    [hook({}, { onError: 'novel' }), 'field onError'],
    [node('X', 'webhook'), 'its parameters are blank'],
  ])('has a placeholder for what Masar cannot run, case %#', (original, message) => {
    const { workflow, unsupported } = read({ nodes: [original] });
    expect([...workflow.triggers, ...workflow.steps]).toMatchObject([{ type: 'placeholder', original }]);
    expect(unsupported).toEqual([
      { step: original.name, type: original.type, message: expect.stringContaining(message) },
    ]);
  });

  test("tells a translator's own fault from what is not supported", () => {
    const spy = vi.spyOn(webhook, 'translate').mockImplementation(() => {
      throw new TypeError('odd');
    });
    onTestFinished(() => spy.mockRestore());
    expect(read(simple).unsupported).toMatchObject([
      { step: 'In', message: expect.stringContaining('a fault of Masar: TypeError: odd') },
    ]);
  });

  test('keeps and reports a link that carries no items', () => {
    const nodes = [...simple.nodes, node('Tool', 'noOp')];
    const { workflow, unsupported } = read({ nodes, connections: { Tool: { ai_novel: [[to('Next')]] } } });
    expect(unsupported.map(({ step }) => step)).toEqual(['Next']);
    expect(workflow.steps[1]).toMatchObject({ name: 'Tool', type: 'placeholder', disabled: true });
    expect(workflow.steps[0].attachments).toEqual([
      { kind: 'ai_novel', from: 'Tool', output: 0, to: 'Next', input: 0 },
    ]);
  });

  test('whose webhook failed every call in n8n sets no step going', () => {
    const reading = read({ ...simple, nodes: [hook({}, { typeVersion: 2 }), node('Next', 'respondToWebhook')] });
    const [stop, next] = reading.workflow.steps;
    expect([stop.type, stop.after, next.after]).toEqual(['stop', 'In', stop.name]);
    expect(codesOf(reading)).toContain('response-mode');
  });

  test('imports whatever its nodes, links and settings hold', () => {
    const junk = fc.jsonValue({ maxDepth: 2 });
    const or = (...values) => fc.oneof(fc.constantFrom(...values), junk);
    const names = or('A', 'B', '__proto__');
    const fields = {
      name: names,
      type: or(...['webhook', 'noOp', 'respondToWebhook', 'stickyNote'].map((type) => `n8n-nodes-base.${type}`)),
      typeVersion: or(1, 2),
      parameters: fc.oneof(junk, fc.record({ path: or('a'), options: junk, httpMethod: junk })),
      position: junk,
      credentials: junk,
      maxTries: junk,
    };
    const links = fc.oneof(junk, fc.record({ main: fc.array(fc.array(fc.record({ node: names, index: or(0, 1) }))) }));
    const file = fc.record({
      id: junk,
      name: junk,
      settings: junk,
      nodes: fc.array(fc.oneof(junk, fc.record(fields, { requiredKeys: ['type'] })), { maxLength: 5 }),
      connections: fc.oneof(junk, fc.record({ A: links, B: links })),
    });
    const errorsOf = (document) => read(document).findings.filter(({ level }) => level === 'error');
    fc.assert(
      fc.property(file, (document) => void expect(errorsOf(document)).toEqual([])),
      { seed: 1, numRuns: 300 },
    );
  });
});
