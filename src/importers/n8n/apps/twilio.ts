// Twilio's own node, and that of its mail service SendGrid.

import type { JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import { appStep, limitOf, optional, renamed, required, same } from './app.ts';
import { optionalMapAt } from './records.ts';

const MORE = 'additionalFields';

const partiesOf = (node: NodeReader): Options => ({
  from: required(node, 'from'),
  to: required(node, 'to'),
  text: node.value('message', ''),
  statusUrl: optional(node, 'options.statusCallback'),
});

export const translators = [
  appStep({
    node: 'twilio',
    versions: [1],
    family: 'twilio',
    credentials: { authToken: 'twilioApi' },
    resources: {
      sms: { send: (node) => ({ type: 'send', ...partiesOf(node), whatsapp: node.value('toWhatsapp') }) },
      call: { make: (node) => ({ type: 'call', ...partiesOf(node), twiml: node.value('twiml') }) },
    },
  }),
  appStep({
    node: 'sendGrid',
    versions: [1],
    family: 'sendgrid',
    credentials: { apiKey: 'sendGridApi' },
    resources: {
      list: {
        create: (node) => ({ type: 'create-list', title: required(node, 'name') }),
        getAll: (node) => ({ type: 'list-lists', limit: limitOf(node, 100) }),
      },
      contact: {
        upsert: (node) => ({
          type: 'upsert-contact',
          email: required(node, 'email'),
          lists: optional(node, `${MORE}.listIdsUi.listIdValues.listIds`),
          fields: contactOf(node),
        }),
        get: (node) => ({ type: 'get-contact', id: required(node, node.pick('by', { id: 'contactId' })) }),
      },
      mail: { send: (node) => ({ type: 'send', ...mailOf(node) }) },
    },
  }),
];

function contactOf(node: NodeReader): JsonObject | undefined {
  const names = { firstName: 'first_name', lastName: 'last_name', postalCode: 'postal_code' };
  return unlessEmpty({
    ...renamed(node, MORE, { ...names, stateProvinceRegion: 'state_province_region', ...same('city', 'country') }),
    ...renamed(node, `${MORE}.addressUi.addressValues`, { address1: 'address_line_1', address2: 'address_line_2' }),
    custom_fields: optionalMapAt(node, `${MORE}.customFieldsUi.customFieldValues`, 'fieldId', 'fieldValue'),
  });
}

function mailOf(node: NodeReader): Options {
  const body = node.pick('contentType', { 'text/plain': 'text', 'text/html': 'html' });
  const others = { ccEmail: 'cc', bccEmail: 'bcc', replyToEmail: 'replyTo', enableSandbox: 'sandbox', sendAt: 'at' };
  return {
    from: required(node, 'fromEmail'),
    senderName: optional(node, 'fromName'),
    to: required(node, 'toEmail'),
    ...(node.flag('dynamicTemplate')
      ? { template: required(node, 'templateId'), values: optionalMapAt(node, 'dynamicTemplateFields.fields') }
      : { subject: node.value('subject'), [body]: node.value('contentValue') }),
    ...renamed(node, MORE, { ...others, ...same('attachments', 'categories') }),
    fields: unlessEmpty({
      headers: optionalMapAt(node, `${MORE}.headers.details`),
      ip_pool_name: optional(node, `${MORE}.ipPoolName`),
    }),
  };
}
