import type { Mailbox } from '../../outbound/mail/message.ts';
import { jsonObject, text } from '../../workflow/fields.ts';
import { parseable } from '../item-files.ts';
import { mailOf, messageOptions, requireRecipient } from '../mail/message.ts';
import { dateIn, dateValue } from './dates.ts';
import { defineConnector } from './define.ts';
import { operation } from './operation.ts';
import { type Fields, path } from './service.ts';
import { optionalFlag, optionalText, textList } from './values.ts';

const unlessEmpty = <Entry>(list: Entry[]): Entry[] | undefined => (list.length > 0 ? list : undefined);
const people = (list: Mailbox[]): Fields[] | undefined =>
  unlessEmpty(list.map(({ name, address }) => ({ email: address, name: name || undefined })));

const send = operation({
  summary: 'Sends a mail.',
  safety: 'once',
  options: {
    from: text.describe('A sender that SendGrid has verified.'),
    senderName: optionalText.describe('The name that the reader sees.'),
    ...messageOptions,
    template: optionalText.describe('The id of a dynamic template, in place of a subject and a body.'),
    values: jsonObject.optional().describe("The template's values."),
    categories: textList.optional().describe('Names by which SendGrid groups its figures.'),
    at: dateValue.optional().describe('When to send it, within 72 hours.'),
    sandbox: optionalFlag.describe('Have it checked, and not sent.'),
    fields: jsonObject.optional().describe("More fields of SendGrid's request, such as `headers`."),
  },
  async run(options, { api, item, services, context }) {
    const mail = await mailOf(options, item);
    requireRecipient({ ...mail, cc: [], bcc: [] });
    const { from, senderName, template, values, categories, at, sandbox } = options;
    const bodies = [
      mail.text && { type: 'text/plain', value: mail.text },
      mail.html && { type: 'text/html', value: mail.html },
    ];
    const attachments = mail.attachments.map(async ({ file, name, cid }) => ({
      filename: name,
      type: file.mimeType,
      content_id: cid,
      disposition: cid ? 'inline' : 'attachment',
      content: (await services.blobs.read(parseable(file))).toString('base64'),
    }));
    const json = {
      personalizations: [
        { to: people(mail.to), cc: people(mail.cc), bcc: people(mail.bcc), dynamic_template_data: values },
      ],
      from: { email: from.trim(), name: senderName },
      reply_to_list: people(mail.replyTo),
      subject: mail.subject || undefined,
      content: unlessEmpty(bodies.filter(Boolean)),
      template_id: template,
      categories,
      attachments: unlessEmpty(await Promise.all(attachments)),
      send_at: at ? dateIn(at, context.workflow.timezone).toUnixInteger() : undefined,
      mail_settings: sandbox ? { sandbox_mode: { enable: true } } : undefined,
      ...options.fields,
    };
    const { headers } = await api.exchange({ method: 'POST', path: '/v3/mail/send', json });
    return { messageId: headers['x-message-id'] };
  },
});

export const family = defineConnector({
  name: 'sendgrid',
  title: 'SendGrid',
  baseUrl: 'https://api.sendgrid.com',
  credentials: ['bearer'],
  errors: {
    messages: ['errors.0.field', 'errors.0.message'],
    rules: [{ status: [429], means: 'temporary', pauseUntilHeader: 'x-ratelimit-reset' }],
  },
  operations: {
    send,
    'upsert-contact': operation({
      summary: 'Adds a contact, or changes the one with that address. SendGrid does it a little later.',
      safety: 'repeatable',
      options: {
        email: text.describe('Its address.'),
        lists: textList.optional().describe('The ids of lists to put it on.'),
        fields: jsonObject.optional().describe("More fields of SendGrid's contact, such as `first_name`."),
      },
      request: ({ email, lists, fields }) => ({
        method: 'PUT',
        path: '/v3/marketing/contacts',
        json: { list_ids: lists, contacts: [{ ...fields, email }] },
      }),
    }),
    'get-contact': operation({
      summary: 'Gets a contact.',
      safety: 'read',
      options: { id: text.describe("The contact's id.") },
      request: ({ id }) => ({ path: path`/v3/marketing/contacts/${id}` }),
    }),
    'create-list': operation({
      summary: 'Makes a list of contacts.',
      safety: 'once',
      options: { title: text.describe('Its name.') },
      request: ({ title }) => ({ method: 'POST', path: '/v3/marketing/lists', json: { name: title } }),
    }),
    'list-lists': operation({
      summary: 'Lists the lists of contacts.',
      safety: 'read',
      options: {},
      request: () => ({ path: '/v3/marketing/lists' }),
      list: { items: 'result', paging: { link: '_metadata.next', size: ['page_size', 1000] } },
    }),
  },
});
