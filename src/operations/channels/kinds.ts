// The ways to reach people. Each kind is one ordinary step, so that a notice is sent as any other action is.
import { createHmac } from 'node:crypto';
import { toUSVString } from 'node:util';
import { z } from 'zod';
import type { Credentials } from '../../credentials/credentials.ts';
import { webAddress } from '../../credentials/kinds/define.ts';
import { HTTP_KINDS, type KindName } from '../../credentials/kinds/index.ts';
import type { HttpReply } from '../../outbound/http-message.ts';
import { standardWebhooksKey } from '../../triggers/gate/senders.ts';
import { MasarError } from '../../workflow/error.ts';
import { duration, text } from '../../workflow/fields.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { PATH_SECRET } from '../../workflow/secrets.ts';
import { MINUTE } from '../../workflow/time.ts';

export interface Content {
  /** Such as `alerts` or `task`. */
  type: string;
  subject: string;
  text: string;
  /** The same for a program. */
  data?: JsonObject;
}

export interface Letter extends Content {
  id: string;
  /** Empty in a channel that has one place for everyone. */
  address: string;
  createdAt: number;
}

/** The step's options that are stored in the clear, and the values of the others. */
interface Sending {
  step: JsonObject & { type: string };
  values: JsonObject;
}

export interface ChannelKind<Schema extends z.ZodObject = z.ZodObject> {
  options: Schema;
  credentials: readonly KindName[];
  send(options: z.output<Schema>, letter: Letter, credentials: Credentials, now: number): Promise<Sending>;
  /** For a service that reports errors inside a reply that says 200. */
  refusalIn?(reply: Json): string | undefined;
}

const defineKind = <Schema extends z.ZodObject>(kind: ChannelKind<Schema>): ChannelKind => kind as ChannelKind;

const credential = z.string().min(1);
const TELEGRAM_LENGTH = 4096;

/** The origin is spelled out, so it may be private. The rest of such a URL is often its secret. */
function to(endpoint: string, options: JsonObject, values: JsonObject): Sending {
  const { origin, pathname, search } = new URL(endpoint);
  return {
    step: { type: 'http', method: 'POST', url: `${origin}/{{ raw($json.path) }}`, redirects: 0, ...options },
    values: { ...values, path: pathname.slice(1) + search },
  };
}

const endpoint = webAddress.refine((url) => !URL.parse(url)?.username, 'a login cannot be part of the URL');
const whole = ({ subject, text }: Letter): string => `${subject}\n\n${text}`;

const mail = defineKind({
  options: z.strictObject({ credential, from: z.string().includes('@'), to: z.string().includes('@').optional() }),
  credentials: ['smtp'],
  send: async ({ credential, from, to }, { address, subject, text }) => ({
    step: { type: 'mail', credential },
    values: { from, to: to ?? { address }, subject: `[Masar] ${subject}`, text },
  }),
});

const slack = defineKind({
  options: z
    .strictObject({ endpoint: endpoint.optional(), credential: credential.optional(), to: text.optional() })
    .refine(
      ({ endpoint, credential, to }) => (endpoint ? !credential && !to : credential && to),
      "give either the endpoint of an incoming webhook, or a bot's credential and the conversation to post to",
    ),
  credentials: HTTP_KINDS,
  async send({ endpoint, credential = '', to: channel }, letter, credentials) {
    const escaped = whole(letter).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const json = {
      text: escaped,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      ...(channel && { channel }),
    };
    if (endpoint) return to(endpoint, {}, { json });
    const base = (await credentials.baseUrl(credential)) ?? 'https://slack.com/api';
    const contentType = 'application/json; charset=utf-8';
    return {
      step: { type: 'http', method: 'POST', url: `${base}/chat.postMessage`, credential, contentType },
      values: { json },
    };
  },
  refusalIn(reply) {
    const { body } = reply as HttpReply;
    return /"ok"\s*:\s*false/.test(body) ? `Slack refused it: ${/"error"\s*:\s*"([^"]*)"/.exec(body)?.[1]}` : undefined;
  },
});

const telegram = defineKind({
  options: z.strictObject({ credential, to: text }),
  credentials: ['path'],
  async send({ credential, to: chat }, letter, credentials) {
    const base = (await credentials.baseUrl(credential)) ?? 'https://api.telegram.org';
    const text = toUSVString(whole(letter).slice(0, TELEGRAM_LENGTH));
    return {
      step: { type: 'http', method: 'POST', url: `${base}/bot${PATH_SECRET}/sendMessage`, credential },
      values: { json: { chat_id: chat, text, link_preview_options: { is_disabled: true } } },
    };
  },
});

/** Signed as the Standard Webhooks specification says. */
const webhook = defineKind({
  options: z.strictObject({ endpoint, credential }),
  credentials: ['signing-secret'],
  async send({ endpoint, credential }, { id, type, subject, text, data, createdAt }, credentials, now) {
    const key = standardWebhooksKey((await credentials.get(credential, ['signing-secret'])).values.secret);
    if (!key?.length)
      throw new MasarError('bad-credential', `the secret of "${credential}" must be base64, as in whsec_…`);
    const body = JSON.stringify({
      type,
      timestamp: new Date(createdAt).toISOString(),
      data: { subject, text, ...data },
    });
    const seconds = String(Math.floor(now / 1000));
    const signature = createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64');
    const headers = { 'webhook-id': id, 'webhook-timestamp': seconds, 'webhook-signature': `v1,${signature}` };
    return to(endpoint, { contentType: 'application/json', idempotencyKey: false }, { headers, body });
  },
});

export const heartbeatEvery = duration.refine((ms) => ms >= MINUTE / 6, 'expected 10s or more').prefault('1m');

/** It carries no notices. Whoever stops hearing it raises the alarm that a dead server cannot. */
const heartbeat = defineKind({
  options: z.strictObject({ endpoint, every: heartbeatEvery }),
  credentials: [],
  send: async ({ endpoint }) => to(endpoint, { method: 'GET' }, {}),
});

export const channelKinds = { mail, slack, telegram, webhook, heartbeat };
export type ChannelKindName = keyof typeof channelKinds;
export const CHANNEL_KINDS = Object.keys(channelKinds) as [ChannelKindName, ...ChannelKindName[]];
