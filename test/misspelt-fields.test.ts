import { expect, test } from 'vitest';
import { fieldMeantBy } from '../src/expression/misspelling.ts';
import { errorOf, itemsOf, useInstallation } from './support/in-process.ts';
import { startService } from './support/service.ts';

const masar = useInstallation();
const order = { id: 7, amount: 40, note: null, lines: [{ price: 2, amount: 2 }] };
const set = (value, rest) => masar.runSteps([{ type: 'set', fields: { value } }], order, rest);

test('a misspelt field sends nothing, and the message names the one that was meant', async () => {
  const { url, calls } = await startService();
  const invoice = { type: 'http', method: 'POST', url, json: { amount: '{{ $json.amuont }}' } };
  expect((await masar.runSteps([invoice], order)).error).toMatchObject({
    field: 'json.amount',
    message: expect.stringContaining('there is no field "amuont"; did you mean "amount"?'),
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
  '{{ raw($json.amuont) }}',
])('%s fails', async (value) => {
  expect(await errorOf(set(value))).toContain('there is no field "amuont"');
});

test.each([
  ['a{{ $json?.amuont }}{{ $json.note }}', 'a'],
  ['{{ $json.amuont ?? $json.code ?? 0 }}', 0],
  ["{{ $json.amuont || 'none' }}", 'none'],
  ['{{ $json.amuont ? $json.amuont.code : $json.id }}', 7],
  ["{{ $if($json.amuont, $json.amuont, $json['lines'][0].price) }}", 2],
  ['{{ $ifEmpty($json.amuont, 1) }}', 1],
  ['{{ $json.amuont.isEmpty() }}', true],
  ["{{ [$json.id, $json.amuont].filter(Boolean).join('-') }}", '7'],
])('%s allows for a missing field', async (written, value) => {
  expect(await itemsOf(set(written))).toMatchObject([{ value }]);
});

test('a field that is only absent is empty, and so is a misspelt one where errors are swallowed', async () => {
  for (const written of ['a{{ $json.coupon }}', 'a{{ $json.lines.map((line) => line.coupon)[0] }}'])
    expect(await itemsOf(set(written))).toMatchObject([{ value: 'a' }]);
  const settings = { swallowExpressionErrors: true };
  expect(await itemsOf(set("{{ $json.amuont + '' }}", { settings }))).toMatchObject([{ value: 'undefined' }]);
});

test('a slip is told from another word', () => {
  const meant = (pairs) =>
    pairs.split(' ').map((pair) => fieldMeantBy(pair.split('/')[0], { [pair.split('/')[1]]: 1 }));
  expect(meant('orderId/order_id ID/id adress/address ammount/amount emial/email')).not.toContain(undefined);
  const others = 'payer/payee error/errors state/estate line12/line21 item1a/item11a id/_id form/from address2/address';
  expect(new Set(meant(others))).toEqual(new Set([undefined]));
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
