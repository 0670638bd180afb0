import type { SearchObject } from 'imapflow';
import { z } from 'zod';
import { pollingOptions } from '../poll/define.ts';

const [flag, words, day] = [z.boolean().optional(), z.string().min(1).optional(), z.iso.date().optional()];
const bytes = z.int().min(1).optional();

const condition: z.ZodType<SearchObject, SearchObject> = z.strictObject({
  seen: flag,
  flagged: flag,
  answered: flag,
  draft: flag,
  deleted: flag,
  recent: flag,
  all: flag,
  from: words,
  to: words,
  cc: words,
  bcc: words,
  subject: words,
  body: words,
  text: words,
  keyword: words,
  since: day,
  before: day,
  on: day,
  sentSince: day,
  sentBefore: day,
  sentOn: day,
  larger: bytes,
  smaller: bytes,
  header: z.record(z.string(), z.union([z.string(), z.literal(true)])).optional(),
  gmailraw: words.describe("A search in Gmail's own syntax."),
  get not(): z.ZodOptional<typeof condition> {
    return condition.optional();
  },
  get or(): z.ZodOptional<z.ZodArray<typeof condition>> {
    return z.array(condition).min(2).optional();
  },
});

export const mailOptions = pollingOptions.extend({
  every: pollingOptions.shape.every.describe(
    'How often to look even though the server has told of nothing. Default: every minute.',
  ),
  credential: z
    .string()
    .min(1)
    .describe('A stored credential of kind `imap`.')
    .meta({ credentialKinds: ['imap'] }),
  mailbox: z.string().min(1).default('INBOX'),
  where: z
    .union([condition, z.array(condition)])
    .optional()
    .describe('IMAP search keys that a new mail must meet, all of them: `{ from: "@example.com", seen: false }`.'),
  markRead: z.boolean().default(false).describe('Mark a mail as read once its execution is on disk.'),
  attachments: z
    .enum(['all', 'attached', 'none'])
    .default('all')
    .describe('Which become files. `attached` leaves out those shown inside the text, such as logos.'),
  filePrefix: z.string().default('attachment_').describe('The files are named by this and a number from 0.'),
  item: z
    .enum(['fields', 'flat', 'parsed', 'body'])
    .default('fields')
    .describe(
      '`fields` has addresses as objects; `flat` has each header as text; `parsed` has all that the parser finds; ' +
        '`body` is the undecoded body alone.',
    ),
  skipTlsVerification: z.boolean().default(false).describe('Accept any certificate, whatever the credential says.'),
});

export type MailOptions = z.output<typeof mailOptions>;
