import { isIP, type LookupFunction } from 'node:net';
import type { FetchMessageObject, ImapFlow, SearchObject } from 'imapflow';
import type { Credential } from '../../credentials/credential.ts';
import { AddressRules } from '../../outbound/address-rules.ts';
import { realNetwork, resolveChecked } from '../../outbound/connector.ts';
import { MasarError, messageOf } from '../../workflow/error.ts';

const SILENCE_MS = 60_000;
const IDLE_AFTER_MS = 100;
const THIS_MACHINE = /^(?:localhost|127(?:\.\d+){3}|::1)$/;

export type Login = Credential<'imap'>['values'];

/** One connection with one mailbox open. The library answers `false` to much that goes wrong; here that throws. */
export class Mailbox {
  private client: ImapFlow | undefined;
  private closed = false;
  private readonly login: Login;

  constructor(login: Login) {
    this.login = login;
  }

  /** UIDs mean the same mails only for as long as this stays the same. */
  get validity(): string {
    return `${this.login.host} ${(this.open.mailbox || undefined)?.uidValidity}`;
  }

  async connect(path: string, readOnly: boolean, on: { mail(): void; close(): void }): Promise<void> {
    const { ImapFlow } = await import('imapflow');
    if (this.closed) throw new Error('the connection was closed');
    const { host, port, secure, user, password, allowSelfSigned, startTls } = this.login;
    // The credential spells the host out, so it may be private. Link-local addresses are refused as everywhere.
    const guard = { rules: new AddressRules([]), network: realNetwork, spelledOut: true, verifyTls: !allowSelfSigned };
    if (isIP(host)) guard.rules.check(host, host, true);
    const lookup: LookupFunction = (name, _options, callback) => resolveChecked(guard, name, callback);
    const tls = { rejectUnauthorized: guard.verifyTls, lookup, autoSelectFamily: true };
    const client = new ImapFlow({
      host,
      port,
      secure,
      // Anyone on the way can strike the offer of STARTTLS, so only this machine gets a password without it.
      doSTARTTLS: secure || (startTls && THIS_MACHINE.test(host)) ? undefined : startTls,
      tls,
      auth: { user, pass: password },
      logger: false,
      clientInfo: { name: 'Masar' },
      connectionTimeout: SILENCE_MS,
      socketTimeout: SILENCE_MS,
      autoIdleDelay: IDLE_AFTER_MS,
    });
    this.client = client;
    // An error also closes the connection, and the look that follows says what is wrong.
    client.on('error', () => {});
    await client.connect();
    await client.mailboxOpen(path, { readOnly });
    client.on('exists', on.mail).on('close', on.close);
  }

  /** Whether it still answers, for this login. Asking also makes the server tell of new mail. */
  async serves(login: Login): Promise<boolean> {
    if (!this.client?.usable || JSON.stringify(login) !== JSON.stringify(this.login)) return false;
    await this.client.noop().catch(() => {});
    return this.client.usable;
  }

  close(): void {
    this.closed = true;
    this.client?.removeAllListeners('close').close();
  }

  /** The UIDs above `uid`, in order. */
  async search(uid: number, condition: SearchObject = {}): Promise<number[]> {
    const found = await this.open.search({ ...condition, uid: `${uid + 1}:*` }, { uid: true });
    if (!Array.isArray(found)) throw new Error('the server did not carry out the search');
    // A range that ends in `*` always holds the last mail.
    return found.filter((each) => each > uid).sort((a, b) => a - b);
  }

  async envelopes(uids: number[]): Promise<FetchMessageObject[]> {
    const wanted = { uid: true, envelope: true, internalDate: true, size: true };
    const rows = await this.open.fetchAll(`${uids[0]}:${uids.at(-1)}`, wanted, { uid: true });
    const byUid = new Map(rows.filter(({ envelope }) => envelope).map((row) => [row.uid, row]));
    await this.requireGone(uids.filter((uid) => !byUid.has(uid)));
    return uids.flatMap((uid) => byUid.get(uid) ?? []);
  }

  /** Undefined if the mail has been removed meanwhile. */
  async source(uid: number): Promise<Buffer | undefined> {
    const { source } = (await this.open.fetchOne(String(uid), { source: true }, { uid: true })) || {};
    if (!source) await this.requireGone([uid]);
    return source;
  }

  async markRead(uids: number[]): Promise<void> {
    if (uids.length > 0 && !(await this.open.messageFlagsAdd(uids, ['\\Seen'], { uid: true })))
      throw new Error('the server did not let mail be marked as read');
  }

  explain(error: unknown): MasarError {
    const { host, port, user, password } = this.login;
    const { responseText, authenticationFailed, errors } = error as Record<string, unknown>;
    const cause = String(responseText ?? messageOf(Array.isArray(errors) ? errors[0] : error));
    const what = authenticationFailed ? `refused the login of ${user}` : 'cannot be read';
    return new MasarError(
      'mail-failed',
      `the mailbox at ${host}:${port} ${what}: ${cause.replaceAll(password, '[hidden]')}`,
    );
  }

  private get open(): ImapFlow {
    if (!this.client?.usable) throw new Error('the connection was lost');
    return this.client;
  }

  private async requireGone(uids: number[]): Promise<void> {
    const [first] = uids;
    const left = first === undefined ? undefined : (await this.search(first - 1)).find((uid) => uids.includes(uid));
    if (left) throw new Error(`the server lists the mail with UID ${left}, but did not give it`);
  }
}
