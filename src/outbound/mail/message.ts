// A mail and its receipt as the journal keeps them.
import type { FileHandle } from '../../engine/item.ts';

export type Mailbox = { name: string; address: string };

export type Mail = {
  from: Mailbox;
  to: Mailbox[];
  cc: Mailbox[];
  bcc: Mailbox[];
  replyTo: Mailbox[];
  subject: string;
  text?: string;
  html?: string;
  /** One with a `cid` is shown inside the HTML. */
  attachments: { file: FileHandle; name: string; cid?: string }[];
};

export type MailRequest = Mail & { credential: string; skipTlsVerification?: boolean; skipRefused?: boolean };

/** Servers take recipients one by one, so a mail can go to some and be refused for others. */
export type MailReceipt = {
  messageId: string;
  accepted: string[];
  rejected: string[];
  response: string;
  envelope: { from: string; to: string[] };
};
