import { text } from '../../../workflow/fields.ts';
import { optionIn } from '../../../workflow/languages/language.ts';
import { intoFile } from '../../item-files.ts';
import { defineConnector } from '../define.ts';
import { limit, type Operation, operation, WithFiles } from '../operation.ts';
import { GONE_IS_DONE, path } from '../service.ts';
import { optionalText, succeeded } from '../values.ts';
import { calendarOperations } from './calendar.ts';
import { composeOperations, messageId } from './compose.ts';
import {
  attachmentsOf,
  contentOf,
  fetchAttachment,
  filterOf,
  filterOptions,
  formatOptions,
  mailTrigger,
  selectionOf,
} from './mailbox.ts';
import { filter, filterLanguage, OUTLOOK, owner, queryOf, rootOf, select, VALUES } from './service.ts';

const target = { ...owner, message: messageId };
const folder = text.describe("A folder's id, or a name such as `inbox` or `archive`.");

const mailPath = (options: { mailbox: string | undefined; message: string }): string =>
  rootOf(options) + path`/messages/${options.message}`;

function listing(summary: string, list: string): Operation {
  return operation({
    summary,
    safety: 'read',
    narrowedBy: ['filter'],
    options: { ...owner, filter, select },
    request: (options) => ({ path: `${rootOf(options)}/${list}`, query: queryOf(options) }),
    list: VALUES,
  });
}

export const family = defineConnector({
  ...OUTLOOK,
  languageOf: optionIn('filter', filterLanguage),
  neverEmpty: ['mailbox'],
  triggers: [mailTrigger],
  operations: {
    ...composeOperations,
    ...calendarOperations,
    get: operation({
      summary: 'Gets a mail.',
      safety: 'read',
      options: { ...formatOptions, message: messageId },
      async run(options, { api }) {
        const mail = await api.send({ path: mailPath(options), query: { $select: selectionOf(options) } });
        const { json, files } = await contentOf(api, mail, options);
        return new WithFiles(json, files);
      },
    }),
    search: operation({
      summary: 'Finds mail.',
      safety: 'read',
      narrowedBy: ['folder', 'folders', 'search', 'sender', 'status', 'receivedAfter', 'receivedBefore', 'filter'],
      options: {
        folder: folder.optional(),
        search: optionalText.describe('Words to look for. Outlook takes no other condition with them.'),
        ...filterOptions,
        ...formatOptions,
        limit,
      },
      async run(options, { api, context }) {
        const { folder, search, limit } = options;
        const query = {
          $search: search && JSON.stringify(search),
          $filter: filterOf(options, context.workflow.timezone) || undefined,
          $select: selectionOf(options),
        };
        const list = `${rootOf(options)}${folder === undefined ? '' : path`/mailFolders/${folder}`}/messages`;
        const found: WithFiles[] = [];
        for (const mail of await api.list({ path: list, query }, { ...VALUES, limit })) {
          const { json, files } = await contentOf(api, mail, options);
          found.push(new WithFiles(json, files));
        }
        return found;
      },
    }),
    move: operation({
      summary: 'Moves a mail to a folder, where it has a new id.',
      safety: 'repeatable',
      options: { ...target, folder },
      request: (options) => ({
        method: 'POST',
        path: `${mailPath(options)}/move`,
        json: { destinationId: options.folder },
        ...GONE_IS_DONE,
      }),
      output: ({ id }: { id?: string }) => ({ ...succeeded(), id }),
    }),
    delete: operation({
      summary: 'Deletes a mail or a draft.',
      safety: 'repeatable',
      options: target,
      request: (options) => ({ method: 'DELETE', path: mailPath(options), ...GONE_IS_DONE }),
      output: succeeded,
    }),
    'list-attachments': operation({
      summary: 'Lists the attachments of a mail, without their content.',
      safety: 'read',
      options: target,
      request: attachmentsOf,
      list: VALUES,
    }),
    'download-attachment': operation({
      summary: 'Adds an attachment of a mail to the item.',
      safety: 'read',
      options: { ...target, id: text.describe("The attachment's id."), into: intoFile },
      async run(options, { api, item }) {
        const list = attachmentsOf(options);
        const about = await api.send({ ...list, path: list.path + path`/${options.id}` });
        return new WithFiles(item.json, { ...item.files, [options.into]: await fetchAttachment(api, list, about) });
      },
    }),
    'create-folder': operation({
      summary: 'Makes a mail folder.',
      safety: 'once',
      options: { ...owner, title: text.describe('Its name.'), folder: folder.optional() },
      request: ({ title, folder, ...options }) => ({
        method: 'POST',
        path: `${rootOf(options)}/mailFolders${folder === undefined ? '' : path`/${folder}/childFolders`}`,
        json: { displayName: title },
      }),
    }),
    'list-folders': listing('Lists the top mail folders.', 'mailFolders'),
    'list-calendars': listing('Lists the calendars.', 'calendars'),
    'list-contacts': listing('Lists the contacts.', 'contacts'),
  },
});
