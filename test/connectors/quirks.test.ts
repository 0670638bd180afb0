// Where a service does not do the obvious, as its own documents say.
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { catalog } from '../../src/server/catalog.ts';
import { effectsOf } from '../../src/workflow/effect.ts';
import { useInstallation } from '../support/in-process.ts';
import { Answer, TOKEN, useStandIn } from '../support/stand-in.ts';

const masar = useInstallation();
const optional = z.string().optional();
const echo = { body: z.any(), reply: ({ body }) => body };
const queried = (...names) => Object.fromEntries(names.map((name) => [name, optional]));
const REPO = { owner: 'o', repository: 'r' };
const PRODUCT = 'PUT /admin/api/{version}/products/1.json';
const REPOST = 'POST /2/users/9/retweets';
const ROW = 'DELETE /api/database/rows/table/1/2/';

const service = useStandIn(masar, {
  name: 'key',
  credential: { kind: 'header', name: 'Authorization', value: `Bearer ${TOKEN}` },
  routes: {
    'GET /repos/o/r/issues': { query: queried('labels', 'per_page'), reply: ({ query }) => [query] },
    'GET /repos/o/r/contents': { reply: () => Array(1000).fill({}) },
    'POST /repos/o/r/pulls': echo,
    'GET /repos/o/r/pulls': { query: queried('head', 'base'), reply: () => [] },
    [PRODUCT]: echo,
    'GET /admin/api/{version}/orders.json': {
      query: queried('status', 'limit'),
      reply: ({ query }) => ({ orders: [query] }),
    },
    'GET /1/cards/c': { query: queried('fields'), reply: ({ query }) => query },
    'GET /api/database/fields/table/1/': { reply: () => ({ welcome: 'to the guest network' }) },
    [ROW]: { reply: () => new Answer(400, { error: 'ERROR_CANNOT_DELETE_ALREADY_DELETED_ITEM' }) },
  },
});
const social = useStandIn(masar, {
  name: 'token',
  routes: {
    'GET /2/users/me': { reply: () => ({ data: { id: '9' } }) },
    [REPOST]: {
      body: z.any(),
      reply: () => new Answer(400, { errors: [{ message: 'You have already retweeted this Tweet.' }] }),
    },
    'POST /2/tweets': { body: z.any(), reply: () => ({}) },
    'GET /youtube/v3/videos': {
      query: queried('part', 'id', 'maxResults'),
      reply: () => ({ items: [{ status: { privacyStatus: 'private', publishAt: '2031-01-01T00:00:00Z' } }] }),
    },
    'PUT /youtube/v3/videos': { ...echo, query: queried('part') },
    'GET /me': { reply: () => new Answer(400, { error: { code: 80014 } }) },
  },
});
beforeAll(() => catalog.load(['slack']));

const runAs = (credential) => (type, options) =>
  masar.runSteps([{ type, credential, retry: { delay: '1ms' }, ...options }]);
const [run, runSocial] = [runAs('key'), runAs('token')];

/** How long the first reply made the destination pause. The step gives up rather than wait. */
async function pauseOf(type, options) {
  const { journal } = await runSocial(type, { ...options, retry: 'none' });
  return journal.find((entry) => entry.type === 'result').outcome.retryAfterMs;
}

test('GitHub and Trello take a list with commas', async () => {
  const issues = await run('github.list-issues', { ...REPO, filters: { labels: ['a', 'b'] } });
  const card = await run('trello.get-card', { card: 'c', filters: { fields: ['name', 'due'] } });
  expect([issues.items, card.items]).toMatchObject([[{ labels: 'a,b' }], [{ fields: 'name,due' }]]);
});

test('GitHub: a pull request that is not among the open ones may have been made', async () => {
  service.loseNextReply('POST /repos/o/r/pulls');
  const { status } = await run('github.create-pull', {
    ...REPO,
    title: 't',
    head: 'a',
    base: 'b',
    settleWithin: '1ms',
  });
  expect([status, service.callsTo('POST /repos/o/r/pulls').length]).toEqual(['in-doubt', 1]);
});

test('GitHub: a folder that may have been cut short fails', async () => {
  expect((await run('github.list-files', REPO)).error.code).toBe('too-large');
});

test.each([
  [{ src: 'https://example.com/a.png' }, 'in-doubt', 1],
  [{ id: 5, alt: 'A' }, 'succeeded', 2],
])('Shopify: an update with the image %j whose reply is lost ends %s', async (image, status, sends) => {
  service.loseNextReply(PRODUCT);
  const execution = await run('shopify.update', { resource: 'product', record: '1', values: { images: [image] } });
  expect([execution.status, service.calls.length]).toEqual([status, sends]);
});

test('Shopify: a list of orders has the closed ones too', async () => {
  expect((await run('shopify.list', { resource: 'order' })).items).toMatchObject([{ status: 'any' }]);
});

test('Baserow: a row that another deletion has just taken is deleted', async () => {
  expect((await run('baserow.delete', { table: '1', row: '2' })).status).toBe('succeeded');
});

test('a success of another form than the service documents is named as that', async () => {
  const row = await run('baserow.update', { table: '1', row: '2', values: { 58: 'a' } });
  const post = await runSocial('x.post', { text: 'a' });
  expect([row.error, post.error]).toMatchObject(
    ['Baserow', 'X'].map((title) => ({
      code: 'bad-reply',
      message: expect.stringContaining(`${title} answered with success`),
    })),
  );
});

test('X: "already reposted" is success only after a lost reply', async () => {
  expect((await runSocial('x.repost', { post: '1' })).status).toBe('failed');
  social.loseNextReply(REPOST);
  expect((await runSocial('x.repost', { post: '1' })).items).toEqual([{ retweeted: true }]);
});

test('YouTube: a video that is made public loses its time to be published', async () => {
  const { items } = await runSocial('youtube.update-video', { video: 'v', privacy: 'public' });
  expect(items[0].status).toEqual({ privacyStatus: 'public' });
});

test('SendGrid: a mail needs a `to`, whoever gets a copy', async () => {
  const { error } = await runSocial('sendgrid.send', {
    from: 'a@example.com',
    cc: 'b@example.com',
    subject: 's',
    text: 't',
  });
  expect([error.field, social.calls]).toEqual(['to', []]);
});

test('Facebook: the limit of a business use case is a pause, though it comes as 400', async () => {
  expect(await pauseOf('facebook.get', { node: 'me' })).toBe(60_000);
});

test.each(['user', 'app'])("X: the %s's daily cap is waited out, and not the quarter of an hour", async (whose) => {
  const inHours = (hours) => String(Math.round(Date.now() / 1000 + hours * 3600));
  const cap = `x-${whose}-limit-24hour`;
  const headers = { 'x-rate-limit-reset': inHours(0.25), [`${cap}-remaining`]: '0', [`${cap}-reset`]: inHours(20) };
  social.refuseNext('POST /2/tweets', new Answer(429, {}, headers));
  expect((await pauseOf('x.post', { text: 'a' })) / 3_600_000).toBeCloseTo(20, 0);
});

test.each([
  [{ channel: 'https://x.slack.com/archives/C0123456' }, 'looked-up'],
  [{ channel: '#ops' }, 'held'],
  [{ channel: '{{ $json.channel }}' }, 'held'],
  [{ channel: 'C0123456', onlyFor: 'U1' }, 'held'],
])('Slack: a message to %j whose reply is lost is said to be %s', (options, ifReplyLost) => {
  expect(effectsOf([{ name: 'Tell', type: 'slack.send', ...options }], catalog)).toMatchObject([{ ifReplyLost }]);
});
