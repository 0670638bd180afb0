import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eraseExecutions, scanFor } from '../src/operations/erase/executions.ts';
import { eraseKept } from '../src/operations/erase/kept.ts';
import { pruneFiles } from '../src/operations/executions/leftovers.ts';
import { pruneEventIds, pruneExecutions } from '../src/operations/executions/retention.ts';
import { searchExecutions } from '../src/operations/executions/search.ts';
import { createTable } from '../src/store/state/data-tables.ts';
import { writeValue } from '../src/store/state/values.ts';
import { useInstallation } from './support/in-process.ts';
import { startService } from './support/service.ts';

const masar = useInstallation();
const DAY = 86_400_000;
const pass = [{ type: 'no-op' }];

const found = async (search, filter) =>
  (await searchExecutions(masar.installation, { search, ...filter })).map(({ id }) => id);
const exists = async (id) => (await masar.installation.ports.store.find(id)) !== undefined;

async function finish(job) {
  for await (const _piece of job);
}

function onDisk() {
  const { folder } = masar.installation;
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, 'latin1') : [])).join();
}

/** Stores executions that have ended, without running them. */
async function stored(workflowId, events) {
  const { ports } = masar.installation;
  const { id: versionId } = await masar.publish({
    id: workflowId,
    name: workflowId,
    triggers: [{ name: 'Start', type: 'manual' }],
    steps: [],
  });
  const at = Date.now();
  const writes = events.map(({ json, files, delivery }) => ({
    id: ports.random.id(),
    claim: 0,
    position: 0,
    entries: [JSON.stringify({ type: 'start', at, trigger: 'Start', items: [{ json, files }], mode: 'production' })],
    create: { workflowId, versionId, trigger: 'Start', startedAt: at, delivery },
    standing: { status: 'succeeded', endedAt: at },
  }));
  await ports.store.commit(writes);
  return writes.map(({ id }) => id);
}

test('an execution is found by any value of its event, however that is typed', async () => {
  const event = {
    order: 'ORD-1042',
    total: 99.5,
    customer: { from: 'ليلى حسن <Layla@Example.com>', tags: ['first order'] },
  };
  const { id } = await masar.runSteps(pass, event);
  await masar.runSteps(pass, { order: 'ORD-10420' });
  for (const search of ['1042', '١٠٤٢', ' ord-1042 ', '99.5', 'layla@example.com', 'ليلى', 'First  Order', id])
    expect(await found(search), search).toEqual([id]);
  expect([await found('104'), await found('%'), await found('1042', { status: 'failed' })]).toEqual([[], [], []]);
});

test('and by a value at the end of a long list, while another search reads the same', async () => {
  const rows = Array.from({ length: 2000 }, (_, row) => ({ part: `P-${row}x` }));
  const ids = await stored('rows', [{ json: { rows } }]);
  expect(await Promise.all([found('P-1999x'), found('P-0x')])).toEqual([ids, ids]);
});

test('and by the labels that its steps set', async () => {
  const { id } = await masar.runSteps([
    { type: 'label', labels: { invoice: 'INV-{{ 6 * 7 }}' } },
    { type: 'code', code: "$execution.customData.set('region', 'Tabuk'); return $input.all();" },
  ]);
  expect(await Promise.all(['inv-42', 'invoice=INV-42', 'tabuk', 'region=INV-42'].map((each) => found(each)))).toEqual([
    [id],
    [id],
    [id],
    [],
  ]);
});

test('a search gives exactly what a scan would, the newest first, across many parts of the index', async () => {
  const words = fc.sample(fc.array(fc.integer({ min: 100, max: 60_000 }), { minLength: 30, maxLength: 40 }), {
    seed: 7,
    numRuns: 2500,
  });
  const ids = await stored(
    'many',
    words.map((list) => ({ json: { list, all: 'shared' } })),
  );
  for (const [word] of words.slice(0, 25))
    expect(await found(`${word}`, { workflowId: 'many' })).toEqual(
      ids
        .filter((_, at) => words[at].includes(word))
        .sort()
        .reverse(),
    );
  expect(new Set(await found('shared')).size).toBe(2500);
  expect(await found('shared', { limit: 5 })).toHaveLength(5);
  expect((await masar.installation.queries.selectFrom('search_parts').selectAll().execute()).length).toBeGreaterThan(1);
});

test('a masked field is not shown, not searchable and not readable on disk, wherever its value is copied', async () => {
  const api = await startService(({ body }, response) => {
    response.statusCode = 400;
    return { refused: body };
  });
  const steps = [
    { type: 'set', fields: { note: 'card {{ $json.card_number }}' } },
    { type: 'http', method: 'POST', url: `${api.url}/{{ $json.card_number }}`, json: '{{ $json }}' },
  ];
  const settings = { mask: ['Card Number', 'cvv', 'status'] };
  const detail = await masar.runSteps(
    steps,
    { card_number: '4111222233334444', cvv: 737, order: 'kept-77' },
    { settings },
  );
  expect(JSON.parse(api.calls[0].body)).toMatchObject({ card_number: '4111222233334444', cvv: 737 });
  expect([detail.status, detail.outputsOf('set')]).toEqual([
    'failed',
    [[{ card_number: '[hidden]', cvv: '[hidden]', order: 'kept-77', note: 'card [hidden]' }]],
  ]);
  expect([await found('4111222233334444'), await found('kept-77')]).toEqual([[], [detail.id]]);
  expect(JSON.stringify(detail) + onDisk()).not.toContain('4111222233334444');
});

test('erasing removes every execution that holds the value anywhere, and leaves no trace of it', async () => {
  const inEvent = await masar.runSteps(pass, { mail: 'Dear customer\nOmar@Example.org' });
  const inStep = await masar.runSteps([{ type: 'set', fields: { to: "{{ ['omar', 'example.org'].join('@') }}" } }]);
  const another = await masar.runSteps(pass, { mail: 'tomar@example.orgs' });
  await found('anything');

  const ids = [];
  for (let scan = { next: 0 }; scan.next !== null; ids.push(...scan.ids))
    scan = await scanFor(masar.installation, 'omar@example.org', scan.next);
  expect((await eraseExecutions(masar.installation, ids)).sort()).toEqual([inEvent.id, inStep.id].sort());
  expect([await found('omar@example.org'), await found('tomar@example.orgs')]).toEqual([[], [another.id]]);
  expect(onDisk()).not.toMatch(/[^t]omar@example/i);
});

test('erasing looks inside files, packed or not, and names those that it cannot', async () => {
  const { blobs } = masar.installation;
  const text = `${'x'.repeat(65_530)} hana@example.org`;
  const contents = [Buffer.from(text), Buffer.from(text, 'utf16le'), gzipSync(text), gzipSync('somebody else')];
  contents.push(Buffer.from('\x89PNG\r\n', 'latin1'), gzipSync(gzipSync(text)), Buffer.from('PK\x03\x04 cut short'));
  const files = await Promise.all(contents.map((content) => blobs.put(content, {})));
  const ids = await stored(
    'uploads',
    files.map((data) => ({ json: {}, files: { data } })),
  );
  const [holders, unread] = [[], []];
  for (let scan = { next: 0 }; scan.next !== null; holders.push(...scan.ids) + unread.push(...scan.unread))
    scan = await scanFor(masar.installation, 'hana@example.org', scan.next);
  expect(holders).toEqual(ids.slice(0, 3));
  expect(unread.map(({ id, kind }) => [ids.indexOf(id), kind.split(',')[0]])).toEqual([
    [4, 'pictures'],
    [5, 'locked'],
    [6, 'locked'],
  ]);
});

test('erasing reaches tables, state, chat memory and event ids, and leaves other people be', async () => {
  const { queries } = masar.installation;
  const [sami, nour] = ['Sami', 'Nour'].map((name) => ({ name, email: `${name}@example.net` }));
  const columns = Object.keys(sami).map((name) => ({ name, type: 'string' }));
  const { storage } = await createTable(queries, { name: 'people', columns }, 0);
  const rows = Array.from({ length: 250 }, (_, id) => ({ id, c1: (id === 240 ? sami : nour).email }));
  await queries.insertInto(storage).values(rows).execute();
  const kept = [
    ['global', 'all', { page: 3, list: [sami, nour], seen: { [sami.email]: 1 } }],
    ['global', sami.email, 7],
    ['memory', 's1', [{ content: `I am ${sami.email}` }, { content: 'and I am ill' }]],
  ];
  for (const [scope, name, value] of kept) await writeValue(queries, { workflow_id: 'crm', scope, name }, value);
  await stored(
    'signups',
    [sami, nour].map(({ email }) => ({ json: {}, delivery: { eventId: `new-${email}` } })),
  );

  const erase = (dryRun) => eraseKept(masar.installation, 'sami@example.net', dryRun);
  const places = await erase(true);
  expect(places).toEqual([
    { place: 'the state of workflow crm', count: 2 },
    { place: 'the chat memory of workflow crm', count: 1 },
    { place: 'the event ids of workflow signups', count: 1 },
    { place: 'the table "people"', count: 1 },
  ]);
  expect([await erase(false), await erase(true)]).toEqual([places, []]);
  const left = await queries.selectFrom('state').select('value').where('workflow_id', '=', 'crm').execute();
  expect(left.map(({ value }) => JSON.parse(value))).toEqual([{ page: 3, list: [nour], seen: {} }]);
  expect(await queries.selectFrom(storage).select('id').execute()).toHaveLength(249);
  expect(onDisk()).not.toMatch(/sami@example/i);
});

test('retention removes what has expired with its files, gives the space back, and keeps dead letters', async () => {
  const { installation } = masar;
  const { blobs, database, folder, ports } = installation;
  const [alone, leftover] = await Promise.all(['alone', 'leftover'].map((text) => blobs.put(Buffer.from(text), {})));
  const [old] = await stored('old', [{ json: { order: 'gone-1' }, files: { alone }, delivery: { eventId: 'e' } }]);
  await stored(
    'old',
    Array.from({ length: 500 }, () => ({ json: { filler: 'x'.repeat(20_000) } })),
  );
  const shared = await blobs.put(Buffer.from('shared'), {});
  await stored('old', [{ json: {}, files: { shared } }]);
  const kept = await masar.runSteps(
    pass,
    { order: 'kept-1', file: shared },
    { id: 'long', settings: { retention: '60d' } },
  );
  const dead = await masar.runSteps([{ type: 'stop', message: 'no' }], { order: 'kept-2' });
  const size = async () => {
    if (database.url) return undefined;
    await database.leavingNoTrace(async () => {});
    return statSync(join(folder, 'masar.db')).size;
  };
  const before = await size();

  for (const job of [pruneExecutions, pruneEventIds]) await finish(job(installation, Date.now() + 29 * DAY));
  expect([await found('gone-1'), await ports.store.findDelivery('old', 'Start', 'e')]).toMatchObject([
    [old],
    { executionId: old },
  ]);

  for (const job of [pruneExecutions, pruneEventIds]) await finish(job(installation, Date.now() + 31 * DAY));
  expect([await exists(old), await ports.store.findDelivery('old', 'Start', 'e')]).toEqual([false, undefined]);
  expect([await found('gone-1'), await found('kept-1'), await found('kept-2')]).toEqual([[], [kept.id], [dead.id]]);
  // PostgreSQL gives space back when it vacuums.
  if (before) expect(await size()).toBeLessThan(before / 4);

  const present = () => Promise.all([alone, shared, leftover].map(({ blob }) => blobs.has(blob)));
  expect(await present()).toEqual([false, true, true]);
  await finish(pruneFiles(installation, Date.now() + 2 * DAY));
  expect(await present()).toEqual([false, true, false]);
});

test('a file that no execution names goes after the shortest retention, unless what wrote it may still be at work', async () => {
  const { installation } = masar;
  const { blobs, queries } = installation;
  const { blob } = await blobs.put(Buffer.from('unnamed'), {});
  const staysAfter = async (minutes) => {
    await finish(pruneFiles(installation, Date.now() + minutes * 60_000));
    return blobs.has(blob);
  };
  expect(await staysAfter(30)).toBe(true);
  const triggers = [{ name: 'Start', type: 'manual' }];
  await masar.publish({ name: 'brief', triggers, steps: [], settings: { retention: '1m' } });
  const { id } = await masar.runSteps(pass);
  expect(await staysAfter(3)).toBe(true);

  const stands = (status) =>
    queries
      .updateTable('executions')
      .set({ status, started_at: Date.now() - 60_000 })
      .where('id', '=', id)
      .execute();
  await stands('running');
  expect(await staysAfter(30)).toBe(true);
  await stands('succeeded');

  const mailbox = { workflow_id: 'inbox', name: 'Mail', type: 'mail', version_id: 'inbox@1', basis: '', since: 0 };
  await queries
    .insertInto('triggers')
    .values({ ...mailbox, checked_at: Date.now() - 60_000 })
    .execute();
  expect(await staysAfter(30)).toBe(true);
  await queries
    .updateTable('triggers')
    .set({ checked_at: Date.now() + 30 * 60_000 })
    .execute();
  expect(await staysAfter(30)).toBe(false);
});
