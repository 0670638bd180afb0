// Reading mail in Outlook.
import { z } from 'zod';
import type { FileHandle, Files } from '../../../engine/item.ts';
import { MasarError } from '../../../workflow/error.ts';
import type { Values } from '../../../workflow/fields.ts';
import { type JsonObject, valueAt } from '../../../workflow/json.ts';
import type { Client } from '../client.ts';
import { dateIn, dateValue } from '../dates.ts';
import { connectorPoller, pagesSince, type TimeCursor } from '../poller.ts';
import { path, type Request } from '../service.ts';
import { offByDefault, optionalFlag, optionalText, textList } from '../values.ts';
import { filter, OUTLOOK, owner, quoted, rootOf, select, VALUES } from './service.ts';

const BRIEF = 'id,conversationId,subject,bodyPreview,from,toRecipients,categories,hasAttachments';

export const formatOptions = {
  ...owner,
  brief: offByDefault.describe('Give only the main fields, with plain addresses in `from` and `to`.'),
  select,
  attachments: offByDefault.describe('Fetch the attached files.'),
  filePrefix: z.string().default('attachment_').describe('The files are named with this and a number.'),
};
type Format = Values<typeof formatOptions>;

export const filterOptions = {
  folders: textList.default([]).describe('The ids of folders to keep to.'),
  exceptFolders: textList.default([]).describe('The ids of folders to leave out.'),
  sender: optionalText.describe('An address, or a name.'),
  status: z.enum(['read', 'unread']).optional().describe('Default: both.'),
  hasAttachments: optionalFlag.describe('Only mail with files, or only mail without.'),
  receivedAfter: dateValue.optional().describe('A date.'),
  receivedBefore: dateValue.optional().describe('A date.'),
  filter,
};

export function filterOf(options: Values<typeof filterOptions>, zone: string, first?: string): string {
  const { folders, exceptFolders, sender, status, hasAttachments, receivedAfter, receivedBefore } = options;
  const time = (given: string | number): string => dateIn(given, zone).toUTC().toISO();
  const conditions = [
    first,
    receivedAfter && `receivedDateTime ge ${time(receivedAfter)}`,
    receivedBefore && `receivedDateTime le ${time(receivedBefore)}`,
    folders.map((id) => `parentFolderId eq ${quoted(id)}`).join(' or '),
    ...exceptFolders.map((id) => `parentFolderId ne ${quoted(id)}`),
    sender && `from/emailAddress/address eq ${quoted(sender)} or from/emailAddress/name eq ${quoted(sender)}`,
    status && `isRead eq ${status === 'read'}`,
    hasAttachments !== undefined && `hasAttachments eq ${hasAttachments}`,
    options.filter,
  ].filter(Boolean);
  return conditions.map((each) => (conditions.length > 1 ? `(${each})` : each)).join(' and ');
}

export function selectionOf({ brief, select, attachments }: Format): string | undefined {
  if (brief) return BRIEF;
  return select.length > 0 ? [...new Set([...select, ...(attachments ? ['hasAttachments'] : [])])].join() : undefined;
}

export function attachmentsOf(options: { mailbox: string | undefined; message: string }): Request {
  const query = { $select: 'id,lastModifiedDateTime,name,contentType,size,isInline' };
  return { path: rootOf(options) + path`/messages/${options.message}/attachments`, query };
}

export async function fetchAttachment(api: Client, list: Request, about: JsonObject): Promise<FileHandle> {
  const { file } = await api.exchange({ path: list.path + path`/${String(about.id)}/$value`, reply: 'file' });
  if (!file) throw new MasarError('bad-reply', `Outlook gave no content for "${about.name}"`);
  return { ...file, fileName: String(about.name), mimeType: String(about.contentType ?? file.mimeType) };
}

export async function contentOf(
  api: Client,
  mail: JsonObject,
  format: Format,
): Promise<{ json: JsonObject; files?: Files }> {
  const json = format.brief ? briefly(mail) : mail;
  if (!format.attachments || !mail.hasAttachments) return { json };
  const list = attachmentsOf({ ...format, message: String(mail.id) });
  // A link to a file in the cloud has no content here.
  const attached = (await api.list(list, VALUES)).filter((each) => !/reference/.test(String(each['@odata.type'])));
  const files: Files = {};
  for (const [index, about] of attached.entries())
    files[format.filePrefix + index] = await fetchAttachment(api, list, about);
  return { json, files };
}

function briefly({ from, toRecipients, '@odata.etag': _etag, ...rest }: JsonObject): JsonObject {
  const address = (party: unknown): string | null => (valueAt(party, ['emailAddress', 'address']) as string) ?? null;
  return { ...rest, from: address(from), to: ((toRecipients ?? []) as JsonObject[]).map(address) };
}

const watching = { ...filterOptions, ...formatOptions };

export const mailTrigger = connectorPoller<typeof watching, TimeCursor>(OUTLOOK, {
  name: 'mail',
  summary: 'Starts for each new mail in the inbox, or in the folders that it names.',
  options: watching,
  order: 'newest-first',
  identity: ({ mailbox }) => mailbox ?? 'me',
  pages: (options, look) =>
    pagesSince(look, async function* (from) {
      const { api, zone } = look;
      const isWhole = options.folders.length + options.exceptFolders.length > 0;
      const selected = selectionOf(options);
      const request = {
        path: `${rootOf(options)}${isWhole ? '' : '/mailFolders/inbox'}/messages`,
        query: {
          $filter: filterOf(options, zone, `receivedDateTime ge ${new Date(from).toISOString()}`),
          $orderby: 'receivedDateTime desc',
          $select: selected && [...new Set([...selected.split(','), 'internetMessageId'])].join(),
        },
      };
      // A mail gets another `id` when it is moved, so it is known by the one that its sender gave it.
      for await (const page of api.pages(request, VALUES))
        yield page.map((mail) => ({
          id: String(mail.internetMessageId ?? mail.id),
          read: () => contentOf(api, mail, options),
        }));
    }),
});
