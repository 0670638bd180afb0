import { load } from 'cheerio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Masar } from './support/masar.ts';
import { freePort } from './support/servers.ts';

const masar = new Masar();
/** A page that is open must find the server again after a restart. */
const SETTINGS = ['--max-body', '100000', '--port', String(await freePort())];
const PASSWORD = 'open-sesame-123';
const SIGNED_IN = { authorization: `Basic ${btoa(`staff:${PASSWORD}`)}` };
const staffOnly = { auth: { type: 'basic', credential: 'staff' } };

const flow = (type, path, options, ...steps) => ({
  name: path,
  triggers: [{ name: 'In', type, path, auth: 'none', ...options }],
  steps: steps.map((step, index) => ({ name: `Step ${index}`, ...step })),
});
const asks = (name, more) => ({ fields: [{ name, required: true, ...more }] });

function n8n(id, ...nodes) {
  const named = nodes.map(([type, typeVersion, parameters], index) => ({
    name: `Node ${index}`,
    type: type.startsWith('@') ? type : `n8n-nodes-base.${type}`,
    typeVersion,
    parameters,
    webhookId: id,
  }));
  const links = named.slice(1).map(({ name }, index) => [`Node ${index}`, { main: [[{ node: name, index: 0 }]] }]);
  return { id, nodes: named, connections: Object.fromEntries(links), settings: { timezone: 'Asia/Riyadh' } };
}

function formData(values) {
  const body = new FormData();
  for (const [name, value] of Object.entries(values)) for (const each of [value].flat()) body.append(name, each);
  return body;
}

/** Goes through the pages as a browser does. */
async function open(address, headers = {}, body = undefined) {
  const request = { method: body ? 'POST' : 'GET', body, headers: { accept: 'text/html', ...headers } };
  const reply = await fetch(new URL(address, masar.url), request);
  if (reply.headers.has('refresh')) return open(reply.url, headers);
  const $ = load(await reply.text());
  const hidden = Object.fromEntries(
    $('[type=hidden]')
      .toArray()
      .map(({ attribs }) => [attribs.name, attribs.value]),
  );
  const send = (values) => open(reply.url, { origin: 'null', ...headers }, formData({ ...hidden, ...values }));
  return { $, send, url: reply.url, status: reply.status, headers: reply.headers, heading: $('h1').text() };
}

const post = (path, values, headers) => fetch(masar.url + path, { method: 'POST', body: formData(values), headers });
const executionsOf = (workflow) => masar.json('executions', 'list', '--workflow', workflow);

beforeAll(async () => {
  const choices = { values: [{ option: 'a' }, { option: 'b' }] };
  await masar.ok(
    'credentials',
    'add',
    'staff',
    '--kind',
    'basic',
    '--set',
    'user=staff',
    '--set',
    `password=${PASSWORD}`,
  );
  await masar.publish([
    flow('form', 'once', { title: 'Hello {{ $json.query.who }}', ...asks('age', { type: 'number', label: 'Age' }) }),
    flow('form', 'staff', { ...staffOnly, title: 'طلب', ...asks('a') }),
    flow('form', 'broken', asks('a'), { type: 'stop', message: 'an inner detail' }, { type: 'form-ending' }),
    flow('form', 'late', {}, { type: 'form-page', timeout: '0s' }),
    flow(
      'form',
      'pages',
      { title: 'Claim', ...asks('name') },
      {
        type: 'form-page',
        fields: [
          { name: 'scan', type: 'file', label: 'For {{ $json.name }}' },
          { name: 'pin', type: 'password' },
        ],
      },
      { type: 'form-ending', title: "Thanks, {{ $('In').item.json.name }}", file: 'scan' },
    ),
    n8n(
      'shapes',
      [
        'formTrigger',
        2.1,
        {
          path: 'shapes',
          responseMode: 'responseNode',
          formFields: {
            values: [
              { fieldLabel: 'Your Name', fieldName: 'unused' },
              { fieldLabel: 'N', fieldType: 'number' },
              { fieldLabel: 'D', fieldType: 'date', formatDate: 'dd/mm/yyyy' },
              { fieldLabel: 'M', fieldType: 'dropdown', multiselect: true, fieldOptions: choices },
              { fieldLabel: 'My File', fieldType: 'file' },
              { fieldLabel: 'T', fieldType: 'textarea' },
              { fieldLabel: 'Blank' },
            ],
          },
        },
      ],
      [
        'respondToWebhook',
        1.1,
        { respondWith: 'json', responseBody: '={{ { ...$json, keys: Object.keys($binary) } }}' },
      ],
    ),
    n8n(
      'made',
      ['formTrigger', 2.5, { formFields: { values: [{ fieldLabel: 'Your choice', fieldName: 'choice' }] } }],
      [
        'form',
        2.5,
        {
          defineForm: 'json',
          jsonOutput:
            '=[{"fieldLabel":"Pick","fieldType":"dropdown","fieldOptions":{"values":[{"option":"{{ $json.choice }}"}]}}]',
        },
      ],
      [
        'form',
        2.5,
        { operation: 'completion', completionTitle: 'Done', completionMessage: '=<b>{{ $json.Pick }}</b>' },
      ],
    ),
    flow('chat', 'echo', staffOnly, { type: 'set', fields: { output: '{{ $json.chatInput }}' } }),
    flow(
      'chat',
      'quiz',
      { markdown: true },
      { type: 'chat-message', message: '**Name?**', awaitReply: true },
      { type: 'chat-message', message: 'Hi {{ $json.chatInput }}' },
    ),
    n8n('widget', ['@n8n/n8n-nodes-langchain.chatTrigger', 1.4, { public: true, mode: 'webhook' }]),
  ]);
  await masar.start(...SETTINGS);
});
afterAll(() => masar.dispose());

describe('a form', () => {
  test('is sandboxed, filled in from the query, and shown again with what is wrong', async () => {
    const page = await open('/form/once?who=<i>&age=7');
    expect([page.heading, page.$('[name=age]').val()]).toEqual(['Hello <i>', '7']);
    expect(page.headers.get('content-security-policy')).toMatch(/default-src 'none'.*sandbox (?!.*same-origin)/);
    const again = await page.send({ age: 'seven' });
    expect([again.status, again.$('[aria-invalid]').val()]).toEqual([422, 'seven']);
    expect(await (await post('/form/once', {})).json()).toMatchObject({ errors: { age: 'Fill in this field.' } });
    expect((await page.send({ age: 'x'.repeat(100_001) })).heading).toBe('That is too large to send');
  });

  test('starts one execution however often a page is sent, and another when it was changed', async () => {
    const page = await open('/form/once');
    const ends = await Promise.all(['٤٢', '٤٢', '42', '43'].map((age) => page.send({ age })));
    expect(ends.map(({ heading }) => heading)).toEqual(Array(4).fill('Thank you'));
    expect(await executionsOf('once')).toHaveLength(2);
  });

  test('behind a password takes no post that another site made', async () => {
    const refused = await open('/form/staff');
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, expect.stringContaining('Basic')]);
    expect((await post('/form/staff', { a: '1' }, { ...SIGNED_IN, origin: 'null' })).status).toBe(403);
    expect((await (await open('/form/staff', SIGNED_IN)).send({ a: '1' })).heading).toBe('شكرًا لك');
  });

  test('goes on to further pages through a crash, where the first answer stands', async () => {
    const second = await (await open('/form/pages')).send({ name: 'Salma' });
    expect([second.heading, second.$('label bdi').first().text()]).toEqual(['Claim', 'For Salma']);
    await masar.stop('SIGKILL');
    await masar.start(...SETTINGS);
    await second.send({ scan: new File(['first'], 'a.txt'), pin: 'pin-4711' });
    const last = await second.send({ scan: new File(['second'], 'b.txt') });
    expect(last.heading).toBe('Thanks, Salma');
    expect(await (await fetch(new URL(last.$('a').attr('href'), last.url))).text()).toBe('first');
    const [{ id }] = await executionsOf('pages');
    expect(await masar.ok('executions', 'show', id, '--json')).toMatch(/"pin": ?"\[hidden\]"/);
    expect((await open(`${last.url}x`)).status).toBe(404);
  });

  test('says so when its workflow failed, or its time is up', async () => {
    const failed = await (await open('/form/broken')).send({ a: '1' });
    expect([failed.status, failed.heading, failed.$.text().includes('inner')]).toEqual([
      500,
      'Your answers are saved',
      false,
    ]);
    const late = await (await open('/form/late')).send({});
    expect([late.heading, (await late.send({})).status]).toEqual(['This form is closed', 410]);
  });

  test("from n8n gives n8n's item", async () => {
    const answers = [' x ', '', '2030-01-05', '["a"]', new File(['abc'], 'a.txt', { type: 'text/plain' }), ' a\r\nb '];
    const reply = await post('/form/shapes?a[b]=1', Object.fromEntries(answers.map((each, n) => [`field-${n}`, each])));
    expect(await reply.json()).toEqual({
      'Your Name': 'x',
      N: 0,
      D: '05/01/2030',
      M: ['a'],
      'My File': [{ filename: 'a.txt', mimetype: 'text/plain', size: 3 }],
      T: ' a\r\nb ',
      Blank: '',
      submittedAt: expect.stringMatching(/\+03:00$/),
      formMode: 'production',
      formQueryParameters: { a: { b: '1' } },
      keys: ['My_File'],
    });
  });

  test('from n8n may make its fields as it runs', async () => {
    const choice = '<img src=x onerror=alert(1)>tea';
    const second = await (await open('/form/made')).send({ choice });
    expect(second.$('option').last().text()).toBe(choice);
    const { $ } = await second.send({ Pick: choice });
    expect([$('b').text(), $('[onerror]').length]).toEqual(['tea', 0]);
  });
});

describe('a chat', () => {
  async function chatAt(path, headers) {
    const pass = (await open(path, headers)).$('form').attr('data-pass');
    const call = async (query, chatInput) => {
      const body = chatInput && formData({ chatInput });
      return (
        await fetch(`${masar.url}${path}?${new URLSearchParams({ pass, ...query })}`, { method: 'POST', body })
      ).json();
    };
    const say = async (query, chatInput) => {
      const first = await call(query, chatInput);
      const messages = [...first.messages];
      let last = first;
      while (last.more) {
        last = await call({ turn: first.turn, seen: (query.seen ?? 0) + messages.length });
        messages.push(...last.messages);
      }
      return { ...last, messages };
    };
    return { pass, call, say };
  }

  test('answers its page once for each message, as text, and only with a pass', async () => {
    const { pass, call, say } = await chatAt('/chat/echo', SIGNED_IN);
    for (const _ of [1, 2])
      expect((await say({ id: 1 }, '<b>')).messages).toEqual(['<p class="plain">&#60;b&#62;</p>']);
    expect(await executionsOf('echo')).toHaveLength(1);
    expect((await call({ pass: `x${pass}`, id: 2 }, 'hi')).message).toContain('not valid');
    expect((await post('/chat/echo', { chatInput: 'hi' })).status).toBe(401);
    expect((await post('/chat/echo', { chatInput: 'hi' }, { ...SIGNED_IN, origin: 'https://a.example' })).status).toBe(
      403,
    );
    expect((await post('/chat/echo', { files: new File(['x'], 'a') }, SIGNED_IN)).status).toBe(422);
    const stranger = await chatAt('/chat/echo', SIGNED_IN);
    expect(await stranger.call({ turn: 1 })).toEqual({ problem: 'expired' });
  });

  test('may ask and wait', async () => {
    const { say } = await chatAt('/chat/quiz');
    const { messages, turn, asks } = await say({ id: 1 }, 'start');
    expect(messages).toEqual(['<p><strong>Name?</strong></p>\n']);
    const [greeting] = (await say({ id: 2, turn, seen: 1, answers: asks }, '<i>![a](https://a.example/b)')).messages;
    expect([load(greeting).text().trim(), load(greeting)('i, img').length]).toEqual(['Hi <i>!a', 0]);
  });

  test("from n8n speaks n8n's protocol", async () => {
    const message = { action: 'sendMessage', sessionId: 's', chatInput: 'hi', metadata: { a: 1 } };
    expect((await masar.post('widget/chat', message)).body).toEqual(message);
    expect((await masar.post('widget/chat', { action: 'loadPreviousSession' })).body).toEqual({ data: [] });
    const reply = await post('/webhook/widget/chat', { files: new File(['abc'], 'a.txt', { type: 'text/plain' }) });
    expect((await reply.json()).files).toEqual([
      {
        fileName: 'a.txt',
        fileSize: '3 B',
        fileType: 'text',
        mimeType: 'text/plain',
        fileExtension: 'txt',
        binaryKey: 'data0',
      },
    ]);
  });
});
