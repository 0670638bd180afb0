// A mail as an item with files.

import { posix } from 'node:path';
import libmime from 'libmime';
import type { AddressObject, ParsedMail } from 'mailparser';
import type { Files } from '../../engine/item.ts';
import { convertByLength } from '../../steps/converter/converter.ts';
import type { Blobs } from '../../store/blobs.ts';
import { messageOf } from '../../workflow/error.ts';
import { listOf } from '../../workflow/fields.ts';
import { plainJson } from '../../workflow/json.ts';
import type { Content } from '../poll/source.ts';
import type { MailOptions } from './options.ts';

const SHAPES = { fields: asFields, flat: asFlat, parsed: asParsed };
const FLAT_HEADERS = new Set(['from', 'to', 'cc', 'subject', 'date']);

export async function contentOf(
  { uid, source }: { uid: number; source: Buffer },
  { item, attachments, filePrefix }: Pick<MailOptions, 'item' | 'attachments' | 'filePrefix'>,
  blobs: Blobs,
  refusal: (cause: string) => Error,
): Promise<Content> {
  if (item === 'body') return { json: { raw: source.toString().replace(/^.*?(?:^|\n)\r?\n/s, '') } };
  const reading = {
    keepCidLinks: item !== 'parsed',
    skipTextToHtml: item !== 'parsed',
    skipHtmlToText: item === 'flat',
  };
  const mail = await convertByLength('readMail', { source, reading }, source.length).catch((error: unknown) => {
    throw refusal(`cannot be parsed: ${messageOf(error)}`);
  });

  const files: Files = {};
  const kept = mail.attachments.filter(
    ({ contentDisposition }) =>
      attachments === 'all' || (attachments === 'attached' && contentDisposition === 'attachment'),
  );
  for (const [index, { content, contentType, filename = '' }] of kept.entries()) {
    const fileName = posix.basename(filename.replaceAll('\\', '/'));
    files[`${filePrefix}${index}`] = await blobs.put(content, { mimeType: contentType, ...(fileName && { fileName }) });
  }
  const json = plainJson(SHAPES[item](mail, uid));
  return kept.length > 0 ? { json, files } : { json };
}

function asFields(mail: ParsedMail, uid: number): object {
  const people = (field: AddressObject | AddressObject[] | undefined): object[] =>
    listOf(field)
      .flatMap(({ value }) => value.flatMap((each) => each.group ?? each))
      .map(({ name, address = '' }) => ({ name, address }));
  const { subject = '', text = '', html, date, messageId, inReplyTo } = mail;
  return {
    from: people(mail.from)[0] ?? null,
    to: people(mail.to),
    cc: people(mail.cc),
    replyTo: people(mail.replyTo),
    subject,
    date,
    text,
    html: html || '',
    messageId,
    inReplyTo,
    references: listOf(mail.references),
    headers: Object.fromEntries(headersOf(mail)),
    uid,
  };
}

function asFlat(mail: ParsedMail, uid: number): object {
  const headers = [...headersOf(mail)];
  const asSent = (text: string | false | undefined): string => (text || '').replace(/\r?\n/g, '\r\n');
  return {
    textHtml: asSent(mail.html),
    textPlain: asSent(mail.text),
    metadata: Object.fromEntries(headers.filter(([name]) => !FLAT_HEADERS.has(name))),
    attributes: { uid },
    ...Object.fromEntries(headers.filter(([name]) => FLAT_HEADERS.has(name))),
  };
}

function asParsed({ attachments, headers, headerLines, ...mail }: ParsedMail, uid: number): object {
  return { headers: Object.fromEntries(headerLines.map(({ key, line }) => [key, line])), ...mail, attributes: { uid } };
}

/** The first of each name, decoded. */
function headersOf({ headerLines }: ParsedMail): Map<string, string> {
  const headers = new Map<string, string>();
  for (const { key, line } of headerLines) {
    const { value } = libmime.decodeHeader(Buffer.from(line, 'latin1').toString());
    if (!headers.has(key)) headers.set(key, libmime.decodeWords(value));
  }
  return headers;
}
