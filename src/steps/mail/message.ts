// What any step that sends mail is told about the mail.
import { z } from 'zod';
import type { Item } from '../../engine/item.ts';
import type { Mail } from '../../outbound/mail/message.ts';
import { MasarError } from '../../workflow/error.ts';
import { listOf, text, type Values } from '../../workflow/fields.ts';
import { requiredFile } from '../item-files.ts';

export const mailbox = z.union([z.string(), z.strictObject({ name: text.optional(), address: z.string() })]);
const mailboxes = z.union([mailbox, z.array(mailbox)]).nullish();

export const messageOptions = {
  to: mailboxes.describe(
    '`ops@example.com` or `Ops <ops@example.com>`: one, a list, or text with commas between. Give a name from data as `{ name, address }`.',
  ),
  cc: mailboxes.describe('Written like `to`.'),
  bcc: mailboxes.describe('Written like `to`. The other recipients do not see them.'),
  replyTo: mailboxes.describe('Where answers go, if not to `from`.'),
  subject: text.nullish().describe('One line.'),
  text: text.nullish().describe('The body as plain text.'),
  html: text.nullish().describe('The body as HTML. With `text` too, the reader is shown one of them.'),
  attachments: z
    .union([z.string(), z.array(z.string().nullish())])
    .nullish()
    .describe(
      "The names of the item's files, as a list or with commas between. One that the HTML names as `cid:NAME` is shown there.",
    ),
};

export type MessageOptions = Values<typeof messageOptions>;

export async function mailOf(values: MessageOptions, item: Item): Promise<Omit<Mail, 'from'>> {
  const { mailboxesIn } = await import('./addresses.ts');
  const { subject, text, html } = values;
  const [to = [], cc = [], bcc = [], replyTo = []] = (['to', 'cc', 'bcc', 'replyTo'] as const).map((field) =>
    mailboxesIn(values[field], field),
  );
  const names = listOf(values.attachments).flatMap((list) => list?.split(',').map((name) => name.trim()) ?? []);
  const attachments = [...new Set(names.filter(Boolean))].map((name) => {
    const file = requiredFile(item, name);
    return { file, name: file.fileName ?? name, ...(html?.includes(`cid:${name}`) && { cid: name }) };
  });
  return { to, cc, bcc, replyTo, subject: subject ?? '', ...(text && { text }), ...(html && { html }), attachments };
}

export function requireRecipient({ to, cc, bcc }: Pick<Mail, 'to' | 'cc' | 'bcc'>): void {
  if (to.length + cc.length + bcc.length === 0)
    throw new MasarError('bad-address', 'the mail has no recipient', { field: 'to' });
}
