// One case for each family of steps. Each is sent `{ last, rows }`, and answers with its last item.
//
// `n` is the smaller size (default 10,000), and `of` what it counts (default: items, which are then the rows).
// `nodes` are n8n's, or a function of the size that gives them. `steps` are native, and `file` is a diagram.
// `gives` says what the answer must hold, given the last row and the size. Default: that row's id.
import { aiNode, code, node, only, set, when, workflowOf } from './nodes.mjs';

export const STAND_IN = 'http://127.0.0.1:9000';
const REGIONS = ['north', 'south', 'east', 'west'];

export const rowAt = (id) => ({
  id,
  name: `Customer ${(id * 7919) % 1_000_003}`,
  region: REGIONS[id % 4],
  price: 10 + (id % 90),
  day: `2030-0${1 + (id % 9)}-1${id % 10}`,
});

const twice = ({ id, price }) => ({ id, total: price * 2 });
const idAsText = ({ id }) => ({ id: String(id) });
const LAST = "$('Hook').first().json.body.last";
const sideB = (fields) => only({ id: '$json.id', ...fields }, { name: 'B' });
const bothSides = { name: 'Both', after: ['Rows', 'B'] };
const aggregate = node('aggregate', 1, { aggregate: 'aggregateAllItemData', options: {} });
const split = (fieldToSplitOut) => node('splitOut', 1, { fieldToSplitOut, options: {} });
const toFile = (operation) => node('convertToFile', 1.1, { operation, options: {} });
const fromFile = (operation, more) => node('extractFromFile', 1, { operation, options: {}, ...more });
const loop = (batchSize) => node('splitInBatches', 3, { batchSize, options: {} }, { name: 'Loop' });
const inLoop = { after: [['Loop', 1]] };
const afterLoop = node('noOp', 1, {}, { after: ['Loop'] });
const table = (operation, more) =>
  node('dataTable', 1.1, {
    operation,
    dataTableId: { __rl: true, mode: 'name', value: 'customers' },
    options: {},
    ...more,
  });
const sameName = { filters: { conditions: [{ keyName: 'name', keyValue: '={{ $json.name }}' }] } };

export const CREDENTIALS = [
  { id: 'model', name: 'model', type: 'openAiApi', data: { apiKey: 'none', url: `${STAND_IN}/v1` } },
];

/** Published with every case. */
export const CALLED = workflowOf('called', [
  node('executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' }),
  set({ total: '$json.price * 2' }),
]);

export const CASES = {
  split: { nodes: [] },
  set: { nodes: [set({ total: '$json.price * 2', label: '$json.region + "-" + $json.id' })], gives: twice },
  filter: { nodes: [node('filter', 2.2, { conditions: when('$json.id % 2', 'equals', 1), options: {} })] },
  switch: {
    nodes: [
      node('switch', 3.2, {
        rules: { values: [3, 2, 1, 0].map((rest) => ({ conditions: when('$json.id % 4', 'equals', rest) })) },
        options: {},
      }),
    ],
  },
  merge: {
    nodes: [
      sideB({ total: '$json.price * 2' }),
      node('merge', 3.1, { mode: 'combine', fieldsToMatchString: 'id', options: {} }, bothSides),
    ],
    gives: twice,
  },
  compare: {
    nodes: [
      sideB({ name: '$json.name' }),
      node(
        'compareDatasets',
        2.3,
        { mergeByFields: { values: [{ field1: 'id', field2: 'id' }] }, options: {} },
        bothSides,
      ),
      only({ id: '$json.keys.id' }, { after: [['Both', 2]] }),
    ],
  },
  sort: {
    nodes: ['name', 'id'].map((fieldName) =>
      node('sort', 1, { sortFieldsUi: { sortField: [{ fieldName }] }, options: {} }),
    ),
  },
  dedupe: { nodes: [node('removeDuplicates', 2, { options: {} })] },
  aggregate: { nodes: [aggregate, only({ id: '$json.data.length - 1' })] },
  summarize: {
    nodes: [
      node('summarize', 1.1, {
        fieldsToSummarize: {
          values: ['sum', 'max', 'countUnique'].map((aggregation) => ({ aggregation, field: 'id' })),
        },
        fieldsToSplitBy: 'region',
        options: {},
      }),
    ],
    gives: ({ id }, n) => ({ max_id: id, unique_count_id: n / 4 }),
  },
  dates: {
    nodes: [
      node('dateTime', 2, { operation: 'addToDate', magnitude: '={{ $json.day }}', duration: 3, options: {} }),
      node('dateTime', 2, { operation: 'formatDate', date: '={{ $json.newDate }}', format: 'yyyy-MM-dd', options: {} }),
    ],
    gives: ({ day }) => ({ formattedDate: day.replace(/\d+$/, (date) => Number(date) + 3) }),
  },
  sandboxed: {
    nodes: [
      set({ total: '[$json.price, $json.price].reduce((a, b) => a + b)', slug: '$json.name.replace(/\\W/g, "-")' }),
    ],
    gives: twice,
  },
  luxon: {
    n: 1000,
    nodes: [only({ day: 'DateTime.fromISO($json.day).plus({ years: 1 }).toFormat("yyyy-MM-dd")' })],
    gives: ({ day }) => ({ day: day.replace('2030', '2031') }),
  },
  paired: {
    nodes: [only({ id: '$json.id' }), only({ id: '$json.id' }), set({ total: "$('Rows').item.json.price * 2" })],
    gives: twice,
  },
  'code-all': {
    nodes: [code('return $input.all().map(({ json }) => ({ json: { ...json, total: json.price * 2 } }));')],
    gives: twice,
  },
  'code-each': { nodes: [code('return { ...$json, total: $json.price * 2 };', 'runOnceForEachItem')], gives: twice },
  'code-busy': {
    n: 1_000_000,
    of: 'rounds of arithmetic',
    nodes: [
      code(
        'let id = -1, sum = 0;\nfor (const { last } = $json.body; id < last; id++) sum = (sum * 31 + id) % 9973;\nreturn { id, sum };',
      ),
    ],
  },
  csv: { nodes: [toFile('csv'), fromFile('csv')], gives: ({ name }) => ({ name }) },
  xlsx: { n: 5000, nodes: [toFile('xlsx'), fromFile('xlsx')] },
  json: { nodes: [toFile('toJson'), fromFile('fromJson'), split('data')] },
  xml: {
    nodes: [
      aggregate,
      node('xml', 1, { mode: 'jsonToxml', options: { rootName: 'all' } }),
      node('xml', 1, { options: {} }),
      split('all.data'),
    ],
    gives: idAsText,
  },
  html: {
    n: 1000,
    nodes: [
      node('html', 1.2, { operation: 'convertToHtmlTable', options: {} }),
      node('html', 1.2, {
        operation: 'extractHtmlContent',
        dataPropertyName: 'table',
        extractionValues: { values: [{ key: 'id', cssSelector: 'td:first-child', returnArray: true }] },
        options: {},
      }),
      split('id'),
    ],
    gives: idAsText,
  },
  markdown: {
    n: 500,
    nodes: [
      node('markdown', 1, { mode: 'markdownToHtml', markdown: '=Dear **{{ $json.name }}**', options: {} }),
      node('markdown', 1, { html: '={{ $json.data }}', options: {} }),
    ],
    gives: ({ name }) => ({ data: `Dear **${name}**` }),
  },
  zip: {
    nodes: [
      toFile('toJson'),
      node('compression', 1.1, {
        operation: 'compress',
        outputFormat: 'zip',
        fileName: 'all.zip',
        binaryPropertyOutput: 'data',
      }),
      node('compression', 1.1, { operation: 'decompress' }),
      fromFile('fromJson', { binaryPropertyName: 'file_0' }),
      split('data'),
    ],
  },
  hash: { nodes: [node('crypto', 1, { type: 'SHA256', value: '={{ $json.name }}' })] },
  table: {
    n: 300,
    nodes: [
      node(
        'dataTable',
        1.1,
        {
          resource: 'table',
          operation: 'create',
          tableName: 'customers',
          columns: {
            column: [
              { name: 'name', type: 'string' },
              { name: 'total', type: 'number' },
            ],
          },
          options: { createIfNotExists: true },
        },
        { executeOnce: true, name: 'Table' },
      ),
      node('merge', 3.1, { mode: 'chooseBranch' }, { after: ['Rows', 'Table'] }),
      table('upsert', {
        ...sameName,
        columns: { mappingMode: 'defineBelow', value: { name: '={{ $json.name }}', total: '={{ $json.price * 2 }}' } },
      }),
      table('get', sameName),
    ],
    gives: ({ name, price }) => ({ name, total: price * 2 }),
  },
  state: {
    n: 1000,
    steps: [
      { type: 'only-new', key: '{{ $execution.id }}/{{ $json.id }}' },
      { type: 'state', operation: 'set', key: '{{ $json.name }}', value: '{{ $json.price * 2 }}' },
      { type: 'state', operation: 'get', key: '{{ $json.name }}', into: 'total' },
    ],
    gives: twice,
  },
  http: {
    n: 300,
    nodes: [
      node('httpRequest', 4.2, {
        method: 'POST',
        url: `${STAND_IN}/echo`,
        sendBody: true,
        bodyParameters: { parameters: [{ name: 'id', value: '={{ $json.id }}' }] },
        options: {},
      }),
    ],
  },
  pages: {
    n: 300,
    of: 'pages',
    nodes: [
      node('httpRequest', 4.2, {
        url: `${STAND_IN}/pages`,
        options: {
          pagination: {
            pagination: {
              parameters: { parameters: [{ name: 'page', value: '={{ $pageCount }}' }] },
              paginationCompleteWhen: 'other',
              completeExpression: `={{ $response.body.id >= ${LAST} }}`,
            },
          },
        },
      }),
    ],
  },
  loop: {
    n: 2000,
    nodes: [loop(1), set({ total: '$json.price * 2' }, { ...inLoop, back: 'Loop' }), afterLoop],
    gives: twice,
  },
  'loop-waits': {
    n: 5000,
    nodes: [loop(2500), node('wait', 1.1, { amount: 0.1 }, { ...inLoop, back: 'Loop' }), afterLoop],
  },
  cycle: {
    // n8n loses the way back to the first item after about 700 rounds.
    n: 500,
    of: 'rounds',
    nodes: [
      only({ id: '($json.id ?? -1) + 1' }, { name: 'Count' }),
      node(
        'if',
        2.2,
        { conditions: when("$('Hook').item.json.body.last - $json.id", 'gt', 0), options: {} },
        { name: 'More', back: 'Count' },
      ),
      node('noOp', 1, {}, { after: [['More', 1]] }),
    ],
  },
  chain: {
    n: 150,
    of: 'steps',
    nodes: (n) => Array.from({ length: n }, () => only({ id: '($json.id ?? -1) + 1', total: LAST })),
  },
  'sub-workflow': {
    n: 100,
    nodes: [
      node('executeWorkflow', 1.2, {
        workflowId: { __rl: true, mode: 'id', value: CALLED.id },
        mode: 'each',
        options: {},
      }),
    ],
    gives: twice,
  },
  process: { n: 200, of: 'rounds', file: new URL('process.bpmn', import.meta.url) },
  agent: {
    n: 20,
    nodes: [
      aiNode('agent', 2.2, { promptType: 'define', text: '={{ $json.id }} * 2', options: {} }, { name: 'Agent' }),
      aiNode(
        'lmChatOpenAi',
        1.2,
        { model: { __rl: true, mode: 'id', value: 'stand-in' }, options: {} },
        {
          of: 'Agent',
          port: 'ai_languageModel',
          credentials: { openAiApi: { id: 'model', name: 'model' } },
        },
      ),
      aiNode('toolCalculator', 1, {}, { of: 'Agent', port: 'ai_tool' }),
    ],
    gives: ({ id }) => ({ output: String(id * 2) }),
  },
};
