import { DateTime } from 'luxon';
import type { Json, JsonObject } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { credentialOf } from '../options.ts';
import type { Translator } from '../translator.ts';

const ITEMS = { simple: 'flat', resolved: 'parsed', raw: 'body' } as const;
const MAILS_PER_EXECUTION = 20;

const FLAG = /^(un)?(seen|flagged|answered|draft|deleted|recent|all)$/;
const WORDS = /^(?:from|to|cc|bcc|subject|body|text|keyword)$/;
const DAY = /^(sent)?(since|before|on)$/;

export const emailReadImap: Translator = {
  nodeType: 'n8n-nodes-base.emailReadImap',
  versions: [1, 2, 2.1, 2.2],
  kind: 'trigger',
  translate(node) {
    const format = node.choice('format', ['simple', 'resolved', 'raw']);
    const markRead = node.choice('postProcessAction', ['read', 'nothing']) === 'read';
    const downloads = node.flag('downloadAttachments') && format === 'simple';
    const where = conditionsOf(node);
    // The connection is watched, and the last mail is always remembered.
    node.ignore('options.forceReconnect', 'options.trackLastMessageId');
    node.safer('a mail starts one execution, and is marked as read only once that is on disk');
    return {
      type: 'mail',
      credential: credentialOf(node, 'imap'),
      mailbox: node.value('mailbox') || undefined,
      where,
      markRead: markRead || undefined,
      // Where handled mail gets marked, what is unread is still to do. Otherwise n8n may well have handled it.
      existing: markRead && where.some(({ seen }) => seen === false) ? 'run' : undefined,
      item: ITEMS[format],
      attachments: format === 'resolved' ? undefined : downloads ? 'attached' : 'none',
      filePrefix: node.value('dataPropertyAttachmentsPrefixName'),
      skipTlsVerification: node.flag('options.allowUnauthorizedCerts') || undefined,
      batchSize: MAILS_PER_EXECUTION,
    };
  },
};

function conditionsOf(node: NodeReader): JsonObject[] {
  const written = String(node.value('options.customEmailConfig') || '["UNSEEN"]');
  try {
    if (!written.includes('{{')) return (JSON.parse(written) as Json[]).map(conditionOf);
  } catch {
    // It is reported below, as written.
  }
  node.lacks(`the search ${written}`);
  return [];
}

/** A key alone, or a list of a key and its arguments. `!` in front of a key negates it. */
function conditionOf(criterion: Json): JsonObject {
  const [written, first, second] = Array.isArray(criterion) ? criterion : [criterion];
  const key = String(written).toLowerCase();
  if (key.startsWith('!')) return { not: conditionOf([key.slice(1), first ?? null, second ?? null]) };
  const [, un, flag] = FLAG.exec(key) ?? [];
  if (flag) return { [flag]: !un };
  if (key === 'new') return { recent: true, seen: false };
  if (key === 'old') return { recent: false };
  if (first === undefined || first === null) throw new Error(`${key} needs an argument`);
  if (key === 'or') return { or: [conditionOf(first), conditionOf(second ?? null)] };
  if (key === 'header') return { header: { [String(first)]: second ? String(second) : true } };
  if (key === 'larger' || key === 'smaller') return { [key]: Number(first) };
  if (key === 'unkeyword') return { not: { keyword: String(first) } };
  if (key === 'x-gm-raw') return { gmailraw: String(first) };
  if (WORDS.test(key)) return { [key]: String(first) };
  const [, sent, day] = DAY.exec(key) ?? [];
  if (!day) throw new Error(`${key} is not known`);
  const date = /^\d{4}-\d\d-\d\d/.exec(String(first))?.[0] ?? DateTime.fromJSDate(new Date(String(first))).toISODate();
  return { [sent ? `sent${day[0]?.toUpperCase()}${day.slice(1)}` : day]: date };
}
