import { describe, expect, test } from 'vitest';
import { GroupCommit } from '../src/engine/group-commit.ts';
import { eraseExecutions, scanFor } from '../src/operations/erase/executions.ts';
import { searchExecutions } from '../src/operations/executions/search.ts';
import { previewExpression } from '../src/operations/trials/preview.ts';
import { dropLeftoverPieces, storePiecesAhead } from '../src/store/journal-text.ts';
import { useInstallation } from './support/in-process.ts';

const masar = useInstallation();

const piecesOf = ({ id }) =>
  masar.installation.queries.selectFrom('journal_pieces').select('content').where('execution_id', '=', id).execute();

function firstWrite(entries, { delivery, ...rest } = {}) {
  return {
    id: masar.installation.ports.random.id(),
    claim: 0,
    position: 0,
    entries,
    create: { workflowId: 'long', versionId: 'long@1', trigger: 'Start', startedAt: 1, delivery },
    standing: { status: 'succeeded', endedAt: 2 },
    ...rest,
  };
}
const eventOf = (text) => JSON.stringify({ type: 'start', items: [{ json: { text } }] });
const LONG = eventOf('x'.repeat(2_100_000));

describe('a write of megabytes', () => {
  test.each([false, true])('comes back whole wherever it is cut (sealed: %s)', async (sealed) => {
    const { store } = masar.installation.ports;
    const beforeCut = 999_999 - eventOf('').indexOf('""') - 1;
    const entries = [eventOf(`${'x'.repeat(beforeCut)}aes-256-gcm:${'😀'.repeat(1_000_000)}`), '"short"'];
    const child = firstWrite([LONG], { sealed });
    const write = firstWrite(entries, { sealed, children: [child] });
    await store.commit([write]);
    const loaded = await store.loadAll([write.id, child.id]);
    const textOf = ({ id }) => loaded.find(({ row }) => row.id === id).entries.join('|');
    expect([textOf(write) === entries.join('|'), textOf(child) === LONG]).toEqual([true, true]);
    expect((await piecesOf(write)).some(({ content }) => content.includes('😀'))).toBe(!sealed);
  });

  test('keeps no short one waiting', async () => {
    const { ports } = masar.installation;
    const [long, short] = [firstWrite([LONG]), firstWrite([eventOf('')])];
    const afterShort = (writes) => (writes.includes(long) ? shortStored : Promise.resolve());
    const store = { commit: (writes) => afterShort(writes).then(() => ports.store.commit(writes)) };
    const commits = new GroupCommit({ ...ports, store });
    const commit = (write) =>
      new Promise((resolve) => commits.join({ take: () => write, written: (_, result) => resolve(result) }, true));
    const [longStored, shortStored] = [commit(long), commit(short)];
    expect([await shortStored, await longStored]).toEqual(['ok', 'ok']);
  });

  test('leaves nothing behind when it is a second delivery, or when a crash cuts it short', async () => {
    const { database, cipher, ports } = masar.installation;
    const [kept, repeat, cutShort] = [1, 2, 3].map(() => firstWrite([LONG], { delivery: { eventId: 'once' } }));
    expect(await ports.store.commit([kept, repeat])).toEqual(['ok', 'repeat']);
    await storePiecesAhead(database, cutShort, cipher);
    await storePiecesAhead(database, cutShort, cipher);
    const counts = () => Promise.all([kept, repeat, cutShort].map(async (write) => (await piecesOf(write)).length));
    await database.write(() => dropLeftoverPieces(Date.now() - 3_600_000));
    expect(await counts()).toEqual([3, 0, 3]);
    await database.write(() => dropLeftoverPieces(Date.now() + 1));
    expect(await counts()).toEqual([3, 0, 0]);
  });

  test('is found, and erased', async () => {
    const { installation } = masar;
    const { id } = await masar.runSteps([{ type: 'no-op' }], { filler: 'x'.repeat(2_100_000), order: 'ORD-77' });
    expect(await searchExecutions(installation, { search: 'ORD-77' })).toMatchObject([{ id }]);
    const holders = [];
    for (let scan = { next: 0 }; scan.next !== null; holders.push(...scan.ids))
      scan = await scanFor(installation, 'ORD-77', scan.next);
    expect(await eraseExecutions(installation, holders)).toEqual([id]);
    expect(await piecesOf({ id })).toEqual([]);
  });
});

describe('a list that is split into items', () => {
  const rowsOf = (page, length) => Array.from({ length }, (_, at) => ({ sku: `sku-${page}-${at}` }));
  const pages = [rowsOf(0, 9), rowsOf(1, 2), rowsOf(2, 600)].map((rows, page) => ({ page, reply: { rows } }));
  const steps = [
    { name: 'Pages', type: 'split-out', field: 'pages' },
    { name: 'Rows', type: 'split-out', field: 'reply.rows' },
    { name: 'Pause', type: 'wait', for: '1ms' },
    { name: 'Line', type: 'set', fields: { line: "{{ $('Pages').item.json.page }}/{{ $json.sku }}" } },
  ];

  test('is not journaled again, and its items are read back with where they came from', async () => {
    const { id, outputsOf } = await masar.runSteps(steps, { pages });
    const rows = pages.flatMap(({ reply }) => reply.rows);
    expect(outputsOf('Rows')).toEqual([rows]);
    expect(outputsOf('Line')[0].map(({ line }) => line)).toEqual(rows.map(({ sku }) => `${sku[4]}/${sku}`));
    const { entries } = await masar.installation.ports.store.load(id);
    const split = entries.find((entry) => entry.includes('"step":"Rows"'));
    expect(split.match(/sku-[\d-]+/g)).toEqual(['sku-1-0', 'sku-1-1']);
  });

  test('can be previewed though the list is masked', async () => {
    const triggers = [{ name: 'Start', type: 'manual' }];
    const workflow = { name: 'Masked', settings: { mask: ['rows'] }, triggers, steps };
    await masar.publish(workflow);
    const { id, workflowId } = await masar.run(workflow, { pages });
    const asked = { id: workflowId, executionId: id, after: { step: 'Rows', output: 0 }, item: 0 };
    const text = '{{ $input.all().length }}';
    const { installation } = masar;
    expect(await previewExpression(installation, installation.services.expressions, { ...asked, text })).toEqual({
      value: 611,
    });
  });
});
