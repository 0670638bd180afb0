import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import {
  appPoller,
  appStep,
  either,
  limitOf,
  type Operations,
  optional,
  renamed,
  required,
  same,
  type Translate,
} from './app.ts';
import { googleCredentials } from './google.ts';
import { sendAndWait } from './send-and-wait.ts';

const GMAIL = { family: 'gmail', credentials: googleCredentials('gmailOAuth2') };
const STALE = ['messageId', 'threadId', 'labelIds', 'subject', 'message', 'returnAll', 'limit'];
const FILTERS = { q: 'search', sender: 'sender', labelIds: 'labels', includeSpamTrash: 'spamAndTrash' };

const byId =
  (type: string, id: string): Translate =>
  (node) => ({ type, id: required(node, id) });

const labelling =
  (target: 'message' | 'thread', change: 'add' | 'remove', labels?: string): Translate =>
  (node) => ({
    type: 'label',
    [target]: required(node, `${target}Id`),
    [change]: labels ?? node.value('labelIds', []),
  });

const labels = (at: string): Operations => ({
  getAll: (node) => ({ type: 'list-labels', limit: limitOf(node) }),
  create: (node) => ({
    type: 'create-label',
    title: required(node, 'name'),
    ...renamed(node, at, same('labelListVisibility', 'messageListVisibility')),
  }),
  get: byId('get-label', 'labelId'),
  delete: byId('delete-label', 'labelId'),
});

export const translators = [
  appStep({
    ...GMAIL,
    node: 'gmail',
    versions: [2, 2.1, 2.2],
    stale: [...STALE, 'sendTo', 'emailType', 'simple', 'options.appendAttribution', 'options.replyToSenderOnly'],
    resources: {
      message: {
        send: (node) => ({
          type: 'send',
          to: required(node, 'sendTo'),
          subject: node.value('subject'),
          ...bodyOf(node, 'html'),
        }),
        reply: (node) => ({
          type: 'reply',
          message: required(node, 'messageId'),
          audience: audienceOf(node),
          ...bodyOf(node, 'html'),
        }),
        sendAndWait: (node) => ({
          ...sendAndWait(node),
          to: required(node, 'sendTo'),
          title: optional(node, 'subject'),
          html: true,
        }),
        get: (node) => ({ type: 'get', id: required(node, 'messageId'), ...formatOf(node) }),
        getAll: (node) => ({ type: 'search', ...filtersOf(node), ...formatOf(node), limit: limitOf(node) }),
        delete: byId('delete', 'messageId'),
        addLabels: labelling('message', 'add'),
        removeLabels: labelling('message', 'remove'),
        markAsRead: labelling('message', 'remove', 'UNREAD'),
        markAsUnread: labelling('message', 'add', 'UNREAD'),
      },
      label: labels('options'),
      draft: {
        create: (node) => ({
          type: 'create-draft',
          subject: node.value('subject'),
          ...renamed(node, 'options', { sendTo: 'to', fromAlias: 'from', threadId: 'thread' }),
          ...bodyOf(node, 'text'),
        }),
        get: (node) => ({ type: 'get-draft', id: required(node, 'messageId'), ...filesOf(node) }),
        getAll: (node) => ({
          type: 'list-drafts',
          spamAndTrash: node.value('options.includeSpamTrash'),
          ...filesOf(node),
          limit: limitOf(node),
        }),
        delete: byId('delete-draft', 'messageId'),
      },
      thread: {
        getAll: (node) => ({ type: 'search-threads', ...filtersOf(node), limit: limitOf(node) }),
        get: (node) => ({
          type: 'get-thread',
          id: required(node, 'threadId'),
          full: either(node, 'simple', true, undefined, true),
          split: node.value('options.returnOnlyMessages', false),
        }),
        reply: (node) => ({
          type: 'reply',
          message: optional(node, 'messageId'),
          thread: optional(node, 'threadId'),
          audience: audienceOf(node),
          ...bodyOf(node, 'text'),
        }),
        addLabels: labelling('thread', 'add'),
        removeLabels: labelling('thread', 'remove'),
        delete: byId('delete-thread', 'threadId'),
        trash: (node) => ({ type: 'trash', thread: required(node, 'threadId') }),
        untrash: (node) => ({ type: 'trash', thread: required(node, 'threadId'), restore: true }),
      },
    },
  }),
  appStep({
    ...GMAIL,
    node: 'gmail',
    versions: [1],
    stale: [...STALE, 'htmlMessage', 'toList'],
    resources: {
      draft: {
        create: (node) => ({ type: 'create-draft', to: node.value('additionalFields.toList'), ...earlyBodyOf(node) }),
        get: (node) => ({ type: 'get-draft', id: required(node, 'messageId'), ...earlyFormatOf(node) }),
        delete: byId('delete-draft', 'messageId'),
      },
      message: {
        send: (node) => ({ type: 'send', to: required(node, 'toList'), ...earlyBodyOf(node) }),
        reply: (node) => ({
          type: 'reply',
          message: required(node, 'messageId'),
          audience: 'none',
          to: required(node, 'toList'),
          ...earlyBodyOf(node),
        }),
        get: (node) => ({ type: 'get', id: required(node, 'messageId'), ...earlyFormatOf(node) }),
        getAll: (node) => ({
          type: 'search',
          ...renamed(node, 'additionalFields', FILTERS),
          ...earlyFormatOf(node),
          limit: limitOf(node, 10),
        }),
        delete: byId('delete', 'messageId'),
      },
      messageLabel: { add: labelling('message', 'add'), remove: labelling('message', 'remove') },
      // Here `create` is the default, so it stands first.
      label: { create: labels('').create as Translate, ...labels('') },
    },
  }),
  appPoller({ ...GMAIL, node: 'gmailTrigger', versions: [1, 1.1, 1.2, 1.3, 1.4] }, (node) => {
    node.choice('event', ['messageReceived']);
    const filters = filtersOf(node);
    return {
      type: 'mail',
      ...filters,
      drafts: node.value('filters.includeDrafts'),
      sent: /\bSENT\b|in:sent|from:me\b/.test(`${filters.labels} ${filters.search}`) || undefined,
      ...formatOf(node),
      ...(node.version >= 1.4 && { batchSize: node.value('maxResults', 10) }),
    };
  }),
];

function attachmentsOf(node: NodeReader, at: string): Json | undefined {
  const names = node.rows(`${at}.attachmentsUi.attachmentsBinary`).map((row) => node.value(`${row}.property`, 'data'));
  return names.length > 0 ? names : undefined;
}

function bodyOf(node: NodeReader, usual: 'text' | 'html'): Options {
  return {
    [node.choice('emailType', [usual, 'text', 'html'])]: node.value('message'),
    ...renamed(node, 'options', { ccList: 'cc', bccList: 'bcc', ...same('replyTo', 'senderName') }),
    attachments: attachmentsOf(node, 'options'),
  };
}

function earlyBodyOf(node: NodeReader): Options {
  return {
    subject: node.value('subject'),
    text: node.value('message'),
    html: node.flag('includeHtml') ? node.value('htmlMessage') : undefined,
    ...renamed(node, 'additionalFields', { ccList: 'cc', bccList: 'bcc', senderName: 'senderName' }),
    attachments: attachmentsOf(node, 'additionalFields'),
  };
}

function audienceOf(node: NodeReader): Json | undefined {
  const others = node.flag('options.replyToRecipientsOnly') ? 'recipients' : 'all';
  return either(node, 'options.replyToSenderOnly', false, 'sender', others);
}

function filtersOf(node: NodeReader): Options {
  return {
    ...renamed(node, 'filters', { ...FILTERS, ...same('receivedAfter', 'receivedBefore') }),
    status: node.pick('filters.readStatus', { both: undefined, unread: 'unread', read: 'read' }),
  };
}

function filesOf(node: NodeReader): Options {
  return renamed(node, 'options', {
    downloadAttachments: 'attachments',
    dataPropertyAttachmentsPrefixName: 'filePrefix',
  });
}

function formatOf(node: NodeReader): Options {
  return { format: either(node, 'simple', true, 'summary', 'parsed'), ...filesOf(node) };
}

function earlyFormatOf(node: NodeReader): Options {
  const format = node.choice('additionalFields.format', ['resolved', 'full', 'ids', 'metadata', 'minimal', 'raw']);
  const filePrefix = optional(node, 'additionalFields.dataPropertyAttachmentsPrefixName');
  return format === 'resolved' ? { attachments: true, filePrefix } : { format };
}
