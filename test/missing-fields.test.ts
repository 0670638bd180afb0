import { expect, test } from 'vitest';
import { errorOf, itemsOf, useInstallation } from './support/in-process.ts';
import { startService } from './support/service.ts';

const masar = useInstallation();
const order = { id: 7, amount: 40, note: null, lines: [{ price: 2 }] };
const set = (value, rest) => masar.runSteps([{ type: 'set', fields: { value } }], order, rest);

test('a misspelt field sends nothing, and the message names those that are there', async () => {
  const { url, calls } = await startService();
  const invoice = { type: 'http', method: 'POST', url, json: { amount: '{{ $json.amuont }}' } };
  expect((await masar.runSteps([invoice], order)).error).toMatchObject({
    field: 'json.amount',
    message: expect.stringContaining('there is no field "amuont", only id, amount, note, lines'),
  });
  const page = { type: 'html-template', html: '<p>{{ $json.amuont }}</p>' };
  for (const step of [page, { type: 'http', url: `{{ '${url}/' + $json.amuont }}` }])
    expect(await errorOf(masar.runSteps([step], order))).toContain('there is no field "amuont"');
  expect(calls).toEqual([]);
});

test.each([
  'You owe {{ $json.amuont }}',
  "{{ $json['amuont'] * 2 }}",
  '{{ Math.round($json.amuont) }}',
  "{{ { total: $('Start').item.json.amuont } }}",
  '{{ $json.amuont.round(2) }}',
  '{{ $json.id ? $json.amuont : 0 }}',
  '{{ $json.lines.map((line) => line.amuont).sum() }}',
  '{{ raw($vars.amuont) }}',
])('%s fails', async (value) => {
  expect(await errorOf(set(value))).toContain('there is no field "amuont"');
});

test.each([
  ['a{{ $json?.coupon }}{{ $json.note }}', 'a'],
  ['{{ $json.coupon ?? $json.code ?? 0 }}', 0],
  ["{{ $json.coupon || 'none' }}", 'none'],
  ['{{ $json.coupon ? $json.coupon.code : $json.id }}', 7],
  ["{{ $if($json.coupon, $json.coupon, $json['lines'][0].price) }}", 2],
  ['{{ $ifEmpty($json.coupon, 1) }}', 1],
  ['{{ $json.coupon.isEmpty() }}', true],
  ["{{ [$json.id, $json.coupon].filter(Boolean).join('-') }}", '7'],
])('%s allows for a missing field', async (written, value) => {
  expect(await itemsOf(set(written))).toMatchObject([{ value }]);
});

test('so does a condition, and a workflow that says so', async () => {
  const filter = { type: 'filter', when: { not: { value: '{{ $json.coupon }}', equals: 'FREE' } } };
  expect(await itemsOf(masar.runSteps([filter], order))).toEqual([order]);
  expect(await itemsOf(set('a{{ $json.coupon }}', { settings: { optionalFields: true } }))).toMatchObject([
    { value: 'a' },
  ]);
});

test.each(['billing.example.com/invoices', 'localhost:8080/{{ $json.id }}', 'htps://example.com'])(
  'the URL %s does not pass the check',
  (url) => {
    const steps = [{ name: 'Send', type: 'http', url }];
    expect(() => masar.checked({ name: 'Test', triggers: [{ name: 'Start', type: 'manual' }], steps })).toThrow(
      'field url: a URL starts with https://',
    );
  },
);
