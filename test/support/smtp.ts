import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

export const refusal = (responseCode, message) => Object.assign(new Error(message), { responseCode });

/** A real mail server on loopback, for the length of a test. `afterData(done, hangUp)` decides how a mail ends. */
export async function startSmtp({ afterData = (done) => done(), ...options } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 1,
    async onData(stream, { envelope, secure, user }, done) {
      const chunks = await stream.toArray().catch(() => undefined);
      // A mail that is broken off is not delivered.
      if (!chunks) return;
      const raw = Buffer.concat(chunks);
      const recipients = envelope.rcptTo.map(({ address }) => address);
      mails.push({ ...(await simpleParser(raw)), raw: raw.toString(), recipients, secure, user });
      afterData(done, () => {
        for (const connection of server.connections) connection._socket.destroy();
      });
    },
    ...options,
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { mails, login: { host: '127.0.0.1', port: server.server.address().port, secure: false } };
}
