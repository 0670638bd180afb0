// Finding and reading mail.

import { z } from 'zod';
import type { Content } from '../../../../triggers/poll/source.ts';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { byPlace, optionIn } from '../../../../workflow/languages/language.ts';
import { fieldNames } from '../../../data/fields.ts';
import type { Services } from '../../../define.ts';
import type { Client } from '../../client.ts';
import { dateIn, dateValue } from '../../dates.ts';
import { path, type Request } from '../../service.ts';

export const ME = '/gmail/v1/users/me';

export type Label = { id: string; name: string };
export type Message = {
  id: string;
  threadId: string;
  labelIds?: string[];
  payload?: { mimeType?: string; headers?: { name: string; value: string }[] };
};

export const messageId = text.describe('The id of the mail.');
export const threadId = text.describe('The id of the thread.');
export const labelNames = fieldNames.describe('Labels, by id or by name.');

export const filterOptions = {
  search: text.optional().describe("As in Gmail's search box."),
  sender: text.optional().describe('Part of the name or address of the sender.'),
  labels: labelNames.default([]).describe('Labels that it has, all of them, by id or by name.'),
  status: z.enum(['read', 'unread']).optional().describe('Default: both.'),
  spamAndTrash: z.boolean().default(false).describe('Also look in spam and in the bin.'),
};

export const periodOptions = {
  receivedAfter: dateValue.optional().describe('A date or a time.'),
  receivedBefore: dateValue.optional().describe('A date or a time.'),
};

export const formatOptions = {
  format: z
    .enum(['parsed', 'summary', 'full', 'metadata', 'minimal', 'raw', 'ids'])
    .default('parsed')
    .describe(
      '`parsed` has the text and every header, and `summary` a snippet, the labels and the main headers. The others are as Gmail gives them.',
    ),
  attachments: z.boolean().default(false).describe('With `parsed`, the attachments become files of the item.'),
  filePrefix: z.string().default('attachment_').describe('The files are named by this and a number from 0.'),
};

type Filter = Values<typeof filterOptions & typeof periodOptions>;
type Format = Values<typeof formatOptions>;

const MAIN_HEADERS = ['From', 'To', 'Cc', 'Bcc', 'Subject'];
const LABEL_ID = /^(?:Label_\d+|INBOX|SPAM|TRASH|UNREAD|STARRED|IMPORTANT|SENT|DRAFT|CHAT|CATEGORY_[A-Z]+)$/;

export function sampleMessage(id: string): JsonObject {
  const headers = Object.entries({ From: 'sender@example.com', To: 'me@example.com', Subject: 'A mail' });
  return { id, threadId: id, payload: { headers: headers.map(([name, value]) => ({ name, value })) } };
}

export function headerOf({ payload }: Message, name: string): string | undefined {
  return payload?.headers?.find((header) => header.name.toLowerCase() === name)?.value;
}

/** One account, for one item or one look. */
export class Mailbox {
  private readonly api: Client;
  private readonly services: Services;
  private known: Promise<Label[]> | undefined;

  constructor({ api, services }: { api: Client; services: Services }) {
    this.api = api;
    this.services = services;
  }

  labels(): Promise<Label[]> {
    this.known ??= this.api.send<{ labels?: Label[] }>({ path: `${ME}/labels` }).then(({ labels = [] }) => labels);
    return this.known;
  }

  async labelIds(given: string[]): Promise<string[]> {
    const labels = given.every((each) => LABEL_ID.test(each)) ? [] : await this.labels();
    return given.map((each) => {
      const id = LABEL_ID.test(each)
        ? each
        : labels.find(({ id, name }) => id === each || name.toLowerCase() === each.toLowerCase())?.id;
      if (id) return id;
      throw new MasarError(
        'not-found',
        `there is no label "${each}"; there are ${labels.map(({ name }) => name).join(', ')}`,
      );
    });
  }

  async listing(list: 'messages' | 'threads', filter: Filter, zone: string, ...more: string[]): Promise<Request> {
    const { search, sender, status, receivedAfter, receivedBefore } = filter;
    const terms = [
      search && (/\bOR\b/.test(search) ? `(${search})` : search),
      // Nothing escapes a quote in a search, and Gmail pays none any heed.
      sender && `from:"${sender.replace(/["“”]/g, ' ')}"`,
      status && `is:${status}`,
      receivedAfter && `after:${dateIn(receivedAfter, zone).toUnixInteger()}`,
      receivedBefore && `before:${dateIn(receivedBefore, zone).toUnixInteger()}`,
      ...more,
    ];
    const q = terms.filter(Boolean).join(' ') || undefined;
    return {
      path: `${ME}/${list}`,
      query: { q, labelIds: await this.labelIds(filter.labels), includeSpamTrash: filter.spamAndTrash },
    };
  }

  async read(list: 'messages' | 'drafts', id: string, options: Format): Promise<Content> {
    const { format } = options;
    const where = ME + path`/${list}/${id}`;
    if (format === 'parsed') return this.parsed(where, options);
    const query = { format: { summary: 'metadata', ids: 'minimal' }[format as string] ?? format };
    const found = await this.api.send<Message & { message?: Message }>({ path: where, query });
    return { json: format === 'summary' ? { ...(await this.summaryOf(found.message ?? found)), id } : found };
  }

  async summaryOf(message: Message): Promise<JsonObject> {
    const { labelIds = [], payload: { headers, ...payload } = {}, ...rest } = message;
    const labels = (await this.labels())
      .filter(({ id }) => labelIds.includes(id))
      .map(({ id, name }) => ({ id, name }));
    const main = MAIN_HEADERS.map((name) => [name, headerOf(message, name.toLowerCase())]).filter(
      ([, value]) => value !== undefined,
    );
    return { ...rest, payload, labels, ...Object.fromEntries(main) };
  }

  private async parsed(where: string, { attachments, filePrefix }: Format): Promise<Content> {
    const { contentOf } = await import('../../../../triggers/mail/content.ts');
    const { blobs } = this.services;
    // As a file, the mail and its attachments stay out of the journal.
    const { file } = await this.api.exchange({ path: where, query: { format: 'raw' }, reply: 'file' });
    const found = JSON.parse(String(file && (await blobs.read(file))));
    const { raw, id, threadId, labelIds, sizeEstimate } = found.message ?? found;
    const { json, files } = await contentOf(
      { uid: 0, source: Buffer.from(raw, 'base64url') },
      { item: 'parsed', attachments: attachments ? 'all' : 'none', filePrefix },
      blobs,
      (cause) => new MasarError('bad-entry', `the mail ${id} ${cause}`, { details: { id, threadId } }),
    );
    const { attributes, ...mail } = json;
    return {
      json: { id: found.id, threadId, labelIds, sizeEstimate, ...mail, ...(found.message && { messageId: id }) },
      files,
    };
  }
}

/** Gmail's search has quotes, and no way to write one between them. */
const searchLanguage = byPlace((before) => (text) => {
  const words = text.replace(/["“”]/g, ' ');
  const isQuoted = before.split('"').length % 2 === 0;
  return isQuoted || /^[\p{L}\p{N}][\p{L}\p{N}_.@+/-]*$/u.test(words) ? words : `"${words}"`;
});

export const languageOfSearch = optionIn('search', searchLanguage);
