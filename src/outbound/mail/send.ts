import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import ipaddr from 'ipaddr.js';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection, { type SMTPConnectionSendInfo } from 'nodemailer/lib/smtp-connection';
import type { ValuesOf } from '../../credentials/kinds/index.ts';
import { Scrubber } from '../../credentials/scrub.ts';
import type { Outcome, Sending } from '../../engine/ports.ts';
import type { Blobs } from '../../store/blobs.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';
import { openSocket } from '../socket.ts';
import { requireClaim, unsent } from '../unsent.ts';
import { attachmentsOf } from './attachments.ts';
import type { MailReach } from './channel.ts';
import type { MailReceipt, MailRequest } from './message.ts';

type Server = ValuesOf<'smtp'>;
type SmtpError = Error & {
  command?: string;
  responseCode?: number;
  rejected?: string[];
  recipient?: string;
};

/** One mail on a connection of its own. */
export async function sendMail(reach: MailReach, request: MailRequest, sending: Sending): Promise<Outcome> {
  let server: Server | undefined;
  let socket: Socket | undefined;
  let connection: SMTPConnection | undefined;
  /** The whole mail has left, so the server may have taken it whatever happens next. */
  let ended = false;
  let refusal: SmtpError | undefined;
  let outcome: Outcome;
  try {
    server = (await reach.credentials.usedBy(sending.plan.version.id).get(request.credential, ['smtp'])).values;
    const mail = await compose(request, sending.key, reach.blobs);
    socket = await openSocket(reach, server, sending.connectWithinMs);
    const session = connectionTo(socket, server, request, sending);
    connection = session;
    // The library tells of a broken connection by this event, and may never call back.
    const broken = new Promise<never>((_, reject) => session.on('error', reject));
    const exchange = <T>(begin: (done: (error?: Error | null, result?: T) => void) => void): Promise<T> =>
      Promise.race([promisify(begin)() as Promise<T>, broken]);

    await exchange((done) => session.connect(done));
    const { user, password: pass } = server;
    if (user) {
      requirePrivacy(session, socket, server);
      await exchange((done) => session.login({ user, pass }, done));
    }
    requireClaim(sending);
    const { from, to } = mail.getEnvelope();
    // The library notes each refusal on the envelope, and reads the content only once it has asked about all.
    const asked: { from: typeof from; to: string[]; rejectedErrors?: SmtpError[] } = { from, to };
    async function* unlessRefused(): AsyncGenerator<Buffer> {
      if (!request.skipRefused && asked.rejectedErrors?.length) {
        refusal = refusalOf(asked.rejectedErrors);
        throw new Error('a mail that is not ended is not delivered');
      }
      yield* mail.createReadStream();
    }
    const content = Readable.from(unlessRefused(), { objectMode: false }).once('end', () => {
      ended = true;
    });
    const { accepted, rejected, response } = await exchange<SMTPConnectionSendInfo>((done) =>
      session.send(asked, content, done),
    );
    session.quit();
    const envelope = { from: from || '', to };
    const reply: MailReceipt = { messageId: mail.messageId(), accepted, rejected, response, envelope };
    outcome = { kind: 'done', reply };
  } catch (error) {
    connection?.close();
    socket?.destroy();
    outcome = outcomeOf(refusal ?? (error as SmtpError), server, ended);
  }
  return new Scrubber(server?.password ? [server.password] : []).scrub(outcome);
}

async function compose(request: MailRequest, key: string, blobs: Blobs): Promise<ReturnType<MailComposer['compile']>> {
  const { from, to, cc, bcc, replyTo, subject, text, html } = request;
  const attachments = await attachmentsOf(request, blobs);
  // The same for every attempt, so that a mailbox can tell a second copy.
  const messageId = `<${key}@${URL.parse(`http://${from.address.split('@').at(-1)}`)?.hostname ?? 'masar'}>`;
  return new MailComposer({ from, to, cc, bcc, replyTo, subject, text, html, attachments, messageId }).compile();
}

function connectionTo(socket: Socket, server: Server, request: MailRequest, sending: Sending): SMTPConnection {
  return new SMTPConnection({
    connection: socket,
    host: server.host,
    port: server.port,
    secure: server.secure,
    ignoreTLS: !server.startTls,
    name: server.clientName,
    tls: { rejectUnauthorized: !server.allowSelfSigned && !request.skipTlsVerification },
    connectionTimeout: sending.connectWithinMs,
    greetingTimeout: sending.connectWithinMs,
    socketTimeout: sending.replyWithinMs,
  });
}

/** Anyone on the way can strike the offer of STARTTLS from a greeting, and would then read the password. */
function requirePrivacy({ secure }: SMTPConnection, { remoteAddress = '0.0.0.0' }: Socket, server: Server): void {
  if (secure || !server.startTls || ipaddr.process(remoteAddress).range() === 'loopback') return;
  throw new MasarError(
    'no-tls',
    `${server.host} offers no TLS, so the password was not sent; if that is intended, set startTls=false in the credential`,
  );
}

/** It is worth another try only if every refusal is temporary. */
function refusalOf(errors: SmtpError[]): SmtpError {
  const rejected = errors.map(({ recipient }) => String(recipient));
  const worst = errors.reduce((a, b) => (Number(b.responseCode) > Number(a.responseCode) ? b : a));
  const error = new Error(`it does not take ${rejected.join(', ')}, so nobody got it: ${worst.message}`);
  return Object.assign(error, { responseCode: worst.responseCode, rejected });
}

function outcomeOf(error: SmtpError, server: Server | undefined, ended: boolean): Outcome {
  const { command, responseCode, rejected } = error;
  if (error instanceof MasarError) return unsent(error);
  const cause = messageOf(error);
  const host = server?.host ?? 'the mail server';
  const refused = responseCode !== undefined && responseCode >= 400;
  if (ended && !(refused && command === 'DATA'))
    return { kind: 'unknown', message: `${host} did not answer after the end of the mail: ${cause}` };
  if (refused) {
    const kind = responseCode < 500 ? 'temporary' : 'permanent';
    return { kind, message: `${host} refused the mail: ${cause}`, reply: { responseCode, rejected: rejected ?? [] } };
  }
  if (/certificate|altnames/i.test(cause))
    return { kind: 'permanent', message: `the certificate of ${host} is not trusted: ${cause}` };
  if (/wrong version number/i.test(cause))
    return {
      kind: 'permanent',
      message: `${host} does not begin with TLS on this port; set secure=false in the credential`,
    };
  if (command === 'API') return { kind: 'permanent', message: cause };
  return { kind: 'temporary', message: `could not reach ${host}: ${cause}` };
}
