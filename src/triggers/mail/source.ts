import type { FetchMessageObject } from 'imapflow';
import type { Clock } from '../../engine/ports.ts';
import type { Services } from '../../steps/define.ts';
import { inBatches } from '../../workflow/collections.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { limits } from '../../workflow/limits.ts';
import { DAY } from '../../workflow/time.ts';
import type { Content, Look, Page, Source } from '../poll/source.ts';
import type { Login, Mailbox } from './mailbox.ts';
import type { MailOptions } from './options.ts';

const ENVELOPES_AT_ONCE = 500;
/** A page is stored whole, so it ends after this many mails that start something, or this much of them. */
const [MAILS_PER_PAGE, BYTES_PER_PAGE] = [20, 16 * 1024 * 1024];
/** After renumbering, an unknown mail this much older than the last one seen is history, such as a merged archive. */
const OLD_AFTER_MS = DAY;
const RECONNECT_AFTER_MS = 1000;

interface Cursor {
  validity: string;
  uid: number;
  movedAt: number;
  /** The server has numbered its mails anew: when that was noticed, the highest UID then, and what is too old. */
  renumbered?: { at: number; uid: number; oldBefore: number } | undefined;
  /** Stored, and perhaps not yet marked as read. */
  unmarked?: number[] | undefined;
}

/** A UID above the cursor proves a mail new. Only where the server has renumbered them do envelopes decide. */
export class MailSource implements Source<Cursor> {
  readonly keepIds = true;
  private readonly options: MailOptions;
  private readonly services: Services;
  private readonly clock: Clock;
  private mailbox: Mailbox | undefined;
  private wake = (): void => {};

  constructor(options: MailOptions, services: Services, clock: Clock) {
    this.options = options;
    this.services = services;
    this.clock = clock;
  }

  listen(wake: () => void): void {
    this.wake = wake;
  }

  close(): void {
    this.mailbox?.close();
  }

  /** The host is left out: an account that moves is a mailbox whose mails were numbered anew. */
  async identity(): Promise<string> {
    return JSON.stringify([(await this.login()).user, this.options.mailbox.replace(/^inbox$/i, 'INBOX')]);
  }

  async *pages(look: Look<Cursor>): AsyncGenerator<Page<Cursor>> {
    const mailbox = await this.connected(look.signal);
    try {
      yield* this.pagesOf(mailbox, look);
    } catch (error) {
      mailbox.close();
      throw mailbox.explain(error);
    }
  }

  private async *pagesOf(mailbox: Mailbox, { cursor: last, notingUpTo }: Look<Cursor>): AsyncGenerator<Page<Cursor>> {
    const { validity } = mailbox;
    const { where, markRead } = this.options;
    let { unmarked = [], ...cursor }: Cursor =
      last?.validity === validity ? last : { validity, uid: 0, movedAt: last?.movedAt ?? this.clock.now() };
    if (markRead) await mailbox.markRead(unmarked);
    const uids = await mailbox.search(cursor.uid);
    if (last && last.validity !== validity)
      cursor.renumbered = { at: this.clock.now(), uid: uids.at(-1) ?? 0, oldBefore: last.movedAt - OLD_AFTER_MS };
    const matching: Set<number>[] = [];
    if (uids.length > 0)
      for (const each of listOf(where)) matching.push(new Set(await mailbox.search(cursor.uid, each)));

    for (const batch of inBatches(uids, ENVELOPES_AT_ONCE)) {
      const mails = (await mailbox.envelopes(batch)).map((mail) => {
        // Servers keep the time of arrival to the second.
        const arrived = new Date(mail.internalDate ?? 0).getTime();
        const at = Math.min(arrived + 999, this.clock.now());
        const { renumbered } = cursor;
        const surelyNew = !renumbered || (mail.uid > renumbered.uid && arrived + 999 >= renumbered.at);
        const old = at <= (notingUpTo ?? -1) || (!surelyNew && at < (renumbered?.oldBefore ?? 0));
        const wanted = !old && matching.every((set) => set.has(mail.uid));
        return { mail, wanted, entry: { id: fingerprintOf(mail), at, surelyNew } };
      });
      for (const page of inPages(mails)) {
        unmarked = markRead ? page.flatMap(({ mail, wanted }) => (wanted && fits(mail) ? mail.uid : [])) : [];
        cursor = { ...cursor, uid: page.at(-1)?.mail.uid ?? cursor.uid, movedAt: this.clock.now() };
        const entries = page.map(({ mail, wanted, entry }) => ({
          ...entry,
          read: () => (wanted ? this.read(mailbox, mail) : undefined),
        }));
        yield { entries, cursor: { ...cursor, unmarked } };
        await mailbox.markRead(unmarked);
      }
    }
    yield { entries: [], cursor };
  }

  private async read(mailbox: Mailbox, mail: FetchMessageObject): Promise<Content | undefined> {
    const { uid, envelope: { subject = '', from = [] } = {} } = mail;
    const refusal = (cause: string): MasarError =>
      new MasarError('bad-entry', `the mail with UID ${uid} ${cause}; it is still in the mailbox`, {
        details: { uid, subject, from: { address: from[0]?.address ?? '' } },
      });
    if (!fits(mail)) throw refusal(`is over the limit of ${limits.mailBytes} bytes`);
    const source = await mailbox.source(uid).catch((error: unknown) => Promise.reject(mailbox.explain(error)));
    const { contentOf } = await import('./content.ts');
    return source && contentOf({ uid, source }, this.options, this.services.blobs, refusal);
  }

  private async login(): Promise<Login> {
    const { values } = await this.services.credentials.get(this.options.credential, ['imap']);
    return this.options.skipTlsVerification ? { ...values, allowSelfSigned: true } : values;
  }

  private async connected(signal: AbortSignal): Promise<Mailbox> {
    const [login, { Mailbox }] = await Promise.all([this.login(), import('./mailbox.ts')]);
    if (this.mailbox && (await this.mailbox.serves(login))) return this.mailbox;
    this.close();
    signal.throwIfAborted();
    const mailbox = new Mailbox(login);
    this.mailbox = mailbox;
    const on = { mail: this.wake, close: () => void setTimeout(this.wake, RECONNECT_AFTER_MS).unref() };
    await mailbox.connect(this.options.mailbox, !this.options.markRead, on).catch((error: unknown) => {
      mailbox.close();
      throw mailbox.explain(error);
    });
    return mailbox;
  }
}

const fits = ({ size = 0 }: FetchMessageObject): boolean => size <= limits.mailBytes;

function fingerprintOf({ envelope: { messageId, date, subject, from } = {}, size }: FetchMessageObject): string {
  return JSON.stringify([messageId || size, date, subject, from?.[0]?.address]);
}

function* inPages<Mail extends { mail: FetchMessageObject; wanted: boolean }>(mails: Mail[]): Generator<Mail[]> {
  let [start, count, bytes] = [0, 0, 0];
  for (const [index, { mail, wanted }] of mails.entries()) {
    if (wanted) [count, bytes] = [count + 1, bytes + (mail.size ?? 0)];
    if (count < MAILS_PER_PAGE && bytes < BYTES_PER_PAGE && index < mails.length - 1) continue;
    yield mails.slice(start, index + 1);
    [start, count, bytes] = [index + 1, 0, 0];
  }
}
