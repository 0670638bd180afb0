import { afterAll, describe, expect, it } from 'vitest';
import { escapeTemplate } from '../workflow/template.ts';
import { createExpressions, createSandbox } from './index.ts';
import { batchOf, scopeAfter, scopeOf } from './testing.ts';

const sandbox = createSandbox();
const expressions = createExpressions(sandbox);
afterAll(() => sandbox.close());

const json = { text: 'Hello', list: [3, 1, 2], nested: { a: 1 }, nothing: null, date: '2024-03-10T14:05:09.123Z' };
const fill = (tree, scope = scopeOf([json]), extra = undefined) =>
  expressions.compile(tree).fill(scope, [...scope.items.keys()], extra);
const evaluate = async (code, scope, extra) => {
  const filled = await fill({ value: `{{ ${code} }}` }, scope, extra);
  return filled.map((each) => (each instanceof Error ? each.failure : each.value));
};

describe('templates', () => {
  it('keeps the type of a whole expression and renders one among text', async () => {
    const tree = {
      whole: ['{{ $json.list }}'],
      mixed: '{{ $json.list }}|{{ $json.nothing }}|{{ $json.list.sum() }}',
      fixed: 1,
    };
    expect(await fill(tree)).toEqual([{ whole: [[3, 1, 2]], mixed: '3,1,2||6', fixed: 1 }]);
  });

  it.each(['{{ a }}', '{{{ a }}} {{', "}} {{ '}} \\{{ b }}"])('gives back the escaped text %s', async (text) => {
    expect(await fill({ text: escapeTemplate(text) })).toEqual([{ text }]);
  });

  it('treats __proto__ as a plain key', async () => {
    const scope = scopeOf([JSON.parse('{"__proto__": {"a": 1}}')]);
    const [filled] = await fill(
      JSON.parse('{"__proto__": "{{ $json.__proto__ }}", "keys": "{{ $json.keys() }}"}'),
      scope,
    );
    expect(JSON.stringify(filled)).toBe('{"__proto__":{"a":1},"keys":["__proto__"]}');
  });

  it('names the field and the item of an error, and fills in the other items', async () => {
    const filled = await fill({ lines: [{ total: '{{ $json.a.b }}' }] }, scopeOf([{ a: { b: 1 } }, {}]));
    expect(filled[0]).toEqual({ lines: [{ total: 1 }] });
    expect(filled[1].failure).toEqual({
      code: 'expression-failed',
      message: "cannot read property 'b' of undefined in {{ $json.a.b }}",
      field: 'lines[0].total',
      item: 1,
    });
  });

  it('swallows and logs errors where the workflow asks for it, but not those of references and added methods', async () => {
    const scope = scopeOf([json], { swallowExpressionErrors: true });
    expect(await fill({ a: '{{ $json.x.y }}', b: "<{{ JSON.parse('') }}>" }, scope)).toEqual([
      { a: undefined, b: '<>' },
    ]);
    expect(scope.logs).toEqual([
      expect.stringContaining('field a, item 0'),
      expect.stringContaining('field b, item 0'),
    ]);
    for (const code of [
      "$('Absent').item",
      "$('Later').first().json",
      '$json.text.toNumber()',
      '$json.text.sum()',
      '$env.HOME',
    ])
      expect(await evaluate(code, scope)).toEqual([expect.objectContaining({ field: 'value' })]);
  });

  it('undoes what an expression changes', async () => {
    const tree = {
      changes: '{{ [$json.list.sort().pop(), delete $json.text, $json.nested.a++, Object.assign($json, { b: 1 }).b] }}',
      after: '{{ (() => $json)() }}',
    };
    expect(await fill(tree)).toEqual([{ changes: [3, true, 1, 1], after: json }]);
  });
});

describe('variables', () => {
  const file = { blob: 'abc', size: 1234, mimeType: 'image/png', fileName: 'a.png' };
  const orders = batchOf('Orders', [{ json: { id: 1 } }, { json: { id: 2 }, files: { scan: file } }]);
  const flipped = batchOf(
    'Flipped',
    orders.items.toReversed().map((from) => ({ json: {}, files: from.files, from })),
  );
  const scope = scopeAfter([orders, flipped]);

  it.each([
    ["$('Orders').item.json.id", [2, 1]],
    ["$('Ord' + 'ers').item.json.id", [2, 1]],
    ["$('Orders').itemMatching(0).json.id", [2, 2]],
    ["$('Orders').all().map((item) => item.json.id).join()", ['1,2', '1,2']],
    ["$node['Orders'].json.id + $item(1).$node.Orders.json.id", [3, 4]],
    ["$if($('Later').isExecuted, $('Later').item.json, $items('Orders').length)", [2, 2]],
    ['[$binary.scan?.fileSize, $binary.scan?.fileExtension].join()', ['1.23 kB,png', ',']],
    ["$evaluateExpression('#{' + '{ $itemIndex }' + '}')", ['#0', '#1']],
    ['[$vars.region, $prevNode.name, $input.all().length].join()', ['eu,Flipped,2', 'eu,Flipped,2']],
  ])('reads %s', async (code, values) => {
    expect(await evaluate(code, scope)).toEqual(values);
  });

  it('refuses to choose among several linked items', async () => {
    const merged = scopeAfter([orders, batchOf('Merged', [{ json: {}, from: orders.items }])]);
    for (const code of ["$('Orders').item.json", "$('Orders').item"])
      expect((await evaluate(code, merged))[0].message).toContain('comes from 2 items of step "Orders"');
  });

  it('reads the rest of the input when it fills in one item', async () => {
    const template = expressions.compile({ value: '{{ [$json.id, $input.first().json.id, $input.all().length] }}' });
    expect(await template.fill(scopeAfter([orders]), [1])).toEqual([{ value: [2, 1, 2] }]);
  });

  it('takes variables from the step', async () => {
    expect(await evaluate('$response.body.last()', undefined, { $response: { body: [1, 2] } })).toEqual([2]);
  });

  it("uses the engine's clock and the workflow's time zone", async () => {
    const atNoon = { ...scopeOf([json], { timezone: 'Asia/Riyadh' }), now: () => Date.UTC(2024, 0, 1, 12) };
    expect(await evaluate("[$now.format('HH ZZ'), $today, new Date().getUTCFullYear()]", atNoon)).toEqual([
      ['15 +03:00', '2024-01-01T00:00:00.000+03:00', 2024],
    ]);
  });
});

describe('methods', () => {
  it.each([
    ['[$json.nested?.x.isEmpty(), $json.x?.y.isEmpty(), $json.list?.first()?.isOdd()]', [true, null, true]],
    ['[({ first: () => 5 }).first(), ({ keys: 1 }).keys()]', [5, ['keys']]],
    ['(() => { return[1, 2].sum() })()', 3],
    ['[1, 1, { a: 1, b: 2 }].union([{ b: 2, a: 1 }, 2]).difference([2])', [1, { a: 1, b: 2 }]],
    ['[1, 2, 3].chunk(2).append(0, null, {}).compact()', [[1, 2], [3], 0]],
    ["({ a: 'x y', b: 'z', c: '' }).compact().removeFieldsContaining('z').urlEncode()", 'a=x+y'],
    ["[(-2.5).round(), (45000.5).toDateTime('excel')]", [-3, '2023-03-15T12:00:00.000Z']],
    ["['no', '0', 'off'].map((text) => text.toBoolean())", [false, false, true]],
    ["['a@b.co'.isEmail(), 'a.co'.isUrl(), 'https://u:p@a.co:80/x'.extractDomain()]", [true, false, 'a.co']],
    ["'10 Mar 2024 14:05 +0300'.toDateTime()", '2024-03-10T14:05:00.000+03:00'],
    ["$json.date.plus(1, 'day').diffTo('2024-01-01', ['months', 'days']).months", 2],
    ["new Date('March 5, 2024 10:00 UTC').toLocaleString('en-US', { timeZone: 'UTC' })", '3/5/2024, 10:00:00 AM'],
    ["[1e3, NaN].map(new Intl.NumberFormat('de').format)", ['1.000', 'NaN']],
  ])('evaluates %s', async (code, value) => {
    expect(await evaluate(code)).toEqual([value]);
  });

  it('sorts text as Node does', async () => {
    const list = ['a b', 'a-b', 'a.b', 'a1', 'ab', 'Ab', 'aB', 'a', 'B', 'é', 'z', '_', '10', '9', 'a:b', ''];
    const sorted = list.toSorted((a, b) => a.localeCompare(b, 'en-US'));
    expect(await evaluate('$json.list.sort((a, b) => a.localeCompare(b))', scopeOf([{ list }]))).toEqual([sorted]);
  });
});

it('finds the item that each round of a long loop comes from', async () => {
  const start = batchOf('Orders', [{ json: { id: 1 } }, { json: { id: 2 } }]);
  let round = start;
  for (let count = 0; count < 100; count++) {
    round = batchOf(
      'Round',
      round.items.map((from) => ({ json: {}, from })),
    );
    expect(await fill({ id: "{{ $('Orders').item.json.id }}" }, scopeAfter([start, round]))).toEqual([
      { id: 1 },
      { id: 2 },
    ]);
  }
});
