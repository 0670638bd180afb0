import { z } from 'zod';
import { text } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { dateIn, dateValue } from '../dates.ts';
import { type Call, limit, type Operation, operation } from '../operation.ts';
import { offByDefault, optionalFlag, textList } from '../values.ts';
import { channel, field, read, timestamp, user, write } from './service.ts';

const title = text
  .transform((given) => given.replace(/^#/, ''))
  .describe('Its name, in lower case and without spaces.');

function boundOf(given: string | number | undefined, { context }: Call): string | number | undefined {
  if (!given || /^\d{10}(\.\d+)?$/.test(String(given))) return given || undefined;
  return dateIn(given, context.workflow.timezone).toSeconds();
}

function change(summary: string, method: string, ...already: string[]): Operation {
  return operation({
    summary,
    safety: 'repeatable',
    options: { channel },
    request: ({ channel }) => write(`conversations.${method}`, { channel }, ...already),
    output: field('channel'),
  });
}

function describing(what: 'topic' | 'purpose', method: string): Operation {
  return operation({
    summary: `Sets the ${what} of a channel.`,
    safety: 'repeatable',
    options: { channel, text: text.describe(`The new ${what}.`) },
    request: ({ channel, text }) => write(`conversations.${method}`, { channel, [what]: text }),
    output: field('channel'),
  });
}

export const channelOperations = {
  history: operation({
    summary: 'Lists the messages of a channel, newest first, or those of a thread.',
    safety: 'read',
    narrowedBy: ['thread', 'since', 'until'],
    options: {
      channel,
      thread: timestamp.optional().describe("The `ts` of a thread's first message."),
      since: dateValue.optional().describe("A date, or a message's `ts`."),
      until: dateValue.optional().describe("A date, or a message's `ts`."),
      inclusive: optionalFlag.describe('Messages at those very times count too.'),
    },
    request: ({ channel, thread, since, until, inclusive }, call) =>
      read(thread === undefined ? 'conversations.history' : 'conversations.replies', {
        channel,
        ts: thread,
        inclusive,
        oldest: boundOf(since, call),
        latest: boundOf(until, call),
      }),
    list: { items: 'messages' },
  }),
  'list-channels': operation({
    summary: 'Lists channels.',
    safety: 'read',
    options: {
      kinds: z
        .array(z.enum(['public_channel', 'private_channel', 'mpim', 'im']))
        .optional()
        .describe('Default: public channels.'),
      skipArchived: optionalFlag.describe('Leave archived ones out.'),
    },
    request: ({ kinds, skipArchived }) => read('conversations.list', { types: kinds, exclude_archived: skipArchived }),
    list: { items: 'channels' },
  }),
  'get-channel': operation({
    summary: 'Gets a channel.',
    safety: 'read',
    options: { channel, countMembers: optionalFlag.describe('Add `num_members`.') },
    request: ({ channel, countMembers }) => read('conversations.info', { channel, include_num_members: countMembers }),
    output: field('channel'),
  }),
  'list-members': operation({
    summary: 'Lists the members of a channel.',
    safety: 'read',
    options: { channel, full: offByDefault.describe('Give all about each person, and not only their id.'), limit },
    async run({ channel, full, limit }, { api }) {
      const ids = await api.list<string>(read('conversations.members', { channel }), { items: 'members', limit });
      const people: JsonObject[] = [];
      for (const id of ids)
        people.push(full ? field('user')(await api.send(read('users.info', { user: id }))) : { member: id });
      return people;
    },
  }),
  'create-channel': operation({
    summary: 'Makes a channel.',
    safety: 'once',
    options: { title, private: offByDefault.describe('Only those who are invited see it.') },
    request: (options) => write('conversations.create', { name: options.title, is_private: options.private }),
    output: field('channel'),
  }),
  'rename-channel': operation({
    summary: 'Renames a channel.',
    safety: 'repeatable',
    options: { channel, title },
    request: ({ channel, title }) => write('conversations.rename', { channel, name: title }),
    output: field('channel'),
  }),
  invite: operation({
    summary: 'Adds people to a channel.',
    safety: 'repeatable',
    options: { channel, users: textList.describe('Their ids.') },
    request: ({ channel, users }) =>
      write('conversations.invite', { channel, users: users.join() }, 'already_in_channel'),
    output: field('channel'),
  }),
  'remove-member': operation({
    summary: 'Takes a person out of a channel.',
    safety: 'repeatable',
    options: { channel, user },
    request: ({ channel, user }) => write('conversations.kick', { channel, user }, 'not_in_channel'),
  }),
  'open-conversation': operation({
    summary: 'Opens a direct conversation with one person or several.',
    safety: 'repeatable',
    options: {
      users: textList.describe('Their ids.'),
      full: optionalFlag.describe('Give all about the conversation.'),
    },
    request: ({ users, full }) => write('conversations.open', { users: users.join(), return_im: full }),
    output: field('channel'),
  }),
  'set-topic': describing('topic', 'setTopic'),
  'set-purpose': describing('purpose', 'setPurpose'),
  join: change('Joins a channel.', 'join'),
  leave: change('Leaves a channel.', 'leave', 'not_in_channel'),
  archive: change('Archives a channel.', 'archive', 'already_archived'),
  unarchive: change('Brings an archived channel back.', 'unarchive', 'not_archived'),
};
