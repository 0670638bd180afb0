import { expect, test } from 'vitest';
import { translateOpenApi } from '../../src/importers/openapi/index.ts';
import { deleteConnector, readConnector, writeConnector } from '../../src/store/connectors.ts';
import { useFlows } from '../support/flows.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const masar = useFlows();

const pet = { $ref: '#/components/schemas/Pet' };
const json = (schema) => ({ content: { 'application/json': { schema } } });
const query = (name, schema, rest = {}) => ({ name, in: 'query', schema, ...rest });
const words = { type: 'array', items: { type: 'string' } };
const spec = (title, changes = {}) => ({
  openapi: '3.1.0',
  info: { title, version: '1' },
  servers: [{ url: 'https://{region}.example.com/v1/', variables: { region: { default: 'eu' } } }],
  paths: {
    '/pets/{name}': {
      get: {
        operationId: 'findPets',
        parameters: [
          query('tag', words),
          query('ids', words, { explode: false }),
          query('by', { type: 'object' }, { style: 'deepObject' }),
        ],
      },
    },
    '/pets': { post: { operationId: 'addPet', requestBody: { required: true, ...json(pet) } } },
    ...changes,
  },
  components: {
    schemas: {
      Named: { required: ['id', 'name'], properties: { id: { readOnly: true }, name: { type: 'string' } } },
      Pet: {
        allOf: [
          { $ref: '#/components/schemas/Named' },
          { properties: { age: { type: ['integer', 'null'] }, mother: pet } },
        ],
      },
    },
  },
});
const send = async (...documents) =>
  (
    await masar.local('POST /imports', {
      files: documents.map((each, at) => ({ name: `${at}.json`, text: JSON.stringify(each) })),
    })
  ).results;
const types = async () => (await masar.local('GET /catalog', {})).steps.map(({ type }) => type);
const run = async (step) => (await masar.start([{ name: 'Call', ...step }], [{ age: '3' }])).is('succeeded');
const using = (name, step) => ({
  name,
  triggers: [{ name: 'Start', type: 'manual' }],
  steps: [{ name: 'Call', ...step }],
});

test('an OpenAPI file gives typed steps that send what it describes', async () => {
  const service = await startService(({ method }) => (method === 'GET' ? [{ id: 1 }, { id: 2 }] : { id: 3 }));
  expect(await types()).not.toContain('pet-shop.add-pet');
  expect(await send(spec('Pet Shop'))).toMatchObject([{ stored: { kind: 'connector', id: 'pet-shop' }, findings: [] }]);
  const { steps } = await masar.local('GET /catalog/types', { types: ['pet-shop.add-pet'] });
  expect(steps).toHaveLength(1);
  const { options } = (await masar.local('GET /catalog', {})).steps.find(({ type }) => type === 'pet-shop.add-pet');
  expect(options.properties.body).toMatchObject({ required: ['name'], properties: { mother: { required: ['name'] } } });
  expect(masar.problemsOf([{ name: 'Call', type: 'pet-shop.add-pet', body: { name: 'a', age: 'old' } }])).toMatch(
    'body.age',
  );

  const baseUrl = service.url;
  const found = await run({
    type: 'pet-shop.find-pets',
    baseUrl,
    path_name: 'a/b',
    tag: ['x', 'y'],
    ids: [1, 2],
    by: { k: 'v' },
  });
  expect(found.itemsOf('Call')).toEqual([{ id: 1 }, { id: 2 }]);
  await run({ type: 'pet-shop.add-pet', baseUrl, body: { name: 'Rex', age: '{{ $json.age }}' } });
  expect(service.calls).toMatchObject([
    { url: '/pets/a%2Fb?tag=x&tag=y&ids=1%2C2&by%5Bk%5D=v' },
    { method: 'POST', url: '/pets', body: '{"name":"Rex","age":3}' },
  ]);
});

test('Swagger 2 forms, addresses and keys are read', async () => {
  const service = await startService();
  const parameters = [
    { name: 'text', in: 'formData', type: 'string', required: true },
    { name: 'Idempotency-Key', in: 'header', required: true },
  ];
  const notes = {
    swagger: '2.0',
    info: { title: 'Redis' },
    host: 'example.com',
    basePath: '/v2',
    paths: { '/notes': { post: { parameters } } },
  };
  expect(translateOpenApi(notes, 'x').connector.operations).toMatchObject([{ baseUrl: 'https://example.com/v2' }]);
  await send(notes);
  await run({ type: 'redis-api.post-notes', baseUrl: service.url, body: { text: 'a&b' } });
  expect(service.calls).toMatchObject([{ body: 'text=a%26b', headers: { 'idempotency-key': expect.any(String) } }]);
  expect(masar.server.installation.catalog.steps.get('redis-api.post-notes').effect({}).safety).toBe('keyed');
});

test('what cannot be read is named, and the rest goes in', () => {
  const { connector, findings } = translateOpenApi(
    spec('x', { '/far': { put: { requestBody: json({ $ref: 'other.yaml#/A' }) } } }),
    'x',
  );
  expect(connector.operations).toMatchObject([{ baseUrl: 'https://eu.example.com/v1' }, { name: 'add-pet' }]);
  expect(findings).toMatchObject([{ message: expect.stringMatching(/PUT \/far was left out: other.yaml/) }]);
});

test('a connector that is in use is neither broken by a new file nor removed', async () => {
  const together = await send(using('Adopt', { type: 'zoo.add-pet', body: { name: 'a' } }), spec('Zoo'));
  expect(together.map(({ stored }) => stored?.kind)).toEqual(['connector', 'workflow']);
  const stricter = {
    post: { operationId: 'addPet', parameters: [query('shop', {}, { required: true })], requestBody: json(pet) },
  };
  expect(await send(spec('Zoo', { '/pets': stricter }))).toMatchObject([
    { findings: [{ code: 'in-use', message: expect.stringMatching(/"Adopt".*shop/) }] },
  ]);
  expect(await send(spec('Zoo', { '/pets': {}, '/pets/{name}': {}, '/cages': { get: {} } }))).toMatchObject([
    { stored: { id: 'zoo' }, findings: [{ code: 'operation-kept' }] },
  ]);
  expect((await types()).filter((type) => type.startsWith('zoo.'))).toEqual(['zoo.get-cages', 'zoo.add-pet']);
  await expect(masar.local('DELETE /connectors/:name', { name: 'zoo' })).rejects.toThrow('"Adopt"');

  await send(spec('Spare'));
  expect(await send(spec('Spare متجر'))).toMatchObject([{ findings: [{ code: 'id-taken' }] }]);
  await masar.local('DELETE /connectors/:name', { name: 'spare' });
  expect(JSON.stringify([await masar.local('GET /connectors', {}), await types()])).not.toMatch(/"spare\b/);
});

test('a published workflow follows what another process stores', async () => {
  const service = await startService();
  const { queries, catalog } = masar.server.installation;
  await send(spec('Farm'));
  const step = { name: 'Call', type: 'farm.add-pet', baseUrl: service.url, body: { name: 'a' } };
  await masar.publish({
    name: 'Farm',
    triggers: [{ name: 'In', type: 'webhook', path: 'farm', auth: 'none' }],
    steps: [step],
  });
  const call = async () => masar.follow((await masar.post(`${masar.url}/webhook/farm`, {})).body.id).is('succeeded');
  await call();

  const [row, before] = [await readConnector(queries, 'farm'), catalog.families.get('farm')];
  await writeConnector(queries, { ...row, description: row.description.replace('"/pets"', '"/animals"') });
  await eventually(() => expect(catalog.families.get('farm')).not.toBe(before));
  await call();
  expect(service.calls.map(({ url }) => url)).toEqual(['/pets', '/animals']);
  await deleteConnector(queries, 'farm');
  await eventually(() => expect(catalog.steps.has('farm.add-pet')).toBe(false));
});
