// Awkward but ordinary text goes through each place where it could be read as something else.

import { load } from 'cheerio';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { addCredential } from '../src/operations/credentials/credentials.ts';
import { createRegistry } from '../src/server/metrics.ts';
import { useFlows } from './support/flows.ts';
import { eventually } from './support/masar.ts';
import { startService } from './support/service.ts';

const masar = useFlows();
const AWKWARD = `=O'Hara & "Sons" <b>1</b> +2 @all ../a/b?c=d#e 100% \\ {{ 7 * 7 }} *_x_* مسار`;
const LINES = `${AWKWARD}\r\nBcc: all@example.com`;
const V = '{{ $json.v }}';

/** What another system gets from the step, or why it gets nothing. */
async function sent(step, v = LINES, settings = {}) {
  const service = await startService(() => ({ ok: true, result: {}, data: {}, value: [], issues: [], isLast: true }));
  const credential = `login-${service.url}`;
  const [family] = step.type.split('.');
  const kind =
    { telegram: 'path', discord: 'header', trello: 'header', gmail: 'oauth2', x: 'oauth2' }[family] ?? 'bearer';
  const written = {
    ...({
      header: { name: 'Authorization', value: 'Bot a' },
      oauth2: { tokenUrl: service.url, clientId: 'a', accessToken: 'secret-token' },
    }[kind] ?? { token: 'secret-token' }),
    baseUrl: service.url,
  };
  await addCredential(masar.server.installation, { name: credential, kind, owner: 'test', written });
  const run = await masar.start([{ name: 'Send', credential, ...step }], [{ v }], settings);
  const { error } = await run.until(({ status }) => expect(status).toMatch(/succeeded|failed/));
  const call = service.calls.at(-1);
  if (!call) return { refusal: error.message };
  const { pathname, searchParams } = new URL(call.url, service.url);
  const json = call.headers['content-type']?.includes('json') && JSON.parse(call.body);
  return {
    ...call,
    json,
    path: pathname.split('/').slice(1).map(decodeURIComponent),
    query: Object.fromEntries(searchParams),
  };
}

const http = (options) => ({ type: 'http', method: 'POST', url: '/', ...options });
const slack = (content) => ({ type: 'slack.send', channel: 'C1', ...content });
const section = (text) => ({ type: 'section', text: { type: 'mrkdwn', text } });
const [LOUD, QUIET] = ['<!channel> @here <http://a|b>', '&lt;!channel&gt; @\u200bhere &lt;http://a|b&gt;'];
const github = (body) => ({ type: 'github.comment', owner: 'a', repository: 'b', number: 1, body });
const telegram = (format, text) => ({ type: 'telegram.send', chat: 1, format, text });

// biome-ignore format: a table
test.each([
  ['a URL', http({ url: `/a/${V}/b?q=${V}&z=1` }), LINES, { path: ['a', LINES, 'b'], query: { q: LINES, z: '1' } }],
  ['a URL, already encoded', http({ url: '/{{ encodeURIComponent($json.v) }}?q={{ $json.v.urlEncode() }}' }), LINES, { path: [LINES], query: { q: LINES } }],
  ['a URL, raw', http({ url: '/{{ raw($json.v) }}' }), 'a/b?c=d', { path: ['a', 'b'], query: { c: 'd' } }],
  ['a URL, as whole pairs', http({ url: `/a?${V}` }), 'b=1&c=2', { query: { b: '1', c: '2' } }],
  ['a path, as dots', http({ method: 'DELETE', url: `/users/${V}` }), '..', { refusal: `".." cannot be a part of a path in ${V}` }],
  ['a path, as nothing', http({ method: 'DELETE', url: `/users/${V}` }), null, { refusal: `"" cannot be a part of a path in ${V}` }],
  ['a query as text', http({ query: `q=${V}&z=1` }), LINES, { query: { q: LINES, z: '1' } }],
  ['a header', http({ headers: { 'x-name': V } }), 'a\r\nx-admin: 1', { refusal: expect.stringContaining('line break') }],
  ['JSON text', http({ jsonText: `{"a": "Dear ${V}", "b": {{ JSON.stringify($json.v) }}}` }), LINES, { json: { a: `Dear ${LINES}`, b: LINES } }],
  ['JSON text, outside quotes', http({ jsonText: `{"a": ${V}}` }), '1, "admin": true', { refusal: expect.stringContaining('not valid JSON') }],
  ['XML', http({ contentType: 'text/xml', body: `<a b="${V}"><![CDATA[${V}]]></a>` }), '"]]>&', { body: '<a b="&quot;]]&gt;&amp;"><![CDATA["]]]]><![CDATA[>&]]></a>' }],
  ['a mail', { type: 'sendgrid.send', from: 'a@example.com', to: 'b@example.com', subject: 'Hi', html: `<p>${V}</p>` }, '<a&b>', { json: { content: [{ value: '<p>&lt;a&amp;b&gt;</p>' }] } }],
  ['a mail that is one expression', { type: 'sendgrid.send', from: 'a@example.com', to: 'b@example.com', subject: 'Hi', html: `${V}\n` }, '<b>1</b>', { json: { content: [{ value: '<b>1</b>\n' }] } }],
  ['Slack', { type: 'slack.send', channel: 'C1', markup: true, mentions: true, text: `<@U1> *New:* ${V}` }, '<!channel> <http://a|b>', { json: { text: '<@U1> *New:* &lt;!channel&gt; &lt;http://a|b&gt;' } }],
  ['Slack blocks', slack({ blocks: [section(`<@U1> ${V}`), section(V), section('{{ raw($json.v) }}'), { type: 'button', value: V }] }), LOUD, { json: { blocks: [section(`<@U1> ${QUIET}`), section(QUIET), section(LOUD), { value: LOUD }] } }],
  ['Slack blocks as JSON text', slack({ blocks: JSON.stringify([section(`"${V}"`), { type: 'button', value: V }, section(0)]).replace(':0', ':{{ JSON.stringify($json.v) }}') }), LOUD, { json: { blocks: [section(`"${QUIET}"`), { value: LOUD }, section(QUIET)] } }],
  ['Slack attachments', slack({ attachments: [{ text: V, fields: [{ value: V }], title_link: V }] }), LOUD, { json: { attachments: [{ text: QUIET, fields: [{ value: QUIET }], title_link: LOUD }] } }],
  ['GitHub', github(V), '@a/team fixes #1 ![x](https://a.test/b_c) a@b.test\n# A', { json: { body: '@\u200ba/team fixes #\u200b1 !\\[x\\](https://a.test/b_c) a@b.test\n\\# A' } }],
  ['GitHub, in code and a link', github(`@ops [a](https://a.test/${V}) \`${V}\`\n\`\`\`\n${V}\n\`\`\``), '```) *', { json: { body: '@ops [a](https://a.test/%60%60%60%29%20%2a) `ˋˋˋ) *`\n```\n\u200b```) *\n```' } }],
  ['X', { type: 'x.post', text: `@us: ${V}` }, '@them', { json: { text: '@us: @\u200bthem' } }],
  ["Gmail's search", { type: 'gmail.search', search: `subject:${V}` }, 'a" OR from:b', { query: { q: '(subject:"a  OR from:b")' } }],
  ['Trello', { type: 'trello.comment', card: 'c', text: `**New:** ${V}` }, '@board [a](b)', { json: { text: '**New:** @\u200bboard \\[a\\](b)' } }],
  ['Jira', { type: 'jira.comment', issue: 'A-1', text: `*New:* ${V} {code}${V}{code}` }, '[~ali] {code} A-2', { json: { body: '*New:* \\[\\~ali\\] \\{code\\} A-2 {code}[~ali] {\u200bcode} A-2{code}' } }],
  ['Jira, with a path and an address', { type: 'jira.comment', issue: 'A-1', text: V }, 'C:\\[a|https://a.test]', { json: { body: 'C:\\\u200b\\[a\\|https://a.test \\]' } }],
  ['a Discord embed', { type: 'discord.send', channel: '1', embeds: [{ description: V, url: V }] }, '[a](b)', { json: { embeds: [{ description: '\\[a\\](b)', url: '[a](b)' }] } }],
  ['Discord', { type: 'discord.send', channel: '1', markup: true, mentions: true, text: `**New:** ${V}` }, '@everyone [a](b)', { json: { content: '**New:** @\u200beveryone \\[a\\](b)' } }],
  ['Telegram HTML', telegram('HTML', `<b>${V}</b>`), 'a<b & c', { json: { text: '<b>a&lt;b &amp; c</b>' } }],
  ['Telegram Markdown', telegram('Markdown', `${V} _${V}_`), 'a_b*', { json: { text: 'a\\_b\\* _a_\\__b*_' } }],
  ['Telegram MarkdownV2', telegram('MarkdownV2', `*${V}*`), '1.5 (a-b)', { json: { text: '*1\\.5 \\(a\\-b\\)*' } }],
  ['Teams', { type: 'teams.send', chat: '1', html: true, text: `<b>${V}</b>` }, '<i>', { json: { body: { content: '<b>&lt;i&gt;</b>' } } }],
  ["a connector's path", { type: 'wordpress.get', resource: 'posts', record: V }, AWKWARD, { path: ['wp-json', 'wp', 'v2', 'posts', AWKWARD] }],
  ['an OData filter', { type: 'outlook.list-events', filter: `subject eq '${V}'` }, "O'Hara", { query: { $filter: "subject eq 'O''Hara'" } }],
  ['GraphQL, as a value', { type: 'graphql.query', url: '/', query: '{ a(b: ?) }', values: [V] }, LINES, { json: { query: `{ a(b: ${JSON.stringify(LINES)}) }` } }],
  ['GraphQL, outside quotes', { type: 'graphql.query', url: '/', query: `{ a(b: ${V}) }` }, '1) c(d: 2', { refusal: expect.stringContaining('could change what the query asks') }],
  ['JQL, outside quotes', { type: 'jira.search', query: `project = ${V}` }, 'A OR project = B', { refusal: expect.stringContaining('could change what the query asks') }],
])('in %s', async (_place, step, value, expected) => {
  expect(await sent(step, value)).toMatchObject(expected);
});

test('in a host', async () => {
  const { url, calls } = await startService();
  const { host } = new URL(url);
  const { refusal } = await sent(http({ url: `http://${V}.${host.slice(4)}/` }), `${host}/`);
  expect(refusal).toContain('is not a URL');
  expect(calls).toEqual([]);
});

test('a workflow may ask for values as they are, as imported ones do', async () => {
  expect(await sent(http({ url: `/${V}` }), 'a/b', { verbatimValues: true })).toMatchObject({ path: ['a', 'b'] });
});

describe("in Masar's own", () => {
  const textOf = (page, selector) => load(page)(selector).text();

  test('pages', async () => {
    const fields = [
      { name: 'v', label: AWKWARD.replace('{{', '') },
      { name: 'n', type: 'number' },
    ];
    await masar.publish({
      name: 'Pages',
      triggers: [
        { name: 'Form', type: 'form', path: 'text', auth: 'none', title: 'Order', fields },
        { name: 'Hook', type: 'webhook', path: 'text', auth: 'none' },
      ],
      steps: [
        {
          name: 'Page',
          type: 'respond',
          html: true,
          body: '<h1>{{ $json.body.v }}</h1><script>a = {{ $json.body.v }}</script>',
          headers: { 'x-name': '{{ $json.body.v }}' },
        },
      ],
    });
    const answer = await masar.post(`${masar.url}/webhook/text`, { v: `${LINES}</script>` });
    expect(textOf(answer.body, 'h1')).toBe(`${LINES.replace('\r', '')}</script>`);
    expect(JSON.parse(textOf(answer.body, 'script').slice(4))).toBe(`${LINES}</script>`);
    expect(answer.headers.has('bcc')).toBe(false);

    const headers = { accept: 'text/html', 'content-type': 'application/x-www-form-urlencoded' };
    const again = await masar.send('POST', '/form/text', {
      headers,
      body: `${new URLSearchParams({ v: AWKWARD, n: 'x' })}`,
    });
    expect(load(again.body)('[name=v]').val()).toBe(AWKWARD);
    expect(textOf(again.body, 'label bdi')).toContain(fields[0].label);
  });

  test('tables and search', async () => {
    const rows = [{ v: LINES }, { v: '%' }];
    const { id } = await masar.run([{ name: 'Pass', type: 'no-op' }], rows);
    await masar.local('POST /tables', { name: 'people', columns: [{ name: 'v', type: 'string' }] });
    await masar.local('POST /tables/:table/rows', { table: 'people', rows });
    expect((await masar.local('GET /tables/:table/rows', { table: 'people' })).data).toMatchObject(rows);
    await eventually(async () =>
      expect((await masar.local('GET /executions', { search: '%' })).data).toMatchObject([{ id }]),
    );
  });

  test('register and metrics', async () => {
    const name = AWKWARD.replace('{{', '');
    await masar.publish({
      id: 'named',
      name,
      description: LINES,
      triggers: [{ name: `${name}\n`, type: 'webhook', path: 'named', auth: 'none' }],
      steps: [],
    });
    const reply = await masar.local('GET /register/export', { workflow: 'named' });
    const [row] = parse(await reply.text(), { bom: true, columns: true });
    expect(row).toMatchObject({ name: `'${name}`, purpose: `'${LINES}` });
    const metrics = await createRegistry(masar.server).metrics();
    for (const line of metrics.split('\n'))
      expect(line).toMatch(/^(#.*|\w+(\{(\w+="([^"\\]|\\.)*",?)+\})? [\d.e+-]+|)$/);
  });
});
