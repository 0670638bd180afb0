import { z } from 'zod';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import { defineConnector } from '../../define.ts';
import { type Call, limit, type Operation, operation, WithFiles } from '../../operation.ts';
import { GONE_IS_DONE, path, type Request } from '../../service.ts';
import { succeeded } from '../../values.ts';
import { GMAIL } from '../service.ts';
import { ask, createDraft, reply, send } from './compose.ts';
import {
  filterOptions,
  formatOptions,
  type Label,
  labelNames,
  languageOfSearch,
  Mailbox,
  ME,
  type Message,
  messageId,
  periodOptions,
  sampleMessage,
  threadId,
} from './messages.ts';
import { mailTrigger } from './trigger.ts';

type Listing = Values<typeof formatOptions> & { limit?: number | undefined };

const mailOrThread = {
  message: messageId.optional(),
  thread: threadId.optional().describe('Instead, the id of a whole thread.'),
};

function pathOf({ message, thread }: Values<typeof mailOrThread>): string {
  if (!message && !thread) throw new MasarError('bad-option', 'no mail or thread is named', { field: 'message' });
  return ME + (message ? path`/messages/${message}` : path`/threads/${thread ?? ''}`);
}

async function readAll(
  list: 'messages' | 'drafts',
  request: Request,
  options: Listing,
  call: Call,
): Promise<WithFiles[]> {
  const mailbox = new Mailbox(call);
  const items: WithFiles[] = [];
  for (const found of await call.api.list<Message>(request, { items: list, limit: options.limit })) {
    const { json, files } =
      options.format === 'ids' ? { json: found, files: undefined } : await mailbox.read(list, found.id, options);
    items.push(new WithFiles(json, files));
  }
  return items;
}

const getting = (list: 'messages' | 'drafts', noun: string): Operation =>
  operation({
    summary: `Reads a ${noun}.`,
    safety: 'read',
    options: { id: text.describe(`The id of the ${noun}.`), ...formatOptions },
    async run(options, call) {
      const { json, files } = await new Mailbox(call).read(list, options.id, options);
      return new WithFiles(json, files);
    },
  });

const deleting = (list: string, noun: string): Operation =>
  operation({
    summary: `Deletes a ${noun} for good.`,
    safety: 'repeatable',
    options: { id: text.describe(`The id of the ${noun}.`) },
    request: ({ id }) => ({ method: 'DELETE', path: ME + path`/${list}/${id}`, ...GONE_IS_DONE }),
    output: succeeded,
  });

const FILTERS = ['search', 'sender', 'labels', 'status', 'receivedAfter', 'receivedBefore'];

export const family = defineConnector({
  ...GMAIL,
  triggers: [mailTrigger],
  languageOf: languageOfSearch,
  operations: {
    send,
    reply,
    ask,
    get: getting('messages', 'mail'),
    delete: deleting('messages', 'mail'),

    search: operation({
      summary: 'Finds mail, the newest first.',
      safety: 'read',
      narrowedBy: FILTERS,
      options: { ...filterOptions, ...periodOptions, ...formatOptions, limit },
      async run(options, call) {
        const request = await new Mailbox(call).listing('messages', options, call.context.workflow.timezone);
        return readAll('messages', request, options, call);
      },
    }),

    label: operation({
      summary: 'Adds and removes labels. To mark mail as read, remove `UNREAD`; to archive it, `INBOX`.',
      safety: 'repeatable',
      options: { ...mailOrThread, add: labelNames.default([]), remove: labelNames.default([]) },
      async run(options, call) {
        const mailbox = new Mailbox(call);
        const json = {
          addLabelIds: await mailbox.labelIds(options.add),
          removeLabelIds: await mailbox.labelIds(options.remove),
        };
        return call.api.send({ method: 'POST', path: `${pathOf(options)}/modify`, json });
      },
    }),

    trash: operation({
      summary: 'Moves a mail or a thread to the bin.',
      safety: 'repeatable',
      options: { ...mailOrThread, restore: z.boolean().default(false).describe('Take it out of the bin instead.') },
      request: (options) => ({ method: 'POST', path: `${pathOf(options)}/${options.restore ? 'untrash' : 'trash'}` }),
    }),

    'create-draft': createDraft,
    'get-draft': getting('drafts', 'draft'),
    'delete-draft': deleting('drafts', 'draft'),

    'list-drafts': operation({
      summary: 'Lists the drafts.',
      safety: 'read',
      options: { spamAndTrash: filterOptions.spamAndTrash, ...formatOptions, limit },
      run: (options, call) =>
        readAll('drafts', { path: `${ME}/drafts`, query: { includeSpamTrash: options.spamAndTrash } }, options, call),
    }),

    'delete-thread': deleting('threads', 'thread'),

    'get-thread': operation({
      summary: 'Reads a thread.',
      safety: 'read',
      options: {
        id: threadId,
        full: z.boolean().default(false).describe('Give each mail as Gmail does, in place of its summary.'),
        split: z.boolean().default(true).describe('Make an item of each mail.'),
      },
      async run({ id, full, split }, call) {
        const query = { format: full ? 'full' : 'metadata' };
        const thread = await call.api.send<{ messages: Message[] }>({
          path: ME + path`/threads/${id}`,
          query,
          sample: () => ({ id, messages: [sampleMessage(id)] }),
        });
        const mailbox = new Mailbox(call);
        const messages = full
          ? thread.messages
          : await Promise.all(thread.messages.map((each) => mailbox.summaryOf(each)));
        return split ? messages : { ...thread, messages };
      },
    }),

    'search-threads': operation({
      summary: 'Finds threads, the newest first.',
      safety: 'read',
      narrowedBy: FILTERS,
      options: { ...filterOptions, ...periodOptions, limit },
      async run(options, call) {
        const request = await new Mailbox(call).listing('threads', options, call.context.workflow.timezone);
        return call.api.list(request, { items: 'threads', limit: options.limit });
      },
    }),

    'delete-label': deleting('labels', 'label'),

    'get-label': operation({
      summary: 'Gives a label, with its counts of mail.',
      safety: 'read',
      options: { id: text.describe('The id of the label.') },
      request: ({ id }) => ({ path: ME + path`/labels/${id}` }),
    }),

    'list-labels': operation({
      summary: 'Lists the labels.',
      safety: 'read',
      options: { limit },
      run: async ({ limit }, call) => (await new Mailbox(call).labels()).slice(0, limit),
    }),

    'create-label': operation({
      summary: 'Makes a label.',
      safety: 'once',
      looksUp: true,
      options: {
        title: text.describe('Its name.'),
        labelListVisibility: z
          .enum(['labelShow', 'labelShowIfUnread', 'labelHide'])
          .default('labelShow')
          .describe('In the list of labels.'),
        messageListVisibility: z.enum(['show', 'hide']).default('show').describe('In lists of mail.'),
      },
      request: ({ title, labelListVisibility, messageListVisibility }) => ({
        method: 'POST',
        path: `${ME}/labels`,
        json: { name: title, labelListVisibility, messageListVisibility },
        verify: {
          path: `${ME}/labels`,
          found: ({ labels }: { labels: Label[] }) => labels.find(({ name }) => name === title),
        },
      }),
    }),
  },
});
