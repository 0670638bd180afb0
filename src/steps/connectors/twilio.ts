// Twilio takes no key for a message or a call, so one that gets no reply is held in doubt.

import { MasarError } from '../../workflow/error.ts';
import { text } from '../../workflow/fields.ts';
import { xmlLanguage } from '../../workflow/languages/index.ts';
import { optionIn } from '../../workflow/languages/language.ts';
import { html } from '../forms/html.ts';
import { defineConnector } from './define.ts';
import { type Call, operation } from './operation.ts';
import { type Fields, path, type Request } from './service.ts';
import { offByDefault, optionalText, textList } from './values.ts';

const parties = {
  from: text.describe("One of the account's numbers, or the id of a messaging service."),
  to: text.describe('A phone number, with `+` and its country code.'),
  account: optionalText.describe("The account's id. Default: the credential's user, or the end of its `baseUrl`."),
  statusUrl: optionalText.describe('Where Twilio reports what became of it.'),
};
type Common = { credential?: string; account: string | undefined; statusUrl: string | undefined };

async function create(list: string, form: Fields, options: Common, { services }: Call): Promise<Request> {
  const request = { method: 'POST', form: { ...form, StatusCallback: options.statusUrl } } as const;
  const reference = String(options.credential);
  if ((await services.credentials.baseUrl(reference))?.includes('/Accounts/')) return { ...request, path: `/${list}` };
  const account = options.account ?? (await services.credentials.stored(reference)).written.user;
  // An API key does not say whose it is.
  if (typeof account !== 'string' || account.startsWith('SK'))
    throw new MasarError('bad-option', "with this credential, give the account's id", { field: 'account' });
  return { ...request, path: path`/2010-04-01/Accounts/${account}/${list}` };
}

export const family = defineConnector({
  name: 'twilio',
  title: 'Twilio',
  languageOf: optionIn('text', xmlLanguage, 'twiml'),
  baseUrl: 'https://api.twilio.com',
  credentials: ['basic'],
  errors: { messages: ['message'] },
  operations: {
    send: operation({
      summary: 'Sends a text message, by SMS or WhatsApp.',
      safety: 'once',
      options: {
        ...parties,
        text: text.describe('Up to 1,600 characters.'),
        media: textList.optional().describe('The URLs of pictures or files to send with it.'),
        whatsapp: offByDefault.describe('Send it by WhatsApp.'),
      },
      async run(options, call) {
        const { from, to, text, media, whatsapp } = options;
        const address = (number: string): string => (whatsapp ? number.replace(/^(whatsapp:)?/, 'whatsapp:') : number);
        const sender = /^MG[\da-f]{32}$/.test(from) ? { MessagingServiceSid: from } : { From: address(from) };
        const form = { ...sender, To: address(to), Body: text, MediaUrl: media };
        return call.api.send(await create('Messages.json', form, options, call));
      },
    }),
    call: operation({
      summary: 'Rings a number and speaks a text.',
      safety: 'once',
      options: { ...parties, text: text.describe('What is said.'), twiml: offByDefault.describe('The text is TwiML.') },
      async run(options, call) {
        const { from, to, text, twiml } = options;
        const form = { From: from, To: to, Twiml: twiml ? text : html`<Response><Say>${text}</Say></Response>`.markup };
        return call.api.send(await create('Calls.json', form, options, call));
      },
    }),
  },
});
