import assert from 'node:assert/strict';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { forAll, pick } from '../../test/support/properties.ts';
import { splitTemplate } from '../workflow/template.ts';
import { compileFast } from './fast/compile.ts';
import { createExpressions, createSandbox } from './index.ts';
import { batchOf, scopeAfter, scopeOf } from './testing.ts';

const sandbox = createSandbox();
const expressions = createExpressions(sandbox);
afterAll(() => sandbox.close());

const treeOf = (code) => splitTemplate(`{{ ${code} }}`)[0].tree;

const key = pick('a a b b c 0 1 length toString constructor __proto__ join');
const text = fc.oneof(
  fc.constantFrom('', ' ', '12', '1e3', ' 0x1f ', '-0', 'a,b', 'İß ΑΣ', '%E0', '$&', '\ud83d', '😀', '\0\n'),
  fc.string({ unit: 'grapheme', maxLength: 4 }),
);
const number = fc.oneof(fc.integer({ min: -3, max: 5 }), fc.double({ noNaN: true, noDefaultInfinity: true }));
const scalar = fc.oneof(text, number, fc.boolean(), fc.constant(null));
const fields = (value) => fc.array(fc.tuple(key, value), { minLength: 2, maxLength: 6 }).map(Object.fromEntries);
const nested = fc.oneof(scalar, scalar, fc.array(scalar, { maxLength: 3 }), fields(scalar));
const data = fields(fc.oneof(nested, nested, fc.array(nested, { maxLength: 3 }))).map((json) =>
  JSON.parse(JSON.stringify(json)),
);

const root = pick(
  "$json $json $json $json $input.item.json $input.last().json $('First').item.json $('First').first().json $node['First'].json $('Later').item.json $vars $workflow $prevNode",
);
const variable = pick(
  "$fromAI('a') $fromAI('b','','',7) $itemIndex $runIndex $execution.id $('Later').isExecuted $pageCount undefined NaN Infinity",
);
const functions = pick(
  'String Number Boolean parseFloat isNaN encodeURIComponent decodeURIComponent encodeURI Math.abs Math.ceil Math.floor Math.max Math.min Math.round Math.sign Math.trunc Number.isInteger Array.isArray Object.keys Object.values JSON.stringify JSON.stringify $if $fromAI',
);
const methods = pick(
  'at charAt endsWith includes indexOf lastIndexOf slice split startsWith substring substr toLowerCase toUpperCase toString trim trimEnd trimStart join replace replaceAll toFixed',
);
const dot = pick('. . ?.');

const { source } = fc.letrec((tie) => {
  const any = tie('source');
  const list = fc.array(any, { maxLength: 3 }).map((each) => each.join(', '));
  const join = (...parts) =>
    fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
  const link = fc.oneof(join(pick('[" ?.["'), key, '"]'), join(dot, pick('a b c length')));
  const path = join(
    root,
    fc.array(link, { minLength: 1, maxLength: 2 }).map((links) => links.join('')),
  );
  const literal = scalar.map((value) => `(${JSON.stringify(value)})`);
  return {
    source: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(path, path, literal, literal, root, variable),
      join('(', any, ' ', pick('+ + - * / % < <= > >= == != === !== && || ??'), ' ', any, ')'),
      join('(', pick('! - + typeof'), ' ', any, ')'),
      join('(', any, ' ? ', any, ' : ', any, ')'),
      join(any, '[', any, ']'),
      join(functions, '(', list, ')'),
      join(fc.oneof(any, literal), dot, methods, '(', list, ')'),
      join('[', list, ']'),
      join('({"', key, '": ', any, ', z: ', any, '})'),
      join('`a$', '{', any, '}b`'),
    ),
  };
});

/** QuickJS does not always name the property that it could not read. */
function outcome(filled) {
  return filled instanceof Error
    ? [filled.code, filled.message.replace(/(?<=property) '.*'(?= of)| in \{\{.*/gs, '')]
    : filled;
}

it('gives the same results on the fast path and in the sandbox', async () => {
  let fast = 0;
  await forAll(
    600,
    [source, fc.array(data, { minLength: 4, maxLength: 4 }), fc.boolean()],
    async (code, rows, inText) => {
      const first = batchOf(
        'First',
        rows.slice(2).map((json) => ({ json })),
      );
      const second = batchOf(
        'Second',
        rows.slice(0, 2).map((json, at) => ({ json, from: first.items[1 - at] })),
      );
      const scope = { ...scopeAfter([first, second]), toolArguments: rows[0] };
      const fill = (expression) =>
        expressions
          .compile({ value: `${inText ? '>' : ''}{{ ${expression} }}` })
          .fill(scope, [0, 1], { $pageCount: 2 });

      const direct = fill(code);
      if (direct instanceof Promise) return void (await direct);
      fast++;
      assert.deepEqual(direct.map(outcome), (await fill(`(() => ${code})()`)).map(outcome));
    },
  );
  expect(fast).toBeGreaterThan(200);
});

const moment = fc.integer({ min: -3e12, max: 5e12 });
const morning = fc.integer({ min: -20_000, max: 40_000 }).map((day) => (day * 24 + 7) * 3_600_000);
const isoText = fc.oneof(
  fc.tuple(moment, fc.constantFrom(10, 16, 19, 24)).map(([time, length]) => new Date(time).toJSON().slice(0, length)),
  pick('2030-11-03T01:30 2030-03-10T02:30 2030-02-30 2030-01-31T10:00+03:00 2030-W05 10:00 soon'),
);
const unit = pick("'day' 'days' 'week' 'months' 'quarter' 'year' 'hour' 'fortnight' null");
const amount = pick("1 -13 0.5 1e9 '2' NaN null $json.day");
const change = fc.oneof(
  fc.tuple(pick('plus minus'), amount, unit).map(([name, count, of]) => `.${name}(${count}, ${of})`),
  fc.tuple(pick('plus minus'), amount, unit).map(([name, count, of]) => `.${name}({ ${of}: ${count} })`),
  fc.tuple(pick('plus startOf endOf'), fc.oneof(unit, amount)).map(([name, given]) => `.${name}(${given})`),
);
const ending = fc.constantFrom(
  ...['', '.toISO()', '.toISO({ includeOffset: false })', '.toISODate()', '.toMillis()', '.toUnixInteger()'],
  ...[".format('yyyy-MM-dd HH:mm ZZ')", ".toFormat('cccc LLL kkkk-WW a')", ".toFormat('FFFF')", '.format(5)'],
);

// In the sandbox the clock runs on, so the time of day is left out.
const start = pick("$today $now.endOf('day') DateTime.fromISO($json.day) DateTime.fromISO($json.day)");
const chain = fc.tuple(start, fc.array(change, { maxLength: 2 }), ending).map((links) => links.flat().join(''));

it('gives the same dates on both', async () => {
  let fast = 0;
  await forAll(
    20,
    [fc.array(chain, { minLength: 30 }), isoText, morning, pick('UTC America/New_York Asia/Kolkata'), pick('> ')],
    async (chains, day, now, timezone, lead) => {
      const scope = { ...scopeOf([{ day }], { timezone }), now: () => now };
      const fill = (codes) =>
        expressions.compile({ values: codes.map((code) => `${lead}{{ ${code} }}`) }).fill(scope, [0]);
      const kept = chains.filter((code) => {
        try {
          return compileFast(treeOf(code))(scope, 0, { now }) !== undefined;
        } catch {
          return false;
        }
      });
      fast += kept.length;
      assert.deepEqual(fill(kept), await fill(kept.map((code) => `(() => ${code})()`)));
    },
  );
  expect(fast).toBeGreaterThan(200);
});

it.each([
  "$now.minus(7, 'days').toISODate()",
  '$json.body.order_id',
  'JSON.stringify({ order_id: $json.body.order_id, amount: $json.body.amount })',
  "JSON.stringify({ text: 'order ' + $json.order_id + ' -> ' + $json.invoice_id })",
  "$('Step').item.json.lines?.[0].name.trim() ?? $node['Step'].json.name",
])('keeps %s on the fast path', (code) => {
  expect(compileFast(treeOf(code))).toBeTypeOf('function');
});
