import { describe, expect, it } from 'vitest';
import { addCredential } from '../src/operations/credentials/credentials.ts';
import { useInstallation } from './support/in-process.ts';
import { startService } from './support/service.ts';

const masar = useInstallation();
const rows = { name: 'Rows', type: 'split-out', field: 'rows' };
const event = { rows: [{ n: 1 }, { n: 2 }, { n: 3 }] };
const run = (code, options = {}, ...later) =>
  masar.runSteps([rows, { type: 'code', code, ...options }, ...later], event);
const then = (code, options = {}) => ({ name: 'Then', type: 'code', code, ...options });
const each = { runs: 'for-each-item' };
const logOf = ({ journal }) => journal.filter(({ type }) => type === 'log').map(({ message }) => message);

describe('items', () => {
  it('keeps lineage through sorting', async () => {
    const linked = then("return { n: $('Rows').item.json.n }", each);
    const { items } = await run('return items.sort((a, b) => b.json.n - a.json.n)', {}, linked);
    expect(items).toEqual([{ n: 3 }, { n: 2 }, { n: 1 }]);
  });

  it('names the step, the item and the line of an error, and keeps what was logged', async () => {
    const result = await run("console.log('at', $json);\nif ($json.n === 2) $json.a.b;\nreturn $json", each);
    const message = "Cannot read properties of undefined (reading 'b') [line 2]";
    expect(result.error).toMatchObject({ step: 'code', field: 'code', item: 1, message });
    expect(logOf(result)).toEqual(['at {"n":1}', 'at {"n":2}']);
  });

  it('hands on only the items that failed, and drops those for which nothing is returned', async () => {
    const code = "if ($json.n === 2) throw new Error('two'); if ($json.n === 1) return $json";
    const { outputsOf } = await run(code, { ...each, onError: 'branch', failedItems: { droppable: true } });
    expect(outputsOf('code')).toEqual([
      [{ n: 1 }],
      [{ n: 2, error: { code: 'code-failed', message: 'two [line 1]' } }],
    ]);
  });

  it('makes files, passes them on and reads them', async () => {
    const make = "return [{ json: {}, binary: { a: await helpers.prepareBinaryData(Buffer.from('نص'), 'a.csv') } }]";
    const read = "return { type: $binary.a.mimeType, text: String(await helpers.getBinaryDataBuffer(0, 'a')) }";
    const { items } = await run(make, {}, { name: 'Pass', type: 'code', code: 'return items' }, then(read));
    expect(items).toEqual([{ type: 'text/csv', text: 'نص' }]);
  });

  it('leaves static and custom data for later steps', async () => {
    const write = `$getWorkflowStaticData('global').a = 1; $getWorkflowStaticData('node').b = 2;
      $execution.customData.set('c', 3); return {}`;
    const read =
      "return { ...$getWorkflowStaticData('global'), ...$getWorkflowStaticData('node'), ...$execution.customData.getAll() }";
    expect((await run(write, {}, then(read))).items).toEqual([{ a: 1, c: '3' }]);
  });

  it.each([
    ['return {};\nreturn [1', /not valid JavaScript.*line 2/],
    ["return $('Gone').all()", /names "Gone"/],
    ["require('fs')", /"fs" is not available/],
  ])('refuses %j before it runs', (code, message) => {
    return expect(run(code)).rejects.toThrow(message);
  });
});

describe('requests', () => {
  it('sends each as an action with a key of its own', async () => {
    const { url, calls } = await startService(({ body }) => ({ got: JSON.parse(body).n }));
    const code = `return Promise.all(items.map(({ json }) =>
      this.helpers.httpRequest({ method: 'POST', url: '${url}/a', qs: { b: [1] }, body: json, params: 1 })))`;
    const result = await run(code);
    expect(result.items).toEqual([{ got: 1 }, { got: 2 }, { got: 3 }]);
    expect(calls[0].url).toBe('/a?b%5B0%5D=1');
    expect(new Set(calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(3);
    expect(logOf(result)).toEqual(['a request has no option "params", so it had no effect']);
  });

  it('sends and receives bytes', async () => {
    const { url, calls } = await startService((_, response) => void response.end(Buffer.from([0, 255])));
    const code = `const bytes = await helpers.httpRequest({ method: 'PUT', url: '${url}', body: Buffer.from('é'), encoding: 'arraybuffer' });
      await helpers.request({ method: 'POST', uri: '${url}', formData: { f: { value: Buffer.from('x'), options: { filename: 'f.txt' } } } });
      return { hex: bytes.toString('hex') }`;
    expect((await run(code)).items).toEqual([{ hex: '00ff' }]);
    expect(calls.map(({ body }) => body)).toEqual(['é', expect.stringContaining('filename="f.txt"')]);
  });

  it('lets code catch a refusal, and reports in full one that it does not', async () => {
    const { url } = await startService((_, response) => void response.writeHead(404).end('{"why":"gone"}'));
    const get = `helpers.httpRequest({ url: '${url}' })`;
    const caught = await run(`return ${get}.catch(({ status, response }) => ({ status, ...response.data }))`);
    expect(caught.items).toEqual([{ status: 404, why: 'gone' }]);
    expect((await run(`await ${get}`)).error).toMatchObject({
      code: 'action-failed',
      message: expect.stringMatching(/404.*gone/),
    });
  });

  it.each(['fail', 'continue'])(
    'sends a write in doubt once, however the code retries (onError: %s)',
    async (onError) => {
      const { url, calls } = await startService((_, response) => void response.destroy());
      const code = `for (let i = 0; i < 3; i++) await helpers.httpRequest({ method: 'POST', url: '${url}' }).catch(() => {});
      return {}`;
      expect((await run(code, { onError })).doubts).toHaveLength(1);
      expect(calls).toHaveLength(1);
    },
  );

  it("adds the step's credential only where the code asks for it", async () => {
    const { url, calls } = await startService();
    const written = { token: 'kept-from-code' };
    await addCredential(masar.installation, {
      name: 'crm',
      kind: 'bearer',
      owner: 'ops',
      written,
      hosts: [new URL(url).host],
    });
    const code = `await helpers.httpRequest({ url: '${url}' });
      return helpers.httpRequestWithAuthentication({ url: '${url}' })`;
    const result = await run(code, { credential: 'crm' });
    expect(calls.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer kept-from-code']);
    expect(JSON.stringify(result)).not.toContain('kept-from-code');
  });

  it('refuses a private host that came from data', async () => {
    const { url, calls } = await startService();
    const steps = [{ type: 'code', code: 'return helpers.httpRequest({ url: $json.url })' }];
    expect((await masar.runSteps(steps, { url })).error.message).toContain('is not a public address');
    expect(calls).toEqual([]);
  });
});

describe('from n8n', () => {
  const imported = (type, typeVersion, parameters) => ({
    nodes: [
      { name: 'Start', type: 'n8n-nodes-base.manualTrigger', typeVersion: 1 },
      { name: 'Node', type: `n8n-nodes-base.${type}`, typeVersion, parameters },
    ],
    connections: { Start: { main: [[{ node: 'Node', type: 'main', index: 0 }]] } },
  });
  const setTo = (value) => ({ assignments: { assignments: [{ name: 'v', type: 'string', value }] } });

  it.each([
    ['functionItem', 1, { functionCode: 'item.n++; return item // done' }, { n: 2 }],
    ['functionItem', 1, {}, { n: 1, myNewField: 1 }],
    ['function', 1, { functionCode: 'return [{ json: items[0].json, other: 1 }]' }, { n: 1 }],
    ['code', 2, { jsCode: "return { v: [$nodeVersion, $mode, '$mode'] }" }, { v: [2, 'manual', '$mode'] }],
    ['set', 3.4, setTo('=a\\\\b \\{{ c }} {{ none ?? $json.n'), { v: 'a\\b \\{{ c }} 1' }],
    ['set', 3.4, setTo("={{ $('Node').params.assignments.assignments[0].name }}"), { v: 'v' }],
  ])('runs %s %d with %j', async (type, version, parameters, json) => {
    expect((await masar.run(imported(type, version, parameters), { n: 1 })).items).toEqual([json]);
  });

  it('says that Python is missing', () => {
    const [step] = masar.checked(imported('code', 2, { language: 'pythonNative', pythonCode: 'return []' })).steps;
    expect(step.missing).toEqual([expect.stringContaining('Python is not supported')]);
  });
});
