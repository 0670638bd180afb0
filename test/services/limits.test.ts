// Each input is past a limit, and goes to one real server with a small heap, which must refuse it and live on.

import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import yazl from 'yazl';
import { type Api, createClient } from '../../src/api/v1/client.ts';
import { MCP_TRIGGER } from '../../src/steps/mcp/answer.ts';
import { describeFailure } from '../../src/workflow/error.ts';
import { Dovecot, PASSWORD } from '../support/dovecot.ts';
import { eventually, Masar } from '../support/masar.ts';
import { Postgres, startMariadb, startRedis } from '../support/servers.ts';

const MB = 1024 * 1024;
const MOST_RESIDENT = 700 * MB;

const masar = new Masar();
const [dovecot, postgres] = [new Dovecot(), new Postgres()];
let mariadb: Awaited<ReturnType<typeof startMariadb>>;
let redis: Awaited<ReturnType<typeof startRedis>>;
let api: Api;
/** What the other system answers with: its headers, and its body or a function that gives one for each request. */
let served = { headers: {}, body: '' };
const service = createServer(async (request, response) => {
  const sent = (await buffer(request)).toString();
  const { headers, body } = served;
  response.writeHead(200, headers).end(typeof body === 'function' ? body(sent) : body);
});
const serviceUrl = () => `http://127.0.0.1:${service.address().port}`;

beforeAll(async () => {
  await once(service.listen(0, '127.0.0.1'), 'listening');
  await masar.ok('users', 'invite', 'ops@example.com', '--role', 'admin');
  const token = await masar.ok('tokens', 'create', 'test', '--for', 'ops@example.com');
  masar.env.NODE_OPTIONS = '--max-old-space-size=256';
  await masar.start();
  api = createClient(masar.url, token.trim());
  [mariadb, redis] = await Promise.all([startMariadb(), startRedis(), postgres.start(), dovecot.start()]);
  for (const [kind, values] of Object.entries({
    postgres: { port: postgres.port, user: 'masar', database: 'postgres' },
    mysql: { port: mariadb.port, user: 'root', database: 'shop' },
    redis: { port: new URL(redis.url).port },
    imap: { port: dovecot.tlsPort, user: 'ops', password: PASSWORD, allowSelfSigned: true },
  }))
    await api('POST /credentials', { name: kind, kind, values: { host: '127.0.0.1', ...values } });
  const triggers = ['webhook', 'form', 'chat', MCP_TRIGGER].map((type) => ({
    name: type,
    type,
    path: 'in',
    auth: 'none',
  }));
  expect(await imported('in.json', { name: 'In', triggers, steps: [] }, true)).toBe('');
});
afterAll(async () => {
  service.close();
  await masar.dispose();
  postgres.dispose();
  await Promise.all([dovecot.dispose(), mariadb.stop(), redis.stop()]);
});

const list = (each, count) => `[${`${each},`.repeat(count - 1)}${each}]`;
const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const deep = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const spaces = (megabytes) => Buffer.alloc(megabytes * MB, ' ');
const gzipped = (megabytes) => Buffer.concat(Array(megabytes).fill(gzipSync(spaces(1))));
const brotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
const wide = (fields) => Object.fromEntries(numbered(fields, (at) => [`f${at}`, at]));
const laughs = (first, next) => numbered(30, (at) => `a${at}: &a${at} ${at ? next(`*a${at - 1}`) : first}`).join('\n');
const ENTITIES = `<!DOCTYPE a [<!ENTITY e0 "ha">${numbered(30, (at) => `<!ENTITY e${at + 1} "&e${at};&e${at};">`).join('')}]><a>&e30;</a>`;

function zipped(entries) {
  const archive = new yazl.ZipFile();
  for (const [name, content] of entries) archive.addBuffer(content, name, { compress: content.length > 0 });
  archive.end();
  return buffer(archive.outputStream);
}

/** Its directory says that it unpacks to two gigabytes. */
async function boastingZip() {
  const bytes = await zipped([['xl/worksheets/sheet1.xml', spaces(1)]]);
  bytes.writeUInt32LE(2 ** 31, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

function tarOfFolders(count) {
  const archive = tar.pack();
  for (let at = 0; at < count; at++) archive.entry({ name: `${at}/`, type: 'directory' });
  archive.finalize();
  return buffer(Readable.from(archive));
}

// Each of these gives what the user is told.

async function called(path, type, body, headers = {}) {
  const reply = await fetch(masar.url + path, { method: 'POST', headers: { 'content-type': type, ...headers }, body });
  return `${reply.status} ${(await reply.json()).message}`;
}
const posted = (...given) => called('/webhook/in', ...given);

async function imported(name, content, publish = false) {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const { results } = await api('POST /imports', { files: [{ name, text }], publish });
  const errors = results.flatMap(({ findings }) => findings.filter(({ level }) => level === 'error'));
  return errors.map(describeFailure).join('\n');
}

let flows = 0;
async function ran(steps, event = {}) {
  const id = `flow-${++flows}`;
  const triggers = [
    { name: 'Call', type: 'workflow-call' },
    { name: 'In', type: 'webhook', path: id, auth: 'none', items: '{{ $json.body }}' },
  ];
  const named = steps.map((step) => ({ name: step.type, ...step }));
  expect(await imported('flow.json', { id, name: id, triggers, steps: named }, true)).toBe('');
  const { body } = await masar.post(id, event);
  await eventually(async () => {
    const { data } = await api('GET /executions', { ids: [body.id] });
    expect(data[0].status).toMatch(/failed|succeeded|in-doubt/);
  });
  // This reads the whole journal back, as a replay would.
  const { status, error } = await api('GET /executions/:id', { id: body.id });
  return error ? describeFailure(error) : status;
}

const JSON_TYPE = 'application/json';
const FORM = 'application/x-www-form-urlencoded';

async function answered(body, step = {}, headers = {}, ...later) {
  served = { body: await body, headers: { 'content-type': JSON_TYPE, ...headers } };
  return ran([{ type: 'http', ...(!step.model && { url: serviceUrl() }), retry: 'none', ...step }, ...later]);
}
const read = (body, step) => answered(body, { reply: { format: 'file' } }, {}, step);
const coded = (code) => ran([{ type: 'code', code }]);
const endless = (fields, event) => ran([{ type: 'set', fields, after: ['In', 'set'] }], event);

let pages = 0;
const nextPage = () => JSON.stringify({ page: ++pages, text: 'x'.repeat(MB) });
const model = () => ({
  type: 'ai.prompt',
  prompt: 'Hi',
  model: { provider: 'compatible', name: 'm', url: serviceUrl() },
});
const mcpResult = (result) => (sent) => {
  const { id, method } = JSON.parse(sent || '{}');
  const greeting = { protocolVersion: '2025-03-26', capabilities: {}, serverInfo: { name: 's', version: '1' } };
  return `{"jsonrpc":"2.0","id":${id ?? 0},"result":${method === 'tools/call' ? result : JSON.stringify(greeting)}}`;
};
const feed = (entries) => `<rss version="2.0"><channel>${entries}</channel></rss>`;
const multipart = (part, count) =>
  `${`--b\r\nContent-Disposition: form-data; ${part}\r\n\r\nx\r\n`.repeat(count)}--b--\r\n`;
const PARTS = 'multipart/form-data; boundary=b';

const queried = (kind, query) => ran([{ type: `${kind}.query`, credential: kind, query, retry: 'none' }]);

const mailOf = (parts) =>
  `Content-Type: multipart/mixed; boundary=b\r\n\r\n${parts.map((part) => `--b\r\n${part}\r\n`).join('')}--b--\r\n`;
const attached = (megabytes) =>
  mailOf([`Content-Disposition: attachment\r\n\r\n${`${'x'.repeat(1022)}\r\n`.repeat(megabytes * 1024)}`]);

async function received(mail) {
  const id = `flow-${++flows}`;
  await dovecot.as('ops', (client) => client.mailboxCreate(id).then(() => client.append(id, mail)));
  const triggers = [{ name: 'In', type: 'mail', credential: 'imap', mailbox: id, existing: 'run' }];
  expect(await imported('flow.json', { id, name: id, triggers, steps: [] }, true)).toBe('');
  const { error, status } = await eventually(async () => {
    const { data } = await api('GET /executions', { workflowId: id });
    expect(data[0].status).toMatch(/failed|succeeded/);
    return data[0];
  });
  return error?.message ?? status;
}

async function restored(damage) {
  const [from, into] = [Masar.forTest(), Masar.forTest()];
  const folder = `${from.data}-backup`;
  await from.ok('variables', 'set', 'a', 'b');
  await from.ok('backup', folder, '--with-key');
  damage(folder);
  into.env.NODE_OPTIONS = masar.env.NODE_OPTIONS;
  return (await into.cli('restore', folder)).stderr;
}

// biome-ignore format: a table
const CASES = [
  ['a long mail', () => received(attached(65)), /the mail with UID 1 is over the limit of \d+ bytes/],
  ['a mail of many attachments', () => received(mailOf(Array(100_000).fill('Content-Disposition: attachment\r\n\r\nx'))), /the mail with UID 1 .*(limit|allowed)/],
  ['a mail of deep parts', () => received(numbered(100_000, (at) => `Content-Type: multipart/mixed; boundary=b${at}\r\n\r\n--b${at}\r\n`).join('')), /the mail with UID 1 .*(limit|allowed)/],
  ['a mail of long text', () => received(`Subject: a\r\n\r\n${`${'x'.repeat(998)}\r\n`.repeat(60_000)}`), /limit/],
  ['many rows from PostgreSQL', () => queried('postgres', 'select generate_series(1, 50000000)'), /^step "postgres.query".*over the limit of \d+ rows/],
  ['wide rows from PostgreSQL', () => queried('postgres', `select ${numbered(1000, (at) => `null as c${at}`)} from generate_series(1, 100000)`), /^step "postgres.query".*over the limit/],
  ['a long cell from PostgreSQL', () => queried('postgres', "select repeat('x', 300000000)"), /^step "postgres.query".*over the limit of \d+ bytes/],
  ['a JSON cell of tiny objects', () => queried('postgres', "select ('[' || repeat('{},', 5000000) || '{}]')::json"), /^step "postgres.query".*the limit/],
  ['many rows from MySQL', () => queried('mysql', 'select seq from seq_1_to_50000000'), /^step "mysql.query".*over the limit of \d+ rows/],
  ['wide rows from MySQL', () => queried('mysql', `select ${numbered(1000, (at) => `null as c${at}`)} from seq_1_to_100000`), /^step "mysql.query".*over the limit/],
  ['a JSON cell from MySQL', () => queried('mysql', "select json_compact(concat('[', repeat('{},', 5000000), '{}]')) as a"), /^step "mysql.query".*the limit/],
  ['a long value from Redis', () => redis.command('setrange', 'a', `${300 * MB}`, 'x') && ran([{ type: 'redis.get', credential: 'redis', key: 'a', retry: 'none' }]), /^step "redis.get".*over the limit of \d+ bytes/],
  ["a backup's long manifest", () => restored((folder) => truncateSync(join(folder, 'backup.json'), 400 * MB)), /backup.json is over the limit of \d+ bytes/],
  ["a backup's long key", () => restored((folder) => truncateSync(join(folder, 'key'), 400 * MB)), /key is over the limit of \d+ bytes/],
  ['a backup whose database is none', () => restored((folder) => truncateSync(join(folder, 'masar.db'), 50) || truncateSync(join(folder, 'masar.db'), 400 * MB)), /is damaged/],

  ['a long body', () => posted('text/plain', spaces(17)), /^413 the body is over the limit of 16777216 bytes/],
  ['a gzip body', () => posted('text/plain', gzipped(2000), { 'content-encoding': 'gzip' }), /^413 decompressed, the body is over the limit/],
  ['a brotli body', () => posted('text/plain', brotli(spaces(40)), { 'content-encoding': 'br' }), /^413 decompressed, the body is over the limit/],
  ['a deep body', () => posted(JSON_TYPE, deep(8e6)), /^422 the body nests deeper than the limit of 200/],
  ['a body of tiny objects', () => posted(JSON_TYPE, list('{}', 5e6)), /^422 the body holds more than the limit of \d+ values .*max-old-space/],
  ['a body of XML entities', () => posted('text/xml', ENTITIES), /^422 .*at line 1: Invalid character entity/],
  ['a deep XML body', () => posted('text/xml', '<a>'.repeat(5e6)), /^422 .*nests deeper than the limit of 200/],
  ['a body of tiny elements', () => posted('text/xml', `<a>${'<b c=""/>'.repeat(1.5e6)}</a>`), /^422 .*the limit of \d+ elements/],
  ['a body of many fields', () => posted(FORM, 'a&'.repeat(8e6)), /^413 the body has more fields than the limit/],
  ['a body of many nested keys', () => posted(FORM, numbered(20_000, (at) => `a[${at}]=1`).join('&')), /^413 .*more keys than the limit/],
  ['a body of many files', () => posted(PARTS, multipart('name="a"; filename="a"', 201)), /^413 .*more files than the limit of 200/],
  ['a form of many fields', () => called('/form/in', FORM, 'a&'.repeat(8e6)), /^413 .*more fields than the limit/],
  ['a form of many parts', () => called('/form/in', PARTS, multipart('name="a"', 300_000)), /^413 .*more fields than the limit/],
  ['a chat message', () => called('/chat/in', JSON_TYPE, list('{}', 5e6)), /^422 the body holds more than the limit/],
  ['a call to the MCP trigger', () => called('/mcp/in', JSON_TYPE, list('{}', 5e6)), /^413 the body holds more than the limit/],
  ['a long API body', () => called('/api/v1/session', JSON_TYPE, spaces(3)), /^413 the body is over the limit of 2097152 bytes/],
  ['a deep API body', () => called('/api/v1/session', JSON_TYPE, deep(1e6)), /^400 the body nests deeper than the limit/],

  ['a long workflow file', () => imported('a.json', `{"name":"${spaces(17)}"}`), /the file is over the limit of 16777216 bytes/],
  ['a workflow file of tiny objects', () => imported('a.json', `{"steps":${list('{}', 5e6)}}`), /the file holds more than the limit/],
  ['many steps', () => imported('a.json', `{"steps":${list('{}', 400_000)}}`), /field steps: .*the limit of 2000/],
  ['many n8n nodes', () => imported('a.json', `{"connections":{},"nodes":${list('{}', 400_000)}}`), /limit .*2000/],
  ['many workflows in a file', () => imported('a.json', list('{}', 400_000)), /more workflows than the limit/],
  ['YAML aliases of nothing', () => imported('a.yaml', laughs('[]', (a) => list(a, 9))), /line \d+.*aliases stand for more than the limit/],
  ['YAML merges', () => imported('a.yaml', laughs('{}', (a) => `{ <<: ${list(a, 9)} }`)), /line \d+.*aliases stand for more than the limit/],
  ['YAML aliases of long text', () => imported('a.yaml', `a: &a ${'x'.repeat(MB)}\nb: ${list('*a', 99)}`), /line 2.*aliases stand for more than the limit/],
  ['deep YAML', () => imported('a.yaml', `a: ${deep(20_000)}`), /nests deeper than the limit of 200/],
  ['a long diagram', () => imported('a.bpmn', `<a>${spaces(5)}</a>`), /the diagram is over the limit/],
  ['entities in a diagram', () => imported('a.bpmn', ENTITIES), /declare no XML entity/],
  ['an OpenAPI file that repeats a schema', () => {
    const post = { requestBody: { content: { [JSON_TYPE]: { schema: { $ref: '#/a' } } } } };
    const paths = Object.fromEntries(numbered(100, (at) => [`/${at}`, { post }]));
    return imported('a.json', { openapi: '3.0.0', paths, a: { type: 'string', enum: ['x'.repeat(MB)] } });
  }, /its operations are over the limit/],

  ['a long reply', () => answered(spaces(65)), /^step "http".*the reply is over the limit of \d+ bytes/],
  ['a gzip reply', () => answered(gzipped(2000), {}, { 'content-encoding': 'gzip' }), /^step "http".*the reply is over the limit/],
  ['a brotli reply', () => answered(brotli(spaces(65)), {}, { 'content-encoding': 'br' }), /^step "http".*the reply is over the limit/],
  ['a deflate reply', () => answered(deflateSync(spaces(65), { level: 1 }), {}, { 'content-encoding': 'deflate' }), /^step "http".*the reply is over the limit/],
  ['a gzip download', () => answered(gzipped(2000), { reply: { format: 'file' } }, { 'content-encoding': 'gzip' }), /^step "http".*unpacks to more than its limit/],
  ['a deep reply', () => answered(deep(4e6)), /^step "http".*the reply nests deeper than the limit/],
  ['a reply of tiny objects', () => answered(list('{}', 5e6)), /^step "http".*the reply holds more than the limit/],
  ['a reply of many items', () => answered(list('0', 1e6)), /^step "http".*items are more than the limit/],
  ['pages without end', () => answered(nextPage, { pages: { query: { page: '{{ $pageCount }}' } } }), /^step "http".*data of this execution is over the limit/],
  ["a model's reply", () => answered(list('{}', 5e6), model()), /^step "ai.prompt".*the reply holds more than the limit/],
  ['a schema whose pattern backtracks', () => {
    const choices = [{ message: { role: 'assistant', content: `{"a":"${'a'.repeat(50)}!"}` }, finish_reason: 'stop' }];
    return answered(JSON.stringify({ choices }), { ...model(), schema: { type: 'object', properties: { a: { type: 'string', pattern: '^(a+)+$' } } } });
  }, /^step "ai.prompt", field schema.*longer than the limit/],
  ["an MCP server's reply", () => answered(mcpResult(list('{}', 5e6)), { type: 'mcp.call', call: 'a', settleWithin: '1ms' }), /^step "mcp.call".*the reply holds more than the limit/],
  ['a deep feed', () => answered(feed(`<item><title>${'<a>'.repeat(999)}${'</a>'.repeat(999)}</title></item>`), { type: 'feed' }), /^step "feed".*nests deeper than the limit/],
  ['a feed of many entries', () => answered(feed('<item/>'.repeat(450_000)), { type: 'feed' }), /^step "feed".*more than the limit/],

  ['a zip file', () => read(boastingZip(), { type: 'decompress' }), /^step "decompress".*unpacks to more than its limit/],
  ['a gzip file', () => read(gzipped(300), { type: 'decompress' }), /^step "decompress".*unpacks to more than its limit/],
  ['a tar file of many entries', () => read(tarOfFolders(10_001), { type: 'decompress' }), /^step "decompress".*more entries than the limit/],
  ['a workbook', () => read(boastingZip(), { type: 'from-spreadsheet' }), /^step "from-spreadsheet".*unpacks to more than its limit/],
  ['a long PDF', () => read(spaces(65), { type: 'from-pdf' }), /^step "from-pdf".*up to the limit of \d+ bytes/],
  ['a CSV file of many rows', () => read('a\n'.repeat(5e6), { type: 'from-spreadsheet' }), /^step "from-spreadsheet".*the limit of \d+ rows/],
  ['a CSV file of many cells', () => read(`${'a,'.repeat(999)}a\n`.repeat(10_000), { type: 'from-spreadsheet' }), /^step "from-spreadsheet".*the limit of \d+ cells/],
  ['a CSV file of many columns', () => read('a,'.repeat(1e6), { type: 'from-spreadsheet' }), /^step "from-spreadsheet".*row 1 has more cells than the limit/],
  ['a JSON file of tiny objects', () => read(list('{}', 5e6), { type: 'from-file', format: 'json' }), /^step "from-file".*holds more than the limit/],
  ['a page whose parts repeat', () => ran([{ type: 'html-extract', values: [{ name: 'a', selector: 'b', match: 'all', take: 'raw-text' }] }], { data: `${'<b>'.repeat(60)}${'x'.repeat(MB)}` }), /^step "html-extract".*is over the limit/],

  ['a cross join', () => ran([{ type: 'merge', mode: 'pairs', after: ['In', { step: 'In', input: 1 }] }], numbered(2000, () => ({}))), /^step "merge".*over the limit/],
  ['a cross join of wide items', () => ran([{ type: 'merge', mode: 'pairs', after: ['In', { step: 'In', input: 1 }] }], numbered(500, () => wide(200))), /^step "merge".*more than the limit/],
  ['a comparison of all with all', () => ran([{ type: 'compare', by: 'a', matches: 'all', after: ['In', { step: 'In', input: 1 }] }], numbered(2000, () => ({ a: 1 }))), /^step "compare".*over the limit/],
  ['a split that copies long text', () => ran([{ type: 'split-out', field: 'a', keep: true }], { a: Array(20_000).fill(0), text: 'x'.repeat(MB) }), /^step "split-out": its output is over the limit/],
  ['a split that copies many fields', () => ran([{ type: 'split-out', field: 'a', keep: true }], { a: Array(200_000).fill(0), ...wide(1000) }), /^step "split-out".*more than the limit/],
  ['an expression that copies long text', () => ran([{ type: 'split-out', field: 'a' }, { type: 'set', fields: { a: "{{ $('In').first().json.text.toUpperCase() }}" } }], { a: Array(20_000).fill(0), text: 'x'.repeat(MB) }), /^step "set".*the limit/],
  ['a loop without an exit', () => endless({ a: 1 }), /^step "set".*the limit/],
  ['a loop that doubles its item', () => endless({ a: '{{ $json }}', b: '{{ $json }}' }), /^step "set".*the limit/],
  ['a loop that wraps its item', () => endless({ a: '{{ $json }}' }), /^step "set".*nests deeper than the limit/],
  ['a workflow that calls itself', () => ran([{ type: 'sub-workflow', workflow: '{{ $workflow.id }}', after: ['In', 'Call'] }]), /^step "sub-workflow".*limit.* 50|50.* limit/],
  ['a long result of code', () => coded("return Array(100).fill({ a: 'x'.repeat(4e5) })"), /^step "code".*larger than the limit/],
  ['a result of code with many values', () => coded('return { a: Array(2.5e6).fill(0) }'), /^step "code".*more than the limit/],
];

test.each(CASES)('%s is refused', async (_name, attempt, refusal) => {
  const metrics = () => fetch(`${masar.url}/metrics`).then((reply) => reply.text());
  let resident = 0;
  const weigh = async () => {
    resident = Math.max(resident, Number(/^process_resident_memory_bytes (\d+)/m.exec(await metrics())[1]));
  };
  const watch = setInterval(() => weigh().catch(() => {}), 100);
  const told = await attempt().finally(() => clearInterval(watch));
  await weigh();
  expect(told).toMatch(refusal);
  expect(resident).toBeLessThan(MOST_RESIDENT);
});

test('a mail with an attachment of 40 MB is taken', async () => {
  expect(await received(attached(40))).toBe('succeeded');
});

test('the server still takes real work: 50,000 orders through three steps', async () => {
  const orders = numbered(50_000, (id) => ({ id, customer: `Customer ${id}`, total: id / 7, paid: id % 2 === 0 }));
  const steps = [
    { type: 'set', fields: { tax: '{{ $json.total * 0.15 }}' } },
    { type: 'filter', when: '{{ $json.paid }}' },
    { type: 'to-spreadsheet', format: 'csv' },
  ];
  expect(await ran(steps, orders)).toBe('succeeded');
});
