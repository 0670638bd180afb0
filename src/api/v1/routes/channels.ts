import { z } from 'zod';
import { type Channel, listChannels, removeChannel, saveChannel } from '../../../operations/channels/channels.ts';
import { CHANNEL_KINDS } from '../../../operations/channels/kinds.ts';
import { countWaiting } from '../../../operations/channels/outbox.ts';
import { testChannel } from '../../../operations/channels/trial.ts';
import { limits } from '../../../workflow/limits.ts';
import { email, nothing, time } from '../fields.ts';
import { pageIn, pageSchema, paging } from '../paging.ts';
import { defineRoute } from '../route.ts';

const name = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u, 'expected up to 64 letters, digits, dots, dashes and underscores');
const option = z.string().trim().min(1).max(limits.noteLength).optional();

const settings = z.strictObject({
  name,
  kind: z.enum(CHANNEL_KINDS),
  for: z
    .array(z.string().trim().min(1))
    .default([])
    .describe('Whom it reaches: addresses, `group:NAME` or `role:NAME`. Default: everyone.'),
  credential: option.describe(
    "For mail an `smtp` one, for Slack and Telegram the bot's, for a webhook a `signing-secret`.",
  ),
  endpoint: option.describe(
    "The URL of a webhook, of Slack's incoming webhook, or of a heartbeat. Only its origin is ever shown.",
  ),
  to: option.describe("The conversation in Slack, the chat in Telegram, or one mailbox in place of each person's own."),
  from: option.describe('The sender of mail.'),
  every: option.describe('How often a heartbeat is sent. Default: 1m.'),
});

const channel = z.object(settings.shape).extend({
  status: z.enum(['working', 'broken']),
  troubles: z.array(
    z.object({ address: z.string().describe('Empty if it is the whole channel.'), message: z.string(), since: time }),
  ),
  waiting: z.int().describe('Notices that it has yet to take.'),
});

const viewOf = (stored: Channel, waiting = 0): z.input<typeof channel> => ({
  ...stored,
  endpoint: stored.endpoint && `${new URL(stored.endpoint).origin}/…`,
  status: stored.troubles.some(({ address }) => !address) ? 'broken' : 'working',
  waiting,
});

export const channelRoutes = [
  defineRoute({
    endpoint: 'GET /channels',
    summary: 'List the channels that carry alerts and the notices of tasks',
    permission: 'instance:manage',
    input: z.strictObject(paging),
    output: pageSchema(channel),
    audit: false,
    async handle(page, { installation }) {
      const waiting = await countWaiting(installation.queries);
      const all = (await listChannels(installation)).map((each) => viewOf(each, waiting.get(each.name)));
      return pageIn(all, page, (each) => each.name);
    },
  }),

  defineRoute({
    endpoint: 'PUT /channels/:name',
    summary: 'Add a channel, or replace its settings; an endpoint that is sent back as it was shown is kept',
    permission: 'instance:manage',
    input: settings,
    output: channel,
    audit: { action: 'channel.set', about: ({ name, endpoint: _, ...details }) => ({ subject: name, details }) },
    async handle({ name, ...given }, { installation }) {
      const old = (await listChannels(installation)).find((each) => each.name === name);
      const endpoint = old && given.endpoint === viewOf(old).endpoint ? old.endpoint : given.endpoint;
      return viewOf(await saveChannel(installation, name, { ...given, endpoint }));
    },
  }),

  defineRoute({
    endpoint: 'POST /channels/:name/test',
    summary: 'Send a message through a channel now; if it arrives, the channel counts as working',
    permission: 'instance:manage',
    input: z.strictObject({
      name,
      to: email.optional().describe('For mail. Default: the caller, or else the sender.'),
    }),
    output: z.object({ error: z.string().optional() }),
    audit: { action: 'channel.test', about: ({ name }) => ({ subject: name }) },
    handle: async ({ name, to }, { installation, caller }) => ({
      error: await testChannel(installation, name, to ?? caller.person?.email),
    }),
  }),

  defineRoute({
    endpoint: 'DELETE /channels/:name',
    summary: 'Remove a channel, with the notices that wait for it',
    permission: 'instance:manage',
    input: z.strictObject({ name }),
    output: nothing,
    audit: { action: 'channel.remove', about: ({ name }) => ({ subject: name }) },
    async handle({ name }, { installation }) {
      await removeChannel(installation, name);
      return {};
    },
  }),
];
