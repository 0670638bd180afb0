import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { addCredential } from '../src/operations/credentials/credentials.ts';
import { AddressRules } from '../src/outbound/address-rules.ts';
import { realNetwork } from '../src/outbound/connector.ts';
import { MailChannel } from '../src/outbound/mail/channel.ts';
import { Mailbox } from '../src/triggers/mail/mailbox.ts';
import { useInstallation } from './support/in-process.ts';
import { eventually } from './support/masar.ts';
import { startService } from './support/service.ts';
import { refusal, startSmtp } from './support/smtp.ts';

const masar = useInstallation();
const QUICKLY = { attempts: 2, delay: '1ms' };
let count = 0;

async function credentialFor(written) {
  const name = `smtp-${++count}`;
  await addCredential(masar.installation, { name, kind: 'smtp', owner: 'it', written });
  return name;
}

async function send(login, step = {}, event = {}, before = []) {
  const usual = { type: 'mail', from: 'ops@example.com', to: 'a@example.com', text: 'Hello', retry: QUICKLY };
  return masar.runSteps([...before, { ...usual, credential: await credentialFor(login), ...step }], event);
}

test('sends text, HTML and files, and keeps blind copies out of the headers', async () => {
  const { login, mails } = await startSmtp();
  const bytes = Buffer.from([0, 255, 13, 10, 46, 13, 10]);
  const { url } = await startService((_call, response) => {
    response.writeHead(200, { 'content-type': 'image/png', 'content-disposition': 'attachment; filename="logo.png"' });
    response.end(bytes);
  });
  const step = {
    from: 'المالية <ops@example.com>',
    to: 'a@example.com، b@example.com; c@example.com\n"Doe, J" <d@example.com>',
    bcc: ['hidden@example.com'],
    subject: 'فاتورة 1042',
    text: 'one\n.\ntwo',
    html: '<img src="cid:data">',
    attachments: 'data',
  };
  const { items } = await send(login, step, {}, [{ type: 'http', url }]);
  const [mail] = mails;
  expect(mail.recipients).toEqual(['a', 'b', 'c', 'd', 'hidden'].map((name) => `${name}@example.com`));
  expect(mail.raw).not.toContain('hidden');
  expect([mail.from.value[0].name, mail.subject, mail.text.trim()]).toEqual(['المالية', 'فاتورة 1042', 'one\n.\ntwo']);
  expect(mail.attachments).toMatchObject([{ filename: 'logo.png', content: bytes, cid: 'data' }]);
  expect(items).toMatchObject([{ messageId: mail.messageId, accepted: mail.recipients, rejected: [] }]);
});

test("users' text stays text in headers", async () => {
  const { login, mails } = await startSmtp();
  const event = { text: 'Hi\r\nBcc: other@example.com', name: 'X <other@example.com>, Y' };
  await send(login, { subject: '{{ $json.text }}', to: { name: '{{ $json.name }}', address: 'a@example.com' } }, event);
  expect(mails).toMatchObject([{ recipients: ['a@example.com'], subject: 'Hi Bcc: other@example.com' }]);
  expect(mails[0].headers.has('bcc')).toBe(false);

  for (const to of ['a@example.com\r\nBcc: other@example.com', 'a@example.com, Layla', '']) {
    const { error } = await send(login, { to: '{{ $json.to }}' }, { to });
    expect(error).toMatchObject({ code: 'bad-address', field: 'to' });
  }
  expect((await send(login, { text: '{{ $json }}' }, { path: 'package.json' })).error.code).toBe('bad-option');
  expect(mails).toHaveLength(1);
});

test('a refusal for now is tried again under the same Message-ID, and a final one is not', async () => {
  const answers = [refusal(451, 'later'), undefined, refusal(554, 'spam')];
  const { login, mails } = await startSmtp({ afterData: (done) => done(answers.shift()) });
  expect((await send(login)).status).toBe('succeeded');
  expect(mails[0].messageId).toBe(mails[1].messageId);
  expect(await send(login)).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining('554 spam') },
  });
  expect(mails).toHaveLength(3);
});

test.each([
  ['hangs up', (_done, hangUp) => hangUp()],
  ['says nothing', () => {}],
])('a server that %s after the end of a mail leaves it in doubt, sent once', async (_how, afterData) => {
  const { login, mails } = await startSmtp({ afterData });
  const { status } = await send(login, {
    timeout: '700ms',
    settleWithin: '1ms',
    retry: { attempts: 20, delay: '1ms' },
  });
  expect(status).toBe('in-doubt');
  await eventually(() => expect(mails).toHaveLength(1));
});

test('goes to all of its recipients or to none', async () => {
  const answers = [refusal(451, 'greylisted'), undefined, refusal(550, 'unknown')];
  const onRcptTo = ({ address }, _session, done) => done(address.startsWith('b@') ? answers.shift() : undefined);
  const { login, mails } = await startSmtp({ onRcptTo });
  const options = { cc: 'b@example.com', retry: { delay: '1ms' } };
  expect((await send(login, options)).items).toMatchObject([{ accepted: ['a@example.com', 'b@example.com'] }]);
  expect((await send(login, options)).error.message).toContain('does not take b@example.com, so nobody got it');
  expect(mails).toHaveLength(1);
});

test('with skipRefused, names the recipients that were refused', async () => {
  const onRcptTo = ({ address }, _session, done) =>
    done(address.startsWith('gone') ? refusal(550, 'unknown') : undefined);
  const { login } = await startSmtp({ onRcptTo });
  const { items, journal } = await send(login, { cc: 'gone@example.com', skipRefused: true });
  expect(items).toMatchObject([{ accepted: ['a@example.com'], rejected: ['gone@example.com'] }]);
  expect(journal.find(({ type }) => type === 'log').message).toContain('gone@example.com');
  expect((await send(login, { to: 'gone@example.com' })).status).toBe('failed');
});

test('logs in after STARTTLS, checks the certificate, and never shows the password', async () => {
  const onAuth = ({ username, password }, _session, done) =>
    password === 'right-pass-123' ? done(null, { user: username }) : done(refusal(535, `not ${password}`));
  const { login, mails } = await startSmtp({ disabledCommands: [], authOptional: false, onAuth });
  const account = { ...login, user: 'ops', password: 'right-pass-123' };
  expect((await send(account)).error.message).toContain('is not trusted');
  expect((await send({ ...account, secure: true })).error.message).toContain('set secure=false');
  await send({ ...account, allowSelfSigned: true });
  expect(mails).toMatchObject([{ secure: true, user: 'ops' }]);

  const refused = await send({ ...account, allowSelfSigned: true, password: 'wrong-pass-123' });
  expect(refused.error.message).toContain('535');
  expect(JSON.stringify(refused)).not.toContain('wrong-pass-123');
});

/** One send, with no engine around it. */
async function sendBare(login, { network, dial = connect, attachments = [], mayLeave }) {
  const { credentials, blobs } = masar.installation;
  const channel = new MailChannel({ credentials, blobs, rules: new AddressRules([]), network, dial });
  const plan = { version: await masar.publish({ name: 'Sender', triggers: [], steps: [] }) };
  const from = { name: '', address: 'ops@example.com' };
  const request = { credential: await credentialFor(login), from, to: [from], attachments };
  return channel.send(request, { key: 'key', plan, mayLeave, connectWithinMs: 60_000, replyWithinMs: 60_000 });
}

test('the address rules are checked before anything is dialled', async () => {
  const dial = vi.fn();
  const network = { resolve: (_host, done) => done(null, [{ address: '169.254.0.1', family: 4 }]) };
  expect(await sendBare({ host: 'mail.example' }, { network, dial })).toMatchObject({
    kind: 'permanent',
    message: expect.stringContaining('link-local'),
  });
  expect(dial).not.toHaveBeenCalled();
});

test('a process that may have lost the execution while it connected sends nothing', async () => {
  const { login, mails } = await startSmtp();
  expect([(await sendBare(login, { mayLeave: () => false })).kind, mails]).toEqual(['temporary', []]);
});

test('a mail that is refused leaves no attachment open', async () => {
  const { login } = await startSmtp({ onConnect: (_session, done) => done(refusal(421, 'busy')) });
  const { blobs } = masar.installation;
  const file = await blobs.put(Buffer.from('1042'), { mimeType: 'text/plain' });
  const stream = vi.spyOn(blobs, 'stream');
  expect((await sendBare(login, { attachments: [{ file, name: 'invoice.txt' }] })).kind).toBe('temporary');
  expect(stream.mock.results.filter(({ value }) => !value.destroyed)).toHaveLength(0);
});

test.each([
  [1, { ccEmail: 'c@example.com' }, { text: 'plain', html: '<b>7</b>' }],
  [2, { options: { ccEmail: 'c@example.com' } }, { text: 'plain', html: '' }],
  [2.1, { options: { ccEmail: 'c@example.com', appendAttribution: false } }, { text: '7', html: '<b>7</b>' }],
])("runs n8n's Send Email, version %s", async (typeVersion, parameters, body) => {
  const { login, mails } = await startSmtp();
  const common = { fromEmail: 'ops@example.com', toEmail: '={{ $json.to }}', text: 'plain', html: '=<b>{{ 7 }}</b>' };
  const nodes = [
    { name: 'Start', type: 'n8n-nodes-base.manualTrigger', typeVersion: 1, parameters: {} },
    {
      name: 'Send',
      type: 'n8n-nodes-base.emailSend',
      typeVersion,
      parameters: { ...common, ...parameters },
      credentials: { smtp: { id: await credentialFor(login) } },
    },
  ];
  const connections = { Start: { main: [[{ node: 'Send', type: 'main', index: 0 }]] } };
  await masar.run({ name: 'Mail', nodes, connections }, { to: 'a@example.com' });
  const [{ recipients, text, html }] = mails;
  expect(recipients).toEqual(['a@example.com', 'c@example.com']);
  expect({ text: text.trim(), html: (html || '').trim() }).toEqual(body);
});

test('a mailbox that offers no TLS is not sent the password', async () => {
  let heard = '';
  const server = createServer((socket) => {
    socket.on('error', () => {}).write('* OK [CAPABILITY IMAP4rev1] ready\r\n');
    socket.on('data', (line) => {
      heard += line;
      socket.write(`${String(line).split(' ')[0]} NO\r\n`);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const resolve = vi
    .spyOn(realNetwork, 'resolve')
    .mockImplementation((_name, done) => done(null, [{ address: '127.0.0.1', family: 4 }]));
  for (const startTls of [true, false]) {
    const { port } = server.address();
    const mailbox = new Mailbox({ host: 'mail.test', port, secure: false, startTls, user: 'a', password: 'planted' });
    await expect(mailbox.connect('INBOX', true, {})).rejects.toThrow();
    mailbox.close();
    expect(heard.includes('planted')).toBe(!startTls);
  }
  resolve.mockRestore();
  server.close();
});
