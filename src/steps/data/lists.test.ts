import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { useInstallation } from '../../../test/support/in-process.ts';
import { keyOf } from './value-key.ts';

const masar = useInstallation();
const each = { name: 'Each', type: 'split-out', field: 'list' };
const run = (step, list) => masar.runSteps([each, step], { list });
const column = (name, ...values) => values.map((value) => ({ [name]: value }));
const node = (name, type, typeVersion, parameters) => ({
  name,
  type: `n8n-nodes-base.${type}`,
  typeVersion,
  parameters,
});

/** Runs an n8n node on the items. */
function runNode(type, version, parameters, list) {
  const nodes = [
    node('Start', 'manualTrigger', 1, {}),
    node('Each', 'splitOut', 1, { fieldToSplitOut: 'list' }),
    node('Node', type, version, parameters),
  ];
  const to = (name) => ({ main: [[{ node: name, type: 'main', index: 0 }]] });
  return masar.run({ name: 'Test', nodes, connections: { Start: to('Each'), Each: to('Node') } }, { list });
}

const sales = [
  { region: 'north', amount: 5 },
  { region: 'south', amount: '7' },
  { region: 'north', amount: null },
  { region: 'north', amount: 1 },
];
const figures = (...takes) => takes.map((take) => ({ take, of: 'amount' }));

describe('a list step', () => {
  it.each([
    [
      'sets a nested field',
      { type: 'set', fields: { 'a.c': '{{ $json.a.b + 1 }}' } },
      [{ a: { b: 1 } }],
      [{ a: { b: 1, c: 2 } }],
    ],
    [
      'converts',
      { type: 'set', keep: false, fields: [{ name: 'n', type: 'number', value: ' 4 ' }] },
      [{ a: 1 }],
      [{ n: 4 }],
    ],
    ['swaps names', { type: 'rename', fields: { a: 'b', b: 'a' } }, [{ a: 1, b: 2 }], [{ b: 1, a: 2 }]],
    [
      'renames by pattern',
      { type: 'rename', patterns: [{ find: '_(.)', replace: '-$1', depth: 1 }] },
      [{ a_b: { c_d: { e_f: 1 } } }],
      [{ 'a-b': { 'c-d': { e_f: 1 } } }],
    ],
    [
      'splits side by side',
      { type: 'split-out', field: 'a, b', keep: true },
      [{ id: 1, a: [1, 2], b: [3] }],
      [
        { id: 1, a: 1, b: 3 },
        { id: 1, a: 2 },
      ],
    ],
    ['gathers a field', { type: 'aggregate', fields: ['amount'] }, sales, [{ amount: [5, '7', 1] }]],
    [
      'gathers items',
      { type: 'aggregate', into: 'all', keep: 'amount' },
      sales.slice(0, 1),
      [{ all: [{ amount: 5 }] }],
    ],
    [
      'sorts as people do',
      { type: 'sort', by: 'v' },
      column('v', null, 'b10', 'B9', 3),
      column('v', 3, 'B9', 'b10', null),
    ],
    [
      'keeps the missing last',
      { type: 'sort', by: { field: 'v', order: 'descending' } },
      column('v', null, 1, 2),
      column('v', 2, 1, null),
    ],
    [
      'sorts by code',
      { type: 'sort', compare: 'return b.json.v - a.json.v' },
      column('v', 1, 3, 2),
      column('v', 3, 2, 1),
    ],
    ['keeps the last', { type: 'limit', count: 2, from: 'end' }, column('v', 1, 2, 3), column('v', 2, 3)],
    ['keeps none of the last', { type: 'limit', count: 0, from: 'end' }, column('v', 1), []],
    [
      'drops equals in any key order',
      { type: 'remove-duplicates' },
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
        { a: '1', b: 2 },
      ],
      [
        { a: 1, b: 2 },
        { a: '1', b: 2 },
      ],
    ],
    ['drops by a field', { type: 'remove-duplicates', by: 'region' }, sales, sales.slice(0, 2)],
    [
      'sums up groups',
      { type: 'summarize', groupBy: 'region', figures: figures('sum', 'average', 'max', 'count') },
      sales,
      [
        { region: 'north', sum_amount: 6, average_amount: 3, max_amount: 5, count_amount: 2 },
        { region: 'south', sum_amount: 7, average_amount: 7, max_amount: 7, count_amount: 1 },
      ],
    ],
  ])('%s', async (_what, step, list, expected) => {
    const { items, error } = await run(step, list);
    expect(error ?? items).toEqual(expected);
  });

  it.each([
    [{ type: 'sort', by: 'amuont' }, 'no item has a field "amuont"'],
    [{ type: 'sort', compare: 'throw new Error("no")' }, 'Error: no'],
    [{ type: 'summarize', figures: [{ take: 'sum', of: 'region' }] }, '"north", which is not a number'],
    [{ type: 'split-out', field: 'region' }, '"region" is not a list'],
    [{ type: 'limit', count: '{{ $json.most }}' }, 'gave no value'],
    [{ type: 'rename', patterns: [{ find: '(', replace: '' }] }, 'SyntaxError'],
    [{ type: 'set', fields: [{ name: 'f', type: 'file', value: { id: 'abc' } }] }, 'is no file of this item'],
  ])('fails on %j', async (step, words) => {
    expect((await run(step, sales)).error.message).toContain(words);
  });

  it('takes __proto__ for a name like any other', async () => {
    const steps = [
      each,
      { type: 'rename', fields: { a: '__proto__' } },
      { type: 'summarize', groupBy: 'b', nest: true, figures: [{ take: 'list', of: '__proto__.x', into: 'xs' }] },
    ];
    const { items } = await masar.runSteps(steps, { list: [{ a: { x: 1 }, b: '__proto__' }] });
    expect(JSON.stringify(items)).toBe('[{"__proto__":{"xs":[1]}}]');
  });

  it('brings back a file of an earlier item', async () => {
    const { steps, error } = await masar.runSteps([
      {
        name: 'Make',
        type: 'code',
        code: 'return [{ json: {}, binary: { data: { data: "YQ==", mimeType: "text/plain" } } }]',
      },
      { name: 'Drop', type: 'set', keepFiles: false },
      { type: 'set', fields: [{ name: 'again', type: 'file', value: '{{ $("Make").item.binary.data }}' }] },
    ]);
    expect(error ?? steps.at(-1).outputs[0][0].files).toMatchObject({ again: { size: 1, mimeType: 'text/plain' } });
  });

  it('compares two inputs', async () => {
    const { outputsOf } = await masar.runSteps(
      [
        { name: 'A', type: 'split-out', field: 'a' },
        { name: 'B', type: 'split-out', field: 'b', after: 'Start' },
        { type: 'compare', by: 'id', ignore: 'at', after: ['A', { step: 'B', input: 1 }] },
      ],
      { a: [{ id: 1 }, { id: 2, at: 1 }, { id: 3, v: 1 }], b: [{ id: 2, at: 2 }, { id: 3, v: 2 }, { id: 4 }] },
    );
    expect(outputsOf('compare')).toEqual([
      [{ id: 1 }],
      [{ id: 2, at: 1 }],
      [{ keys: { id: 3 }, same: { id: 3 }, different: { v: { inputA: 1, inputB: 2 } } }],
      [{ id: 4 }],
    ]);
  });
});

it('gives two values one key exactly when they are equal', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, 1, '1', 'a,b', true),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value')),
    ),
  }));
  const property = fc.property(value, value, (a, b) => {
    if (keyOf(a) === keyOf(b)) expect(a).toEqual(b);
    else expect(a).not.toEqual(b);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

// The expected text is what n8n 2.41.1 gave. The order of the fields counts, since it becomes that of columns.
describe('an imported node', () => {
  const count = { fieldsToSummarize: { values: [{ aggregation: 'count', field: 'v' }] }, fieldsToSplitBy: 'g' };
  const groups = [
    { g: 'x', v: 1 },
    { g: 1, v: 1 },
  ];
  const list = [{ id: 1, l: [{ x: 1 }] }];
  it.each([
    ['summarize', 1, count, groups, '[{"count_v":1,"g":"x"},{"count_v":1,"g":"1"}]'],
    ['summarize', 1.1, count, groups, '[{"count_v":1,"g":"x"},{"count_v":1,"g":1}]'],
    ['itemLists', 3.1, { operation: 'summarize', ...count }, groups, '[{"g":"1","count_v":1},{"g":"x","count_v":1}]'],
    ['itemLists', 1, { resource: 'itemList', fieldToSplitOut: 'l' }, list, '[{"x":1}]'],
    ['splitOut', 1, { fieldToSplitOut: 'l', include: '=' }, list, '[{"l":{"x":1}}]'],
    ['splitOut', 1, { fieldToSplitOut: 'l', include: '=allOtherFields' }, list, '[{"id":1,"l":{"x":1}}]'],
    [
      'splitOut',
      1,
      { fieldToSplitOut: 'l', include: 'selectedOtherFields', fieldsToInclude: 'id' },
      list,
      '[{"l":{"x":1},"id":1}]',
    ],
    ['limit', 1, { maxItems: '={{ $json.none }}' }, column('v', 1, 2), '[{"v":1},{"v":2}]'],
    [
      'sort',
      1,
      { sortFieldsUi: { sortField: [{ fieldName: 'v' }] } },
      column('v', 'B', '9', 'a', '10'),
      '[{"v":"10"},{"v":"9"},{"v":"a"},{"v":"B"}]',
    ],
  ])('%s %s with %j', async (type, version, parameters, items, expected) => {
    expect(JSON.stringify((await runNode(type, version, parameters, items)).items)).toBe(expected);
  });

  it('keeps rows in a data table', async () => {
    const onTable = async (parameters, items = [{}]) => {
      const dataTableId = { __rl: true, mode: 'name', value: 'people' };
      return (await runNode('dataTable', 1.1, { dataTableId, ...parameters }, items)).items;
    };
    const columns = { column: [{ name: 'name' }, { name: 'age', type: 'number' }] };
    await runNode('dataTable', 1.1, { resource: 'table', operation: 'create', tableName: 'people', columns }, [{}]);
    await onTable({ columns: { mappingMode: 'autoMapInputData' } }, [
      { name: 'Ab', age: '6' },
      { name: 'c' },
      { name: 'd' },
    ]);
    const conditions = [
      { keyName: 'name', condition: 'ilike', keyValue: 'a%' },
      { keyName: 'id', keyValue: 3 },
    ];
    expect(await onTable({ operation: 'get', filters: { conditions } })).toMatchObject([
      { id: 1, age: 6 },
      { id: 3, age: null },
    ]);
  });
});

it('lists that are too long for one turn give what short ones do', async () => {
  const rows = Array.from({ length: 3000 }, (_, row) => ({ id: (row * 7) % 1500 }));
  const steps = [
    { type: 'split-out', field: 'rows' },
    { type: 'remove-duplicates' },
    { type: 'set', fields: { twice: '{{ [$json.id].map((id) => id * 2)[0] }}' } },
    { type: 'summarize', groupBy: 'id', figures: [{ take: 'sum', of: 'twice', into: 'twice' }] },
    { type: 'sort', by: 'id' },
  ];
  const { items } = await masar.runSteps(steps, { rows });
  expect(items).toEqual(Array.from({ length: 1500 }, (_, id) => ({ id, twice: id * 2 })));
});
