// A value that is empty must not make a write reach further than its author meant.
import { beforeEach, expect, test, vi } from 'vitest';
import { Options } from '../../src/engine/options.ts';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { useInstallation } from '../support/in-process.ts';
import { startService } from '../support/service.ts';

const masar = useInstallation();
let service: Awaited<ReturnType<typeof startService>>;
let made = 0;

async function run(type, options, event = { blank: '', nothing: null }) {
  const credential = `key-${++made}`;
  const [kind, secret] = type.startsWith('supabase')
    ? ['header', { name: 'apikey', value: 'secret-0123456789' }]
    : ['bearer', { token: 'secret-0123456789' }];
  const written = { ...secret, baseUrl: service.url };
  await addCredential(masar.installation, { name: credential, kind, owner: 'test', written });
  return masar.runSteps(
    [{ type, credential, retry: { delay: '1ms', attempts: 2, within: '5s' }, settleWithin: '1ms', ...options }],
    event,
  );
}
beforeEach(async () => {
  service = await startService();
});

const BLANK = '{{ $json.blank }}';
const REPO = { owner: 'o', repository: 'r' };
const like = (value) => [{ column: 'name', is: 'like', value }];

test.each([
  ['stripe.create', 'key', { resource: 'refunds', key: BLANK }],
  ['stripe.update', 'action', { resource: 'payment_intents', record: 'pi_1', action: BLANK }],
  ['slack.send', 'onlyFor', { channel: 'C1', text: 'Your salary', onlyFor: '{{ $json.nothing }}' }],
  ['outlook.send', 'mailbox', { mailbox: BLANK, to: 'a@example.com', text: 'Hello' }],
  ['github.put-file', 'branch', { ...REPO, path: 'a', text: 'a', message: 'a', branch: BLANK }],
  ['facebook.delete', 'edge', { node: '1', edge: BLANK }],
  ['baserow.update', 'values', { table: '1', row: '1', values: '{{ $json.row }}' }],
  ['postgres.insert', 'values', { table: 't', values: '{{ $json.row }}' }],
  ['postgres.delete', 'where', { table: 't', where: like(`${BLANK}%`) }],
  ['supabase.delete', 'where', { table: 't', where: like(`*${BLANK}*`) }],
  ['supabase.delete', 'where', { table: 't', filter: 'select=id' }],
  ['supabase.delete', 'filter', { table: 't', where: like('a%'), filter: BLANK }],
  ['supabase.upsert', 'key', { table: 't', key: BLANK }],
  ['airtable.update', 'match', { base: 'a', table: 't', match: 'Email', values: { Email: [] } }],
  ['whatsapp.send-location', 'latitude', { from: '1', to: '2', latitude: BLANK, longitude: 46.7 }],
  ['gmail.search', 'sender', { sender: '{{ $json?.from }}' }],
  ['gmail.search-threads', 'labels', { labels: '{{ [] }}' }],
  ['google-drive.search', 'nameContains', { nameContains: `${BLANK} ` }],
  ['google-calendar.search', 'until', { until: '{{ $json?.until }}' }],
  ['outlook.search', 'sender', { sender: BLANK }],
  ['stripe.list', 'filters.email', { resource: 'customers', filters: { email: '{{ $json?.email }}' } }],
  ['baserow.list', 'where[0].value', { table: '1', where: [{ field: 'Name', is: 'equal', value: BLANK }] }],
  ['supabase.select', 'filter', { table: 't', filter: BLANK }],
])('%s sends nothing when %s is empty', async (type, field, options) => {
  expect((await run(type, options)).error).toMatchObject({ field });
  expect(service.calls).toEqual([]);
});

test.each([
  ['ai.search', 'where.customer', { where: { customer: '{{ $json?.customer }}' } }],
  ['ai.answer', 'store.namespace', { store: { kind: 'pinecone', name: 's', namespace: BLANK } }],
  ['ai.index', 'store.namespace', { store: { kind: 'pinecone', name: 's', namespace: BLANK }, clear: true }],
])('%s does not reach the passages of others when %s is empty', async (type, field, options) => {
  const model = { provider: 'compatible', name: 'm', url: service.url };
  const step = { type, embeddings: model, store: { name: 's' }, text: 'Hello', retry: 'none', ...options };
  const { error } = await masar.runSteps([{ ...step, ...(type === 'ai.answer' && { model }) }], { blank: '' });
  expect([error.field, service.calls]).toEqual([field, []]);
});

test('0 and false are values to filter by', async () => {
  await run('stripe.list', { resource: 'prices', filters: { active: '{{ false }}', created: '{{ 0 }}' } });
  expect(service.calls[0].url).toContain('active=false&created=0');
});

test('a row and a column do not clear the whole column', async () => {
  const { error } = await run('google-sheets.clear', { spreadsheet: 's', sheet: 'Tab', row: 5, column: 'C' });
  expect([error.code, service.calls]).toEqual(['bad-option', []]);
});

test.each([
  ['update', { where: [{ column: 'state', is: 'neq', value: 'paid' }], values: { state: 'paid' } }],
  ['delete', { filter: 'state=eq.paid&order=id&limit=10' }],
])('a second supabase.%s that would find other rows is not sent', async (operation, options) => {
  service = await startService((_call, response) => void response.destroy());
  const { status } = await run(`supabase.${operation}`, { table: 't', ...options });
  expect([status, service.calls.length]).toEqual(['in-doubt', 1]);
});

test('0 is no empty value to Notion', async () => {
  await run('notion.update', { page: 'p', properties: { Due: 0 }, types: { Due: 'number' }, keepIfEmpty: ['Due'] });
  expect(JSON.parse(service.calls[0].body).properties).toEqual({ Due: { number: 0 } });
});

test('one bad item of a transaction is looked for once', async () => {
  const reads = vi.spyOn(Options.prototype, 'valuesFrom');
  const list = [...Array(50).fill({ table: 't' }), { table: '' }];
  const insert = { type: 'postgres.insert', credential: 'db', table: '{{ $json.table }}', onError: 'continue' };
  await masar.runSteps([{ type: 'split-out', field: 'list' }, insert], { list });
  expect(reads.mock.calls.length).toBeLessThan(5 * list.length);
  reads.mockRestore();
});
