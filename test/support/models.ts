// A scripted stand-in for model providers, on loopback. It needs no test runner.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { protocols } from './model-protocols.ts';

const PICTURE = Buffer.from('picture').toString('base64');

/** A move in which the model calls tools: `use(['Find', { id: 1 }], …)`. */
export const use = (...calls) => ({ calls: calls.map(([name, input = {}]) => ({ name, input })) });

/**
 * `say(...moves)` scripts the next turns. A move is text, `use(…)`, `{ text, cutOff, tokens }`, `{ status, body }`, or a
 * function that is given the turn and returns one of these. With no move left, `improvise` answers.
 *
 * `turns` holds each chat request as `{ protocol, messages, tools, schema, body, headers, url }`, `others` the requests
 * for images, audio and embeddings, and `violations` those that break their protocol.
 */
export async function startModels() {
  const moves = [];
  const models = { url: '', turns: [], others: [], violations: [], moves, say: (...more) => moves.push(...more) };

  async function answer({ url, headers }, bytes) {
    const { pathname } = new URL(url, models.url);
    const body = headers['content-type']?.includes('json')
      ? JSON.parse(bytes)
      : Object.fromEntries(await new Response(bytes, { headers }).formData());
    const [protocol, speaks] = Object.entries(protocols).find(([, { path }]) => path.test(pathname)) ?? [];
    if (!speaks || body.generationConfig?.responseModalities?.includes('IMAGE')) {
      models.others.push({ url, body, headers });
      return { body: replyToOther(pathname, body) };
    }
    const turn = { protocol, url, headers, body, ...speaks.read(speaks.request.parse(body)) };
    const [asked, answered] = ['asks', 'answers'].map((key) => turn.messages.flatMap((message) => message[key] ?? []));
    if (asked.join() !== answered.join()) throw new Error(`the calls ${asked} have the results ${answered}`);
    const number = models.turns.push(turn);
    const next = moves.shift() ?? improvise;
    const given = await (typeof next === 'function' ? next(turn) : next);
    const move = typeof given === 'string' ? { text: given } : given;
    if (move.status) return { status: move.status, body: move.body ?? { error: { message: 'scripted failure' } } };
    const calls = move.calls?.map((call, place) => ({ id: `call_${number}_${place}`, ...call }));
    return { body: speaks.write({ tokens: 10, ...move, calls }, body) };
  }

  const server = createServer(async (request, response) => {
    const bytes = Buffer.concat(await request.toArray().catch(() => []));
    const { status = 200, body } = await answer(request, bytes).catch((error) => {
      models.violations.push(`${request.method} ${request.url}: ${error.message}`);
      return { status: 400, body: { error: { message: error.message } } };
    });
    const isAudio = Buffer.isBuffer(body);
    response.writeHead(status, { 'content-type': isAudio ? 'audio/mpeg' : 'application/json' });
    response.end(isAudio ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  models.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(models, {
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}

/** Uses each tool once, and then gives an answer of the form that was asked for. */
export function improvise({ messages, tools, schema }) {
  const final = tools.find(({ description }) => description === 'Gives the final answer.');
  const others = tools.filter((tool) => tool !== final);
  const calls = (list) => use(...list.map((tool) => [tool.name, sampleOf(tool.schema)]));
  if (others.length > 0 && !messages.some(({ role }) => role === 'tool')) return calls(others.slice(0, 50));
  if (final) return calls([final]);
  const [, written] = /must fit this JSON Schema:\n(.*)$/.exec(messages[0].text) ?? [];
  const wanted = written ? JSON.parse(written) : schema;
  return wanted ? JSON.stringify(sampleOf({ type: 'object', ...wanted })) : 'An answer.';
}

const FORMATS = {
  date: '2030-01-02',
  'date-time': '2030-01-02T03:04:05Z',
  email: 'a@example.com',
  uri: 'https://example.com/',
};

function sampleOf(schema, root = schema) {
  const { $ref, type, anyOf, oneOf, properties, items, minItems = 1, minimum = 1, maximum = minimum, format } = schema;
  if ($ref)
    return sampleOf(
      $ref
        .split('/')
        .slice(1)
        .reduce((part, key) => part[key], root),
      root,
    );
  if (schema.enum || 'const' in schema) return schema.enum?.[0] ?? schema.const;
  if (anyOf ?? oneOf) return sampleOf((anyOf ?? oneOf)[0], root);
  const kind = [type ?? (properties ? 'object' : 'string')].flat()[0].toLowerCase();
  if (kind === 'object')
    return Object.fromEntries(Object.entries(properties ?? {}).map(([name, part]) => [name, sampleOf(part, root)]));
  if (kind === 'array') return Array.from({ length: Math.max(minItems, 1) }, () => sampleOf(items ?? {}, root));
  if (kind === 'string')
    return FORMATS[format] ?? 'sample'.padEnd(schema.minLength ?? 0, 's').slice(0, schema.maxLength);
  return { boolean: true, null: null }[kind] ?? (kind === 'null' ? null : Math.min(minimum, maximum));
}

/** Texts that share words get vectors that are close. */
function vectorOf(text) {
  const vector = new Array(64).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [])
    vector[[...word].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 64, 7)]++;
  return vector;
}

export function replyToOther(path, body) {
  if (/\/images\/(generations|edits)$/.test(path))
    return {
      created: 1,
      data: [body.response_format === 'url' ? { url: 'https://example.com/a.png' } : { b64_json: PICTURE }],
    };
  if (/\/audio\/trans(criptions|lations)$/.test(path)) return { text: 'What was said.' };
  if (path.endsWith('/audio/speech')) return Buffer.from('sound');
  if (path.endsWith('/embeddings'))
    return { data: body.input.map((text, index) => ({ index, embedding: vectorOf(text) })) };
  if (path.endsWith(':batchEmbedContents'))
    return { embeddings: body.requests.map(({ content }) => ({ values: vectorOf(content.parts[0].text) })) };
  if (path.endsWith(':predict')) return { predictions: [{ bytesBase64Encoded: PICTURE, mimeType: 'image/png' }] };
  if (path.endsWith(':generateContent'))
    return {
      candidates: [
        { content: { parts: [{ text: 'Here.' }, { inlineData: { mimeType: 'image/png', data: PICTURE } }] } },
      ],
    };
  throw new Error('there is no such route');
}
