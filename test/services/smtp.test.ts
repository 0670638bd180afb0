import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addCredential } from '../../src/operations/credentials/credentials.ts';
import { Dovecot, PASSWORD } from '../support/dovecot.ts';
import { useInstallation } from '../support/in-process.ts';

const masar = useInstallation();
const dovecot = new Dovecot();
const delivered = [];
const nextHop = new SMTPServer({
  disabledCommands: ['AUTH', 'STARTTLS'],
  disableReverseLookup: true,
  closeTimeout: 1,
  onData: (mail, _session, done) => text(mail).then((content) => done(void delivered.push(content))),
}).on('error', () => {});
beforeAll(async () => {
  await once(nextHop.listen(0, '127.0.0.1'), 'listening');
  dovecot.relayPort = nextHop.server.address().port;
  await dovecot.start();
});
afterAll(() => dovecot.dispose().then(() => nextHop.close()));

async function send(name, password) {
  const written = {
    host: '127.0.0.1',
    port: dovecot.smtpPort,
    secure: false,
    allowSelfSigned: true,
    user: name,
    password,
  };
  await addCredential(masar.installation, { name, kind: 'smtp', owner: 'test', written });
  const mail = { from: 'ops@example.com', to: 'a@example.com', subject: 'Invoice', text: 'One\n.\nTwo' };
  return masar.runSteps([{ type: 'mail', credential: name, ...mail }]);
}

test("a mail goes through Dovecot's submission service, with STARTTLS and a login", async () => {
  expect((await send('right', PASSWORD)).items).toMatchObject([{ accepted: ['a@example.com'] }]);
  expect(delivered).toEqual([expect.stringMatching(/with ESMTPSA.*Subject: Invoice.*One\r\n\.\r\nTwo/s)]);
});

test('a wrong password fails at once', async () => {
  const { status, error } = await send('wrong', 'another-password');
  expect([status, error.message]).toEqual(['failed', expect.stringContaining('535')]);
});
