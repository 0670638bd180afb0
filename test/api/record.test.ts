import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { listAll, urlOf } from '../../src/api/v1/client.ts';
import { saveWorkflow } from '../../src/operations/workflows/versions.ts';
import { useApi } from '../support/api.ts';
import { eventually } from '../support/masar.ts';
import { startService } from '../support/service.ts';

const masar = useApi();
const as = {};
beforeAll(async () => {
  for (const role of ['operator', 'viewer', 'responder']) as[role] = await masar.person(`${role}@example.com`, role);
});

const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });

/** Publishes the steps behind a webhook, and gives the function that runs them to their end. */
async function workflow(id, steps, rest = {}) {
  const triggers = [{ name: 'Event', type: 'webhook', path: id, auth: 'none' }];
  await saveWorkflow(
    masar.server.installation,
    { name: id, triggers, steps, ...rest },
    { by: 'tester', publish: true },
  );
  return async (body, headers = { 'content-type': 'application/json' }) => {
    await masar.send('POST', `/webhook/${id}`, { body, headers });
    return eventually(async () => {
      const [newest] = (await masar.local('GET /executions', { workflowId: id, limit: 1 })).data;
      expect(newest.endedAt).toBeDefined();
      return newest.id;
    });
  };
}

/** `answer.status` is what the other system says next. */
async function billing(id) {
  const answer = { status: 400 };
  const service = await startService(({ body }, response) => {
    response.statusCode = answer.status;
    return { message: `cannot bill ${body}` };
  });
  const step = { name: 'Bill', type: 'http', method: 'POST', url: `${service.url}/{{ $json.body.who }}` };
  return { answer, service, run: await workflow(id, [{ ...step, json: { who: '{{ $json.body.who }}' } }]) };
}

async function listen(api) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const reply = await fetch(`${masar.url}/api/v1/events`, { headers: bearer(api), signal: stop.signal });
  const heard = { text: '', ended: false };
  const write = (chunk) => {
    heard.text += chunk;
  };
  const close = () => {
    heard.ended = true;
  };
  reply.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write, close }))
    .catch(() => {});
  heard.of = (name) => [...heard.text.matchAll(`event: ${name}\ndata: (.*)\n`)].map(([, data]) => JSON.parse(data));
  return heard;
}

test('a viewer sees what happened and none of the data; an operator sees it, and the log says so', async () => {
  const { answer, run } = await billing('private');
  const [viewerHears, responderHears] = [await listen(as.viewer), await listen(as.responder)];
  const ids = [await run({ who: 'Canary' })];
  answer.status = 500;
  ids.push(await run({ who: 'Canary' }, { 'content-type': 'application/json', 'x-api-key': 'sender-secret' }));
  const seenBy = async (api) => [
    await api('GET /executions', {}),
    ...(await Promise.all(
      ids.flatMap((id) => [api('GET /executions/:id', { id }), api('GET /executions/:id/timeline', { id })]),
    )),
  ];

  const outlines = await seenBy(as.viewer);
  expect(JSON.stringify(outlines)).not.toContain('Canary');
  expect(outlines[3]).toMatchObject({
    status: 'in-doubt',
    error: { step: 'Bill', inDoubt: true },
    doubts: [{ step: 'Bill', item: 0 }],
    steps: [
      { step: 'Event', items: [1] },
      { step: 'Bill', runs: 0, unfinished: true },
    ],
    graph: { edges: [{ from: 'Event', to: 'Bill' }] },
  });
  expect(outlines[4].data).toContainEqual(
    expect.objectContaining({ type: 'result', step: 'Bill', outcome: 'unknown' }),
  );
  await expect(as.viewer('GET /executions', { search: 'Canary' })).rejects.toMatchObject({ code: 'forbidden' });
  await eventually(() => expect(viewerHears.text).toContain('in-doubt'));
  expect([viewerHears.text.includes('Canary'), responderHears.of('executions')]).toEqual([false, []]);

  for (const seen of (await seenBy(as.operator)).slice(2)) expect(JSON.stringify(seen)).toContain('Canary');
  expect((await as.operator('GET /executions', { search: 'Canary' })).data).toHaveLength(2);
  for (const _ of [1, 2]) {
    const { data } = await as.operator('GET /executions/:id/items', { id: ids[1], step: 'Bill', input: 0 });
    expect(data[0].json).toMatchObject({ body: { who: 'Canary' }, headers: { 'x-api-key': '[hidden]' } });
  }
  const { data } = await masar.local('GET /audit', { subject: ids[1], actor: as.operator.email });
  expect(data.map(({ action }) => action)).toEqual(['execution.view-data', 'execution.view']);
});

test('bulk replay goes on past a refusal, and settling sends nothing again', async () => {
  const { answer, service, run } = await billing('mended');
  const failed = [await run({ who: 'a' }), await run({ who: 'b' })];
  answer.status = 500;
  const doubtful = await run({ who: 'c' });
  answer.status = 200;

  const { results } = await as.operator('POST /executions/replay', { ids: [failed[0], 'absent', failed[1]] });
  expect(results.map(({ result, error }) => result ?? error.code)).toEqual(['queued', 'not-found', 'queued']);
  await as.operator('POST /executions/:id/settle', {
    id: doubtful,
    verdict: 'happened',
    reply: { invoice: 'Private' },
  });
  await eventually(async () =>
    expect((await as.viewer('GET /executions', { workflowId: 'mended', status: 'succeeded' })).data).toHaveLength(3),
  );
  expect(service.calls.map(({ url }) => url).sort()).toEqual(['/a', '/a', '/b', '/b', '/c']);
  await expect(as.operator('POST /executions/:id/cancel', { id: doubtful })).rejects.toMatchObject({ code: 'refused' });

  const log = (await masar.local('GET /audit', { action: 'execution', limit: 5 })).data;
  expect(log.map(({ action, subject, outcome, details }) => [action, subject, outcome, details])).toEqual([
    ['execution.cancel', doubtful, 'refused', undefined],
    ['execution.settle', doubtful, 'done', { verdict: 'happened' }],
    ['execution.replay', failed[1], 'done', undefined],
    ['execution.replay', 'absent', 'not-found', undefined],
    ['execution.replay', failed[0], 'done', undefined],
  ]);
  const count = async (span) => (await listAll(as.viewer, 'GET /executions', { workflowId: 'mended', ...span })).length;
  expect([
    await count({ from: '2020-01-01' }),
    await count({ to: '2020-01-01' }),
    await count({ from: '2999-01-01' }),
  ]).toEqual([3, 0, 0]);
});

test("a step's items come a page at a time, from any place, with the masks of today", async () => {
  const steps = [{ name: 'Rows', type: 'split-out', field: 'body.rows' }];
  const run = await workflow('rows', steps);
  const id = await run({ rows: Array.from({ length: 2500 }, (_, n) => ({ n, card: `card-${n}`.padEnd(60, '.') })) });
  const all = await listAll(as.operator, 'GET /executions/:id/items', { id, step: 'Rows' });
  expect(all.map(({ json }) => json.n)).toEqual([...Array(2500).keys()]);

  await workflow('rows', steps, { settings: { mask: ['card'] } });
  expect(await as.operator('GET /executions/:id/items', { id, step: 'Rows', offset: 2499 })).toEqual({
    run: 0,
    total: 2500,
    data: [{ index: 2499, json: { n: 2499, card: '[hidden]' } }],
    nextCursor: null,
  });
});

test('a file is a download that cannot run as a page, and comes only through its own execution', async () => {
  const run = await workflow('upload', []);
  const page = '<script>alert(1)</script>';
  const form = `--b\r\nContent-Disposition: form-data; name="doc"; filename="فاتورة.html"\r\nContent-Type: text/html\r\n\r\n${page}\r\n--b--\r\n`;
  const id = await run(form, { 'content-type': 'multipart/form-data; boundary=b' });
  const { blob } = (await as.operator('GET /executions/:id/items', { id, step: 'Event' })).data[0].files.doc;
  const download = (id) =>
    masar.send('GET', urlOf('GET /executions/:id/files/:blob', { id, blob, inline: true }), {
      headers: bearer(as.operator),
    });

  const { body, headers } = await download(id);
  expect([body, Object.fromEntries(headers)]).toMatchObject([
    page,
    {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent('فاتورة.html')}`,
      'content-security-policy': expect.stringMatching(/^sandbox;/),
    },
  ]);
  expect((await download(await run({}))).status).toBe(404);
});

test('the stream tells of many executions in few events, of changes, and ends with its token', async () => {
  const run = await workflow('busy', []);
  const listener = await masar.person('listener@example.com', 'viewer');
  const heard = await listen(listener);
  await Promise.all(Array.from({ length: 40 }, () => run({})));
  await masar.local('PUT /variables/:name', { name: 'x', value: '1' });
  await eventually(() => {
    expect(
      new Set(heard.of('executions').flatMap(({ changed }) => changed.map(({ id }) => id))).size,
    ).toBeGreaterThanOrEqual(40);
    expect(heard.of('change').flatMap(({ topics }) => topics)).toContain('variable');
  });
  expect(heard.of('executions').length).toBeLessThan(40);

  await listener('DELETE /tokens/:id', { id: (await listener('GET /tokens', {})).data[0].id });
  await eventually(() => expect(heard.ended).toBe(true));
});

test("a table's rows are added all or none, changed, filtered and paged", async () => {
  const api = await masar.person('tables@example.com', 'builder');
  const table = 'طلبات/2030';
  await api('POST /tables', { name: table, columns: [{ name: 'total', type: 'number' }] });
  await expect(api('POST /tables/:table/rows', { table, rows: [{ total: 1 }, { total: 'many' }] })).rejects.toThrow(
    /total/,
  );
  await api('POST /tables/:table/rows', { table, rows: [{ total: 1 }, { total: 2 }, { total: 3 }, { total: 4 }] });
  await api('PATCH /tables/:table/rows/:id', { table, id: 1, values: { total: 10 } });
  await api('DELETE /tables/:table/rows/:id', { table, id: 3 });
  const query = { table, where: [{ column: 'total', is: '>', value: 2 }], limit: 1 };
  const first = await api('GET /tables/:table/rows', query);
  const second = await api('GET /tables/:table/rows', { ...query, cursor: first.nextCursor });
  expect([first.data, second]).toMatchObject([[{ id: 1, total: 10 }], { data: [{ id: 4 }], nextCursor: null }]);
});
