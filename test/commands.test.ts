import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Masar } from './support/masar.ts';
import { startService } from './support/service.ts';

const ORDERS = `name: Orders
triggers:
  - name: Order received
    type: webhook
    path: orders
    auth: none
steps:
  - name: Create invoice
    type: http
    method: POST
    url: http://127.0.0.1:1/invoices
    json: { order: "{{ $json.body.order_id }}" }
`;

describe('bad input', () => {
  const BAD = {
    'broken.yaml': [ORDERS.replace('path: orders', 'path: [orders'), /YAML.*line \d/],
    'broken.json': ['{\n  "name": "Orders",\n  "steps": [\n}', /JSON.*line \d/],
    'empty.yaml': ['', /empty/],
    'type.yaml': [
      ORDERS.replace('type: http', 'type: htttp'),
      /step "Create invoice", field type: unknown step type "htttp"; did you mean "http"/,
    ],
    'option.yaml': [
      ORDERS.replace('method:', 'methd:'),
      /step "Create invoice", field methd: unknown option; did you mean "method"/,
    ],
    'common.yaml': [`${ORDERS}    onerror: continue`, /field onerror: unknown option; did you mean "onError"/],
    'inner.yaml': [
      `${ORDERS}    retry: { atempts: 2 }`,
      /field retry.atempts: unknown option; did you mean "attempts"/,
    ],
    'value.yaml': [`${ORDERS}    retry: { delay: 5 }`, /step "Create invoice", field retry.delay: expected a duration/],
    'open.yaml': [ORDERS.replace('    auth: none\n', ''), /step "Order received", field auth: a value is required/],
    'edge.yaml': [`${ORDERS}    after: Nowhere`, /step "Create invoice", field after: .*"Nowhere"/],
    'absent.yaml': [
      ORDERS.replace('$json', "$('Gone').item.json"),
      /step "Create invoice", field json.order: .*"Gone"/,
    ],
    'syntax.yaml': [
      ORDERS.replace('order_id', 'order_id +'),
      /step "Create invoice", field json.order: .*not valid JavaScript/,
    ],
    'unquoted.yaml': [`${ORDERS}    idempotencyKey: {{ $json.id }}`, /line 13.*quotes/],
    'twice.yaml': [
      ORDERS.replace('Create invoice', 'Order received'),
      /step "Order received", field name: another step/,
    ],
    'same-path.yaml': [
      ORDERS.replace('name: Orders', 'name: Rival'),
      /step "Order received", field path: POST \/webhook\/orders .*orders/,
    ],
  };

  test('is named with its file, step and field; nothing of it is stored, and the good file goes in', async () => {
    const masar = Masar.forTest();
    const files = Object.entries(BAD).map(([name, [text]]) => masar.write(text, name));
    const { code, stderr } = await masar.cli('import', masar.write(ORDERS, 'good.yaml'), ...files, '--publish');
    expect(code).toBe(1);
    for (const [name, [, message]] of Object.entries(BAD))
      expect(stderr.split('\n').find((line) => line.includes(`/${name}: `))).toMatch(message);
    expect(await masar.json('workflows')).toMatchObject([
      { id: 'orders', latestVersion: 'orders@1', publishedVersion: 'orders@1' },
    ]);

    const checked = await masar.cli('check', files[3], `${masar.folder}/good.yaml`, '--json');
    expect([checked.code, ...JSON.parse(checked.stdout).map(({ runnable }) => runnable)]).toEqual([1, false, true]);
  });

  test('on the command line exits with 2', async () => {
    const masar = Masar.forTest();
    const usages = [
      ['imprt'],
      ['import'],
      ['run', 'x', '--event', '{'],
      ['executions', 'list', '--status', 'lost'],
      ['executions', 'cancel'],
      // As from a variable that is not set. Left out, it would mean every workflow.
      ['executions', 'cancel', '--status', 'waiting', '--workflow', ''],
      ['executions', 'release', '--workflow', ''],
    ];
    for (const usage of usages) expect((await masar.cli(...usage)).code, usage.join(' ')).toBe(2);
  });
});

test('a byte-order mark and CRLF make no difference, and an export imports as the same version', async () => {
  const masar = Masar.forTest();
  await masar.publish(ORDERS);
  await masar.publish(`\ufeff${ORDERS.replaceAll('\n', '\r\n')}`);
  const exported = await masar.ok('export', 'orders');
  await masar.publish(exported);
  expect(await masar.json('workflows')).toMatchObject([{ latestVersion: 'orders@1' }]);
  expect(parse(exported)).toEqual({ ...parse(ORDERS), id: 'orders', owner: expect.any(String) });
});

test("n8n's spellings work, and ids are kept", async () => {
  const masar = Masar.forTest();
  await masar.ok('import:workflow', '--input=examples/lab/order-b.json');
  await masar.ok('publish:workflow', '--id=labAutoBRetryKey');
  expect(await masar.json('list:workflow')).toMatchObject([{ publishedVersion: 'labAutoBRetryKey@1' }]);
  await masar.ok('unpublish:workflow', '--all');
  await masar.ok('export:workflow', '--id=labAutoBRetryKey', `--output=${masar.folder}/out.json`);
  expect(JSON.parse(readFileSync(`${masar.folder}/out.json`))).toMatchObject([{ id: 'labAutoBRetryKey' }]);
  expect(await masar.json('workflows')).toMatchObject([{ publishedVersion: null }]);
});

test('run prints the result, waits out a retry, and leaves a failure on the record', async () => {
  const masar = Masar.forTest();
  const statuses = [503, 201, 400];
  const api = await startService(({ body }, response) => {
    response.statusCode = statuses.shift();
    return JSON.parse(body);
  });
  const file = masar.write(
    `${ORDERS.replace('http://127.0.0.1:1', api.url)}    retry: { delay: 200ms }`,
    'orders.yaml',
  );
  expect(JSON.parse(await masar.ok('run', file, '--event', '{"order_id": 7}'))).toEqual([{ order: 7 }]);
  expect(await masar.cli('run', file)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/"Create invoice".*400/),
  });
  expect((await masar.json('executions', 'list')).map(({ status }) => status)).toEqual(['failed', 'succeeded']);
  expect(await masar.json('workflows')).toEqual([]);

  await masar.publish(ORDERS);
  expect((await masar.cli('executions', 'replay', '--status', 'failed')).stderr).toContain('give --newest');
});

test('in the wrong folder, reading makes no data folder, and publishing says that nothing serves it', () => {
  const masar = Masar.forTest();
  const cli = (...args) =>
    spawnSync(process.execPath, [resolve('dist/cli/main.js'), ...args], { cwd: masar.folder, encoding: 'utf8' });
  expect(cli('dead-letters')).toMatchObject({ status: 1, stderr: expect.stringContaining('there is no data folder') });
  expect(existsSync(`${masar.folder}/.masar`)).toBe(false);
  expect(cli('import', masar.write(ORDERS, 'orders.yaml'), '--publish').stderr).toContain('No server is running on');
});

test('a table that holds rows is dropped only by force', async () => {
  const masar = Masar.forTest();
  await masar.ok('tables', 'create', 'people', 'age:number', '--id', 'p1');
  const steps = [{ name: 'Add', type: 'table', table: 'p1', operation: 'insert' }];
  const file = masar.write({ name: 'Add', triggers: [{ name: 'Start', type: 'manual' }], steps });
  await masar.ok('run', file, '--event', '{"age": 7}');
  expect(await masar.cli('tables', 'drop', 'people')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect(await masar.json('tables', 'show', 'people')).toMatchObject([{ id: 1, age: 7 }]);
});

test.runIf(existsSync('/dev/full'))('output that a full disk did not take fails the command', () => {
  const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
  expect(
    spawnSync(process.execPath, ['dist/cli/main.js', 'tokens', 'scopes'], { stdio, encoding: 'utf8' }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^masar: .*no space left.*\n$/),
  });
});

test('a database on the command line goes before a server in the environment', async () => {
  const masar = Masar.forTest();
  const server = await startService();
  masar.where = ['--database', 'nothing://'];
  masar.env = { MASAR_URL: server.url, MASAR_TOKEN: 'token', MASAR_DATA: masar.data };
  expect([(await masar.cli('unpublish', 'orders')).code, server.calls]).toEqual([1, []]);
});

test('the name of a group may have spaces', async () => {
  const masar = Masar.forTest();
  await masar.ok('users', 'invite', 'ops@example.com', '--groups', 'Finance interns, support');
  expect(await masar.json('users', 'list')).toMatchObject([{ groups: ['finance interns', 'support'] }]);
});
