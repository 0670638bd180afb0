import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { Mailbox } from '../../src/triggers/mail/mailbox.ts';
import { limits } from '../../src/workflow/limits.ts';
import { Dovecot, PASSWORD } from '../support/dovecot.ts';
import { eventually, Masar } from '../support/masar.ts';
import { startService } from '../support/service.ts';
import { soon, useTriggers } from '../support/triggers.ts';

const world = useTriggers();
const dovecot = new Dovecot();
beforeAll(() => dovecot.start());
afterAll(() => dovecot.dispose());

const LONG_AGO = new Date('2025-01-01');
const lines = (...all) => `${all.join('\r\n')}\r\n`;
const plain = (subject) =>
  lines('From: a@example.com', `Subject: ${subject}`, `Message-ID: <${subject}@example.com>`, '', 'Text');
const RICH = lines(
  'From: =?UTF-8?B?2YXYs9in2LE=?= <a@example.com>',
  'To: b@example.com, "C, D" <c@example.com>',
  'Subject: =?UTF-8?Q?Caf=C3=A9?= order',
  ' folded',
  'Date: Sat, 01 Mar 2025 10:00:00 +0300',
  'Received: one',
  'Received: two',
  'Content-Type: multipart/mixed; boundary=b',
  '',
  ...['--b', 'Content-Type: multipart/alternative; boundary=c', ''],
  ...['--c', 'Content-Type: text/plain; charset=windows-1256', 'Content-Transfer-Encoding: quoted-printable', ''],
  ...['=E3=D3=C7=D1', 'two', '--c', 'Content-Type: text/html', '', '<p>Hi</p>', '--c--'],
  ...['--b', 'Content-Type: image/png', 'Content-Disposition: inline; filename=logo.png', '', 'png'],
  ...['--b', 'Content-Type: text/csv', 'Content-Disposition: attachment; filename="../a.csv"', '', 'a,b', '--b--'],
);

const inMailbox = (work) => dovecot.as(world.id, work);
const deliver = (mails, { box = 'INBOX', flags = [], at = new Date(Date.now()) } = {}) =>
  inMailbox(async (client) => {
    for (const mail of mails) await client.append(box, mail, flags, at);
  });
const unread = () => inMailbox((client) => client.mailboxOpen('INBOX').then(() => client.search({ seen: false })));
const subjects = (expected) =>
  soon(async () => expect((await world.items()).map(({ subject }) => subject)).toEqual(expected));
const trouble = (message) => soon(async () => expect((await world.health()).trouble).toMatch(message));
const login = (changes) => ({
  host: 'localhost',
  port: dovecot.tlsPort,
  allowSelfSigned: true,
  user: world.id,
  password: PASSWORD,
  ...changes,
});
const addLogin = (changes) =>
  addCredential(world.masar.installation, { name: world.id, kind: 'imap', owner: 'test', written: login(changes) });

async function begin(options = {}) {
  await addLogin();
  await world.publish({ type: 'mail', credential: world.id, ...options });
  await world.start();
  await soon(async () => expect((await world.health()).checkedAt, world.logged.at(-1)).not.toBeNull());
}

/** Lets the pauses between attempts pass. */
function recovered() {
  return soon(async () => {
    world.pass(1000);
    expect((await world.health()).status).toBe('healthy');
  });
}

test('a mail starts an execution as it arrives, with its attachments as files, and is left unread', async () => {
  await deliver([plain('old')], { at: LONG_AGO });
  await begin();
  world.pass(1000);
  await deliver([RICH]);
  await subjects(['Café order folded']);
  const [{ json, files }] = (await world.executions())[0].items;
  expect(json).toMatchObject({
    from: { name: 'مسار', address: 'a@example.com' },
    to: [{ address: 'b@example.com' }, { name: 'C, D' }],
    date: '2025-03-01T07:00:00.000Z',
    text: 'مسار\ntwo',
    html: '<p>Hi</p>',
    uid: 2,
  });
  expect(files).toMatchObject({
    attachment_0: { fileName: 'logo.png' },
    attachment_1: { fileName: 'a.csv', mimeType: 'text/csv' },
  });
  expect(String(await world.masar.installation.services.blobs.read(files.attachment_1))).toBe('a,b');
  expect(await unread()).toEqual([1, 2]);
});

test('two servers start each mail once, and mails that look the same are not merged', async () => {
  await begin({ where: { subject: 'order' } });
  await world.start();
  await deliver([plain('order'), plain('other'), plain('order'), plain('order-last')]);
  await subjects(['order', 'order', 'order-last']);
});

test('it is unhealthy while the server is away, and then catches up', async () => {
  await begin();
  await dovecot.stop();
  await trouble(/cannot be read: .*ECONNREFUSED/);
  await dovecot.start();
  await deliver([plain('meanwhile')]);
  await recovered();
  await deliver([plain('after')]);
  await subjects(['meanwhile', 'after']);
});

test('when the server numbers its mails anew, only those that it had not seen start anything', async () => {
  const box = 'Orders';
  await inMailbox((client) => client.mailboxCreate(box));
  await deliver([plain('old')], { box, at: LONG_AGO });
  await begin({ mailbox: box });
  await deliver([plain('first'), plain('second')], { box });
  await subjects(['first', 'second']);
  await world.stop();

  const before = new Date(Date.now());
  world.pass(3_600_000);
  await inMailbox((client) => client.mailboxDelete(box).then(() => client.mailboxCreate(box)));
  await deliver([plain('archived')], { box, at: LONG_AGO });
  await deliver([plain('meanwhile'), plain('old'), plain('first')], { box });
  await world.start();
  await subjects(['first', 'second', 'meanwhile']);
  // The copy is still going on.
  await deliver([plain('second')], { box, at: before });
  await deliver([plain('after')], { box });
  await subjects(['first', 'second', 'meanwhile', 'after']);
});

test('a mail that was stored but not marked as read is marked later, and not started again', async () => {
  await begin({ markRead: true });
  const marking = vi.spyOn(Mailbox.prototype, 'markRead').mockImplementation(async (uids) => {
    if (uids.length > 0) throw new Error('cut off');
  });
  await deliver([plain('one')]);
  await trouble(/cut off/);
  marking.mockRestore();
  await recovered();
  expect(await unread()).toEqual([]);
  await subjects(['one']);
});

test('a mail that is too large is a dead letter, stays unread and holds up no other', async () => {
  await begin({ markRead: true });
  vi.spyOn(limits, 'mailBytes', 'get').mockReturnValue(200);
  await deliver([RICH, plain('small')]);
  await subjects(['Café order folded', 'small']);
  expect((await world.executions())[0]).toMatchObject({ deadLetter: true, failure: { message: /over the limit/ } });
  await soon(async () => expect(await unread()).toEqual([1]));
});

test.each([
  [{ password: 'wrong-password' }, {}, /refused the login of workflow-\d+: Authentication failed/],
  [{ allowSelfSigned: false }, {}, /self.signed certificate/],
  [{}, { mailbox: 'Absent' }, /Mailbox doesn't exist: Absent/],
])('with %j and %j it says what is wrong', async (changes, options, message) => {
  await addLogin(changes);
  await world.publish({ type: 'mail', credential: world.id, ...options });
  await world.start();
  await trouble(message);
});

test.each([
  [
    { downloadAttachments: true },
    {
      textHtml: '<p>Hi</p>',
      textPlain: 'مسار\r\ntwo',
      metadata: { received: 'one' },
      attributes: { uid: 2 },
      from: 'مسار <a@example.com>',
      to: 'b@example.com, "C, D" <c@example.com>',
      subject: 'Café order folded',
      date: 'Sat, 01 Mar 2025 10:00:00 +0300',
    },
    ['attachment_0'],
  ],
  [
    { format: 'resolved', dataPropertyAttachmentsPrefixName: 'file' },
    { headers: { received: 'Received: two' }, text: 'مسار\ntwo', from: { text: '"مسار" <a@example.com>' } },
    ['file0', 'file1'],
  ],
  [
    {
      format: 'raw',
      options: {
        customEmailConfig: '["UNSEEN", ["OR", ["TO", "b@"], "FLAGGED"], ["!SUBJECT", "x"], ["SINCE", "May 20, 2010"]]',
      },
    },
    { raw: RICH.slice(RICH.indexOf('--b\r\n')) },
    [],
  ],
])("n8n's node with %j takes what is unread, in n8n's shape, and marks it", async (parameters, json, files) => {
  await deliver([plain('read')], { at: LONG_AGO, flags: ['\\Seen'] });
  await deliver([RICH], { at: LONG_AGO });
  await addLogin({ secure: false, port: dovecot.port, host: '127.0.0.1' });
  const node = { name: 'Trigger', type: 'n8n-nodes-base.emailReadImap', typeVersion: 2.1, parameters };
  await world.masar.publish({ id: world.id, nodes: [{ ...node, credentials: { imap: { id: world.id } } }] });
  await world.start();
  await soon(async () => expect(await unread(), world.logged.at(-1)).toEqual([]));
  const [{ items }] = await world.executions();
  expect(items).toMatchObject([{ json }]);
  expect(Object.keys(items[0].files ?? {})).toEqual(files);
});

test('through `kill -9` in the middle of a backlog, each mail starts once', async () => {
  vi.restoreAllMocks();
  const masar = Masar.forTest();
  const names = Array.from({ length: 150 }, (_, index) => `mail-${index}`);
  await deliver(names.map(plain));
  const service = await startService(({ number }) => {
    if (number === 1) masar.server.kill('SIGKILL');
    return {};
  });
  const values = Object.entries(login()).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  await masar.ok('credentials', 'add', 'inbox', '--kind', 'imap', ...values);
  await masar.publish({
    name: 'Mail',
    triggers: [{ name: 'Mail', type: 'mail', credential: 'inbox', existing: 'run', markRead: true }],
    steps: [{ name: 'Tell', type: 'http', url: `${service.url}/{{ $json.subject }}/{{ $execution.id }}` }],
  });
  await masar.start().catch(() => {});
  await eventually(() => expect(masar.server.signalCode).toBe('SIGKILL'));
  await masar.start();
  await eventually(async () => expect(await unread()).toEqual([]));
  const heard = () => [...new Set(service.calls.map(({ url }) => url))].map((url) => url.split('/')[1]);
  await eventually(() => expect(heard().sort()).toEqual(names.sort()));
  expect(await masar.stop()).toBe(0);
});
