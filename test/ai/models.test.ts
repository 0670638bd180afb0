import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { abridge, restore } from '../../src/engine/abridge.ts';
import { pruneMemory } from '../../src/operations/executions/retention.ts';
import { chunksOf } from '../../src/steps/ai/chunks.ts';
import { jsonIn } from '../../src/steps/ai/schema.ts';
import { writeValue } from '../../src/store/state/values.ts';
import { useInstallation } from '../support/in-process.ts';
import { startService } from '../support/service.ts';
import { Answer, useStandIn } from '../support/stand-in.ts';
import { model, said, useModels, withFile } from './support.ts';

const masar = useInstallation();
const models = useModels(() => masar.installation);

const ask = (more) => ({ type: 'ai.prompt', model: model(), prompt: 'Ask', ...more });
const PERSON = {
  type: 'object',
  properties: { age: { type: 'integer' }, town: { type: 'string' } },
  required: ['age'],
};
const QUICKLY = { retry: { attempts: 2, delay: '1ms' } };

test('the settings of a model are sent in the terms of its provider', async () => {
  const settings = { maxTokens: 50, temperature: '{{ "0.5" }}', extra: { seed: 1 } };
  for (const provider of ['openai', 'groq', 'azure']) await masar.runSteps([ask({ model: model(provider, settings) })]);
  expect(models.turns.map(({ url, body }) => [url, body.max_tokens, body.max_completion_tokens])).toEqual([
    ['/v1/chat/completions', undefined, 50],
    ['/openai/v1/chat/completions', 50, undefined],
    ['/openai/v1/chat/completions', undefined, 50],
  ]);
  expect(models.turns[0].body).toMatchObject({ model: 'small', temperature: 0.5, seed: 1 });
});

test('an answer that does not fit the schema is sent back, and then fails', async () => {
  models.say('{"age":"old"}', 'Here:\n```json\n{"age":40,"town":null,"other":1}\n```');
  expect((await masar.runSteps([ask({ schema: PERSON })])).items).toEqual([{ output: { age: 40 } }]);
  expect(models.turns[0].schema).toEqual(PERSON);
  expect(said(models.turns[1]).at(-1)).toMatch(/^user: That does not fit the schema: age/);

  models.say('No.', 'Still no.');
  expect((await masar.runSteps([ask({ schema: PERSON })])).error).toMatchObject({ code: 'bad-answer' });
});

test.each([
  ['<think>{no}</think> [1]', [1]],
  ['Sure! {"a":"```"} Bye', { a: '```' }],
  ['See [1]:\n```JSON\n{"a":1}\n```', { a: 1 }],
  ['{"a":', undefined],
])('finds the JSON in %j', (text, json) => expect(jsonIn(text)).toEqual(json));

test.each(['openai', 'anthropic', 'gemini'])('%s is shown files, which stay out of the journal', async (provider) => {
  const content = 'pixels '.repeat(20_001);
  const site = await startService(
    (_, response) => void response.setHeader('content-type', 'application/pdf').end('pages'),
  );
  const step = ask({
    model: model(provider),
    files: 'data',
    urls: `${site.url}/paper, data:image/gif;base64,${btoa('gif')}`,
  });
  const { journal } = await masar.runSteps([withFile('image/png', content), step]);
  expect(models.turns[0].messages[0].files).toEqual([
    { mimeType: 'image/png', content },
    { mimeType: 'application/pdf', content: 'pages' },
    { mimeType: 'image/gif', content: 'gif' },
  ]);
  expect(JSON.stringify(journal).length).toBeLessThan(6000);
});

test('failures are retried by the engine alone, and then a fallback takes over', async () => {
  models.say({ status: 500 }, { status: 200, body: { error: { code: 502, message: 'upstream' } } }, 'From the other');
  const { items } = await masar.runSteps([ask({ ...QUICKLY, fallback: model('anthropic') })]);
  expect(items).toEqual([{ output: 'From the other' }]);
  expect(models.turns.map(({ protocol }) => protocol)).toEqual(['openai', 'openai', 'anthropic']);
});

test.each([
  [{ status: 429, body: { error: { code: 'insufficient_quota', message: 'Pay first' } } }, /429.*Pay first/],
  [{ status: 200, body: { unheard: 'of' } }, /^openai: /],
  [{ text: 'Half an', cutOff: true }, /cut off by the limit on tokens/],
])('the reply %j fails the step at once', async (move, message) => {
  models.say(move);
  expect((await masar.runSteps([ask(QUICKLY)])).error.message).toMatch(message);
  expect(models.turns).toHaveLength(1);
});

test('nothing is sent with an empty prompt or session, or to a host that the credential is not for', async () => {
  const other = await startService();
  const errorOf = async (more) => (await masar.runSteps([ask(more)], { none: '' })).error.message;
  expect(await errorOf({ prompt: '{{ $json.absent }}' })).toBe('the prompt is empty');
  expect(await errorOf({ memory: { session: '{{ $json.none }}' } })).toBe('the session is empty');
  expect(await errorOf({ model: model('openai', { url: other.url }) })).toMatch(/may not go to/);
  expect([models.turns, other.calls]).toEqual([[], []]);
});

test('memory gives each session its latest exchanges', async () => {
  const step = ask({ prompt: '{{ $json.text }}', memory: { session: '{{ $json.who }}', exchanges: 2 } });
  for (const [who, text] of ['a1', 'a2', 'b3', 'a4', 'a5']) {
    models.say(`re ${text}`);
    await masar.runSteps([step], { who, text });
  }
  expect(said(models.turns[2])).toEqual(['user: 3']);
  expect(said(models.turns[4])).toEqual(['user: 2', 'assistant: re 2', 'user: 4', 'assistant: re 4', 'user: 5']);
});

test("a silent session is forgotten with the workflow's retention", async () => {
  const { queries, ports } = masar.installation;
  const chat = async (who) => {
    models.say('yes');
    const step = ask({ prompt: 'hello', memory: { session: who } });
    await masar.runSteps([step], {}, { id: 'forgetful', settings: { retention: '2d' } });
    return said(models.turns.at(-1)).length;
  };
  expect([await chat('a'), await chat('a'), await chat('b')]).toEqual([1, 3, 1]);
  const later = Date.now() + 3 * 86_400_000;
  const clock = vi.spyOn(ports.clock, 'now').mockReturnValue(later);
  expect([await chat('a'), await chat('a')]).toEqual([1, 3]);
  clock.mockRestore();
  const keptAt = async (time) => {
    for await (const _piece of pruneMemory(masar.installation, time));
    const rows = await queries.selectFrom('state').select('name').where('workflow_id', '=', 'forgetful').execute();
    return rows.map(({ name }) => name).sort();
  };
  await writeValue(queries, { workflow_id: 'forgetful', scope: 'memory', name: 'undated' }, []);
  expect([await keptAt(later), await keptAt(later + 31 * 86_400_000)]).toEqual([['a', 'undated'], []]);
});

test('classify routes each item, and extract gives fields', async () => {
  models.say('{"categories":["refund","sales"]}', '{"categories":[]}');
  const classify = {
    type: 'ai.classify',
    model: model(),
    text: '{{ $json }}',
    categories: ['sales', 'refund'],
    several: true,
  };
  const sorted = await masar.runSteps([{ type: 'split-out', field: 'list' }, classify], {
    list: [{ n: 1 }, { n: 2 }],
  });
  expect(sorted.outputsOf('ai.classify')).toEqual([[{ n: 1 }], [{ n: 1 }], [{ n: 2 }]]);

  models.say('{"due":"tomorrow"}', '{"due":"2030-01-02"}');
  const extract = {
    type: 'ai.extract',
    model: model(),
    text: 'x',
    fields: [{ name: 'due', type: 'date' }],
    into: 'bill',
  };
  expect((await masar.runSteps([extract])).items).toEqual([{ bill: { due: '2030-01-02' } }]);
});

test.each([
  ['combine', ['S one two', 'S three', 'S a\n\nb']],
  ['refine', ['S one two', 'R a three']],
  ['whole', ['S one two three']],
])('summarize by %s', async (method, asked) => {
  models.say(...['a', 'b', 'c'].slice(0, asked.length));
  const prompts = { prompt: 'S {text}', refinePrompt: 'R {summary} {text}' };
  const { items } = await masar.runSteps([
    { type: 'ai.summarize', model: model(), text: 'one two three', chunkSize: 8, method, ...prompts },
  ]);
  expect(models.turns.map(({ messages }) => messages[0].text)).toEqual(asked);
  expect(items).toEqual([{ output: 'abc'[asked.length - 1] }]);
});

test('audio is heard and spoken, and images are drawn and changed', async () => {
  const heard = await masar.runSteps([
    withFile('audio/ogg', 'voice'),
    { type: 'ai.transcribe', model: model(), language: 'ar' },
  ]);
  expect(heard.items).toEqual([{ output: 'What was said.' }]);
  expect(models.others[0].body).toMatchObject({ model: 'small', language: 'ar', file: { name: 'audio.oga', size: 5 } });

  const draw = (asked, files) => [withFile('image/png', 'old'), { type: 'ai.image', model: asked, prompt: 'p', files }];
  const cases = [
    [[{ type: 'ai.speak', model: model(), text: 'Hello' }], 'sound'],
    ...[
      draw(model()),
      draw(model(), 'data'),
      draw(model('gemini'), 'data'),
      draw(model('gemini', { name: 'imagen-4' })),
    ].map((steps) => [steps, 'picture']),
  ];
  for (const [steps, content] of cases) {
    const { files } = (await masar.runSteps(steps)).steps.at(-1).outputs[0][0];
    expect(`${await masar.installation.blobs.read(files.data)}`).toBe(content);
  }
  expect(models.others[3].body['image[]'].size).toBe(3);
  expect(models.others[4].body.contents[0].parts[1].inlineData.data).toBe(btoa('old'));
});

const texts = ({ items }) => items.map(({ text }) => text);
const keep = (store, text, more) => ({ type: 'ai.index', embeddings: model(), store, text, ...more });
const look = (store, text, more) => ({ type: 'ai.search', embeddings: model(), store, text, top: 2, ...more });

test('a reply that is not in the protocol is named as that', async () => {
  const { url } = await startService(() => ({ data: 7 }));
  const embeddings = { provider: 'compatible', name: 'any', url };
  expect((await masar.runSteps([keep({ name: 'odd' }, 'a', { embeddings })])).error.code).toBe('bad-reply');
});

test('the built-in store keeps a passage once, filters, and is emptied', async () => {
  const store = { name: 'notes' };
  const many = Array.from({ length: 600 }, (_, number) => `note ${number}`).join('\n');
  await masar.runSteps([keep(store, many, { chunkSize: 9 })]);
  for (const _ of 'ab')
    await masar.runSteps([keep(store, 'green apples', { metadata: { kind: 'fruit' }, embeddings: model('gemini') })]);
  const [first, second] = texts(await masar.runSteps([look(store, 'apples, green')]));
  expect([first, second]).toEqual(['green apples', expect.stringMatching(/^note/)]);
  expect(texts(await masar.runSteps([look(store, 'note', { where: { kind: 'fruit' } })]))).toEqual(['green apples']);
  await masar.runSteps([keep(store, 'fresh', { clear: true })]);
  expect(texts(await masar.runSteps([look(store, 'note')]))).toEqual(['fresh']);
});

// The routes and bodies are those of each service's API reference.
const vector = z.array(z.number()).length(64);
const kept = {};
const vectorStores = useStandIn(masar, {
  name: 'stores',
  routes: {
    'GET /indexes/docs': { reply: () => ({ host: new URL(vectorStores.url).host }) },
    'POST /vectors/delete': {
      body: z.strictObject({ deleteAll: z.literal(true), namespace: z.string() }),
      reply: () => new Answer(404, {}),
    },
    'POST /vectors/upsert': {
      body: z.strictObject({
        namespace: z.string(),
        vectors: z.array(z.strictObject({ id: z.string(), values: vector, metadata: z.any() })),
      }),
      reply: ({ body }) =>
        Object.assign(kept, { matches: body.vectors.map(({ metadata }) => ({ metadata, score: 1 })) }),
    },
    'POST /query': {
      body: z.strictObject({
        vector,
        topK: z.int(),
        namespace: z.string(),
        includeMetadata: z.literal(true),
        filter: z.object({ a: z.int() }),
      }),
      reply: () => kept,
    },
    'GET /collections/docs/exists': { reply: () => ({ result: { exists: false } }) },
    'PUT /collections/docs': {
      body: z.object({ vectors: z.object({ size: z.literal(64), distance: z.literal('Cosine') }) }),
      reply: () => ({}),
    },
    'PUT /collections/docs/points': {
      query: { wait: z.literal('true') },
      body: z.strictObject({ points: z.array(z.strictObject({ id: z.guid(), vector, payload: z.any() })) }),
      reply: ({ body }) => Object.assign(kept, { points: body.points.map(({ payload }) => ({ payload, score: 1 })) }),
    },
    'POST /collections/docs/points/query': {
      body: z.strictObject({
        ...{ query: vector, limit: z.int(), with_payload: z.literal(true) },
        filter: z.object({
          must: z.tuple([z.object({ key: z.literal('metadata.a'), match: z.object({ value: z.int() }) })]),
        }),
      }),
      reply: () => ({ result: kept }),
    },
    'POST /rest/v1/docs': {
      body: z.array(z.strictObject({ content: z.string(), metadata: z.any(), embedding: vector })),
      reply({ body }) {
        kept.rows = body.map((row) => ({ ...row, similarity: 1 }));
        return new Answer(201, '');
      },
    },
    'POST /rest/v1/rpc/match_documents': {
      body: z.strictObject({ query_embedding: vector, match_count: z.int(), filter: z.object({ a: z.int() }) }),
      reply: () => kept.rows,
    },
  },
});

test.each(['pinecone', 'qdrant', 'supabase'])('%s is filled and searched', async (kind) => {
  const store = { kind, name: 'docs', credential: 'stores', namespace: 'n' };
  const steps = [
    keep(store, 'one', { metadata: { a: 1 }, clear: kind === 'pinecone' }),
    look(store, 'one', { where: { a: 1 } }),
  ];
  expect((await masar.runSteps(steps)).items).toEqual([{ text: 'one', metadata: { a: 1 }, score: 1 }]);
});

test('chunks keep to their size and lose nothing', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'ب', '😀', ' ', '\n', '\n\n'), maxLength: 200, size: 'max' });
  const holds = (whole, chunkSize) => {
    const chunks = chunksOf(whole, { chunkSize, chunkOverlap: 0, separators: ['\n\n', '\n', ' ', ''] });
    expect(chunks.join('').replace(/\s/g, '')).toBe(whole.replace(/\s/g, ''));
    expect(chunks.filter((chunk) => chunk.length > chunkSize || !chunk.isWellFormed())).toEqual([]);
  };
  fc.assert(fc.property(text, fc.integer({ min: 2, max: 30 }), holds), { seed: 1 });
});

test('an abridged request is restored exactly', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', '😀', '😁', 'b'.repeat(200)) });
  const holds = (head, before, now, tail) => {
    const [request, earlier] = [now, before].map((middle) => ({ body: head + middle + tail }));
    const stored = Buffer.from(JSON.stringify(abridge(request, { action: 'a', request: earlier })));
    expect(restore(JSON.parse(stored), earlier)).toEqual(request);
  };
  fc.assert(fc.property(text, text, text, text, holds), { seed: 1 });
});
