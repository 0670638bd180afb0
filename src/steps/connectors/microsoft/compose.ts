// Writing mail in Outlook: new ones, answers and drafts.
import { z } from 'zod';
import type { Mailbox } from '../../../outbound/mail/message.ts';
import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { fieldNames } from '../../data/fields.ts';
import { html } from '../../forms/html.ts';
import { parseable } from '../../item-files.ts';
import { mailOf, messageOptions, requireRecipient } from '../../mail/message.ts';
import { askOperation } from '../ask.ts';
import { type Call, operation } from '../operation.ts';
import { type Fields, path, type Request } from '../service.ts';
import { offByDefault, optionalFlag, optionalText, succeeded, textList } from '../values.ts';
import { MARK, markedIn, owner, rootOf } from './service.ts';

export const messageId = text.describe("The mail's id.");

const composing = {
  ...owner,
  ...messageOptions,
  from: optionalText.describe('An address that the account may send as. Default: its own.'),
  categories: textList.optional().describe('Their names.'),
  fields: jsonObject.optional().describe("More fields of Graph's message, such as `importance`."),
};
type Composing = Partial<Values<typeof composing>>;

const recipients = (list: Mailbox[]): Fields[] | undefined =>
  list.length > 0
    ? list.map(({ name, address }) => ({ emailAddress: { address, name: name || undefined } }))
    : undefined;

const asHtml = (words: string | null | undefined): string => html`${words}`.markup.replaceAll('\n', '<br>');

/** The message of a task and its link, as HTML. */
export function pageOf(url: string, options: { message: string; html: boolean; linkLabel: string }): string {
  const link = html`<p><a href="${url}">${options.linkLabel}</a></p>`.markup;
  return `<div>${options.html ? options.message : asHtml(options.message)}</div>${link}`;
}

/** Only what is given is in it, so it also serves to change a mail. */
async function messageOf(options: Composing, { item, services }: Call, mustArrive = false): Promise<Fields> {
  const mail = await mailOf(options, item);
  if (mustArrive) requireRecipient(mail);
  const content = mail.html ?? mail.text;
  const attachments = mail.attachments.map(async ({ file, name, cid }) => ({
    '@odata.type': '#microsoft.graph.fileAttachment',
    name,
    contentType: file.mimeType,
    contentId: cid,
    isInline: cid ? true : undefined,
    contentBytes: (await services.blobs.read(parseable(file))).toString('base64'),
  }));
  return {
    subject: options.subject ?? undefined,
    body: content && { contentType: mail.html ? 'html' : 'text', content },
    toRecipients: recipients(mail.to),
    ccRecipients: recipients(mail.cc),
    bccRecipients: recipients(mail.bcc),
    replyTo: recipients(mail.replyTo),
    from: options.from && { emailAddress: { address: options.from } },
    categories: options.categories,
    attachments: attachments.length > 0 ? await Promise.all(attachments) : undefined,
    ...options.fields,
  };
}

async function send(options: Composing & { keepCopy?: boolean }, call: Call): Promise<Fields> {
  const root = rootOf(options);
  const message = { ...(await messageOf(options, call, true)), ...MARK };
  const json = { message, saveToSentItems: options.keepCopy ?? true };
  const verify = markedIn(`${root}/mailFolders/sentitems/messages`);
  await call.api.send({ method: 'POST', path: `${root}/sendMail`, json, verify });
  return succeeded();
}

function sendDraft(root: string, id: string): Request {
  return { method: 'POST', path: root + path`/messages/${id}/send` };
}

export const composeOperations = {
  send: operation({
    summary: 'Sends a mail.',
    safety: 'once',
    looksUp: true,
    options: {
      ...composing,
      keepCopy: optionalFlag.describe('Keep it in Sent Items, where it can be looked up. Default: yes.'),
    },
    run: send,
  }),
  reply: operation({
    summary: 'Answers a mail, quoting it.',
    safety: 'once',
    options: {
      ...composing,
      message: messageId,
      toAll: offByDefault.describe('Answer everyone who got it, and not only its sender.'),
      draft: offByDefault.describe('Save the answer, and do not send it.'),
    },
    async run({ message: id, toAll, draft, text, html: markup, ...options }, call) {
      const root = rootOf(options);
      const message = await messageOf(options, call);
      const made = await call.api.send<JsonObject>({
        method: 'POST',
        path: root + path`/messages/${id}/${toAll ? 'createReplyAll' : 'createReply'}`,
        // The comment is put into the quoted mail as HTML.
        json: { comment: markup ?? asHtml(text), message: Object.values(message).some(Boolean) ? message : undefined },
        // A spare draft reaches nobody.
        safety: draft ? 'once' : 'repeatable',
      });
      if (!draft) await call.api.send(sendDraft(root, String(made.id)));
      return made;
    },
  }),
  'create-draft': operation({
    summary: 'Saves a draft.',
    safety: 'once',
    looksUp: true,
    options: composing,
    async run(options, call) {
      const list = `${rootOf(options)}/messages`;
      const json = { ...(await messageOf(options, call)), ...MARK };
      return call.api.send({ method: 'POST', path: list, json, verify: markedIn(list) });
    },
  }),
  'send-draft': operation({
    summary: 'Sends a draft.',
    safety: 'once',
    options: { ...owner, message: messageId, to: messageOptions.to },
    async run({ message, to, ...options }, call) {
      const root = rootOf(options);
      const json = await messageOf({ to }, call);
      if (json.toRecipients)
        await call.api.send({ method: 'PATCH', path: root + path`/messages/${message}`, json, safety: 'repeatable' });
      await call.api.send(sendDraft(root, message));
      return succeeded();
    },
  }),
  update: operation({
    summary: 'Changes a mail or a draft: marks it as read, or sets its categories.',
    safety: 'repeatable',
    options: {
      ...z.object(composing).omit({ attachments: true }).shape,
      message: messageId,
      read: optionalFlag.describe('Whether it counts as read.'),
    },
    async run(options, call) {
      const json = { isRead: options.read, ...(await messageOf(options, call)) };
      return call.api.send({ method: 'PATCH', path: rootOf(options) + path`/messages/${options.message}`, json });
    },
  }),
  ask: askOperation({
    options: {
      ...owner,
      to: fieldNames.describe('The addresses to ask. Each gets a link of its own, and the first answer counts.'),
    },
    assignees: ({ to }) => to.map((each) => /<(.*)>/.exec(each)?.[1] ?? each),
    tell: ({ to, url }, options, call) =>
      send({ mailbox: options.mailbox, to, subject: options.title, html: pageOf(url, options) }, call),
  }),
};
