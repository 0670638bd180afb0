import { z } from 'zod';
import { MasarError } from '../../../../workflow/error.ts';
import { text, type Values } from '../../../../workflow/fields.ts';
import { optionIn } from '../../../../workflow/languages/language.ts';
import { fieldNames } from '../../../data/fields.ts';
import { boundValues, checkQuotes, filled, SYNTAX, searchLanguage } from '../../bound.ts';
import { operation } from '../../operation.ts';
import { connectorPoller, pagesSince, type TimeCursor } from '../../poller.ts';
import { DRIVE, fileId } from '../service.ts';
import { FOLDER, onFile, quoted, search } from './files.ts';

const filter = {
  folder: fileId.optional().describe('Only what is directly in this folder, by its id or address.'),
  only: z.enum(['files', 'folders']).optional().describe('Default: both.'),
  mimeTypes: fieldNames
    .default([])
    .describe('Only these types. One that ends in `/`, such as `image/`, is a whole kind.'),
};

function termsOf({ folder, only, mimeTypes }: Values<typeof filter>): (string | false | undefined)[] {
  if (folder === '') throw new MasarError('empty-option', 'no folder is named', { field: 'folder' });
  const types = mimeTypes.map((type) => `mimeType ${type.endsWith('/') ? 'contains' : '='} ${quoted(type)}`);
  return [
    folder && `${quoted(folder)} in parents`,
    only && `mimeType ${only === 'files' ? '!=' : '='} '${FOLDER}'`,
    types.length > 0 && `(${types.join(' or ')})`,
  ];
}

export const searchFiles = operation({
  summary: 'Finds files and folders.',
  safety: 'read',
  narrowedBy: ['nameContains', 'only', 'mimeTypes', 'drive', 'query'],
  options: {
    nameContains: text.optional().describe('Google matches it against the starts of the words in a name.'),
    ...filter,
    drive: fileId.optional().describe('Only in this shared drive.'),
    query: text.optional().describe("In Drive's search language, with a `?` for each value: `name = ? and starred`."),
    values: boundValues,
    trashed: z.boolean().default(false).describe('Also what is in the bin.'),
    fields: fieldNames.prefault('id,name').describe('The fields of a file to give, or `*`.'),
  },
  check: ({ query }) => checkQuotes('query', query),
  languageOf: optionIn('query', searchLanguage),
  request(options, { context }) {
    const { nameContains, query, trashed, fields, drive } = options;
    const bound = query && filled(query, options.values, SYNTAX.search, quoted);
    const folder = options.folder ?? ('folder' in context.written ? '' : undefined);
    return search(
      [
        nameContains && `name contains ${quoted(nameContains)}`,
        bound && `(${bound})`,
        ...termsOf({ ...options, folder }),
        !trashed && !/\btrashed\b/.test(query ?? '') && 'trashed = false',
      ],
      fields.join(','),
      drive,
    );
  },
  list: { items: 'files' },
});

type Stamped = { id: string; createdTime: string; modifiedTime: string };

const watched = {
  on: z.enum(['created', 'updated']).default('created').describe('A file that is made also counts as updated.'),
  ...filter,
  file: fileId.optional().describe('Instead, this one file or folder, by its id or address.'),
};

export const fileTrigger = connectorPoller<typeof watched, TimeCursor>(DRIVE, {
  name: 'file',
  summary: 'Starts for each file or folder that is made or updated. Moving one into a folder is neither.',
  options: watched,
  identity: ({ on, folder, file }) => [on, folder, file],
  pages: (options, look) =>
    pagesSince(look, async function* (from) {
      const stamp = options.on === 'created' ? 'createdTime' : 'modifiedTime';
      const recent = search(
        [...termsOf(options), 'trashed = false', `${stamp} >= '${new Date(from).toISOString()}'`],
        '*',
      );
      const files =
        options.file === undefined
          ? await look.api.list<Stamped>(recent, { items: 'files' })
          : [await look.api.send<Stamped>(onFile(options.file, { fields: '*' }))];
      yield files
        .filter((file) => Date.parse(file[stamp]) >= from)
        .sort((a, b) => Date.parse(a[stamp]) - Date.parse(b[stamp]))
        .map((json) => ({ id: `${json.id} ${json[stamp]}`, read: () => ({ json }) }));
    }),
});
