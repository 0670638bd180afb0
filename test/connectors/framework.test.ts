import { beforeAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { catalog } from '../../src/server/catalog.ts';
import { defineConnector } from '../../src/steps/connectors/define.ts';
import { operation } from '../../src/steps/connectors/operation.ts';
import { ACTION_KEY, path } from '../../src/steps/connectors/service.ts';
import { workflowJsonSchema } from '../../src/workflow/json-schema.ts';
import { useInstallation } from '../support/in-process.ts';
import { Answer, n8nWorkflow, useStandIn } from '../support/stand-in.ts';

const masar = useInstallation();
const ROWS = [1, 2, 3, 4, 5].map((id) => ({ id }));
const notes = [];
const number = z.coerce.number().optional();
const shop = useStandIn(masar, {
  name: 'shop',
  routes: {
    'POST /notes': { body: z.strictObject({ key: z.string() }), reply: ({ body }) => notes[notes.push(body) - 1] },
    'GET /notes/{key}': { reply: ({ params }) => notes.find(({ key }) => key === params.key) ?? new Answer(404) },
    'POST /double': { body: z.array(z.number()), reply: ({ body }) => body.map((each) => ({ twice: each * 2 })) },
    'GET /rows': {
      query: { size: number, from: number, page: number },
      reply({ query: { size = 2, page = 1, from = (page - 1) * size } }) {
        const next = from + size < ROWS.length ? from + size : undefined;
        const url = next && `${shop.url}/rows?from=${next}`;
        const body = { rows: ROWS.slice(from, from + size), meta: { next }, '@odata.next': url };
        return new Answer(200, body, url && { link: `<${shop.url}/rows>; rel="first", <${url}>; rel="next"` });
      },
    },
    'GET /v1/documents/{id}': {
      reply: ({ params }) => ({
        documentId: params.id,
        body: { content: [{ paragraph: { elements: [{ textRun: { content: 'Hello\n' } }] } }] },
      }),
    },
  },
});

const PAGINGS = {
  cursor: { cursor: ['meta.next', 'from'] },
  after: { after: ['id', 'from'] },
  field: { link: '@odata.next' },
  header: { link: true },
  offset: { offset: 'from' },
  page: { page: 'page' },
};
const lists = Object.entries(PAGINGS).map(([name, paging]) => [
  name,
  {
    summary: 'Lists.',
    safety: 'read',
    options: {},
    request: () => ({ path: '/rows' }),
    list: { items: 'rows', paging: { size: ['size', 2], ...paging } },
  },
]);
const family = defineConnector({
  name: 'shop',
  title: 'Shop',
  credentials: ['bearer'],
  errors: {
    messages: ['error'],
    rules: [
      { field: 'error', is: ['slow_down'], means: 'temporary', pauseField: 'wait.seconds' },
      { status: [403], header: 'x-left', is: ['0'], means: 'temporary', pauseUntilHeader: 'x-reset' },
      { field: 'error', is: ['fatal'], means: 'unknown' },
      { status: [200], field: 'error', means: 'permanent' },
    ],
  },
  operations: {
    ...Object.fromEntries(lists),
    note: operation({
      summary: 'Writes.',
      safety: 'once',
      options: { verified: z.boolean().optional() },
      request: ({ verified }) => ({
        method: 'POST',
        path: '/notes',
        json: { key: ACTION_KEY },
        verify: verified && { path: path`/notes/${ACTION_KEY}` },
      }),
    }),
    double: operation({
      summary: 'Takes several.',
      safety: 'read',
      options: { value: z.number() },
      together: ({ value }) => value % 2,
      most: 2,
      runBatch: (entries, { api }) =>
        api.send({ method: 'POST', path: '/double', json: entries.map(({ options }) => options.value) }),
    }),
  },
});
beforeAll(() => void catalog.families.set('shop', async () => ({ family })));

const run = (name, options) => masar.runSteps([{ type: `shop.${name}`, credential: 'shop', ...options }]);

describe("a service's way to report trouble", () => {
  test.each([
    ['in a 200', new Answer(200, { error: 'slow_down', wait: { seconds: 0.01 } })],
    ['as a 403', new Answer(403, {}, { 'x-left': '0', 'x-reset': '1' })],
  ])('a rate limit %s is waited out, and uses no attempt', async (_, answer) => {
    shop.refuseNext('POST /notes', answer);
    expect((await run('note', { retry: { attempts: 1 } })).status).toBe('succeeded');
    const [first, second] = shop.calls.map(({ body }) => body.key);
    expect([first === ACTION_KEY, second]).toEqual([false, first]);
  });

  test.each([
    ['no_such_channel', 'failed'],
    ['fatal', 'in-doubt'],
  ])('the error %s in a 200 ends as %s, after one send', async (error, status) => {
    shop.refuseNext('POST /notes', new Answer(200, { error }));
    const execution = await run('note');
    expect([execution.status, shop.calls.length]).toEqual([status, 1]);
    expect(JSON.stringify(execution)).toContain(`the server answered 200 OK: ${error}`);
  });
});

test('a write whose reply is lost is looked up by its key, and not sent again', async () => {
  shop.loseNextReply('POST /notes');
  expect((await run('note', { verified: true })).items).toEqual([notes.at(-1)]);
  expect(shop.calls.map(({ route }) => route)).toEqual(['POST /notes', 'GET /notes/{key}']);
});

test.each(Object.keys(PAGINGS))('paging by %s gives all, or stops at the limit', async (name) => {
  expect((await run(name, { limit: 3 })).items).toEqual(ROWS.slice(0, 3));
  expect(shop.calls).toHaveLength(2);
  expect((await run(name)).items).toEqual(ROWS);
});

test('items go in batches, and each gets its own result or error', async () => {
  const double = { type: 'shop.double', credential: 'shop', value: '{{ $json.value }}', onError: 'continue' };
  const { items } = await masar.runSteps([{ type: 'split-out', field: 'value' }, double], { value: [1, 2, 'x', 3, 5] });
  expect(items.map(({ twice, error }) => twice ?? error.code)).toEqual([2, 4, 'bad-option', 6, 10]);
  expect(shop.calls.map(({ body }) => body)).toEqual([[1, 3], [2], [5]]);
});

test('a value stays within its segment of a path', () => {
  expect(path`/a/${'b/../c?d'}/e`).toBe('/a/b%2F..%2Fc%3Fd/e');
  expect(() => path`/a/${'..'}`).toThrow('an id is needed after /a/');
});

test('a credential of another kind is refused', async () => {
  await addCredential(masar.installation, { name: 'other', kind: 'basic', owner: 'test', written: { user: 'a' } });
  expect(JSON.stringify(await run('note', { credential: 'other' }))).toContain(
    'is of kind basic, and this needs bearer',
  );
});

test('a family loads when an import first needs it', async () => {
  expect(catalog.steps.has('google-docs.get')).toBe(false);
  const parameters = { operation: 'get', documentURL: '=https://docs.google.com/document/d/{{ $json.id }}/edit' };
  const workflow = n8nWorkflow('googleDocs', 2, parameters, { googleDocsOAuth2Api: 'shop' });
  expect((await masar.run(workflow, { items: [{ id: 'd1' }] })).items).toEqual([
    { documentId: 'd1', content: 'Hello\n' },
  ]);
});

test('every family loads, and names its types after itself', async () => {
  for (const [name, load] of catalog.families) {
    const { steps, triggers = [] } = (await load()).family;
    for (const { type } of [...steps, ...triggers]) expect(type.split('.')[0]).toBe(name);
  }
  await catalog.load();
  expect(JSON.stringify(workflowJsonSchema(catalog))).toContain('google-docs.get');
});
