import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import { type Options, unlessEmpty } from '../options.ts';
import {
  appPoller,
  appStep,
  limitOf,
  type Operations,
  optional,
  renamed,
  required,
  rowsOf,
  same,
  type Translate,
} from './app.ts';
import { sendAndWait } from './send-and-wait.ts';

const MORE = 'additionalFields';
const OUTLOOK = { family: 'outlook', credentials: same('microsoftOutlookOAuth2Api', 'microsoftOAuth2Api') };
const EVENT = 'id,subject,bodyPreview,start,end,organizer,attendees,webLink';
const CONTACT = 'id,displayName,emailAddresses,businessPhones,mobilePhone';

const onMail =
  (type: string, id: string, more: (node: NodeReader) => Options = () => ({})): Translate =>
  (node) => ({ type, message: required(node, id), ...more(node) });

const changes = (node: NodeReader): Options => ({
  ...mailOf(node, 'updateFields', optional(node, 'updateFields.bodyContent')),
  read: node.value('updateFields.isRead'),
});

const newMail = (node: NodeReader): Options => ({
  ...mailOf(node, MORE, node.value('bodyContent')),
  subject: node.value('subject'),
});

const searching = (node: NodeReader): Options => {
  const at = 'filtersUI.values';
  const bySearch = node.choice(`${at}.filterBy`, ['filters', 'search']) === 'search';
  const [search, filters] = [optional(node, `${at}.search`), filtersOf(node, `${at}.filters`)];
  const conditions = node.version < 2 ? { filter: optional(node, `${MORE}.filter`) } : bySearch ? { search } : filters;
  return { ...conditions, ...formatOf(node), limit: limitOf(node, 100) };
};

const listing =
  (type: string, more: (node: NodeReader) => Options): Translate =>
  (node) => ({ type, filter: optional(node, 'filters.custom'), ...more(node), limit: limitOf(node, 100) });

const drafts = (id: string): Operations => ({
  create: (node) => ({ type: 'create-draft', ...newMail(node) }),
  get: onMail('get', id, formatOf),
  send: onMail('send-draft', id, (node) => ({ to: optional(node, 'to') ?? optional(node, `${MORE}.recipients`) })),
  update: onMail('update', id, changes),
  delete: onMail('delete', id),
});

const RESOURCES: Record<string, Operations> = {
  message: {
    send: (node) => ({
      type: 'send',
      ...newMail(node),
      to: required(node, 'toRecipients'),
      keepCopy: node.value(`${MORE}.saveToSentItems`),
    }),
    sendAndWait: (node) => ({
      ...sendAndWait(node),
      to: required(node, 'toRecipients'),
      title: optional(node, 'subject'),
      html: true,
    }),
    reply: onMail('reply', 'messageId', (node) => ({
      ...mailOf(node, MORE, undefined),
      ...(node.version < 2
        ? {
            html: node.value('comment'),
            toAll: node.pick('replyType', { reply: false, replyAll: true }),
            draft: !node.flag('send', true),
          }
        : {
            html: node.value('message'),
            toAll: !node.flag('replyToSenderOnly'),
            draft: node.value('options.saveAsDraft'),
          }),
    })),
    get: onMail('get', 'messageId', formatOf),
    getAll: (node) => ({ type: 'search', ...searching(node) }),
    update: onMail('update', 'messageId', changes),
    move: onMail('move', 'messageId', (node) => ({ folder: required(node, 'folderId') })),
    delete: onMail('delete', 'messageId'),
  },
  folderMessage: { getAll: (node) => ({ type: 'search', folder: required(node, 'folderId'), ...searching(node) }) },
  messageAttachment: {
    add(node) {
      node.lacks('adding an attachment to a saved mail');
      return { type: 'update' };
    },
    getAll: onMail('list-attachments', 'messageId', (node) => ({ limit: limitOf(node, 100) })),
    download: onMail('download-attachment', 'messageId', (node) => ({
      id: required(node, 'attachmentId'),
      into: node.value('binaryPropertyName'),
    })),
  },
  folder: {
    create: (node) => ({
      type: 'create-folder',
      title: required(node, 'displayName'),
      folder: optional(node, 'options.folderId'),
    }),
    getAll: listing('list-folders', (node) =>
      renamed(node, '', { 'filters.filter': 'filter', 'options.fields': 'select' }),
    ),
  },
  calendar: { getAll: listing('list-calendars', () => ({})) },
  contact: { getAll: listing('list-contacts', (node) => ({ select: selectionOf(node, CONTACT) })) },
  event: {
    getAll: listing('list-events', (node) => ({
      ...(node.flag('fromAllCalendars', true) ? { allCalendars: true } : { calendar: required(node, 'calendarId') }),
      ...(node.flag('includeRecurringInstances') && {
        start: required(node, 'startDateTime'),
        end: required(node, 'endDateTime'),
      }),
      select: selectionOf(node, EVENT),
    })),
    create: (node) => ({
      type: 'create-event',
      calendar: optional(node, 'calendarId'),
      ...eventOf(node),
      subject: node.value('subject'),
      start: required(node, 'startDateTime'),
      end: required(node, 'endDateTime'),
    }),
    update: (node) => ({ type: 'update-event', event: required(node, 'eventId'), ...eventOf(node) }),
    get: (node) => ({ type: 'get-event', event: required(node, 'eventId'), select: selectionOf(node, EVENT) }),
    delete: (node) => ({ type: 'delete-event', event: required(node, 'eventId') }),
  },
};

const step = { ...OUTLOOK, node: 'microsoftOutlook', stale: ['calendarId', 'fields', 'limit'] };

export const translators = [
  appStep({ ...step, versions: [2], resources: { ...RESOURCES, draft: drafts('draftId') } }),
  appStep({ ...step, versions: [1], resources: { ...RESOURCES, draft: drafts('messageId') } }),
  appPoller({ ...OUTLOOK, node: 'microsoftOutlookTrigger', versions: [1], stale: ['fields'] }, (node) => {
    node.choice('event', ['messageReceived']);
    const filters = filtersOf(node, 'filters');
    if (!filters.folders && !filters.exceptFolders) node.differs('it watches the inbox, since it names no folders');
    return { type: 'mail', ...filters, ...formatOf(node, true) };
  }),
];

function mailOf(node: NodeReader, at: string, body: Json | undefined): Options {
  // With no type chosen, n8n names none, and Outlook takes the body as text.
  const isHtml = node.choice(`${at}.bodyContentType`, ['Text', 'html']) === 'html';
  const files = node
    .rows(`${at}.attachments.attachments`)
    .map((row) => node.value(`${row}.binaryPropertyName`, 'data'));
  const recipients = { toRecipients: 'to', ccRecipients: 'cc', bccRecipients: 'bcc' };
  return {
    ...renamed(node, at, { ...recipients, ...same('replyTo', 'from', 'categories', 'subject') }),
    [isHtml ? 'html' : 'text']: body,
    attachments: files.length > 0 ? files : undefined,
    fields: unlessEmpty({
      ...renamed(node, at, same('importance', 'isReadReceiptRequested')),
      internetMessageHeaders: rowsOf(node, `${at}.internetMessageHeaders.headers`, same('name', 'value')),
    }),
  };
}

function filtersOf(node: NodeReader, at: string): Options {
  const names = { custom: 'filter', foldersToInclude: 'folders', foldersToExclude: 'exceptFolders' };
  return {
    ...renamed(node, at, { ...names, ...same('sender', 'hasAttachments', 'receivedAfter', 'receivedBefore') }),
    status: node.pick(`${at}.readStatus`, { both: undefined, unread: 'unread', read: 'read' }),
  };
}

function selectionOf(node: NodeReader, simple: string | undefined): Json | undefined {
  return node.pick('output', { simple, raw: undefined, fields: node.value('fields') });
}

function formatOf(node: NodeReader, hasOutput = node.version >= 2): Options {
  if (!hasOutput) {
    const filePrefix = optional(node, `${MORE}.dataPropertyAttachmentsPrefixName`);
    return { select: optional(node, `${MORE}.fields`), filePrefix, attachments: filePrefix !== undefined };
  }
  return {
    brief: node.choice('output', ['simple', 'raw', 'fields']) === 'simple',
    select: selectionOf(node, undefined),
    ...renamed(node, 'options', { downloadAttachments: 'attachments', attachmentsPrefix: 'filePrefix' }),
  };
}

function eventOf(node: NodeReader): Options {
  const own = same(
    'categories',
    'hideAttendees',
    'importance',
    'isOnlineMeeting',
    'sensitivity',
    'showAs',
    'type',
    'bodyPreview',
  );
  return {
    ...renamed(node, MORE, {
      body: 'html',
      isAllDay: 'allDay',
      timeZone: 'timezone',
      ...same('subject', 'start', 'end', 'location'),
    }),
    fields: unlessEmpty(renamed(node, MORE, own)),
  };
}
