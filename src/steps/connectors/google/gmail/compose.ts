// Writing mail: new ones, answers and drafts.
import { hash } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { z } from 'zod';
import { attachmentsOf } from '../../../../outbound/mail/attachments.ts';
import type { Mail } from '../../../../outbound/mail/message.ts';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { fieldNames } from '../../../data/fields.ts';
import { html } from '../../../forms/html.ts';
import { mailOf, messageOptions, requireRecipient } from '../../../mail/message.ts';
import { askOperation } from '../../ask.ts';
import { type Call, operation } from '../../operation.ts';
import { ACTION_KEY, path } from '../../service.ts';
import { withContent } from '../service.ts';
import { headerOf, ME, type Message, messageId, sampleMessage, threadId } from './messages.ts';

const MESSAGE_ID = `${ACTION_KEY}@mail.gmail.com`;

const senderOptions = {
  from: text.optional().describe("One of the account's aliases. Default: its own address."),
  senderName: text.optional().describe('The name that the reader sees.'),
};

type Sender = Values<typeof senderOptions>;
type Outgoing = Omit<Mail, 'from'> & Sender & { threadId?: string | undefined; answers?: Message | undefined };

async function ownAddress({ api }: Call): Promise<string> {
  return (
    await api.send<{ emailAddress: string }>({
      path: `${ME}/profile`,
      sample: () => ({ emailAddress: 'me@example.com' }),
    })
  ).emailAddress;
}

async function post(kind: 'send' | 'draft', mail: Outgoing, call: Call, isSecret = false): Promise<JsonObject> {
  const { default: MailComposer } = await import('nodemailer/lib/mail-composer');
  const { blobs } = call.services;
  const { to, cc, bcc, replyTo, subject, text, html, senderName = '', threadId, answers } = mail;
  const address = mail.from || (senderName && (await ownAddress(call)));
  const inReplyTo = answers && headerOf(answers, 'message-id');
  const composed = new MailComposer({
    to,
    cc,
    bcc,
    replyTo,
    subject,
    text,
    html,
    inReplyTo,
    from: address ? { name: senderName, address } : undefined,
    references: answers && [headerOf(answers, 'references'), inReplyTo].filter(Boolean).join(' '),
    attachments: await attachmentsOf(mail, blobs),
    // The same mail gives the same bytes, so that a second one can be known while the first is in doubt.
    baseBoundary: hash('sha256', JSON.stringify(mail)).slice(0, 24),
    messageId: `<${MESSAGE_ID}>`,
    newline: 'windows',
  }).compile();
  composed.keepBcc = true;
  const source = await readText(composed.createReadStream());
  const bodyAt = source.indexOf('\r\n\r\n');
  const [head, body] = [source.slice(0, bodyAt), source.slice(bodyAt)];
  // Encoding breaks a link into lines, which would no longer be masked.
  if (isSecret) call.context.conceal([body]);
  const content =
    mail.attachments.length > 0 ? await blobs.put(Buffer.from(body), { mimeType: 'message/rfc822' }) : body;
  const list = kind === 'send' ? 'messages' : 'drafts';
  return call.api.send({
    method: 'POST',
    path: `/upload${ME}/${kind === 'send' ? 'messages/send' : 'drafts'}`,
    query: { uploadType: 'multipart' },
    // Gmail dates the mail itself.
    ...withContent(kind === 'send' ? { threadId } : { message: { threadId } }, 'message/rfc822', [
      head.replace(/^Date: .*\r\n/m, ''),
      content,
    ]),
    verify: {
      path: `${ME}/${list}`,
      query: { q: `rfc822msgid:${MESSAGE_ID}`, includeSpamTrash: true },
      found: (found: Record<string, JsonObject[]>) => found[list]?.[0],
      // Gmail may give a mail an id of its own.
      provesPresenceOnly: true,
    },
  });
}

function headersOfMessage(id: string, { api }: Call): Promise<Message> {
  return api.send({ path: ME + path`/messages/${id}`, query: { format: 'metadata' }, sample: () => sampleMessage(id) });
}

async function lastOfThread(id: string, { api }: Call): Promise<Message | undefined> {
  const thread = await api.send<{ messages: Message[] }>({
    path: ME + path`/threads/${id}`,
    query: { format: 'metadata' },
    sample: () => ({ messages: [sampleMessage(id)] }),
  });
  return thread.messages.findLast(({ labelIds }) => !labelIds?.includes('DRAFT'));
}

export const send = operation({
  summary: 'Sends a mail.',
  safety: 'once',
  looksUp: true,
  options: { ...messageOptions, ...senderOptions },
  async run(options, call) {
    const mail = await mailOf(options, call.item);
    requireRecipient(mail);
    return post('send', { ...mail, from: options.from, senderName: options.senderName }, call);
  },
});

export const reply = operation({
  summary: 'Answers a mail, in its thread.',
  safety: 'once',
  looksUp: true,
  options: {
    message: messageId.optional(),
    thread: threadId.optional().describe('Instead, the id of a thread, whose last mail is answered.'),
    audience: z
      .enum(['sender', 'recipients', 'all', 'none'])
      .default('sender')
      .describe('Who gets it, beside `to`: the sender of that mail, the others to whom it was addressed, or both.'),
    ...messageOptions,
    subject: messageOptions.subject.describe('Default: that of the mail. Another one starts a new thread.'),
    ...senderOptions,
  },
  async run(options, call) {
    const { message, thread, audience, from, senderName } = options;
    const answers = message ? await headersOfMessage(message, call) : thread && (await lastOfThread(thread, call));
    if (!answers) throw new MasarError('bad-option', 'there is no mail to answer', { field: 'message' });
    const { default: parse } = await import('nodemailer/lib/addressparser');
    const people = (header: string): Mail['to'] =>
      parse(headerOf(answers, header), { flatten: true }).filter(({ address }) => address);
    const mail = await mailOf(options, call.item);
    if (audience === 'sender' || audience === 'all')
      mail.to.push(...people(headerOf(answers, 'reply-to') ? 'reply-to' : 'from'));
    if (audience === 'recipients' || audience === 'all') {
      const known = new Set(
        [await ownAddress(call), ...mail.to.map(({ address }) => address)].map((each) => each.toLowerCase()),
      );
      mail.to.push(...people('to').filter(({ address }) => !known.has(address.toLowerCase())));
    }
    requireRecipient(mail);
    mail.subject ||= headerOf(answers, 'subject') ?? '';
    return post('send', { ...mail, from, senderName, threadId: answers.threadId, answers }, call);
  },
});

export const createDraft = operation({
  summary: 'Saves a draft.',
  safety: 'once',
  looksUp: true,
  options: { ...messageOptions, ...senderOptions, thread: threadId.optional().describe('The thread that it answers.') },
  async run(options, call) {
    const { from, senderName, thread } = options;
    const answers = thread ? await lastOfThread(thread, call) : undefined;
    return post(
      'draft',
      { ...(await mailOf(options, call.item)), from, senderName, threadId: thread || undefined, answers },
      call,
    );
  },
});

export const ask = askOperation({
  options: {
    to: fieldNames.describe('The addresses to ask. Each gets a link of its own, and the first answer counts.'),
  },
  assignees: ({ to }) => to.map((each) => /<(.*)>/.exec(each)?.[1] ?? each),
  async tell({ to, url }, { title, message, linkLabel, html: isHtml }, call) {
    const link = html`<p><a href="${url}">${linkLabel}</a></p>`.markup;
    const body = isHtml
      ? { html: `<div style="white-space: pre-line">${message}</div>${link}` }
      : { text: `${message}\n\n${linkLabel}: ${url}` };
    return post('send', await mailOf({ to, subject: title, ...body }, call.item), call, true);
  },
});
