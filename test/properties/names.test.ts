// A field may be called `__proto__`, `constructor` or `toString`. Whatever is done with such data, the result is the one
// that ordinary names give.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { useFlows } from '../support/flows.ts';
import { builtInName, forAll } from '../support/properties.ts';

const masar = useFlows();

/** In the data and in the steps, `aaa` and `bbb` stand for the names. */
const ITEMS = [
  { aaa: { bbb: 'aaa', n: 1 }, bbb: 'aaa', n: 1, list: [{ aaa: 1, bbb: 'x' }, { bbb: 'y' }] },
  { aaa: { bbb: 'bbb', n: 2 }, bbb: 'bbb', n: 2, list: [] },
  { bbb: 'aaa', n: 3, list: ['aaa'] },
  { n: 4, list: [] },
];
const value = (source) => ({ type: 'set', keep: false, fields: { value: `{{ ${source} }}` } });
const inSandbox = (source) => value(`(() => ${source})()`);
const merge = (options) => ({ type: 'merge', after: ['In', { step: 'In', input: 1 }], ...options });
const firstTwo = { type: 'limit', count: 2 };
const code = (source) => ({ type: 'code', code: source });

const BRANCHES = {
  set: [{ type: 'set', fields: { aaa: '{{ $json.n }}', 'bbb.aaa.bbb': 1, 'list[0].aaa': 2 } }],
  'set from data': [
    firstTwo,
    { type: 'set', keep: false, json: '{{ $json }}', fields: [{ name: '{{ $json.bbb }}.x', value: 1 }] },
  ],
  'keep and remove': [{ type: 'set', keep: ['aaa.bbb', 'aaa', 'n'], remove: ['aaa.bbb'] }],
  convert: [
    {
      type: 'set',
      onError: 'continue',
      keep: false,
      fields: ['string', 'number', 'boolean', 'object'].map((type) => ({ name: type, type, value: '{{ $json }}' })),
      keepUnconverted: true,
    },
  ],
  rename: [{ type: 'rename', fields: { aaa: 'bbb', bbb: 'aaa' } }],
  'rename by pattern': [{ type: 'rename', patterns: [{ find: '^n$', replace: 'aaa' }] }],
  aggregate: [{ type: 'aggregate', fields: ['aaa', 'bbb'], keepMissing: true }],
  'aggregate all': [{ type: 'aggregate', into: 'aaa', keep: ['aaa', 'bbb'] }],
  split: [{ type: 'split-out', field: 'list', into: 'aaa', keep: ['bbb'] }],
  summarize: [
    {
      type: 'summarize',
      groupBy: ['bbb'],
      wholeNumbersFirst: true,
      figures: [
        { take: 'list', of: 'aaa', into: 'aaa' },
        { take: 'max', of: 'aaa', into: 'most' },
      ],
    },
  ],
  nest: [{ type: 'summarize', groupBy: ['bbb'], nest: true, figures: [{ take: 'sum', of: 'n' }] }],
  sort: [{ type: 'sort', by: ['aaa.n', 'n'] }],
  distinct: [{ type: 'remove-duplicates', by: ['bbb'], keepOtherFields: false }],
  'only new': [firstTwo, { type: 'only-new', key: '{{ $json.bbb }}', repeatsInBatch: 'group' }],
  filter: [firstTwo, { type: 'filter', when: { value: '{{ $json.aaa }}', equals: { bbb: 'aaa', n: 1 } } }],
  'filter loosely': [
    {
      type: 'filter',
      when: {
        any: [
          { value: '{{ $json }}', contains: 'x', convert: 'always' },
          { value: '{{ $json }}', greaterThan: 1, convert: 'always' },
          { value: '{{ [$json] }}', as: 'number', equals: 1, convert: 'always' },
          { value: '{{ $json }}', as: 'boolean', equals: true, convert: 'safely' },
        ],
      },
    },
  ],
  merge: [merge({ mode: 'fields', by: 'bbb', keep: 'all', compare: 'text' })],
  'merge all': [merge({ mode: 'pairs', depth: 'objects-and-lists' })],
  compare: [merge({ type: 'compare', by: 'n', ignore: ['aaa'], loose: true })],
  state: [
    { type: 'state', operation: 'set', key: 'aaa', value: '{{ $json.list }}', once: true },
    { type: 'state', operation: 'get', key: 'aaa', into: 'bbb' },
  ],
  table: [
    {
      type: 'manage-tables',
      operation: 'create',
      table: '{{ $execution.id }}',
      columns: [{ name: 'aaa' }, { name: 'bbb' }],
      once: true,
    },
    { type: 'table', operation: 'insert', table: '{{ $execution.id }}', values: { aaa: 'bbb' } },
    { type: 'table', operation: 'get', table: '{{ $execution.id }}', where: { aaa: 'bbb' } },
    { type: 'set', remove: ['createdAt', 'updatedAt'] },
  ],
  csv: [
    { type: 'to-spreadsheet', format: 'csv', columns: ['aaa', 'bbb', 'n', 'aaa.bbb'] },
    { type: 'from-spreadsheet' },
  ],
  json: [
    { type: 'to-file', format: 'json' },
    { type: 'from-file', format: 'json' },
  ],
  xml: [
    { type: 'to-xml', value: '{{ $json }}', into: 'xml' },
    { type: 'from-xml', field: 'xml', into: 'aaa', keep: false },
  ],
  html: [{ type: 'html-table', into: 'aaa', escape: false }],
  paths: [firstTwo, value('[$json.aaa.bbb, $json[$json.bbb], Object.keys($json), { ["aaa"]: 1 }]')],
  text: [{ type: 'set', keep: false, fields: { text: '> {{ $json }} {{ $json.list }}' } }],
  'in the sandbox': [firstTwo, inSandbox('[$json.aaa.bbb, $json[$json.bbb], structuredClone($json), { ...$json }]')],
  'methods of objects': [
    inSandbox(
      '[$json.compact(), $json.merge({ z: 1 }), $json.hasField("aaa"), $json.removeField("bbb"), $json.isEmpty(), $json.urlEncode()]',
    ),
  ],
  'methods of lists': [
    inSandbox(
      '[$json.list.pluck("aaa"), $json.list.smartJoin("bbb", "aaa"), [$json, { ...$json }].unique("aaa"), $json.list.renameKeys("aaa", "z")]',
    ),
  ],
  code: [code('return $input.all().map(({ json }) => ({ json: { ...json, copy: json } }))')],
  'static data': [
    code(
      '$getWorkflowStaticData("node").kept = $input.first().json; $execution.customData.set("aaa", "bbb"); return { json: $execution.customData.getAll() }',
    ),
  ],
  query: [merge({ mode: 'sql', query: 'select * from input1 order by n' })],
  extract: [
    { type: 'set', fields: { data: '<p>x</p>' } },
    { type: 'html-extract', values: [{ name: 'aaa', selector: 'p' }] },
  ],
  date: [{ type: 'date', date: '2024-01-31', into: 'aaa.bbb' }],
  request: [
    firstTwo,
    {
      type: 'http',
      method: 'POST',
      url: 'SERVER/webhook/echo',
      query: '{{ $json }}',
      jsonFields: [{ name: 'aaa.bbb', value: '{{ $json }}' }],
    },
  ],
  label: [{ type: 'label', labels: { aaa: '{{ $json.n }}' } }],
};

const pairs = fc.uniqueArray(builtInName, { minLength: 2, maxLength: 2 });
const renamed = (text, [first, second]) => text.replaceAll('aaa', first).replaceAll('bbb', second);
const ORDINARY = ['aaa', 'bbb'];
const sizeOfPrototypes = () =>
  [Object, Array, Function].flatMap((type) => [type, type.prototype].map((each) => Reflect.ownKeys(each).length));

/** Holds what `observe` gives, by name, against what it gives for ordinary names. */
async function agree(runs, observe) {
  const before = sizeOfPrototypes();
  const wanted = await observe(ORDINARY);
  const check = async (names) => {
    const found = await observe(names);
    const different = Object.keys(wanted)
      .map((name) => [name, JSON.stringify(found[name]), renamed(JSON.stringify(wanted[name]), names)])
      .filter(([, one, other]) => one !== other);
    expect(different).toEqual([]);
  };
  await check(['__proto__', 'toString']);
  await check(['toString', '__proto__']);
  await forAll(runs, [pairs], check);
  expect(sizeOfPrototypes()).toEqual(before);
  return wanted;
}

beforeAll(async () => {
  const trigger = { name: 'In', type: 'webhook', path: 'echo', auth: 'none', respond: 'result' };
  await masar.publish({
    name: 'Echo',
    triggers: [trigger],
    steps: [{ name: 'Echo', type: 'set', keep: ['query', 'body'] }],
  });
});

test('in steps, expressions and code', async () => {
  const steps = Object.entries(BRANCHES).flatMap(([name, chain]) =>
    chain.map((step, at) => ({
      name: at + 1 === chain.length ? name : `${name} ${at}`,
      onError: 'continue',
      ...(at === 0 && { after: 'In' }),
      ...step,
    })),
  );
  const wanted = await agree(2, async (names) => {
    const { steps: runs } = await masar.run(
      ...JSON.parse(renamed(JSON.stringify([steps, ITEMS]).replace('SERVER', masar.url), names)),
    );
    const outputs = runs.map(({ step, outputs }) => [step, outputs.map((items) => items.map(({ json }) => json))]);
    return Object.fromEntries(outputs.filter(([step]) => step in BRANCHES));
  });
  for (const name in BRANCHES) expect(JSON.stringify(wanted[name]), name).toMatch(/^(?!.*"error":).*\{"/);
});

test('in the query and in the body of a call', async () => {
  const NESTED = 'aaa[bbb]=1&aaa[aaa][]=2&bbb[0][aaa]=aaa';
  const part = (name) => `--edge\r\nContent-Disposition: form-data; name="${name}"\r\n\r\naaa\r\n`;
  const calls = [
    ['aaa=1&aaa=2&bbb=3', 'application/x-www-form-urlencoded', 'aaa=1&aaa=2&bbb=3'],
    [NESTED, 'application/x-www-form-urlencoded', NESTED],
    ['', 'multipart/form-data; boundary=edge', `${part('aaa')}${part('bbb[aaa]')}--edge--\r\n`],
    ['', 'application/json', '{"aaa":{"bbb":1}}'],
    ['', 'application/xml', '<aaa bbb="1" aaa="2"><aaa>3</aaa><bbb aaa="4"/></aaa>'],
  ];
  const wanted = await agree(2, async (names) => {
    const replies = [];
    for (const [query, type, body] of JSON.parse(renamed(JSON.stringify(calls), names)))
      replies.push((await masar.post(`${masar.url}/webhook/echo?${query}`, body, { 'content-type': type })).body);
    return replies;
  });
  expect(wanted[1].query).toEqual({ aaa: { bbb: '1', aaa: ['2'] }, bbb: [{ aaa: 'aaa' }] });
});

test('in the fields of a form', async () => {
  const wanted = await agree(2, async ([first, second]) => {
    const path = `ask-${first}-${second}`;
    const trigger = {
      name: 'In',
      type: 'form',
      path,
      auth: 'none',
      include: [],
      fields: [{ name: first }, { name: second }],
    };
    await masar.publish({ name: path, triggers: [trigger], steps: [{ name: 'Done', type: 'no-op' }] });
    await masar.post(`${masar.url}/form/${path}`, `${first}=1`, {
      'content-type': 'application/x-www-form-urlencoded',
    });
    const [{ id }] = (await masar.local('GET /executions', { limit: 1 })).data;
    return (await masar.follow(id).is('succeeded')).itemsOf('Done');
  });
  expect(wanted).toEqual([{ aaa: '1', bbb: null }]);
});
