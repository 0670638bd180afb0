import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { testsIn } from '../../src/drill/testing.ts';
import { addTest } from '../../src/drill/tests/add.ts';
import { castFor, runTest } from '../../src/drill/tests/judge.ts';
import { readTestFile } from '../../src/drill/tests/test-file.ts';
import { World } from '../../src/drill/world/world.ts';
import { limits } from '../../src/workflow/limits.ts';
import { useApi } from '../support/api.ts';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { event, flow, hook, post } from './flows.ts';

const manual = readFileSync('docs/testing.md', 'utf8');

function withExamples() {
  const masar = Masar.forTest();
  for (const [, text, name] of manual.matchAll(/^```\w+\n((?:#|\/\/) ([\w.]+)\n.*?)^```/gms)) masar.write(text, name);
  return masar;
}

test("the manual's tests pass, under `masar test` and under node:test, and open no data folder", async () => {
  const masar = withExamples();
  const results = await masar.json('test', masar.folder);
  expect(results.map(({ passed }) => passed)).toEqual(manual.match(/^ {2}- name: [a-z]/gm).map(() => true));
  expect(existsSync(masar.data)).toBe(false);

  mkdirSync(join(masar.folder, 'node_modules'));
  symlinkSync(resolve('.'), join(masar.folder, 'node_modules/masar'));
  const { stdout } = await promisify(execFile)(process.execPath, ['--test-reporter=tap', 'order.test.mjs'], {
    cwd: masar.folder,
  });
  expect(stdout).toMatch(/# pass 5\n# fail 0/);
});

test("the manual's drill takes its replies from the test beside the workflow", async () => {
  const masar = withExamples();
  const [, given] = /^masar drill order.yaml --event '(.*)'$/m.exec(manual);
  const { code, stdout, stderr } = await masar.cli('drill', join(masar.folder, 'order.yaml'), '--event', given);
  expect([code, stderr]).toEqual([0, expect.stringContaining('With the test "sends the invoice once it is approved"')]);
  expect(stdout).toMatch(
    /Send: mail\n.*SCENARIO(.*\n)+? +lost-reply +0 +0 +1 +held in doubt +\[1\] +finance-ops@example.com/,
  );
});

test('a drill exits 1 on a duplicate, with a row for each scenario and step', async () => {
  const masar = Masar.forTest();
  // Neither is read.
  masar.env = { MASAR_KEY: 'not a key', MASAR_DATABASE: 'not a database' };
  const { code, stdout } = await masar.cli(
    'drill',
    'examples/lab/order-b.json',
    '--event',
    '{"order_id":"A-1"}',
    '--json',
  );
  expect(code).toBe(1);
  expect(JSON.parse(stdout).filter((row) => row.duplicates || row.lost)).toMatchObject([
    { scenario: 'second-delivery', step: 'Notify', duplicates: 1, lost: 0, remedy: { field: 'eventId' } },
  ]);
});

test('each test that fails, and each file that cannot be run, says why', async () => {
  const masar = Masar.forTest();
  const child = {
    id: 'bill',
    name: 'Bill',
    triggers: [{ name: 'Order', type: 'workflow-call' }],
    steps: [post('pay')],
  };
  masar.write(child, 'child.json');
  masar.write(flow([{ name: 'bill', type: 'sub-workflow', workflow: 'bill' }]), 'a.json');
  const tests = [
    {
      name: 'passes',
      expect: { actions: [{ workflow: 'bill', body: event, at: '2030-01-07 12:00 +0300' }], executions: 2 },
    },
    { name: 'body', expect: { actions: [{ body: { id: 'B-[any]' } }] } },
    { name: 'count', expect: { actions: [] } },
    { name: 'status', replies: { 'bill/pay': { error: 'closed' } } },
    { name: 'typo', replies: { Pay: {} } },
  ];
  masar.write({ tests: tests.map((each) => ({ ...each, event })) }, 'a.test.json');
  masar.write('tests:\n  - name: x\n    expect: { outputs: [] }', 'b.test.yaml');
  masar.write('tests: [{ name: x }]', 'c.test.yaml');

  const { code, stdout } = await masar.cli('test', masar.folder, '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).map(({ failures }) => failures.join())).toEqual([
    '',
    'actions[0].body.id: expected "B-[any]", got "A-1"',
    'actions: expected 0, got 1: ["pay"]',
    expect.stringMatching(/^status: expected "succeeded", got "failed": step "bill".*400 Bad Request: closed/),
    'field replies: no step is named "Pay"',
    'field tests[0].expect.outputs: unknown option',
    'field workflow: no workflow of the same name lies beside it; name one',
  ]);
});

test('a test file brings its files and tables, and no test sees what another left', async () => {
  const masar = Masar.forTest();
  const steps = [
    { name: 'get', type: 'http', url: '{{ $vars.shop }}/stock.csv', reply: { format: 'file' } },
    { name: 'rows', type: 'from-spreadsheet' },
    { name: 'keep', type: 'table', table: 'stock', operation: 'insert' },
  ];
  masar.write(flow(steps), 'stock.json');
  masar.write('sku\nB\n', 'stock.csv');
  const one = {
    name: 'adds',
    event,
    expect: {
      tables: { stock: [{ sku: 'A' }, { sku: 'B' }] },
      actions: [{ url: 'https://shop.example.com/stock.csv' }],
    },
  };
  const shared = { variables: { shop: 'https://shop.example.com' }, tables: { stock: { rows: [{ sku: 'A' }] } } };
  const file = masar.write(
    { ...shared, replies: { get: { file: { path: 'stock.csv' } } }, tests: [one, one] },
    'stock.test.json',
  );

  await World.with(await castFor(await readTestFile(file)), async (world) => {
    for (const each of (await readTestFile(file)).tests) expect(await runTest(world, each)).toEqual([]);
  });

  masar.write('sku\nC\n', 'stock.csv');
  await expect((await testsIn(file))[0].run()).rejects.toThrow('tables.stock[1].sku: expected "B", got "C"');
});

test.each([
  ['a.test.yaml', 'tests:\n- name: first # kept\n  event: { account: 0042 }\n\nvariables: { a: b }\n'],
  ['a.test.yaml', 'tests: [{ name: first, event: { account: 0042 } }]'],
  ['a.test.json', '{"tests": [{"name": "first", "event": {"account": "0042"}}\n]}'],
])('a test is added to %s, and what was there stays', async (name, text) => {
  const file = Masar.forTest().write(text, name);
  await addTest(file, { name: 'second', event: { note: 'two\n\nlines' } });
  expect((await readTestFile(file)).tests.map(({ script }) => script.event)).toEqual([
    { account: '0042' },
    { note: 'two\n\nlines' },
  ]);
  expect(readFileSync(file, 'utf8').startsWith(text.slice(0, 45))).toBe(true);
});

describe('on a server', () => {
  const server = useApi();

  const publish = (workflow) =>
    server.local('POST /imports', { files: [{ name: 'a.json', text: JSON.stringify(workflow) }], publish: true });

  test("a draft is drilled with the server's sub-workflows and variables, and nothing is sent or stored", async () => {
    const service = await startService();
    await server.local('PUT /variables/:name', { name: 'billing', value: service.url });
    await publish({
      id: 'bill',
      name: 'Bill',
      triggers: [{ name: 'Order', type: 'workflow-call' }],
      steps: [post('pay', { url: '{{ $vars.billing }}/pay' })],
    });
    const builder = await server.person('builder@example.com', 'builder');
    const workflow = flow([{ name: 'bill', type: 'sub-workflow', workflow: 'bill' }], hook({ eventId: undefined }));

    const drills = Array.from({ length: limits.drillsAtOnce + 1 }, () =>
      builder('POST /workflows/drill', { workflow, event }).catch((error) => error),
    );
    const answers = await Promise.all(drills);
    expect(answers.filter(({ code }) => code === 'throttled')).toHaveLength(1);
    const { passed, rows, notes } = answers.find(({ rows }) => rows);
    expect(passed).toBe(false);
    expect(rows.at(-1)).toMatchObject({
      scenario: 'second-delivery',
      action: `POST ${service.url}/pay`,
      duplicates: 1,
      remedy: { code: 'no-event-id' },
    });
    // This server has no way to tell anyone.
    expect(rows.find(({ scenario }) => scenario === '400')).toMatchObject({ held: 1, alerted: [] });
    expect(notes).toMatchObject([{ code: 'no-alert-channel' }]);
    expect(service.calls).toEqual([]);
    expect(await server.server.installation.queries.selectFrom('executions').select('id').execute()).toEqual([]);

    const operator = await server.person('operator@example.com', 'operator');
    await expect(operator('POST /workflows/drill', { workflow })).rejects.toMatchObject({ code: 'forbidden' });
    const test = { replies: { bill: { file: { path: 'package.json' } } } };
    await expect(builder('POST /workflows/drill', { workflow, test })).rejects.toMatchObject({ code: 'bad-test' });
  });

  test('an execution is saved as a test that holds no secret, passes, and catches a change', async () => {
    const SECRETS = ['caller-secret-1', 'session-secret-2', 'cookie-secret-3', '4111111111111111'];
    const service = await startService(({ url, number }, response) => {
      if (number === 1) response.statusCode = 503;
      response.setHeader('set-cookie', `id=${SECRETS[2]}`);
      return url === '/login' ? { access_token: SECRETS[1], account: 7 } : { ok: true };
    });
    const json = {
      card: "{{ $('Order').item.json.body.card }}",
      account: '{{ $json.account }}',
      text: 'Order {{ $execution.id }} is paid',
    };
    const steps = [
      post('login', { url: `${service.url}/login`, retry: { delay: '1ms' } }),
      { name: 'approve', type: 'task', title: 'Pay?', assignees: 'cfo@example.com' },
      post('pay', { url: `${service.url}/pay`, query: { session: '{{ $json.access_token }}' }, json }),
    ];
    const workflow = flow(steps, hook(), { settings: { mask: ['card'] } });
    await publish(workflow);
    const headers = { 'content-type': 'application/json', 'x-api-key': SECRETS[0] };
    const {
      body: { id },
    } = await server.send('POST', '/webhook/orders', { headers, body: { ...event, card: SECRETS[3] } });
    const { queries, ports } = server.server.installation;
    const task = await eventually(() => queries.selectFrom('tasks').select('id').executeTakeFirstOrThrow());
    await expect(server.local('GET /executions/:id/test', { id })).rejects.toMatchObject({ code: 'refused' });
    await server.local('POST /tasks/:id/decide', { id: task.id, decision: 'approved' });
    await eventually(async () => expect((await ports.store.find(id)).status).toBe('succeeded'));

    const masar = Masar.forTest();
    masar.where = ['--url', server.url, '--token', (await server.person('admin@example.com', 'admin')).token];
    const file = masar.write('# Kept.\ntests:\n  - name: first\n    expect: { status: waiting }\n', 'orders.test.yaml');
    await masar.ok('executions', 'save-test', id, file, '--name', 'real');
    const text = readFileSync(file, 'utf8');
    for (const secret of SECRETS) expect(text).not.toContain(secret);
    expect(text).toMatch(/^# Kept\.(.|\n)*name: first(.|\n)*text: Order \[any\] is paid/);

    steps[2].json = { ...json, account: 8 };
    masar.write(workflow, 'orders.json');
    const { stdout } = await masar.cli('test', file, '--json');
    expect(JSON.parse(stdout).map(({ failures }) => failures)).toEqual([
      [],
      ['actions[1].body.account: expected 7, got 8'],
    ]);

    steps[2].url = `${service.url}/accounts/{{ $json.account }}`;
    const { rows } = await server.local('POST /workflows/drill', { workflow, execution: id });
    expect(rows.at(-1).action).toBe(`POST ${service.url}/accounts/7`);
  });
});
